"""What synchronous scripts do with a world."""

import math
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

from roadtest import carla
from support import attach, run_for, spawn, write


@pytest.fixture
def client() -> carla.Client:
    return carla.Client("localhost", 2000)


@pytest.fixture
def world(client: carla.Client) -> carla.World:
    return client.load_world("{street: {lanes: 2, lights: true}}")


def test_a_vehicle_moves_by_its_control(world: carla.World) -> None:
    world.apply_settings(carla.WorldSettings(synchronous_mode=True, fixed_delta_seconds=0.1))
    car = spawn(world, "vehicle.tesla.model3")
    car.apply_control(carla.VehicleControl(throttle=0.6))
    run_for(world, 3)
    before, speed = world.get_snapshot(), car.get_velocity().x
    assert world.tick() == 31
    assert before.timestamp.elapsed_seconds == pytest.approx(3)
    assert before.find(car.id).get_velocity().x == speed > 2
    assert car.get_acceleration().x == pytest.approx((car.get_velocity().x - speed) / 0.1)
    assert car.get_control().throttle == 0.6
    assert car.get_speed_limit() == 50

    front_left, _, rear_left, _ = car.get_physics_control().wheels
    assert 250 < front_left.position.x - rear_left.position.x < 320


def test_a_vehicle_can_be_moved_and_given_a_speed(world: carla.World) -> None:
    car = spawn(world, "vehicle.audi.tt")
    car.set_transform(carla.Transform(carla.Location(100, -1.75, 0.5), carla.Rotation(yaw=180)))
    world.tick()
    car.apply_control(carla.VehicleControl())
    car.set_target_velocity(carla.Vector3D(x=-10))
    world.tick()
    assert car.get_location().distance(carla.Location(99.5, -1.75)) < 0.05


@pytest.mark.parametrize("velocity_first", [True, False])
def test_a_reset_gives_a_place_and_a_velocity_in_one_tick(world: carla.World, velocity_first: bool) -> None:
    car = spawn(world, "vehicle.audi.tt")
    car.apply_control(carla.VehicleControl(throttle=1))
    run_for(world, 4)
    orders = [
        carla.command.ApplyTargetVelocity(car, velocity=carla.Vector3D(x=-3)),
        carla.command.ApplyTransform(
            car, carla.Transform(carla.Location(200, -1.75), carla.Rotation(yaw=180))
        ),
    ]
    carla.Client().apply_batch(orders if velocity_first else orders[::-1], do_tick=True)
    assert (car.get_location().x, car.get_velocity().x) == (200, -3)


def test_the_step_may_be_chosen_after_spawning(client: carla.Client) -> None:
    def drive_with_step(chosen_first: bool) -> list[object]:
        world, settings = client.load_world("{street: {}}"), carla.WorldSettings(fixed_delta_seconds=0.1)
        world.set_weather(carla.WeatherParameters.WetNoon)
        world.tick()
        if chosen_first:
            world.apply_settings(settings)
        spawn(world, "vehicle.audi.a2", s=100).destroy()
        car = spawn(world, "vehicle.audi.tt")
        car.apply_control(carla.VehicleControl(throttle=0.6))
        imu = attach(car, "sensor.other.imu")
        world.apply_settings(settings)
        run_for(world, 2)
        assert car.get_velocity().x > 1
        return [world.get_snapshot().frame, world.get_weather(), car.get_location(), imu.read()]

    late = drive_with_step(chosen_first=False)
    assert late == drive_with_step(chosen_first=True)
    assert late[:2] == [21, carla.WeatherParameters.WetNoon]


def test_a_reload_keeps_the_settings_when_asked(client: carla.Client, world: carla.World) -> None:
    settings = carla.WorldSettings(synchronous_mode=True, fixed_delta_seconds=0.1)
    world.apply_settings(settings)
    again = client.reload_world(reset_settings=False)
    assert (again.get_settings(), again.get_snapshot().delta_seconds) == (settings, 0.1)
    assert client.reload_world().get_settings() == carla.WorldSettings()


