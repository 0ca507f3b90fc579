using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Strew
{
    /// <summary>
    /// Gives the scene a prefab instance of each cell. Unity itself updates those whose files change.
    /// </summary>
    public static class Placer
    {
        const string Action = "Place Strew in Scene";

        [MenuItem("Assets/Strew/Place in Scene")]
        static void PlaceSelection()
        {
            try
            {
                Place(AssetDatabase.GetAssetPath(Selection.activeObject));
            }
            catch (StrewException error)
            {
                Debug.LogError(error.Message);
            }
        }

        /// <summary>`path` is a .strew file, a world's folder or its manifest, in the project.</summary>
        public static StrewWorld Place(string path)
        {
            if (Path.GetFileName(path) == "manifest.json") path = path.Substring(0, path.LastIndexOf('/'));
            IEnumerable<string> files = Directory.Exists(path)
                ? Manifest.Cells(path).Select(cell => $"{path}/{cell}") : new[] { path };
            Dictionary<string, GameObject> prefabs = files.Distinct().ToDictionary(Path.GetFileName, Load);

            StrewWorld world = WorldOf(path);
            Undo.RecordObject(world, Action);
            foreach (StrewWorld.Cell cell in world.cells.ToList())
            {
                bool current = cell.instance != null && prefabs.ContainsKey(cell.file) &&
                    PrefabUtility.GetCorrespondingObjectFromSource(cell.instance) == prefabs[cell.file];
                if (current)
                {
                    prefabs.Remove(cell.file);
                    continue;
                }
                if (cell.instance != null) Remove(cell.instance, world.transform);
                world.cells.Remove(cell);
            }
            foreach (KeyValuePair<string, GameObject> cell in prefabs)
            {
                var instance = (GameObject)PrefabUtility.InstantiatePrefab(cell.Value, world.transform);
                Undo.RegisterCreatedObjectUndo(instance, Action);
                world.cells.Add(new StrewWorld.Cell { file = cell.Key, instance = instance });
            }
            EditorUtility.SetDirty(world);
            TerrainTrees.Plant(world);
            return world;
        }

        static GameObject Load(string file)
        {
            GameObject prefab = AssetDatabase.LoadAssetAtPath<GameObject>(file);
            if (prefab != null && prefab.GetComponent<StrewCell>() != null) return prefab;
            throw new StrewException(file, "it is not a .strew layout that Unity has imported",
                                     "select one or a world's folder, and see the Console for import errors");
        }

        static StrewWorld WorldOf(string path)
        {
            string guid = AssetDatabase.AssetPathToGUID(path);
            StrewWorld world = Enumerable.Range(0, SceneManager.sceneCount)
                .Select(SceneManager.GetSceneAt).Where(scene => scene.isLoaded)
                .SelectMany(scene => scene.GetRootGameObjects())
                .SelectMany(root => root.GetComponentsInChildren<StrewWorld>(true))
                .FirstOrDefault(one => one.sourceGuid == guid);
            if (world != null) return world;
            world = new GameObject(Path.GetFileNameWithoutExtension(path)).AddComponent<StrewWorld>();
            world.sourceGuid = guid;
            Undo.RegisterCreatedObjectUndo(world.gameObject, Action);
            return world;
        }

        // What the artist put under a cell moves up.
        static void Remove(GameObject cell, Transform heir)
        {
            for (int i = cell.transform.childCount - 1; i >= 0; --i)
            {
                Transform child = cell.transform.GetChild(i);
                if (child.name != StrewImporter.CollidersName) Undo.SetTransformParent(child, heir, Action);
            }
            Undo.DestroyObjectImmediate(cell);
        }
    }
}
