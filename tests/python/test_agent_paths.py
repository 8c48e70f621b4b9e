"""Where a `python` agent's files are looked for, and the speed that it is told."""

from pathlib import Path

import pytest

import roadtest
from support import write

AGENT = """
    class Agent:
        def __init__(self, vehicle, weights=None):
            self.weights = weights and open(weights).read()

        def set_target_speed(self, kmh):
            self.kmh = kmh

        def run_step(self):
            raise RuntimeError(f"agent of {folder} at {{self.kmh:g}} with {{self.weights}}")
"""


@pytest.fixture(autouse=True)
def _folders() -> None:
    for folder in ".", "suite", "other":
        write(f"{folder}/mine.py", AGENT.format(folder=folder))
        write(f"{folder}/weights.txt", f"weights of {folder}")
    write(
        "suite/drive.yaml",
        """
        map: {street: {speed_limit: 60 km/h}}
        actors: {hero: {at: {road: 1, lane: -1, s: 10}, agent: autopilot}}
        expect: [no_collision: hero]
        """,
    )


def failure(file: str, **agents: object) -> str:
    (case,) = roadtest.load(file, agents=agents, allow_exec=True)
    return case.run().explanation


@pytest.mark.parametrize("entry", ["mine.py:Agent", "mine:Agent"])
def test_an_entry_is_in_its_writers_folder(entry: str) -> None:
    assert "agent of . at 60" in failure("suite/drive.yaml", ego={"type": "python", "entry": entry})
    agent = f"{{type: python, entry: '{entry}'}}"
    write("other/child.yaml", f"extends: ../suite/drive.yaml\nactors: {{hero: {{agent: {agent}}}}}")
    assert "agent of other at 60" in failure("other/child.yaml")


def test_a_path_among_the_options_is_in_its_writers_folder_also_in_a_finding() -> None:
    agent = "{type: python, entry: 'mine.py:Agent'}"
    write("other/child.yaml", f"extends: ../suite/drive.yaml\nactors: {{hero: {{agent: {agent}}}}}")
    change = {"options": {"weights": "weights.txt"}}
    expected = "agent of other at 60 with weights of ."
    assert expected in failure("other/child.yaml", ego=change)
    (report,) = roadtest.fuzz("other/child.yaml", runs=1, agents={"ego": change}, allow_exec=True)
    assert expected in failure(report.findings[0].file)


def test_a_finding_of_the_first_release_finds_a_module_in_the_present_folder() -> None:
    Path("suite/mine.py").unlink()
    write(
        "findings/drive.agent.yaml",
        "# agent: it crashed\nextends: ../suite/drive.yaml\n"
        "actors: {hero: {agent: {type: python, entry: mine:Agent, speed: 9 km/h}}}\n",
    )
    assert "agent of . at 9" in failure("findings/drive.agent.yaml")
