"""The `hexgym` command."""

import signal
import sys

from hexgym._native import command_line


def main() -> int:
    # Python's handler would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # With -P, a folder named hexgym in the working directory cannot hide the package.
    return command_line([sys.executable, "-P", "-m", "hexgym"], ["hexgym", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
