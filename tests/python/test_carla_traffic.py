"""The traffic manager's settings, and those of the walkers' controllers."""

import math
from typing import Any

import pytest

import roadtest
from roadtest import carla
from support import attach, run_for, spawn, write


@pytest.fixture
def world() -> carla.World:
    return carla.Client().load_world("{street: {lanes: 2, length: 1000}}")


@pytest.fixture
def manager() -> carla.TrafficManager:
    return carla.Client().get_trafficmanager()


def driven(world: carla.World, s: float = 10, lane: int = -1) -> Any:
    car = spawn(world, "vehicle.lincoln.mkz", s, lane)
    car.set_autopilot(True)
    return car


def kmh(car: carla.Actor) -> float:
    return car.get_velocity().length() * 3.6


def test_a_vehicles_own_speed_beats_the_common_one(world: carla.World, manager: carla.TrafficManager) -> None:
    common, slow = driven(world, 100), driven(world, 10)
    manager.global_percentage_speed_difference(30)
    manager.set_desired_speed(slow, 20)
    fast = spawn(world, "vehicle.lincoln.mkz", 200)
    manager.vehicle_percentage_speed_difference(fast, -20)
    fast.set_autopilot(True)
    run_for(world, 20)
    assert [kmh(car) for car in (common, slow, fast)] == pytest.approx([35, 20, 60], abs=0.2)


def test_it_waits_at_the_distance_given_or_changes_lane(
    world: carla.World, manager: carla.TrafficManager
) -> None:
    car, parked = driven(world), spawn(world, "vehicle.lincoln.mkz", 100)
    manager.auto_lane_change(car, False)
    manager.distance_to_leading_vehicle(car, 20)
    run_for(world, 40)
    gap = parked.get_location().x - car.get_location().x - 2 * car.bounding_box.extent.x
    assert gap == pytest.approx(20, abs=0.5)
    manager.force_lane_change(car, False)  # There is no lane on its left.
    manager.force_lane_change(car, True)
    run_for(world, 15)
    assert car.get_location().x > 110
    assert world.get_map().get_waypoint(car.get_location()).lane_id == -2


@pytest.mark.parametrize("ahead", [6, 10, 60, -8])
def test_a_forced_lane_change_waits_for_no_gap(
    world: carla.World, manager: carla.TrafficManager, ahead: float
) -> None:
    ego, other = driven(world, 50, lane=-1), driven(world, 50 + ahead, lane=-2)
    for car in ego, other:
        manager.auto_lane_change(car, False)
        manager.set_desired_speed(car, 50)
    run_for(world, 10)
    manager.force_lane_change(other, False)
    run_for(world, 3)
    assert world.get_map().get_waypoint(other.get_location()).lane_id == -1


@pytest.mark.parametrize(("percentage", "passes"), [(0, False), (100, True)])
def test_it_ignores_lights_when_told(manager: carla.TrafficManager, percentage: float, passes: bool) -> None:
    world = carla.Client().load_world("{street: {lights: true}}")
    for light in world.get_actors().filter("*traffic_light*"):
        light.set_state(carla.TrafficLightState.Red)
    world.freeze_all_traffic_lights(True)
    car = driven(world, 100)
    manager.ignore_lights_percentage(car, percentage)
    run_for(world, 25)
    assert (car.get_location().x > 200) == passes


@pytest.mark.parametrize(("asked", "kept"), [(0, 0.5), (60, 60)])
def test_it_never_touches_and_sees_as_far_as_it_must(
    world: carla.World, manager: carla.TrafficManager, asked: float, kept: float
) -> None:
    car, parked = driven(world), spawn(world, "vehicle.lincoln.mkz", 200)
    manager.auto_lane_change(car, False)
    manager.set_global_distance_to_leading_vehicle(asked)
    run_for(world, 60)
    gap = parked.get_location().x - car.get_location().x - 2 * car.bounding_box.extent.x
    assert gap == pytest.approx(kept, abs=0.4)


