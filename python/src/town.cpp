// Map queries for roadtest.carla. A waypoint is a lane's index and an s coordinate.

#include <array>

#include "bindings.hpp"
#include "roadtest/base/encoding.hpp"
#include "roadtest/carla/maps.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/sensors/geolocation.hpp"

namespace roadtest::python {
namespace {

using namespace pybind11::literals;
using Place = std::pair<std::size_t, double>;
using Point = std::array<double, 3>;

Place place_of(Waypoint at) { return {index_of(at.lane), at.s}; }
Point point_of(Vec3 point) { return {point.x, point.y, point.z}; }

Waypoint waypoint_of(const Town& town, const Place& place) {
  if (place.first >= town.map().lanes().size()) throw py::index_error("no such lane");
  return {id_at<LaneId>(place.first), place.second};
}

template <class Range, class Convert>
py::list list_of(const Range& range, const Convert& convert) {
  py::list list;
  for (const auto& item : range) list.append(convert(item));
  return list;
}

py::tuple pose_tuple(const Pose& pose) {
  const Vec3& at = pose.position;
  return py::make_tuple(at.x, at.y, at.z, to_degrees(pose.yaw), to_degrees(pose.pitch));
}

py::list lanes(const Town& town) {
  const Map& map = town.map();
  const auto index = [](LaneId lane) { return index_of(lane); };
  return list_of(map.lanes(), [&](const Lane& lane) {
    const Road& road = map.road(lane.road);
    const auto junction =
        lane.junction ? std::optional(map.junctions()[index_of(*lane.junction)].id) : std::nullopt;
    return py::make_tuple(road.id, lane.section, lane.number, name(lane.type), lane.with_s, lane.s_min,
                          lane.s_max, junction, road.left_hand_traffic, list_of(lane.successors, index),
                          list_of(lane.predecessors, index));
  });
}

/// For each junction, the ids of each connection and of its connecting road.
py::list connections(const Town& town) {
  const auto ids = [&](const JunctionConnection& one) {
    return std::pair(one.id, town.map().road(one.road).id);
  };
  return list_of(town.map().junctions(), [&](const Junction& one) { return list_of(one.connections, ids); });
}

/// The pose on lane 0 of a waypoint's road. As in CARLA its slopes are taken along s, so it faces toward
/// larger s even where the lane offset exceeds a bend's radius and the true tangent runs backward.
py::tuple centre_lane_pose(const Town& town, const Place& at) {
  constexpr double step = 1e-6;
  const Map& map = town.map();
  const RoadId road = map.lane(waypoint_of(town, at).lane).road;
  const double s = at.second;
  const auto offset_to_right = [&](double where) {
    const Pose reference = map.road_pose(road, where);
    return cross(direction(reference.yaw),
                 (map.centre_lane_pose(road, where).position - reference.position).xy());
  };
  const Vec3 position = map.centre_lane_pose(road, s).position;
  const double drift = (offset_to_right(s + step) - offset_to_right(s)) / step;
  const double fall = (position.z - map.centre_lane_pose(road, s + step).position.z) / step;
  return pose_tuple({position, wrapped(map.road_pose(road, s).yaw + drift), fall});
}

py::tuple mark(const Town& town, const Place& at, bool right) {
  const RoadMark found = town.map().mark(waypoint_of(town, at), right ? Side::right : Side::left);
  constexpr std::array colors{"white", "yellow", "blue", "green", "red", "other"};
  return py::make_tuple(name(found.type), colors.at(index_of(found.color)), found.width, found.crossable,
                        found.crossable_back);
}

std::optional<Place> beside(const Town& town, const Place& at, bool right) {
  const auto found = town.map().beside(waypoint_of(town, at), right ? Side::right : Side::left);
  return found ? std::optional(place_of(*found)) : std::nullopt;
}

/// The nearest waypoint on a lane of the given types. Bit N of `types` stands for the Nth of `LANE_TYPES`.
std::optional<Place> nearest(const Town& town, const Point& point, unsigned types) {
  LaneTypes wanted{};
  for (unsigned bit = 0; bit <= index_of(LaneType::other); ++bit) {
    if ((types >> bit & 1U) != 0) wanted = wanted | LaneTypes{id_at<LaneType>(bit)};
  }
  const Vec3 at{point[0], point[1], point[2]};
  if (!is_finite(at)) throw InputError("a location must be finite");
  const auto found = town.map().nearest(at, wanted);
  return found ? std::optional(place_of(found->waypoint)) : std::nullopt;
}

Point geolocation_of(const Town& town, const Point& point) {
  const auto [latitude, longitude, altitude] = geolocation(town.map(), {point[0], point[1], point[2]});
  return {latitude, longitude, altitude};
}

py::list signals(const Town& town) {
  const Map& map = town.map();
  const auto placement = [&](const SignalPlacement& at) {
    const auto ranges =
        list_of(at.validities, [](LaneRange range) { return std::pair(range.from, range.to); });
    return py::make_tuple(map.road(at.road).id, at.s, at.t, index_of(at.orientation), ranges);
  };
  constexpr std::array kinds{"light", "pedestrian_light", "stop", "yield", "speed_limit", "other"};
  return list_of(map.signals(), [&](const Signal& signal) {
    py::list placements = list_of(signal.references, placement);
    placements.insert(0, placement(signal.placement));
    const py::dict facts(
        "id"_a = signal.id, "name"_a = signal.name, "type"_a = signal.type, "sub_type"_a = signal.subtype,
        "country"_a = signal.country, "value"_a = signal.value, "unit"_a = signal.unit,
        "text"_a = signal.text, "is_dynamic"_a = signal.dynamic, "height"_a = signal.height,
        "width"_a = signal.width, "z_offset"_a = signal.z_offset, "h_offset"_a = signal.heading_offset,
        "pitch"_a = signal.pitch, "roll"_a = signal.roll);
    const auto controller = signal.controller ? std::optional(index_of(*signal.controller)) : std::nullopt;
    return py::make_tuple(kinds.at(index_of(signal.kind)), pose_tuple(signal.pose), signal.speed_limit,
                          controller, signal.is_object, facts, placements);
  });
}

py::list signal_lines(const Town& town) {
  return list_of(town.map().signal_lines(), [&](const SignalLine& line) {
    return py::make_tuple(index_of(line.signal), place_of(line.at),
                          place_of(trigger_of(town.map(), line).at));
  });
}

py::list topology(const Town& town) {
  return list_of(town.map().topology(),
                 [](const TopologyPair& pair) { return std::pair(place_of(pair.from), place_of(pair.to)); });
}

py::list crosswalks(const Town& town) {
  return list_of(town.map().crosswalks(),
                 [](const Crosswalk& one) { return list_of(one.outline, point_of); });
}

py::list next(const Town& town, const Place& from, double distance, bool ahead) {
  const Waypoint at = waypoint_of(town, from);
  return list_of(ahead ? town.map().next(at, distance) : town.map().previous(at, distance), place_of);
}

}  // namespace

void bind_town(py::module_& module) {
  py::list types;
  for (std::size_t i = 0; i <= index_of(LaneType::other); ++i) types.append(name(id_at<LaneType>(i)));
  module.attr("LANE_TYPES") = types;
  module.def("decode_text", decode_text);
  module.def("builtin_map", builtin_map);
  module.def("short_map_name", carla::short_map_name);

  py::class_<Town, std::shared_ptr<Town>>(module, "Town")
      .def(py::init([](const std::string& name, std::string_view opendrive) {
        return std::make_shared<Town>(parse_opendrive(opendrive, name));
      }))
      .def("name", [](const Town& town) { return town.map().name(); })
      .def("name_for",
           [](const Town& town, const std::string& wanted) { return carla::map_name_for(wanted, town); })
      .def("label", &Town::label)
      .def("lanes", lanes)
      .def("connections", connections)
      .def("signals", signals)
      .def("signal_lines", signal_lines)
      .def("topology", topology)
      .def("crosswalks", crosswalks)
      .def("spawn_points", [](const Town& town) { return list_of(town.map().spawn_points(), place_of); })
      .def("pose", [](const Town& town,
                      const Place& at) { return pose_tuple(town.map().pose(waypoint_of(town, at))); })
      .def("centre_lane_pose", centre_lane_pose)
      .def("width", [](const Town& town, const Place& at) { return town.map().width(waypoint_of(town, at)); })
      .def("mark", mark)
      .def("beside", beside)
      .def("next", next)
      .def("geolocation", geolocation_of)
      .def("nearest", nearest);

  py::class_<TownCache>(module, "Towns")
      .def(py::init<std::vector<std::filesystem::path>>())
      .def("available_maps", carla::available_maps)
      .def("find", [](TownCache& towns, const std::string& map) {
        return std::const_pointer_cast<Town>(find_town(map, towns));
      });
}

}  // namespace roadtest::python
