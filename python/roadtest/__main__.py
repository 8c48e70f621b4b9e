"""The `roadtest` command, with `python` agents and Dask."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python would only note a Ctrl-C while the C++ code runs. Agents' processes end when this one does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
