"""The world. As in CARLA, it reads from a snapshot of each tick, and sends its changes to a server."""

from __future__ import annotations

import copy
import itertools
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn, cast

from .. import _native
from .._frames import ActorInfo, Snapshot
from .._warnings import WarnOnce
from . import _blueprints
from ._actors import Actor, ActorList, Body, Vehicle, Walker, WalkerAIController, placement_of
from ._blueprints import ActorBlueprint, BlueprintLibrary
from ._enums import AttachmentType
from ._geometry import Location, Transform
from ._landmarks import Landmark
from ._map import Id, Map, Waypoint
from ._missing import Partial, missing
from ._sensor_manager import SensorManager
from ._sensors import CollisionSensor, LaneInvasionSensor, Sensor
from ._signs import TrafficLight, TrafficSign, signs_of
from ._snapshots import WorldSnapshot
from ._traffic_manager import Autopilots
from ._values import WorldSettings
from ._weather import WeatherParameters

_BODIES = {"vehicle": Vehicle, "walker": Walker, "prop": Body}
_ATTACHMENTS: dict[str, tuple[type[Actor], type[Actor], str]] = {
    _blueprints.COLLISION_SENSOR: (CollisionSensor, Body, "vehicle or walker"),
    _blueprints.LANE_INVASION_SENSOR: (LaneInvasionSensor, Vehicle, "vehicle"),
    _blueprints.WALKER_CONTROLLER: (WalkerAIController, Walker, "walker"),
}

# A body's id is its index in the frame plus 1, which is what instance images and semantic lidars show to
# every kind of agent. The ids of all other actors start here.
_FIRST_BODILESS_ID = 10_000_001

_EXPIRED = "this world has ended, because another was loaded: get the new one from client.get_world()"


class _ExpiredServer:
    def __getattr__(self, method: str) -> NoReturn:
        raise RuntimeError(_EXPIRED)


class DebugHelper(Partial):
    """There is no screen, so the drawing methods do nothing."""

    def draw_point(self, *arguments: object, **options: object) -> None:
        pass

    draw_line = draw_arrow = draw_box = draw_string = draw_point


