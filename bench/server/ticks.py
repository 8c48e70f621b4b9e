"""Synchronous ticks a second through CARLA's own client, on Town04.

roadtest serve --port 0 --map-path MAPS -- python bench/server/ticks.py
"""

import os
import time
from collections.abc import Callable
from typing import Any

import carla

TICKS = 400
ROUNDS = 7

Apply = Callable[[Any, list[Any], Any], None]


def one_by_one(client: Any, cars: list[Any], control: Any) -> None:
    for car in cars:
        car.apply_control(control)


def in_one_batch(client: Any, cars: list[Any], control: Any) -> None:
    client.apply_batch([carla.command.ApplyVehicleControl(car.id, control) for car in cars])


def ticks_per_second(client: Any, count: int, apply: Apply) -> float:
    world = client.load_world("Town04")
    world.apply_settings(carla.WorldSettings(synchronous_mode=True, fixed_delta_seconds=0.05))
    blueprint = world.get_blueprint_library().find("vehicle.tesla.model3")
    cars: list[Any] = []
    for place in world.get_map().get_spawn_points():
        if len(cars) < count and (car := world.try_spawn_actor(blueprint, place)):
            cars.append(car)

    started = time.perf_counter()
    for tick in range(TICKS):
        # The client does not send a control that equals the last.
        apply(client, cars, carla.VehicleControl(throttle=0.3 + 0.01 * (tick % 2)))
        world.tick()
    return TICKS / (time.perf_counter() - started)


def main() -> None:
    client = carla.Client("127.0.0.1", int(os.environ["ROADTEST_SERVER_PORT"]))
    client.set_timeout(60)
    for count, apply in (1, one_by_one), (50, in_one_batch), (50, one_by_one):
        rates = sorted(ticks_per_second(client, count, apply) for _ in range(ROUNDS))
        spread = f"{rates[0]:.0f} to {rates[-1]:.0f}"
        print(f"{count:2} cars, {apply.__name__:12}: median {rates[ROUNDS // 2]:6.0f} ticks/s ({spread})")


if __name__ == "__main__":
    main()
