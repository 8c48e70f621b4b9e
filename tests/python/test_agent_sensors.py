"""Sensors in a scenario: for a `python` agent, in a stepped Simulation, and in the trace."""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import pytest

import roadtest
from roadtest import carla
from support import at, attach, command, run_for, write

SENSORS = """{
      front: {type: rgb, at: [2.5 m, 0, 1.4 m], pitch: -5, width: 40, height: 30},
      ids: {type: instance, at: [2.5 m, 0, 1 m], width: 40, height: 30},
      top: {type: lidar, at: [0, 0, 2.5 m], range: 30 m, rotation_frequency: 7, noise_stddev: 0.1 m},
      slow: {type: radar, at: [2.5 m, 0, 1 m], sensor_tick: 0.15 s}}"""


def scenario(agent: str = "", sensors: str = SENSORS, more: str = "", duration: float = 0.5) -> roadtest.Case:
    text = f"""\
map: {{street: {{}}}}
duration: {duration} s
weather: WetCloudySunset
actors:
  ego:
    at: {{road: 1, lane: -1, s: 10}}
    {agent and f"agent: {{{agent}}}"}
    {sensors and f"sensors: {sensors}"}
  parked:
    at: {{road: 1, lane: -1, s: 35}}
expect:
  - no_collision: ego
{more}
"""
    return roadtest.load(write("case.yaml", text), allow_exec=True)[0]


def digests(simulation: roadtest.Simulation, actor: str = "ego") -> dict[str, str]:
    readings = {name: sensor.read() for name, sensor in simulation.actor(actor).sensors.items()}
    return {name: hashlib.md5(one.raw_data).hexdigest() for name, one in readings.items() if one is not None}


def stepped_digests(simulation: roadtest.Simulation, actor: str = "ego") -> dict[str, dict[str, str]]:
    seen = {}
    while not simulation.over:
        seen[str(simulation.tick)] = digests(simulation, actor)
        simulation.step()
    return seen


# Agents that drive by their sensors.

CAREFUL = """\
import carla
import numpy as np

class Careful:
    '''Drives on until a sensor shows something within 8 m.'''

    def __init__(self, vehicle, eye, height):
        self.world, self.frame = vehicle.get_world(), None
        blueprint = self.world.get_blueprint_library().find(eye)
        small = {"image_size_x": 9, "image_size_y": 7} if "camera" in eye else {"rotation_frequency": 20}
        for name, value in small.items():
            blueprint.set_attribute(name, str(value))
        mount = carla.Transform(carla.Location(x=2.6, z=height))
        sensor = self.world.spawn_actor(blueprint, mount, attach_to=vehicle)
        sensor.listen(self.on_image if "camera" in eye else self.on_cloud)

    def on_image(self, image):
        centre = image[len(image) // 2]
        self.frame, self.gap = image.frame, (centre.r + 256 * centre.g + 65536 * centre.b) / 16777.215

    def on_cloud(self, cloud):
        x, y, z, _ = np.frombuffer(cloud.raw_data, "f4").reshape(-1, 4).T
        self.frame, self.gap = cloud.frame, x[(x > 0) & (abs(y) < 0.8) & (z > -0.4)].min(initial=100)

    def run_step(self):
        assert self.frame == self.world.get_snapshot().frame
        return carla.VehicleControl(brake=1) if self.gap < 8 else carla.VehicleControl(throttle=0.4)
"""


@pytest.mark.parametrize("eye", ["sensor.camera.depth", "sensor.lidar.ray_cast"])
@pytest.mark.parametrize(("height", "failures"), [(0.7, []), (50, ["no_collision"])])
def test_an_agent_stops_by_its_sensor_unless_that_is_too_high(
    eye: str, height: float, failures: list[str]
) -> None:
    write("careful.py", CAREFUL)
    agent = f"type: python, entry: 'careful.py:Careful', options: {{eye: {eye}, height: {height}}}"
    result = scenario(agent, sensors="", more="  - eventually: ego.x > 20", duration=10).run()
    assert [one.kind for one in result.expectations if one.status == "failed"] == failures, result.explanation


# The same bytes, by every way in.

