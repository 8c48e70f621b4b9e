"""Times roadtest beside its peers, and prints the ratios. Usage: compare.py BUILD MAP_FOLDER"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import libcarla
import sumo
from measure import Comparison, Row, least_costs

SUITE = """\
map: town
lights: green
params:
  s: {starts}
  cruise: {speeds}
actors:
  ego:
    at: {{road: 1, lane: -2, s: $s}}
    agent: {{type: basic, speed: $cruise, to: {{road: 4, lane: -1, s: 40}}}}
expect: [arrives: ego, no_collision: ego, obeys_lights: ego, route_optimal: ego]
"""


def traffic(roadtest: Path, town04: Path, folder: Path) -> Comparison:
    def ours(cars: int, walkers: int = 0) -> list[str | Path]:
        file = folder / f"{cars}-{walkers}.yaml"
        scenario = {
            "map": str(town04),
            "duration": sumo.DURATION,
            "step": sumo.STEP,
            "traffic": {"vehicles": cars, "walkers": walkers},
            "expect": [{"no_collision": "all"}, {"obeys_lights": "all"}],
        }
        file.write_text(json.dumps(scenario))
        return [roadtest, "run", file, "--jobs", "1"]

    result = Comparison()
    if sumo.is_installed():
        for work, walkers, target in (("100 cars", 0, 8), ("100 cars and 200 walkers", 200, 5)):
            theirs, own = least_costs(sumo.command_for(town04, 100, walkers, folder), ours(100, walkers))
            result.rows.append(Row(f"{work} on Town04", "SUMO", theirs.cpu, own.cpu, target))
    else:
        result.missing.append("SUMO: apt install sumo")
    few, many = least_costs(ours(100), ours(1000))
    result.rows.append(Row("1,000 cars on Town04", "12 times our own 100", 12 * few.cpu, many.cpu, 1))
    return result


def suite(roadtest: Path, folder: Path) -> Comparison:
    file = folder / "suite.yaml"
    file.write_text(SUITE.format(starts=list(range(10, 110)), speeds=[f"{v} km/h" for v in range(20, 30)]))
    run: list[str | Path] = [roadtest, "run", file]
    results = json.loads(subprocess.check_output([*run, "--json", "-"], stderr=subprocess.DEVNULL))
    simulated = sum(case["ticks"] for case in results["cases"]) * 0.05
    one, two = least_costs([*run, "--jobs", "1"], [*run, "--jobs", "2"])
    work = "1,000 one-car scenarios"
    on_two = Row(f"{work} on two cores, by the clock", "One core", one.wall, two.wall, 1.8)
    return Comparison([Row(work, "Real time", simulated, one.cpu, 20_000), on_two])


def shown(seconds: float) -> str:
    scale, unit = next(
        (s, u) for s, u in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns")) if seconds * s >= 1
    )
    return f"{seconds * scale:,.{2 if seconds * scale < 10 else 0}f} {unit}"


def main(build: Path, maps: Path) -> None:
    town04 = maps.resolve() / "Town04.xodr"
    if not town04.is_file():
        sys.exit(f"{town04} is not there; give the folder of CARLA's .xodr files")
    with tempfile.TemporaryDirectory() as folder:
        parts = [
            traffic(build / "roadtest", town04, Path(folder)),
            libcarla.compare(build, town04),
            suite(build / "roadtest", Path(folder)),
        ]
    print("| Work | Peer | Its time | Ours | Ratio | Target |\n|---|---|---|---|---|---|")
    for work, peer, theirs, ours, target in (row for part in parts for row in part.rows):
        ratio = theirs / ours
        figure = f"{ratio:,.{2 if ratio < 3 else 1 if ratio < 100 else 0}f}"
        verdict = "" if ratio >= target else ", missed"
        print(f"| {work} | {peer} | {shown(theirs)} | {shown(ours)} | {figure} | {target:,}{verdict} |")
    for missing in (missing for part in parts for missing in part.missing):
        print(f"Missing: {missing}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
