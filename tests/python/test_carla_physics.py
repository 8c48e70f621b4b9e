"""Gears, pushes, physics control, ray casts and actors under the map. Expected values are closed forms."""

import math
import warnings
from typing import Any

import pytest

import roadtest
from roadtest import carla
from support import at, attach, blueprint_with, run_for, spawn, write

LANE = 1.75


@pytest.fixture
def world() -> carla.World:
    return carla.Client().load_world("{street: {}}")


@pytest.fixture
def car(world: carla.World) -> Any:
    return spawn(world, "vehicle.audi.tt", s=50)


def speed_of(actor: carla.Actor) -> float:
    return actor.get_velocity().length()


def simulation_with(step: str) -> roadtest.Simulation:
    """A scenario whose `python` agent runs these lines on each tick."""
    write(
        "agent.py",
        f"""\
        import carla

        class Agent:
            def __init__(self, vehicle):
                self.vehicle, self.world = vehicle, vehicle.get_world()
            def run_step(self):
                world, frame = self.world, self.world.get_snapshot().frame
                {step}
        """,
    )
    file = write(
        "case.yaml",
        """\
        map: {street: {}}
        duration: 30 s
        actors:
          ego: {at: {road: 1, lane: -1, s: 50}, agent: {type: python, entry: 'agent.py:Agent'}}
          other: {at: {road: 1, lane: -1, s: 80}}
        expect: [no_collision: ego]
        """,
    )
    return roadtest.load(file, allow_exec=True)[0].start()


# Controls.


@pytest.mark.parametrize(("gear", "direction"), [(-1, -1), (0, 0), (2, 1)])
def test_a_manual_gear_is_held(world: carla.World, car: Any, gear: int, direction: int) -> None:
    control = carla.VehicleControl(throttle=0.6, manual_gear_shift=True, gear=gear)
    car.apply_control(control)
    run_for(world, 4)
    moved = car.get_location().x - 50
    assert (moved > 1) - (moved < -1) == direction
    assert car.get_control() == control


def test_an_agent_may_return_a_manual_gear() -> None:
    simulation = simulation_with("return carla.VehicleControl(0.6, manual_gear_shift=frame < 40, gear=-1)")
    run_for(simulation.world, 2)
    assert simulation.actor("ego").get_velocity().x < -1
    run_for(simulation.world, 4)
    assert simulation.actor("ego").get_velocity().x > 1


def test_the_autopilot_takes_over_from_a_manual_gear(world: carla.World, car: Any) -> None:
    car.apply_control(carla.VehicleControl(brake=1, manual_gear_shift=True, gear=0))
    world.tick()
    car.set_autopilot(True)
    run_for(world, 3)
    control = car.get_control()
    assert (control.brake, control.manual_gear_shift, speed_of(car) > 2) == (0, False, True)


def test_a_control_that_is_not_sticky_lasts_one_tick(world: carla.World) -> None:
    car: Any = world.spawn_actor(blueprint_with(world, "vehicle.audi.tt", sticky_control=False), at(10, LANE))
    car.apply_control(carla.VehicleControl(throttle=1))
    throttles = []
    for _ in range(2):
        world.tick()
        throttles.append(car.get_control().throttle)
    assert throttles == [1, 0]


def test_a_walkers_direction_is_not_normalised(world: carla.World) -> None:
    walker = spawn(world, "walker.pedestrian.0001")
    walker.apply_control(carla.WalkerControl(carla.Vector3D(0.5, 0, 0), 2))
    run_for(world, 5)
    assert speed_of(walker) == pytest.approx(1)


