"""A case, one tick at a time."""

from __future__ import annotations

from typing import Any

from . import _native
from ._frames import Event
from ._results import Result, result_of
from .carla import Map, Waypoint, World
from .carla._actors import Body
from .carla._enums import RoadOption


class Simulation:
    """A running case, seen through CARLA's API. The caller may drive any actor that has no agent."""

    def __init__(self, run: _native.SteppedRun) -> None:
        self._run = run
        self._result: Result | None = None
        self._routes: dict[int | None, Event] = {}
        self.world = World(Map._of(run.town()), run.server(), self._advance)

    @property
    def tick(self) -> int:
        return self.world._snapshot.tick

    @property
    def time(self) -> float:
        return self.world._snapshot.time

    @property
    def over(self) -> bool:
        """True once the case has reached the tick at which `run` would stop."""
        return self._run.over()

    def actor(self, name: str) -> Body:
        """A `carla.Vehicle`, a `carla.Walker` or a prop, by the scenario's name for it."""
        return {body._description.name: body for body in self.world._bodies.values()}[name]

    def route(self, name: str) -> list[tuple[Waypoint, RoadOption]]:
        """The last route that was planned for a vehicle, in the form that `set_global_plan` takes."""
        self._note_routes()
        event = self._routes.get(self.actor(name).id - 1)
        return self.world.get_map()._plan(event.details["points"]) if event else []

    def read(self, actor: str, sensor: str) -> Any:
        """This tick's measurement from an actor's sensor, such as a `carla.Image`; None if none is due."""
        sensors = self.actor(actor).sensors
        if sensor not in sensors:
            raise KeyError(f"{actor} has no sensor {sensor!r}; it has {', '.join(sensors) or 'none'}")
        return sensors[sensor].read()

    def step(self) -> None:
        """Advances one tick. An outside agent's failure ends the run; a further step raises AgentFailure."""
        self.world.tick()

    def copy(self) -> Simulation:
        """An independent run from the same tick. Sensors' and `on_tick` callbacks stay with the original.

        Raises InputError for a run with an outside agent or a Lua function, whose state cannot be copied.
        """
        self._require_unfinished()
        copied = object.__new__(Simulation)
        copied._run = self._run.copy()
        copied._result = None
        copied._routes = dict(self._routes)
        copied.world = self.world._copy(copied._run.server(), copied._advance)
        return copied

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Simulation:
        return self.copy()

    def finish(self) -> Result:
        """Ends the run and returns its result over the ticks so far. `step` may not be called afterwards."""
        if self._result is None:
            self._result = result_of(self._run.conclude())
        return self._result

    def _advance(self) -> None:
        self._require_unfinished()
        self._note_routes()
        self._run.step()

    def _require_unfinished(self) -> None:
        if self._result is not None:
            raise RuntimeError("the simulation has finished")

    def _note_routes(self) -> None:
        events = map(Event._make, self.world._snapshot.events)
        self._routes.update((event.actor, event) for event in events if event.kind == "route")
