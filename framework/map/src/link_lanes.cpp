#include <algorithm>

#include <fmt/core.h>

#include "build.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

constexpr std::array both_ends{End::start, End::end};

/// One end of one lane section.
struct SectionEnd {
  RoadId road;
  std::size_t section;
  End end;
};

/// Turns the file's links into successors and predecessors. A link joins two lane ends and may be declared
/// from either; the lanes' directions of travel decide which is the successor.
class Linker {
 public:
  Linker(const MapRecords& records, Source& source, MapData& map)
      : records_(records), source_(source), map_(map) {}

  void link_road(RoadId road) {
    const std::vector<SectionRecord>& sections = record(road).sections;
    for (std::size_t i = 1; i < sections.size(); ++i) {
      const SectionEnd before{road, i - 1, End::end};
      const SectionEnd after{road, i, End::start};
      follow_lane_links(before, after);
      follow_lane_links(after, before);
    }
    for (const End end : both_ends) {
      if (const auto other = linked_road_end(road, end)) follow_lane_links(road_end(road, end), *other);
    }
  }

  void link_connection(const JunctionRecord& junction, const ConnectionRecord& connection) {
    const std::optional<RoadId> incoming = map_.find_road(connection.incoming);
    const std::optional<RoadId> onward = map_.find_road(connection.onward);
    if (!incoming || !onward) {
      source_.warn(connection.where,
                   fmt::format("junction {}: it connects road {}, which is not in the file", junction.id,
                               incoming ? connection.onward : connection.incoming));
      return;
    }
    const auto [from, to] =
        meeting_ends(*incoming, end_at_junction(*incoming, junction.id), *onward, connection.contact);
    for (const auto& [from_lane, to_lane] : connection.lanes)
      join(from, from_lane, to, to_lane, connection.where);
  }

 private:
  const RoadRecord& record(RoadId road) const { return records_.roads[index_of(road)]; }

  SectionEnd road_end(RoadId road, End end) const {
    return {road, end == End::start ? 0 : record(road).sections.size() - 1, end};
  }

  std::optional<SectionEnd> linked_road_end(RoadId road, End end) {
    const std::optional<RoadLink>& link = record(road).link(end);
    if (!link) return std::nullopt;
    const std::optional<RoadId> other = link->to_junction ? std::nullopt : map_.find_road(link->id);
    if (other) return meeting_ends(road, end, *other, link->contact).second;
    if (!link->to_junction || !map_.junctions_by_id.contains(link->id)) {
      source_.warn(link->where,
                   fmt::format("road {}: it links to {} {}, which is not in the file", record(road).road.id,
                               link->to_junction ? "junction" : "road", link->id));
    }
    return std::nullopt;
  }

  /// The end of `road` that links to the junction; nothing if both ends do, or neither.
  std::optional<End> end_at_junction(RoadId road, const std::string& junction) const {
    const auto names_it = [&](End end) {
      const std::optional<RoadLink>& link = record(road).link(end);
      return link && link->to_junction && link->id == junction;
    };
    if (names_it(End::start) == names_it(End::end)) return std::nullopt;
    return names_it(End::start) ? End::start : End::end;
  }

  /// The ends at which two roads meet. If the file does not specify an end, the nearer end is used.
  std::pair<SectionEnd, SectionEnd> meeting_ends(RoadId a, std::optional<End> end_of_a, RoadId b,
                                                 std::optional<End> end_of_b) const {
    const auto point = [&](RoadId road, End end) {
      return map_.road_shapes[index_of(road)]
          .at_t(end == End::start ? 0 : record(road).road.length, 0)
          .position;
    };
    std::pair nearest{end_of_a.value_or(End::end), end_of_b.value_or(End::start)};
    double least = infinity;
    for (const End first : both_ends) {
      for (const End second : both_ends) {
        if (end_of_a.value_or(first) != first || end_of_b.value_or(second) != second) continue;
        if (a == b && first == second) continue;
        if (const double gap = distance(point(a, first), point(b, second)); gap < least) {
          least = gap;
          nearest = {first, second};
        }
      }
    }
    return {road_end(a, nearest.first), road_end(b, nearest.second)};
  }

  void follow_lane_links(const SectionEnd& from, const SectionEnd& to) {
    const SectionRecord& section = record(from.road).sections[from.section];
    for (const auto* side : {&section.left, &section.right}) {
      for (const LaneRecord& lane : *side) {
        for (const int other : from.end == End::start ? lane.predecessors : lane.successors) {
          join(from, lane.number, to, other, lane.where);
        }
      }
    }
  }

  void join(const SectionEnd& a, int number_a, const SectionEnd& b, int number_b, FileOffset where) {
    if (number_a == 0 || number_b == 0) return;
    const auto find = [&](const SectionEnd& at, int number) {
      return map_.find_lane(map_.sections[index_of(at.road)][at.section], number);
    };
    const std::optional<LaneId> first = find(a, number_a);
    const std::optional<LaneId> second = find(b, number_b);
    const auto warn = [&](std::string_view cause) {
      source_.warn(where,
                   fmt::format("road {}: lane {} links to lane {} of road {}, but {}", record(a.road).road.id,
                               number_a, number_b, record(b.road).road.id, cause));
    };
    if (!first || !second) return warn(fmt::format("there is no lane {} there", first ? number_b : number_a));

    const bool leaves_first = map_.lane(*first).with_s == (a.end == End::end);
    const bool leaves_second = map_.lane(*second).with_s == (b.end == End::end);
    if (leaves_first != leaves_second)
      return leaves_first ? add_link(*first, *second) : add_link(*second, *first);
    if (driving_lanes.contains(map_.lane(*first).type) && driving_lanes.contains(map_.lane(*second).type)) {
      warn("their traffic runs in opposite directions");
    }
  }

  void add_link(LaneId from, LaneId to) {
    std::vector<LaneId>& successors = map_.lanes[index_of(from)].successors;
    if (std::ranges::find(successors, to) != successors.end()) return;
    successors.push_back(to);
    map_.lanes[index_of(to)].predecessors.push_back(from);
  }

  const MapRecords& records_;
  Source& source_;
  MapData& map_;
};

}  // namespace

void link_lanes(const MapRecords& records, Source& source, MapData& map) {
  Linker linker(records, source, map);
  for (std::size_t i = 0; i < records.roads.size(); ++i) linker.link_road(id_at<RoadId>(i));
  for (const JunctionRecord& junction : records.junctions) {
    for (const ConnectionRecord& connection : junction.connections)
      linker.link_connection(junction, connection);
  }
  for (Lane& lane : map.lanes) {
    std::ranges::sort(lane.successors);
    std::ranges::sort(lane.predecessors);
  }
}

}  // namespace roadtest