class World(Partial):
    id = 1
    debug = DebugHelper()

    def __init__(self, map: Map, server: _native.Server, advance: Callable[[], None] | None) -> None:
        """With no `advance`, the runner ticks the world and passes each snapshot to `_show`."""
        self._map = map
        self._server = server
        self._advance = advance
        self._has_expired = False
        self._warn_once = WarnOnce()
        self._ids: Iterator[int] = itertools.count(_FIRST_BODILESS_ID)
        self._spectator = Actor(self, next(self._ids), "spectator", Transform())
        self._signs = signs_of(self, self._ids)
        self._lights = [sign for sign in self._signs if isinstance(sign, TrafficLight)]
        self._managers: dict[int, Autopilots] = defaultdict(Autopilots)
        self._pedestrians_seed: int | None = None
        self._cross_factor = 0.0
        self._actors = {actor.id: actor for actor in [self._spectator, *self._signs]}
        self._bodies: list[Body] = []
        self._sensors = SensorManager(self)
        self._tick_callbacks: dict[int, Callable[[WorldSnapshot], object]] = {}
        self._callback_ids = itertools.count(1)
        self._previous = self._snapshot = Snapshot(*server.snapshot(0))
        self._settings = WorldSettings(synchronous_mode=True, fixed_delta_seconds=self._snapshot.step)
        self._show(self._snapshot)

    def get_map(self) -> Map:
        return self._map

    def get_blueprint_library(self) -> BlueprintLibrary:
        return _blueprints.all_blueprints()

    def get_spectator(self) -> Actor:
        self._require_current()
        return self._spectator

    def get_settings(self) -> WorldSettings:
        self._require_current()
        return copy.copy(self._settings)

    def apply_settings(self, settings: WorldSettings, seconds: float = 0.0) -> int:
        self._require_current()
        self._settings = copy.copy(settings)
        return self._snapshot.tick

    def get_weather(self) -> WeatherParameters:
        return WeatherParameters(*self._server.weather())

    def set_weather(self, weather: WeatherParameters) -> None:
        """RGB cameras see it from the next tick on. An agent cannot change its scenario's weather."""
        values = weather._finite_values()
        for complaint in weather._out_of_range():
            self._warn_once(complaint)
        self._server.set_weather(values)

    def tick(self, seconds: float = 0.0) -> int:
        self._require_current()
        if self._advance is None:
            raise RuntimeError("an agent cannot tick the world: the scenario does, after run_step returns")
        if (self._settings.fixed_delta_seconds or self._snapshot.step) != self._snapshot.step:
            raise missing(
                "way to change fixed_delta_seconds in a scenario, or once an actor has been there for a tick"
            )
        self._advance()
        self._refresh()
        return self._snapshot.tick

    def wait_for_tick(self, seconds: float = 0.0) -> WorldSnapshot:
        """Ticks the world, because there is no server that would."""
        self.tick()
        return self.get_snapshot()

    def on_tick(self, callback: Callable[[WorldSnapshot], object]) -> int:
        self._require_current()
        callback_id = next(self._callback_ids)
        self._tick_callbacks[callback_id] = callback
        return callback_id

    def remove_on_tick(self, callback_id: int) -> None:
        self._tick_callbacks.pop(callback_id, None)

    def get_snapshot(self) -> WorldSnapshot:
        self._require_current()
        return WorldSnapshot(self.id, self._actors.values(), self._previous, self._snapshot)

    def get_actor(self, actor_id: int) -> Actor | None:
        self._require_current()
        return self._actors.get(actor_id)

    def get_actors(self, actor_ids: Iterable[int] | None = None) -> ActorList:
        self._require_current()
        if actor_ids is None:
            return ActorList(self._actors.values())
        return ActorList(self._actors[id] for id in actor_ids if id in self._actors)

    def spawn_actor(
        self,
        blueprint: ActorBlueprint,
        transform: Transform,
        attach_to: Actor | None = None,
        attachment_type: AttachmentType = AttachmentType.Rigid,
    ) -> Actor:
        """A spawned actor starts on the ground, with no drop. Raises RuntimeError if there is no room."""
        self._require_current()
        if attach_to is not None and attach_to.get_world() is not self:
            raise RuntimeError(f"{blueprint.id} cannot be attached to {attach_to}, which is of another world")
        if blueprint.id in _blueprints.UNSUPPORTED_CAMERAS:
            raise missing(blueprint.id)
        if blueprint.id in _blueprints.SENSORS:
            return self._sensors.spawn(blueprint, transform, attach_to, AttachmentType(attachment_type))
        if blueprint.id in _ATTACHMENTS:
            kind, parent_kind, parent_name = _ATTACHMENTS[blueprint.id]
            if not isinstance(attach_to, parent_kind):
                raise RuntimeError(f"{blueprint.id} must be attached to a {parent_name}")
            actor = kind(self, next(self._ids), blueprint.id, transform, attach_to)
            self._actors[actor.id] = actor
            if isinstance(actor, Sensor):
                self._sensors.add(actor)
        elif attach_to is not None:
            raise RuntimeError(f"{blueprint.id} cannot be attached to another actor")
        else:
            index = self._server.spawn(
                f"spawned.{len(self._bodies) + 1}", blueprint.id, placement_of(transform)
            )
            if "color" in blueprint._changes():
                color = blueprint.get_attribute("color").as_color()
                self._server.paint(index, (color.r, color.g, color.b))
            self._refresh()
            actor = self._bodies[index]
        drawn = {name: value for name, value in actor.attributes.items() if name == "color"}
        actor.attributes = {one.id: str(one) for one in blueprint} | drawn | blueprint._changes()
        return actor

    def try_spawn_actor(
        self,
        blueprint: ActorBlueprint,
        transform: Transform,
        attach_to: Actor | None = None,
        attachment_type: AttachmentType = AttachmentType.Rigid,
    ) -> Actor | None:
        self._require_current()
        try:
            return self.spawn_actor(blueprint, transform, attach_to, attachment_type)
        except RuntimeError as error:
            if blueprint.id in _blueprints.SENSORS:  # A sensor always has room, so this is a mistake.
                warnings.warn(str(error), stacklevel=2)
            return None

    def get_random_location_from_navigation(self) -> Location | None:
        """A random point on a sidewalk."""
        point = self._server.random_place()
        return None if point is None else Location(*point)

    def set_pedestrians_seed(self, seed: int) -> None:
        self._server.seed_places(seed)
        self._pedestrians_seed = seed

    def set_pedestrians_cross_factor(self, percentage: float) -> None:
        """The share, from 0 to 1, of the walkers started from now on that may cross anywhere."""
        self._require_current()
        self._cross_factor = percentage

    def get_traffic_sign(self, landmark: Landmark) -> TrafficSign | None:
        return next((sign for sign in self._signs if sign._signal is landmark._signal), None)

    def get_traffic_light(self, landmark: Landmark) -> TrafficLight | None:
        return self.get_traffic_light_from_opendrive_id(landmark.id)

    def get_traffic_light_from_opendrive_id(self, traffic_light_id: str) -> TrafficLight | None:
        return next((light for light in self._lights if light.get_opendrive_id() == traffic_light_id), None)

    def get_traffic_lights_from_waypoint(self, waypoint: Waypoint, distance: float) -> list[TrafficLight]:
        lights = map(self.get_traffic_light, waypoint.get_landmarks(distance))
        return [light for light in dict.fromkeys(lights) if light is not None]

    def get_traffic_lights_in_junction(self, junction_id: Id) -> list[TrafficLight]:
        return [light for light in self._lights if light._junction == junction_id]

    def freeze_all_traffic_lights(self, frozen: bool) -> None:
        self._server.freeze_lights(bool(frozen))

    def reset_all_traffic_lights(self) -> None:
        for light in self._lights:
            self._server.restart_cycle(light._index)
        self._refresh()

    def __repr__(self) -> str:
        return f"World(id={self.id})"

    def _require_current(self) -> None:
        if self._has_expired:
            raise RuntimeError(_EXPIRED)

    def _expire(self) -> None:
        """Ends the world and all its actors."""
        self._has_expired = True
        self._server = cast(_native.Server, _ExpiredServer())
        self._sensors.stop_all()
        self._actors.clear()
        self._managers.clear()

    def _copy(self, server: _native.Server, advance: Callable[[], None]) -> World:
        """A copy of this World for a copied run, with the same actors and ids, but no callbacks."""
        self._ids, ids = itertools.tee(self._ids)
        shared = [self._map, self._snapshot, self._previous]
        shared += [part for sign in self._signs for part in (sign._signal, sign._lines, sign._triggers)]
        callbacks = [actor._callback for actor in self._actors.values() if isinstance(actor, Sensor)]
        replacements: dict[int, object] = {
            **{id(part): part for part in shared},
            **{id(callback): None for callback in callbacks},
            id(self._server): server,
            id(self._advance): advance,
            id(self._ids): ids,
            id(self._tick_callbacks): {},
            id(self._callback_ids): itertools.count(1),
        }
        return copy.deepcopy(self, replacements)

    def _refresh(self) -> None:
        self._show(self._server.snapshot(len(self._bodies)))

    def _show(self, fields: tuple[Any, ...]) -> None:
        """Makes the snapshot current and, if its tick is new, runs the sensors and the tick callbacks."""
        before, now = self._snapshot, Snapshot(*fields)
        self._snapshot = now
        if now.present != before.present or len(now.present) > len(self._bodies):
            self._update_actors(now)
        self._sensors.update(now.sensor_revision)
        has_ticked = now.tick != before.tick
        if has_ticked:
            self._previous = before
        self._sensors.deliver(now.events if has_ticked else [], now.sensed_tick != before.sensed_tick)
        for callback in list(self._tick_callbacks.values()) if has_ticked else []:
            callback(self.get_snapshot())

    def _update_actors(self, now: Snapshot) -> None:
        for index in range(len(self._bodies), len(now.present)):
            from_end = index - len(now.present)
            info = ActorInfo(*now.new_actors[from_end])
            body = _BODIES[info.kind](self, index + 1, index, info)
            if colour := now.new_colours[from_end]:
                body.attributes["color"] = ",".join(map(str, colour))
            self._bodies.append(body)
            self._actors[body.id] = body
        for body, present in zip(self._bodies, now.present, strict=True):
            if not present:
                self._actors.pop(body.id, None)


