#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "subjects.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A light governs a walker whose track meets its lane from this far before its line to this far past it.
constexpr double before_line = 5;
constexpr double past_line = 10;
/// A walker who is off the roadway but on no sidewalk is still crossing, over a median, for this far.
constexpr double widest_median = 6;

/// The unit vector from a lane's centre toward a point beside it.
Vec2 outward(const LanePosition& lane, Vec2 point) {
  return right_of(lane.forward) * (cross(lane.forward, point - lane.centre.xy()) < 0 ? -1 : 1);
}

/// One stay on the roadway, from the kerb on.
struct Trip {
  bool under_way = false;
  Moment start;
  RoadId road{};
  std::vector<LightState> lights_before;  ///< In the last Frame on the kerb,
  std::vector<LightState> lights_after;   ///< and in the first off it.
  Vec2 last_on_road;
  std::optional<Vec2> way_in;  ///< Across the first driving lane that it met.
  LanePosition last_lane;      ///< Of the driving lanes.
  bool counted = false;

  /// Whether one who has left the roadway here is on its other side, and has not turned back.
  bool is_across(Vec2 here) const {
    constexpr double narrowest_road = 2;
    return way_in && dot(*way_in, outward(last_lane, here)) > -0.5 &&
           dot(here - start.position->xy(), *way_in) > narrowest_road;
  }
};

struct Track {
  std::optional<Vec3> last;
  bool was_on_road = false;
  Trip trip;
};

