"""The world. As in CARLA, it reads from a snapshot of each tick, and sends its changes to a server."""

from __future__ import annotations

import copy
import itertools
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, cast

from .. import _native
from .._frames import ActorDescription, Snapshot, Triple
from .._warnings import WarnOnce
from . import _blueprints
from ._actors import Actor, ActorList, Body, Vehicle, Walker, WalkerAIController
from ._blueprints import ActorBlueprint, BlueprintLibrary
from ._enums import AttachmentType, CityObjectLabel
from ._geometry import Location, Transform, Vector3D, mount_of, triple_of
from ._landmarks import Landmark
from ._map import Id, Map, Waypoint, id_of
from ._missing import Partial, missing
from ._sensor_manager import SensorManager
from ._sensors import CollisionSensor, LaneInvasionSensor, Sensor, ServerSideSensor
from ._signs import TrafficLight, TrafficSign
from ._snapshots import WorldSnapshot
from ._traffic_manager import Autopilots
from ._values import LabelledPoint, WorldSettings
from ._weather import WeatherParameters

_CLASSES: dict[str, type[Actor]] = {
    "vehicle": Vehicle,
    "walker": Walker,
    "prop": Body,
    "light": TrafficLight,
    "sign": TrafficSign,
    "sensor": ServerSideSensor,
    "sensor.other.collision": CollisionSensor,
    "sensor.other.lane_invasion": LaneInvasionSensor,
    "controller.ai.walker": WalkerAIController,
}
"""By an actor's kind, or else by its blueprint."""

_EXPIRED = "this world has ended, because another was loaded: get the new one from client.get_world()"


class _ExpiredServer:
    def __getattr__(self, method: str) -> NoReturn:
        raise RuntimeError(_EXPIRED)


