"""Benchmark C: Poisson points on a flat 1200 m square, beside the fastest library that we found."""
import math
import sys

from measure import PROGRAMS, ROOT, at_least, run_once


def rates_of(output: str) -> dict[str, float]:
    """Points a second, by name."""
    rates = {}
    for line in output.splitlines():
        name, points, seconds = line.split()
        rates[name] = int(points) / float(seconds)
        if name == "floor":
            print(f"floor, filling as many bytes of fresh memory: {1000 * float(seconds):.1f} ms")
            continue
        packing = int(points) / 1200**2 * math.pi / 4
        print(f"{name}: {points} points, packing {packing:.3f}, {1000 * float(seconds):.1f} ms")
        if name != "peer" and packing < 0.48:
            sys.exit("the packing is under 0.48")
    return rates


def main() -> int:
    peer = rates_of(run_once(["node", ROOT / "benchmarks/peers/poisson.js"]).output)["peer"]
    ours = rates_of(run_once([PROGRAMS / "strew_bench_in_memory"]).output)
    print("With AVX2 at most:")
    avx2 = rates_of(run_once([PROGRAMS / "strew_bench_in_memory"], STREW_SIMD="avx2").output)
    print(f"C with AVX2 at most, times the peer's rate: {avx2['C'] / peer:.3g}")
    met = [at_least("C, times the peer's rate", ours["C"] / peer, 12, goal=30),
           at_least("C, two threads against one", ours["C"] / ours["C-one-thread"], 1.2,
                    goal=1.7)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
