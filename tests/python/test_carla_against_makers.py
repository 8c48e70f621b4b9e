"""roadtest.carla gives the answers of CARLA's own package, which needs no server for geometry and maps."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pytest

from roadtest import carla
from support import CHECKOUT, at, attach, spawn


def numbers(value: Any) -> list[float]:
    if isinstance(value, list):
        return [number for item in value for number in numbers(item)]
    return [getattr(value, axis) for axis in "xyz" if hasattr(value, axis)] or [float(value)]


def geometry_answers(api: Any, seed: int) -> list[Any]:
    draws = random.Random(seed)

    def three(reach: float) -> list[float]:
        return [draws.uniform(-reach, reach) for _ in range(3)]

    a, b = api.Location(*three(4)), api.Vector3D(*three(4))
    pose = api.Transform(api.Location(*three(2)), api.Rotation(*three(180)))
    box = api.BoundingBox(api.Location(*three(1)), api.Vector3D(4, 3, 5))
    box.rotation = api.Rotation(*three(180))
    flat = api.Vector2D(a.x, a.y)
    answers = [
        a + b,
        a - b,
        a * 2,
        2 * a,
        a / 4,
        abs(a),
        a.length(),
        a.squared_length(),
        a.make_unit_vector(),
    ]
    answers += [getattr(a, name)(b) for name in ("dot", "dot_2d", "cross", "distance", "distance_2d")]
    answers += [a.distance_squared(b), a.distance_squared_2d(b), a.get_vector_angle(b)]
    answers += [
        flat + flat,
        flat * 3,
        flat.length(),
        flat.make_unit_vector(),
    ]
    answers += [pose.get_forward_vector(), pose.get_right_vector(), pose.get_up_vector()]
    answers += [pose.get_matrix(), pose.get_inverse_matrix()]
    answers += [box.get_local_vertices(), box.get_world_vertices(pose), box.contains(a, pose)]
    for name in "transform", "inverse_transform", "transform_vector":
        point = api.Location(b.x, b.y, b.z)
        answers += [getattr(pose, name)(point), point]
    return answers


def test_geometry(makers_carla: ModuleType) -> None:
    for seed in range(200):
        pairs = zip(geometry_answers(carla, seed), geometry_answers(makers_carla, seed), strict=True)
        for position, (ours, theirs) in enumerate(pairs):
            assert numbers(ours) == pytest.approx(numbers(theirs), abs=1e-4), (seed, position)
            assert type(ours).__name__ == type(theirs).__name__, position


def aliasing(api: Any) -> list[str]:
    given = api.Location(1, 2, 3)
    pose = api.Transform(given, api.Rotation(yaw=90))
    alias, rotation = pose.location, pose.rotation
    pose.location += api.Location(x=10)
    pose.location.z -= 1
    seen = [str(given), str(alias)]
    pose.location = given
    pose.rotation = api.Rotation(1, 2, 3)
    given.x = 7
    return [*seen, str(alias), str(rotation), str(pose), str(api.BoundingBox(given, api.Vector3D(1, 2, 3)))]


def test_aliasing_and_printing(makers_carla: ModuleType) -> None:
    assert aliasing(carla) == aliasing(makers_carla)


def test_we_have_no_public_name_that_carla_lacks(makers_carla: ModuleType) -> None:
    for name in set(carla.__all__) - {"stand_in", "command"}:
        members = {member for member in vars(getattr(carla, name)) if not member.startswith("_")}
        ours_alone = {"read"} if name == "ServerSideSensor" else set()
        assert members - set(dir(getattr(makers_carla, name))) == ours_alone, name


def test_measurements_have_all_of_carlas_members(makers_carla: ModuleType) -> None:
    def public(thing: object) -> set[str]:
        return {name for name in dir(thing) if name[0] != "_" or name.endswith(("item__", "len__", "iter__"))}

    world = carla.Client().load_world("{street: {}}")
    car, _ = spawn(world, "vehicle.audi.tt"), spawn(world, "vehicle.audi.tt", s=16)
    seen: list[Any] = []
    for kind in "lidar.ray_cast", "lidar.ray_cast_semantic", "other.radar", "other.gnss", "other.imu":
        attach(car, f"sensor.{kind}", at(x=2.5, z=0.7)).listen(seen.append)
    attach(car, "sensor.other.obstacle", at(z=0.7)).listen(seen.append)
    attach(car, "sensor.camera.depth", image_size_x=8, image_size_y=6).listen(seen.append)
    world.tick()
    seen += [measurement[0] for measurement in seen if hasattr(measurement, "raw_data")]
    assert len({type(one) for one in seen}) == 11
    for ours in seen:
        theirs = getattr(makers_carla, type(ours).__name__)
        assert public(ours) - {"__class_getitem__"} == public(theirs), theirs


def test_small_values_print_alike(makers_carla: ModuleType) -> None:
    def printed(api: Any) -> list[str]:
        empty = "Color GeoLocation LidarDetection SemanticLidarDetection RadarDetection WeatherParameters"
        values = [getattr(api, name)() for name in empty.split()]
        values += [api.Color(1, 2, 3), api.GeoLocation(1, 2, 3), api.WeatherParameters(*range(1, 15))]
        return list(map(str, values))

    assert printed(carla) == printed(makers_carla)


def test_weather_presets(makers_carla: ModuleType) -> None:
    def presets(kind: type) -> dict[str, str]:
        return {name: str(getattr(kind, name)) for name in dir(kind) if name[0].isupper()}

    assert presets(carla.WeatherParameters) == presets(makers_carla.WeatherParameters)
    for kind in carla.WeatherParameters, makers_carla.WeatherParameters:
        assert kind.ClearNoon is kind.ClearNoon


class Maps(NamedTuple):
    ours: Any
    theirs: Any
    api: Any

    def samples(self) -> Iterable[tuple[Any, Any]]:
        """The same waypoint in each, on lanes of any type, clear of the sections' ends."""
        draws = random.Random(1)
        lanes = [lane for lane in self.ours._lanes if lane.s_max - lane.s_min > 1]
        for lane in draws.choices(lanes, k=400):
            key = lane.road, lane.number, draws.uniform(lane.s_min + 0.1, lane.s_max - 0.1)
            yield self.ours.get_waypoint_xodr(*key), self.theirs.get_waypoint_xodr(*key)

    def driving_samples(self) -> Iterable[tuple[Any, Any]]:
        return (pair for pair in self.samples() if pair[0].lane_type is carla.LaneType.Driving)


