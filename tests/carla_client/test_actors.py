"""Spawning, driving and moving actors."""

import math

import carla
import pytest

from driving import PATIENCE, STEP, at, blueprint, connect, listen, load, run_for, spawn


def test_a_car_drives_into_another(world):
    car, parked = spawn(world), spawn(world, "vehicle.audi.tt", x=40)
    sensor, hits = listen(car, "sensor.other.collision")
    car.apply_control(carla.VehicleControl(throttle=0.7))
    run_for(world, 6)
    hit = hits.get(timeout=PATIENCE)
    sensor.stop()
    assert (hit.actor.id, hit.other_actor.id) == (car.id, parked.id)
    assert hit.other_actor.type_id == "vehicle.audi.tt"
    assert hit.normal_impulse.x < -1000
    lengths = car.bounding_box.extent.x + parked.bounding_box.extent.x
    assert hit.transform.location.x == pytest.approx(40 - lengths, abs=0.5)
    assert car.get_control().throttle == pytest.approx(0.7)


def test_a_snapshot_has_the_derivatives_of_the_pose(world):
    car = spawn(world)
    car.apply_control(carla.VehicleControl(throttle=0.5, steer=0.05))
    run_for(world, 2)
    before = world.get_snapshot()
    frame = world.tick()
    after = world.get_snapshot()
    old, new = before.find(car.id), after.find(car.id)
    assert frame == after.frame == before.frame + 1
    assert after.timestamp.elapsed_seconds - before.timestamp.elapsed_seconds == pytest.approx(STEP)
    moved = new.get_transform().location.x - old.get_transform().location.x
    assert moved / STEP == pytest.approx((old.get_velocity().x + new.get_velocity().x) / 2, rel=0.01)
    assert new.get_acceleration().x == pytest.approx(
        (new.get_velocity().x - old.get_velocity().x) / STEP, abs=1e-3
    )
    turned = new.get_transform().rotation.yaw - old.get_transform().rotation.yaw
    assert new.get_angular_velocity().z == pytest.approx(turned / STEP, rel=0.05)
    assert turned > 0


def test_the_library_is_that_of_0_9(world):
    library = world.get_blueprint_library()
    assert len(library.filter("vehicle.*")) == 41
    assert library.find("vehicle.bh.crossbike").get_attribute("number_of_wheels").as_int() == 2
    car = spawn(world, "vehicle.tesla.model3", role_name="hero", color="1,2,3")
    assert (car.attributes["role_name"], car.attributes["color"]) == ("hero", "1,2,3")
    assert 2 * car.bounding_box.extent.x == pytest.approx(4.792, abs=0.001)
    assert 2 * spawn(world, "static.prop.bin", x=30).bounding_box.extent.z == pytest.approx(1.059, abs=0.001)


def test_a_place_that_is_taken_is_refused(world):
    car = spawn(world)
    assert world.try_spawn_actor(blueprint(world, "vehicle.audi.tt"), at(11, 1.75)) is None
    world.tick()
    assert car.destroy()
    assert world.try_spawn_actor(blueprint(world, "vehicle.audi.tt"), at(11, 1.75)) is not None
    world.tick()
    assert [one.type_id for one in world.get_actors().filter("vehicle.*")] == ["vehicle.audi.tt"]


def test_a_batch_spawns_and_reports_what_failed(client, world):
    command, car = carla.command, blueprint(world, "vehicle.audi.tt")
    drive = command.ApplyVehicleControl(command.FutureActor, carla.VehicleControl(throttle=1))
    batch = [command.SpawnActor(car, at(x, 1.75)).then(drive) for x in (10, 11)]
    first, second, third = client.apply_batch_sync([*batch, command.DestroyActor(999)], True)
    assert not first.error
    assert "no room" in second.error
    assert third.error
    run_for(world, 2)
    assert world.get_actor(first.actor_id).get_velocity().x > 3


@pytest.mark.parametrize(("gear", "sign"), [(-1, -1), (0, 0), (1, 1)])
def test_a_manual_gear_is_held(world, gear, sign):
    car = spawn(world, x=100)
    car.apply_control(carla.VehicleControl(throttle=0.8, manual_gear_shift=True, gear=gear))
    run_for(world, 5)
    assert max(-1, min(1, car.get_location().x - 100)) == sign
    assert car.get_control().gear == gear