class CrossesRoad final : public CopyableExpectation<CrossesRoad> {
 public:
  CrossesRoad(const Crosses& wanted, const Map& map)
      : wanted_(wanted), map_(map), walkers_(wanted.actor, {ActorKind::walker}) {
    for (const Crosswalk& crosswalk : map.crosswalks()) {
      std::vector<Vec2>& outline = outlines_.emplace_back();
      for (const Vec3& corner : crosswalk.outline) outline.push_back(corner.xy());
    }
    for (const SignalLine& line : map.signal_lines()) {
      if (map.signal(line.signal).kind == SignalKind::light) light_lines_.push_back(&line);
    }
  }

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    tracks_.resize(frame.actor_info.size());
    for (const ActorId walker : walkers_.update(frame)) {
      if (!failure_ && frame.state(walker).present) follow(frame, walker);
    }
    if (wanted_.while_light) lights_before_ = frame.lights;
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (walkers_.empty()) return walkers_.never_appeared(last);
    if (failure_) return *failure_;
    if (crossings_ == 0) return never_crossed(last);
    if (wanted_.while_light && !met_a_light_) {
      if (far_light_failure_) return *far_light_failure_;
      if (!met_a_far_light_) return untested(last, "no light governs any road that was crossed");
    }
    std::string message = fmt::format("{} made {}", walkers_.who(last), counted(crossings_, "crossing"));
    if (wanted_.only_at_crosswalk) message += fmt::format(", within {} of a crosswalk", metres(furthest_));
    if (wanted_.while_light) message += fmt::format(", stepping off on {}", name(*wanted_.while_light));
    return passed(message, wanted_.only_at_crosswalk ? wanted_.tolerance - furthest_ : infinity);
  }

 private:
  void follow(const Frame& frame, ActorId walker) {
    Track& track = tracks_[index_of(walker)];
    Trip& trip = track.trip;
    const Vec3 here = frame.state(walker).pose.position;
    if (track.last == here) return;
    const bool on_sidewalk = map_.lane_under(here, {LaneType::sidewalk}).has_value();
    const auto roadway = on_sidewalk ? std::nullopt : map_.lane_under(here, roadway_lanes);

    if (roadway && wanted_.only_at_crosswalk) check_crosswalk(frame, walker);
    if (roadway && !trip.under_way && track.last && !track.was_on_road) step_off(frame, walker, *roadway);
    if (trip.under_way) {
      if (wanted_.while_light) check_lights(frame, walker, {track.last->xy(), here.xy()});
      if (roadway) {
        cross_lanes(trip, track.last->xy(), here);
      } else {
        if (!trip.counted && trip.is_across(here.xy())) count_crossing(frame, walker);
        trip.under_way = !on_sidewalk && distance(here.xy(), trip.last_on_road) < widest_median;
      }
    }
    track.last = here;
    track.was_on_road = roadway.has_value();
  }

  void step_off(const Frame& frame, ActorId walker, const LanePosition& roadway) {
    Trip& trip = tracks_[index_of(walker)].trip;
    trip.under_way = true;
    trip.start = moment_of(frame, walker);
    trip.road = map_.lane(roadway.waypoint.lane).road;
    trip.lights_before = lights_before_;
    if (wanted_.while_light) trip.lights_after = frame.lights;
    trip.way_in.reset();
    trip.counted = false;
  }

  void cross_lanes(Trip& trip, Vec2 before, Vec3 here) const {
    trip.last_on_road = here.xy();
    auto lane = map_.lane_under(here, driving_lanes);
    if (!lane) lane = map_.lane_under(here, {LaneType::bidirectional});
    if (!lane) return;
    if (!trip.way_in) trip.way_in = -outward(*lane, before);
    trip.last_lane = *lane;
  }

  void count_crossing(const Frame& frame, ActorId walker) {
    tracks_[index_of(walker)].trip.counted = true;
    ++crossings_;
    if (wanted_.while_light) check_far_light(frame, walker);
  }

  void check_crosswalk(const Frame& frame, ActorId walker) {
    const Vec2 here = frame.state(walker).pose.position.xy();
    double away = infinity;
    for (const std::vector<Vec2>& outline : outlines_) away = std::min(away, distance(outline, here));
    furthest_ = std::max(furthest_, away);
    if (away <= wanted_.tolerance) return;
    const std::string how_far = outlines_.empty()
                                    ? "and the map has no crosswalk"
                                    : fmt::format("{} from the nearest crosswalk; expected at most {}",
                                                  metres(away), metres(wanted_.tolerance));
    failure_ =
        failed(moment_of(frame, walker),
               fmt::format("{} was on the road at {}, {}", called(frame, walker), coordinates(here), how_far),
               wanted_.tolerance - away);
  }

  void check_lights(const Frame& frame, ActorId walker, const Segment& stride) {
    constexpr double other_level = 3;
    for (const SignalLine* line : light_lines_) {
      const Vec2 centre = line->centre.xy();
      if (!crossing(stride, {centre - line->forward * before_line, centre + line->forward * past_line}))
        continue;
      if (std::abs(line->centre.z - frame.state(walker).pose.position.z) > other_level) continue;
      met_a_light_ = true;
      if (!failure_) failure_ = judge_light(frame, walker, line->signal);
    }
  }

  /// The nearest light of the same road stands in, for a run in which no crossing was at a light.
  void check_far_light(const Frame& frame, ActorId walker) {
    const Trip& trip = tracks_[index_of(walker)].trip;
    const auto away = [&](const SignalLine* line) {
      return map_.lane(line->at.lane).road == trip.road ? distance(line->centre, *trip.start.position)
                                                        : infinity;
    };
    const auto nearest = std::ranges::min_element(light_lines_, {}, away);
    if (nearest == light_lines_.end() || away(*nearest) == infinity) return;
    met_a_far_light_ = true;
    if (!far_light_failure_) far_light_failure_ = judge_light(frame, walker, (*nearest)->signal);
  }

  /// The walker left the kerb between two Frames, so the light may show the state in either.
  std::optional<Verdict> judge_light(const Frame& frame, ActorId walker, SignalId light) const {
    const Trip& trip = tracks_[index_of(walker)].trip;
    const auto state_in = [&](const std::vector<LightState>& lights) {
      return index_of(light) < lights.size() ? lights[index_of(light)] : LightState::off;
    };
    const LightState shown = state_in(trip.lights_after);
    if (shown == wanted_.while_light || state_in(trip.lights_before) == wanted_.while_light)
      return std::nullopt;
    return failed(trip.start, fmt::format("{} stepped off the kerb while light \"{}\" was {}; expected {}",
                                          called(frame, walker), map_.signal(light).id, name(shown),
                                          name(*wanted_.while_light)));
  }

  Verdict never_crossed(const Frame& last) const {
    if (walkers_.is_all()) return failed(moment_of(last), "no walker crossed a road");
    const ActorId walker = walkers_.ids().front();
    const bool on_road = tracks_[index_of(walker)].was_on_road;
    return failed(moment_of(last, walker),
                  fmt::format("{} never crossed a road; it ended {}at {}", called(last, walker),
                              on_road ? "on one, " : "", coordinates(last.state(walker).pose.position.xy())));
  }

  Crosses wanted_;
  const Map& map_;
  Subjects walkers_;
  std::vector<std::vector<Vec2>> outlines_;
  std::vector<const SignalLine*> light_lines_;

  std::vector<Track> tracks_;  ///< By ActorId.
  std::vector<LightState> lights_before_;
  std::size_t crossings_ = 0;
  double furthest_ = 0;  ///< From a crosswalk, while on the road.
  bool met_a_light_ = false;
  bool met_a_far_light_ = false;
  std::optional<Verdict> failure_;
  std::optional<Verdict> far_light_failure_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Crosses& crosses, const OracleContext& context) {
  if (crosses.while_light) require(context, &TraceChannels::lights, "crosses with while_light");
  if (!(crosses.tolerance >= 0)) throw InputError("the tolerance of crosses cannot be negative");
  return std::make_unique<CrossesRoad>(crosses, context.town.map());
}

}  // namespace roadtest
