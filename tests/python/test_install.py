"""`pip install .` into a clean virtual environment outside the checkout."""

import os
import re
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

import pybind11
import pytest

import roadtest
from support import CHECKOUT, drive, write

Run = Callable[..., str]


def build_options() -> list[str]:
    """The compiler then gets the commands that it got in the tree under test, so ccache has the answers."""
    tree = Path(roadtest.__file__).parents[2]
    cache = tree / "CMakeCache.txt"
    text = cache.read_text() if cache.exists() else ""
    shared = re.findall(r"^(ROADTEST_WERROR|CMAKE_CXX_COMPILER):\w+=(.*)$", text, re.MULTILINE)
    return [
        f"-Cbuild-dir={CHECKOUT}/build-wheel",
        *(f"-Ccmake.define.{name}={value}" for name, value in shared),
        f"-Ccmake.define.pybind11_DIR={pybind11.get_cmake_dir()}",
    ]


@pytest.fixture(scope="module")
def installed(tmp_path_factory: pytest.TempPathFactory) -> Run:
    """Runs one of that environment's programs, and gives its output."""
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder, with_pip=True, symlinks=True)

    def run(program: str, *arguments: str | Path, **more: str) -> str:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | more
        words = [folder / "bin" / program, *arguments]
        ran = subprocess.run(
            words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert ran.returncode == 0, ran.stdout
        return ran.stdout

    run("python", "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade", "pip")
    run("pip", "install", "--no-compile", f"{CHECKOUT}[agents]", "pytest", *build_options())
    return run


def test_it_has_the_command_the_plugin_and_the_types(installed: Run) -> None:
    drive(f"type: python, entry: '{CHECKOUT}/examples/carla_agent.py:LaneFollower'")
    assert "1 passed" in installed("roadtest", "run", ".", "--allow-exec")
    assert "1 passed" in installed("pytest", "--roadtest-allow-exec")
    listing = installed("pip", "show", "--files", "roadtest")
    for words in f"Version: {roadtest.__version__}", "roadtest/py.typed", "roadtest/_native.pyi":
        assert words in listing


def test_it_serves_carlas_client(installed: Run, makers_carla: object) -> None:
    script = "from driving import *; world = load(connect(), 'town'); print(spawn(world, x=20).type_id)"
    path = str(CHECKOUT / "tests/carla_client")
    output = installed(
        "roadtest", "serve", "--port", "0", "--", sys.executable, "-c", script, PYTHONPATH=path, HOME="."
    )
    assert "vehicle.lincoln.mkz_2017" in output


@pytest.mark.parametrize(
    "entry",
    [
        "basic_agent:BasicAgent",
        "behavior_agent:BehaviorAgent",
        "constant_velocity_agent:ConstantVelocityAgent",
    ],
)
def test_carlas_agent_finishes_a_route_on_town02(
    carla_agents: Path, towns: Path, installed: Run, entry: str
) -> None:
    write(
        "route.yaml",
        f"""\
        map: Town02
        duration: 5 min
        actors:
          ego:
            at: {{spawn_point: 0}}
            agent: {{type: python, entry: "agents.navigation.{entry}", to: {{spawn_point: 20}}}}
        expect:
          - arrives: {{actor: ego, radius: 5 m}}
          - no_collision: ego
          - eventually: time > 30
        """,
    )
    installed(
        "roadtest", "run", "route.yaml", "--allow-exec", "--map-path", towns, PYTHONPATH=str(carla_agents)
    )
