#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/agents/autopilot.hpp"
#include "roadtest/model/expectation.hpp"

namespace roadtest::test {

/// A world with autopilots in it, and the expectations that watch it. Link roadtest::agents.
class Stage {
 public:
  /// The town and the traffic map must outlive the stage.
  Stage(const TownView& town, const TrafficMap& traffic_map, double step = 0.05)
      : town_(town), traffic_map_(traffic_map), world_(town.map(), {.step = step}), traffic_(traffic_map) {}

  World& world() { return world_; }
  const ActorState& state(ActorId actor) const { return world_.frame().state(actor); }
  double time() const { return world_.frame().time; }

  ActorId spawn(std::string name, const Pose& pose, double speed = 0,
                std::string_view blueprint = "vehicle.lincoln.mkz") {
    return world_.spawn(std::move(name), find_blueprint(blueprint), pose, speed);
  }

  Autopilot& drive(ActorId vehicle, const AutopilotOptions& options = {}, std::uint64_t seed = 1) {
    const AgentSeat seat{
        .town = town_, .vehicle = vehicle, .random = Random::stream(seed, world_.frame().info(vehicle).name)};
    return *drivers_.emplace_back(vehicle, std::make_unique<Autopilot>(world_, seat, traffic_, options))
                .second;
  }

  void add_traffic(std::size_t count, std::uint64_t seed) {
    for (const Placement& car : place_traffic(traffic_map_, world_, count, Random::stream(seed, "traffic"))) {
      const std::string name = "car" + std::to_string(world_.frame().actors.size());
      drive(world_.spawn(name, *car.blueprint, car.pose), {}, seed);
    }
  }

  /// Call it before the first tick.
  template <class Options>
  void require(const Options& options) {
    expectations_.push_back(expect(options, Setting{.town = town_}));
  }

  void tick() {
    if (world_.frame().tick == 0) observe();
    traffic_.update(world_);
    for (const auto& [vehicle, driver] : drivers_) world_.apply_control(vehicle, driver->run_step(world_));
    world_.tick();
    observe();
  }

  /// Ticks until `over()` holds, for at most `seconds`. Returns whether it came to hold.
  template <class Over>
  bool run_until(double seconds, const Over& over) {
    for (const double end = time() + seconds; time() < end - 1e-9;) {
      tick();
      if (over()) return true;
    }
    return false;
  }

  void run(double seconds) {
    run_until(seconds, [] { return false; });
  }

  /// The messages of the expectations that failed, one to a line.
  std::string failures() {
    std::string all;
    for (const auto& expectation : expectations_) {
      const Verdict verdict = expectation->conclude(world_.frame());
      if (!verdict.passed) all += verdict.message + " at " + std::to_string(verdict.moment->time) + " s\n";
    }
    return all;
  }

 private:
  void observe() {
    for (const auto& expectation : expectations_) expectation->observe(world_.frame());
  }

  const TownView& town_;
  const TrafficMap& traffic_map_;
  World world_;
  Traffic traffic_;
  std::vector<std::pair<ActorId, std::unique_ptr<Autopilot>>> drivers_;
  std::vector<std::unique_ptr<Expectation>> expectations_;
};

}  // namespace roadtest::test
