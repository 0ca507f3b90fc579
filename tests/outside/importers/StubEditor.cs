// Plays Unity's editor over the stubs. It takes a command a line, and answers each with JSON.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using Strew;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;

static class Editor
{
    static readonly Dictionary<string, ulong> Seen = new Dictionary<string, ulong>();
    static readonly Dictionary<string, HashSet<string>> Dependencies = new Dictionary<string, HashSet<string>>();
    static readonly List<string> Imported = new List<string>();
    static StrewWorld world;

    static string Array<T>(IEnumerable<T> items) => "[" + string.Join(",", items) + "]";
    static string Quote(string text) => "\"" + string.Concat(text.Select(one => $"\\u{(int)one:x4}")) + "\"";
    static string Numbers(params float[] all) => Array(all.Select(one => one.ToString("G9", CultureInfo.InvariantCulture)));
    static float Number(string text) => float.Parse(text, CultureInfo.InvariantCulture);
    static Vector3 Vector(string[] words, int at) => new Vector3(Number(words[at]), Number(words[at + 1]), Number(words[at + 2]));

    static string Rows(Matrix4x4 matrix)
    {
        var m = matrix.M;
        return Array(new[] { Numbers(m.M11, m.M21, m.M31, m.M41), Numbers(m.M12, m.M22, m.M32, m.M42), Numbers(m.M13, m.M23, m.M33, m.M43) });
    }

    static MeshRenderer AddRenderer(GameObject parent, string name, string mesh)
    {
        var node = new GameObject(name);
        node.transform.SetParent(parent.transform, false);
        node.AddComponent<MeshFilter>().sharedMesh = new Mesh { name = mesh };
        return node.AddComponent<MeshRenderer>();
    }

    // As a glTF importer would: a mesh comes only with a node. It is named by its index.
    static GameObject ImportGlb(string path)
    {
        byte[] data = File.ReadAllBytes(path);
        var root = new GameObject(path);
        foreach (Json node in Json.Parse(Encoding.UTF8.GetString(data, 20, BitConverter.ToInt32(data, 12)))["nodes"].Items)
            if (node.Find("mesh") != null) AddRenderer(root, node["name"].Text, node["mesh"].Raw);
        return root;
    }

    static void Import(string path)
    {
        Seen[path] = Xxh64.Of(File.ReadAllBytes(path));
        GameObject made = path.EndsWith(".unity.glb") ? ImportGlb(path) : null;
        if (path.EndsWith(".strew"))
        {
            var context = new AssetImportContext { assetPath = path };
            new StrewImporter().OnImportAsset(context);
            Dependencies[path] = context.Dependencies;
            Imported.Add(path);
            made = (GameObject)context.mainObject;
        }
        if (made != null)
        {
            Scene.Drop(made);
            made.name = Path.GetFileNameWithoutExtension(path);
            GameObject old = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            foreach (GameObject instance in Scene.Objects.Where(one => old != null && one.Source == old))
                EditorUtility.CopySerialized((instance.Source = made).GetComponent<StrewCell>(), instance.GetComponent<StrewCell>());
        }
        if (!path.EndsWith(".prefab")) AssetDatabase.Assets[path] = made;
        foreach (string user in Dependencies.Keys.Where(one => Dependencies[one].Contains(path) && File.Exists(one)).ToList()) Import(user);
    }

    static string Refresh()
    {
        Imported.Clear();
        string[] changed = Directory.GetFiles("Assets", "*", SearchOption.AllDirectories)
            .Where(one => !one.Contains("/.") && (!Seen.ContainsKey(one) || Seen[one] != Xxh64.Of(File.ReadAllBytes(one)))).ToArray();
        foreach (string path in changed) Import(path);
        var none = new string[0];
        typeof(ModelCopier).GetMethod("OnPostprocessAllAssets", BindingFlags.NonPublic | BindingFlags.Static)
            .Invoke(null, new object[] { changed, none, none, none });
        return Array(Imported.Distinct().Select(Quote));
    }

    static string Draw(Vector3 eye, Action<Camera> render)
    {
        var drawn = new List<string>();
        Graphics.Drawn = (settings, mesh, matrices, count) => drawn.AddRange(Enumerable.Range(0, count).Select(i =>
            $"{{\"mesh\":{Quote(mesh.name)},\"matrix\":{Rows(matrices[i])},\"shadows\":{(int)settings.shadowCastingMode}" +
            string.Concat(settings.matProps.Arrays.Select(one =>
                $",{Quote(one.Key)}:{Numbers(one.Value[i].x, one.Value[i].y, one.Value[i].z, one.Value[i].w)}")) + "}"));
        var camera = new GameObject("camera").AddComponent<Camera>();
        camera.transform.localPosition = eye;
        render(camera);
        Scene.Drop(camera.gameObject);
        return Array(drawn);
    }