def test_spawning_and_destroying(world: carla.World) -> None:
    car = spawn(world, "vehicle.audi.tt")
    blueprint = world.get_blueprint_library().filter("model3")[0]
    assert world.try_spawn_actor(blueprint, car.get_transform()) is None
    assert list(world.get_actors().filter("vehicle.*")) == [car]
    assert (car.destroy(), car.destroy(), car.is_alive, world.get_actor(car.id)) == (True, False, False, None)
    with pytest.raises(RuntimeError, match="destroyed actor"):
        car.apply_control(carla.VehicleControl())

    blueprint.set_attribute("role_name", "hero")
    assert world.spawn_actor(blueprint, car.get_transform()).attributes["role_name"] == "hero"
    assert world.get_blueprint_library().find(blueprint.id).get_attribute("role_name") == "autopilot"


def test_blueprints_tell_bicycles_from_cars(world: carla.World) -> None:
    vehicles = world.get_blueprint_library().filter("vehicle.*")
    makes = {one.tags[1] for one in vehicles if int(one.get_attribute("number_of_wheels")) == 2}
    assert makes == {"bh", "diamondback", "gazelle", "harley-davidson", "kawasaki", "vespa", "yamaha"}


def test_blueprints_have_the_catalogues_types_and_generations(world: carla.World) -> None:
    def facts(id: str) -> tuple[str, int]:
        blueprint = world.get_blueprint_library().find(f"vehicle.{id}")
        return blueprint.get_attribute("base_type").as_str(), int(blueprint.get_attribute("generation"))

    assert facts("lincoln.mkz_2017") == ("car", 1)
    assert facts("lincoln.mkz_2020") == ("car", 2)
    assert facts("volkswagen.t2") == ("van", 1)
    assert facts("tesla.cybertruck") == ("truck", 2)
    assert facts("mitsubishi.fusorosa") == ("bus", 2)


def test_a_vehicle_keeps_its_lamps(world: carla.World) -> None:
    car, lamps = spawn(world, "vehicle.audi.tt"), carla.VehicleLightState
    car.set_light_state(lamps(car.get_light_state() | lamps.Brake | lamps.Fog))
    car.set_light_state(lamps(car.get_light_state() & ~lamps.Fog))
    assert str(car.get_light_state()) == "Brake"


def test_without_physics_a_vehicle_stays_where_it_is_put(world: carla.World) -> None:
    car = spawn(world, "vehicle.audi.tt")
    car.set_simulate_physics(False)
    car.set_location(carla.Location(50, 1.75))
    car.apply_control(carla.VehicleControl(throttle=1))
    run_for(world, 2)
    assert car.get_location().x == 50
    car.set_simulate_physics(True)
    run_for(world, 2)
    assert car.get_location().x > 52


def test_the_sensors_report_until_they_are_stopped(world: carla.World) -> None:
    car, other = spawn(world, "vehicle.audi.tt"), spawn(world, "vehicle.audi.a2", s=30)
    events: list[Any] = []
    sensors = [attach(car, f"sensor.other.{kind}") for kind in ("collision", "lane_invasion")]
    for sensor in sensors:
        sensor.listen(events.append)
    car.apply_control(carla.VehicleControl(throttle=1))
    run_for(world, 5)
    assert (events[0].actor, events[0].other_actor) == (car, other)
    assert events[0].normal_impulse.x < -1000

    sensors[0].stop()
    other.destroy()
    events.clear()
    car.apply_control(carla.VehicleControl(throttle=0.6, steer=0.05))
    run_for(world, 6)
    assert events[0].crossed_lane_markings[0].type == carla.LaneMarkingType.Broken


