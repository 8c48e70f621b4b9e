// The figures are those of the leaderboard-1.0, -2.0 and -2.1 branches of carla-simulator/leaderboard
// (route_scenario.py, statistics_manager.py) and of scenario_runner (atomic_criteria.py, timer.py).

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "infractions.hpp"
#include "line_rules.hpp"
#include "verdicts.hpp"

namespace roadtest {
namespace {

struct Cost {
  InfractionKind kind;
  double factor;       ///< In 1.0 and 2.0.
  double coefficient;  ///< In 2.1, where the penalty is 1 / (1 + their sum).
};
constexpr std::array costs{
    Cost{InfractionKind::walker_collision, 0.50, 1.0}, Cost{InfractionKind::vehicle_collision, 0.60, 0.7},
    Cost{InfractionKind::static_collision, 0.65, 0.6}, Cost{InfractionKind::red_light, 0.70, 0.4},
    Cost{InfractionKind::stop_sign, 0.80, 0.25}};

/// What differs between 1.0 and the later versions.
struct Leniency {
  double beyond_lane;  ///< How far the origin may be outside a driving or parking lane.
  double same_place;   ///< Collisions within this of each other are one.
  double blame_speed;  ///< A vehicle that is slower is not at fault in a collision.
};
constexpr Leniency first_leniency{.beyond_lane = 1.3, .same_place = 3, .blame_speed = 0};
constexpr Leniency later_leniency{.beyond_lane = 0.5, .same_place = 5, .blame_speed = 0.1};

constexpr double forgotten_beyond = 5;  ///< Metres from a collision.
constexpr double same_body_time = 5;
constexpr double wrong_way_alignment = -0.5;  ///< The cosine of 120 degrees.
constexpr double blocked_speed = 0.1;
constexpr double blocked_time = 180;
constexpr double max_deviation = 30;
constexpr double max_share_astray = 0.3;  ///< Of the route, at more than half that deviation.
constexpr double completed_share = 0.99;
constexpr double completed_within = 10;
/// An agent's own test for being done allows this much, which is over 1 % of a very short route.
constexpr double goal_radius = 1;
/// Progress is looked for this far ahead, so a route that comes back to a place is not cut short there.
constexpr double progress_window = 10;

/// A point of the route.
struct Station {
  Vec2 point;
  double distance = 0;
  double time_allowed = 0;  ///< For a vehicle that has come so far.
};

std::vector<Station> stations_of(const Map& map, std::span<const RoutePoint> route, LeaderboardRules rules) {
  constexpr double first_seconds_per_metre = 0.8;
  constexpr double first_extra_time = 5;
  constexpr double later_least_time = 300;
  constexpr double later_share_of_limit = 0.1;
  constexpr double default_limit = from_kmh(30);

  std::vector<Station> stations;
  Station station{.point = {}, .time_allowed = later_least_time};
  for (std::size_t i = 0; i < route.size(); ++i) {
    const double step = i == 0 ? 0 : distance(route[i - 1].pose.position, route[i].pose.position);
    const double record = map.speed_record(route[i].waypoint).value_or(0);
    station.point = route[i].pose.position.xy();
    station.distance += step;
    station.time_allowed += step / (later_share_of_limit * (record > 0 ? record : default_limit));
    stations.push_back(station);
  }
  if (station.distance == 0) throw InputError("the route has no length");
  if (rules == LeaderboardRules::v1_0) {
    const double whole =
        std::floor(first_seconds_per_metre * station.distance + first_extra_time + time_slack);
    for (Station& each : stations) each.time_allowed = whole;
  }
  return stations;
}

double penalty_of(std::span<const Infraction> infractions, LeaderboardRules rules) {
  double product = 1;
  double sum = 0;
  for (const Infraction& infraction : infractions) {
    const Cost& cost = *std::ranges::find(costs, infraction.kind, &Cost::kind);
    product *= cost.factor;
    sum += cost.coefficient;
  }
  return rules == LeaderboardRules::v2_1 ? 1 / (1 + sum) : product;
}

}  // namespace

class RouteReferee::Drive {
 public:
  Drive(const Map& map, const std::string& vehicle, std::span<const RoutePoint> route, LeaderboardRules rules)
      : map_(&map),
        rules_(rules),
        leniency_(rules == LeaderboardRules::v1_0 ? first_leniency : later_leniency),
        stations_(stations_of(map, route, rules)),
        vehicle_(vehicle, {ActorKind::vehicle}),
        lights_({vehicle}, map, Probe::tail),
        stop_signs_({vehicle}, map) {
    lights_.count_every_offence();
    stop_signs_.count_every_offence();
  }

  bool has_ended() const { return ending_.has_value(); }

  void observe(const Frame& frame) {
    if (ending_ || vehicle_.update(frame).empty()) return;
    const ActorId vehicle = vehicle_.ids().front();
    const ActorState& state = frame.state(vehicle);
    lights_.observe({frame});
    stop_signs_.observe({frame});
    count_collisions(frame, vehicle);
    const double deviation = advance(state);
    speed_before_ = ground_speed(state);
    if (speed_before_ >= blocked_speed) moved_at_ = frame.time;
    ending_ = ending_at(frame.time, state.pose.position.xy(), deviation);
    score_.end = moment_of(frame, vehicle);
    if (!ending_) return;
    lights_.conclude({frame});
    stop_signs_.conclude({frame});
  }