def test_managers_on_other_ports_keep_their_settings_apart(world: carla.World) -> None:
    car = driven(world)
    carla.Client().get_trafficmanager(8001).global_percentage_speed_difference(60)
    run_for(world, 15)
    assert kmh(car) == pytest.approx(50, abs=0.2)
    car.set_autopilot(True, 8001)
    run_for(world, 15)
    assert kmh(car) == pytest.approx(20, abs=0.2)


def test_it_tunes_a_vehicle_of_a_stepped_scenario(manager: carla.TrafficManager) -> None:
    text = "{map: {street: {}}, actors: {ego: {at: {road: 1, lane: -1, s: 10}}}, expect: [no_collision: ego]}"
    simulation = roadtest.load(write("parked.yaml", text))[0].start()
    ego: Any = simulation.actor("ego")
    ego.set_autopilot(True)
    manager.set_desired_speed(ego, 15)
    run_for(simulation.world, 10)
    assert kmh(ego) == pytest.approx(15, abs=0.2)


def test_the_seed_chooses_the_turns(manager: carla.TrafficManager) -> None:
    def end(seed: int) -> carla.Location:
        world = carla.Client().load_world("{grid: {blocks: [3, 3], control: stop}}")
        car = world.spawn_actor(
            world.get_blueprint_library().find("vehicle.audi.tt"), world.get_map().get_spawn_points()[0]
        )
        car.set_autopilot(True)
        manager.set_random_device_seed(seed)
        run_for(world, 120)
        return car.get_location()

    assert end(1) == end(1)
    assert end(1).distance(end(2)) > 20


def test_a_car_that_is_put_elsewhere_drives_on_from_there(world: carla.World) -> None:
    car = driven(world)
    run_for(world, 3)
    car.set_transform(world.get_map().get_waypoint_xodr(1, 2, 600).transform)
    car.set_target_velocity(carla.Vector3D())
    run_for(world, 10)
    lane = world.get_map().get_waypoint(car.get_location())
    assert (lane.lane_id, lane.s < 550) == (2, True)
    assert car.get_location().distance_2d(lane.transform.location) < 0.1


def test_a_setting_out_of_range_is_refused(world: carla.World, manager: carla.TrafficManager) -> None:
    with pytest.raises(ValueError, match="a speed must be a finite number"):
        manager.set_desired_speed(driven(world), math.nan)
    with pytest.raises(ValueError, match="percentage"):
        manager.global_percentage_speed_difference(101)


def test_the_pedestrians_seed_chooses_the_random_places(world: carla.World) -> None:
    def place(seed: int) -> carla.Location | None:
        world.set_pedestrians_seed(seed)
        return world.get_random_location_from_navigation()

    assert place(1) == place(1) != place(2)


def test_the_pedestrians_seed_chooses_where_a_walker_wanders() -> None:
    def end(seed: int) -> carla.Location:
        world = carla.Client().load_world("{street: {length: 60}}")
        world.set_pedestrians_seed(seed)
        walker = spawn(world, "walker.pedestrian.0001", s=30, lane=-2)
        attach(walker, "controller.ai.walker").start()
        run_for(world, 60)
        return walker.get_location()

    assert end(1) == end(1) != end(2)


@pytest.mark.parametrize(("factor", "arrives"), [(0, False), (1, True)])
def test_the_cross_factor_lets_walkers_cross_far_from_a_crosswalk(factor: float, arrives: bool) -> None:
    world = carla.Client().load_world("{street: {lights: true}}")
    world.set_pedestrians_cross_factor(factor)
    walker = spawn(world, "walker.pedestrian.0001", lane=-2)
    goal = world.get_map().get_waypoint_xodr(1, 2, 10).transform.location
    attach(walker, "controller.ai.walker").go_to_location(goal)
    run_for(world, 15)
    assert (walker.get_location().distance_2d(goal) < 1) == arrives
