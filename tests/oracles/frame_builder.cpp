#include "frame_builder.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/opendrive.hpp"
#include "support/routing_town.hpp"

namespace roadtest::test {
namespace {

RoutingTown town_of(const std::string& body) {
  return RoutingTown(
      parse_opendrive(R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>)" + body + "</OpenDRIVE>"));
}

std::string lane(int id, std::string_view type, double width, std::string_view more = "") {
  return fmt::format(R"(<lane id="{}" type="{}"><width sOffset="0" a="{}" b="0" c="0" d="0"/>{}</lane>)", id,
                     type, width, more);
}

std::string signal_record(std::string_view type, double s, std::string_view more = "", int valid_lane = -1) {
  return fmt::format(R"(<signal id="10" s="{0}" t="-8" orientation="+" country="OpenDRIVE" type="{1}" {2}>
                          <validity fromLane="{3}" toLane="{3}"/></signal>)",
                     s, type, more, valid_lane);
}

std::string street_road(int id, double height, std::string_view signals) {
  return fmt::format(
      R"(<road id="{}" length="300" junction="-1">
           <type s="0" type="town"><speed max="50" unit="km/h"/></type>
           <type s="200" type="town"><speed max="30" unit="km/h"/></type>
           <planView><geometry s="0" x="0" y="0" hdg="0" length="300"><line/></geometry></planView>
           <elevationProfile><elevation s="0" a="{}" b="0" c="0" d="0"/></elevationProfile>
           <lanes><laneSection s="0"><left>{}{}</left>
             <center><lane id="0" type="none"><roadMark sOffset="0" type="solid"/></lane></center>
             <right>{}{}{}</right></laneSection></lanes>
           <signals>{}</signals></road>)",
      id, height, lane(2, "sidewalk", 2), lane(1, "driving", 3.5),
      lane(-1, "driving", 3.5,
           R"(<roadMark sOffset="0" type="broken"/><roadMark sOffset="100" type="solid"/>)"),
      lane(-2, "driving", 3.5), lane(-3, "sidewalk", 2), signals);
}

RoutingTown street_of(std::string_view signals) {
  return town_of(street_road(1, 0, signals) + street_road(2, 6, ""));
}

/// One lane from (x, 0), straight or bending right.
std::string single_lane(int id, int junction, double x, double length, double radius, std::string_view links,
                        std::string_view signals = "") {
  const std::string shape = radius > 0 ? fmt::format(R"(<arc curvature="{}"/>)", -1 / radius) : "<line/>";
  const std::string_view lane_links = junction > 0 ? R"(<link><predecessor id="-1"/></link>)" : "";
  return fmt::format(
      R"(<road id="{0}" length="{3}" junction="{1}"><link>{5}</link>
           <planView><geometry s="0" x="{2}" y="0" hdg="0" length="{3}">{4}</geometry></planView>
           <lanes><laneSection s="0"><center><lane id="0" type="none"/></center><right>{6}</right></laneSection>
           </lanes><signals>{7}</signals></road>)",
      id, junction, x, length, shape, links, lane(-1, "driving", 3.5, lane_links), signals);
}

RoutingTown make_fork() {
  const std::string_view back = R"(<predecessor elementType="road" elementId="1" contactPoint="end"/>)";
  const auto connection = [](int road) {
    return fmt::format(R"(<connection id="{0}" incomingRoad="1" connectingRoad="{0}" contactPoint="start">
                            <laneLink from="-1" to="-1"/></connection>)",
                       road);
  };
  return town_of(
      single_lane(1, -1, 0, 100, 0, R"(<successor elementType="junction" elementId="9"/>)",
                  signal_record("1000001", 99, R"(dynamic="yes")", 0)) +
      single_lane(
          2, 9, 100, 30, 0, back,
          R"(<signalReference id="10" s="0" t="0" orientation="+"><validity fromLane="-1" toLane="-1"/>
                     </signalReference>)") +
      single_lane(3, 9, 100, 10 * pi, 20, back) + R"(<junction id="9">)" + connection(2) + connection(3) +
      "</junction>");
}

class NoTown final : public TownView {
 public:
  const Map& map() const override { throw InputError("no map"); }
  const RouteGraph& route_graph(double /*resolution*/) const override { throw InputError("no map"); }
  const NavMesh& mesh() const override { throw InputError("no map"); }
};

testing::AssertionResult reported(bool is_right, const Verdict& verdict) {
  return testing::AssertionResult(is_right)
         << fmt::format("{}{} at {} s with margin {}: {}", verdict.passed ? "passed" : "failed",
                        verdict.untested ? " untested" : "", verdict.moment ? verdict.moment->time : NAN,
                        verdict.margin.value_or(NAN), verdict.message);
}

bool says(const Verdict& verdict, std::string_view words) {
  return verdict.message.find(words) != std::string::npos;
}

}  // namespace

const TownView& street() {
  static const RoutingTown town = street_of("");
  return town;
}

