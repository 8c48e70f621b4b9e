#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include "arrow_lights.hpp"
#include "build.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/lane_use.hpp"
#include "roadtest/map/unknown_signals.hpp"

namespace roadtest {
namespace {

bool governs_vehicles(SignalKind kind) {
  return kind != SignalKind::other && kind != SignalKind::pedestrian_light;
}

double s_on_road(const MapData& map, const SignalPlacement& placement) {
  const std::size_t road = index_of(placement.road);
  return std::clamp(placement.s, map.sections[road].front().s, map.roads[road].length);
}

Pose signal_pose(const MapData& map, const Signal& signal) {
  const SignalPlacement& at = signal.placement;
  const TrackPoint foot = map.road_shapes[index_of(at.road)].at_t(s_on_road(map, at), at.t);
  return {foot.position + Vec3{0, 0, signal.z_offset},
          wrapped(foot.reference.heading - signal.heading_offset)};
}

std::vector<LaneId> lanes_at(const MapData& map, RoadId road, double s) {
  return map.lanes_of(record_at(map.sections[index_of(road)], s));
}

/// True for a signal that only marks where its post stands, and leaves the lanes to its references.
bool names_only_the_centre(const SignalPlacement& placement) {
  const auto is_centre = [](LaneRange range) { return range.from == 0 && range.to == 0; };
  return !placement.validities.empty() && std::ranges::all_of(placement.validities, is_centre);
}

/// The lanes of traffic that a signal applies to. Exporters use `orientation` and <validity> inconsistently,
/// so a <validity> that names lanes of one direction is trusted, and otherwise `orientation` decides.
std::vector<LaneId> governed_lanes(const MapData& map, const SignalPlacement& placement) {
  if (names_only_the_centre(placement)) return {};

  std::vector<LaneId> lanes = lanes_at(map, placement.road, s_on_road(map, placement));
  const auto is_named = [&](LaneId id) {
    const int number = map.lane(id).number;
    return std::ranges::any_of(placement.validities,
                               [&](LaneRange range) { return range.from <= number && number <= range.to; });
  };
  const bool names_lanes = std::ranges::any_of(lanes, is_named);
  std::erase_if(lanes, [&](LaneId id) {
    return !traffic_lanes.contains(map.lane(id).type) || (names_lanes && !is_named(id));
  });
  const auto runs_with_s = [&](LaneId id) { return map.lane(id).with_s; };
  const bool one_direction =
      std::ranges::all_of(lanes, runs_with_s) || std::ranges::none_of(lanes, runs_with_s);
  if (placement.orientation == Orientation::both || (names_lanes && one_direction)) return lanes;
  std::erase_if(lanes,
                [&](LaneId id) { return runs_with_s(id) != (placement.orientation == Orientation::with_s); });
  return lanes;
}

/// The direction of the driving lane that is nearest to the sign.
Orientation side_of(const MapData& map, const Signal& sign) {
  const double s = s_on_road(map, sign.placement);
  Orientation orientation = Orientation::both;
  double least = infinity;
  for (const LaneId id : lanes_at(map, sign.placement.road, s)) {
    const double gap = distance(map.centre({id, s}).position.xy(), sign.pose.position.xy());
    if (driving_lanes.contains(map.lane(id).type) && gap < least) {
      least = gap;
      orientation = map.lane(id).with_s ? Orientation::with_s : Orientation::against_s;
    }
  }
  return orientation;
}

/// The first lane of the path through a junction that contains lane `id`.
LaneId first_lane_in_junction(const MapData& map, LaneId id) {
  constexpr int max_lanes = 1000;  // A bound, because the path may be a loop.
  for (int i = 0; i < max_lanes; ++i) {
    const Lane& lane = map.lane(id);
    if (lane.predecessors.size() != 1 || map.lane(lane.predecessors.front()).junction != lane.junction) break;
    id = lane.predecessors.front();
  }
  return id;
}

SignalLine line_on(const MapData& map, SignalId signal, Waypoint at) {
  SignalLine line{.signal = signal, .at = at};
  if (map.lane(at.lane).junction && map.signals[index_of(signal)].kind != SignalKind::speed_limit) {
    const LaneId first = first_lane_in_junction(map, at.lane);
    const std::vector<LaneId>& before = map.lane(first).predecessors;
    line.ways = {first, at.lane};
    line.at = before.size() == 1 ? Waypoint{before.front(), map.lane(before.front()).exit_s()}
                                 : Waypoint{first, map.lane(first).entry_s()};
  }
  const TrackPoint centre = map.centre(line.at);
  const LaneEdges edges = map.edges(line.at);
  line.centre = centre.position;
  line.forward = centre.forward(map.lane(line.at.lane).with_s);
  line.across = {edges.left.xy(), edges.right.xy()};
  return line;
}

void add_lines(MapData& map, SignalId signal, const SignalPlacement& placement) {
  if (!governs_vehicles(map.signals[index_of(signal)].kind)) return;
  for (const LaneId lane : governed_lanes(map, placement)) {
    map.signal_lines.push_back(line_on(map, signal, {lane, s_on_road(map, placement)}));
  }
}

void add_signal(MapData& map, RoadId road, const SignalRecord& record) {
  const auto id = id_at<SignalId>(map.signals.size());
  Signal& signal = map.signals.emplace_back(record.signal);
  signal.placement.road = road;
  signal.pose = record.inertial_pose.value_or(signal_pose(map, signal));

  SignalPlacement placement = signal.placement;
  if (signal.is_object) placement.orientation = side_of(map, signal);
  add_lines(map, id, placement);
}

/// `signals` is indexed by SignalId.
void index_ids(std::span<const SignalRecord* const> signals, MapData& map) {
  for (const bool foreign : {false, true}) {
    for (std::size_t i = 0; i < signals.size(); ++i) {
      if (signals[i]->has_foreign_id != foreign) continue;
      std::vector<SignalId>& named = map.signals_by_id[signals[i]->signal.id];
      if (named.empty() || signals[index_of(named.front())]->has_foreign_id == foreign)
        named.push_back(id_at<SignalId>(i));
    }
  }
}

/// `signals` is indexed by SignalId.
void add_reference(MapData& map, RoadId road, const ReferenceRecord& record,
                   std::span<const SignalRecord* const> signals, Source& source) {
  const auto named = map.signals_by_id.find(record.signal);
  if (named == map.signals_by_id.end()) {
    source.warn(record.where, fmt::format("road {}: it refers to signal {}, which is not in the file",
                                          map.roads[index_of(road)].id, record.signal));
    return;
  }
  const std::size_t first = index_of(named->second.front());
  for (std::size_t i = first; i <= first + signals[first]->carried; ++i) {
    SignalPlacement& placement = map.signals[i].references.emplace_back(record.placement);
    placement.road = road;
    add_lines(map, id_at<SignalId>(i), placement);
  }
}

/// The one direction of a road's traffic at a placement; nothing if it has both, or none.
std::optional<Orientation> one_way_direction(const MapData& map, const SignalPlacement& placement) {
  const auto has_traffic = [&](Orientation direction) {
    return !governed_lanes(map, {.road = placement.road, .s = placement.s, .orientation = direction}).empty();
  };
  if (has_traffic(Orientation::with_s) == has_traffic(Orientation::against_s)) return std::nullopt;
  return has_traffic(Orientation::with_s) ? Orientation::with_s : Orientation::against_s;
}

/// Places a light that its file makes valid for no lane, where a one-way road leaves no doubt. Older versions
/// of netconvert name lane 0 in a light's <validity>, and osm2odr writes a reference's orientation the wrong
/// way round.
void place_stray_light(MapData& map, SignalId id) {
  const auto place_for_traffic = [&](const SignalPlacement& at) {
    add_lines(map, id, {.road = at.road, .s = at.s});
  };
  const Signal& light = map.signals[index_of(id)];
  const SignalPlacement& own = light.placement;
  if (light.references.empty() && names_only_the_centre(own) &&
      one_way_direction(map, own) == own.orientation)
    place_for_traffic(own);
  for (const SignalPlacement& reference : light.references) {
    if (names_only_the_centre(own) && reference.validities.empty() && one_way_direction(map, reference))
      place_for_traffic(reference);
  }
}

/// The lights and signs for vehicles that have no line.
std::vector<const Signal*> signals_without_lines(const MapData& map) {
  std::vector<bool> has_line(map.signals.size());
  for (const SignalLine& line : map.signal_lines) has_line[index_of(line.signal)] = true;
  std::vector<const Signal*> signals;
  for (std::size_t i = 0; i < map.signals.size(); ++i) {
    if (governs_vehicles(map.signals[i].kind) && !has_line[i]) signals.push_back(&map.signals[i]);
  }
  return signals;
}

/// The order of speed signs at one place: what ends there comes before what begins, an outer zone before an
/// inner one, and a zone before a limit.
std::pair<int, ZoneKind> posting_order(const Signal& signal) {
  return {signal.speed_sign == SpeedSign::limit  ? 2
          : signal.speed_sign == SpeedSign::zone ? 1
                                                 : 0,
          signal.zone_kind};
}

/// Sorts the signal lines by lane and travel order, and merges a signal's duplicate lines.
void merge_lines(MapData& map) {
  const auto key = [&](const SignalLine& line) {
    return std::tuple{line.at.lane, map.lane(line.at.lane).progress(line.at.s),
                      posting_order(map.signals[index_of(line.signal)]), line.signal};
  };
  std::ranges::stable_sort(map.signal_lines, {}, key);
  std::vector<SignalLine> merged;
  for (SignalLine& line : map.signal_lines) {
    if (merged.empty() || key(merged.back()) != key(line)) {
      merged.push_back(std::move(line));
    } else if (std::vector<LaneId>& ways = merged.back().ways; ways.empty() || line.ways.empty()) {
      ways.clear();
    } else {
      ways.insert(ways.end(), line.ways.begin(), line.ways.end());
    }
  }
  map.signal_lines = std::move(merged);
  for (SignalLine& line : map.signal_lines) {
    std::ranges::sort(line.ways);
    line.ways.erase(std::ranges::unique(line.ways).begin(), line.ways.end());
  }
}

void index_lines(MapData& map) {
  map.lines_by_lane.resize(map.lanes.size());
  for (const SignalLine& line : map.signal_lines) {
    std::span<const SignalLine>& on_lane = map.lines_by_lane[index_of(line.at.lane)];
    on_lane = {on_lane.empty() ? &line : on_lane.data(), on_lane.size() + 1};
  }
}

void add_controller(MapData& map, const ControllerRecord& record, Source& source) {
  const auto id = id_at<ControllerId>(map.controllers.size());
  Controller& controller = map.controllers.emplace_back(Controller{record.id, record.sequence});
  for (const std::string& name : record.signals) {
    const auto named = map.signals_by_id.find(name);
    if (named == map.signals_by_id.end()) {
      source.warn(record.where,
                  fmt::format("controller {}: its signal {} is not in the file", record.id, name));
      continue;
    }
    // A light belongs to the first controller that names it. Lights that share an id are assigned together.
    if (map.signals[index_of(named->second.front())].controller) continue;
    for (const SignalId signal : named->second) {
      map.signals[index_of(signal)].controller = id;
      controller.signals.push_back(signal);
    }
  }
}

void add_controllers(const MapRecords& records, Source& source, MapData& map) {
  std::map<std::string_view, std::size_t> by_id;
  for (const ControllerRecord& record : records.controllers) {
    by_id.emplace(record.id, map.controllers.size());
    add_controller(map, record, source);
  }
  for (const JunctionRecord& junction : records.junctions) {
    for (const auto& [name, sequence] : junction.controllers) {
      const auto found = by_id.find(name);
      if (found == by_id.end()) {
        source.warn(junction.where,
                    fmt::format("junction {}: its controller {} is not in the file", junction.id, name));
        continue;
      }
      Controller& controller = map.controllers[found->second];
      controller.junction = map.junctions_by_id.at(junction.id);
      controller.sequence = sequence.value_or(controller.sequence);
    }
  }
}

/// Warns of the signals that no vehicle will obey: those of unknown codes, and those that apply to no lane.
void warn_of_idle_signals(const MapRecords& records, Source& source, const MapData& map) {
  std::vector<FileOffset> offsets;
  for (const RoadRecord& road : records.roads) {
    for (const SignalRecord& record : road.signals) offsets.push_back(record.where);
  }
  const auto offset_of = [&](const Signal* signal) { return offsets[signal - map.signals.data()]; };
  for (const UnknownSignals& unknown : unknown_signals(map.signals)) {
    const bool has_rule = unknown.signals.front()->kind != SignalKind::other;
    source.warn(
        offset_of(unknown.signals.front()),
        fmt::format("{}: {}", has_rule ? "read as a sign, but may be a light" : "unknown, and so ignored",
                    describe(unknown, map.roads)));
  }

  const std::vector<const Signal*> laneless = signals_without_lines(map);
  if (laneless.empty()) return;
  source.warn(offset_of(laneless.front()),
              fmt::format("valid for no driving lane, and so ignored: {}: {}",
                          counted(laneless.size(), "signal"), list_with_roads(laneless, map.roads)));
}

}  // namespace

void place_signals(const MapRecords& records, Source& source, MapData& map) {
  std::vector<const SignalRecord*> signals;
  std::size_t counted = 0;
  const auto count_new_lines = [&](const RoadRecord& road) {
    source.add_details(static_cast<double>(map.signal_lines.size() - counted), road.where, road.road.id);
    counted = map.signal_lines.size();
  };
  for (std::size_t i = 0; i < records.roads.size(); ++i) {
    for (const SignalRecord& signal : records.roads[i].signals) {
      add_signal(map, id_at<RoadId>(i), signal);
      signals.push_back(&signal);
      count_new_lines(records.roads[i]);
    }
  }
  index_ids(signals, map);
  for (std::size_t i = 0; i < records.roads.size(); ++i) {
    for (const ReferenceRecord& reference : records.roads[i].references) {
      add_reference(map, id_at<RoadId>(i), reference, signals, source);
      count_new_lines(records.roads[i]);
    }
  }
  for (const Signal* signal : signals_without_lines(map)) {
    if (signal->kind != SignalKind::light) continue;
    place_stray_light(map, id_at<SignalId>(signal - map.signals.data()));
    count_new_lines(records.roads[index_of(signal->placement.road)]);
  }
  add_controllers(records, source, map);
  for (std::size_t i = 0; i < signals.size(); ++i) {
    if (signals[i]->unknown_if_controlled && map.signals[i].controller) map.signals[i].known = false;
  }
  warn_of_idle_signals(records, source, map);
  merge_lines(map);
  assign_turns_to_lights(records, source, map);
  index_lines(map);
}

}  // namespace roadtest