def test_an_actor_waits_under_the_map_and_comes_back(world):
    car, hidden = spawn(world), spawn(world, x=30, z=-100)
    hidden.set_simulate_physics(False)
    car.apply_control(carla.VehicleControl(throttle=0.7))
    run_for(world, 6)
    assert hidden.get_location().distance(carla.Location(30, 1.75, -100)) == 0
    assert car.get_location().x > 40

    hidden.set_transform(at(30, 1.75, 1))
    world.tick()
    assert hidden.get_location().z == 1
    hidden.set_simulate_physics(True)
    hidden.apply_control(carla.VehicleControl(throttle=0.5))
    run_for(world, 2)
    assert hidden.get_location().z == pytest.approx(0)
    assert hidden.get_location().x > 31


def test_an_actor_under_the_map_keeps_its_orders(world):
    held, pushed = spawn(world, z=-100), spawn(world, y=5.25, z=-100)
    held.enable_constant_velocity(carla.Vector3D(x=7))
    pushed.set_target_velocity(carla.Vector3D(x=9))
    held.set_transform(at(10, 1.75))
    pushed.set_transform(at(10, 5.25))
    run_for(world, 2 * STEP)
    assert held.get_velocity().x == pytest.approx(7)
    assert pushed.get_velocity().x == pytest.approx(9, abs=0.4)


@pytest.mark.parametrize("yaw", [0, 90, -90, 180, -89.965, 33])
def test_what_is_exactly_ahead_has_a_bearing_above_0(world, yaw):
    """CARLA's agents work it out like this, and overlook what has a bearing of 0."""
    car = world.spawn_actor(blueprint(world, "vehicle.audi.tt"), at(100, 1.75, yaw=yaw))
    world.tick()
    forward = car.get_transform().get_forward_vector()
    assert forward.x * math.cos(math.radians(yaw)) + forward.y * math.sin(math.radians(yaw)) < 1


def test_a_car_drives_over_debris_but_not_through_a_barrier(world):
    car = spawn(world)
    spawn(world, "static.prop.dirtdebris01", x=20)
    spawn(world, "static.prop.streetbarrier", x=40)
    car.apply_control(carla.VehicleControl(throttle=0.6))
    run_for(world, 8)
    assert 35 < car.get_location().x < 38


def test_an_impulse_gives_momentum(world):
    car = spawn(world)
    world.tick()
    car.add_impulse(carla.Vector3D(x=10 * car.get_physics_control().mass))
    world.tick()
    assert car.get_velocity().x == pytest.approx(10, abs=0.3)


def test_a_velocity_and_a_yaw_rate_can_be_given(world):
    car = spawn(world)
    car.set_target_velocity(carla.Vector3D(x=10))
    car.set_target_angular_velocity(carla.Vector3D(z=20))
    world.tick()
    assert car.get_location().x == pytest.approx(10 + 10 * STEP, abs=0.02)
    assert car.get_transform().rotation.yaw == pytest.approx(20 * STEP, abs=1e-3)


@pytest.mark.parametrize("speed", [8, -3])
def test_an_ackermann_control_reaches_its_speed(world, speed):
    car = spawn(world, x=100)
    car.apply_ackermann_control(carla.VehicleAckermannControl(speed=speed))
    run_for(world, 25)
    assert car.get_velocity().x == pytest.approx(speed, rel=0.1)
    car.apply_control(carla.VehicleControl(brake=1))
    run_for(world, 3)
    assert car.get_velocity().x == 0


def test_a_heavier_car_gains_less_speed(world):
    light, heavy = spawn(world), spawn(world, y=5.25)
    physics = heavy.get_physics_control()
    physics.mass *= 10
    heavy.apply_physics_control(physics)
    for car in light, heavy:
        car.apply_control(carla.VehicleControl(throttle=0.5))
    run_for(world, 3)
    assert heavy.get_physics_control().mass == pytest.approx(10 * light.get_physics_control().mass)
    assert 0 < heavy.get_velocity().x < light.get_velocity().x / 2


