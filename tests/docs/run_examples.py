"""Runs the examples on one page of the manual, from top to bottom, in a scratch folder.

Usage: run_examples.py ROADTEST WRITE_SEEDS PAGE

- A block whose first line is a comment with a file's name is saved under that name.
- Any other YAML or Lua block must pass if it is a whole scenario, or be valid on top of BASE if a part.
- In a shell block, each `roadtest` line must exit with 0, or as a comment `# exit N` at its end says.
- A block marked `no-test` needs what a test cannot have, such as a cluster.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w+)( no-test)?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NAMED = re.compile(r"(?:#|--) (\S+\.\w+)\n")
BASE = """
map: {street: {lanes: 2, crosswalks: [150], lights: true}}
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: autopilot}
  child: {blueprint: walker.pedestrian.0020, at: {road: 1, lane: -3, s: 70}}
expect: [no_collision: ego]
"""


def shell(line):
    wanted = re.search(r"# exit (\d)", line)
    ran = subprocess.run(
        ["bash", "-c", line], capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
    )
    if ran.returncode != (int(wanted[1]) if wanted else 0):
        sys.exit(f"{line}\nexited with {ran.returncode}:\n{ran.stdout}{ran.stderr}")


def try_scenario(language, text):
    if re.search(r"\bmap\b", text) and re.search(r"\bexpect\b", text):
        Path(f"_whole.{language}").write_text(text)
        shell(f"roadtest run _whole.{language} --allow-exec")
    else:
        Path("_part.yaml").write_text(f"extends: _base.yaml\n{text}")
        shell("roadtest check _part.yaml")


def try_block(language, text):
    if named := NAMED.match(text):
        file = Path(named[1])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text[named.end() :] if language == "csv" else text)
    elif language in ("yaml", "lua"):
        try_scenario(language, text)
    elif language == "sh":
        for line in text.replace("\\\n", "").splitlines():
            if re.search(r"(^|\| )roadtest ", line):
                shell(line)


def furnish(roadtest, write_seeds):
    """Puts in the current folder what the manual takes its reader to have."""
    for folder in ("scenarios", "examples"):
        shutil.copytree(SOURCE / folder, folder)
    Path("_base.yaml").write_text(BASE)
    stand_ins = Path("_stand_ins").resolve()
    stand_ins.mkdir()
    for town in ("Town01", "Town02"):
        shutil.copy(SOURCE / "assets/town.xodr", stand_ins / f"{town}.xodr")
    subprocess.run([write_seeds, "recording", stand_ins], check=True)
    shutil.copy(stand_ins / "narrow", "run.log")
    os.environ["ROADTEST_MAP_PATH"] = str(stand_ins)
    os.environ["PATH"] = f"{Path(roadtest).parent}:{os.environ['PATH']}"


def main(roadtest, write_seeds, page):
    text = Path(page).read_text()
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
        if not (Path(page).parent / link).exists():
            sys.exit(f"{page} links to {link}, which is not there")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        furnish(roadtest, write_seeds)
        for language, skipped, body in BLOCK.findall(text):
            if not skipped:
                print(body, flush=True)
                try_block(language, body)


if __name__ == "__main__":
    main(*sys.argv[1:])
