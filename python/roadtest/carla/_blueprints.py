"""The blueprint library: the vehicles, walkers, props and sensors that can be spawned."""

from __future__ import annotations

import contextlib
import copy
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .. import _native
from .._frames import ActorInfo
from ._enums import ActorAttributeType
from ._missing import Partial
from ._values import Color

COLLISION_SENSOR = "sensor.other.collision"
LANE_INVASION_SENSOR = "sensor.other.lane_invasion"
WALKER_CONTROLLER = "controller.ai.walker"
SENSORS = _native.sensor_blueprints()
"""The attributes of each sensor that gives readings, by its id."""

# CARLA's manual_control.py finds and configures all of these before it spawns any. So `find` gives them,
# though the library does not list them, and spawning one is the error.
UNSUPPORTED_CAMERAS = {
    f"sensor.camera.{name}" for name in ("cosmos_visualization", "dvs", "normals", "optical_flow")
}

# CARLA's `base_type`, by a word of the blueprint id. Any other vehicle is a car, and a vehicle whose id does
# not match _SECOND_GENERATION is of the first generation.
_BASE_TYPES = {
    "bicycle": {"bh", "diamondback", "gazelle"},
    "motorcycle": {"harley-davidson", "kawasaki", "vespa", "yamaha"},
    "truck": {"carlacola", "cybertruck", "european_hgv", "firetruck"},
    "van": {"ambulance", "sprinter", "volkswagen"},
    "bus": {"fuso", "fusorosa"},
}
_SECOND_GENERATION = re.compile(
    r"_202\d$|ambulance|crown|cybertruck|european_hgv|firetruck|fuso|sprinter|taxi"
)
_LAST_FIRST_GENERATION_WALKER = "walker.pedestrian.0014"
_PAINTS = ["255,255,255", "20,20,22", "170,172,178", "75,78,84", "150,20,25", "25,55,125", "30,80,55"]


@dataclass
class ActorAttribute(Partial):
    id: str
    _value: str
    recommended_values: list[str] = field(default_factory=list)
    is_modifiable: bool = True
    type: ActorAttributeType = ActorAttributeType.String
    _was_set: bool = False

    def as_bool(self) -> bool:
        return self._value.strip().lower() == "true"

    def as_int(self) -> int:
        return int(self.as_float())

    def as_float(self) -> float:
        return float(self._value)

    def as_str(self) -> str:
        return self._value

    def as_color(self) -> Color:
        return _color_of(self._value)

    __bool__, __int__, __float__, __str__ = as_bool, as_int, as_float, as_str

    def __eq__(self, other: object) -> bool:
        if self.type in (ActorAttributeType.Int, ActorAttributeType.Float) and isinstance(other, int | float):
            return self.as_float() == other
        return self._value.lower() == str(other).lower()


def _color_of(text: str) -> Color:
    with contextlib.suppress(ValueError):
        red, green, blue = channels = [int(part) for part in text.split(",")]
        if all(channel in range(256) for channel in channels):
            return Color(red, green, blue)
    raise RuntimeError(f'color must be "R,G,B", with each from 0 to 255, not {text!r}')


class ActorBlueprint(Partial):
    """A sensor's attributes configure it, and `color` paints a vehicle. The rest have no effect."""

    def __init__(self, id: str, attributes: Iterable[ActorAttribute] = ()) -> None:
        self.id = id
        self.tags = id.split(".")
        self._attributes = {one.id: one for one in [ActorAttribute("role_name", "default"), *attributes]}

    def has_tag(self, tag: str) -> bool:
        return tag in self.tags

    def match_tags(self, wildcard_pattern: str) -> bool:
        return any(fnmatchcase(word, wildcard_pattern) for word in [self.id, *self.tags])

    def has_attribute(self, id: str) -> bool:
        return id in self._attributes

    def get_attribute(self, id: str) -> ActorAttribute:
        if id not in self._attributes:
            raise IndexError(f"{self.id} has no attribute {id!r}")
        return self._attributes[id]

    def set_attribute(self, id: str, value: object) -> None:
        attribute = self.get_attribute(id)
        if not attribute.is_modifiable:
            raise RuntimeError(f"the attribute {id!r} is read-only")
        if self.id in SENSORS:
            _native.check_sensor_attribute(self.id, id, str(value))
        elif attribute.type is ActorAttributeType.RGBColor:
            _color_of(str(value))
        attribute._value, attribute._was_set = str(value), True

    def _changes(self) -> dict[str, str]:
        return {one.id: str(one) for one in self if one._was_set}

    def __iter__(self) -> Iterator[ActorAttribute]:
        return iter(self._attributes.values())

    def __len__(self) -> int:
        return len(self._attributes)

    def __repr__(self) -> str:
        return f"ActorBlueprint(id={self.id},tags=[{', '.join(self.tags)}])"


