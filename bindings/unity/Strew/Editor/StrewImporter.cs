using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Strew
{
    /// <summary>Imports a .strew file as a prefab that draws its instances.</summary>
    [ScriptedImporter(2, "strew", 5000)]  // After prefabs and models.
    public sealed class StrewImporter : ScriptedImporter
    {
        public const string CollidersName = "Strew colliders";

        public override void OnImportAsset(AssetImportContext context)
        {
            try
            {
                Layout layout = Layout.Read(context.assetPath);
                var finder = new Prototypes(context);
                var prototypes = layout.Assets.ConvertAll(finder.Of);
                var root = new GameObject("cell");
                var cell = root.AddComponent<StrewCell>();
                cell.prototypes = prototypes;
                cell.batches = layout.Batches;
                if (layout.Assets.Any(asset => asset.Collision)) AddColliders(cell, layout, finder);
                context.AddObjectToAsset("cell", root);
                context.SetMainObject(root);
            }
            catch (StrewException error)
            {
                context.LogImportError(error.Message);
            }
        }

        static void AddColliders(StrewCell cell, Layout layout, Prototypes finder)
        {
            Transform all = Child(cell.transform, CollidersName);
            foreach (StrewCell.Batch batch in cell.batches)
            {
                if (!layout.Assets[batch.prototype].Collision) continue;
                for (int i = 0; i < batch.ids.Length; ++i)
                {
                    // Unity tells imported objects apart by their names.
                    Transform solid = Child(all, $"{batch.prototype} {batch.ids[i]}");
                    solid.localPosition = batch.origin + batch.positions[i];
                    solid.localRotation = batch.rotations[i];
                    solid.localScale = batch.scales[i];
                    if (finder.Shapes.TryGetValue(cell.prototypes[batch.prototype], out Shape shape))
                        shape.AddTo(solid);
                    else
                        AddShapes(solid, cell.prototypes[batch.prototype]);
                }
            }
        }

        // The prefab's own colliders, or else the finest meshes.
        static void AddShapes(Transform solid, StrewCell.Prototype prototype)
        {
            GameObject prefab = prototype.prefab;
            Collider[] shapes = prefab != null ? prefab.GetComponentsInChildren<Collider>() : new Collider[0];
            foreach (Collider shape in shapes)
            {
                Matrix4x4 pose = Matrix4x4.Translate(-prefab.transform.position) * shape.transform.localToWorldMatrix;
                EditorUtility.CopySerialized(shape, Holder(solid, pose).AddComponent(shape.GetType()));
            }
            if (shapes.Length > 0) return;
            foreach (StrewCell.Part part in prototype.parts.Where(one => one.near == 0 && one.submesh == 0))
                Holder(solid, part.pose).AddComponent<MeshCollider>().sharedMesh = part.mesh;
        }

        static GameObject Holder(Transform solid, Matrix4x4 pose)
        {
            if (pose.isIdentity) return solid.gameObject;
            Transform holder = Child(solid, $"shape {solid.childCount}");
            holder.localPosition = pose.GetPosition();
            holder.localRotation = pose.rotation;
            holder.localScale = pose.lossyScale;
            return holder.gameObject;
        }

        internal static Transform Child(Transform parent, string name)
        {
            Transform child = new GameObject(name).transform;
            child.SetParent(parent, false);
            return child;
        }
    }
}