def test_the_autopilot_waits_at_a_light(world: carla.World) -> None:
    car = spawn(world, "vehicle.lincoln.mkz", s=100)
    (light,) = world.get_traffic_lights_from_waypoint(world.get_map().get_waypoint(car.get_location()), 100)
    light.set_state(carla.TrafficLightState.Red)
    light.freeze(True)
    car.set_autopilot(True)
    run_for(world, 30)
    assert car.get_velocity().length() == 0
    assert (car.get_traffic_light(), str(car.get_traffic_light_state())) == (light, "Red")

    stops = light.get_stop_waypoints()
    assert sorted(stop.lane_id for stop in stops) == [-2, -1]
    assert all(
        light.trigger_volume.contains(stop.transform.location, light.get_transform()) for stop in stops
    )
    light.set_state(carla.TrafficLightState.Green)
    run_for(world, 5)
    assert car.get_location().x > stops[0].transform.location.x + 10


def test_a_junctions_lights_cycle_until_they_are_frozen(client: carla.Client) -> None:
    world = client.load_world("town")
    group = world.get_actors().filter("*traffic_light*")[0].get_group_traffic_lights()
    states = [light.state for light in group]
    assert {str(state) for state in states} == {"Red", "Green"}
    run_for(world, 16)
    later = [light.state for light in group]
    world.freeze_all_traffic_lights(True)
    run_for(world, 16)
    assert states != later == [light.state for light in group]
    group[0].freeze(False)
    run_for(world, 16)
    assert later != [light.state for light in group] != states
    group[0].set_state(carla.TrafficLightState.Off)
    group[0].reset_group()
    assert [light.state for light in group] == states


def test_a_state_that_is_set_lasts_until_the_lights_next_turn(client: carla.Client) -> None:
    world = client.load_world("town")
    first, second, *_ = world.get_actors().filter("*traffic_light*")[0].get_group_traffic_lights()
    waiting = first if str(first.state) == "Red" else second
    waiting.set_state(carla.TrafficLightState.Off)
    seen = []
    for _ in range(60):
        run_for(world, 1)
        seen.append(str(waiting.state))
    assert list(dict.fromkeys(seen)) == ["Off", "Green", "Yellow", "Red"]
    assert not waiting.is_frozen()


def test_a_lights_times_can_be_set(world: carla.World) -> None:
    light: Any = world.get_actors().filter("*traffic_light*")[0]
    light.set_green_time(2)
    light.set_yellow_time(1)
    world.apply_settings(carla.WorldSettings(fixed_delta_seconds=0.1))
    assert (light.get_green_time(), light.get_yellow_time()) == (2, 1)
    seen = []
    for _ in range(3):
        run_for(world, 1.3)
        seen.append((str(light.state), round(light.get_elapsed_time(), 6)))
    assert seen == [("Green", 1.3), ("Yellow", 0.5), ("Red", 0.7)]
    with pytest.raises(RuntimeError, match="0 s or more"):
        light.set_red_time(math.nan)


def test_a_new_step_leaves_a_junctions_cycle_where_it_is(client: carla.Client) -> None:
    world = client.load_world("town")
    group = world.get_actors().filter("*traffic_light*")[0].get_group_traffic_lights()
    run_for(world, 20)
    (second,) = {light.get_elapsed_time() for light in group if str(light.state) == "Green"}
    world.apply_settings(carla.WorldSettings(fixed_delta_seconds=0.025))
    assert max(light.get_elapsed_time() for light in group) == pytest.approx(second)
    for _ in range(40):
        run_for(world, 1)
        assert not {"Green", "Yellow"} <= {str(light.state) for light in group}


