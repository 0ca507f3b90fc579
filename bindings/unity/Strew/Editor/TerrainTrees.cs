using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Strew
{
    /// <summary>Turns a world's `treeLayers` into terrain trees, beside those that were painted.</summary>
    static class TerrainTrees
    {
        sealed class Tree
        {
            public GameObject Prefab;
            public TreeInstance Instance;
        }

        public static void Plant(StrewWorld world)
        {
            // A terrain that has lost all our trees still needs the old ones taken away.
            var trees = world.plantings.Where(one => one.terrain != null)
                .ToDictionary(one => one.terrain, one => new List<Tree>());
            var layers = new HashSet<string>();
            int outside = 0;
            Terrain[] terrains = Terrain.activeTerrains;
            foreach (StrewCell cell in world.cells.Select(one => one.instance.GetComponent<StrewCell>()))
            {
                foreach (StrewCell.Batch batch in cell.batches)
                {
                    StrewCell.Prototype prototype = cell.prototypes[batch.prototype];
                    if (!world.treeLayers.Contains(prototype.layer)) continue;
                    RequireTreePrefab(prototype, batch);
                    layers.Add(prototype.layer);
                    for (int i = 0; i < batch.ids.Length; ++i)
                        if (!terrains.Any(one => Add(trees, one, cell, batch, i))) ++outside;
                }
            }
            world.plantings = trees.Select(one => Replace(world, one.Key, one.Value)).ToList();
            world.plantedLayers = layers.ToList();
            if (outside > 0) Debug.LogWarning($"Strew: {outside} trees are on no terrain, and are left out");
            foreach (string layer in world.treeLayers.Except(layers))
                Debug.LogWarning($"Strew: no layer named \"{layer}\" has instances to make trees of");
        }

        // A terrain draws the LOD group of a prefab's root. Failing that it draws the root's mesh, unturned.
        static void RequireTreePrefab(StrewCell.Prototype prototype, StrewCell.Batch batch)
        {
            string place = $"\"{prototype.asset}\" of \"{prototype.layer}\"";
            GameObject prefab = prototype.prefab;
            if (prefab == null)
                throw new StrewException(place, "a terrain tree needs a prefab",
                                         "name one in the recipe, as \"engine\": {\"unity\": ...}");
            if (prefab.GetComponent<LODGroup>() != null) return;
            MeshFilter filter = prefab.GetComponent<MeshFilter>();
            if (filter == null || filter.sharedMesh == null || prefab.GetComponent<MeshRenderer>() == null)
                throw new StrewException(
                    place, $"the root of the prefab \"{prefab.name}\" has no mesh, so a terrain would draw nothing",
                    "give that root a LOD Group of the prefab's renderers");
            if (batch.rotations.Any(one => Math.Abs(one.y) > 1e-3))
                throw new StrewException(
                    place, $"the prefab \"{prefab.name}\" has no LOD Group, so a terrain would not turn its trees",
                    "give its root one, or give the asset \"yaw\": 0");
        }

        static bool Add(Dictionary<TerrainData, List<Tree>> trees, Terrain terrain, StrewCell cell,
                        StrewCell.Batch batch, int i)
        {
            Vector3 at = cell.transform.TransformPoint(batch.origin + batch.positions[i]) - terrain.GetPosition();
            Vector3 size = terrain.terrainData.size, scale = batch.scales[i];
            if (at.x < 0 || at.x > size.x || at.z < 0 || at.z > size.z) return false;
            // Its turn about the vertical, without its tilt.
            Quaternion rotation = cell.transform.rotation * batch.rotations[i];
            double yaw = (2 * Math.Atan2(rotation.y, rotation.w) + 2 * Math.PI) % (2 * Math.PI);
            if (!trees.ContainsKey(terrain.terrainData)) trees[terrain.terrainData] = new List<Tree>();
            trees[terrain.terrainData].Add(new Tree
            {
                Prefab = cell.prototypes[batch.prototype].prefab,
                Instance = new TreeInstance
                {
                    position = new Vector3(at.x / size.x, at.y / size.y, at.z / size.z),
                    rotation = (float)yaw,
                    widthScale = (scale.x + scale.z) / 2,
                    heightScale = scale.y,
                    color = Color.white,
                    lightmapColor = Color.white,
                },
            });
            return true;
        }

        static long PlaceOf(TreeInstance tree) =>
            (long)BitConverter.ToUInt32(BitConverter.GetBytes(tree.position.x), 0) << 32 |
            BitConverter.ToUInt32(BitConverter.GetBytes(tree.position.z), 0);

        static StrewWorld.Planting Replace(StrewWorld world, TerrainData terrain, List<Tree> trees)
        {
            long[] places = trees.Select(tree => PlaceOf(tree.Instance)).ToArray();
            // The new places too, since the terrain may have been saved without the scene.
            var ours = new HashSet<long>(places.Concat(
                world.plantings.Where(one => one.terrain == terrain).SelectMany(one => one.places)));
            List<TreeInstance> instances = terrain.treeInstances.Where(one => !ours.Contains(PlaceOf(one))).ToList();
            List<TreePrototype> prototypes = terrain.treePrototypes.ToList();
            foreach (Tree tree in trees)
            {
                if (!prototypes.Exists(one => one.prefab == tree.Prefab))
                    prototypes.Add(new TreePrototype { prefab = tree.Prefab });
                tree.Instance.prototypeIndex = prototypes.FindIndex(one => one.prefab == tree.Prefab);
                instances.Add(tree.Instance);
            }
            Undo.RegisterCompleteObjectUndo(terrain, "Plant Strew Trees");
            terrain.treePrototypes = prototypes.ToArray();
            terrain.SetTreeInstances(instances.ToArray(), false);
            EditorUtility.SetDirty(terrain);
            return new StrewWorld.Planting { terrain = terrain, places = places };
        }
    }
}
