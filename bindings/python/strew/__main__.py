"""The strew program, as the wheel brings it."""
import os
import signal
import subprocess
import sys

from ._native import PROGRAM


def main() -> int:
    if not PROGRAM.is_file():
        print(f"error: {PROGRAM}: this copy of the package has no program; install the wheel, or "
              "run strew itself", file=sys.stderr)
        return 2
    command = [str(PROGRAM), *sys.argv[1:]]
    if sys.platform == "win32":  # Where exec would hand the console back at once.
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The program hears Ctrl-C for itself.
        return subprocess.call(command)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, command)


if __name__ == "__main__":
    sys.exit(main())
