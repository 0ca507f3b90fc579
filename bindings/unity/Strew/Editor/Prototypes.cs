using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;
using UnityEngine.Rendering;

namespace Strew
{
    /// <summary>Finds what draws each asset: the project's own prefab or mesh, or its stand-in.</summary>
    sealed class Prototypes
    {
        const float Never = float.MaxValue;
        // A metre at a metre fills this much of the height of a 60 degree view.
        const float ScreenHeight = 0.8660254f;

        readonly AssetImportContext context;
        readonly Dictionary<Material, Material> copies = new Dictionary<Material, Material>();
        ModelFile models;

        /// <summary>The collision shapes that stand-ins bring.</summary>
        public readonly Dictionary<StrewCell.Prototype, Shape> Shapes = new Dictionary<StrewCell.Prototype, Shape>();

        public Prototypes(AssetImportContext context)
        {
            this.context = context;
        }

        public StrewCell.Prototype Of(Layout.Asset asset)
        {
            var prototype = new StrewCell.Prototype
            {
                layer = asset.Layer,
                asset = asset.Name,
                cullStart = asset.Cull.Length == 2 ? asset.Cull[0] : Never,
                cullEnd = asset.Cull.Length == 2 ? asset.Cull[1] : Never,
                shadows = asset.Shadows,
                gameplay = asset.Gameplay,
            };
            if (asset.Own == null || !AddOwn(prototype, asset.Own)) AddStandIn(prototype, asset);
            return prototype;
        }

        bool AddOwn(StrewCell.Prototype prototype, string path)
        {
            context.DependsOnArtifact(path);
            GameObject prefab = prototype.prefab = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            Mesh mesh = AssetDatabase.LoadAssetAtPath<Mesh>(path);
            if (prefab != null)
            {
                AddPrefab(prototype, prefab);
            }
            else if (mesh != null)
            {
                AddMesh(prototype, mesh, new Material[0], Matrix4x4.identity, 0, Never);
            }
            if (prototype.parts.Count > 0) return true;
            prototype.prefab = null;
            context.LogImportWarning($"\"{path}\" is no prefab or mesh of this project, so its stand-in shows");
            return false;
        }

        void AddPrefab(StrewCell.Prototype prototype, GameObject prefab)
        {
            var group = prefab.GetComponentInChildren<LODGroup>();
            if (group == null)
            {
                AddRenderers(prototype, prefab.transform, prefab.GetComponentsInChildren<MeshRenderer>(), 0, Never);
                return;
            }
            LOD[] lods = group.GetLODs();
            float size = group.size * group.transform.lossyScale.y, near = 0;
            for (int level = 0; level < lods.Length; ++level)
            {
                float height = lods[level].screenRelativeTransitionHeight;
                // The recipe's cull distance, if it has one, ends the last level.
                bool endless = height <= 0 || (level == lods.Length - 1 && prototype.cullEnd < Never);
                float far = endless ? Never : ScreenHeight * size / height;
                AddRenderers(prototype, prefab.transform, lods[level].renderers, near, far);
                near = far;
            }
        }

        void AddStandIn(StrewCell.Prototype prototype, Layout.Asset asset)
        {
            string path = ModelFile.PathFor(context.assetPath), copy = ModelFile.CopyPathFor(path);
            context.DependsOnSourceAsset(path);
            context.DependsOnArtifact(copy);
            string fix = Path.GetFileName(path) == "assets.glb" ? "build the world again"
                                                                : "run strew scatter with --assets";
            if (!File.Exists(path)) throw new StrewException(path, "the file of models is missing", fix);
            models = models ?? ModelFile.Read(path);
            List<int> meshes = models?.MeshesOf(asset) ?? throw new StrewException(
                path, $"it has no model for \"{asset.Name}\" of \"{asset.Layer}\"", fix);
            // glTFast refuses the whole file for one of these.
            string unread = models.TextureOnlyIn("EXT_texture_webp") ?? models.TextureOnlyIn("EXT_texture_avif")
                ?? models.TextureOnlyIn("MSFT_texture_dds");
            if (unread != null)
            {
                throw new StrewException(path, $"the texture {unread}, which glTFast cannot read",
                                         "export that model with PNG, JPEG or KTX2 textures");
            }
            // Unity imports this layout again when the copy arrives or changes.
            if (!File.Exists(copy)) return;
            GameObject all = AssetDatabase.LoadAssetAtPath<GameObject>(copy);
            if (all == null)
            {
                string ktx = models.TextureOnlyIn("KHR_texture_basisu");
                context.LogImportWarning($"{copy} is not imported, so no stand-in shows; install glTFast" +
                                         (ktx == null ? "" : $", and KTX for Unity, since the texture {ktx}"));
                return;
            }
            string shape = ModelFile.NodeName(models.ShapeOf(asset));
            foreach (Transform node in all.GetComponentsInChildren<Transform>().Where(one => one.name == shape))
                Shapes[prototype] = new Shape(node.GetComponent<MeshFilter>().sharedMesh, models.CollidersOf(asset));
            int levels = System.Math.Min(meshes.Count, asset.Lods.Length + 1);
            for (int level = 0; level < levels; ++level)
            {
                string name = ModelFile.NodeName(meshes[level]);
                foreach (Transform node in all.GetComponentsInChildren<Transform>().Where(one => one.name == name))
                {
                    AddRenderers(prototype, node, node.GetComponentsInChildren<MeshRenderer>(),
                                 level == 0 ? 0 : asset.Lods[level - 1],
                                 level + 1 < levels ? asset.Lods[level] : Never);
                }
            }
        }

        // The root's rotation and scale count, since a model from an FBX file often needs them.
        void AddRenderers(StrewCell.Prototype prototype, Transform root, IEnumerable<Renderer> renderers,
                          float near, float far)
        {
            foreach (Renderer renderer in renderers.Where(one => one != null))
            {
                var filter = renderer.GetComponent<MeshFilter>();
                if (filter == null || filter.sharedMesh == null) continue;
                Matrix4x4 pose = Matrix4x4.Translate(-root.position) * renderer.transform.localToWorldMatrix;
                AddMesh(prototype, filter.sharedMesh, renderer.sharedMaterials, pose, near, far);
            }
        }

        void AddMesh(StrewCell.Prototype prototype, Mesh mesh, Material[] materials, Matrix4x4 pose,
                     float near, float far)
        {
            for (int submesh = 0; submesh < mesh.subMeshCount; ++submesh)
            {
                Material material = submesh < materials.Length ? materials[submesh] : null;
                prototype.parts.Add(new StrewCell.Part
                {
                    mesh = mesh,
                    submesh = submesh,
                    material = Instanced(material != null ? material : DefaultMaterial()),
                    pose = pose,
                    near = near,
                    far = far,
                });
            }
        }

        static Material DefaultMaterial() => GraphicsSettings.currentRenderPipeline != null
            ? GraphicsSettings.currentRenderPipeline.defaultMaterial
            : AssetDatabase.GetBuiltinExtraResource<Material>("Default-Material.mat");

        // A copy that is saved, so that a build keeps the shader's instanced variants.
        Material Instanced(Material material)
        {
            string path = AssetDatabase.GetAssetPath(material);
            if (File.Exists(path)) context.DependsOnArtifact(path);
            if (material.enableInstancing) return material;
            if (!copies.ContainsKey(material))
            {
                copies[material] = new Material(material) { name = material.name, enableInstancing = true };
                context.AddObjectToAsset($"material {copies.Count}", copies[material]);
            }
            return copies[material];
        }
    }
}