class BlueprintLibrary(Partial):
    def __init__(self, blueprints: Iterable[ActorBlueprint]) -> None:
        self._blueprints = sorted(blueprints, key=lambda blueprint: blueprint.id)

    def find(self, id: str) -> ActorBlueprint:
        for blueprint in self._blueprints:
            if blueprint.id == id:
                return copy.deepcopy(blueprint)
        if id in UNSUPPORTED_CAMERAS:
            return sensor_blueprint(id, like="sensor.camera.rgb")
        raise IndexError(f"roadtest's stand-in for CARLA has no blueprint {id!r}")

    def filter(self, wildcard_pattern: str) -> BlueprintLibrary:
        return BlueprintLibrary(copy.deepcopy(one) for one in self if one.match_tags(wildcard_pattern))

    def filter_by_attribute(self, name: str, value: str) -> BlueprintLibrary:
        return BlueprintLibrary(
            one for one in self if one.has_attribute(name) and one.get_attribute(name) == value
        )

    def __getitem__(self, position: int) -> ActorBlueprint:
        return self._blueprints[position]

    def __iter__(self) -> Iterator[ActorBlueprint]:
        return iter(self._blueprints)

    def __len__(self) -> int:
        return len(self._blueprints)


def _fixed(id: str, value: object) -> ActorAttribute:
    kind = ActorAttributeType.Int if isinstance(value, int) else ActorAttributeType.String
    return ActorAttribute(id, str(value), is_modifiable=False, type=kind)


def sensor_blueprint(id: str, like: str | None = None) -> ActorBlueprint:
    attributes = [
        ActorAttribute(name, values[0], list(values), type=ActorAttributeType(kind))
        for name, kind, values in SENSORS[like or id]
    ]
    return ActorBlueprint(id, attributes)


def blueprint_of(info: ActorInfo) -> ActorBlueprint:
    id = info.blueprint
    attributes = []
    if info.kind == "vehicle":
        base_type = next((name for name, words in _BASE_TYPES.items() if words & set(id.split("."))), "car")
        attributes = [
            ActorAttribute("color", _PAINTS[0], list(_PAINTS), type=ActorAttributeType.RGBColor),
            _fixed("base_type", base_type),
            _fixed("generation", 2 if _SECOND_GENERATION.search(id) else 1),
            _fixed("number_of_wheels", 2 if base_type in ("bicycle", "motorcycle") else 4),
        ]
    elif info.kind == "walker":
        attributes = [
            ActorAttribute("speed", "0.0", ["0.0", "1.4", "2.8"], type=ActorAttributeType.Float),
            ActorAttribute("is_invincible", "true", type=ActorAttributeType.Bool),
            _fixed("generation", 2 if id > _LAST_FIRST_GENERATION_WALKER else 1),
        ]
    return ActorBlueprint(id, attributes)


def all_blueprints() -> BlueprintLibrary:
    bodies = [blueprint_of(ActorInfo(*info)) for info in _native.blueprints()]
    attachments = map(ActorBlueprint, (COLLISION_SENSOR, LANE_INVASION_SENSOR, WALKER_CONTROLLER))
    return BlueprintLibrary([*bodies, *attachments, *map(sensor_blueprint, SENSORS)])
