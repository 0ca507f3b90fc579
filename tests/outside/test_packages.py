"""Each way of getting Strew, used from outside the checkout, gives the CSV that the build gives."""

import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import urllib.request
import zipfile

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
FORMAT_PACKAGES = ("PkgConfig", "TIFF", "meshoptimizer")
HEADER_PACKAGES = ("Eigen3", "nlohmann_json", "CLI11")


def run(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cache_of(build):
    return dict(re.findall(r"^([\w.-]+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))


def without(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]


class Job:
    """A recipe in a folder with an awkward name, and what the build makes of it."""

    def __init__(self, folder):
        self.recipe = folder / "forêt 森.json"
        self.output = folder / "résultat.csv"
        (folder / "höhe.r16").write_bytes(bytes(index % 251 for index in range(2 * 33 * 33)))
        self.recipe.write_text(json.dumps({
            "terrain": {"heightmap": "höhe.r16", "height_range": [0, 3], "size": 128},
            "layers": [{"name": "trees", "assets": ["builtin:pine"], "spacing": 3}]}))
        run(BUILD / "bin/strew", "scatter", self.recipe, "-o", self.output)
        self.expected = self.output.read_text()
        assert self.expected.count("\n") > 500

    def check(self, *words, **options):
        self.output.unlink(missing_ok=True)
        run(*words, self.output, **options)
        assert self.output.read_text() == self.expected

    def check_cli(self, strew):
        self.check(strew, "scatter", self.recipe, "-o")


@pytest.fixture(name="job", scope="module")
def fixture_job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"))


@pytest.fixture(name="prefix", scope="module")
def fixture_prefix(tmp_path_factory):
    """An installation that was moved afterwards."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(name="packages", scope="module")
def fixture_packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return folder


@pytest.fixture(name="consumer")
def fixture_consumer(tmp_path):
    folder = shutil.copytree(ROOT / "tests/outside/consumer", tmp_path / "consumer")
    shutil.copy(ROOT / "examples/library/from_memory.cpp", folder)
    return folder


def configure(consumer, languages, *options):
    run("cmake", "-S", consumer, "-B", consumer / "out", "-GNinja", f"-DLANGUAGES={languages}",
        *options)
    return consumer / "out"


def check_c_program(consumer, prefix, job):
    out = configure(consumer, "C", f"-DCMAKE_PREFIX_PATH={prefix}",
                    *without("fmt", "hwy", "TBB", *FORMAT_PACKAGES))
    run("cmake", "--build", out)
    job.check(out / "in_c", job.recipe)


def test_c_and_cpp_programs_and_a_custom_command_use_the_package(consumer, prefix, job):
    out = configure(consumer, "C;CXX", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DRECIPE={job.recipe}",
                    *without(*HEADER_PACKAGES))
    run("cmake", "--build", out, "--target", "in_c", "in_cpp", "in_build")
    job.check(out / "in_c", job.recipe)
    job.check(out / "in_cpp", job.recipe)
    assert (out / "built.csv").read_text() == job.expected
    assert (pathlib.Path((out / "data_dir.txt").read_text()) / "shaders/strew_wind.hlsl").exists()


def test_a_c_project_needs_no_other_package(consumer, prefix, job):
    check_c_program(consumer, prefix, job)


def test_a_game_needs_no_format_library(consumer, prefix):
    out = configure(consumer, "CXX", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCOMPONENTS=scatter",
                    *without(*FORMAT_PACKAGES, *HEADER_PACKAGES))
    run("cmake", "--build", out)
    assert "\n1000 in all" in run(out / "game")
    assert not re.search("tiff|EXR|draco|civetweb", run("ldd", out / "game"))


@pytest.mark.parametrize("component, words", [("io", "io needs TIFF"), ("nope", "nope needs a")])
def test_a_component_that_cannot_be_had_says_why(consumer, prefix, component, words):
    with pytest.raises(AssertionError, match=words):
        configure(consumer, "CXX", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCOMPONENTS={component}",
                  *without("TIFF"))


@pytest.mark.parametrize("module, compiler, source", [
    ("strew-c", "cc -std=c99 -pedantic-errors", "scatter.c"),
    ("strew", "c++ -std=c++20", "scatter.cpp"),
    ("strew-scatter", "c++ -std=c++20", "from_memory.cpp")])
def test_pkg_config_gives_all_that_a_program_needs(consumer, prefix, job, module, compiler, source):
    folder = next(prefix.glob("lib*/**/pkgconfig"))
    variables = os.environ | {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", module, env=variables))
    run(*compiler.split(), source, *flags, cwd=consumer)
    if module == "strew-scatter":
        assert "\n1000 in all" in run(consumer / "a.out")
    else:
        job.check(consumer / "a.out", job.recipe, env=variables)


def test_no_installed_file_names_the_checkout_or_the_prefix(prefix):
    texts = [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]
    assert len(texts) > 10
    for file in texts:
        assert str(ROOT) + "/" not in file.read_text(), file
        assert str(prefix.parent) not in file.read_text(), file
    for file in [prefix / "bin/strew", *prefix.rglob("*.so")]:
        assert not re.search("RPATH|RUNPATH", run("readelf", "-d", file))


def test_the_importers_are_installed_whole(prefix):
    data = prefix / "share/strew"
    assert "strew_blender/strew_reader/layouts.py" in zipfile.ZipFile(
        data / "blender/strew_blender.zip").namelist()
    for name in ("unreal/strew_unreal/strew_reader/layouts.py", "godot/strew_plants.gd",
                 "unity/Strew/Editor/StrewImporter.cs"):
        assert (data / name).is_file()
    elsewhere = {"python", "reader", "viewer"}
    assert set(os.listdir(data)) == set(os.listdir(ROOT / "bindings")) - elsewhere


def test_the_installed_viewer_serves_its_page(prefix, job):
    with subprocess.Popen([prefix / "bin/strew", "view", job.recipe, "--json"], cwd=prefix,
                          stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = ""
            while "}" not in printed and (line := server.stdout.readline()):
                printed += line
            url = json.loads(printed)["url"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            page = direct.open(url).read().decode()
            three = re.search(r'"([^"]*three\.module\.js)"', page)[1]
            assert b"WebGLRenderer" in direct.open(url + three.removeprefix("./")).read()
        finally:
            server.terminate()


def test_the_tarball_works_where_it_is_unpacked(packages, consumer, job, tmp_path):
    run("tar", "-xf", next(packages.glob("*.tar.gz")), "-C", tmp_path)
    prefix = next(tmp_path.glob("strew-*"))
    assert {file.name for file in prefix.iterdir()} == {"bin", "include", "lib", "share"}
    job.check_cli(prefix / "bin/strew")
    check_c_program(consumer, prefix, job)


def test_the_deb_works_and_depends_on_what_it_loads(packages, consumer, job, tmp_path):
    deb = next(packages.glob("strew_*.deb"))
    run("dpkg-deb", "--extract", deb, tmp_path)
    usr = tmp_path / "usr"
    job.check_cli(usr / "bin/strew")
    check_c_program(consumer, usr, job)
    for name in ("man/man1/strew.1.gz", "zsh/vendor-completions/_strew", "doc/strew/copyright",
                 "bash-completion/completions/strew", "fish/vendor_completions.d/strew.fish"):
        assert (usr / "share" / name).stat().st_size > 500

    def field(name):
        return {item.split()[0] for item in run("dpkg-deb", "--field", deb, name).split(",")}

    needed = set(re.findall(r"NEEDED.*\[(lib.*)\]", run(
        "readelf", "-d", usr / "bin/strew", *usr.rglob("libstrew.so"))))
    assert any("tbb" in name for name in needed)
    depends = run("dpkg-query", "--listfiles", *field("Depends"))
    assert [name for name in needed if f"/{name}\n" not in depends] == []
    assert field("Recommends") <= {
        name for file in ROOT.glob("scripts/packages/build*") for name in file.read_text().split()}


def test_a_parent_is_left_as_it_was(consumer):
    out = configure(consumer, "C;CXX", f"-DFOLDER={ROOT}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                    "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON")
    cache = cache_of(out)
    for name in ("CMAKE_BUILD_TYPE", "CMAKE_CXX_FLAGS", "CMAKE_PROJECT_VERSION",
                 "CMAKE_INSTALL_LIBDIR", "BUILD_TESTING", "STREW_WARNINGS_AS_ERRORS"):
        assert cache.get(name, "") == "", name
    commands = {pathlib.Path(entry["file"]): entry["command"].split()
                for entry in json.loads((out / "compile_commands.json").read_text())}

    def flags(source):
        return {word for word in commands[source] if word.startswith("-")} - {"-o", "-c"}

    assert flags(consumer / "scatter.c") == {f"-I{ROOT}/include"}
    assert flags(consumer / "scatter.cpp") == {f"-I{ROOT}/include", "-std=gnu++20"}
    assert "-ffp-contract=off" in flags(next(out.rglob("strew_scatter_base.cpp")))
    assert "Total Tests: 0" in run("ctest", "--test-dir", out, "-N")
    assert "/cli/" not in run("ninja", "-C", out, "-t", "commands")
    assert not list(out.glob("CPack*"))
    run("cmake", "--install", out, "--prefix", consumer / "prefix")
    assert not (consumer / "prefix").exists()


def launcher_that_shares_our_cache(script, source):
    """ccache hashes relative paths, so this compiles from where our own build does."""
    ours = cache_of(BUILD).get("CMAKE_CXX_COMPILER_LAUNCHER") or "ccache"
    script.write_text(f"""#!/bin/bash
words=("$@")
for at in "${{!words[@]}}"; do
  case ${{words[at]}} in -o | -MF) words[at + 1]=$(realpath -ms "${{words[at + 1]}}") ;; esac
  words[at]=${{words[at]/strew-build\\/units/strew-src/build/units}}
done
export CCACHE_BASEDIR={shlex.quote(str(source))} CCACHE_SLOPPINESS=pch_defines,time_macros
mkdir -p "$CCACHE_BASEDIR/build" && cd "$CCACHE_BASEDIR/build" || exit
[ -L units ] || ln -sT ../../strew-build/units units
exec {shlex.join(ours.split(";"))} "${{words[@]}}"
""")
    script.chmod(0o755)
    return script


def test_a_project_fetches_us_from_a_git_url(consumer, job, tmp_path):
    repository = tmp_path / "strew.git"
    git = ("git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "user.name=Test",
           "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    run("git", "init", "--bare", "--initial-branch=main", repository)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--message", "The checkout as it stands")
    ours = cache_of(BUILD)
    launcher = launcher_that_shares_our_cache(tmp_path / "launch", consumer / "out/_deps/strew-src")
    out = configure(consumer, "C;CXX", f"-DURL={repository.as_uri()}",
                    f"-DCMAKE_CXX_COMPILER_LAUNCHER={launcher}",
                    *(f"-D{name}={ours[name]}" for name in (
                        "CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS", "CMAKE_BUILD_TYPE",
                        "STREW_WARNINGS_AS_ERRORS")))
    run("cmake", "--build", out, "--parallel", os.cpu_count())
    job.check(out / "in_cpp", job.recipe)
    job.check(out / "in_c", job.recipe)
