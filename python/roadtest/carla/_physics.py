"""A vehicle's physics and its Ackermann controller, with CARLA's fields, defaults and units."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ._geometry import Location, Vector2D, Vector3D


class _Record:
    """As in CARLA, assigning a vector or a list to a field copies it, and records hash by identity."""

    def __init_subclass__(cls) -> None:
        cls.__hash__ = object.__hash__  # type: ignore[method-assign]

    def __str__(self) -> str:
        texts = (f"{name}={_text_of(value)}" for name, value in _items_of(self))
        return f"{type(self).__name__}({', '.join(texts)})"


def _items_of(record: Any) -> list[tuple[str, Any]]:
    return [(one.name, getattr(record, one.name)) for one in fields(record)]


def _text_of(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(str, value))}]"
    return f"{value:f}" if isinstance(value, int | float) and not isinstance(value, bool) else str(value)


def row_of(value: Any) -> Any:
    """The nested tuples in which the native module takes a record."""
    if isinstance(value, _Record):
        return tuple(row_of(part) for _, part in _items_of(value))
    if isinstance(value, list):
        return list(map(row_of, value))
    if isinstance(value, Vector3D):
        return value.x, value.y, value.z
    return (value.x, value.y) if isinstance(value, Vector2D) else value


@dataclass
class VehicleAckermannControl(_Record):
    """`steer` is the wheels' angle in radians. A rate of 0 means as fast as possible."""

    steer: float = 0.0
    steer_speed: float = 0.0
    speed: float = 0.0
    acceleration: float = 0.0
    jerk: float = 0.0


@dataclass
class AckermannControllerSettings(_Record):
    speed_kp: float = 0.0
    speed_ki: float = 0.0
    speed_kd: float = 0.0
    accel_kp: float = 0.0
    accel_ki: float = 0.0
    accel_kd: float = 0.0


@dataclass
class GearPhysicsControl(_Record):
    ratio: float = 1.0
    down_ratio: float = 0.5
    up_ratio: float = 0.65


@dataclass
class WheelPhysicsControl(_Record):
    """`radius` and `position` are in centimetres, and `position` is in the world's axes."""

    tire_friction: float = 2.0
    damping_rate: float = 0.25
    max_steer_angle: float = 70.0
    radius: float = 30.0
    max_brake_torque: float = 1500.0
    max_handbrake_torque: float = 3000.0
    lat_stiff_max_load: float = 2.0
    lat_stiff_value: float = 17.0
    long_stiff_value: float = 1000.0
    position: Vector3D = field(default_factory=Vector3D)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, Vector3D(value) if name == "position" else value)


def _curve_of(points: Iterable[Vector2D | Sequence[float]]) -> list[Vector2D]:
    return [Vector2D(one.x, one.y) if isinstance(one, Vector2D) else Vector2D(*one) for one in points]


@dataclass
class VehiclePhysicsControl(_Record):
    """The wheels are front left, front right, rear left and rear right. A curve's point may be a pair."""

    torque_curve: list[Vector2D] = field(default_factory=lambda: _curve_of([(0, 500), (5000, 500)]))
    max_rpm: float = 5000.0
    moi: float = 1.0
    damping_rate_full_throttle: float = 0.15
    damping_rate_zero_throttle_clutch_engaged: float = 2.0
    damping_rate_zero_throttle_clutch_disengaged: float = 0.35
    use_gear_autobox: bool = True
    gear_switch_time: float = 0.5
    clutch_strength: float = 10.0
    final_ratio: float = 4.0
    forward_gears: list[GearPhysicsControl] = field(default_factory=list)
    mass: float = 1000.0
    drag_coefficient: float = 0.3
    center_of_mass: Location = field(default_factory=Location)
    steering_curve: list[Vector2D] = field(default_factory=lambda: _curve_of([(0, 1), (10, 0.5)]))
    wheels: list[WheelPhysicsControl] = field(default_factory=list)
    use_sweep_wheel_collision: bool = False

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("torque_curve", "steering_curve"):
            value = _curve_of(value)
        elif name in ("forward_gears", "wheels"):
            value = list(map(replace, value))
        elif name == "center_of_mass":
            value = Location(value)
        super().__setattr__(name, value)

    def __str__(self) -> str:
        """CARLA prints the last flag as a number."""
        head, _, _ = super().__str__().rpartition("=")
        return f"{head}={int(self.use_sweep_wheel_collision)})"


def physics_control_at(row: Sequence[Any]) -> VehiclePhysicsControl:
    """The inverse of `row_of`."""
    values = dict(zip((one.name for one in fields(VehiclePhysicsControl)), row, strict=True))
    values["forward_gears"] = [GearPhysicsControl(*gear) for gear in values["forward_gears"]]
    values["center_of_mass"] = Location(*values["center_of_mass"])
    values["wheels"] = [
        replace(WheelPhysicsControl(*numbers), position=Vector3D(*position))
        for *numbers, position in values["wheels"]
    ]
    return VehiclePhysicsControl(**values)
