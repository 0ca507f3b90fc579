"""The shader lines in the engines' pages compile against the shipped includes."""
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# What each engine puts around the lines.
FRAMES = {
    "unreal": """
        Texture2D Field; SamplerState FieldSampler;
        float3 Local, Origin, X, Y, Z, Camera; float2 UV2, UV3, UV4, UV5, UV6, UV7;
        float Phase, Time; float4 Window;
        float3 moved() { LINES }""",
    "unity": """
        #define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
        Texture2D _Field; SamplerState sampler_Field; float4x4 UNITY_MATRIX_M;
        float3 position, _WorldSpaceCameraPos; float2 uv2, uv3, uv4, uv5, uv6, uv7;
        float4 _Strew_phase, _Time, _Window;
        float3 moved() { LINES return world; }""",
}


@pytest.mark.parametrize("engine", FRAMES)
def test_the_documented_lines_compile(engine, tmp_path):
    page = (ROOT / f"docs/engines/{engine}.md").read_text(encoding="utf-8")
    lines, = re.findall(r"```hlsl(.*?)```", page, re.DOTALL)
    includes = "".join((ROOT / f"bindings/shaders/strew_{name}.hlsl").read_text()
                       for name in ("wind", "bend"))
    (tmp_path / "plant.hlsl").write_text(
        includes + FRAMES[engine].replace("LINES", lines)
        + "\nfloat4 main() : SV_Position { return float4(moved(), 1); }\n")
    subprocess.run(["glslangValidator", "-D", "-V", "-S", "vert", "-e", "main",
                    "--auto-map-bindings", "plant.hlsl"], cwd=tmp_path, check=True)
