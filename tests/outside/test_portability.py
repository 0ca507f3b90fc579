"""What keeps Strew fit for Windows and macOS. scripts/portable.py compiles every source."""

import pathlib
import re
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PLATFORM = ROOT / "src/io/file/platform.cpp"
# Standard C++ headers have no extension, so any other that is not one of these is a system's.
LIBRARIES = ("CLI/|Eigen/|Iex|Imf|civetweb|draco/|fast_float/|fmt/|half|hwy/|png|utf8proc|"
             "polyclipping/|geo_|geovalues|proj[._]|pugixml|meshoptimizer|nlohmann/|oneapi/|"
             "stb_|tbb/|tiffio|tiny_gltf|xxhash|cxxabi|stddef|stdint|[xep]mmintrin")
RULES = {
    "a system header": rf"#\s*include <(?!{LIBRARIES})[^>]*[./]",
    "a POSIX function that a standard header declares":
        r"(?<![\w.>])(fileno|fdopen|popen|setenv|realpath|mkstemp|mkdtemp|strn?casecmp|strdup|"
        r"memmem|posix_\w+|aligned_alloc|\w+time_r|sigaction|kill|[fl]seeko|usleep|getpid)\(",
    "a POSIX name": r"\b(ssize_t|off_t|M_PI\w*|SIG(?!INT|TERM|_)[A-Z]+)\b",
    "a thread_local that MinGW would destroy wrongly; use per_thread":
        r"thread_local (?!T[ *]|[\w:]+\*|(std::)?(size_t|u?int\w*|bool|double|float) )",
    "a function that MinGW gets wrong on a network share; use platform's":
        r"\b(fs|filesystem)::(absolute|relative|proximate)\(|\.is_(absolute|relative)\(",
    "a compiler's extension": r"__int128|typeof\(",
    "a path in the system's code page": r"\b(fopen|freopen|TIFFOpen|stbi_load)\(|"
                                        r"(\.|->)(generic_)?string\(\)",
}


def faults_in(text):
    code = re.sub(r'//.*|"(?:\\.|[^"\\\n])*"', "", text)
    return [(rule, found[0]) for rule, pattern in RULES.items()
            for found in re.finditer(pattern, code)]


def test_only_the_platform_files_call_the_system():
    sources = [file for folder in ("src", "cli", "include") for file in (ROOT / folder).rglob("*")
               if file.suffix in (".cpp", ".hpp", ".h")]
    faults = {file: faults_in(file.read_text()) for file in sources}
    assert ("a system header", "#include <unistd.") in faults.pop(PLATFORM)
    assert faults.pop(ROOT / "src/base/buffer.cpp") == [("a system header", "#include <sys/mman.")]
    assert {file: found for file, found in faults.items() if found} == {}


@pytest.mark.parametrize("system, fault", [
    ("windows", "std::filesystem::path f(const std::string& name) { return name; }"),
    ("macos", "#include <charconv>\nvoid f(char* at, double n) { std::from_chars(at, at, n); }")])
def test_the_system_calls_compile_and_a_fault_does_not(system, fault, tmp_path):
    (tmp_path / "fault.cpp").write_text(fault + "\n")
    done = subprocess.run(
        [sys.executable, ROOT / "scripts/portable.py", system, PLATFORM, ROOT / "cli/manuals.cpp",
         tmp_path / "fault.cpp"], capture_output=True, text=True)
    assert done.returncode == 1 and "2 of 3" in done.stdout, done.stderr
    assert re.search("fault.cpp.*deleted", done.stderr)