def test_ackermann_control_reaches_its_speed_and_angle(world: carla.World, car: Any) -> None:
    order = carla.command.ApplyVehicleAckermannControl(car, carla.VehicleAckermannControl(speed=5))
    carla.Client().apply_batch([order])
    run_for(world, 30)
    assert speed_of(car) == pytest.approx(5, abs=0.25)

    car.apply_ackermann_control(carla.VehicleAckermannControl(steer=0.2))
    run_for(world, 5)
    lock = car.get_physics_control().wheels[0].max_steer_angle
    assert car.get_control().steer == pytest.approx(math.degrees(0.2) / lock)
    wheels = carla.VehicleWheelLocation
    # The angle of the axle's middle is a little under that of the inner wheel.
    assert 0.9 * math.degrees(0.2) < car.get_wheel_steer_angle(wheels.FL_Wheel) < math.degrees(0.2)
    assert car.get_wheel_steer_angle(wheels.BR_Wheel) == 0

    gains = carla.AckermannControllerSettings(1, 2, 3, 4, 5, 6)
    car.apply_ackermann_controller_settings(gains)
    assert car.get_ackermann_controller_settings() == gains


def test_an_agents_ackermann_control_of_another_vehicle_goes_on() -> None:
    order = "world.get_actor(2).apply_ackermann_control(carla.VehicleAckermannControl(speed=3))"
    simulation = simulation_with(f"frame or {order}; return carla.VehicleControl()")
    run_for(simulation.world, 25)
    assert speed_of(simulation.actor("other")) == pytest.approx(3, abs=0.25)


# Pushes and physics control.


def test_an_impulse_or_a_force_changes_the_momentum(world: carla.World, car: Any) -> None:
    physics = car.get_physics_control()
    physics.mass = 2000
    carla.Client().apply_batch([carla.command.ApplyVehiclePhysicsControl(car, physics)])
    assert car.get_physics_control() == physics
    car.add_impulse(carla.Vector3D(x=6000))
    world.tick()
    assert speed_of(car) == pytest.approx(3, abs=0.1)
    carla.Client().apply_batch([carla.command.ApplyForce(car, carla.Vector3D(x=80_000))], do_tick=True)
    assert speed_of(car) == pytest.approx(3 + 80_000 * 0.05 / 2000, abs=0.2)


def test_a_vehicle_can_be_turned(world: carla.World, car: Any) -> None:
    car.apply_control(carla.VehicleControl())
    car.set_target_angular_velocity(carla.Vector3D(z=40))
    world.tick()
    assert car.get_transform().rotation.yaw == pytest.approx(40 * 0.05, abs=1e-4)
    world.tick()
    extent = car.bounding_box.extent * 100
    inertia_of_box = car.get_physics_control().mass * (extent.x**2 + extent.y**2) / 3
    car.add_torque(carla.Vector3D(z=inertia_of_box * 200))
    world.tick()
    assert car.get_angular_velocity().z == pytest.approx(200 * 0.05)


def test_what_has_no_effect_warns_once(car: Any) -> None:
    physics = car.get_physics_control()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for height in 1, 2:
            physics.center_of_mass.z = height
            car.apply_physics_control(physics)
            car.add_impulse(carla.Vector3D(z=height))
            car.add_angular_impulse(carla.Vector3D(x=height))
    assert [one.filename for one in caught] == [__file__] * 3


def test_physics_with_no_wheels_are_refused(car: Any) -> None:
    with pytest.raises(RuntimeError, match="must have 4 wheels"):
        car.apply_physics_control(carla.VehiclePhysicsControl())


def test_a_friction_trigger_acts_while_a_vehicle_is_in_it(world: carla.World, car: Any) -> None:
    ice = blueprint_with(
        world, "static.trigger.friction", friction=0.1, extent_x=5000, extent_y=500, extent_z=500
    )
    trigger = world.spawn_actor(ice, at(50, LANE))
    car.apply_control(carla.VehicleControl(throttle=1))
    run_for(world, 3)
    assert car.get_physics_control().wheels[0].tire_friction == 0.1
    assert 0 < speed_of(car) < 0.1 * 9.81 * 3
    trigger.destroy()
    world.tick()
    assert car.get_physics_control().wheels[0].tire_friction == 3.5


# What a car drives through.


def hits_on_driving(world: carla.World, car: Any) -> int:
    hits: list[Any] = []
    attach(car, "sensor.other.collision").listen(hits.append)
    car.apply_control(carla.VehicleControl(throttle=0.6))
    run_for(world, 10)
    return len(hits)