@pytest.fixture(scope="module", params=["Town01", "Town02", "Town04", "Town10HD"])
def maps(request: pytest.FixtureRequest, makers_carla: ModuleType, towns: Path) -> Maps:
    text = (towns / f"{request.param}.xodr").read_text()
    return Maps(carla.Map(request.param, text), makers_carla.Map(request.param, text), makers_carla)


def lane_of(waypoint: Any) -> tuple[int, int, int] | None:
    return waypoint and (waypoint.road_id, waypoint.section_id, waypoint.lane_id)


def same(ours: Any, theirs: Any, answer: Callable[[Any], Any], tolerance: float = 0) -> None:
    expected = pytest.approx(answer(theirs), abs=tolerance) if tolerance else answer(theirs)
    assert answer(ours) == expected, (str(ours), str(theirs))


def test_waypoints(maps: Maps) -> None:
    for pair in maps.samples():
        same(
            *pair,
            lambda one: (lane_of(one), str(one.lane_type), one.is_junction, one.junction_id, one.is_rht),
        )
        same(*pair, lambda one: [one.s, one.lane_width, *numbers(one.transform.location)], 1e-3)
        same(*pair, lambda one: (lane_of(one.get_left_lane()), lane_of(one.get_right_lane())))


def test_headings_climb_with_positive_pitch(maps: Maps) -> None:
    for pair in maps.driving_samples():
        ours, theirs = (one.transform.get_forward_vector() for one in pair)
        assert [ours.x, ours.y] == pytest.approx([theirs.x, theirs.y], abs=0.01)
        # CARLA takes the grade along s as the pitch, which on a bend is not that of the lane's centre.
        assert ours.z == pytest.approx(theirs.z, abs=0.01, rel=0.5)


