// Just enough of Unity's documented API, written from its scripting reference, to compile the
// importer and to run it. It is not Unity: nothing is serialised, drawn or undone.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEngine
{
    public sealed class ExecuteAlways : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 up => new Vector3(0, 1, 0);
        public float magnitude => (float)Math.Sqrt(x * x + y * y + z * z);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + -b;
        public static Vector3 operator -(Vector3 a) => a * -1;
        public static Vector3 operator *(Vector3 a, float s) => new Vector3(a.x * s, a.y * s, a.z * s);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public float this[int i] { set { if (i == 0) x = value; else if (i == 1) y = value; else if (i == 2) z = value; else w = value; } }
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        internal System.Numerics.Quaternion Q => new System.Numerics.Quaternion(x, y, z, w);
        internal static Quaternion Of(System.Numerics.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);
        public static Quaternion FromToRotation(Vector3 a, Vector3 b) => Of(System.Numerics.Quaternion.Normalize(new System.Numerics.Quaternion(
            a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, a.magnitude * b.magnitude + a.x * b.x + a.y * b.y + a.z * b.z)));
        public static Quaternion operator *(Quaternion a, Quaternion b) => Of(a.Q * b.Q);
    }

    // System.Numerics multiplies row vectors, so its products run the other way.
    public struct Matrix4x4
    {
        internal System.Numerics.Matrix4x4 M;
        public static Matrix4x4 identity => Translate(new Vector3());
        public static Matrix4x4 Translate(Vector3 p) => new Matrix4x4 { M = System.Numerics.Matrix4x4.CreateTranslation(p.x, p.y, p.z) };
        public static Matrix4x4 TRS(Vector3 p, Quaternion q, Vector3 s) => Translate(p) * new Matrix4x4
        {
            M = System.Numerics.Matrix4x4.CreateScale(s.x, s.y, s.z) * System.Numerics.Matrix4x4.CreateFromQuaternion(q.Q),
        };
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) => new Matrix4x4 { M = b.M * a.M };
        public bool isIdentity => M.IsIdentity;
        public Matrix4x4 inverse { get { var m = new Matrix4x4(); System.Numerics.Matrix4x4.Invert(M, out m.M); return m; } }
        public Vector3 GetPosition() => new Vector3(M.M41, M.M42, M.M43);
        public Quaternion rotation => Split().Item1;
        public Vector3 lossyScale => Split().Item2;
        Tuple<Quaternion, Vector3> Split()
        {
            System.Numerics.Vector3 s, p;
            System.Numerics.Quaternion q;
            System.Numerics.Matrix4x4.Decompose(M, out s, out q, out p);
            return Tuple.Create(Quaternion.Of(q), new Vector3(s.X, s.Y, s.Z));
        }
    }

    public struct Bounds
    {
        public Vector3 center, size;
        public Bounds(Vector3 center, Vector3 size) { this.center = center; this.size = size; }
        static float Gap(float offset, float side) => (float)Math.Pow(Math.Max(Math.Abs(offset) - side / 2, 0), 2);
        public float SqrDistance(Vector3 p) => Gap(p.x - center.x, size.x) + Gap(p.y - center.y, size.y) + Gap(p.z - center.z, size.z);
    }

    public struct Color { public static Color white => new Color(); }
    public struct Color32 { public static implicit operator Color32(Color colour) => new Color32(); }

    public static class Mathf
    {
        public static float Sqrt(float value) => (float)Math.Sqrt(value);
        public static int CeilToInt(float value) => (int)Math.Ceiling(value);
    }

    public static class Debug
    {
        internal static readonly List<string> Log = new List<string>();
        public static void LogError(object message) => Log.Add("error: " + message);
        public static void LogWarning(object message) => Log.Add("warning: " + message);
    }

    public class Object { public virtual string name { get; set; } }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public override string name => gameObject.name;
        public T GetComponent<T>() => gameObject.GetComponent<T>();
        public T[] GetComponentsInChildren<T>() => gameObject.GetComponentsInChildren<T>();
        public T GetComponentInParent<T>() where T : class => GetComponent<T>() ?? transform.parent?.GetComponentInParent<T>();
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> Components = new List<Component>();
        internal GameObject Source;
        public int layer { get; set; }
        public Transform transform { get; }
        public GameObject(string name)
        {
            this.name = name;
            transform = AddComponent<Transform>();
            SceneManagement.Scene.Objects.Add(this);
        }
        public Component AddComponent(Type type)
        {
            Components.Add((Component)Activator.CreateInstance(type));
            Components.Last().gameObject = this;
            return Components.Last();
        }
        public T AddComponent<T>() where T : Component => (T)AddComponent(typeof(T));
        public T GetComponent<T>() => Components.OfType<T>().FirstOrDefault();
        public T GetComponentInChildren<T>() => GetComponentsInChildren<T>().FirstOrDefault();
        public T[] GetComponentsInChildren<T>(bool includeInactive = false) =>
            Components.OfType<T>().Concat(transform.Children.SelectMany(one => one.GetComponentsInChildren<T>())).ToArray();
    }

    public sealed class Transform : Component
    {
        internal readonly List<Transform> Children = new List<Transform>();
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = new Quaternion(0, 0, 0, 1);
        public Vector3 localScale { get; set; } = new Vector3(1, 1, 1);
        public Transform parent { get; private set; }
        public Matrix4x4 localToWorldMatrix => (parent?.localToWorldMatrix ?? Matrix4x4.identity) * Matrix4x4.TRS(localPosition, localRotation, localScale);
        public Vector3 position => localToWorldMatrix.GetPosition();
        public Quaternion rotation => localToWorldMatrix.rotation;
        public Vector3 lossyScale => localToWorldMatrix.lossyScale;
        public int childCount => Children.Count;
        public Transform GetChild(int index) => Children[index];
        public Vector3 TransformPoint(Vector3 p) => (localToWorldMatrix * Matrix4x4.Translate(p)).GetPosition();
        public Vector3 InverseTransformPoint(Vector3 p) => (localToWorldMatrix.inverse * Matrix4x4.Translate(p)).GetPosition();
        public void SetParent(Transform to, bool worldPositionStays)
        {
            parent?.Children.Remove(this);
            (parent = to)?.Children.Add(this);
        }
    }

    public class MonoBehaviour : Component
    {
        internal void Send(string message) => GetType().GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance)?.Invoke(this, null);
    }

    public sealed class Mesh : Object { public int subMeshCount { get; set; } = 1; }
    public sealed class MeshFilter : Component { public Mesh sharedMesh { get; set; } }
    public class Renderer : Component { public Material[] sharedMaterials { get; set; } = new Material[0]; }
    public sealed class MeshRenderer : Renderer { }
    public class Collider : Component { }
    public sealed class CapsuleCollider : Collider { public float radius { get; set; } public float height { get; set; } }
    public sealed class MeshCollider : Collider { public Mesh sharedMesh { get; set; } public bool convex { get; set; } }
    public struct LOD { public float screenRelativeTransitionHeight; public Renderer[] renderers; }

    public sealed class LODGroup : Component
    {
        LOD[] lods;
        public float size { get; set; }
        public LOD[] GetLODs() => lods;
        public void SetLODs(LOD[] to) => lods = to;
    }

    public sealed class Material : Object
    {
        public bool enableInstancing { get; set; }
        public Material(Material source) { }
    }

    public sealed class MaterialPropertyBlock
    {
        internal readonly Dictionary<string, Vector4[]> Arrays = new Dictionary<string, Vector4[]>();
        public void SetVectorArray(string name, Vector4[] values) => Arrays[name] = values;
    }

    public enum CameraType { Game, Preview }

    public sealed class Camera : Component
    {
        public delegate void CameraCallback(Camera camera);
        public static CameraCallback onPreCull;
        public CameraType cameraType { get; set; }
    }

    public struct RenderParams
    {
        public RenderParams(Material material) : this() { this.material = material; }
        public Material material { get; set; }
        public Camera camera { get; set; }
        public int layer { get; set; }
        public MaterialPropertyBlock matProps { get; set; }
        public bool receiveShadows { get; set; }
        public Rendering.ShadowCastingMode shadowCastingMode { get; set; }
    }

    public static class Graphics
    {
        internal static Action<RenderParams, Mesh, Matrix4x4[], int> Drawn;
        public static void RenderMeshInstanced(RenderParams rparams, Mesh mesh, int submeshIndex, Matrix4x4[] instanceData, int instanceCount = -1)
        {
            if (!rparams.material.enableInstancing || instanceCount > 511) throw new InvalidOperationException();
            Drawn(rparams, mesh, instanceData, instanceCount);
        }
    }

    public struct TreeInstance
    {
        public Vector3 position;
        public float rotation, widthScale, heightScale;
        public int prototypeIndex;
        public Color32 color, lightmapColor;
    }

    public sealed class TreePrototype { public GameObject prefab { get; set; } }

    public sealed class TerrainData : Object
    {
        public Vector3 size { get; set; }
        public TreeInstance[] treeInstances { get; private set; } = new TreeInstance[0];
        public TreePrototype[] treePrototypes { get; set; } = new TreePrototype[0];
        public void SetTreeInstances(TreeInstance[] instances, bool snapToHeightmap) => treeInstances = instances;
    }

    public sealed class Terrain : Component
    {
        public static Terrain[] activeTerrains => SceneManagement.Scene.Objects.SelectMany(one => one.Components.OfType<Terrain>()).ToArray();
        public TerrainData terrainData { get; set; }
        public Vector3 GetPosition() => transform.position;
    }
}

