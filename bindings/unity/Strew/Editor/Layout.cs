using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using UnityEngine;

namespace Strew
{
    /// <summary>A .strew file in Unity's axes, (-x, y, z). docs/formats.md has the bytes.</summary>
    public sealed class Layout
    {
        public sealed class Asset
        {
            public string Layer, Name, Own;  // `Own` is a path in the project, or null.
            public float[] Cull, Lods;       // Metres. `Cull` is empty for never.
            public bool Collision, Shadows, Gameplay;
        }

        const int Version = 1, HeaderSize = 64, ClusterSize = 72;

        /// <summary>Those that have instances. A batch's `prototype` is an index into them.</summary>
        public readonly List<Asset> Assets = new List<Asset>();
        public readonly List<StrewCell.Batch> Batches = new List<StrewCell.Batch>();

        readonly string path;
        readonly byte[] data;
        readonly Json info;
        readonly Dictionary<Json, int> assetIndex = new Dictionary<Json, int>();

        public static Layout Read(string path) =>
            StrewException.Reading(path, data => new Layout(path, data));

        Layout(string path, byte[] data)
        {
            this.path = path;
            this.data = data;
            CheckHeader();
            info = Json.Parse(Encoding.UTF8.GetString(data, HeaderSize, Size(24)));
            for (int row = Size(32); row < data.Length; row += ClusterSize) ReadCluster(row);
        }

        int Size(int at) => checked((int)BitConverter.ToUInt64(data, at));
        float Float(int at) => BitConverter.ToSingle(data, at);
        float Double(int at) => (float)BitConverter.ToDouble(data, at);
        Vector3 Position(int at) => new Vector3(-Float(at), Float(at + 4), Float(at + 8));
        Vector3 Scale(int at) => new Vector3(Float(at), Float(at + 4), Float(at + 8));
        Quaternion Rotation(int at) =>
            new Quaternion(Float(at), -Float(at + 4), -Float(at + 8), Float(at + 12));

        void Require(bool holds, string problem)
        {
            if (!holds) throw StrewException.Damaged(path, problem);
        }

        void CheckHeader()
        {
            string magic = Encoding.ASCII.GetString(data, 0, Math.Min(8, data.Length));
            if (!magic.StartsWith("STREW", StringComparison.Ordinal))
                throw new StrewException(path, "it is not a .strew layout",
                                         "check that it is the right file, and not a Git LFS pointer");
            Require(data.Length >= HeaderSize, "it ends inside its header");
            Require(magic == "STREW\r\n\u001A", "its line ends have been converted");
            uint version = BitConverter.ToUInt32(data, 8);
            if (version > Version)
                throw new StrewException(
                    path, $"this is a version {version} layout, and the importer reads up to version {Version}",
                    "update the importer");
            Require(Size(16) == data.Length, $"it has {data.Length} bytes and should have {Size(16)}");
            var hashed = new byte[data.Length - 8];
            Array.Copy(data, HeaderSize, hashed, 0, data.Length - HeaderSize);
            Array.Copy(data, 0, hashed, data.Length - HeaderSize, HeaderSize - 8);
            Require(Xxh64.Of(hashed) == BitConverter.ToUInt64(data, 56), "its checksum does not match");
            Require(Size(32) + (long)Size(40) * ClusterSize == data.Length,
                    "its header does not fit its size");
        }

        int IndexOf(Json layer, Json asset)
        {
            if (assetIndex.TryGetValue(asset, out int index)) return index;
            Assets.Add(new Asset
            {
                Layer = layer["name"].Text,
                Name = asset["name"].Text,
                Own = asset.Find("engine")?.Find("unity")?.Text,
                Cull = asset.ItemsOf("cull").Select(one => (float)one.Number).ToArray(),
                Lods = asset.ItemsOf("lods").Select(one => (float)one["distance"].Number).ToArray(),
                Collision = asset.Find("collision")?.Raw == "true",
                Shadows = asset.Find("shadows")?.Raw != "false",
                Gameplay = layer.Find("gameplay")?.Raw == "true",
            });
            return assetIndex[asset] = Assets.Count - 1;
        }

        void ReadCluster(int row)
        {
            int block = Size(row), n = Size(row + 8);
            Require(block + 52L * n <= Size(32), "a cluster is out of place");
            Json layer = info["layers"][BitConverter.ToInt32(data, row + 16)];
            int asset = IndexOf(layer, layer["assets"][BitConverter.ToInt32(data, row + 20)]);
            Vector3 least = Position(row + 48), most = Position(row + 60), size = most - least;
            for (int first = 0; first < n; first += StrewCell.Batch.Most)
            {
                int[] run = Enumerable.Range(first, Math.Min(StrewCell.Batch.Most, n - first)).ToArray();
                Batches.Add(new StrewCell.Batch
                {
                    prototype = asset,
                    first = first,
                    clusterSize = n,
                    origin = new Vector3(-Double(row + 24), Double(row + 32), Double(row + 40)),
                    bounds = new Bounds((least + most) * 0.5f, new Vector3(-size.x, size.y, size.z)),
                    rotations = Column(run, block, 16, Rotation),
                    ids = Column(run, block + 16 * n, 8, at => BitConverter.ToInt64(data, at)),
                    positions = Column(run, block + 24 * n, 12, Position),
                    scales = Column(run, block + 36 * n, 12, Scale),
                    attributes = ReadAttributes(block + 52 * n, n, run),
                });
            }
        }

        static T[] Column<T>(int[] run, int start, int stride, Func<int, T> read) =>
            Array.ConvertAll(run, i => read(start + stride * i));

        // Every layer gets all of them, so that layers can share a material.
        StrewCell.Column[] ReadAttributes(int start, int n, int[] run)
        {
            var columns = new List<StrewCell.Column>();
            foreach (Json attribute in info["attributes"].Items)
            {
                int width = attribute["components"].Whole;
                var values = new Vector4[run.Length];
                for (int i = 0; i < run.Length; ++i)
                    for (int part = 0; part < width; ++part)
                        values[i][part] = Float(start + 4 * (run[i] * width + part));
                columns.Add(new StrewCell.Column
                {
                    property = "_Strew_" + attribute["name"].Text,
                    values = values,
                });
                start += 4 * width * n;
            }
            return columns.ToArray();
        }
    }
}
