#include <filesystem>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/xosc_text.hpp"

namespace roadtest::test::xosc {
namespace {

using testing::HasSubstr;

/// Works on a copy of the examples.
class OpenScenarioCommands : public testing::Test {
 protected:
  OpenScenarioCommands() {
    std::filesystem::copy(source_dir() / "examples/openscenario", folder_.path(),
                          std::filesystem::copy_options::recursive);
  }

  std::string path(const std::string& name) const { return folder_.path() / name; }
  std::string extension(const std::string& base, const std::string& keys) const {
    return folder_.write("_extension.yaml", "extends: " + base + "\n" + keys);
  }

  static nlohmann::json cases_of(std::vector<std::string> command) {
    command.insert(command.end(), {"--quiet", "--json", "-"});
    return nlohmann::json::parse(roadtest(command).out).at("cases");
  }

  TempDir folder_;
  std::string variations_ = path("cut_in_variations.xosc");
};

TEST_F(OpenScenarioCommands, EachExampleFailsWithNoAgentAndPassesWithTheAutopilot) {
  const nlohmann::json scripted = cases_of({"run", folder_.path()});
  ASSERT_EQ(scripted.size(), 8);
  for (const nlohmann::json& one : scripted) EXPECT_EQ(one.at("status"), "failed") << one.at("name");
  for (const nlohmann::json& one : cases_of({"run", folder_.path(), "--agent", "ego=autopilot"}))
    EXPECT_EQ(one.at("status"), "passed") << one.at("name");
  EXPECT_THAT(roadtest({"check", folder_.path()}).out, HasSubstr("Valid cases: 8 of 8"));
  EXPECT_THAT(roadtest({"audit", folder_.path()}).out, HasSubstr("8 sound"));
}

TEST_F(OpenScenarioCommands, ACatalogIsNoScenario) {
  const Ran ran = roadtest({"check", path("catalogs/vehicles.xosc")});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("vehicles.xosc:5:3: this file is a catalog, not a scenario"));
  EXPECT_THAT(roadtest({"check", path("catalogs")}).err, HasSubstr("holds no scenario"));
}

TEST_F(OpenScenarioCommands, ACaseRunsAgainByItsCommandOrItsParameters) {
  const nlohmann::json last = cases_of({"run", variations_}).back();
  const std::string name = "cut_in_variations (EgoSpeed_kph=60, Gap=15, OtherSpeed_kph=40)";
  EXPECT_THAT(roadtest({"run", variations_}).out,
              HasSubstr("roadtest run " + variations_ + " --filter '" + name + "'"));
  for (const nlohmann::json& again : {cases_of({"run", variations_, "--filter", name}),
                                      cases_of({"run", variations_, "--set", "EgoSpeed_kph=60", "--set",
                                                "Gap=15", "--set", "OtherSpeed_kph=40"})}) {
    ASSERT_EQ(again.size(), 1);
    EXPECT_EQ(again.front().at("trace_hash"), last.at("trace_hash"));
  }
  EXPECT_THAT(roadtest({"run", variations_, "--set", "Gapp=1"}).err, HasSubstr("did you mean \"Gap\"?"));
}

TEST_F(OpenScenarioCommands, ShardsMergeUnlessTheScenarioChangedBetweenThem) {
  roadtest({"run", variations_, "--shard", "1/2", "--json", path("1.json")});
  roadtest({"run", variations_, "--shard", "2/2", "--json", path("2.json")});
  EXPECT_EQ(cases_of({"merge", path("1.json"), path("2.json")}), cases_of({"run", variations_}));
  folder_.write("cut_in.xosc", read_file(path("cut_in.xosc"), 100'000) + "<!-- Edited. -->");
  roadtest({"run", variations_, "--shard", "2/2", "--json", path("2.json")});
  EXPECT_EQ(roadtest({"merge", path("1.json"), path("2.json")}).status, 2);
}

TEST_F(OpenScenarioCommands, YamlExtendsAFile) {
  const auto status_with = [&](const std::string& keys) {
    return roadtest({"run", extension("lead_brakes.xosc", keys)}).status;
  };
  const std::string driven = "actors: {Ego: {agent: autopilot}}\n";
  EXPECT_EQ(status_with(driven), 0);
  EXPECT_EQ(status_with(driven + "expect: [always: 'clearance(Ego, Lead) > 20']"), 1);
  EXPECT_EQ(
      status_with("actors: {Ego: {agent: {type: autopilot, overtakes: false}, vehicle: {max_braking: 1}}}"),
      1);
  EXPECT_EQ(status_with("end_when: since('Brake') > 0.5"), 0);
  EXPECT_EQ(status_with("duration: $Deceleration\nparams: {Deceleration: 2}"), 0);
  EXPECT_EQ(
      status_with("params: {EgoSpeed_kph: 72}\nexpect: [eventually: 'Lead.speed >= kmh(EgoSpeed_kph)']"), 0);
  EXPECT_EQ(status_with("events: [{when: time > 1, action: {set_speed: {actor: Ego, speed: 0}}}]"), 0);
  EXPECT_EQ(status_with(
                "duration: 3 s\nactors: {box: {blueprint: static.prop.box, at: {road: 1, lane: -2, s: 40}}}"),
            1);
  EXPECT_EQ(cases_of({"run", extension("cut_in_variations.xosc", "constraints: [Gap < 20]")}).size(), 2);
}

TEST_F(OpenScenarioCommands, YamlCannotChangeWhatTheFileDecides) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"actors: {Ego: {speed: 5}}", "takes only the keys agent, vehicle, sensors and colour, and not speed"},
      {"actors: {Lead: null}", "the entity Lead cannot be removed"},
      {"params: {EgoSpeed_kph: 50 km/h}", "must be a number, with no unit"},
      {"params: {EgoSpeed_kph: {min: 10 km/h, max: 50 km/h}}", "takes no unit"},
      {"params: {EgoSpeed: 50}", "nothing uses the parameter EgoSpeed"}};
  for (const auto& [keys, message] : faults)
    EXPECT_THAT(roadtest({"check", extension("lead_brakes.xosc", keys)}).err, HasSubstr(message));
}