namespace UnityEngine.Rendering
{
    public enum ShadowCastingMode { Off, On }
    public struct ScriptableRenderContext { }
    public sealed class RenderPipelineAsset : Object { public Material defaultMaterial => null; }
    public static class GraphicsSettings { public static RenderPipelineAsset currentRenderPipeline => null; }

    public static class RenderPipelineManager
    {
        public static event Action<ScriptableRenderContext, Camera> beginCameraRendering;
        internal static void Render(Camera camera) => beginCameraRendering?.Invoke(new ScriptableRenderContext(), camera);
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        internal static readonly HashSet<GameObject> Objects = new HashSet<GameObject>();
        public bool isLoaded => true;
        public GameObject[] GetRootGameObjects() => Objects.Where(one => one.transform.parent == null).ToArray();
        internal static void Drop(GameObject root) => Objects.ExceptWith(root.GetComponentsInChildren<Transform>().Select(one => one.gameObject));
    }

    public static class SceneManager
    {
        public static int sceneCount => 1;
        public static Scene GetSceneAt(int index) => new Scene();
    }
}

namespace UnityEditor
{
    public sealed class MenuItem : Attribute { public MenuItem(string itemName) { } }
    public class AssetPostprocessor { }
    public static class Selection { public static Object activeObject { get; set; } }

