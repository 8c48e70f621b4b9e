#include "roadtest/agents/autopilot.hpp"

#include "autopilot/driver.hpp"

namespace roadtest {

Autopilot::Autopilot(World& world, const AgentContext& context, Traffic& traffic,
                     const AutopilotOptions& options)
    : driver_(std::make_unique<autopilot::Driver>(world, context, traffic.scene(), options)) {}

Autopilot::~Autopilot() = default;

Control Autopilot::run_step(World& world) { return driver_->step(world); }
void Autopilot::set_destination(World& world, Waypoint goal) { driver_->set_destination(world, goal); }
void Autopilot::set_route(World& world, const Route& route) { driver_->set_route(world, route); }
void Autopilot::set_speed(double speed) { driver_->set_speed(speed); }
void Autopilot::set_options(const AutopilotOptions& options) { driver_->set_options(options); }
bool Autopilot::has_lane_on(const World& world, Side side) { return driver_->has_lane_on(world, side); }
void Autopilot::change_lane(World& world, const LaneChange& change) { driver_->change_lane(world, change); }
bool Autopilot::done() const { return driver_->done(); }

TrafficMap::TrafficMap(const Map& map) : network_(std::make_shared<autopilot::Network>(map)) {}

Traffic::Traffic(const TrafficMap& map) : scene_(std::make_unique<autopilot::Scene>(map.network())) {}
Traffic::~Traffic() = default;
Traffic::Traffic(Traffic&&) noexcept = default;
Traffic& Traffic::operator=(Traffic&&) noexcept = default;

void Traffic::update(const World& world) { scene_->update(world); }

}  // namespace roadtest
