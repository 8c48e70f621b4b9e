"""Runs in an agent's own process, and turns the runner's calls into those that CARLA's agents expect."""

import importlib
import importlib.util
import json
import math
import os
import reprlib
import sys
import threading
import traceback
from functools import partial, reduce
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, cast

from . import _native, _reading_file, carla
from ._agent_process import PACKAGE, Job
from .carla._client import worlds

Control = tuple[float, float, float, bool, bool]
"""Throttle, brake, steer, hand brake and reverse."""

_KMH = 3.6
_POINTS_BETWEEN_GOALS = 5
_METRES_TO_NEXT_GOAL = 15
_FULL_BRAKE = 0.0, 1.0, 0.0, False, False


class _BadAnswer(Exception):
    pass


class _RemoteServer:
    """Passes the methods of `_native.Server` on to the runner."""

    def __init__(self, channel: Connection, reading_file: int) -> None:
        self._channel = channel
        self._reading_file = reading_file

    def read_sensors(self, sensors: list[int]) -> list[Any]:
        return _reading_file.load(self._reading_file, self._request("read_sensors", sensors))

    def __getattr__(self, method: str) -> partial[object]:
        return partial(self._request, method)

    def _request(self, method: str, *arguments: object) -> Any:
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError("only the thread that runs the agent's methods can ask this of the world")
        self._channel.send(("request", method, arguments))
        answer, error = self._channel.recv()
        if error is not None:
            raise RuntimeError(error)
        return answer


class Driver:
    def __init__(self, job: Job, world: carla.World) -> None:
        self._job = job
        self._map = world.get_map()
        self._vehicle = cast(carla.Vehicle, world._bodies[job.vehicle])
        self._goal: carla.Waypoint | None = None
        self._changing_lane = False
        self._holds_gear = False
        self._later_goals: list[carla.Waypoint] = []

    def start(self) -> None:
        self._agent = _load_class(self._job.entry)(self._vehicle, **json.loads(self._job.options or "{}"))

    def set_speed(self, speed: float) -> None:
        if hasattr(self._agent, "set_target_speed"):
            self._agent.set_target_speed(round(speed * _KMH, 9))

    def set_destination(self, place: tuple[int, float]) -> None:
        self._later_goals = []
        self._go_to(self._map._waypoint(place))

    def set_route(self, points: list[tuple[int, float, str]]) -> None:
        plan = self._map._plan(points)
        if not hasattr(self._agent, "set_global_plan"):
            self._later_goals = [waypoint for waypoint, _ in plan[::-_POINTS_BETWEEN_GOALS]]
            self._go_to(self._later_goals.pop())
            return
        self._goal, self._changing_lane = plan[-1][0], False
        self._agent.set_global_plan(plan)

    def change_lane(self, side: str, seconds: float) -> None:
        self._changing_lane = True
        self._agent.lane_change(side, lane_change_time=seconds)

    def run_step(self) -> Control:
        while self._later_goals and self._is_near_its_goal():
            self._go_to(self._later_goals.pop())
        # CARLA's lane change replaces the whole plan, so replan to the goal once the change is done.
        if self._changing_lane and self._goal is not None and self._agent.done():
            self._go_to(self._goal)
        if self._plan_has_ended():
            self._vehicle.disable_constant_velocity()
            return _FULL_BRAKE
        answer = self._agent.run_step()
        control = _control_of(answer)
        if not self._vehicle.is_alive:
            raise _BadAnswer("destroyed its own vehicle")
        is_manual = bool(getattr(answer, "manual_gear_shift", False))
        if is_manual or self._holds_gear:
            return self._shift(control, is_manual, getattr(answer, "gear", 0))
        return control

    def done(self) -> bool:
        return not self._changing_lane and not self._later_goals and self._plan_has_ended()

    def _shift(self, control: Control, is_manual: bool, gear: int) -> Control:
        """The runner's control has no gear, so a manual one goes to the world as a script's would."""
        throttle, brake, steer, hand_brake, reverse = control
        self._vehicle.apply_control(
            carla.VehicleControl(throttle, steer, brake, hand_brake, reverse, is_manual, gear)
        )
        self._holds_gear = is_manual
        return throttle, brake, steer, hand_brake, gear < 0 if is_manual else reverse

    def _is_near_its_goal(self) -> bool:
        here = self._vehicle.get_location()
        return self._goal is None or here.distance(self._goal.transform.location) < _METRES_TO_NEXT_GOAL

    def _plan_has_ended(self) -> bool:
        return (self._goal is not None or self._changing_lane) and bool(self._agent.done())

    def _go_to(self, goal: carla.Waypoint) -> None:
        self._goal, self._changing_lane = goal, False
        self._agent.set_destination(goal.transform.location)


def _load_class(entry: str) -> Any:
    source, _, name = entry.rpartition(":")
    if not source.endswith(".py"):
        return reduce(getattr, name.split("."), importlib.import_module(source))
    file = Path(source)
    sys.path.insert(0, str(file.parent))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    if spec is None or spec.loader is None:
        raise ImportError(f"cannot load {file}")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    spec.loader.exec_module(module)
    return reduce(getattr, name.split("."), module)


def _control_of(answer: Any) -> Control:
    if not all(hasattr(answer, name) for name in ("throttle", "brake", "steer")):
        raise _BadAnswer(
            f"returned {reprlib.repr(answer)} from run_step, which is not a carla.VehicleControl"
        )

    def number(name: str) -> float:
        value = getattr(answer, name)
        try:
            if math.isfinite(value):
                return float(value)
            wanted = "a finite number"
        except TypeError:
            wanted = "a single number"
        raise _BadAnswer(f"returned a control whose {name} is {reprlib.repr(value)}, which is not {wanted}")

    hand_brake, reverse = (bool(getattr(answer, flag, False)) for flag in ("hand_brake", "reverse"))
    return number("throttle"), number("brake"), number("steer"), hand_brake, reverse


def _describe(error: BaseException) -> str:
    if isinstance(error, _BadAnswer):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    ours = str(PACKAGE), "<frozen ", os.path.dirname(importlib.__file__)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "raised an exception:\n" + "".join(report.format()).rstrip().encode(errors="replace").decode()


def serve(channel: Connection, job: Job, town: _native.Town) -> None:
    """Answers the runner's calls until the runner sends None."""
    world = worlds[None] = carla.World(
        carla.Map._of(town), cast(_native.Server, _RemoteServer(channel, job.reading_file)), None
    )
    driver = Driver(job, world)
    channel.send(("answer", os.getpid()))
    with carla.stand_in():
        while call := channel.recv():
            method, arguments, snapshot = call
            try:
                world._show(snapshot)
                channel.send(("answer", (getattr(driver, method)(*arguments), driver.done())))
            except BaseException as error:
                sys.stderr.flush()
                channel.send(("fault", _describe(error)))
