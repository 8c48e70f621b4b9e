#include "offences.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// A vehicle has chosen once it is this much nearer to one way than to the others.
constexpr double clear_lead = 2;
/// One that is this far from them all has left the junction.
constexpr double out_of_reach = 4;
/// A smaller lead tells nothing, even when there is no more to see.
constexpr double least_lead = 0.2;

bool has(std::span<const LaneId> lanes, LaneId lane) { return std::ranges::find(lanes, lane) != lanes.end(); }

/// The first lanes of all the ways that start at a line.
std::vector<LaneId> branches_at(const Map& map, const SignalLine& line) {
  const Lane& lane = map.lane(line.at.lane);
  if (!lane.junction) return lane.successors;
  std::vector<LaneId> branches{line.at.lane};
  for (const LaneId before : lane.predecessors) {
    for (const LaneId sibling : map.lane(before).successors) {
      if (!has(branches, sibling)) branches.push_back(sibling);
    }
  }
  return branches;
}

/// A branch, and the lanes that carry it on through its junction.
std::vector<LaneId> way_from(const Map& map, LaneId branch) {
  std::vector<LaneId> way{branch};
  for (std::size_t i = 0; i < way.size(); ++i) {
    for (const LaneId next : map.lane(way[i]).successors) {
      const std::optional<JunctionId> junction = map.lane(next).junction;
      if (junction && junction == map.lane(branch).junction && !has(way, next)) way.push_back(next);
    }
  }
  return way;
}

double distance_to(const Map& map, std::span<const LaneId> lanes, Vec2 point) {
  double least = infinity;
  for (const LaneId lane : lanes) {
    const std::span<const CentrePoint> centre = map.centre_line(lane);
    for (std::size_t i = 1; i < centre.size(); ++i)
      least = std::min(least, distance(Segment{centre[i - 1].position.xy(), centre[i].position.xy()}, point));
  }
  return least;
}

}  // namespace

void Offences::charge(ActorId vehicle, std::span<const SignalLine* const> lines, Verdict failure) {
  Offence offence{lines.front()->signal, std::move(failure)};
  std::vector<LaneId> named;
  for (const SignalLine* line : lines) {
    if (line->ways.empty()) return prove(std::move(offence));
    named.insert(named.end(), line->ways.begin(), line->ways.end());
  }
  Charge charge{.vehicle = vehicle, .offence = std::move(offence), .governed = named, .free = {}};
  for (const LaneId branch : branches_at(*map_, *lines.front())) {
    const std::vector<LaneId> way = way_from(*map_, branch);
    const bool is_governed = std::ranges::any_of(way, [&](LaneId lane) { return has(named, lane); });
    std::vector<LaneId>& lanes = is_governed ? charge.governed : charge.free;
    lanes.insert(lanes.end(), way.begin(), way.end());
  }
  if (charge.free.empty()) return prove(std::move(charge.offence));
  open_.push_back(std::move(charge));
}

void Offences::settle(const Frame& frame, bool is_last) {
  std::erase_if(open_, [&](const Charge& charge) {
    const Vec2 nose = front(frame.body(charge.vehicle));
    const double to_governed = distance_to(*map_, charge.governed, nose);
    const double to_free = distance_to(*map_, charge.free, nose);
    const bool is_settled = is_last || !frame.state(charge.vehicle).present ||
                            std::abs(to_free - to_governed) > clear_lead ||
                            std::min(to_free, to_governed) > out_of_reach;
    if (is_settled && to_free - to_governed > least_lead) prove(charge.offence);
    return is_settled;
  });
}

void Offences::prove(Offence offence) {
  const auto tick_of = [](const Offence& one) { return one.verdict.moment->tick; };
  const auto place = std::ranges::upper_bound(proven_, tick_of(offence), {}, tick_of);
  proven_.insert(place, std::move(offence));
}

}  // namespace roadtest
