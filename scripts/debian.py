"""Other Debian systems, as folders to run commands in. It takes root, and debootstrap.

They are kept in $DEBIAN_ROOTS, or else in ~/.cache/debian-roots.
"""
import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator, Sequence

from common import ROOT, Failure, output_of, run

ROOTS = Path(os.environ.get("DEBIAN_ROOTS") or Path.home() / ".cache/debian-roots")
# A root reaches the network as this machine does.
NETWORK_FILES = ("etc/hosts", "etc/resolv.conf")
LOCAL_AUTHORITIES = "usr/local/share/ca-certificates"
# The mounts are the command's own, and end with it.
ENTER = """
root=$1
shift
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/dev/shm"
for name in null zero full random urandom; do mount --bind "/dev/$name" "$root/dev/$name"; done
while [ "$1" != -- ]; do
  mkdir -p "$root$1"
  mount --bind "$1" "$root$1"
  shift
done
shift
exec chroot "$root" "$@"
"""


def mirror() -> str:
    """The address of a Debian mirror: $DEBIAN_MIRROR, or else the one that apt uses."""
    if "DEBIAN_MIRROR" in os.environ:
        return os.environ["DEBIAN_MIRROR"].rstrip("/")
    sites = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not sites:
        raise Failure("apt knows no Debian mirror; run apt-get update, or set DEBIAN_MIRROR")
    return min(sites).rstrip("/")


class Root:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def command(self, *words: str | Path, cwd: Path = ROOT, visible: Sequence[Path] = (),
                **variables: str) -> list[str]:
        """A command line that runs `words` inside, where `cwd` and `visible` keep their paths."""
        variables = {"HOME": "/root", "PATH": "/usr/sbin:/usr/bin", "LANG": "C.UTF-8",
                     "DEBIAN_FRONTEND": "noninteractive", **variables}
        return [*map(str, ("unshare", "--mount", "sh", "-ec", ENTER, "enter", self.folder,
                           *sorted({cwd, *visible}), "--", "env", "-i", "-C", cwd,
                           *(f"{name}={value}" for name, value in variables.items()), *words))]

    def run(self, *words: str | Path, cwd: Path = ROOT, visible: Sequence[Path] = (),
            **variables: str) -> None:
        run(*self.command(*words, cwd=cwd, visible=visible, **variables))

    def install(self, *packages: str) -> None:
        query = self.command("dpkg", "--status", *packages)
        if packages and subprocess.run(query, capture_output=True).returncode != 0:
            self.run("apt-get", "update", "-qq")
            self.run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages)


def bootstrapped(suite: str, name: str) -> Root:
    folder = ROOTS / name
    if os.geteuid() != 0:
        raise Failure("only root can enter another Debian system; use sudo")
    if not folder.exists():
        draft = ROOTS / f"{name}.part"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        run("unshare", "--mount", "debootstrap", "--variant=minbase", suite, draft, mirror())
        for file in NETWORK_FILES:
            shutil.copy(Path("/", file), draft / file)
        if Path("/", LOCAL_AUTHORITIES).is_dir():
            shutil.copytree(Path("/", LOCAL_AUTHORITIES), draft / LOCAL_AUTHORITIES)
        (draft / "etc/apt/apt.conf.d/99outside").write_text("".join(
            f"{line}\n" for line in output_of("apt-config", "dump").splitlines()
            if line.startswith("Acquire::Check-")))
        draft.rename(folder)
    return Root(folder)


def kept(suite: str, *packages: str) -> Root:
    """A system that has these packages, and whatever earlier runs installed."""
    root = bootstrapped(suite, suite)
    root.install(*packages)
    return root


@contextlib.contextmanager
def bare(suite: str) -> Iterator[Root]:
    """A system with only the packages that Debian requires, which is thrown away afterwards."""
    original = bootstrapped(suite, f"{suite}-bare")
    with tempfile.TemporaryDirectory(dir=ROOTS) as folder:
        run("cp", "--archive", "--no-target-directory", original.folder, folder)
        yield Root(Path(folder))
