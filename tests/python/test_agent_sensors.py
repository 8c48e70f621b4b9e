"""Sensors in a scenario: for a `python` agent, in a stepped Simulation, and in the trace."""

import hashlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import pytest

import roadtest
from roadtest import carla
from roadtest._agent_process import _idle_hosts
from support import at, attach, command, run_for, write

SENSORS = """{
      front: {type: rgb, at: [2.5 m, 0, 1.4 m], pitch: -5, width: 40, height: 30},
      ids: {type: instance, at: [2.5 m, 0, 1 m], width: 40, height: 30},
      top: {type: lidar, at: [0, 0, 2.5 m], range: 30 m, rotation_frequency: 7, noise_stddev: 0.1 m},
      slow: {type: radar, at: [2.5 m, 0, 1 m], sensor_tick: 0.15 s}}"""


def scenario(
    agent: str = "",
    sensors: str = SENSORS,
    more: str = "",
    duration: float = 0.5,
    weather: str = "WetCloudySunset",
) -> roadtest.Case:
    text = f"""\
map: {{street: {{}}}}
duration: {duration} s
{weather and f"weather: {weather}"}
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
    result = scenario(agent, sensors="", more="  - eventually: ego.x > 20", duration=10, weather="").run()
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
        if pulled is not None:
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

SPAWN_AHEAD = "events: [{when: time > 0.12, action: {spawn: {name: near, at: {road: 1, lane: -1, s: 20}}}}]"


@pytest.mark.parametrize("more", ["", HOLD_PEDALS, SPAWN_AHEAD])
def test_both_kinds_of_agent_and_a_simulation_get_the_same_bytes(more: str) -> None:
    write("listener.py", LISTENER)
    write("program.py", PROGRAM)
    stepped = stepped_digests(scenario("type: python, entry: 'listener.py:Listener'", more=more).start())
    result = scenario(
        f"type: process, command: {json.dumps([sys.executable, 'program.py'])}", more=more
    ).run()
    assert result.passed, result.explanation
    python, process = (json.loads(Path(f"{kind}.json").read_text()) for kind in ("python", "process"))
    assert len(python) == (7 if more == HOLD_PEDALS else 10)
    assert python == {tick: stepped[tick] for tick in python}
    assert python == process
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
    assert list(python) == list("456789")
    assert python == stepped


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


# What an agent cannot change, and what it did not look at.

MEDDLER = """\
import carla

class Meddler:
    def __init__(self, vehicle, deed):
        self.names = {"carla": carla, "vehicle": vehicle, "world": vehicle.get_world()}
        self.deed = deed

    def run_step(self):
        exec(self.deed, self.names)
        return carla.VehicleControl()