def test_a_friction_trigger_limits_braking_inside_it(world):
    inside, outside = spawn(world), spawn(world, y=-5.25)
    trigger = spawn(
        world, "static.trigger.friction", x=100, friction=0.35, extent_x=10_000, extent_y=100, extent_z=100
    )
    for car in inside, outside:
        car.set_target_velocity(carla.Vector3D(x=15))
        car.apply_control(carla.VehicleControl(brake=1))
    run_for(world, 1)
    assert inside.get_physics_control().wheels[0].tire_friction == pytest.approx(0.35)
    # A tenth of the stock tyres' 24 m/s², and a little drag.
    assert inside.get_velocity().x == pytest.approx(15 - 2.4, abs=0.3)
    assert outside.get_velocity().x < 9

    inside.apply_physics_control(inside.get_physics_control())
    trigger.destroy()
    world.tick()
    assert inside.get_physics_control().wheels[0].tire_friction == 3.5


def test_a_walker_goes_at_its_direction_times_its_speed(world):
    walker = spawn(world, "walker.pedestrian.0001", y=8, z=1)
    walker.apply_control(carla.WalkerControl(carla.Vector3D(0.5, 0, 0), 2))
    run_for(world, 3)
    assert walker.get_velocity().x == pytest.approx(1)


def test_a_controller_walks_a_pedestrian_round_a_corner(client):
    load(client, "grid")
    other = connect()  # A client of 0.9.15 keeps the navigation mesh of its first map.
    world = other.get_world()
    world.set_pedestrians_seed(1)
    sidewalks = carla.LaneType.Sidewalk
    start, goal = (
        world.get_map().get_waypoint(carla.Location(x, y), lane_type=sidewalks).transform
        for x, y in [(25, 6), (6, 25)]
    )
    start.location.z += 1
    walker = world.spawn_actor(blueprint(world, "walker.pedestrian.0001"), start)
    controller = world.spawn_actor(blueprint(world, "controller.ai.walker"), at(), walker)
    world.tick()
    controller.start()
    controller.go_to_location(goal.location)
    controller.set_max_speed(1.5)
    nearest = math.inf
    for _ in range(round(40 / STEP)):
        world.tick()
        here = walker.get_location()
        nearest = min(nearest, here.distance_2d(goal.location))
        if nearest < 1.5:
            break
        assert (
            here.distance_2d(world.get_map().get_waypoint(here, lane_type=sidewalks).transform.location) < 2
        )
        assert 0.8 < here.z < 1.3
    controller.stop()
    assert nearest < 1.5


def test_lamps_and_the_weather_read_back(world):
    car = spawn(world)
    lamps = carla.VehicleLightState(carla.VehicleLightState.LowBeam | carla.VehicleLightState.Interior)
    car.set_light_state(lamps)
    world.set_weather(carla.WeatherParameters.HardRainSunset)
    assert car.get_light_state() == lamps
    assert world.get_weather().precipitation == carla.WeatherParameters.HardRainSunset.precipitation > 0


def test_a_car_at_a_light_reads_its_state(world):
    lights = world.get_actors().filter("traffic.traffic_light")
    light = min(lights, key=lambda one: one.get_location().x)
    (stop,) = [one for one in light.get_stop_waypoints() if one.lane_id == -1]
    car = world.spawn_actor(blueprint(world, "vehicle.audi.tt"), stop.transform)
    light.set_state(carla.TrafficLightState.Yellow)
    light.freeze(True)
    run_for(world, 20)
    assert light.is_frozen()
    assert car.get_traffic_light().id == light.id
    assert car.get_traffic_light_state() == light.get_state() == carla.TrafficLightState.Yellow
    assert car.get_speed_limit() == pytest.approx(50)


def test_a_light_keeps_its_times(world):
    light = world.get_actors().filter("traffic.traffic_light")[0]
    light.set_green_time(2)
    light.reset_group()
    run_for(world, 1.5)
    assert (light.get_state(), light.get_green_time()) == (carla.TrafficLightState.Green, 2)
    run_for(world, 1)
    assert light.get_state() == carla.TrafficLightState.Yellow


def test_worlds_are_loaded_by_name(client, world):
    first = world.id
    assert client.load_world("grid_Opt").get_map().name.endswith("grid_Opt")
    assert client.reload_world().id != first
    with pytest.raises(RuntimeError, match="Atlantis"):
        client.load_world("Atlantis")
