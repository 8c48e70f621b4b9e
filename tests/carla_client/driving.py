import os
import queue
import socket

import carla

STEP = 0.05
PATIENCE = 60


def connect():
    client = carla.Client("127.0.0.1", int(os.environ.get("ROADTEST_SERVER_PORT", 2000)))
    client.set_timeout(PATIENCE)
    return client


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def load(client, name):
    world = client.load_world(name)
    world.apply_settings(carla.WorldSettings(synchronous_mode=True, fixed_delta_seconds=STEP))
    return world


def blueprint(world, id, **attributes):
    found = world.get_blueprint_library().find(id)
    for name, value in attributes.items():
        found.set_attribute(name, str(value))
    return found


def at(x=0.0, y=0.0, z=0.0, **rotation):
    return carla.Transform(carla.Location(x, y, z), carla.Rotation(**rotation))


def spawn(world, id="vehicle.lincoln.mkz_2017", x=10.0, y=1.75, z=0.0, **attributes):
    """By default, on the inner lane that leads along x."""
    return world.spawn_actor(blueprint(world, id, **attributes), at(x, y, z))


def listen(parent, id, mount=None, **attributes):
    """A sensor, and the queue of its measurements."""
    world = parent.get_world()
    sensor = world.spawn_actor(blueprint(world, id, **attributes), mount or at(), attach_to=parent)
    measurements = queue.Queue()
    sensor.listen(measurements.put)
    return sensor, measurements


def measure(parent, id, mount=None, **attributes):
    """The first measurement of a new sensor."""
    sensor, measurements = listen(parent, id, mount, **attributes)
    frame = parent.get_world().tick()
    measurement = measurements.get(timeout=PATIENCE)
    sensor.stop()
    sensor.destroy()
    assert measurement.frame == frame
    return measurement


def run_for(world, seconds):
    for _ in range(round(seconds / STEP)):
        world.tick()
