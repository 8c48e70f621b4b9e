// The speed sign behind a start on an earlier road, as the World tells it and as the oracle judges it.

#include <cmath>

#include <fmt/format.h>

#include "frame_builder.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "roadtest/world/world.hpp"
#include "support/routing_town.hpp"

namespace roadtest::test {
namespace {

/// Road 1, with a sign for 70 km/h, leads into road 2, where lane -2 opens. With `merge`, road 3 leads there
/// too.
Map signed_roads(bool merge) {
  const auto lane = [](int id, std::string_view link) {
    return fmt::format(
        R"(<lane id="{}" type="driving"><link>{}</link><width sOffset="0" a="3.5" b="0" c="0" d="0"/></lane>)",
        id, link);
  };
  const auto road = [](int id, double x, std::string_view link, const std::string& lanes,
                       std::string_view signal) {
    return fmt::format(R"(<road id="{}" length="100" junction="-1"><link>{}</link>
          <planView><geometry s="0" x="{}" y="0" hdg="0" length="100"><line/></geometry></planView>
          <lanes><laneSection s="0"><center><lane id="0" type="none"/></center><right>{}</right></laneSection>
          </lanes><signals>{}</signals></road>)",
                       id, link, x, lanes, signal);
  };
  const std::string_view onward = R"(<successor elementType="road" elementId="2" contactPoint="start"/>)";
  const std::string through = lane(-1, R"(<successor id="-1"/>)");
  return parse_opendrive(
      R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>)" +
      road(1, 0, onward, through,
           R"(<signal id="1" s="20" t="-5" orientation="+" type="274" value="70" unit="km/h"/>)") +
      road(2, 100, "", lane(-1, "") + lane(-2, ""), "") + (merge ? road(3, 0, onward, through, "") : "") +
      "</OpenDRIVE>");
}

/// The limit in km/h of a car that spawns at `pose`. The World and the oracle must agree on it.
double limit_at(const TownView& town, const Pose& pose) {
  World world(town);
  const double told = world.speed_limit(world.spawn("ego", find_blueprint("vehicle.lincoln.mkz"), pose));
  const auto oracle = expect(ObeysSpeedLimit{.actor = "ego", .tolerance = 0}, {town});
  oracle->observe({world.frame()});
  EXPECT_NEAR(*oracle->conclude({world.frame()}).margin, told, 1e-9);
  return std::round(to_kmh(told));
}

TEST(SignBehind, CountsFromAnEarlierRoadUnlessLanesMergeBetween) {
  for (const bool merge : {false, true}) {
    const RoutingTown town(signed_roads(merge));
    const Map& map = town.map();
    EXPECT_EQ(limit_at(town, map.pose(map.waypoint("1", -1, 10))), 30);
    for (const int lane : {-1, -2}) {
      for (const double s : {0.0, 50.0})
        EXPECT_EQ(limit_at(town, map.pose(map.waypoint("2", lane, s))), merge ? 30 : 70) << lane << " " << s;
    }
  }
}

TEST(SignBehind, IsThatOfTheCarsOwnDirectionOnTheOncomingLane) {
  for (const bool left_hand_traffic : {false, true}) {
    const auto town = two_way_road({{"274", 100, true, 70}, {"274", 900, false, 20}}, left_hand_traffic);
    for (const double y : {-1.75, 1.75}) {
      EXPECT_EQ(limit_at(*town, {.position = {500, y, 10}}), 70);
      EXPECT_EQ(limit_at(*town, {.position = {500, y, 10}, .yaw = pi}), 20);
    }
  }
}

}  // namespace
}  // namespace roadtest::test
