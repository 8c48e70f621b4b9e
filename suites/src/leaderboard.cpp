#include "roadtest/suites/leaderboard.hpp"

#include <chrono>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "background.hpp"
#include "hazards.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/compose.hpp"

namespace roadtest {
namespace {

constexpr std::string_view outline = R"(duration: {duration:.0f} s
{background}actors:
  ego:
    at: {from}
    agent:
      type: autopilot
      via:
{via}      to: {to}
{events}expect:
  - scores: {{actor: ego, rules: "{rules}"}}
)";

std::string hazard_event(std::size_t index) { return fmt::format("hazard_{}", index + 1); }

/// An agent with nothing to pass on its way would plan a route of its own.
std::string via_of(const Course& course, const Map& map) {
  std::vector<Waypoint> stops(course.stops.begin() + 1, course.stops.end() - 1);
  if (stops.empty()) stops.push_back(course.stops.back());
  std::string yaml;
  for (const Waypoint& stop : stops) yaml += fmt::format("        - {}\n", yaml_place(map, stop));
  return yaml;
}

std::string stage_hazards(const ListedRoute& route, const Course& course, RouteEpisode& episode) {
  std::string events;
  std::string left_out;
  for (const Hazard& hazard : route.hazards) {
    HazardFate fate{hazard.name, hazard.type};
    try {
      events += events_for(hazard, hazard_event(episode.hazards.size()), course, episode.town->map());
    } catch (const InputError& error) {
      fate.left_out = error.diagnostic().message;
      left_out += fmt::format("Left out {}: {}. ", fate.name, fate.left_out);
    }
    episode.hazards.push_back(std::move(fate));
  }
  return (left_out.empty() ? "" : "description: " + yaml_text(trimmed(left_out)) + "\n") +
         (events.empty() ? "" : "events:\n" + events);
}

RouteEpisode stage(const ListedRoute& route, TownCache& towns, const BenchmarkOptions& options,
                   LeaderboardRules rules) {
  if (route.fault) throw InputError(*route.fault);
  RouteEpisode episode{{route.name(), towns.find(route.town)}, route.id, route.map(), rules};
  const Map& map = episode.town->map();
  const Course course = join(route.key_points, *episode.town);
  // The referee ends the run; this only has to come later.
  const double duration = std::ceil(longest_time(map, course.points, rules)) + 10;
  episode.length = course.distances.back();
  using fmt::arg;
  episode.keys = fmt::format(outline, arg("duration", duration),
                             arg("background", background_of(episode.name, *episode.town, options)),
                             arg("from", yaml_place(map, course.stops.front())),
                             arg("via", via_of(course, map)), arg("to", yaml_place(map, course.stops.back())),
                             arg("events", stage_hazards(route, course, episode)), arg("rules", name(rules)));
  return episode;
}

class RouteObserver final : public Observer {
 public:
  RouteObserver(const RouteEpisode& episode, RouteResult& result) : episode_(episode), result_(result) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (const Route* route = referee_ ? nullptr : route_found(frame, "ego"))
      referee_.emplace(*episode_.town, "ego", route->points, episode_.rules);
    if (referee_) referee_->observe(frame);
    for (const Event& event : frame.events) {
      if (const auto* fired = std::get_if<Fired>(&event.what)) fired_.insert(fired->name);
    }
  }

  void finish(const CaseResult& result) override {
    result_.score = referee_ ? referee_->conclude() : RouteScore{.ending = RouteEnding::blocked};
    result_.agent_failed = result.outcomes.front().kind == "agent";
    result_.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
    result_.hazards = episode_.hazards;
    for (std::size_t i = 0; i < result_.hazards.size(); ++i) {
      std::string& left_out = result_.hazards[i].left_out;
      if (left_out.empty() && !fired_.contains(hazard_event(i)))
        left_out = why_unfired(hazard_event(i), result);
    }
  }

 private:
  static std::string why_unfired(const std::string& event, const CaseResult& result) {
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.verdict.message.starts_with('"' + event + '"')) return outcome.verdict.message;
    }
    return "the vehicle never came to its trigger point";
  }

  const RouteEpisode& episode_;
  RouteResult& result_;
  std::optional<RouteReferee> referee_;
  std::set<std::string> fired_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace

RouteEpisode route_episode(const ListedRoute& route, TownCache& towns, const BenchmarkOptions& options,
                           std::optional<LeaderboardRules> rules) {
  try {
    return with_source_location(route.source,
                                [&] { return stage(route, towns, options, rules.value_or(route.format)); });
  } catch (const InputError& error) {
    throw InputError(error.diagnostic().where,
                     fmt::format("route {}: {}", route.name(), error.diagnostic().message));
  }
}

std::unique_ptr<Observer> referee(const RouteEpisode& episode, RouteResult& result) {
  return std::make_unique<RouteObserver>(episode, result);
}

}  // namespace roadtest
