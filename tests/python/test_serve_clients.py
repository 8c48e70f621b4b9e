"""The scripts of tests/carla_client, on the stand-in and through each of the makers' clients."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from serving import RawClient, running, serve
from support import CHECKOUT, write

SCRIPTS = CHECKOUT / "tests/carla_client"
PYTEST = ["-m", "pytest", "-p", "no:cacheprovider", "-p", "no:roadtest", "--quiet"]
MAPS = {"street": "{street: {length: 600, lanes: 2, lights: true}}", "grid": "{grid: {}}"}


@pytest.fixture(scope="module")
def maps(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("maps")
    for name, generator in MAPS.items():
        with running("--map", generator) as server:
            write(folder / f"{name}.xodr", RawClient(server).call("get_map_data"))
    return folder


@pytest.fixture(params=["0.9.16", "0.9.15"])
def with_client(request: pytest.FixtureRequest) -> list[str]:
    """The last arguments of `serve`, up to a Python that has that version's package."""
    if request.param == "0.9.16":
        request.getfixturevalue("makers_carla")
        return ["--", sys.executable]
    if not (python := os.environ.get("CARLA_0_9_15_PYTHON")):
        pytest.skip("CARLA_0_9_15_PYTHON is not set")
    return ["--carla-version", "0.9.15", "--", python]


def test_the_scripts_pass_on_the_stand_in(maps: Path) -> None:
    environment = os.environ | {"ROADTEST_MAP_PATH": str(maps)}
    ran = subprocess.run([sys.executable, *PYTEST, SCRIPTS], env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.parametrize("script", sorted(file.name for file in SCRIPTS.glob("test_*.py")))
def test_the_scripts_pass_through_the_client(maps: Path, with_client: list[str], script: str) -> None:
    ran = serve("--map-path", maps, "--recorder-path", "recordings", *with_client, *PYTEST, SCRIPTS / script)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_the_traffic_manager_keeps_50_cars_in_their_lanes(towns: Path, with_client: list[str]) -> None:
    rules = write(
        "rules.yaml",
        """\
        expect:
          - keeps_lane: all
          - stays_on_lanes: {actor: all, types: [driving]}
          - drives: {actor: all, distance: 50 m}
        """,
    )
    ran = serve("--map-path", towns, "--expect", rules, *with_client, SCRIPTS / "traffic.py", "1", "120")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_a_seed_gives_the_same_bytes(towns: Path, with_client: list[str]) -> None:
    def outputs(seed: int) -> tuple[str, bytes]:
        ran = serve(
            "--map-path", towns, "--trace", "traces", *with_client, SCRIPTS / "traffic.py", str(seed), "20"
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return re.findall("digest (.*)", ran.stdout)[0], Path("traces/episode-1.trace").read_bytes()

    first = outputs(1)
    assert outputs(1) == first
    assert outputs(2)[0] != first[0]
