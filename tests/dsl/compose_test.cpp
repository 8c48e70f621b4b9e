#include "roadtest/dsl/compose.hpp"

#include "scenarios.hpp"

namespace roadtest::test {
namespace {

ScenarioNode generated_scenario(const ScenarioNode& lane) {
  const ScenarioNode ego{{"at", {{"road", "1"}, {"lane", lane}, {"s", rounded_node(10.0 / 3, 2)}}},
                         {"speed", number_node(12.5, "km/h")},
                         {"agent", "autopilot"}};
  return {{"description", "$cheap"},
          {"map", {{"street", {{"sidewalks", false}}}}},
          {"duration", number_node(2, "s")},
          {"actors", {{"ego", ego}}},
          {"expect",
           ScenarioNode::list({ScenarioNode{{"no_collision", "ego"}}, ScenarioNode{{"never", "true"}}})}};
}

CaseResult run_generated(const ScenarioNode& scenario) {
  TownCache towns;
  return run_case(make_cases(scenario, "made.yaml", towns).at(0));
}

TEST(Compose, PrintsATreeAsReadableYaml) {
  EXPECT_EQ(to_yaml(generated_scenario(-1)), R"(description: "$$cheap"
map: {street: {sidewalks: false}}
duration: 2 s
actors: {ego: {at: {road: "1", lane: -1, s: 3.33}, speed: 12.5 km/h, agent: autopilot}}
expect:
  - no_collision: ego
  - never: "true"
)");
}

TEST(Compose, ATreeRunsAsItsYamlDoes) {
  const CaseResult direct = run_generated(generated_scenario(-1));
  EXPECT_EQ(direct.info.name, "made");
  EXPECT_EQ(direct.ticks, 40);
  EXPECT_EQ(direct.trace_hash, run_one(to_yaml(generated_scenario(-1))).trace_hash);
}

TEST(Compose, AnOutcomeHasAKeyPathThatLeadsToItsLine) {
  const SourcePosition where = run_generated(generated_scenario(-1)).outcomes.at(1).source;
  EXPECT_EQ(to_string(where), "made.yaml: expect[2].never");
  EXPECT_EQ(to_string(position_in_yaml(generated_scenario(-1), where)), "made.yaml:7:5");
}

TEST(Compose, AnErrorNamesItsKeyPath) {
  EXPECT_THAT(to_string(run_generated(generated_scenario("left")).error.value()),
              testing::StartsWith("made.yaml: actors.ego.at.lane: expected a whole number"));
}

TEST(Compose, RefusesWhatCouldNotBeReadBackOnceSaved) {
  TownCache towns;
  ScenarioNode scenario = generated_scenario(-1);
  EXPECT_THROW(make_cases(scenario, "made.lua", towns), InputError);
  scenario.set("description", "caf\xE9");
  EXPECT_THROW(make_cases(scenario, "made.yaml", towns), InputError);
}

}  // namespace
}  // namespace roadtest::test