LISTENER = """\
import hashlib, json
import carla

class Listener:
    def __init__(self, vehicle):
        self.vehicle, self.seen = vehicle, {}
        assert vehicle.get_world().get_weather() == carla.WeatherParameters.WetCloudySunset
        for sensor in vehicle.get_world().get_actors().filter("sensor.*"):
            assert sensor.parent is vehicle
            sensor.listen(lambda data, name=sensor.attributes["role_name"]: self.note(name, data))

    def note(self, name, data):
        self.seen.setdefault(data.frame, {})[name] = hashlib.md5(data.raw_data).hexdigest()

    def run_step(self):
        pulled = self.vehicle.sensors["front"].read()
        assert hashlib.md5(pulled.raw_data).hexdigest() == self.seen[pulled.frame]["front"]
        with open("python.json", "w") as file:
            json.dump(self.seen, file)
        return carla.VehicleControl(throttle=1)
"""

PROGRAM = """\
import hashlib, json, sys

seen = {}
for line in sys.stdin:
    state = json.loads(line)
    with open(state["sensor_memory"]["path"], "rb") as file:
        memory = file.read()
    seen[state["tick"]] = {
        name: hashlib.md5(memory[one["offset"] :][: one["size"]]).hexdigest()
        for name, one in state["sensors"].items()
    }
    with open("process.json", "w") as file:
        json.dump(seen, file)
    print('{"throttle": 1, "brake": 0, "steer": 0}', flush=True)
"""

HOLD_PEDALS = (
    "events: [{when: time > 0.12, action: {set_control: {actor: ego, throttle: 1, duration: 0.15 s}}}]"
)


@pytest.mark.parametrize("more", ["", HOLD_PEDALS])
def test_both_kinds_of_agent_and_a_simulation_get_the_same_bytes(more: str) -> None:
    write("listener.py", LISTENER)
    write("program.py", PROGRAM)
    stepped = stepped_digests(scenario("type: python, entry: 'listener.py:Listener'", more=more).start())
    result = scenario(
        f"type: process, command: {json.dumps([sys.executable, 'program.py'])}", more=more
    ).run()
    assert result.passed, result.explanation
    python, process = (json.loads(Path(f"{kind}.json").read_text()) for kind in ("python", "process"))
    assert len(python) == (7 if more else 10)
    assert python == process == {tick: stepped[tick] for tick in python}
    assert [tick for tick, seen in stepped.items() if "slow" in seen] == ["0", "3", "6", "9"]
    assert len({seen["top"] for seen in stepped.values()}) == 10


def test_an_agent_that_starts_in_mid_run_gets_the_same_bytes() -> None:
    write("listener.py", LISTENER)
    late = f"""\
events:
  - when: time > 0.12
    action:
      spawn:
        name: late
        at: {{road: 1, lane: 1, s: 60}}
        agent: {{type: python, entry: 'listener.py:Listener'}}
        sensors: {SENSORS.replace("      ", " " * 10)}"""
    simulation = scenario(sensors="", more=late).start()
    run_for(simulation.world, 0.2)
    stepped = stepped_digests(simulation, "late")
    python = json.loads(Path("python.json").read_text())
    assert (list(python), list(stepped)) == (list("3456789"), list("456789"))
    assert stepped == {tick: python[tick] for tick in stepped}


def test_an_agent_that_only_reads_its_camera_still_runs_out_of_time() -> None:
    write(
        "staring.py",
        """\
        class Staring:
            def __init__(self, vehicle):
                self.camera = vehicle.sensors["front"]
            def run_step(self):
                while True:
                    self.camera.read()
        """,
    )
    result = scenario("type: python, entry: 'staring.py:Staring', timeout: 0.5 s").run()
    assert "did not answer within 0.5 s" in result.explanation


# A Simulation.


def test_a_scenarios_sensor_is_an_actor_and_reads_from_the_start() -> None:
    simulation = scenario().start()
    ego = simulation.actor("ego")
    camera = ego.sensors["front"]
    assert (camera.type_id, camera.parent) == ("sensor.camera.rgb", ego)
    assert {"role_name": "front", "image_size_x": "40", "iso": "100.0"}.items() <= camera.attributes.items()
    assert camera.get_transform().rotation.pitch == pytest.approx(-5)
    assert simulation.read("ego", "front").frame == 0
    assert simulation.actor("parked").id in {pixel.g for pixel in simulation.read("ego", "ids")}
    with pytest.raises(KeyError, match="ego has no sensor 'rear'; it has front, ids, slow, top"):
        simulation.read("ego", "rear")