    public static class AssetDatabase
    {
        internal static readonly Dictionary<string, Object> Assets = new Dictionary<string, Object>();
        internal static Action<string> Import;
        public static T LoadAssetAtPath<T>(string path) where T : Object => Assets.TryGetValue(path, out Object found) ? found as T : null;
        public static string GetAssetPath(Object asset) => Assets.FirstOrDefault(one => one.Value == asset).Key ?? "";
        public static string AssetPathToGUID(string path) => path;
        public static void ImportAsset(string path) => Import(path);
        public static T GetBuiltinExtraResource<T>(string path) where T : Object => new Material(null) { name = path } as T;
    }

    public static class EditorUtility
    {
        public static void SetDirty(Object target) { }
        public static void CopySerialized(Object source, Object dest)
        {
            foreach (FieldInfo field in source.GetType().GetFields()) field.SetValue(dest, field.GetValue(source));
        }
    }

    public static class PrefabUtility
    {
        public static GameObject GetCorrespondingObjectFromSource(GameObject instance) => instance.Source;
        public static Object InstantiatePrefab(Object asset, Transform parent)
        {
            var instance = new GameObject(asset.name) { Source = (GameObject)asset };
            instance.transform.SetParent(parent, false);
            foreach (MonoBehaviour script in instance.Source.Components.OfType<MonoBehaviour>())
            {
                EditorUtility.CopySerialized(script, instance.AddComponent(script.GetType()));
                instance.GetComponent<MonoBehaviour>().Send("OnEnable");
            }
            return instance;
        }
    }

    public static class Undo
    {
        public static void RecordObject(Object target, string name) { }
        public static void RegisterCompleteObjectUndo(Object target, string name) { }
        public static void RegisterCreatedObjectUndo(Object target, string name) { }
        public static void SetTransformParent(Transform child, Transform parent, string name) => child.SetParent(parent, true);
        public static void DestroyObjectImmediate(Object target)
        {
            var root = (GameObject)target;
            foreach (MonoBehaviour script in root.GetComponentsInChildren<MonoBehaviour>()) script.Send("OnDisable");
            root.transform.SetParent(null, true);
            UnityEngine.SceneManagement.Scene.Drop(root);
        }
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute { public ScriptedImporterAttribute(int version, string ext, int importQueueOffset) { } }
    public abstract class ScriptedImporter { public abstract void OnImportAsset(AssetImportContext ctx); }

    public sealed class AssetImportContext
    {
        internal readonly HashSet<string> Dependencies = new HashSet<string>();
        readonly Dictionary<string, Object> objects = new Dictionary<string, Object>();
        public string assetPath { get; internal set; }
        public Object mainObject { get; private set; }
        public void AddObjectToAsset(string identifier, Object obj) => objects.Add(identifier, obj);
        public void SetMainObject(Object obj) => mainObject = obj;
        public void DependsOnArtifact(string path) => Dependencies.Add(path);
        public void DependsOnSourceAsset(string path) => Dependencies.Add(path);
        public void LogImportError(string msg) => Debug.LogError(msg);
        public void LogImportWarning(string msg) => Debug.LogWarning(msg);
    }
}