def test_a_vehicle_under_the_map_stays_there_until_it_is_fetched(world: carla.World, car: Any) -> None:
    hidden: Any = world.spawn_actor(blueprint_with(world, "vehicle.audi.tt"), at(70, LANE, -100))
    hidden.set_simulate_physics(False)
    hidden.set_autopilot(True)
    assert hits_on_driving(world, car) == 0
    assert (car.get_location().x > 75, hidden.get_location().z, hidden.is_alive) == (True, -100, True)
    hidden.set_location(carla.Location(10, LANE, 0.5))
    hidden.set_simulate_physics(True)
    run_for(world, 3)
    assert (hidden.get_location().z, speed_of(hidden) > 2) == (0, True)


def test_a_car_drives_over_a_flat_prop_unless_it_can_push_it(world: carla.World, car: Any) -> None:
    spawn(world, "static.prop.dirtdebris01", s=60)
    assert hits_on_driving(world, car) == 0
    simulation = simulation_with("return carla.VehicleControl(0.5)")
    spawn(simulation.world, "static.prop.dirtdebris01", s=60)
    run_for(simulation.world, 4)
    assert not simulation.finish().passed


def test_a_height_of_zero_means_the_ground_on_a_hill() -> None:
    world = carla.Client().load_world("{street: {grade: 0.2}}")
    car = world.spawn_actor(blueprint_with(world, "vehicle.audi.tt"), at(250, LANE))
    assert car.get_location().z > 40  # The road is 50 m high there.


@pytest.mark.parametrize("collides", [True, False])
def test_a_parked_cars_mesh_is_solid_unless_its_collisions_are_off(
    world: carla.World, car: Any, collides: bool
) -> None:
    path = "/Game/Carla/Static/Car/4Wheeled/ParkedVehicles/TeslaM3/SM_TeslaM3_parked.SM_TeslaM3_parked"
    world.spawn_actor(blueprint_with(world, "static.prop.mesh", mesh_path=path), at(70, LANE)).set_collisions(
        collides
    )
    assert (hits_on_driving(world, car) > 0) == collides
    with pytest.warns(UserWarning, match='no mesh "tree"'):
        assert (
            world.try_spawn_actor(blueprint_with(world, "static.prop.mesh", mesh_path="tree"), at()) is None
        )


def test_rays_meet_the_road_and_the_actors(world: carla.World, car: Any) -> None:
    labels = carla.CityObjectLabel
    ground = world.ground_projection(carla.Location(20, LANE, 5))
    assert (ground.label, ground.location.distance(carla.Location(20, LANE))) == (
        labels.Roads,
        pytest.approx(0, abs=1e-3),
    )
    assert world.ground_projection(carla.Location(20, LANE, 5), search_distance=4) is None

    cube = spawn(world, "static.prop.box", s=30)
    start = carla.Location(20, LANE, 0.5)
    face = world.project_point(start, carla.Vector3D(x=2))
    assert face.location.x == pytest.approx(30 - cube.bounding_box.extent.x, abs=1e-3)
    hits = world.cast_ray(start, carla.Location(60, LANE, 0.5))
    assert (hits[0].location, hits[-1].label) == (face.location, labels.Car)


# The time step.


def test_the_clock_goes_on_at_a_new_step(world: carla.World, car: Any) -> None:
    car.enable_constant_velocity(carla.Vector3D(x=2))
    gnss = attach(car, "sensor.other.gnss")
    run_for(world, 1)
    world.apply_settings(carla.WorldSettings(fixed_delta_seconds=0.1))
    run_for(world, 1)
    assert (gnss.read().frame, world.get_snapshot().elapsed_seconds) == (30, pytest.approx(2))
    assert car.get_location().x == pytest.approx(54)
    with pytest.raises(RuntimeError, match="step"):
        world.apply_settings(carla.WorldSettings(fixed_delta_seconds=2))
    assert world.get_settings().fixed_delta_seconds == 0.1


def test_a_scenarios_step_cannot_change() -> None:
    world = simulation_with("return carla.VehicleControl()").world
    world.apply_settings(carla.WorldSettings(fixed_delta_seconds=0.01))
    with pytest.raises(AttributeError, match="fixed_delta_seconds"):
        world.tick()