def marking_facts(mark: Any) -> tuple[str, str, str, float]:
    return str(mark.type), str(mark.color), str(mark.lane_change), round(mark.width, 3)


def test_markings(maps: Maps) -> None:
    def markings(one: Any) -> list[Any]:
        sides = one.left_lane_marking, one.right_lane_marking
        return [
            str(one.lane_change),
            *(marking_facts(mark) for mark in sides),
        ]

    for pair in maps.driving_samples():
        same(*pair, markings)


@pytest.mark.parametrize("rule", ["RHT", "LHT"])
@pytest.mark.parametrize("change", ["increase", "decrease", "both", "none"])
def test_markings_that_may_be_crossed_one_way(makers_carla: ModuleType, rule: str, change: str) -> None:
    def lanes(*ids: int) -> str:
        return "".join(
            f"""<lane id="{id}" type="{"driving" if id else "none"}">
              {'<width sOffset="0" a="3.5" b="0" c="0" d="0"/>' if id else ""}
              <roadMark sOffset="0" type="broken" color="white" width="0.1" laneChange="{change}"/>
            </lane>"""
            for id in ids
        )

    text = f"""<OpenDRIVE><header revMajor="1" revMinor="6"/>
      <road id="1" length="50" junction="-1" rule="{rule}">
        <planView><geometry s="0" x="0" y="0" hdg="0" length="50"><line/></geometry></planView>
        <lanes><laneSection s="0">
          <left>{lanes(2, 1)}</left><center>{lanes(0)}</center><right>{lanes(-1, -2)}</right>
        </laneSection></lanes>
      </road></OpenDRIVE>"""
    for lane in -2, -1, 1, 2:
        pair = [api.Map("road", text).get_waypoint_xodr(1, lane, 20) for api in (carla, makers_carla)]
        same(*pair, lambda one: list(map(marking_facts, (one.left_lane_marking, one.right_lane_marking))))
        same(*pair, lambda one: str(one.lane_change))


def stations(waypoints: Iterable[Any]) -> list[float]:
    return [
        number for key in sorted({(*lane_of(one), round(one.s, 3)) for one in waypoints}) for number in key
    ]


def test_walking_along_lanes(maps: Maps) -> None:
    for pair in maps.driving_samples():
        same(*pair, lambda one: stations(one.next(23)), 2e-3)
        same(*pair, lambda one: stations(one.previous(23)), 2e-3)
    same(maps.ours, maps.theirs, lambda map: stations(map.generate_waypoints(7)), 2e-3)
    same(maps.ours, maps.theirs, lambda map: {(lane_of(a), lane_of(b)) for a, b in map.get_topology()})


def test_branches_come_in_the_same_order(maps: Maps) -> None:
    forks = 0
    for theirs in maps.theirs.generate_waypoints(9):
        if ours := maps.ours.get_waypoint_xodr(theirs.road_id, theirs.lane_id, theirs.s + 0.5):
            pair = ours, maps.theirs.get_waypoint_xodr(ours.road_id, ours.lane_id, ours.s)
            forks += len(ours.next(8)) > 1
            for distance in 8, 130:
                same(*pair, lambda one, far=distance: list(map(lane_of, one.next(far))))
                same(*pair, lambda one, far=distance: list(map(lane_of, one.previous(far))))
    assert forks > 15


def test_the_order_of_branches_follows_the_connections_ids(makers_carla: ModuleType) -> None:
    town = (CHECKOUT / "assets/town.xodr").read_text()
    ids = iter(random.Random(1).sample(range(10_000), town.count("<connection ")))
    text = re.sub(r'(<connection [^>]*?)\bid="\w+"', lambda found: f'{found[1]}id="{next(ids)}"', town)
    assert next(ids, None) is None
    maps = Maps(carla.Map("town", text), makers_carla.Map("town", text), makers_carla)
    for pair in maps.driving_samples():
        same(*pair, lambda one: [list(map(lane_of, walk(90))) for walk in (one.next, one.previous)])


