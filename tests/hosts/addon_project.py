"""A Godot project with the add-on, and the scripts of addon/ that tests run in it."""
import json
import os
import re
import shutil
from pathlib import Path

from hosts import DATA, ROOT, checked, godot_project, in_host, sid

import package_godot  # hosts has put scripts/ on the path.

LIBRARY = Path(os.environ.get("STREW_LIBRARY", ROOT / "build/libstrew.so.1"))
SCRIPTS = Path(__file__).parent / "addon"
# Godot's own analyser is the linter: in the add-on, each of these is an error.
WARNINGS = """untyped_declaration unsafe_property_access unsafe_method_access unused_variable
unused_parameter unused_local_constant unused_private_class_variable unused_signal shadowed_variable
shadowed_variable_base_class shadowed_global_identifier unreachable_code standalone_expression
incompatible_ternary integer_division narrowing_conversion int_as_enum_without_cast
unassigned_variable redundant_await confusable_local_declaration""".split()
STRICT = ('\n[debug]\ngdscript/warnings/directory_rules={"res://probes": 0}\n'
          + "".join(f"gdscript/warnings/{name}=2\n" for name in WARNINGS))


def list_extension(project):
    """A headless editor that finds one by itself may crash as it quits: Godot's bug 111048."""
    (project / ".godot").mkdir(exist_ok=True)
    (project / ".godot/extension_list.cfg").write_text(
        "res://addons/strew/native/strew.gdextension\n")


def install(project):
    """This build's library is not self-contained, so it takes along those that sid lacks."""
    package_godot.assemble(project, {"linux": LIBRARY})
    list_extension(project)
    (project / ".libraries").mkdir(exist_ok=True)
    for name, path in re.findall(r"(\S+) => (/\S+)", checked(["ldd", LIBRARY])):
        if not any((sid().folder / "usr/lib").glob(f"*-linux-gnu/{name}")):
            shutil.copy(path, project / ".libraries" / name)


def make_project(folder, width, height, settings=""):
    project = godot_project(
        folder, width, height,
        '\n[editor_plugins]\nenabled=PackedStringArray("res://addons/strew/plugin.cfg")\n'
        '\n[strew]\nexport/sources=PackedStringArray("res://site/other.json")\n'
        + STRICT + settings)
    install(project)
    shutil.copytree(SCRIPTS, project / "probes")
    return project


def run_in(project, *command, renderer=None, expected=None, cwd=None, visible=None):
    """What it prints, in which only `expected` may be an error or a warning."""
    screen = ["--rendering-method", renderer, "--audio-driver", "Dummy"] if renderer \
        else ["--headless"]
    said = in_host(command[0], *screen, *command[1:], cwd=cwd or project, display=bool(renderer),
                   seconds=1800, visible=visible or [ROOT, project.parent, *filter(None, [DATA])],
                   LD_LIBRARY_PATH=str(project / ".libraries"),
                   STREW_CACHE=str(project.parent / "bakes"),
                   XDG_DATA_HOME=str(project.parent / "home"))
    said = re.sub(r"\[ *(\d+%|DONE) \].*\n", "", said)  # The editor's progress.
    harmless = "|".join(["Started the engine as", "Could not set V-Sync", "ca-certificates",
                         *([expected] if expected else [])])
    assert not [line for line in re.findall(r"(?:ERROR|WARNING).*", said)
                if not re.search(harmless, line)], said
    return said


def result_of(said):
    found = re.search("^RESULT (.*)", said, re.MULTILINE)
    assert found, said
    return json.loads(found[1])


def probe(project, name, *options, renderer=None, expected=None, **given):
    return result_of(run_in(project, "godot", *options, "--script", f"res://probes/{name}.gd", "--",
                            json.dumps(given), renderer=renderer, expected=expected))
