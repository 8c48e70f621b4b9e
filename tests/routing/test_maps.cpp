#include "test_maps.hpp"

#include <cmath>

#include <fmt/format.h>

#include "roadtest/geometry/units.hpp"
#include "roadtest/map/opendrive.hpp"

namespace roadtest::test {
namespace {

std::string mark_xml(const MarkFrom& mark) {
  return fmt::format(R"(<roadMark sOffset="{}" type="{}" laneChange="{}"/>)", mark.s,
                     mark.broken ? "broken" : "solid", mark.broken ? "both" : "none");
}

std::string lane_xml(const TestRoad& road, int number) {
  std::string inside = R"(<width sOffset="0" a="3.5" b="0" c="0" d="0"/>)";
  if (!road.next.empty() && road.next != "junction") {
    inside += fmt::format(R"(<link><successor id="{}"/></link>)", number);
  }
  for (const MarkFrom& mark : road.marks) inside += mark_xml(mark);
  return fmt::format(R"(<lane id="{}" type="{}">{}</lane>)", number, road.type, inside);
}

std::string links_xml(const TestRoad& road) {
  std::string links;
  if (!road.comes_from.empty()) {
    links = fmt::format(R"(<predecessor elementType="road" elementId="{}" contactPoint="end"/>)",
                        road.comes_from);
  }
  if (road.next == "junction") return links + R"(<successor elementType="junction" elementId="J"/>)";
  if (road.next.empty()) return links;
  return links +
         fmt::format(R"(<successor elementType="road" elementId="{}" contactPoint="start"/>)", road.next);
}

std::string road_xml(const TestRoad& road) {
  std::string right;
  for (int i = 1; i <= road.lanes; ++i) right += lane_xml(road, -i);
  return fmt::format(
      R"(<road id="{0}" length="{1}" junction="{2}"><link>{3}</link><planView>
           <geometry s="0" x="{4}" y="{5}" hdg="{6}" length="{1}"><arc curvature="{7}"/></geometry></planView>
         <lanes><laneSection s="0"><left>{8}</left><center><lane id="0" type="none">{9}</lane></center>
           <right>{10}</right></laneSection></lanes></road>)",
      road.id, road.length, road.comes_from.empty() ? "-1" : "J", links_xml(road), road.x, road.y,
      from_degrees(road.heading), road.curvature, road.two_way ? lane_xml(road, 1) : "", mark_xml({}), right);
}

}  // namespace

Map make_map(const std::vector<TestRoad>& roads) {
  std::string xml;
  std::string connections;
  for (const TestRoad& road : roads) {
    xml += road_xml(road);
    if (road.comes_from.empty()) continue;
    connections +=
        fmt::format(R"(<connection id="{0}" incomingRoad="{1}" connectingRoad="{0}" contactPoint="start">
                                    <laneLink from="-1" to="-1"/></connection>)",
                    road.id, road.comes_from);
  }
  if (!connections.empty()) xml += R"(<junction id="J">)" + connections + "</junction>";
  return parse_opendrive(R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>)" + xml + "</OpenDRIVE>");
}

Map crossroads() {
  return make_map({
      {.id = "in", .length = 50, .next = "junction"},
      {.id = "to_ahead", .x = 50, .length = 20, .next = "ahead", .comes_from = "in"},
      {.id = "to_left", .x = 50, .length = 5 * pi, .curvature = 0.1, .next = "left", .comes_from = "in"},
      {.id = "to_right", .x = 50, .length = 5 * pi, .curvature = -0.1, .next = "right", .comes_from = "in"},
      {.id = "ahead", .x = 70},
      {.id = "left", .x = 60, .y = 10, .heading = 90},
      {.id = "right", .x = 60, .y = -10, .heading = -90},
  });
}

Map ring(int lanes) {
  std::vector<TestRoad> roads;
  roads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    roads.push_back({.id = std::to_string(i),
                     .x = 50 * std::sin(i * pi / 2),
                     .y = -50 * std::cos(i * pi / 2),
                     .heading = 90.0 * i,
                     .length = 25 * pi,
                     .curvature = 0.02,
                     .lanes = lanes,
                     .next = std::to_string((i + 1) % 4)});
  }
  return make_map(roads);
}

}  // namespace roadtest::test
