"""Gives SUMO a town's traffic, such that everyone stays on the road for the whole run."""

import random
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

DURATION = 300
STEP = 0.05
ROUTE_LENGTH = 15_000
WALK_LENGTH = 600
OFFLINE = ["--xml-validation", "never", "--no-warnings"]


def is_installed() -> bool:
    return shutil.which("sumo") is not None and shutil.which("netconvert") is not None


def command_for(town: Path, cars: int, walkers: int, folder: Path) -> list[str | Path]:
    """Writes the network and the demand, and checks them in one run."""
    net, demand, summary = (folder / f"{cars}-{walkers}.{kind}.xml" for kind in ("net", "rou", "summary"))
    sidewalks = ["--sidewalks.guess", "--crossings.guess"] if walkers else []
    convert = ["netconvert", "--opendrive-files", str(town), "-o", str(net), *sidewalks, *OFFLINE]
    subprocess.run(convert, check=True, stdout=subprocess.DEVNULL)
    network = ElementTree.parse(net).getroot()
    demand.write_text(f"<routes>\n{_cars(network, cars)}{_walkers(network, walkers)}</routes>\n")

    command: list[str | Path] = ["sumo", "-n", net, "-r", demand, "--step-length", str(STEP)]
    command += ["--end", str(DURATION), "--time-to-teleport", "-1", "--no-step-log", *OFFLINE]
    subprocess.run([*command, "--summary-output", summary], check=True)
    running = [int(step.attrib["running"]) for step in ElementTree.parse(summary).getroot()]
    if running[-1] != cars or sum(running) < 0.99 * cars * len(running):
        raise RuntimeError(f"SUMO did not keep {cars} cars on the road")
    return command


def _lengths(network: ElementTree.Element, for_walkers: bool) -> dict[str, float]:
    """The lengths of the edges between junctions that have a lane for walkers, or else for cars."""
    return {
        edge.attrib["id"]: float(lane.attrib["length"])
        for edge in network.iterfind("edge")
        for lane in edge.iterfind("lane")
        if "function" not in edge.attrib and (lane.get("allow") == "pedestrian") == for_walkers
    }


def _cars(network: ElementTree.Element, count: int) -> str:
    lengths = _lengths(network, for_walkers=False)
    onward: dict[str, list[str]] = {edge: [] for edge in lengths}
    for link in network.iterfind("connection"):
        if link.attrib["from"] in lengths and link.attrib["to"] in lengths and link.get("dir") != "t":
            onward[link.attrib["from"]].append(link.attrib["to"])
    draw = random.Random(1)
    cars: list[str] = []
    while len(cars) < count:
        route = draw.choices(list(lengths), list(lengths.values()))
        while onward[route[-1]] and sum(map(lengths.__getitem__, route)) < ROUTE_LENGTH:
            route.append(draw.choice(onward[route[-1]]))
        if onward[route[-1]]:
            start = 'depart="0" departPos="random_free" departLane="random"'
            cars.append(f'<vehicle id="{len(cars)}" {start}><route edges="{" ".join(route)}"/></vehicle>\n')
    return "".join(cars)


def _walkers(network: ElementTree.Element, count: int) -> str:
    """Each walker goes up and down one sidewalk, which spares SUMO any search."""
    lengths = {edge: length for edge, length in _lengths(network, for_walkers=True).items() if length > 20}
    draw = random.Random(1)
    people = []
    for number, edge in enumerate(
        draw.choices(list(lengths), list(lengths.values()), k=count) if count else []
    ):
        ends = [1, lengths[edge] - 1] * int(WALK_LENGTH / lengths[edge] / 2 + 2)
        walks = "".join(f'<walk edges="{edge}" arrivalPos="{end}"/>' for end in ends)
        people.append(f'<person id="{number}" depart="0" departPos="random">{walks}</person>\n')
    return "".join(people)