def test_walkers_obey_a_control_or_a_controller(world: carla.World) -> None:
    walker = spawn(world, "walker.pedestrian.0001", lane=-3)
    walker.apply_control(carla.WalkerControl(carla.Vector3D(x=1), speed=1))
    run_for(world, 5)
    assert walker.get_location().x == pytest.approx(14.5)

    controller = attach(walker, "controller.ai.walker")
    goal = world.get_map().get_waypoint_xodr(1, -3, 40).transform.location
    controller.start()
    controller.go_to_location(goal)
    controller.set_max_speed(2)
    run_for(world, 15)
    assert walker.get_location().distance_2d(goal) < 1
    place = world.get_random_location_from_navigation()
    assert world.get_map().get_waypoint(place, False, carla.LaneType.Sidewalk | carla.LaneType.Parking)


def test_a_batch_spawns_traffic_and_reports_what_failed(client: carla.Client) -> None:
    world = client.load_world("/Game/Carla/Maps/town")
    blueprint, points = (
        world.get_blueprint_library().find("vehicle.audi.tt"),
        world.get_map().get_spawn_points(),
    )
    autopilot = carla.command.SetAutopilot(
        carla.command.FutureActor, True, client.get_trafficmanager().get_port()
    )
    batch = [carla.command.SpawnActor(blueprint, point).then(autopilot) for point in [*points[:5], points[0]]]
    responses = client.apply_batch_sync(batch)
    assert [response.has_error() for response in responses] == [False] * 5 + [True]
    run_for(world, 3)
    cars = carla.Client().get_world().get_actors([response.actor_id for response in responses])
    assert [car.get_velocity().length() > 1 for car in cars] == [True] * 5
    client.apply_batch([carla.command.DestroyActor(car) for car in cars])
    assert len(world.get_actors().filter("vehicle.*")) == 0


def test_a_world_is_loaded_only_if_it_differs(client: carla.Client) -> None:
    world = client.load_world("town")
    client.load_world_if_different("Carla/Maps/town")
    assert client.get_world() is world
    client.load_world_if_different("{street: {}}")
    assert client.get_world() is not world
    text = world.get_map().to_opendrive()
    assert client.generate_opendrive_world(text, carla.OpendriveGenerationParameters(wall_height=0)).tick()


def test_a_roundabout_is_generated_with_its_options(client: carla.Client) -> None:
    town = client.load_world("{roundabout: {arms: 5, radius: 25 m}}").get_map()
    on_ring = town.get_waypoint_xodr(11, -1, 1).transform.location
    assert math.hypot(on_ring.x, on_ring.y) == pytest.approx(25, abs=0.01)
    assert len(town.get_all_landmarks_of_type("205")) == 5


def test_a_lane_can_be_walked_to_either_end(world: carla.World) -> None:
    start = world.get_map().get_waypoint_xodr(1, 1, 250)
    assert [one.s for one in start.next_until_lane_end(100)] == [150, 50, 0]
    assert [one.s for one in start.previous_until_lane_start(25)] == [275, 300]
    assert (str(start.lane_change), start.lane_change & carla.LaneChange.Left) == ("Right", 0)
    assert world.get_map().get_waypoint_xodr(1, 1, 301) is None


def test_uphill_is_positive_pitch(client: carla.Client) -> None:
    car = spawn(client.load_world("{street: {grade: 0.1}}"), "vehicle.audi.tt")
    assert car.get_transform().rotation.pitch == pytest.approx(math.degrees(math.atan(0.1)))


def test_what_is_lacking_is_named(world: carla.World) -> None:
    car = spawn(world, "vehicle.audi.tt")
    for owner, name in (carla, "carla.DVSEvent"), (world, "World.get_level_bbs"), (car, "Vehicle.open_door"):
        with pytest.raises(AttributeError, match=f"has no {name}$"):
            getattr(owner, name.split(".")[1])
    with pytest.raises(IndexError, match=r"sensor\.other\.rss"):
        world.get_blueprint_library().find("sensor.other.rss")