"""
MAKE_IT_RAIN = "world.set_weather(carla.WeatherParameters.HardRainNoon)"
LOOK = "vehicle.sensors['front'].read()"


def meddler(deed: str) -> str:
    write("meddler.py", MEDDLER)
    return f"type: python, entry: 'meddler.py:Meddler', options: {{deed: {json.dumps(deed)}}}"


@pytest.mark.filterwarnings("ignore:the Python agent")
@pytest.mark.parametrize(
    ("more", "rain"),
    [
        ("", 100),
        ("weather: ClearNight", 0),
        ("events: [{when: time > 0.3, action: {set_weather: ClearNight}}]", 0),
        ("replay: {file: night/case.trace, except: [ego, parked]}", 0),
    ],
)
def test_an_agent_sets_the_weather_only_if_the_scenario_states_none(more: str, rain: float) -> None:
    if "replay" in more:
        scenario(sensors="", weather="ClearNight")
        command("run", "case.yaml", "--trace", "night")
    simulation = scenario(meddler(MAKE_IT_RAIN), more=more, weather="").start()
    run_for(simulation.world, 0.15)
    assert simulation.world.get_weather().precipitation == rain


@pytest.mark.parametrize(
    ("deed", "warnings"),
    [
        (LOOK, []),
        ("vehicle.sensors['ids'].read()", ["read no RGB image"]),
        (f"{LOOK}; {MAKE_IT_RAIN}", ["called set_weather, which has no effect"]),
    ],
)
def test_a_sweep_warns_once_of_a_weather_that_is_unseen_or_kept(deed: str, warnings: list[str]) -> None:
    scenario(
        meddler(deed), more="params: {sky: [ClearNoon, ClearNight, WetNoon]}", weather="$sky", duration=0.1
    )
    ran = command("run", "case.yaml", "--allow-exec")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert (
        re.findall(r"Warning: .*Meddler that drives ego ([^,:]*(?:, which has no effect)?)", ran.stderr)
        == warnings
    )


def test_an_agent_cannot_move_the_scenarios_sensor() -> None:
    result = scenario(meddler("vehicle.sensors['top'].set_location(carla.Location(z=9))")).run()
    assert not result.passed
    assert "an agent cannot move the sensor top" in result.explanation


def test_destroying_the_scenarios_sensor_only_ends_the_agents_use_of_it() -> None:
    deed = "[one.destroy() for one in vehicle.sensors.values()]; assert not vehicle.sensors"
    case = scenario(meddler(deed), weather="")
    assert case.run().trace_hash == scenario(meddler("pass"), weather="").run().trace_hash


def test_an_agent_sees_what_another_client_does_to_lamps_and_sensors() -> None:
    deed = (
        "assert world.get_snapshot().frame == 0 or (sorted(vehicle.sensors), vehicle.get_light_state())"
        " == (['front', 'ids', 'slow'], carla.VehicleLightState.Fog)"
    )
    simulation = scenario(meddler(deed), weather="").start()
    simulation.actor("ego").set_light_state(carla.VehicleLightState.Fog)
    simulation.actor("ego").sensors["top"].destroy()
    run_for(simulation.world, 0.5)
    result = simulation.finish()
    assert result.passed, result.explanation


def test_no_reading_is_left_for_the_next_cases_agent() -> None:
    assert scenario(meddler(LOOK)).run().passed
    assert os.fstat(_idle_hosts[-1].reading_file.fileno()).st_size == 0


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
        if frame == 9:
            self.camera.destroy()
        return carla.VehicleControl(throttle=1)
"""


def test_the_trace_has_what_an_agent_attached_and_changed() -> None:
    write("decorator.py", DECORATOR)
    scenario("type: python, entry: 'decorator.py:Decorator'", sensors="{front: gnss}", weather="")
    ran = command("run", "case.yaml", "--allow-exec", "--trace", "traces")
    (file,) = Path("traces").iterdir()
    found = [
        (round(one.time / 0.05), one.kind, *one.details.values()) for one in roadtest.read_trace(file).events
    ]
    assert [event for event in found if "off" not in event] == [
        (0, "sensor_attached", "front", "gnss"),
        (0, "sensor_attached", "front_2", "rgb"),
        (1, "lamp", "lowBeam", "on"),
        (3, "lamp", "indicatorLeft", "flashing"),
        (4, "weather"),
        (5, "paint", (10, 200, 30)),
        (5, "sensor_attached", "front_2", "rgb"),
        (10, "sensor_detached", "front_2"),
    ], ran.stdout + ran.stderr


def test_the_trace_renders_to_the_pictures_that_the_agent_saved() -> None:
    write("decorator.py", DECORATOR)
    scenario("type: python, entry: 'decorator.py:Decorator'", sensors="", weather="")
    command("run", "case.yaml", "--allow-exec", "--trace", "traces")
    (file,) = Path("traces").iterdir()
    ran = command("render", file, "--sensor", "front", "-o", "later/%d.png")
    assert ran.returncode == 0, ran.stderr
    live, later = (
        [Path(f"{kind}/{tick}.png").read_bytes() for tick in range(10)] for kind in ("live", "later")
    )
    assert len(set(live)) == 10
    assert live == later
