"""Runs Godot and Blender from Debian's unstable suite, for the tests of ./run prove hosts."""
import functools
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))
import debian  # noqa: E402

STREW = Path(os.environ.get("STREW", ROOT / "build/bin/strew"))
DATA = Path(os.environ["STREW_TEST_DATA"]) if "STREW_TEST_DATA" in os.environ else None
PICTURES = ROOT / "build/prove/hosts"
PACKAGES = ("godot", "godot-template-release", "blender", "python3-numpy", "xvfb", "xauth",
            "mesa-vulkan-drivers", "libgl1-mesa-dri", "libglx-mesa0", "libgl1", "libegl1",
            "libvulkan1", "libxcursor1", "libxinerama1", "libxi6", "libxrandr2")
RENDERERS = ("forward_plus", "mobile", "gl_compatibility")
# Mobile hangs if it has more pipelines to compile than threads: Godot's bug 123060.
SPARE_THREADS = "\n[threading]\nworker_pool/max_threads=32\n"


def checked(command, cwd=None):
    """All that a command prints. It must succeed."""
    done = subprocess.run([str(word) for word in command], cwd=cwd, text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"status {done.returncode}:\n{done.stdout}"
    return done.stdout


def strew(*words, cwd=None):
    return checked([STREW, *words], cwd)


@functools.cache
def sid():
    return debian.kept("sid", *PACKAGES)


def in_host(*command, cwd, display=False, visible=None, seconds=600, system=None, **variables):
    """Runs a command in `system` or sid. It sees `cwd`, and `visible` or the checkout and DATA."""
    PICTURES.mkdir(parents=True, exist_ok=True)
    if visible is None:
        visible = [ROOT, *([DATA] if DATA else [])]
    screen = ["xvfb-run", "--auto-servernum"] if display else []
    return checked((system or sid()).command(*screen, "timeout", str(seconds), *command,
                                             cwd=Path(cwd), visible=visible, **variables))


def godot_project(folder, width=640, height=360, settings=""):
    """Makes an empty project, whose user:// is named after its folder's parent."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "project.godot").write_text(
        f'config_version=5\n\n[application]\nconfig/name="{folder.parent.name}"\n\n'
        f"[display]\nwindow/size/viewport_width={width}\nwindow/size/viewport_height={height}\n"
        + settings)
    return folder
