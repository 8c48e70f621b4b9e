"""Has the client's Traffic Manager drive 50 cars round Town01, and prints a digest of all that it saw."""

import hashlib
import struct
import sys

import carla

from driving import STEP, connect, free_port, load


def main(seed, seconds):
    client = connect()
    load(client, "town")
    manager = client.get_trafficmanager(free_port())
    manager.set_synchronous_mode(True)
    # The Leaderboard too has its manager before its map.
    world = client.load_world("Town01", False)
    world.tick()
    manager.set_random_device_seed(seed)

    library = world.get_blueprint_library().filter("vehicle.*")
    models = sorted(
        (one for one in library if one.get_attribute("base_type") == "car"), key=lambda one: one.id
    )
    engage = carla.command.SetAutopilot(carla.command.FutureActor, True, manager.get_port())
    cars = []
    for place in world.get_map().get_spawn_points():
        if len(cars) < 50:
            spawn = carla.command.SpawnActor(models[len(cars) % len(models)], place).then(engage)
            cars += [one.actor_id for one in client.apply_batch_sync([spawn]) if not one.error]
    assert len(cars) == 50

    digest = hashlib.sha256()
    for _ in range(round(seconds / STEP)):
        world.tick()
        snapshot = world.get_snapshot()
        for at in (snapshot.find(car).get_transform() for car in cars):
            digest.update(
                struct.pack("4d", snapshot.elapsed_seconds, at.location.x, at.location.y, at.rotation.yaw)
            )
    print("digest", digest.hexdigest())
    manager.shut_down()


main(int(sys.argv[1]), float(sys.argv[2]))
