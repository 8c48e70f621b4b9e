#include <algorithm>
#include <fstream>
#include <iostream>

#include <nlohmann/json.hpp>

#include "agents/course.hpp"
#include "roadtest/agents/basic_agent.hpp"
#include "roadtest/geometry/angle.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using Json = nlohmann::json;

Vec3 vector_of(const Json& list) { return {list[0], list[1], list[2]}; }

/// Reads a recorded pose. CARLA 0.9's pitch is positive uphill, the opposite of roadtest's.
Pose pose_of(const Json& list) { return {vector_of(list), from_degrees(list[3]), -from_degrees(list[4])}; }

PidGains gains_of(const Json& gains) { return {gains["K_P"], gains["K_I"], gains["K_D"], gains["dt"]}; }

ActorState state_of(const Json& step) {
  ActorState state;
  if (step.contains("velocity")) state.velocity = vector_of(step["velocity"]);
  if (step.contains("pose")) state.pose = pose_of(step["pose"]);
  state.forward = direction(state.pose.yaw);
  return state;
}

class ReferenceControllers : public NeedsReferenceData {
 protected:
  static constexpr double tolerance = 1e-5;

  static Json cases(const char* kind) {
    Json all = Json::parse(std::ifstream(reference_dir() / "reference/controllers.json"))[kind];
    EXPECT_FALSE(all.empty());
    return all;
  }
};

TEST_F(ReferenceControllers, Longitudinal) {
  for (const Json& sequence : cases("longitudinal")) {
    Pid pid(gains_of(sequence["gains"]));
    for (const Json& step : sequence["steps"]) {
      const double error = step["target_kmh"].get<double>() - to_kmh(state_of(step).speed());
      EXPECT_NEAR(pid.run_step(error), step["out"], tolerance) << sequence["name"];
    }
  }
}

TEST_F(ReferenceControllers, Lateral) {
  for (const Json& sequence : cases("lateral")) {
    Pid pid(gains_of(sequence["gains"]));
    for (const Json& step : sequence["steps"]) {
      const double error = heading_error(state_of(step), pose_of(step["target"]), sequence["offset"]);
      EXPECT_NEAR(pid.run_step(error), step["out"], tolerance) << sequence["name"];
    }
  }
}

TEST_F(ReferenceControllers, Vehicle) {
  for (const Json& sequence : cases("vehicle")) {
    VehicleController controller({.lateral = gains_of(sequence["lateral_gains"]),
                                  .longitudinal = gains_of(sequence["longitudinal_gains"]),
                                  .max_throttle = sequence["max_throttle"],
                                  .max_brake = sequence["max_brake"],
                                  .max_steering = sequence["max_steering"],
                                  .offset = sequence["offset"]},
                                 sequence["initial_steer"]);
    for (const Json& step : sequence["steps"]) {
      const Control control =
          controller.run_step(state_of(step), from_kmh(step["target_kmh"]), pose_of(step["target"]));
      EXPECT_NEAR(control.throttle, step["throttle"], tolerance) << sequence["name"];
      EXPECT_NEAR(control.brake, step["brake"], tolerance) << sequence["name"];
      EXPECT_NEAR(control.steer, step["steer"], tolerance) << sequence["name"];
    }
  }
}

TEST_F(ReferenceControllers, IsWithinDistance) {
  for (const Json& query : cases("is_within_distance")) {
    if (query["rounding_sensitive"]) continue;
    const Json& interval = query["angle_interval"];
    const AngleRange angles = interval.is_null()
                                  ? AngleRange{}
                                  : AngleRange{from_degrees(interval[0]), from_degrees(interval[1]), true};
    EXPECT_EQ(is_within_distance(vector_of(query["target"]), pose_of(query["reference"]),
                                 query["max_distance"], angles),
              query["result"].get<bool>())
        << query["name"];
  }
}

struct Outcome {
  bool arrived = false;
  double furthest = 0;  ///< The car's largest distance from its lane's centre, in metres.
  bool collided = false;
};

