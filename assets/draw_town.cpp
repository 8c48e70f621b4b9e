// Generates town.xodr:
//
//   cmake --build build --target draw_town && build/framework/map/draw_town > assets/town.xodr

#include <iostream>

#include "generate/streets.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// Headings in CARLA's frame, where north is toward negative y.
constexpr double east = 0;
constexpr double south = pi / 2;
constexpr double north = -pi / 2;

constexpr StreetStyle avenue{.lanes = 2};
constexpr StreetStyle street{.lanes = 1};

/// Metres from the central junction to the outer junctions.
constexpr double half_width = 200;
constexpr double half_height = 120;
constexpr double corner_radius = 40;

/// An elevation profile that rises by `height` over `run` metres from `s`, and falls again over the same
/// distance.
Profile hill(double s, double run, double height) {
  const double c = 3 * height / (run * run);
  const double d = -2 * height / (run * run * run);
  return {{}, {s, 0, 0, c, d}, {s + run, height, 0, -c, -d}, {s + 2 * run}};
}

void add_roads(MapSpec& town) {
  const auto add = [&](const char* name, const StreetStyle& style, Vec2 start, double heading,
                       const std::vector<ArcSegment>& segments) -> RoadSpec& {
    return town.roads.emplace_back(RoadSpec{.id = static_cast<int>(town.roads.size()) + 1,
                                            .name = name,
                                            .start = start,
                                            .heading = heading,
                                            .segments = segments,
                                            .speed_limit = from_kmh(50),
                                            .sections = {street_section(style)}});
  };
  const double reach = junction_half_size(avenue);
  const ArcSegment across{half_width - reach - corner_radius};
  const ArcSegment up{half_height - reach - corner_radius};
  const ArcSegment right{corner_radius * pi / 2, 1 / corner_radius};
  const ArcSegment left{right.length, -right.curvature};

  add("West Avenue", avenue, {reach, 0}, east, {{half_width - 2 * reach}});
  add("East Avenue", avenue, {half_width + reach, 0}, east, {{half_width - 2 * reach}});
  add("North Street", street, {half_width, reach - half_height}, south, {{half_height - 2 * reach}});
  add("South Street", street, {half_width, reach}, south, {{half_height - 2 * reach}});
  add("Park Road", street, {0, -reach}, north, {up, right, across}).crosswalks = {200};
  add("School Road", street, {half_width + reach, -half_height}, east, {across, right, up}).signals = {
      {61, SignalKind::speed_limit, 40, true, from_kmh(30)},
      {62, SignalKind::speed_limit, 140, true, from_kmh(50)},
      {63, SignalKind::speed_limit, 140, false, from_kmh(30)},
      {64, SignalKind::speed_limit, 40, false, from_kmh(50)}};
  add("Mill Road", street, {0, reach}, south, {up, left, across});
  add("Hill Road", street, {half_width + reach, half_height}, east, {across, left, up}).elevation =
      hill(20, 60, 3);
}

void add_junctions(MapSpec& town) {
  const auto signalised = [](int number, int road, End end) {
    return Arm{number, road, end, SignalKind::light, true};
  };
  add_junction(
      town, 101,
      std::array{signalised(2, 5, End::start), signalised(3, 1, End::start), signalised(4, 7, End::start)});
  add_junction(town, 102,
               std::array{signalised(1, 1, End::end), signalised(2, 3, End::end),
                          signalised(3, 2, End::start), signalised(4, 4, End::start)});
  add_junction(
      town, 103,
      std::array{signalised(1, 2, End::end), signalised(2, 6, End::end), signalised(4, 8, End::end)});
  add_junction(
      town, 104,
      std::array{Arm{1, 5, End::end}, Arm{3, 6, End::start}, Arm{4, 3, End::start, SignalKind::stop, true}});
  add_junction(
      town, 105,
      std::array{Arm{1, 7, End::end}, Arm{2, 4, End::end, SignalKind::yield, true}, Arm{3, 8, End::start}});
}

}  // namespace
}  // namespace roadtest

int main() {
  roadtest::MapSpec town{"town"};
  roadtest::add_roads(town);
  roadtest::add_junctions(town);
  std::cout << roadtest::to_opendrive(town);
}