class _RecordingServer:
    """Passes the methods of `_native.Server` on, and keeps the calls that succeeded."""

    def __init__(self, server: _native.Server) -> None:
        self.server = server
        self.calls: list[tuple[str, tuple[object, ...]]] = []

    def __getattr__(self, method: str) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            answer = getattr(self.server, method)(*arguments)
            self.calls.append((method, arguments))
            return answer

        return call


class EmptyWorld(World):
    """A script's own world, with no scenario.

    A run has one time step, but scripts often choose theirs after they have spawned their actors. So until an
    actor has been there for a tick, the calls since the last tick are kept, and a new step repeats them in a
    new run.
    """

    _carla_name = "World"

    def __init__(self, map: Map, step: float = 0.05) -> None:
        self._run = _native.SteppedRun(map._town, step)
        self._recorder: _RecordingServer | None = _RecordingServer(self._run.server())
        super().__init__(map, cast(_native.Server, self._recorder), self._step)
        self._settings = WorldSettings()
        self._has_served_listener = False

    def apply_settings(self, settings: WorldSettings, seconds: float = 0.0) -> int:
        """A new time step resets the clock to 0; the lights keep their phase."""
        self._require_current()
        step = settings.fixed_delta_seconds
        if step and step != self._snapshot.step and self._recorder is not None:
            run = _native.SteppedRun(self._map._town, step)
            server = run.server()
            for method, arguments in self._recorder.calls:
                getattr(server, method)(*arguments)
            server.take_over(self._recorder.server)
            self._run, self._recorder.server = run, server
            self._previous = self._snapshot = Snapshot(*server.snapshot(len(self._bodies)))
        return super().apply_settings(settings)

    def _warn_if_never_ticked(self) -> None:
        if self._sensors.was_listened_to and not self._has_served_listener:
            self._warn_once(
                "a sensor was listened to, but gave nothing: in roadtest time passes only in world.tick() "
                "and world.wait_for_tick()",
                "roadtest",
            )

    def _step(self) -> None:
        self._has_served_listener = self._sensors.was_listened_to
        if self._recorder is not None:
            if any(method in ("spawn", "spawn_sensor") for method, _ in self._recorder.calls):
                self._server, self._recorder = self._recorder.server, None
            else:
                self._recorder.calls.clear()
        self._run.step()