    // Two levels, the second from 86.6 m, and a capsule 2 m up.
    static void MakePrefab(string path)
    {
        var prefab = new GameObject("prefab");
        prefab.transform.localPosition = new Vector3(7, 8, 9);
        var group = prefab.AddComponent<LODGroup>();
        group.size = 10;
        group.SetLODs(new[]
        {
            new LOD { screenRelativeTransitionHeight = 0.1f, renderers = new Renderer[] { AddRenderer(prefab, "a", "own near") } },
            new LOD { renderers = new Renderer[] { AddRenderer(prefab, "b", "own far") } },
        });
        Transform capsule = new GameObject("trunk").AddComponent<CapsuleCollider>().transform;
        capsule.SetParent(prefab.transform, false);
        capsule.localPosition = new Vector3(0, 2, 0);
        Scene.Drop(prefab);
        AssetDatabase.Assets[path] = prefab;
    }

    // With no LOD group, and its mesh on the root or on a child.
    static void MakePlainPrefab(string path, bool onRoot)
    {
        var holder = new GameObject("prefab");
        GameObject drawn = AddRenderer(holder, "plain", "own").gameObject;
        if (onRoot) drawn.transform.SetParent(null, false);
        Scene.Drop(holder);
        Scene.Drop(drawn);
        AssetDatabase.Assets[path] = onRoot ? drawn : holder;
    }

    static string Run(string[] words)
    {
        switch (words[0])
        {
            case "refresh": return Refresh();
            case "place": world = Placer.Place(words[1]); break;
            case "draw": return Draw(Vector(words, 1), camera => Camera.onPreCull?.Invoke(camera));
            case "draw in pipeline": return Draw(Vector(words, 1), RenderPipelineManager.Render);
            case "prefab": MakePrefab(words[1]); break;
            case "plain prefab": MakePlainPrefab(words[1], words[2] == "root"); break;
            case "mesh": AssetDatabase.Assets[words[1]] = new Mesh { name = "own mesh" }; break;
            case "scene": return Array(Scene.Objects.Select(one => Quote(one.name)));
            case "child": new GameObject(words[2]).transform.SetParent(Scene.Objects.First(one => one.name == words[1]).transform, false); break;
            case "tree layers": world.treeLayers = words.Skip(1).ToList(); break;
            case "colliders":
                return Array(world.cells.SelectMany(cell => cell.instance.Source.GetComponentsInChildren<Collider>())
                    .Select(one => $"{{\"kind\":\"{one.GetType().Name}\",\"mesh\":\"{(one as MeshCollider)?.sharedMesh?.name}\",\"matrix\":{Rows(one.transform.localToWorldMatrix)}," +
                                   $"\"size\":{(one is CapsuleCollider round ? Numbers(round.radius, round.height) : "null")}}}"));
            case "terrain":  // With one tree that the artist painted.
                var terrain = new GameObject("terrain").AddComponent<Terrain>();
                terrain.transform.localPosition = Vector(words, 1);
                terrain.terrainData = new TerrainData { size = Vector(words, 4), treePrototypes = new[] { new TreePrototype() } };
                terrain.terrainData.SetTreeInstances(new[] { new TreeInstance { position = new Vector3(0.5f, 0, 0.5f) } }, false);
                break;
            case "trees":
                return Array(Terrain.activeTerrains[0].terrainData.treeInstances.Select(one => Numbers(
                    one.prototypeIndex, one.position.x, one.position.y, one.position.z, one.rotation, one.widthScale, one.heightScale)));
            default: throw new ArgumentException(words[0]);
        }
        return "null";
    }

    static void Main()
    {
        // Decimal commas, as many artists have.
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        AssetDatabase.Import = Import;
        for (string line; (line = Console.ReadLine()) != null; Debug.Log.Clear())
        {
            string result = "null";
            try
            {
                result = Run(Json.Parse(line).Items.Select(one => one.Text).ToArray());
            }
            catch (StrewException error)
            {
                Debug.LogError(error.Message);
            }
            Console.WriteLine(Array(new[] { result, Array(Debug.Log.Select(Quote)) }));
        }
    }
}
