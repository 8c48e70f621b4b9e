#include "roadtest/suites/corl.hpp"

#include <fmt/core.h>

#include "background.hpp"
#include "corl_routes.hpp"
#include "roadtest/dsl/compose.hpp"

namespace roadtest {
namespace {

constexpr std::size_t episodes_per_task = 25;
constexpr double goal_radius = 2;
/// The agent is sent this much further, since CARLA's own stop up to 4 m short.
constexpr double past_the_goal = 5;
constexpr double budget_speed = from_kmh(10);
constexpr double extra_time = 10;

constexpr std::string_view corl_outline = R"(tags: [{task}]
duration: {time:.2f} s
{background}actors:
  ego:
    at: {from}
    agent: {{type: autopilot, to: {to}}}
expect:
  - arrives: {{actor: ego, within: {time:.2f} s, radius: {radius} m, to: {{x: {x:.3f}, y: {y:.3f}, z: {z:.3f}}}}}
)";

CorlEpisode episode_of(std::string title, const std::shared_ptr<const Town>& town, CorlTask task,
                       const Route& route, const BenchmarkOptions& options) {
  using fmt::arg;
  const Map& map = town->map();
  const Vec3 goal = map.pose(route.to).position;
  const double time = length(route) / budget_speed + extra_time;
  const std::string keys = fmt::format(
      corl_outline, arg("task", name(task)), arg("time", time), arg("radius", goal_radius),
      arg("background", task == CorlTask::navigation_dynamic ? background_of(title, *town, options) : ""),
      arg("from", yaml_place(map, route.from)),
      arg("to", yaml_place(map, map.next(route.to, past_the_goal).front())), arg("x", goal.x),
      arg("y", goal.y), arg("z", goal.z));
  return {{std::move(title), town, keys}, task, goal, length(route), time};
}

class CorlObserver final : public Observer {
 public:
  CorlObserver(const CorlEpisode& episode, CorlResult& result)
      : goal_(episode.goal), referee_(episode.town->map(), "ego"), result_(result) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (is_there_) return;
    referee_.observe(frame);
    if (!ego_) ego_ = frame.find("ego");
    is_there_ = distance(frame.state(*ego_).pose.position, goal_) < goal_radius;
    result_.time = frame.time;
  }

  void finish(const CaseResult& result) override {
    result_.success = result.status() == CaseStatus::passed;
    result_.agent_failed = result.outcomes.front().kind == "agent";
    result_.driven = referee_.driven();
    result_.infractions.assign(referee_.infractions().begin(), referee_.infractions().end());
  }

 private:
  Vec3 goal_;
  CorlReferee referee_;
  CorlResult& result_;
  std::optional<ActorId> ego_;
  bool is_there_ = false;
};

}  // namespace

std::string_view name(CorlTask task) {
  return std::array{"straight", "one_turn", "navigation", "navigation_dynamic"}.at(index_of(task));
}

std::vector<CorlEpisode> corl_episodes(const std::shared_ptr<const Town>& town, CorlTask task,
                                       const BenchmarkOptions& options) {
  std::vector<CorlEpisode> episodes;
  for (const Route& route : draw_routes(*town, task, episodes_per_task)) {
    std::string title = fmt::format("{}/{}/{}", town->map().name(), name(task), episodes.size() + 1);
    episodes.push_back(episode_of(std::move(title), town, task, route, options));
  }
  return episodes;
}

std::unique_ptr<Observer> referee(const CorlEpisode& episode, CorlResult& result) {
  return std::make_unique<CorlObserver>(episode, result);
}

}  // namespace roadtest