const TownView& street_with_light() {
  static const RoutingTown town = street_of(signal_record("1000001", 150, R"(dynamic="yes")"));
  return town;
}

const TownView& street_with_stop_sign() {
  static const RoutingTown town = street_of(signal_record("206", 150));
  return town;
}

const TownView& street_with_speed_sign() {
  static const RoutingTown town =
      street_of(signal_record("274", 150, R"(subtype="70" value="70" unit="km/h")"));
  return town;
}

const TownView& forked_road() {
  static const RoutingTown town = make_fork();
  return town;
}

const TownView& bend() {
  static const RoutingTown town = town_of(single_lane(1, -1, 0, 150, 50, "", signal_record("206", 25 * pi)));
  return town;
}

std::unique_ptr<TownView> two_way_road(const std::vector<RoadsideSignal>& signals, bool left_hand_traffic,
                                       double grade) {
  std::string records;
  int id = 0;
  for (const RoadsideSignal& signal : signals) {
    records += fmt::format(
        R"(<signal id="{0}" s="{1}" t="-8" orientation="{2}" country="OpenDRIVE" type="{3}" dynamic="{4}"
                   value="{5}" unit="km/h"><validity fromLane="{6}" toLane="{6}"/></signal>)",
        ++id, signal.s, signal.with_s ? "+" : "-", signal.type, signal.type == "1000001" ? "yes" : "no",
        signal.limit_kmh, signal.with_s == left_hand_traffic ? 1 : -1);
  }
  return std::make_unique<RoutingTown>(town_of(fmt::format(
      R"(<road id="1" length="1000" junction="-1" rule="{}">
           <type s="0" type="town"><speed max="50" unit="km/h"/></type>
           <planView><geometry s="0" x="0" y="0" hdg="0" length="1000"><line/></geometry></planView>
           <elevationProfile><elevation s="0" a="10" b="{}" c="0" d="0"/></elevationProfile>
           <lanes><laneSection s="0"><left>{}</left><center><lane id="0" type="none"/></center>
             <right>{}</right></laneSection></lanes>
           <signals>{}</signals></road>)",
      left_hand_traffic ? "LHT" : "RHT", grade, lane(1, "driving", 3.5), lane(-1, "driving", 3.5), records)));
}

const TownView& no_town() {
  static const NoTown town;
  return town;
}

ActorId FrameBuilder::car(std::string name, Vec3 at, double yaw_degrees) {
  return add({std::move(name), "", "vehicle.test", ActorKind::vehicle, {2, 1, 0.75}, {0, 0, 0.75}}, at,
             yaw_degrees);
}

ActorId FrameBuilder::walker(std::string name, Vec2 at) {
  return add({std::move(name), "", "walker.test", ActorKind::walker, {0.25, 0.25, 0.9}, {}}, with_z(at, 0.9),
             0);
}

ActorId FrameBuilder::add(ActorInfo info, Vec3 at, double yaw_degrees) {
  const auto id = id_at<ActorId>(frame().actor_info.size());
  frame().actor_info.push_back(std::move(info));
  frame().actors.emplace_back().present = true;
  place(id, at, yaw_degrees);
  return id;
}

void FrameBuilder::place(ActorId actor, Vec3 at, double yaw_degrees) {
  state(actor).pose = {.position = at, .yaw = from_degrees(yaw_degrees)};
  state(actor).forward = direction(from_degrees(yaw_degrees));
}

void FrameBuilder::advance(double duration, double step) {
  for (auto steps = std::lround(duration / step); steps > 0; --steps) {
    Frame next = frame();
    ++next.tick;
    next.time += step;
    next.events.clear();
    for (ActorState& actor : next.actors) {
      if (actor.present) actor.pose.position += actor.velocity * step;
    }
    frames_.push_back(std::move(next));
  }
}

void FrameBuilder::drive(ActorId actor, Vec2 velocity, double duration, double step) {
  set_velocity(actor, velocity);
  advance(duration, step);
}

Verdict FrameBuilder::judged_by(Expectation& expectation) const {
  for (const Frame& frame : frames_) expectation.observe({frame});
  return expectation.conclude({frames_.back()});
}

testing::AssertionResult passes(const Verdict& verdict) { return reported(verdict.passed, verdict); }

testing::AssertionResult passes(const Verdict& verdict, double margin) {
  return reported(verdict.passed && verdict.margin && std::abs(*verdict.margin - margin) < 0.02, verdict);
}

testing::AssertionResult fails_at(const Verdict& verdict, double time, std::string_view words) {
  return reported(!verdict.passed && !verdict.untested && std::abs(verdict.moment->time - time) < 1e-6 &&
                      verdict.margin.value_or(0) <= 0 && says(verdict, words),
                  verdict);
}

testing::AssertionResult is_untested(const Verdict& verdict, std::string_view words) {
  return reported(!verdict.passed && verdict.untested && says(verdict, words), verdict);
}

}  // namespace roadtest::test
