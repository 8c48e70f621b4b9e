#include "trace_guards.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "expectation_wrapper.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/model/lane_tracker.hpp"

namespace roadtest::dsl {
namespace {

/// A point is off the map beyond these distances from the nearest lane, in metres: in plan, and in height.
constexpr double off_map_distance = 20;
constexpr double off_map_height = 5;

bool is_off_map(const Map& map, Vec3 point) {
  std::optional<LanePosition> lane = map.nearest(point, LaneTypes::all());
  if (!lane) return true;
  if (may_lack_height(point)) {
    point.z = lane->centre.z;
    lane = map.nearest(point, LaneTypes::all());
  }
  return distance(lane->centre.xy(), point.xy()) > off_map_distance ||
         std::abs(lane->centre.z - point.z) > off_map_height;
}

/// Counts how often one actor, or a group of them, is off the map.
struct MapFit {
  void add(const Map& map, Vec3 point) {
    const bool off = is_off_map(map, point);
    if (samples++ == 0) starts_off = off;
    if (!off) return;
    if (samples_off++ == 0) first_off = point;
    if (!is_off_map(map, {point.x, -point.y, point.z})) ++samples_mirrored;
  }

  int samples = 0;
  int samples_off = 0;
  int samples_mirrored = 0;  ///< Those of `samples_off` that are on the map once y is negated.
  bool starts_off = false;
  Vec3 first_off;
  double next_time = -infinity;
};

void require_actor(const Frame& last, const std::string& name) {
  if (last.find(name)) return;
  std::vector<std::string> known;
  for (const auto key : {&ActorInfo::role, &ActorInfo::name}) {
    for (const ActorInfo& info : last.actor_info) {
      if (!(info.*key).empty() && std::ranges::find(known, info.*key) == known.end())
        known.push_back(info.*key);
    }
  }
  throw InputError(fmt::format("the trace has no actor \"{}\"{}", name, suggestion(name, known)));
}

class GuardedExpectation final : public CopyableExpectation<GuardedExpectation, ExpectationWrapper> {
 public:
  /// `map` is null for an expectation that uses none.
  GuardedExpectation(std::unique_ptr<Expectation> inner, std::vector<std::string> actors, const Map* map)
      : CopyableExpectation(std::move(inner)), actors_(std::move(actors)), map_(map) {
    judges_all_ = std::erase(actors_, "all") > 0;
  }

  void observe(const FrameContext& now) override {
    ExpectationWrapper::observe(now);
    if (map_ != nullptr) sample_positions(now.frame);
  }

  Verdict conclude(const FrameContext& end) override {
    for (const std::string& name : actors_) require_actor(end.frame, name);
    Verdict verdict = ExpectationWrapper::conclude(end);
    // A rule for vehicles skips walkers, so they count only if no vehicle was named. `all` is taken as a
    // group, since one parked car beside the roads does not show a wrong map.
    const ActorKind kind = has_vehicle_ ? ActorKind::vehicle : ActorKind::walker;
    require_on_map(has_vehicle_ ? all_vehicles_ : all_walkers_, "the actors are", verdict);
    for (std::size_t i = 0; i < fits_.size(); ++i) {
      const ActorInfo& info = end.frame.actor_info[i];
      if (info.kind == kind) require_on_map(fits_[i], fmt::format("\"{}\" is", info.name), verdict);
    }
    return verdict;
  }

 private:
  void sample_positions(const Frame& frame) {
    constexpr double interval = 0.5;
    fits_.resize(frame.actors.size());
    for (std::size_t i = 0; i < fits_.size(); ++i) {
      const ActorInfo& info = frame.actor_info[i];
      if (!frame.actors[i].present || info.kind == ActorKind::prop || frame.time < fits_[i].next_time)
        continue;
      fits_[i].next_time = frame.time + interval;
      if (!judges_all_ && !is_named_by(actors_, info)) continue;
      const bool is_vehicle = info.kind == ActorKind::vehicle;
      has_vehicle_ = has_vehicle_ || is_vehicle;
      MapFit& group = is_vehicle ? all_vehicles_ : all_walkers_;
      (judges_all_ ? group : fits_[i]).add(*map_, frame.actors[i].pose.position);
    }
  }

  /// An actor that starts on the map and breaks the rule by leaving it keeps its failure.
  void require_on_map(const MapFit& fit, std::string_view subject, const Verdict& verdict) const {
    const bool drove_off = !fit.starts_off && !verdict.passed && !verdict.untested;
    const bool fits_mirrored = 10 * fit.samples_mirrored >= 9 * fit.samples_off;
    if (2 * fit.samples_off <= fit.samples || drove_off) return;
    throw InputError(
        fmt::format("{} mostly far from every lane of the map {}, first at ({:.1f}, {:.1f}, {:.1f}): {}",
                    subject, map_->name(), fit.first_off.x, fit.first_off.y, fit.first_off.z,
                    fits_mirrored ? "is y mirrored? In CARLA's frame it is minus OpenDRIVE's y"
                                  : "is this the trace's map, and are its x, y and z in that map's frame?"));
  }

  std::vector<std::string> actors_;
  const Map* map_;
  bool judges_all_ = false;
  std::vector<MapFit> fits_;  ///< By ActorId.
  MapFit all_vehicles_;
  MapFit all_walkers_;
  bool has_vehicle_ = false;
};

/// True if an expectation that can be made in this context cannot be made without its map.
bool uses_map(const ExpectationFactory& make, const OracleContext& context) {
  try {
    make({.town = TraceTown(std::string()), .channels = context.channels});
    return false;
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace

void guard_against_wrong_trace(Check& check) {
  check.make = [make = std::move(check.make), actors = check.judged_actors](const OracleContext& context) {
    std::unique_ptr<Expectation> inner = make(context);
    const Map* map = uses_map(make, context) ? &context.town.map() : nullptr;
    return std::make_unique<GuardedExpectation>(std::move(inner), actors, map);
  };
}

}  // namespace roadtest::dsl
