// Writes small valid files for a fuzzer to start from. Usage: write_seeds opendrive|recording|trace FOLDER

#include <fstream>

#include "roadtest/roadtest.hpp"
#include "support/recorder.hpp"

namespace {

using namespace roadtest;
namespace fs = std::filesystem;

/// A map with the OpenDRIVE features that the generators never write.
constexpr std::string_view odd_map = R"(<OpenDRIVE><header revMajor="1" revMinor="7"/>
<road id="1" length="40" junction="-1" rule="LHT"><link><successor elementType="junction" elementId="9"/></link>
<planView><geometry s="0" x="0" y="0" hdg="0" length="10"><spiral curvStart="0" curvEnd="0.01"/></geometry>
<geometry s="10" x="10" y="0.2" hdg="0.05" length="10"><poly3 a="0" b="0" c="0.01" d="0.001"/></geometry>
<geometry s="20" x="20" y="2" hdg="0.3" length="20"><paramPoly3 aU="0" bU="20" cU="0" dU="0" aV="0" bV="0" cV="1" dV="0" pRange="normalized"/></geometry></planView>
<lateralProfile><superelevation s="0" a="0.01" b="0" c="0" d="0"/></lateralProfile>
<lanes><laneOffset s="0" a="0" b="0.1" c="0" d="0"/><laneSection s="0"><center><lane id="0" type="none"/></center>
<left><lane id="1" type="driving"><border sOffset="0" a="3" b="0" c="0" d="0"/><speed sOffset="0" max="30" unit="mph"/></lane></left></laneSection></lanes>
<objects><object id="1" type="pole" s="5" t="6" height="2" radius="0.2"><repeat s="5" length="20" distance="5" tStart="6" tEnd="6"/></object></objects>
<signals><signal id="4" s="30" t="5" type="206" dynamic="no" orientation="+"><validity fromLane="1" toLane="1"/></signal></signals></road>
<road id="2" length="10" junction="-1" rule="LHT"><link><predecessor elementType="junction" elementId="9"/></link>
<planView><geometry s="0" x="39" y="9" hdg="0.4" length="10"><line/></geometry></planView>
<lanes><laneSection s="0"><left><lane id="1" type="driving"><width sOffset="0" a="3" b="0" c="0" d="0"/></lane></left></laneSection></lanes>
<signals><signalReference id="4" s="1" t="0" orientation="+"/></signals></road>
<junction id="9" type="direct"><connection id="0" incomingRoad="1" linkedRoad="2" contactPoint="start"><laneLink from="1" to="1"/></connection></junction>
</OpenDRIVE>)";

void write_maps(const fs::path& folder) {
  std::ofstream(folder / "street") << to_opendrive(
      StreetOptions{.length = 40, .radius = 50, .grade = 0.05, .crosswalks = {20}, .lights = true});
  std::ofstream(folder / "highway") << to_opendrive(
      HighwayOptions{.length = 150, .lanes = 2, .on_ramp = 40, .merge_length = 60});
  std::ofstream(folder / "grid") << to_opendrive(GridOptions{.blocks = {1, 1}, .block_size = 40});
  std::ofstream(folder / "odd") << odd_map;
}

void write_recording(const fs::path& file, bool wide) {
  test::Recorder recorder("town", wide);
  recorder.add(1, test::Recorder::vehicle, "vehicle.audi.tt", "hero", {20, 2, 0});
  recorder.add(2, test::Recorder::walker, "walker.pedestrian.0001", "", {25, 6, 1});
  recorder.add(3, test::Recorder::light, "traffic.traffic_light", "", {181, 8, 0});
  recorder.box(1, {2, 1, 0.75});
  recorder.physics(1, {20, 2, 0}, wide);
  for (int i = 0; i < 4; ++i) {
    recorder.pose(1, {20.0 + i, 2, 0});
    recorder.velocity(1, {10, 0, 0});
    recorder.control(1, 0.5, 0, 0.1, 2);
    recorder.show(3, static_cast<std::uint8_t>(i % 3));
    if (i == 1) recorder.collide(1, 2);
    if (i == 2) recorder.remove(2);
    recorder.frame(0.1 * i);
  }
  std::ofstream(file, std::ios::binary) << recorder.bytes();
}

void write_trace(const fs::path& file) {
  TownCache towns;
  const Scenario scenario = parse_cases(R"(
map: town
duration: 0.2 s
actors:
  ego: {at: {road: 1, lane: -1, s: 10}, agent: {type: basic, to: {road: 1, lane: -1, s: 20}}}
  her: {blueprint: walker.pedestrian.0001, at: {road: 1, lane: -3, s: 10}, agent: {type: walker, to: {road: 1, lane: -3, s: 14}}}
events: [{when: time > 0.1, action: {destroy: her}}]
expect: [no_collision: all])",
                                        "seed.yaml", towns)
                                .front()
                                .build();
  const auto writer =
      create_trace(file, {.title = "seed", .map = "town", .signals = signal_ids(scenario.town->map())});
  for (Run run(scenario); !run.over(); run.step()) writer->write(run.frame());
  writer->finish();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const std::string_view format = arguments[1];
  const fs::path folder = arguments[2];
  if (format == "opendrive") {
    write_maps(folder);
  } else if (format == "recording") {
    write_recording(folder / "narrow", false);
    write_recording(folder / "wide", true);
  } else {
    write_trace(folder / "seed.trace");
    write_trace(folder / "seed.csv");
  }
}
