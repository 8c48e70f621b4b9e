#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "actor_selection.hpp"
#include "crosswalk_outlines.hpp"
#include "line_detector.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A light governs a walker who crosses its lane from `before_line` metres before the stop line to
/// `past_line` after.
constexpr double before_line = 5;
constexpr double past_line = 10;
/// The widest median, in metres. A walker this near the roadway and on no sidewalk is still crossing.
constexpr double widest_median = 6;

/// The unit vector from a lane's centre toward a point beside it.
Vec2 outward(const LanePosition& lane, Vec2 point) {
  return right_of(lane.forward) * (cross(lane.forward, point - lane.centre.xy()) < 0 ? -1 : 1);
}

/// A walker's time on the roadway, from stepping off the kerb.
struct RoadVisit {
  bool under_way = false;
  Moment start;
  RoadId road{};
  std::vector<LightState> lights_before;  ///< The lights in the last Frame on the kerb.
  std::vector<LightState> lights_after;   ///< The lights in the first Frame on the roadway.
  Vec2 last_on_road;
  std::optional<Vec2> entry_direction;  ///< A unit vector across the first driving lane entered.
  LanePosition last_lane;               ///< The latest position on a driving lane.
  bool counted = false;

  /// True if a walker who left the roadway at `here` reached the far side, and did not turn back.
  bool is_across(Vec2 here) const {
    constexpr double narrowest_road = 2;
    return entry_direction && dot(*entry_direction, outward(last_lane, here)) > -0.5 &&
           dot(here - start.position->xy(), *entry_direction) > narrowest_road;
  }
};

struct WalkerState {
  std::optional<Vec3> last;
  bool was_on_road = false;
  RoadVisit visit;
};