Outcome drive_route(const RoutingTown& town, Vec3 from, Vec3 to) {
  const Map& map = town.map();
  World world(map);
  hold_all_lights(world, LightState::green);
  const ActorId ego = world.spawn("ego", car(), map.pose(map.nearest(from)->waypoint));
  BasicAgent agent(world, {town, ego});
  agent.set_destination(world, map.nearest(to)->waypoint);
  // Waypoints are 2 m apart, which takes 0.36 s at 20 km/h.
  const double time_allowed = 20 + 0.6 * static_cast<double>(agent.local_planner().plan().size());

  Outcome outcome;
  while (!agent.done() && world.frame().time < time_allowed) {
    world.apply_control(ego, agent.run_step(world));
    world.tick();
    const Vec3 position = world.frame().state(ego).pose.position;
    outcome.furthest = std::max(outcome.furthest, distance(position, world.lane_position(ego).centre));
    if (world.frame().tick > 1 && !world.frame().events.empty()) outcome.collided = true;
  }
  outcome.arrived = agent.done() && distance(world.frame().state(ego).pose.position, to) < 2;
  return outcome;
}

class ReferenceRoutes : public NeedsReferenceData, public testing::WithParamInterface<const char*> {};

TEST_P(ReferenceRoutes, TheBasicAgentDrivesThemAt20KilometresAnHour) {
  const std::string name = GetParam();
  const RoutingTown town(load_opendrive(reference_dir() / "maps/carla" / (name + ".xodr")));
  std::ifstream routes(reference_dir() / "reference" / name / "routes.jsonl");
  int count = 0;
  int finished = 0;
  double furthest = 0;
  for (std::string line; std::getline(routes, line); ++count) {
    // Only a line's first keys are parsed, since the rest is long and not needed.
    const Json route = Json::parse(line.substr(0, line.find(",\"from_lane\"")) + "}");
    const Outcome outcome = drive_route(town, vector_of(route["from"]), vector_of(route["to"]));
    EXPECT_LE(outcome.furthest, 3) << route;
    EXPECT_FALSE(outcome.collided) << route;
    if (!outcome.arrived) std::cout << "not finished: " << route << '\n';
    finished += outcome.arrived ? 1 : 0;
    furthest = std::max(furthest, outcome.furthest);
  }
  std::cout << finished << " of " << count << " finished, at most " << furthest << " m from a lane centre\n";
  EXPECT_EQ(count, 200);
  EXPECT_GE(finished, 190);
}

INSTANTIATE_TEST_SUITE_P(Towns, ReferenceRoutes,
                         testing::Values("Town01", "Town02", "Town03", "Town04", "Town05", "Town10HD"),
                         [](const auto& town) { return town.param; });

class ReferenceObjects : public NeedsReferenceData {};

TEST_F(ReferenceObjects, NoneIsInTheWayOfALorryOnAnyDrivingLane) {
  const Blueprint& lorry = find_blueprint("vehicle.carlamotors.carlacola");
  std::size_t objects = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(reference_dir() / "maps")) {
    if (file.path().extension() != ".xodr" || file.path().stem().string().starts_with("bad_")) continue;
    const Map map = load_opendrive(file.path());
    objects += map.objects().size();
    if (map.objects().empty()) continue;
    World world(map);
    const ActorId probe =
        world.add_kinematic({.half_size = lorry.half_size, .box_centre = {0, 0, lorry.half_size.z}}, {});
    for (std::size_t i = 0; i < map.lanes().size(); ++i) {
      const Lane& lane = map.lanes()[i];
      for (int metres = 0; driving_lanes.contains(lane.type) && metres < lane.length(); ++metres) {
        const Waypoint at{id_at<LaneId>(i), lane.s_after(metres)};
        world.move(probe, map.pose(at), {});
        world.tick();
        EXPECT_TRUE(world.frame().events.empty()) << map.name() << ", road " << map.road(lane.road).id
                                                  << ", lane " << lane.number << ", s " << at.s;
      }
    }
  }
  EXPECT_GT(objects, 0);
}

}  // namespace
}  // namespace roadtest::test
