#include <algorithm>
#include <span>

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

/// A link from a lane of one section to a lane of another, by their OpenDRIVE ids.
struct LaneLink {
  int from = 0;
  int to = 0;
  FileOffset where{};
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
      join(before, after, lane_links(before));
      join(after, before, lane_links(after));
    }
    for (const End end : both_ends) {
      if (const std::optional<RoadId> other = linked_road(road, end)) {
        join_roads(road, end, *other, record(road).link(end)->contact, lane_links(road_end(road, end)));
      }
    }
  }

  void link_connection(const JunctionRecord& junction, const ConnectionRecord& connection) {
    const std::optional<RoadId> incoming = map_.find_road(connection.incoming);
    const std::optional<RoadId> onward = map_.find_road(connection.onward);
    if (!incoming || !onward) {
      source_.warn_of({"connections to roads that are not in the file", connection.incoming},
                      connection.where,
                      fmt::format("junction {}: it connects road {}, which is not in the file", junction.id,
                                  incoming ? connection.onward : connection.incoming));
      return;
    }
    map_.junctions[index_of(map_.junctions_by_id.at(junction.id))].connections.push_back(
        {connection.id, *onward});
    const std::optional<End> end = end_at_junction(*incoming, junction.id);
    std::vector<LaneLink> links;
    for (const auto& [from, to] : connection.lanes) links.push_back({from, to, connection.where});
    if (links.empty()) {
      const auto [from, to] = meeting_ends(*incoming, end, *onward, connection.contact);
      links = links_by_equal_ids(from, to, connection.where);
    }
    join_roads(*incoming, end, *onward, connection.contact, links);
  }

 private:
  const RoadRecord& record(RoadId road) const { return records_.roads[index_of(road)]; }

  SectionEnd road_end(RoadId road, End end) const {
    return {road, end == End::start ? 0 : record(road).sections.size() - 1, end};
  }

  std::optional<RoadId> linked_road(RoadId road, End end) {
    const std::optional<RoadLink>& link = record(road).link(end);
    if (!link) return std::nullopt;
    const std::optional<RoadId> other = link->to_junction ? std::nullopt : map_.find_road(link->id);
    if (!other && !(link->to_junction && map_.junctions_by_id.contains(link->id))) {
      const std::string& id = record(road).road.id;
      source_.warn_of({"links that lead out of the file", id}, link->where,
                      fmt::format("road {}: it links to {} {}, which is not in the file", id,
                                  link->to_junction ? "junction" : "road", link->id));
    }
    return other;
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

  /// The links that the lanes of a section declare at one end.
  std::vector<LaneLink> lane_links(const SectionEnd& at) const {
    const SectionRecord& section = record(at.road).sections[at.section];
    std::vector<LaneLink> links;
    for (const auto* side : {&section.left, &section.right}) {
      for (const LaneRecord& lane : *side) {
        for (const int other : at.end == End::start ? lane.predecessors : lane.successors)
          links.push_back({lane.number, other, lane.where});
      }
    }
    return links;
  }

  /// The links that a connection implies when neither it nor the connecting road's lanes declare any.
  std::vector<LaneLink> links_by_equal_ids(const SectionEnd& from, const SectionEnd& to,
                                           FileOffset where) const {
    std::vector<LaneLink> links;
    if (!lane_links(to).empty()) return links;
    const SectionRecord& section = record(to.road).sections[to.section];
    for (const auto* side : {&section.left, &section.right}) {
      for (const LaneRecord& lane : *side) {
        const LaneLink link{lane.number, lane.number, where};
        if (carries_traffic(from, to, link)) links.push_back(link);
      }
    }
    return links;
  }

  /// Joins two roads. Some exporters write the same contact point on every link, so the nearer end of `b` is
  /// used if traffic can pass there and cannot at the end that the file names.
  void join_roads(RoadId a, std::optional<End> end_of_a, RoadId b, std::optional<End> contact,
                  std::span<const LaneLink> links) {
    const auto is_passable = [&](const std::pair<SectionEnd, SectionEnd>& ends) {
      return std::ranges::any_of(
          links, [&](const LaneLink& link) { return carries_traffic(ends.first, ends.second, link); });
    };
    auto ends = meeting_ends(a, end_of_a, b, contact);
    if (!is_passable(ends)) {
      if (const auto nearest = meeting_ends(a, end_of_a, b, std::nullopt); is_passable(nearest)) {
        ends = nearest;
        const std::string& id = record(a).road.id;
        source_.warn_of(
            {"links with the wrong contactPoint", id}, links.front().where,
            fmt::format("road {}: its link to road {} has the wrong contactPoint; the nearer end is used", id,
                        record(b).road.id));
      }
    }
    join(ends.first, ends.second, links);
  }

  std::optional<LaneId> find_lane(const SectionEnd& at, int number) const {
    return map_.find_lane(map_.sections[index_of(at.road)][at.section], number);
  }

  /// The direction of a lane whose traffic leaves it at `end`, or else enters it there, if it has one.
  std::optional<LaneId> direction_at(LaneId id, End end, bool leaving) const {
    const Lane& lane = map_.lane(id);
    return (lane.with_s == (end == End::end)) == leaving ? id : lane.reverse;
  }

  /// The lanes on which traffic leaves `from` and enters `to` at these ends, if their directions allow it.
  std::optional<std::pair<LaneId, LaneId>> passage(LaneId from, End from_end, LaneId to, End to_end) const {
    const std::optional<LaneId> leaving = direction_at(from, from_end, true);
    const std::optional<LaneId> entering = direction_at(to, to_end, false);
    return leaving && entering ? std::optional(std::pair(*leaving, *entering)) : std::nullopt;
  }

  bool is_driving(LaneId id) const { return driving_lanes.contains(map_.lane(id).type); }

  /// True if the link joins two driving lanes, and traffic can pass it one way or the other.
  bool carries_traffic(const SectionEnd& a, const SectionEnd& b, const LaneLink& link) const {
    const std::optional<LaneId> first = find_lane(a, link.from);
    const std::optional<LaneId> second = find_lane(b, link.to);
    return first && second && is_driving(*first) && is_driving(*second) &&
           (passage(*first, a.end, *second, b.end) || passage(*second, b.end, *first, a.end));
  }

  void join(const SectionEnd& a, const SectionEnd& b, std::span<const LaneLink> links) {
    for (const LaneLink& link : links) {
      if (link.from != 0 && link.to != 0) join(a, b, link);
    }
  }

  void join(const SectionEnd& a, const SectionEnd& b, const LaneLink& link) {
    const auto warn = [&](std::string_view kind, std::string_view cause) {
      const std::string& id = record(a.road).road.id;
      source_.warn_of({kind, id}, link.where,
                      fmt::format("road {}: lane {} links to lane {} of road {}, but {}", id, link.from,
                                  link.to, record(b.road).road.id, cause));
    };
    const std::optional<LaneId> first = find_lane(a, link.from);
    const std::optional<LaneId> second = find_lane(b, link.to);
    if (!first || !second) {
      return warn("links to lanes that are not there",
                  fmt::format("there is no lane {} there", first ? link.to : link.from));
    }
    const auto onward = passage(*first, a.end, *second, b.end);
    const auto back = passage(*second, b.end, *first, a.end);
    if (onward) add_link(onward->first, onward->second);
    if (back) add_link(back->first, back->second);
    if (!onward && !back && is_driving(*first) && is_driving(*second))
      warn("links between lanes of opposite directions", "their traffic runs in opposite directions");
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
