"""The blueprint library: the vehicles, walkers, props and sensors that can be spawned."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .. import _native
from ._enums import ActorAttributeType
from ._missing import Partial
from ._values import Color

_DEFINITIONS = _native.blueprints()
"""By id, each blueprint's availability and attributes."""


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
        return Color(*(int(float(channel)) for channel in self._value.split(",")))

    __bool__, __int__, __float__, __str__ = as_bool, as_int, as_float, as_str

    def __eq__(self, other: object) -> bool:
        if self.type in (ActorAttributeType.Int, ActorAttributeType.Float) and isinstance(other, int | float):
            return self.as_float() == other
        return self._value.lower() == str(other).lower()


class ActorBlueprint(Partial):
    def __init__(self, id: str) -> None:
        self.id = id
        self.tags = id.split(".")
        self._availability, attributes = _DEFINITIONS[id]
        self._attributes = {
            name: ActorAttribute(
                name,
                values[0],
                list(values) if is_modifiable else [],
                is_modifiable,
                ActorAttributeType(kind),
            )
            for name, kind, values, is_modifiable in attributes
        }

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
        _native.check_attribute(self.id, id, str(value))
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
    def __init__(self, blueprints: Iterable[ActorBlueprint], unlisted: Iterable[ActorBlueprint] = ()) -> None:
        self._blueprints = list(blueprints)
        self._unlisted = list(unlisted)

    def find(self, id: str) -> ActorBlueprint:
        for blueprint in *self._blueprints, *self._unlisted:
            if blueprint.id == id:
                return copy.deepcopy(blueprint)
        raise IndexError(f"roadtest's stand-in for CARLA has no blueprint {id!r}")

    def filter(self, wildcard_pattern: str) -> BlueprintLibrary:
        """A pattern that no listed blueprint matches gives the unlisted ones that can be spawned."""
        listed, unlisted = (
            [copy.deepcopy(one) for one in blueprints if one.match_tags(wildcard_pattern)]
            for blueprints in (self._blueprints, self._unlisted)
        )
        return BlueprintLibrary(
            listed or [one for one in unlisted if one._availability == "unlisted"], unlisted
        )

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


def all_blueprints() -> BlueprintLibrary:
    blueprints = list(map(ActorBlueprint, _DEFINITIONS))
    return BlueprintLibrary(
        [one for one in blueprints if one._availability == "listed"],
        [one for one in blueprints if one._availability != "listed"],
    )
