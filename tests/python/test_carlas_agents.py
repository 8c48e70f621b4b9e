"""CARLA's own Python agents, unmodified: as drivers, and as the standard for ours."""

import importlib
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import roadtest
from roadtest import carla
from support import write

BASIC = "agents.navigation.basic_agent:BasicAgent"
BEHAVIOR = "agents.navigation.behavior_agent:BehaviorAgent"
CONSTANT_VELOCITY = "agents.navigation.constant_velocity_agent:ConstantVelocityAgent"

ROUTES = 50
TOWNS = ["Town01", "Town02", "Town10HD", "Town04", "town"]
TOLERANCE = 1e-4


@pytest.fixture(autouse=True)
def _with_carlas_agents(carla_agents: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.syspath_prepend(carla_agents)
    with carla.stand_in():
        yield


def class_of(entry: str) -> Any:
    module, name = entry.split(":")
    return getattr(importlib.import_module(module), name)


@pytest.mark.parametrize("entry", [BASIC, BEHAVIOR, CONSTANT_VELOCITY])
def test_it_stops_at_red(entry: str) -> None:
    file = write(
        "red.yaml",
        f"""\
        map: {{street: {{lights: true, speed_limit: 20 km/h}}}}
        lights: red
        duration: 20 s
        actors:
          ego: {{at: {{road: 1, lane: -1, s: 100}}, agent: {{type: python, entry: "{entry}"}}}}
        expect:
          - eventually: ego.s > 135
          - always: ego.s < 150
        """,
    )
    assert roadtest.load(file, allow_exec=True)[0].run().explanation == ""


def test_it_passes_its_via_points_and_obeys_actions() -> None:
    file = write(
        "actions.yaml",
        f"""\
        map: {{highway: {{length: 400}}}}
        actors:
          ego:
            at: {{road: 1, lane: -1, s: 10}}
            agent:
              type: python
              entry: "{BASIC}"
              speed: 30 km/h
              via: [{{road: 1, lane: -1, s: 200}}]
              to: {{road: 1, lane: -1, s: 380}}
        events:
          - when: ego.s > 60
            action:
              - change_lane: {{actor: ego, direction: right}}
              - set_speed: {{actor: ego, speed: 40 km/h}}
        expect:
          - eventually: ego.lane == -2
          - eventually: ego.speed > kmh(38)
          - arrives: {{actor: ego, radius: 6 m}}
        """,
    )
    assert roadtest.load(file, allow_exec=True)[0].run().explanation == ""


def start_route(town: str, seed: int, kind: str, towns: Path) -> roadtest.Simulation:
    """Our agent on a random route, through cycling lights and traffic, with the settings of CARLA 0.9.16."""
    draws = random.Random(seed)
    agent = {"type": kind, "max_brake": 0.5, "longitudinal_control_dict": {"K_P": 1, "K_I": 0.05, "K_D": 0}}
    while True:
        start, goal = ({"spawn_point": number} for number in draws.sample(range(16), 2))
        scenario = {
            "map": town,
            "seed": seed,
            "quirks": "all",
            "traffic": {"vehicles": 40},
            "actors": {"ego": {"at": start, "agent": {**agent, "to": goal}}},
            "expect": [{"arrives": "ego"}],
        }
        simulation = roadtest.load(write("route.yaml", json.dumps(scenario)), map_path=towns)[0].start()
        if len(simulation.route("ego")) > 50:
            return simulation


def shadow(simulation: roadtest.Simulation, entry: str, planner: Any) -> Iterator[tuple[Any, Any]]:
    """Ours drives. CARLA's has the same plan, and sees the same ticks. Gives both controls for each."""
    ego = simulation.actor("ego")
    theirs = class_of(entry)(ego, opt_dict={"max_brake": 0.5}, grp_inst=planner)
    theirs.set_global_plan(simulation.route("ego"))
    while not simulation.over:
        control = carla.VehicleControl(brake=1) if theirs.done() else theirs.run_step()
        simulation.step()
        yield ego.get_control(), control


@pytest.mark.parametrize(("kind", "entry"), [("basic", BASIC), ("behavior", BEHAVIOR)])
def test_ours_gives_carlas_controls(kind: str, entry: str, towns: Path) -> None:
    ticks = agreed = stopping = 0
    for number, town in enumerate(TOWNS):
        planner = None
        for seed in range(number + 1, ROUTES + 1, len(TOWNS)):
            simulation = start_route(town, seed, kind, towns)
            planner_class = class_of("agents.navigation.global_route_planner:GlobalRoutePlanner")
            planner = planner or planner_class(simulation.world.get_map(), 2)
            for ours, theirs in shadow(simulation, entry, planner):
                gaps = [
                    abs(getattr(ours, name) - getattr(theirs, name))
                    for name in ("throttle", "brake", "steer")
                ]
                ticks += 1
                agreed += max(gaps) <= TOLERANCE
                stopping += theirs.brake == 0.5 and theirs.throttle == 0
    print(
        f"{kind}: {agreed} of {ticks} ticks agree ({agreed / ticks:.2%}); CARLA's brakes hard on {stopping}"
    )
    assert stopping > 0.1 * ticks
    assert agreed >= 0.99 * ticks