TEST_F(OpenScenarioCommands, TheAgentGoesToTheOnlyControlledEntityWhenThatIsActivated) {
  const std::string controlled = vehicle() + "<ObjectController><Controller name='SUT'/></ObjectController>";
  Parts parts{.entities = entity("Car", controlled) + entity("Other"),
              .init = initially("Car", on_lane("10") + speed("10")),
              .stories = story_of(
                  maneuver(event("hand over", "<PrivateAction><ActivateControllerAction/></PrivateAction>",
                                 at_time("2"))),
                  "Car"),
              .stop = at_time("5")};
  folder_.write("a.xosc", parts.text());
  const std::string file =
      extension("a.xosc", "expect: [always: time > 2 or Car.speed > 9.9, eventually: Car.speed < 1]");
  const Ran ran = roadtest({"run", file, "--agent", "ego=null_brake"});
  EXPECT_EQ(ran.status, 0) << ran.out;
  EXPECT_THAT(ran.err, testing::Not(HasSubstr("controller")));
  EXPECT_EQ(roadtest({"run", file}).status, 1);

  parts.entities = entity("Car", controlled) + entity("Other", controlled);
  folder_.write("a.xosc", parts.text());
  EXPECT_THAT(roadtest({"run", file, "--agent", "ego=null_brake"}).out, HasSubstr("has no actor \"ego\""));
}

TEST_F(OpenScenarioCommands, AnAgentDrivesTheFilesSpeedUnlessItHasItsOwn) {
  folder_.write("a.xosc", Parts{.network = "<LogicFile filepath='street.xodr'/>",
                                .init = initially("Ego", on_lane("10") + speed("25")),
                                .stop = at_time("8")}
                              .text());
  const std::string file = extension("a.xosc", "expect: [always: Ego.speed > 23]");
  EXPECT_EQ(roadtest({"run", file, "--agent", "ego=autopilot"}).status, 0);
  EXPECT_EQ(roadtest({"run", file, "--agent", "ego={type: autopilot, speed: 10 m/s}"}).status, 1);
}

TEST_F(OpenScenarioCommands, TheFuzzersFindingsExtendTheFileAndFailAgain) {
  const std::string ranges =
      extension("cut_in_variations.xosc", "params: {OtherSpeed_kph: {min: 10, max: 100}}");
  for (const std::string& file : {variations_, ranges}) {
    const TempDir findings;
    const Ran ran = roadtest({"fuzz", "scenario", file, "--runs", "12", "--out", findings.path()});
    ASSERT_EQ(ran.status, 1) << ran.err;
    const std::string finding = std::filesystem::directory_iterator(findings.path())->path();
    EXPECT_THAT(read_file(finding, 10'000),
                testing::AllOf(HasSubstr("extends: "), Not(HasSubstr("value set"))));
    const nlohmann::json again = cases_of({"run", finding});
    ASSERT_EQ(again.size(), 1);
    EXPECT_EQ(again.front().at("status"), "failed");
  }
}

TEST_F(OpenScenarioCommands, ATraceIsCheckedAgainstTheFile) {
  for (const bool is_driven : {false, true}) {
    const TempDir traces;
    std::vector<std::string> command{"run", variations_, "--shard", "2/5", "--trace", traces.path()};
    if (is_driven) command.insert(command.end(), {"--agent", "ego=autopilot"});
    roadtest(command);
    const std::string trace = std::filesystem::directory_iterator(traces.path())->path();
    const Ran ran = roadtest({"trace", "check", trace, "--expect", variations_});
    EXPECT_EQ(ran.status, is_driven ? 0 : 1) << ran.out << ran.err;
    const std::string after_event = extension("cut_in.xosc", "expect: [eventually: since('CutIn') > 1]");
    EXPECT_EQ(roadtest({"trace", "check", trace, "--expect", after_event}).status, 0);
  }
}

TEST_F(OpenScenarioCommands, TheReportHoldsTheScenariosText) {
  for (const std::string& file : {path("cut_in.xosc"), variations_})
    EXPECT_THAT(roadtest({"run", file, "--quiet", "--html", "-"}).out, HasSubstr("LaneChangeActionDynamics"))
        << file;
}

TEST_F(OpenScenarioCommands, NoOutputOverwritesAFile) {
  std::filesystem::copy(variations_, path("renamed.xml"));
  for (const std::string name : {"catalogs/vehicles.xosc", "pedestrian.xosc", "renamed.xml"})
    EXPECT_THAT(roadtest({"run", variations_, "--junit", path(name)}).err,
                HasSubstr("would overwrite a scenario"));
}

TEST(OpenScenarioPage, HasTheReadersOwnTable) {
  EXPECT_TRUE(read_file(source_dir() / "docs/openscenario.md", 100'000)
                  .ends_with(roadtest({"schema", "--openscenario"}).out))
      << "Replace the page's last section with the output of: roadtest schema --openscenario";
}

}  // namespace
}  // namespace roadtest::test::xosc
