using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Strew
{
    /// <summary>What a stand-in collides with: capsules if it is made of those, and else a mesh.</summary>
    sealed class Shape
    {
        readonly Mesh mesh;
        readonly List<Json> pieces;

        public Shape(Mesh mesh, List<Json> pieces)
        {
            this.mesh = mesh;
            this.pieces = pieces;
        }

        public void AddTo(Transform solid)
        {
            if (pieces.Count == 0 || pieces.Any(one => one["shape"].Text != "capsule"))
            {
                var collider = solid.gameObject.AddComponent<MeshCollider>();
                collider.convex = pieces.Count == 1;
                collider.sharedMesh = mesh;
                return;
            }
            foreach (Json piece in pieces)
            {
                Vector3 start = Point(piece["from"]), axis = Point(piece["to"]) - start;
                Transform holder = StrewImporter.Child(solid, $"shape {solid.childCount}");
                holder.localPosition = start + axis * 0.5f;
                if (axis.magnitude > 0) holder.localRotation = Quaternion.FromToRotation(Vector3.up, axis);
                var capsule = holder.gameObject.AddComponent<CapsuleCollider>();
                capsule.radius = (float)piece["radius"].Number;
                capsule.height = axis.magnitude + 2 * capsule.radius;
            }
        }

        static Vector3 Point(Json point) =>
            new Vector3(-(float)point[0].Number, (float)point[1].Number, (float)point[2].Number);
    }
}
