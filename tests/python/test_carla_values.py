"""The value classes and commands have the keywords, defaults and attributes of CARLA's own."""

import inspect
import operator
import re
from collections.abc import Callable
from enum import EnumMeta
from functools import partial
from types import ModuleType
from typing import Any

import pytest

from roadtest import carla
from support import at, spawn

VALUES = [
    "AckermannControllerSettings",
    "BoundingBox",
    "Color",
    "GeoLocation",
    "Location",
    "OpendriveGenerationParameters",
    "Rotation",
    "Timestamp",
    "Transform",
    "Vector2D",
    "Vector3D",
    "VehicleAckermannControl",
    "VehicleControl",
    "WalkerControl",
    "WheelPhysicsControl",
    "WorldSettings",
]
COMMANDS = [
    f"command.{name}"
    for name, kind in vars(carla.command).items()
    if isinstance(kind, type) and carla.command.Command in kind.__mro__[1:] and name[0] != "_"
]
# CARLA's package gives each of these the name of the argument before it. Ours are those of its manual.
SHIFTED_KEYWORDS = {
    ("BoundingBox", "__init__"): [["location", "extent"]],
    ("BoundingBox", "contains"): [["point", "bbox_transform"]],
}


def find(api: Any, name: str) -> Any:
    return operator.attrgetter(name)(api)


def public(thing: object) -> set[str]:
    return {name for name in dir(thing) if name[0] != "_"}


def attributes(kind: type) -> list[str]:
    return sorted(name for name in public(kind) if isinstance(getattr(kind, name), property))


def overloads(method: Any) -> list[list[str]]:
    """The names of each overload's arguments, from the docstring. Those like `arg2` have no keyword."""
    signatures = re.findall(r"^\w+\((.*)\) ->", method.__doc__ or "", re.MULTILINE)
    return [re.findall(r"\(\w+\)(\w+)", signature)[1:] for signature in signatures]


@pytest.mark.parametrize("name", [*VALUES, *COMMANDS, "Map", "Waypoint", "Junction", "Landmark"])
def test_keywords(makers_carla: ModuleType, name: str) -> None:
    ours, theirs = find(carla, name), find(makers_carla, name)
    methods = {one for one in public(ours) | {"__init__"} if inspect.isfunction(getattr(ours, one))}
    assert methods
    for method in methods:
        parameters = list(inspect.signature(getattr(ours, method)).parameters.values())[1:]
        in_order = [one.name for one in parameters if one.kind is one.POSITIONAL_OR_KEYWORD]
        by_keyword = [one.name for one in parameters if one.kind is one.KEYWORD_ONLY]
        for names in SHIFTED_KEYWORDS.get((name, method)) or overloads(getattr(theirs, method)):
            for position, keyword in enumerate(names):
                accepted = [f"arg{position + 2}", in_order[position], *by_keyword]
                assert keyword in accepted, method


@pytest.mark.parametrize("name", [*VALUES, *COMMANDS])
def test_members_and_defaults(makers_carla: ModuleType, name: str) -> None:
    ours, theirs = find(carla, name)(), find(makers_carla, name)()
    assert public(ours) == public(theirs)
    if name == "command.SetAutopilot":
        ours, theirs = (api.command.SetAutopilot(0, False) for api in (carla, makers_carla))
    # CARLA's package cannot read a `parent_id`.
    for attribute in set(attributes(type(theirs))) - {"parent_id"}:
        assert str(getattr(ours, attribute)) == str(getattr(theirs, attribute)), attribute


def changed(value: Any, attribute: str) -> Any:
    old = getattr(value, attribute)
    if isinstance(old, bool):
        new = not old
    elif isinstance(old, int):
        new = 7
    elif isinstance(old, float):
        new = 0.25
    else:
        new = type(old)(1, 2, 3)
    setattr(value, attribute, new)
    return value


@pytest.mark.parametrize("name", VALUES)
def test_equality_hashing_and_printing(makers_carla: ModuleType, name: str) -> None:
    theirs = find(makers_carla, name)

    def answers(api: Any) -> dict[str, Any]:
        # With no step, CARLA's package prints uninitialised memory in its place.
        kind = partial(find(api, name), **{"fixed_delta_seconds": 0.5} if name == "WorldSettings" else {})
        found: dict[str, Any] = {"equal": kind() == kind(), "set": len({kind(), kind()})}
        for attribute in attributes(theirs):
            if getattr(theirs, attribute).fset:
                value = changed(kind(), attribute)
                found[attribute] = value == kind(), value != kind(), "__str__" in vars(theirs) and str(value)
        return found

    assert answers(carla) == answers(makers_carla)


