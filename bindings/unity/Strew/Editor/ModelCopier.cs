using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Strew
{
    /// <summary>Keeps assets.unity.glb in step with assets.glb; see ModelFile.</summary>
    public sealed class ModelCopier : AssetPostprocessor
    {
        static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved,
                                           string[] movedFrom)
        {
            // From the layouts too, for models that were in the project before these scripts.
            var paths = imported.Concat(moved)
                .Select(path => Path.GetExtension(path) == ".strew" ? ModelFile.PathFor(path) : path);
            foreach (string path in paths.Distinct().Where(ModelFile.IsOne).Where(File.Exists))
            {
                try
                {
                    byte[] copy = ModelFile.Read(path)?.Copy();
                    string target = ModelFile.CopyPathFor(path);
                    if (copy == null || (File.Exists(target) && File.ReadAllBytes(target).SequenceEqual(copy)))
                        continue;
                    File.WriteAllBytes(target, copy);
                    AssetDatabase.ImportAsset(target);
                }
                catch (StrewException error)
                {
                    Debug.LogError(error.Message);
                }
            }
        }
    }
}