def test_lane_0(maps: Maps) -> None:
    for beside, _ in maps.samples():
        pair = [map.get_waypoint_xodr(beside.road_id, 0, beside.s) for map in (maps.ours, maps.theirs)]
        same(*pair, lambda one: (lane_of(one), str(one.lane_type), one.junction_id, str(one.lane_change)))
        same(*pair, lambda one: (one.left_lane_marking, one.right_lane_marking))
        same(*pair, lambda one: [one.s, *numbers(one.transform.location)], 1e-3)
        same(*pair, lambda one: numbers(one.transform.get_forward_vector()), 1e-3)
        same(*pair, lambda one: stations([*one.next(0.05), *one.previous(0.05)]), 2e-3)
        assert pair[0].id != beside.id
    for one in pair:
        for ask in lambda one: one.lane_width, type(one).get_left_lane, type(one).get_right_lane:
            with pytest.raises(RuntimeError):
                ask(one)
    same(maps.ours, maps.theirs, lambda map: map.get_waypoint_xodr(beside.road_id, 0, 1e5))


def test_the_nearest_waypoint(maps: Maps) -> None:
    for ours, theirs in maps.driving_samples():
        if not ours.is_junction:
            here = theirs.transform.location
            same(maps.ours, maps.theirs, lambda map, point=here: map.get_waypoint(point, False).lane_id)
    same(maps.ours, maps.theirs, lambda map: map.get_waypoint(maps.api.Location(x=5000), False))


def test_geolocation(maps: Maps) -> None:
    def place(map: Any) -> list[float]:
        found = map.transform_to_geolocation(maps.api.Location(-350, 1200, 4))
        return [found.latitude, found.longitude, found.altitude]

    same(maps.ours, maps.theirs, place, 1e-11)


def test_junctions(maps: Maps) -> None:
    pairs = {
        ours.junction_id: (ours.get_junction(), theirs.get_junction()) for ours, theirs in maps.samples()
    }
    assert pairs.pop(-1) == (None, None)
    for pair in pairs.values():
        same(*pair, lambda one: {lane_of(entry) for entry, _ in one.get_waypoints(maps.api.LaneType.Driving)})


def test_landmarks(maps: Maps) -> None:
    def facts(landmarks: Iterable[Any]) -> list[Any]:
        return sorted(
            (
                one.id,
                one.road_id,
                round(one.s, 3),
                one.type,
                one.name,
                str(one.orientation),
                one.get_lane_validities(),
                (one.sub_type, one.country, one.value, one.unit, one.text, one.is_dynamic),
                [round(number, 3) for number in (one.t, one.h_offset, one.pitch, one.roll)],
            )
            for one in landmarks
        )

    same(maps.ours, maps.theirs, lambda map: facts(map.get_all_landmarks()))
    for pair in maps.driving_samples():
        same(*pair, lambda one: facts(one.get_landmarks(40)))
        same(
            *pair,
            lambda one: min((mark.distance for mark in one.get_landmarks_of_type(40, "1000001")), default=0),
            1e-3,
        )
    for theirs in maps.theirs.get_all_landmarks_of_type("1000001"):
        ours = maps.ours.get_all_landmarks_from_id(theirs.id)[0]
        same(ours, theirs, lambda one: [one.height, one.z_offset], 1e-3)
        post = ours.transform.location
        lane = maps.ours.get_waypoint(post, lane_type=carla.LaneType.Driving | carla.LaneType.Shoulder)
        # CARLA moves a post that would stand in the road.
        if lane.transform.location.distance_2d(post) > 0.7 * lane.lane_width:
            same(ours, theirs, lambda one: numbers(one.transform.location), 0.3)


