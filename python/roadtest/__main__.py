"""The `roadtest` command, with `python` agents and Dask."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's SIGINT handler cannot interrupt C++ code, so let Ctrl-C end the process, and so its agents.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
