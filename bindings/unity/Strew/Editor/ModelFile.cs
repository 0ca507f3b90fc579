using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;

namespace Strew
{
    /// <summary>
    /// A layout's assets.glb. No node of it draws a coarser level, and its names can repeat, so
    /// Unity's glTF importer is given a copy that has a numbered node for every mesh.
    /// </summary>
    public sealed class ModelFile
    {
        const int TextStart = 20;

        readonly byte[] data;
        readonly int textEnd;
        readonly Json document;
        readonly Dictionary<Tuple<string, string>, List<int>> meshes =
            new Dictionary<Tuple<string, string>, List<int>>();
        readonly Dictionary<Tuple<string, string>, int> shapes = new Dictionary<Tuple<string, string>, int>();
        readonly Dictionary<Tuple<string, string>, List<Json>> colliders =
            new Dictionary<Tuple<string, string>, List<Json>>();

        public static bool IsOne(string path) =>
            Path.GetFileName(path) == "assets.glb" || path.EndsWith(".assets.glb", StringComparison.Ordinal);

        public static string PathFor(string layout) => Manifest.IsCell(Path.GetFileName(layout))
            ? layout.Substring(0, layout.Length - Path.GetFileName(layout).Length) + "assets.glb"
            : Path.ChangeExtension(layout, ".assets.glb");

        public static string CopyPathFor(string path) => Path.ChangeExtension(path, ".unity.glb");
        public static string NodeName(int mesh) => $"strew_mesh_{mesh}";

        /// <summary>Null for a GLB that is not Strew's.</summary>
        public static ModelFile Read(string path)
        {
            ModelFile file = StrewException.Reading(path, data => new ModelFile(path, data));
            return file.meshes.Count > 0 ? file : null;
        }

        ModelFile(string path, byte[] data)
        {
            if (Encoding.ASCII.GetString(data, 0, 4) != "glTF" || BitConverter.ToInt32(data, 8) != data.Length)
                throw StrewException.Damaged(path, "it is not a whole GLB file");
            this.data = data;
            textEnd = TextStart + BitConverter.ToInt32(data, 12);
            document = Json.Parse(Encoding.UTF8.GetString(data, TextStart, textEnd - TextStart));
            Json ours = document.Find("extras")?.Find("strew");
            if (ours == null) return;
            List<Json> layers = ours["layout"]["layers"].Items;
            for (int layer = 0; layer < layers.Count; ++layer)
            {
                List<Json> assets = layers[layer]["assets"].Items;
                for (int asset = 0; asset < assets.Count; ++asset)
                {
                    Json finest = ours["meshes"][layer][asset];
                    if (finest.Raw == "null") continue;
                    var key = Tuple.Create(layers[layer]["name"].Text, assets[asset]["name"].Text);
                    foreach (Json shape in ours.ItemsOf("collision_meshes"))
                        if (shape[0].Whole == layer && shape[1].Whole == asset) shapes[key] = shape[2].Whole;
                    colliders[key] = assets[asset].ItemsOf("colliders").ToList();
                    meshes[key] =
                        ours.ItemsOf("lod_meshes")
                            .Where(lod => lod[0].Whole == layer && lod[1].Whole == asset)
                            .Select(lod => lod[3].Whole).Prepend(finest.Whole).ToList();
                }
            }
        }

        /// <summary>The finest first; null if it lacks the asset.</summary>
        public List<int> MeshesOf(Layout.Asset asset) =>
            meshes.TryGetValue(Tuple.Create(asset.Layer, asset.Name), out List<int> found) ? found : null;

        /// <summary>The mesh of the collision shape; -1 for none.</summary>
        public int ShapeOf(Layout.Asset asset) =>
            shapes.TryGetValue(Tuple.Create(asset.Layer, asset.Name), out int found) ? found : -1;

        /// <summary>The same shape as convex pieces, if it has that form.</summary>
        public List<Json> CollidersOf(Layout.Asset asset) => colliders[Tuple.Create(asset.Layer, asset.Name)];

        /// <summary>The name and type of an image that has no PNG or JPEG beside it, or null.</summary>
        public string TextureOnlyIn(string extension)
        {
            Json source = document.ItemsOf("textures").Where(texture => texture.Find("source") == null)
                .Select(texture => texture.Find("extensions")?.Find(extension)?.Find("source"))
                .FirstOrDefault(one => one != null);
            if (source == null) return null;
            Json image = document["images"][source.Whole];
            return $"\"{image.Find("name")?.Text}\" is {image.Find("mimeType")?.Text}";
        }

        public byte[] Copy()
        {
            int count = document["meshes"].Items.Count;
            // The empty node is there because an importer renames a lone root.
            IEnumerable<string> nodes = Enumerable.Range(0, count)
                .Select(mesh => $"{{\"name\":\"{NodeName(mesh)}\",\"mesh\":{mesh}}}")
                .Append("{\"name\":\"strew\"}");
            var members = document.Members.ToDictionary(one => one.Key, one => one.Value.Raw);
            members.Remove("extras");
            members["nodes"] = $"[{string.Join(",", nodes)}]";
            members["scenes"] = $"[{{\"nodes\":[{string.Join(",", Enumerable.Range(0, count + 1))}]}}]";
            string json = "{" + string.Join(",", members.Select(one => $"\"{one.Key}\":{one.Value}")) + "}";
            byte[] text = Encoding.UTF8.GetBytes(json + new string(' ', -Encoding.UTF8.GetByteCount(json) & 3));

            var copy = new MemoryStream();
            var writer = new BinaryWriter(copy);
            writer.Write(data, 0, 8);
            writer.Write(TextStart + text.Length + data.Length - textEnd);
            writer.Write(text.Length);
            writer.Write(data, 16, 4);
            writer.Write(text);
            writer.Write(data, textEnd, data.Length - textEnd);
            return copy.ToArray();
        }
    }
}
