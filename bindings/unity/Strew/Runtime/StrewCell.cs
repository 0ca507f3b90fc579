using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Strew
{
    /// <summary>Draws the instances of one .strew file, for every camera.</summary>
    [ExecuteAlways]
    public sealed class StrewCell : MonoBehaviour
    {
        /// <summary>One submesh of one level of detail, drawn from `near` up to `far`.</summary>
        [Serializable]
        public sealed class Part
        {
            public Mesh mesh;
            public int submesh;
            public Material material;
            public Matrix4x4 pose;
            public float near, far;
        }

        [Serializable]
        public sealed class Prototype
        {
            public string layer, asset;
            public GameObject prefab;  // The project's own, if the recipe names one.
            public List<Part> parts = new List<Part>();
            public float cullStart, cullEnd;
            public bool shadows, gameplay;
        }

        [Serializable]
        public sealed class Column
        {
            public string property;
            public Vector4[] values;
        }

        /// <summary>A cluster, or a run of one, in key order and relative to `origin`.</summary>
        [Serializable]
        public sealed class Batch
        {
            /// <summary>What one call can draw with a shader that allows uneven scale.</summary>
            public const int Most = 511;

            public int prototype;
            public int first, clusterSize;
            public Vector3 origin;
            public Bounds bounds;
            public Vector3[] positions, scales;
            public Quaternion[] rotations;
            public long[] ids;
            public Column[] attributes;

            [NonSerialized] internal Dictionary<Part, Matrix4x4[]> matrices;
            [NonSerialized] internal Matrix4x4 matricesFrame;
            [NonSerialized] internal MaterialPropertyBlock properties;
        }

        [HideInInspector] public List<Prototype> prototypes = new List<Prototype>();
        [HideInInspector] public List<Batch> batches = new List<Batch>();

        void OnEnable()
        {
            Camera.onPreCull += Draw;
            RenderPipelineManager.beginCameraRendering += DrawInPipeline;
        }

        void OnDisable()
        {
            Camera.onPreCull -= Draw;
            RenderPipelineManager.beginCameraRendering -= DrawInPipeline;
        }

        void DrawInPipeline(ScriptableRenderContext context, Camera viewer) => Draw(viewer);

        void Draw(Camera viewer)
        {
            if (viewer.cameraType == CameraType.Preview) return;
            var world = GetComponentInParent<StrewWorld>();
            Matrix4x4 frame = transform.localToWorldMatrix;
            Vector3 eye = transform.InverseTransformPoint(viewer.transform.position);
            foreach (Batch batch in batches)
            {
                Prototype prototype = prototypes[batch.prototype];
                if (world != null && world.plantedLayers.Contains(prototype.layer)) continue;
                float distance = Mathf.Sqrt(batch.bounds.SqrDistance(eye - batch.origin));
                int count = CountAt(prototype, batch, distance);
                if (count <= 0) continue;
                foreach (Part part in prototype.parts)
                {
                    if (distance < part.near || distance >= part.far) continue;
                    var settings = new RenderParams(part.material)
                    {
                        camera = viewer,
                        layer = gameObject.layer,
                        matProps = PropertiesOf(batch),
                        receiveShadows = true,
                        shadowCastingMode =
                            prototype.shadows ? ShadowCastingMode.On : ShadowCastingMode.Off,
                    };
                    Graphics.RenderMeshInstanced(settings, part.mesh, part.submesh,
                                                 MatricesOf(batch, part, frame), count);
                }
            }
        }

        // A cluster fades by thinning, since any prefix of it is evenly spread.
        static int CountAt(Prototype prototype, Batch batch, float distance)
        {
            if (distance >= prototype.cullEnd) return 0;
            if (distance <= prototype.cullStart || prototype.gameplay) return batch.ids.Length;
            float share = (prototype.cullEnd - distance) / (prototype.cullEnd - prototype.cullStart);
            int shown = Mathf.CeilToInt(share * batch.clusterSize);
            return Math.Min(shown - batch.first, batch.ids.Length);
        }

        static Matrix4x4[] MatricesOf(Batch batch, Part part, Matrix4x4 frame)
        {
            if (batch.matrices == null || !batch.matricesFrame.Equals(frame))
            {
                batch.matrices = new Dictionary<Part, Matrix4x4[]>();
                batch.matricesFrame = frame;
            }
            if (batch.matrices.TryGetValue(part, out Matrix4x4[] matrices)) return matrices;
            Matrix4x4 cluster = frame * Matrix4x4.Translate(batch.origin);
            matrices = new Matrix4x4[batch.ids.Length];
            for (int i = 0; i < matrices.Length; ++i)
            {
                Matrix4x4 own = Matrix4x4.TRS(batch.positions[i], batch.rotations[i], batch.scales[i]);
                matrices[i] = cluster * own * part.pose;
            }
            return batch.matrices[part] = matrices;
        }

        static MaterialPropertyBlock PropertiesOf(Batch batch)
        {
            if (batch.properties != null) return batch.properties;
            batch.properties = new MaterialPropertyBlock();
            foreach (Column column in batch.attributes)
                batch.properties.SetVectorArray(column.property, column.values);
            return batch.properties;
        }
    }
}
