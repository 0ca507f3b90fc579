using System;
using System.Collections.Generic;
using UnityEngine;

namespace Strew
{
    /// <summary>Records what Place in Scene made, which is all that it ever changes.</summary>
    public sealed class StrewWorld : MonoBehaviour
    {
        [Serializable]
        public sealed class Cell
        {
            public string file;
            public GameObject instance;
        }

        [Serializable]
        public sealed class Planting
        {
            public TerrainData terrain;
            public long[] places;  // The bits of each tree's x and z.
        }

        [Tooltip("Layers that the next Place in Scene turns into terrain trees.")]
        public List<string> treeLayers = new List<string>();

        [HideInInspector] public string sourceGuid;
        [HideInInspector] public List<Cell> cells = new List<Cell>();
        [HideInInspector] public List<string> plantedLayers = new List<string>();
        [HideInInspector] public List<Planting> plantings = new List<Planting>();
    }
}
