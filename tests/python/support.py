import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent
from typing import Any

import numpy as np
import psutil

from roadtest import carla

CHECKOUT = Path(__file__).resolve().parents[2]


def write(file: str | Path, text: str) -> Path:
    path = Path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text))
    return path


def drive(agent: str, name: str = "drive.yaml", more: str = "") -> Path:
    """A scenario in which that agent must cover 50 m of a straight street."""
    return write(
        name,
        f"""\
        map: {{street: {{}}}}
        duration: 30 s
        actors:
          ego:
            at: {{road: 1, lane: -1, s: 10}}
            agent: {{{agent}, to: {{road: 1, lane: -1, s: 60}}}}
        expect:
          - arrives: ego
        {more}
        """,
    )


def command(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "roadtest", *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spawn(world: carla.World, blueprint: str, s: float = 10, lane: int = -1) -> Any:
    at = world.get_map().get_waypoint_xodr(1, lane, s).transform
    return world.spawn_actor(world.get_blueprint_library().find(blueprint), at)


def blueprint_with(world: carla.World, id: str, **attributes: object) -> carla.ActorBlueprint:
    blueprint = world.get_blueprint_library().find(id)
    for name, value in attributes.items():
        blueprint.set_attribute(name, str(value))
    return blueprint


def at(x: float = 0, y: float = 0, z: float = 0, **rotation: float) -> carla.Transform:
    return carla.Transform(carla.Location(x, y, z), carla.Rotation(**rotation))


def attach(
    parent: carla.Actor, blueprint: str, mount: carla.Transform | None = None, **attributes: object
) -> Any:
    world = parent.get_world()
    return world.spawn_actor(blueprint_with(world, blueprint, **attributes), mount or at(), attach_to=parent)


def pixels_of(image: carla.Image) -> Any:
    """Rows of B, G, R, A."""
    return np.frombuffer(image.raw_data, np.uint8).reshape(image.height, image.width, 4)


def run_for(world: carla.World, seconds: float) -> None:
    for _ in range(round(seconds / world.get_snapshot().delta_seconds)):
        world.tick()
