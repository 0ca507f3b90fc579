"""The packaged extension in Blender 5, and without a screen in the Blender 4 of Debian 13."""
import os
from pathlib import Path

import pytest
from PIL import Image

from glade import share_that_differs, write_glade
from hosts import DATA, PICTURES, ROOT, in_host, sid, strew

import debian  # From scripts/, which hosts puts on the path.
import package
from package_blender import extension

SCRIPTS = Path(__file__).parent / "blender"
both_versions = pytest.mark.parametrize("blender", ["sid", "trixie"], indirect=True)


@pytest.fixture(scope="module")
def tree():
    """The self-contained package for Linux, unpacked."""
    return Path(os.environ.get("STREW_LINUX_PACKAGE") or package.staged("linux"))


@pytest.fixture(scope="module")
def archive(tree, tmp_path_factory):
    return extension({tree / package.C_LIBRARIES["linux"]: tree / "licences"},
                     tmp_path_factory.mktemp("extension"))


@pytest.fixture
def blender(archive, tree, tmp_path, request):
    """Runs a Blender whose preferences are the test's own."""
    suite = getattr(request, "param", "sid")
    system = sid() if suite == "sid" else debian.kept(suite, "blender", "python3-numpy")
    # Debian's Blender imports the first two without depending on them.
    system.install("python3-cattr", "python3-requests", "python3-pytest", "python3-pil")
    visible = [ROOT, tree, archive.parent, *([DATA] if DATA else [])]

    def run(*words, display=False):
        return in_host("blender", *words, cwd=tmp_path, display=display, seconds=900,
                       system=system, visible=visible, STREW=str(tree / "bin/strew"),
                       STREW_EXTENSION=str(archive), BLENDER_USER_RESOURCES=str(tmp_path / "user"))
    return run


@pytest.fixture
def installed(blender, archive):
    blender("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive)
    return blender


@both_versions
def test_it_is_a_valid_extension_that_blender_has_no_complaint_of(installed, archive):
    assert "Success" in installed("--command", "extension", "validate", archive)
    installed("--background", "--python-exit-code", "1", "--python-expr",
              "import addon_utils, strew_blender; assert strew_blender.import_layout; "
              "assert not addon_utils._extensions_warnings_get()")


@both_versions
def test_the_add_ons_own_tests(blender, tmp_path):
    arguments = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'tests'}",
                 str(ROOT / "tests/outside/importers/in_blender.py")]
    blender("--background", "--python-exit-code", "1", "--python-expr",
            f"import pytest; assert pytest.main({arguments!r}) == 0")


# Cycles culls no faces, so in Blender's own import it shades half of the grass from behind.
@pytest.mark.parametrize("engine, small", [
    ("CYCLES", ["builtin:fern"]), ("BLENDER_EEVEE", ["builtin:grass", "builtin:flower"])])
def test_a_render_is_that_of_blenders_own_gltf_import(installed, tmp_path, engine, small):
    write_glade(tmp_path, small)
    strew("scatter", "glade.json", "-o", "glade.glb", "--terrain", cwd=tmp_path)
    prefix = PICTURES / f"blender-{engine.lower()}"
    installed("--background", "--python-exit-code", "1", "--python", SCRIPTS / "photograph.py",
              "--", tmp_path / "glade.glb", engine, prefix, display=True)
    assert share_that_differs(prefix) < 0.01


def test_the_panel_draws(installed, tmp_path):
    write_glade(tmp_path, ["builtin:grass"])
    installed("--background", "--python-expr", "import bpy; bpy.context.preferences.view"
              ".show_splash = False; bpy.ops.wm.save_userpref()")
    said = installed("--window-geometry", "0", "0", "1100", "760", "--python",
                     SCRIPTS / "sidebar.py", "--", tmp_path / "glade.json",
                     PICTURES / "blender-sidebar.png", display=True)
    assert "Traceback" not in said and "instances written" in said, said
    assert len(Image.open(PICTURES / "blender-sidebar.png").getcolors(2**24)) > 1000
