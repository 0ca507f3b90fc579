"""The completions in bash, zsh and fish, and the man page in man, against what --help lists."""

import os
import pathlib
import pty
import re
import select
import subprocess

import pytest

STREW = pathlib.Path(__file__).resolve().parents[2] / "build/bin/strew"
SETUP = {
    "bash": (["bash", "--norc"], "source <(strew completions bash)"),
    "zsh": (["zsh", "-f"], "mkdir .z; strew completions zsh > .z/_strew; fpath=($PWD/.z $fpath);"
                           "autoload compinit; compinit -uD; bindkey -e"),
}
# What is typed, and the arguments that it becomes after one Tab.
CASES = [
    ("sca", "scatter"),
    ("--ver", "--version"),
    ("bake wi", "bake wind"),
    ("bake wind --occ", "bake wind --occlusion"),
    ("scatter my", "scatter my recipe.json"),
    ("scatter x --terrain-i", "scatter x --terrain-image"),
    ("scatter --ids my", "scatter --ids my recipe.json"),
    ("scatter x -o my", "scatter x -o my recipe.json"),
    ("scatter x --report=my", "scatter x --report=my recipe.json"),
    ("scatter x --seed my", "scatter x --seed my"),
    ("scatter --occ", "scatter --occ"),
    ("build x -o wor", "build x -o world"),
    ("bake mask x --bits 1", "bake mask x --bits 16"),
    ("completions z", "completions zsh"),
]


def output_of(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=True, **options)
    assert done.stderr == ""
    return done.stdout


def options_by_command(command=()):
    options, _, commands = output_of(STREW, *command, "--help").partition("Subcommands:")
    found = {" ".join(command): set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", options, re.M))}
    for name in re.findall(r"^  (\w+)", commands, re.M):
        found |= options_by_command((*command, name))
    return found


@pytest.fixture(name="place")
def fixture_place(tmp_path):
    (tmp_path / "my recipe.json").touch()
    (tmp_path / "work.txt").touch()
    (tmp_path / "world").mkdir()
    return {"cwd": tmp_path, "env": {"PATH": f"{STREW.parent}:{os.environ['PATH']}",
                                     "HOME": str(tmp_path), "TERM": "vt100", "LANG": "C.UTF-8"}}


@pytest.mark.parametrize("shell", SETUP)
def test_tab_completes_at_a_prompt(shell, place):
    program, setup = SETUP[shell]
    ours, theirs = pty.openpty()

    def enter(line):
        """Returns the arguments that strew, replaced by a function, was given."""
        os.write(ours, line.encode() + b"\n")
        screen = b""
        while not (given := re.search(rb"<<(.*)>>", screen)):
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 4096)
        return given[1].decode().rstrip("=/")

    with subprocess.Popen(["setsid", "--ctty", *program], stdin=theirs, stdout=theirs,
                          stderr=theirs, **place) as process:
        try:
            enter(setup + """; strew() { echo "<""<$*>"">"; }; strew""")
            assert [(typed, enter(f"strew {typed}\t")) for typed, _ in CASES] == CASES
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def fish_offers(lines, place):
    script = "strew completions fish | source; for line in $argv; complete -C $line; echo .; end"
    printed = output_of("fish", "--no-config", "-c", script, *lines, **place)
    return [re.findall(r"^[^\t\n]+", offers, re.M) for offers in re.split(r"(?m)^\.\n", printed)]


def test_fish_completes(place):
    for (typed, whole), offers in zip(CASES, fish_offers([f"strew {t}" for t, _ in CASES], place)):
        start, space, word = typed.rpartition(" ")
        words = [offer.rstrip("/") for offer in offers if offer.startswith(word)] or [word]
        assert [start + space + word for word in words] == [whole]


def test_every_option_is_offered_and_in_the_man_page(place):
    expected = options_by_command()
    assert len(expected) > 25 and "--occlusion" in expected["bake wind"]
    lines = [f"strew {command} --" for command in expected]
    assert dict(zip(expected, map(set, fish_offers(lines, place)))) == expected
    script = """source <(strew completions bash)
        for line; do
          COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
          _strew strew -- "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"
        done"""
    offers = output_of("bash", "-c", script, "bash", *lines, **place).splitlines()
    assert dict(zip(expected, (set(line.split()) for line in offers))) == expected

    page = output_of("man", "--warnings=w", "--local-file", "-", input=output_of(STREW, "manual"),
                     **place)
    sections = dict(re.findall(r"^   strew ([a-z ]+)\n((?:(?:    .*)?\n)+)", page, re.M))
    for command, options in expected.items():
        if command not in ("", "bake"):
            listed = re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", sections[command], re.M)
            assert {"--help", *listed} == options, command
