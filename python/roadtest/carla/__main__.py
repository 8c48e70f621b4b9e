"""`python -m roadtest.carla SCRIPT [ARGUMENT...]` runs a script that was written against `import carla`."""

import argparse
import runpy
import sys
from pathlib import Path

from . import stand_in

parser = argparse.ArgumentParser(
    prog="python -m roadtest.carla",
    description="Run a script with roadtest in place of CARLA and its server.",
)
parser.add_argument("script", type=Path)
parser.add_argument("arguments", nargs=argparse.REMAINDER)
given = parser.parse_args()
if not given.script.is_file():
    parser.error(f"there is no file {given.script}")

sys.argv = [str(given.script), *given.arguments]
sys.path.insert(0, str(given.script.resolve().parent))
with stand_in():
    runpy.run_path(str(given.script), run_name="__main__")