def _labelled(point: Triple, tag: int) -> LabelledPoint:
    return LabelledPoint(Location(*point), CityObjectLabel(tag))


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
        self._successor: World | None = None
        self._warn_once = WarnOnce()
        self._managers: dict[int, Autopilots] = defaultdict(Autopilots)
        self._pedestrians_seed: int | None = None
        self._cross_factor = 0.0
        self._actors: dict[int, Actor] = {}
        self._bodies: dict[int, Body] = {}
        """Destroyed ones too."""
        self._sensors = SensorManager(self)
        self._tick_callbacks: dict[int, Callable[[WorldSnapshot], object]] = {}
        self._callback_ids = itertools.count(1)
        self._previous = self._snapshot = first = Snapshot(*server.snapshot())
        self._settings = WorldSettings(synchronous_mode=True, fixed_delta_seconds=first.step)
        self._spectator = self._add(server.describe(first.others[:1])[0])
        self._signs = [cast(TrafficSign, self._add(sign)) for sign in server.signs()]
        self._lights = {sign.id: sign for sign in self._signs if isinstance(sign, TrafficLight)}
        self._update_actors(first, first)

    def get_map(self) -> Map:
        return self._map

    def get_blueprint_library(self) -> BlueprintLibrary:
        return _blueprints.all_blueprints()

    def get_spectator(self) -> Actor:
        self._require_current()
        return self._spectator

    def get_settings(self) -> WorldSettings:
        """As in CARLA, a world that has ended gives the settings of the one that is loaded now."""
        world = self
        while world._successor is not None:
            world = world._successor
        return copy.copy(world._settings)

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
            raise missing("way to change fixed_delta_seconds in a scenario")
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
        return WorldSnapshot(self.id, self._actors.values(), self._snapshot)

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
        """A body starts on the ground, unless it is under the map. Raises RuntimeError if it has no room."""
        self._require_current()
        if attach_to is not None and attach_to.get_world() is not self:
            raise RuntimeError(f"{blueprint.id} cannot be attached to {attach_to}, which is of another world")
        if blueprint._availability == "unsupported":
            raise missing(blueprint.id)
        parent, attachment = attach_to.id if attach_to else 0, int(AttachmentType(attachment_type))
        id = self._server.spawn(blueprint.id, blueprint._changes(), mount_of(transform), parent, attachment)
        self._refresh()
        self._pass_on_warnings()
        return self._actors[id]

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
            # Scripts expect that a body may find no room. Other failures are mistakes.
            if not blueprint.id.startswith(("vehicle.", "walker.", "static.prop.")) or blueprint.id.endswith(
                ".mesh"
            ):
                warnings.warn(str(error), stacklevel=2)
            return None

    def project_point(
        self, location: Vector3D, direction: Vector3D, search_distance: float = 10000.0
    ) -> LabelledPoint | None:
        """The first surface in that direction, of all that sensors see."""
        hit = self._server.project_point(triple_of(location), triple_of(direction), search_distance)
        return None if hit is None else _labelled(*hit)

    def ground_projection(self, location: Vector3D, search_distance: float = 10000.0) -> LabelledPoint | None:
        return self.project_point(location, Vector3D(z=-1), search_distance)

    def cast_ray(self, initial_location: Vector3D, final_location: Vector3D) -> list[LabelledPoint]:
        """The surfaces that face the start of the ray, nearest first."""
        hits = self._server.cast_ray(triple_of(initial_location), triple_of(final_location))
        return [_labelled(*hit) for hit in hits]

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
        lights = self._lights.values()
        return next((light for light in lights if light.get_opendrive_id() == traffic_light_id), None)

    def get_traffic_lights_from_waypoint(self, waypoint: Waypoint, distance: float) -> list[TrafficLight]:
        lights = map(self.get_traffic_light, waypoint.get_landmarks(distance))
        return [light for light in dict.fromkeys(lights) if light is not None]

    def get_traffic_lights_in_junction(self, junction_id: Id) -> list[TrafficLight]:
        return [
            light
            for light in self._lights.values()
            if light._sign.junction is not None and id_of(light._sign.junction) == junction_id
        ]

    def freeze_all_traffic_lights(self, frozen: bool) -> None:
        self._server.freeze_lights(bool(frozen))

    def reset_all_traffic_lights(self) -> None:
        self._server.reset_all_lights()
        self._refresh()

    def __repr__(self) -> str:
        return f"World(id={self.id})"

    def _require_current(self) -> None:
        if self._successor is not None:
            raise RuntimeError(_EXPIRED)

    def _expire(self, successor: World) -> None:
        """Ends the world and all its actors."""
        self._successor = successor
        self._server = cast(_native.Server, _ExpiredServer())
        for sensor in self._sensors.living.values():
            sensor.stop()
        self._actors.clear()
        self._managers.clear()

    def _copy(self, server: _native.Server, advance: Callable[[], None]) -> World:
        """A copy of this World for a copied run, with the same actors and ids, but no callbacks."""
        shared = [self._map, self._snapshot, self._previous, *(sign._sign for sign in self._signs)]
        callbacks = [sensor._callback for sensor in self._sensors.living.values()]
        replacements: dict[int, object] = {
            **{id(part): part for part in shared},
            **{id(callback): None for callback in callbacks},
            id(self._server): server,
            id(self._advance): advance,
            id(self._tick_callbacks): {},
            id(self._callback_ids): itertools.count(1),
        }
        return copy.deepcopy(self, replacements)

    def _refresh(self) -> None:
        self._show(self._server.snapshot())

    def _pass_on_warnings(self) -> None:
        for message in self._server.take_warnings():
            self._warn_once(message)

    def _show(self, fields: tuple[Any, ...]) -> None:
        """Makes the snapshot current and, if its tick is new, runs the sensors and the tick callbacks."""
        before, now = self._snapshot, Snapshot(*fields)
        self._snapshot = now
        if (now.alive, now.others, now.sensor_revision) != (
            before.alive,
            before.others,
            before.sensor_revision,
        ):
            self._update_actors(before, now)
        has_ticked = now.tick != before.tick
        if has_ticked:
            self._previous = before
        self._sensors.deliver(now.events if has_ticked else [], now.sensed_tick != before.sensed_tick)
        for callback in list(self._tick_callbacks.values()) if has_ticked else []:
            callback(self.get_snapshot())

    def _update_actors(self, before: Snapshot, now: Snapshot) -> None:
        """Makes a handle for each new actor, and ends those of the actors that have gone."""
        for id in set(before.others).difference(now.others):
            gone = self._actors.pop(id)
            gone._last_motion = gone._motion_in(before)
            if sensor := self._sensors.living.pop(id, None):
                sensor.stop()
        # A sensor's description changes when the scenario replaces it, or what carried it is destroyed.
        wanted = [*range(len(self._bodies) + 1, len(now.alive) + 1)]
        wanted += [id for id in now.others if isinstance(self._actors.get(id), ServerSideSensor | None)]
        for fields in self._server.describe(wanted) if wanted else []:
            if known := self._actors.get(fields[0]):
                known._describe(ActorDescription(*fields))
            else:
                self._add(fields)
        for body, is_alive in zip(self._bodies.values(), now.alive, strict=True):
            if is_alive:
                self._actors[body.id] = body
            else:
                self._actors.pop(body.id, None)

    def _add(self, fields: tuple[Any, ...]) -> Actor:
        description = ActorDescription(*fields)
        kind = _CLASSES.get(description.kind) or _CLASSES.get(description.type_id, Actor)
        actor = self._actors[description.id] = kind(self, description)
        if isinstance(actor, Body):
            self._bodies[actor.id] = actor
        elif isinstance(actor, Sensor):
            self._sensors.living[actor.id] = actor
        return actor


class EmptyWorld(World):
    """A script's own world, with no scenario."""

    _carla_name = "World"

    def __init__(self, map: Map) -> None:
        self._run = _native.SteppedRun(map._town)
        super().__init__(map, self._run.server(), self._step)
        self._settings = WorldSettings()
        self._has_served_listener = False

    def apply_settings(self, settings: WorldSettings, seconds: float = 0.0) -> int:
        """With a new time step, the clock and the lights go on from where they are."""
        self._require_current()
        if settings.fixed_delta_seconds:
            self._run.set_step(settings.fixed_delta_seconds)
            self._refresh()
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
        self._run.step()
