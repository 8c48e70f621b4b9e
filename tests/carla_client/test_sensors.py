"""Each sensor, on a car that stands 10 m behind the rear of another."""

import math

import carla
import numpy as np
import pytest

from driving import PATIENCE, at, listen, measure, run_for, spawn

GAP = 10
FORWARD = at(z=0.5)
CAR, ROAD = 14, 1


@pytest.fixture
def cars(world):
    own = spawn(world)
    return own, spawn(world, x=10 + GAP + own.bounding_box.extent.x)


def picture(car, kind):
    mount = at(x=2.5, z=0.5)
    image = measure(car, f"sensor.camera.{kind}", mount, image_size_x=64, image_size_y=48, fov=60)
    assert (image.width, image.height, image.fov) == (64, 48, pytest.approx(60))
    assert image.transform.location.x == pytest.approx(12.5)
    return np.frombuffer(bytes(image.raw_data), np.uint8).reshape(48, 64, 4).astype(int)


def test_the_cameras_see_the_car_ahead(cars):
    own, ahead = cars
    blue, green, red, _ = picture(own, "depth")[24, 32]
    assert (red + 256 * green + 65536 * blue) / (2**24 - 1) * 1000 == pytest.approx(GAP - 2.5, abs=0.15)
    semantic = picture(own, "semantic_segmentation")
    assert (semantic[24, 32, 2], semantic[47, 32, 2]) == (CAR, ROAD)
    blue, green, red, _ = picture(own, "instance_segmentation")[24, 32]
    assert (red, green + 256 * blue) == (CAR, ahead.id)
    blue, _, red, _ = picture(own, "rgb")[0, 32]
    assert blue > red, "the sky"


def test_the_lidars_see_the_car_ahead(cars):
    own, ahead = cars
    level = {"channels": 1, "upper_fov": 0, "lower_fov": 0, "rotation_frequency": 20, "range": 15}
    plain = measure(own, "sensor.lidar.ray_cast", at(x=2.5, z=0.5), **level, dropoff_general_rate=0)
    in_front = [one.point.x for one in plain if abs(one.point.y) < 0.3 and one.point.x > 1]
    assert in_front
    assert in_front == pytest.approx([GAP - 2.5] * len(in_front), abs=0.15)
    assert plain.get_point_count(0) == len(plain)
    semantic = measure(own, "sensor.lidar.ray_cast_semantic", at(x=2.5, z=0.5), **level)
    in_front = [one for one in semantic if abs(one.point.y) < 0.3 and one.point.x > 1]
    assert {(one.object_idx, one.object_tag) for one in in_front} == {(ahead.id, CAR)}


def test_the_radar_and_the_obstacle_sensor_see_the_car_ahead(cars):
    own, ahead = cars
    scan = measure(own, "sensor.other.radar", FORWARD, horizontal_fov=1, vertical_fov=1)
    assert len(scan) > 0
    assert [one.depth for one in scan] == pytest.approx([GAP] * len(scan), abs=0.15)
    obstacle = measure(own, "sensor.other.obstacle", FORWARD, distance=20, hit_radius=0.2)
    assert obstacle.other_actor.id == ahead.id
    assert obstacle.distance == pytest.approx(GAP - 0.2, abs=0.15)


def test_the_gnss_agrees_with_the_clients_own_map(world):
    car = spawn(world, x=200, y=5.25)
    fix = measure(car, "sensor.other.gnss")
    wanted = world.get_map().transform_to_geolocation(car.get_location())
    assert (fix.latitude, fix.longitude) == pytest.approx((wanted.latitude, wanted.longitude), abs=1e-9)


def test_the_imu_feels_gravity_and_points_east(world):
    imu = measure(spawn(world), "sensor.other.imu")
    assert (imu.accelerometer.z, imu.gyroscope.z, imu.compass) == pytest.approx(
        (9.81, 0, math.pi / 2), abs=1e-3
    )


def test_a_lane_invasion_has_the_maps_marking(world):
    car = spawn(world)
    sensor, invasions = listen(car, "sensor.other.lane_invasion")
    car.apply_control(carla.VehicleControl(throttle=0.5, steer=0.1))
    run_for(world, 3)
    crossed = invasions.get(timeout=PATIENCE).crossed_lane_markings[0]
    sensor.stop()
    wanted = world.get_map().get_waypoint(carla.Location(10, 1.75)).right_lane_marking
    assert (crossed.type, crossed.color, crossed.width) == (wanted.type, wanted.color, wanted.width)


def test_no_first_measurement_is_lost(world):
    car = spawn(world)
    assert all(measure(car, "sensor.other.imu") for _ in range(50))


def test_a_ray_finds_the_road_and_the_car_ahead(world, cars):
    world.tick()
    ground = world.ground_projection(carla.Location(50, 1.75, 3), 10)
    assert (ground.location.z, ground.label) == (pytest.approx(0, abs=1e-3), carla.CityObjectLabel.Roads)
    assert world.ground_projection(carla.Location(50, 1.75, 3), 2) is None
    first = world.cast_ray(carla.Location(15, 1.75, 0.5), carla.Location(40, 1.75, 0.5))[0]
    assert (first.location.x, first.label) == (pytest.approx(10 + GAP, abs=0.15), carla.CityObjectLabel.Car)


def test_a_camera_that_roadtest_lacks_is_named(world):
    with pytest.raises((RuntimeError, AttributeError), match=r"sensor\.camera\.dvs"):
        listen(spawn(world), "sensor.camera.dvs")