@pytest.mark.parametrize("name", ["Vector2D", "Vector3D", "Location"])
def test_operators(makers_carla: ModuleType, name: str) -> None:
    def answer(api: Any, operation: Callable[[Any, Any], Any], other: float | None) -> tuple[str, str, bool]:
        vector = find(api, name)(1, 4)
        result = operation(vector, other or find(api, name)(8, 2))
        return str(result), str(vector), result is vector

    with_vectors = [operator.add, operator.sub, operator.iadd, operator.isub]
    with_numbers = [operator.mul, operator.imul, operator.truediv, operator.itruediv]
    with_numbers += [lambda vector, number: number * vector, lambda vector, number: number / vector]
    for operations, other in (with_vectors, None), (with_numbers, 2):
        for operation in operations:
            assert answer(carla, operation, other) == answer(makers_carla, operation, other), operation


def test_a_vehicles_physics_control(makers_carla: ModuleType) -> None:
    def answers(api: Any) -> list[Any]:
        wheel = api.WheelPhysicsControl(radius=40)
        physics = api.VehiclePhysicsControl(mass=1200, torque_curve=[[0, 1], [2, 3]], wheels=[wheel])
        physics.forward_gears = [api.GearPhysicsControl(), api.GearPhysicsControl(2, up_ratio=0.75)]
        wheel.radius = 50
        return [public(physics), str(api.VehiclePhysicsControl()), str(physics)]

    assert answers(carla) == answers(makers_carla)


def test_constructors(makers_carla: ModuleType) -> None:
    def answers(api: Any) -> list[Any]:
        direction = api.Vector3D(0, 1)
        control = api.WalkerControl(direction)
        direction.y = 5
        steps = [api.WorldSettings(fixed_delta_seconds=step).fixed_delta_seconds for step in (-1, 0, 0.5)]
        return [str(control), str(api.Location(rhs=direction)), *steps]

    assert answers(carla) == answers(makers_carla)


def test_transforming_a_list_changes_its_points(makers_carla: ModuleType) -> None:
    def answers(api: Any) -> list[Any]:
        points = [api.Location(1, 2, 3), api.Vector3D(-4, 0, 1)]
        pose = api.Transform(api.Location(5, 6, 7), api.Rotation(10, 20, 30))
        assert pose.transform(points) is None
        return [getattr(point, axis) for point in points for axis in "xyz"]

    assert answers(carla) == pytest.approx(answers(makers_carla), abs=1e-5)


@pytest.mark.parametrize("name", [one for one in carla.__all__ if isinstance(getattr(carla, one), EnumMeta)])
def test_enumerations(makers_carla: ModuleType, name: str) -> None:
    theirs = getattr(makers_carla, name)
    for word, member in getattr(carla, name).__members__.items():
        other = getattr(theirs, word)
        assert (int(member), member & 2, member | 1) == (int(other), other & 2, other | 1)
        is_alias = word in ("Standard", "Front_Wheel", "Back_Wheel")
        assert is_alias or str(member) == str(other)
    assert set(getattr(carla, name).__members__) == set(theirs.names)


def test_landmark_types(makers_carla: ModuleType) -> None:
    def members(kind: type) -> dict[str, str]:
        return {name: getattr(kind, name) for name in public(kind)}

    assert members(carla.LandmarkType) == members(makers_carla.LandmarkType)


def test_commands_copy_their_arguments_and_can_be_edited(makers_carla: ModuleType) -> None:
    def answers(api: Any) -> list[Any]:
        control, pose, velocity = api.VehicleControl(0.5), api.Transform(), api.Vector3D(1)
        walk = api.WalkerControl()
        drive = api.command.ApplyVehicleControl(actor_id=3, control=control)
        others = [
            api.command.ApplyTransform(3, pose).transform,
            api.command.ApplyTargetVelocity(3, velocity).velocity,
            api.command.ApplyWalkerControl(3, walk).control,
        ]
        control.throttle = pose.location.x = velocity.y = walk.direction.y = 1
        drive.control.steer = 0.25
        return [drive.actor_id, str(drive.control), *map(str, others)]

    assert answers(carla) == answers(makers_carla)


def test_a_batch_takes_ids_by_keyword() -> None:
    client = carla.Client()
    world = client.load_world("{street: {}}")
    car, other = spawn(world, "vehicle.audi.tt"), spawn(world, "vehicle.audi.tt", s=30)
    blueprint = world.get_blueprint_library().find("sensor.other.gnss")
    batch = [
        carla.command.SpawnActor(blueprint, at(), parent_id=car.id),
        carla.command.DestroyActor(actor_id=other.id),
        carla.command.SpawnActor(),
    ]
    spawned, destroyed, empty = client.apply_batch_sync(batch)
    assert world.get_actor(spawned.actor_id).parent is car
    assert (destroyed.actor_id, other.is_alive) == (other.id, False)
    assert empty.error == "the SpawnActor command has no blueprint"
    with pytest.raises(TypeError, match="an actor or an id, but not both"):
        carla.command.DestroyActor(car, actor_id=car.id)
