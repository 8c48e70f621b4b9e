// Spreads background vehicles over the places where one can stand without being in anybody's way.

#include <cmath>

#include <fmt/format.h>

#include "autopilot/network.hpp"
#include "autopilot/pace.hpp"
#include "roadtest/agents/traffic.hpp"

namespace roadtest {
namespace autopilot {
namespace {

constexpr double berth_length = design_length + 3;

/// Room for one vehicle.
struct Berth {
  TrackPoint place;
  Box box;
};

/// Cars and vans: not two-wheelers, nor what is too large for a town's corners.
std::vector<const Blueprint*> traffic_blueprints() {
  constexpr double narrowest_car = 1.4;
  std::vector<const Blueprint*> fleet;
  for (const Blueprint& blueprint : blueprints()) {
    const Vec3 size = blueprint.half_size * 2;
    if (blueprint.kind == ActorKind::vehicle && size.x <= design_length && size.y <= design_width &&
        size.y >= narrowest_car)
      fleet.push_back(&blueprint);
  }
  return fleet;
}

bool can_stand(const Track& track, Span span, const Map& map) {
  const auto has_line = [&](const Line& line) { return span.contains(line.at); };
  const auto in_gate = [&](Span guarded) { return span.meets(guarded); };
  const auto at_fork = [&](const Fork& fork) { return span.from < fork.shared; };
  const auto narrow = [&](double at) { return map.width(track.waypoint(at)) < narrowest_lane; };
  const bool past_way_out = track.way_out && span.to > track.way_out->span.to - tightest_change;
  return !past_way_out && std::ranges::none_of(track.lines, has_line) &&
         std::ranges::none_of(track.guarded, in_gate) && std::ranges::none_of(track.forks, at_fork) &&
         !narrow(span.from) && !narrow(span.to);
}

std::vector<Berth> find_berths(const Network& network) {
  constexpr Vec3 half_size{design_length / 2 + 0.5, design_width / 2, 1.25};
  std::vector<Berth> berths;
  for (const Track& track : network.tracks()) {
    if (track.in_junction) continue;
    const int count = static_cast<int>(track.length / berth_length);
    for (int i = 0; i < count; ++i) {
      const Span span{track.length * i / count, track.length * (i + 1) / count};
      if (!can_stand(track, span.grown(-0.01), network.map())) continue;
      const double at = span.middle();
      const Chord& chord = track.chord_at(at);
      const Vec3 centre = with_z(chord.point(at), chord.height_at(at) + half_size.z);
      berths.push_back(
          {{&track, at}, {.centre = centre, .forward = chord.direction, .half_size = half_size}});
    }
  }
  return berths;
}

/// Whether a vehicle there would be too near the actor, or within the fan that it needs to stop.
bool hinders(const Box& berth, const Box& actor, Vec2 velocity) {
  constexpr double elbow_room = 0.5;
  constexpr double reaction_time = 2;
  constexpr double fan = 0.3;
  if (std::abs(berth.centre.z - actor.centre.z) > berth.half_size.z + actor.half_size.z + 2) return false;
  if (separation(berth, actor).gap < elbow_room) return true;
  const double speed = length(velocity);
  const Vec2 away = berth.centre.xy() - actor.centre.xy();
  const double ahead = dot(away, normalized(velocity));
  const double needed = actor.half_size.x + berth_length + speed * reaction_time + braking_distance(speed);
  return ahead > 0 && ahead < needed &&
         std::abs(cross(normalized(velocity), away)) < design_width + fan * ahead;
}

/// At random, but with the lanes that lead on for ever before those that end.
std::vector<Berth> shuffled(std::vector<Berth> berths, Random& random) {
  for (std::size_t i = berths.size(); i > 1; --i) std::swap(berths[i - 1], berths[random.below(i)]);
  std::ranges::stable_partition(berths, [](const Berth& berth) { return berth.place.track->endless; });
  return berths;
}

std::vector<Placement> place(const Network& network, const Frame& frame, std::size_t count, Random random) {
  const std::vector<const Blueprint*> fleet = traffic_blueprints();
  const std::vector<Berth> berths = shuffled(find_berths(network), random);
  std::vector<PointGrid::Entry> centres;
  for (std::uint32_t i = 0; i < berths.size(); ++i) centres.push_back({berths[i].box.centre.xy(), i});
  PointGrid grid(2 * berth_length);
  grid.assign(centres);

  std::vector<bool> taken(berths.size());
  for (std::size_t i = 0; i < frame.actors.size(); ++i) {
    if (!frame.actors[i].present) continue;
    const Box body = frame.body(id_at<ActorId>(i));
    const Vec2 velocity = frame.actors[i].velocity.xy();
    const double reach =
        length(body.half_size) + 2 * berth_length + 3 * length(velocity) + dot(velocity, velocity) / 4;
    grid.for_each_within(body.centre.xy(), reach, [&](std::uint32_t near) {
      if (hinders(berths[near].box, body, velocity)) taken[near] = true;
    });
  }

  std::vector<Placement> placements;
  for (std::size_t i = 0; i < berths.size() && placements.size() < count; ++i) {
    if (taken[i]) continue;
    const auto& [place, box] = berths[i];
    grid.for_each_within(box.centre.xy(), berth_length, [&](std::uint32_t near) {
      if (touch(berths[near].box, box)) taken[near] = true;
    });
    placements.push_back({.blueprint = fleet[random.below(fleet.size())],
                          .pose = network.map().pose(place.track->waypoint(place.at))});
  }
  return placements;
}

}  // namespace
}  // namespace autopilot

std::vector<Placement> place_traffic(const TrafficMap& map, const World& world, std::size_t count,
                                     Random random) {
  if (count == 0) return {};
  std::vector<Placement> placements = autopilot::place(map.network(), world.frame(), count, random);
  if (placements.size() < count) {
    throw InputError(fmt::format("{} vehicles do not fit on {}: its lanes have room for {}", count,
                                 world.map().name(), placements.size()));
  }
  return placements;
}

}  // namespace roadtest
