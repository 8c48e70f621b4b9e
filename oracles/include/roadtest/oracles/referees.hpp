#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/model/expectation.hpp"

/// The judges of CARLA's driving benchmarks. An expectation stops at the first fault; a referee counts them.
namespace roadtest {

/// Counts the CoRL 2017 paper's five kinds of infraction, and the distance driven. Being on the wrong surface
/// takes more than 30 % of the footprint, and a violation that goes on counts again every 2 s.
class CorlReferee {
 public:
  /// The map must outlive it.
  CorlReferee(const Map& map, std::string vehicle);
  ~CorlReferee();
  CorlReferee(const CorlReferee&) = delete;
  CorlReferee& operator=(const CorlReferee&) = delete;

  void observe(const Frame& frame);

  double driven() const { return driven_; }
  std::span<const Infraction> infractions() const { return infractions_; }

 private:
  struct State;

  void count(Infraction infraction);

  std::unique_ptr<State> state_;
  double driven_ = 0;
  std::vector<Infraction> infractions_;
};

/// A version of the CARLA Leaderboard's rules.
enum class LeaderboardRules : std::uint8_t { v1_0, v2_0, v2_1 };

/// `1.0`, `2.0` or `2.1`.
std::string_view name(LeaderboardRules rules);

/// The most time that a route can take under these rules. From 2.0 on, a vehicle earns it as it goes.
double longest_time(const Map& map, std::span<const RoutePoint> route, LeaderboardRules rules);

/// Scores one vehicle's drive along a route as the Leaderboard does.
class RouteReferee {
 public:
  /// The map must outlive it. Throws InputError for a route of no length.
  RouteReferee(const Map& map, const std::string& vehicle, std::span<const RoutePoint> route,
               LeaderboardRules rules);
  ~RouteReferee();
  RouteReferee(const RouteReferee& other);
  RouteReferee& operator=(const RouteReferee& other);

  /// Frames after the route's end are ignored.
  void observe(const Frame& frame);
  bool has_ended() const;
  /// A run that is over before the route is, because its agent gave up, counts as blocked.
  RouteScore conclude();

 private:
  class Drive;

  ValuePtr<Drive> drive_;
};

/// The route that this vehicle found in this Frame, or null.
const Route* route_found(const Frame& frame, std::string_view vehicle);

/// It scores enough along the first route that it finds. The check ends with that route.
struct Scores {
  std::string actor;
  double at_least = 100;
  LeaderboardRules rules = LeaderboardRules::v2_0;
};

std::unique_ptr<Expectation> expect(const Scores& options, const OracleContext& context);

}  // namespace roadtest