def test_bad_input_raises(client: carla.Client, world: carla.World) -> None:
    with pytest.raises(RuntimeError, match='no map "Town99"'):
        client.load_world("Town99")
    with pytest.raises(RuntimeError, match="broken"):
        carla.Map("broken", "<OpenDRIVE>")
    with pytest.raises(RuntimeError, match="finite"):
        world.get_map().get_waypoint(carla.Location(x=math.nan))
    for distance in 0, math.inf, math.nan:
        with pytest.raises(ValueError, match="above 0"):
            world.get_map().generate_waypoints(distance)


def test_it_stands_in_only_when_asked() -> None:
    before = sys.modules.get("carla")
    assert before is not carla
    with carla.stand_in():
        assert __import__("carla") is carla
    assert sys.modules.get("carla") is before


def test_an_unmodified_script_runs() -> None:
    write("script.py", "import sys, carla\nprint(carla.Client().get_world().get_map().name, sys.argv[1:])")
    output = subprocess.check_output(
        [sys.executable, "-m", "roadtest.carla", "script.py", "-n", "3"], text=True
    )
    assert output == "town ['-n', '3']\n"


def test_each_world_has_its_own_id(client: carla.Client, world: carla.World) -> None:
    first = world.id
    new = client.reload_world()
    new.apply_settings(carla.WorldSettings(fixed_delta_seconds=0.1))
    assert world.id == first != new.id == new.get_snapshot().id == carla.Client().get_world().id
    assert world.get_settings() == new.get_settings()


def test_a_layered_town_keeps_its_name(
    client: carla.Client, towns: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("ROADTEST_MAP_PATH", str(towns))
    assert {"Town01", "Town01_Opt", "town"} <= set(client.get_available_maps())
    assert client.load_world("/Game/Carla/Maps/Town01_Opt").get_map().name == "Town01_Opt"
    assert client.reload_world().get_map().name == "Town01_Opt"
    client.load_world_if_different("Town01")
    assert client.get_world().get_map().name == "Town01"


def test_a_light_affects_the_lanes_that_the_file_names(client: carla.Client, towns: Path) -> None:
    named = defaultdict(set)
    for road in ElementTree.parse(towns / "Town10HD.xodr").iter("road"):
        for signal in road.iterfind("signals/*"):
            for validity in signal.iter("validity"):
                low, high = sorted(int(validity.attrib[end]) for end in ("fromLane", "toLane"))
                named[signal.get("id")] |= {
                    (int(road.attrib["id"]), lane) for lane in range(low, high + 1) if lane
                }
    lights: Any = client.load_world(str(towns / "Town10HD.xodr")).get_actors().filter("*traffic_light")
    assert len(lights) > 10
    for light in lights:
        found = {(one.road_id, one.lane_id) for one in light.get_affected_lane_waypoints()}
        assert found == named[light.get_opendrive_id()] != set()


def test_blueprints_have_carlas_attributes(world: carla.World) -> None:
    blueprint = world.get_blueprint_library().find("vehicle.audi.tt")
    assert blueprint.get_attribute("color").type == carla.ActorAttributeType.RGBColor
    assert blueprint.get_attribute("role_name").recommended_values == ["autopilot", "scenario", "ego_vehicle"]
    assert blueprint.get_attribute("sticky_control").as_bool()
    with pytest.raises(RuntimeError, match=r"sticky_control .* must be true or false"):
        blueprint.set_attribute("sticky_control", "maybe")


def test_an_unlisted_blueprint_is_found_by_its_name(world: carla.World) -> None:
    library, id = world.get_blueprint_library(), "vehicle.lincoln.mkz"
    assert id not in [one.id for one in library.filter("vehicle.*")]
    assert library.find(id).id == library.filter("vehicle.*").find(id).id == library.filter(id)[0].id == id
    assert len(library.filter("sensor.camera.dvs")) == 0


def test_the_spectator_tells_at_once_where_it_was_put(world: carla.World) -> None:
    pose = carla.Transform(carla.Location(1, 2, 3), carla.Rotation(-15, 30, 7.5))
    world.get_spectator().set_transform(pose)
    assert world.get_spectator().get_transform() == pose