class CrossingOracle final : public CopyableExpectation<CrossingOracle> {
 public:
  CrossingOracle(const Crosses& options, const TownView& town)
      : options_(options),
        map_(town.map()),
        walkers_(options.actor, {ActorKind::walker}),
        crosswalks_(town.derived<CrosswalkOutlines>()),
        light_lines_(signal_lines_of(town, SignalKind::light).lines) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    states_.resize(frame.actor_info.size());
    for (const ActorId walker : walkers_.update(frame)) {
      if (!failure_ && frame.state(walker).present) follow(frame, walker);
    }
    if (options_.while_light) lights_before_ = frame.lights;
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (walkers_.empty()) return walkers_.never_appeared(last);
    if (failure_) return *failure_;
    if (crossings_ == 0) return never_crossed(last);
    if (options_.while_light && !met_a_light_) {
      if (far_light_failure_) return *far_light_failure_;
      if (!met_a_far_light_) return untested(last, "no light governs any road that was crossed");
    }
    std::string message =
        fmt::format("{} made {}", walkers_.description(last), counted(crossings_, "crossing"));
    if (options_.only_at_crosswalk) message += fmt::format(", within {} of a crosswalk", metres(furthest_));
    if (options_.while_light) message += fmt::format(", stepping off on {}", name(*options_.while_light));
    return passed(message, options_.only_at_crosswalk ? options_.tolerance - furthest_ : infinity);
  }

 private:
  void follow(const Frame& frame, ActorId walker) {
    WalkerState& walker_state = states_[index_of(walker)];
    RoadVisit& visit = walker_state.visit;
    const Vec3 here = frame.state(walker).pose.position;
    if (walker_state.last == here) return;
    const bool on_sidewalk = map_.lane_under(here, {LaneType::sidewalk}).has_value();
    const auto roadway = on_sidewalk ? std::nullopt : map_.lane_under(here, roadway_lanes);

    if (roadway && options_.only_at_crosswalk) check_crosswalk(frame, walker);
    if (roadway && !visit.under_way && walker_state.last && !walker_state.was_on_road)
      step_off(frame, walker, *roadway);
    if (visit.under_way) {
      if (options_.while_light) check_lights(frame, walker, {walker_state.last->xy(), here.xy()});
      if (roadway) {
        cross_lanes(visit, walker_state.last->xy(), here);
      } else {
        if (!visit.counted && visit.is_across(here.xy())) count_crossing(frame, walker);
        visit.under_way = !on_sidewalk && distance(here.xy(), visit.last_on_road) < widest_median;
      }
    }
    walker_state.last = here;
    walker_state.was_on_road = roadway.has_value();
  }

  void step_off(const Frame& frame, ActorId walker, const LanePosition& roadway) {
    RoadVisit& visit = states_[index_of(walker)].visit;
    visit.under_way = true;
    visit.start = moment_of(frame, walker);
    visit.road = map_.lane(roadway.waypoint.lane).road;
    visit.lights_before = lights_before_;
    if (options_.while_light) visit.lights_after = frame.lights;
    visit.entry_direction.reset();
    visit.counted = false;
  }

  void cross_lanes(RoadVisit& visit, Vec2 before, Vec3 here) const {
    visit.last_on_road = here.xy();
    auto lane = map_.lane_under(here, driving_lanes);
    if (!lane) lane = map_.lane_under(here, {LaneType::bidirectional});
    if (!lane) return;
    if (!visit.entry_direction) visit.entry_direction = -outward(*lane, before);
    visit.last_lane = *lane;
  }

  void count_crossing(const Frame& frame, ActorId walker) {
    states_[index_of(walker)].visit.counted = true;
    ++crossings_;
    if (options_.while_light) check_far_light(frame, walker);
  }

  void check_crosswalk(const Frame& frame, ActorId walker) {
    const Vec2 here = frame.state(walker).pose.position.xy();
    const double away = crosswalks_.distance_to_nearest(here);
    furthest_ = std::max(furthest_, away);
    if (away <= options_.tolerance) return;
    const std::string how_far = map_.crosswalks().empty()
                                    ? "and the map has no crosswalk"
                                    : fmt::format("{} from the nearest crosswalk; expected at most {}",
                                                  metres(away), metres(options_.tolerance));
    failure_ = failed(
        moment_of(frame, walker),
        fmt::format("{} was on the road at {}, {}", subject_name(frame, walker), coordinates(here), how_far),
        options_.tolerance - away);
  }

  void check_lights(const Frame& frame, ActorId walker, const Segment& step) {
    constexpr double other_level = 3;
    for (const SignalLine* line : light_lines_) {
      const Vec2 centre = line->centre.xy();
      if (!crossing(step, {centre - line->forward * before_line, centre + line->forward * past_line}))
        continue;
      if (std::abs(line->centre.z - frame.state(walker).pose.position.z) > other_level) continue;
      met_a_light_ = true;
      if (!failure_) failure_ = judge_light(frame, walker, line->signal);
    }
  }

  /// Checks the nearest light on the same road, as a fallback for a run in which no crossing was at a light.
  void check_far_light(const Frame& frame, ActorId walker) {
    const RoadVisit& visit = states_[index_of(walker)].visit;
    const auto away = [&](const SignalLine* line) {
      return map_.lane(line->at.lane).road == visit.road ? distance(line->centre, *visit.start.position)
                                                         : infinity;
    };
    const auto nearest = std::ranges::min_element(light_lines_, {}, away);
    if (nearest == light_lines_.end() || away(*nearest) == infinity) return;
    met_a_far_light_ = true;
    if (!far_light_failure_) far_light_failure_ = judge_light(frame, walker, (*nearest)->signal);
  }

  /// Checks the light's state when the walker left the kerb. That happened between two Frames, so the
  /// required state may be in either.
  std::optional<Verdict> judge_light(const Frame& frame, ActorId walker, SignalId light) const {
    const RoadVisit& visit = states_[index_of(walker)].visit;
    const auto state_in = [&](const std::vector<LightState>& lights) {
      return index_of(light) < lights.size() ? lights[index_of(light)] : LightState::off;
    };
    const LightState shown = state_in(visit.lights_after);
    if (shown == options_.while_light || state_in(visit.lights_before) == options_.while_light)
      return std::nullopt;
    return failed(visit.start, fmt::format("{} stepped off the kerb while light \"{}\" was {}; expected {}",
                                           subject_name(frame, walker), map_.signal(light).id, name(shown),
                                           name(*options_.while_light)));
  }

  Verdict never_crossed(const Frame& last) const {
    if (walkers_.is_all()) return failed(moment_of(last), "no walker crossed a road");
    const ActorId walker = walkers_.ids().front();
    const bool on_road = states_[index_of(walker)].was_on_road;
    return failed(moment_of(last, walker),
                  fmt::format("{} never crossed a road; it ended {}at {}", subject_name(last, walker),
                              on_road ? "on one, " : "", coordinates(last.state(walker).pose.position.xy())));
  }

  Crosses options_;
  const Map& map_;
  ActorSelection walkers_;
  const CrosswalkOutlines& crosswalks_;
  std::span<const SignalLine* const> light_lines_;

  std::vector<WalkerState> states_;  ///< By ActorId.
  std::vector<LightState> lights_before_;
  std::size_t crossings_ = 0;
  double furthest_ = 0;  ///< The greatest distance from a crosswalk while on the roadway.
  bool met_a_light_ = false;
  bool met_a_far_light_ = false;
  std::optional<Verdict> failure_;
  std::optional<Verdict> far_light_failure_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Crosses& crosses, const OracleContext& context) {
  if (crosses.while_light) require(context, &TraceChannels::lights, "crosses with while_light");
  if (!(crosses.tolerance >= 0)) throw InputError("the tolerance of crosses cannot be negative");
  return std::make_unique<CrossingOracle>(crosses, context.town);
}

}  // namespace roadtest
