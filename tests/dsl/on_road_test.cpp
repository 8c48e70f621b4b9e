#include "scenarios.hpp"

namespace roadtest::test {
namespace {

TEST(OnRoad, IsFalsePastTheRoadsEndAndBesideIt) {
  const auto drive = [](const std::string& steer, const std::string& claims) {
    return "map: {street: {length: 50 m}}\nduration: 10 s\nactors: {ego: {at: {road: 1, lane: -1, s: 20}}}\n"
           "events: [{when: time >= 0, action: {set_control: {actor: ego, throttle: 1, steer: " +
           steer + "}}}]\nexpect: [" + claims + "]";
  };
  EXPECT_TRUE(passes(drive("0", "always: 'on_road(ego, 1) == (ego.x < 50.5)', eventually: ego.x > 80")));
  EXPECT_TRUE(
      passes(drive("0.2", "never: 'on_road(ego, 1) and ego.y > 10', eventually: ego.y > 10 and ego.x < 50")));
}

}  // namespace
}  // namespace roadtest::test