def test_a_reading_shows_its_tick_whatever_is_done_before_it_is_read() -> None:
    expected, simulation = digests(scenario().start()), scenario().start()
    simulation.actor("parked").destroy()
    simulation.world.set_weather(carla.WeatherParameters.ClearNight)
    simulation.actor("ego").sensors["top"].set_transform(at(z=9))
    assert digests(simulation) == expected
    seen: list[Any] = []
    for sensor in simulation.actor("ego").sensors.values():
        sensor.listen(seen.append)
    simulation.step()
    assert [one.frame for one in seen] == [1, 1, 1]
    assert seen[-1].transform.location.z == pytest.approx(9)


def test_a_copy_goes_on_with_the_originals_readings() -> None:
    original = scenario("type: basic", duration=1).start()
    seen: list[Any] = []
    attach(original.actor("ego"), "sensor.lidar.ray_cast", at(z=2), rotation_frequency=3).listen(seen.append)
    run_for(original.world, 0.25)
    original.world.set_weather(carla.WeatherParameters.HardRainNoon)
    copy = original.copy()
    assert copy.world.get_weather() == carla.WeatherParameters.HardRainNoon
    expected = stepped_digests(original)
    del original
    assert stepped_digests(copy) == expected
    assert (len(expected["5"]), len(seen)) == (4, 20)


def test_reading_changes_no_trace() -> None:
    case = scenario("type: basic")
    simulation = case.start()
    stepped_digests(simulation)
    assert simulation.finish().trace_hash == case.run().trace_hash


# The trace.

DECORATOR = """\
import carla

class Decorator:
    def __init__(self, vehicle):
        self.vehicle, self.world = vehicle, vehicle.get_world()
        library = self.world.get_blueprint_library()
        camera = library.find("sensor.camera.rgb")
        for name, value in ("role_name", "front"), ("image_size_x", "40"), ("image_size_y", "30"):
            camera.set_attribute(name, value)
        self.camera = self.world.spawn_actor(camera, carla.Transform(carla.Location(x=-6, z=2)), vehicle)

    def run_step(self):
        frame, lamps = self.world.get_snapshot().frame, carla.VehicleLightState
        self.camera.read().save_to_disk(f"live/{frame}")
        self.vehicle.set_light_state(lamps.LowBeam | lamps.LeftBlinker if frame >= 2 else lamps.LowBeam)
        if frame >= 3:
            self.world.set_weather(carla.WeatherParameters.SoftRainNight)
        if frame == 4:
            van = self.world.get_blueprint_library().find("vehicle.mercedes.sprinter")
            van.set_attribute("color", "10,200,30")
            self.world.spawn_actor(van, carla.Transform(carla.Location(16, -1.75)))
            self.camera.set_location(carla.Location(x=-7, z=3))
        return carla.VehicleControl(throttle=1)
"""


def test_the_trace_has_what_an_agent_attached_and_changed() -> None:
    write("decorator.py", DECORATOR)
    scenario("type: python, entry: 'decorator.py:Decorator'", sensors="{front: gnss}")
    ran = command("run", "case.yaml", "--allow-exec", "--trace", "traces")
    (file,) = Path("traces").iterdir()
    found = [
        (round(one.time / 0.05), one.kind, *one.details.values()) for one in roadtest.read_trace(file).events
    ]
    assert [event for event in found if "off" not in event] == [
        (0, "weather"),
        (0, "sensor_attached", "front", "gnss"),
        (0, "sensor_attached", "front_2", "rgb"),
        (1, "lamp", "lowBeam", "on"),
        (3, "lamp", "indicatorLeft", "flashing"),
        (4, "weather"),
        (5, "paint", (10, 200, 30)),
        (5, "sensor_attached", "front_2", "rgb"),
    ], ran.stdout + ran.stderr