def test_speed_signs_govern_the_lanes_that_carla_names(maps: Maps) -> None:
    governed = defaultdict(set)
    for signal, (lane, _), _ in maps.ours._town.signal_lines():
        governed[maps.ours._signals.all[signal].facts["id"]].add(maps.ours._lanes[lane].number)
    for sign in maps.theirs.get_all_landmarks_of_type("274"):
        # Three of Town04's signs, on one-way roads, are valid for no lane in CARLA. Vehicles here obey them.
        ranges = sign.get_lane_validities() or [(-9, 9)]
        lanes = (
            maps.theirs.get_waypoint_xodr(sign.road_id, number, sign.s)
            for low, high in ranges
            for number in range(low, high + 1)
        )
        assert governed[sign.id] == {one.lane_id for one in lanes if one and str(one.lane_type) == "Driving"}


@pytest.mark.parametrize(("lane", "s"), [(-1, 2), (1, 300)])
def test_a_car_meets_the_speed_signs_ahead(
    makers_carla: ModuleType, towns: Path, lane: int, s: float
) -> None:
    text = (towns / "Town01.xodr").read_text()
    world = carla.Client().generate_opendrive_world(text)
    maps = world.get_map(), makers_carla.Map("Town01", text)
    ours, theirs = (
        [(sign.value, round(sign.distance)) for sign in start.get_landmarks_of_type(280, "274", True)]
        for start in (map.get_waypoint_xodr(15, lane, s) for map in maps)
    )
    assert ours == theirs != []

    start = world.get_map().get_waypoint_xodr(15, lane, s).transform
    car = world.spawn_actor(world.get_blueprint_library().find("vehicle.audi.tt"), start)
    car.set_autopilot(True)
    for limit, distance in theirs:
        while car.get_location().distance(start.location) < distance:
            world.tick()
        assert car.get_speed_limit() == pytest.approx(limit)


@pytest.mark.parametrize("turn", [-12, 12])
def test_a_lane_invasion_has_the_markings_that_it_crosses(maps: Maps, turn: float) -> None:
    world = carla.Client().generate_opendrive_world(maps.ours.to_opendrive())
    starts = [
        pair
        for pair in maps.driving_samples()
        if not pair[0].is_junction and [lane_of(one) for one in pair[0].next(20)] == [lane_of(pair[0])]
    ]
    assert len(starts) >= 12
    for ours, theirs in starts[:12]:
        car = world.spawn_actor(world.get_blueprint_library().find("vehicle.audi.tt"), ours.transform)
        pose = ours.transform
        pose.rotation.yaw += turn
        car.set_transform(pose)
        events: list[Any] = []
        attach(car, "sensor.other.lane_invasion").listen(events.append)
        car.apply_control(carla.VehicleControl(throttle=0.5))
        for _ in range(100):
            if not events:
                world.tick()
        nose = car.get_transform().transform(carla.Location(car.bounding_box.extent.x))
        there = maps.theirs.get_waypoint(maps.api.Location(nose.x, nose.y, nose.z))
        assert lane_of(there) == lane_of(theirs)
        to_right = there.transform.inverse_transform(maps.api.Location(nose.x, nose.y, nose.z)).y
        marking = there.right_lane_marking if to_right > 0 else there.left_lane_marking
        assert {marking_facts(one) for one in events[0].crossed_lane_markings} == {marking_facts(marking)}
        car.destroy()


def test_crosswalks(maps: Maps) -> None:
    ours = maps.ours.get_crosswalks()
    assert len(ours) == len(maps.theirs.get_crosswalks())
    for corner in maps.theirs.get_crosswalks():
        assert min(one.distance(corner) for one in ours) < 1e-3


def test_carla_reads_our_town_as_we_do(makers_carla: ModuleType) -> None:
    text = (CHECKOUT / "assets/town.xodr").read_text()
    maps = Maps(carla.Map("town", text), makers_carla.Map("town", text), makers_carla)
    for pair in maps.driving_samples():
        same(*pair, lambda one: numbers([one.transform.location, one.transform.get_forward_vector()]), 0.02)