  RouteScore conclude() {
    add_offences(lights_, InfractionKind::red_light);
    add_offences(stop_signs_, InfractionKind::stop_sign);
    std::ranges::stable_sort(score_.infractions, {}, [](const Infraction& one) { return one.moment.tick; });
    score_.ending = ending_.value_or(RouteEnding::blocked);
    score_.completion = score_.ending == RouteEnding::completed ? 100 : 100 * progress_ / length();
    score_.outside_share = progress_ > 0 ? std::min(1.0, score_.outside_lanes / progress_) : 0;
    score_.penalty = penalty_of(score_.infractions, rules_) * (1 - score_.outside_share);
    return score_;
  }

 private:
  double length() const { return stations_.back().distance; }

  /// Moves the progress on to the nearest point of the route just ahead, and returns the distance to that.
  double advance(const ActorState& state) {
    const Vec2 position = state.pose.position.xy();
    const double window_end =
        progress_ + progress_window + distance(position, position_before_.value_or(position));
    position_before_ = position;
    double deviation = infinity;
    double reached = progress_;
    for (std::size_t i = passed_; i + 1 < stations_.size() && stations_[i].distance <= window_end; ++i) {
      const Segment chord{stations_[i].point, stations_[i + 1].point};
      const double away = distance(chord, position);
      if (away >= deviation) continue;
      deviation = away;
      reached =
          std::lerp(stations_[i].distance, stations_[i + 1].distance, nearest_fraction(chord, position));
    }
    const double gain = reached - progress_;
    if (gain <= 0) return deviation;
    progress_ = reached;
    while (passed_ + 2 < stations_.size() && stations_[passed_ + 1].distance <= progress_) ++passed_;
    if (deviation >= max_deviation / 2) astray_ += gain;
    if (is_outside_lanes(state)) score_.outside_lanes += gain;
    return deviation;
  }

  bool is_outside_lanes(const ActorState& state) const {
    const Vec3 position = state.pose.position;
    const auto is_near = [&](const std::optional<LanePosition>& lane) {
      return lane && distance(lane->centre, position) <= lane->width / 2 + leniency_.beyond_lane;
    };
    const std::optional<LanePosition> lane = map_->nearest(position);
    if (!is_near(lane) && !is_near(map_->nearest(position, {LaneType::parking}))) return true;
    return lane && !map_->lane(lane->waypoint.lane).junction &&
           dot(lane->forward, state.forward) < wrong_way_alignment;
  }

  void count_collisions(const Frame& frame, ActorId vehicle) {
    const Vec3 position = frame.state(vehicle).pose.position;
    std::erase_if(hit_at_, [&](Vec3 place) { return distance(place, position) > forgotten_beyond; });
    for (const Event& event : frame.events) {
      const auto other = collision_partner(event, vehicle);
      if (!other || speed_before_ < leniency_.blame_speed) continue;
      if (*other && *other == last_hit_ && frame.time <= last_hit_time_ + same_body_time) continue;
      const auto is_same_place = [&](Vec3 place) {
        return distance(place, position) <= leniency_.same_place;
      };
      if (std::ranges::any_of(hit_at_, is_same_place)) continue;
      hit_at_.push_back(position);
      if (*other) last_hit_ = *other;
      last_hit_time_ = frame.time;
      score_.infractions.push_back(collision_with(frame, vehicle, *other));
    }
  }

  std::optional<RouteEnding> ending_at(double time, Vec2 position, double deviation) const {
    const bool is_nearly_through = progress_ > std::min(completed_share * length(), length() - goal_radius);
    if (is_nearly_through && distance(position, stations_.back().point) < completed_within)
      return RouteEnding::completed;
    if (deviation >= max_deviation || astray_ > max_share_astray * length()) return RouteEnding::deviated;
    if (time - moved_at_ >= blocked_time - time_slack) return RouteEnding::blocked;
    if (time >= stations_[passed_].time_allowed - time_slack) return RouteEnding::timed_out;
    return std::nullopt;
  }

  void add_offences(const LineRule& rule, InfractionKind kind) {
    for (const Offence& offence : rule.offences())
      score_.infractions.push_back({kind, *offence.verdict.moment, map_->signal(offence.signal).id});
  }

  const Map* map_;
  LeaderboardRules rules_;
  Leniency leniency_;
  std::vector<Station> stations_;
  Subjects vehicle_;
  LightRule lights_;
  StopSignRule stop_signs_;

  std::size_t passed_ = 0;  ///< The last station at or before the progress.
  double progress_ = 0;
  double astray_ = 0;
  std::optional<Vec2> position_before_;
  double speed_before_ = 0;
  double moved_at_ = 0;

  std::vector<Vec3> hit_at_;
  std::optional<ActorId> last_hit_;
  double last_hit_time_ = 0;

  std::optional<RouteEnding> ending_;
  RouteScore score_;
};

double longest_time(const Map& map, std::span<const RoutePoint> route, LeaderboardRules rules) {
  return stations_of(map, route, rules).back().time_allowed;
}

RouteReferee::RouteReferee(const Map& map, const std::string& vehicle, std::span<const RoutePoint> route,
                           LeaderboardRules rules)
    : drive_(std::make_unique<Drive>(map, vehicle, route, rules)) {}

RouteReferee::~RouteReferee() = default;
RouteReferee::RouteReferee(const RouteReferee& other) = default;
RouteReferee& RouteReferee::operator=(const RouteReferee& other) = default;

void RouteReferee::observe(const Frame& frame) { drive_->observe(frame); }
bool RouteReferee::has_ended() const { return drive_->has_ended(); }
RouteScore RouteReferee::conclude() { return drive_->conclude(); }

}  // namespace roadtest
