"""Times LibCarla and CARLA's Python planner on the Town04 queries that `map_bench` times."""

import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from measure import REPEATS, Comparison, Row

RESOLUTION = 2.0
SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}

Calls = Sequence[tuple[Any, ...]]


def compare(build: Path, town04: Path) -> Comparison:
    """Measures both sides. `build` is a CMake tree in which map_bench and print_queries are built."""
    try:
        carla = importlib.import_module("carla")
    except ImportError:
        return Comparison(missing=["LibCarla: pip install carla==0.9.16"])
    programs = build / "bench" / "map"
    queries = _queries(programs, town04)
    town = carla.Map("Town04", town04.read_text())
    points = [(carla.Location(*map(float, words)),) for words in queries["nearest"]]
    places = [(int(road), int(lane), float(s)) for road, lane, s in queries["pose"]]
    # LibCarla rejects an unknown road id immediately, so such a call measures only Python's overhead.
    nowhere = [(2**31 - 1, lane, s) for _, lane, s in places]
    call = _each(town.get_waypoint_xodr, nowhere)

    def row(work: str, peer: str, peer_time: float, benchmark: str, target: float) -> Row:
        return Row(work, peer, peer_time, _our_time(programs, town04, benchmark), target)

    nearest = _each(town.get_waypoint, points) - call
    result = Comparison([row("Nearest waypoint", "LibCarla", nearest, "nearest_waypoint", 20)])
    pose = _each(town.get_waypoint_xodr, places) - call
    result.rows.append(row("Lane pose", "LibCarla", pose, "lane_pose", 3))

    planners = _planner_module()
    if planners is None:
        result.missing.append("CARLA's Python planner: set CARLA_AGENTS, and pip install networkx numpy")
        return result

    # CARLA's route planner passes a tolerance, which `make_unit_vector` in the PyPI package does not take.
    unit_vector = carla.Vector3D.make_unit_vector
    carla.Vector3D.make_unit_vector = lambda v, least=0.0: unit_vector(v) if v.length() > least else v

    def load_planner() -> Any:
        return planners.GlobalRoutePlanner(carla.Map("Town04", town04.read_text()), RESOLUTION)

    peer = "LibCarla and CARLA's Python planner"
    load = _each(load_planner, [()])
    result.rows.append(row("Loading Town04 with its route graph", peer, load, "load_town04_with_graph", 5))
    trips = [
        (carla.Location(*map(float, words[:3])), carla.Location(*map(float, words[3:])))
        for words in queries["route"]
    ]
    route = _each(load_planner().trace_route, trips, repeats=2)
    result.rows.append(row("One route on Town04", peer, route, "route", 200))
    return result


def _planner_module() -> ModuleType | None:
    """CARLA_AGENTS is the `agents` folder, or the folder that holds it."""
    if setting := os.environ.get("CARLA_AGENTS"):
        folder = Path(setting).resolve()
        sys.path.append(str(folder if (folder / "agents").is_dir() else folder.parent))
    try:
        return importlib.import_module("agents.navigation.global_route_planner")
    except ImportError:
        return None


def _queries(programs: Path, town: Path) -> dict[str, list[list[str]]]:
    by_kind: dict[str, list[list[str]]] = {}
    for line in subprocess.check_output([programs / "print_queries", town], text=True).splitlines():
        kind, *words = line.split()
        by_kind.setdefault(kind, []).append(words)
    return by_kind


def _each(function: Callable[..., object], calls: Calls, repeats: int = REPEATS) -> float:
    """The mean CPU time of a call, in the best of several passes."""

    def one_pass() -> float:
        start = time.process_time()
        for arguments in calls:
            function(*arguments)
        return (time.process_time() - start) / len(calls)

    return min(one_pass() for _ in range(repeats))


def _our_time(programs: Path, town: Path, benchmark: str) -> float:
    """The best time of one benchmark, over the same number of passes."""
    options = [f"filter=^{benchmark}$", f"repetitions={REPEATS}", "format=json"]
    report = subprocess.check_output(
        [programs / "map_bench", *(f"--benchmark_{option}" for option in options)],
        env={**os.environ, "ROADTEST_MAP_PATH": str(town.parent)},
    )
    passes = [one for one in json.loads(report)["benchmarks"] if one["run_type"] == "iteration"]
    if errors := [one["error_message"] for one in passes if one.get("error_occurred")]:
        raise RuntimeError(f"{benchmark}: {errors[0]}")
    return min(float(one["cpu_time"]) * SECONDS_PER_UNIT[one["time_unit"]] for one in passes)
