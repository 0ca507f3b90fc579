using System;

namespace Strew
{
    public static class Xxh64
    {
        const ulong P1 = 0x9E3779B185EBCA87, P2 = 0xC2B2AE3D27D4EB4F, P3 = 0x165667B19E3779F9;
        const ulong P4 = 0x85EBCA77C2B2AE63, P5 = 0x27D4EB2F165667C5;

        static ulong Rotate(ulong value, int bits) => value << bits | value >> 64 - bits;
        static ulong Mix(ulong lane, ulong word) => Rotate(lane + word * P2, 31) * P1;

        /// <summary>With seed 0.</summary>
        public static ulong Of(byte[] data)
        {
            int at = 0;
            ulong state = P5;
            if (data.Length >= 32)
            {
                ulong[] lanes = { unchecked(P1 + P2), P2, 0, unchecked(0 - P1) };
                for (; at < data.Length / 32 * 32; at += 8)
                    lanes[at / 8 % 4] = Mix(lanes[at / 8 % 4], BitConverter.ToUInt64(data, at));
                state = Rotate(lanes[0], 1) + Rotate(lanes[1], 7) + Rotate(lanes[2], 12) +
                        Rotate(lanes[3], 18);
                foreach (ulong lane in lanes) state = (state ^ Mix(0, lane)) * P1 + P4;
            }
            state += (ulong)data.Length;
            for (; at + 8 <= data.Length; at += 8)
                state = Rotate(state ^ Mix(0, BitConverter.ToUInt64(data, at)), 27) * P1 + P4;
            for (; at + 4 <= data.Length; at += 4)
                state = Rotate(state ^ BitConverter.ToUInt32(data, at) * P1, 23) * P2 + P3;
            for (; at < data.Length; ++at) state = Rotate(state ^ data[at] * P5, 11) * P1;
            state = (state ^ state >> 33) * P2;
            state = (state ^ state >> 29) * P3;
            return state ^ state >> 32;
        }
    }
}
