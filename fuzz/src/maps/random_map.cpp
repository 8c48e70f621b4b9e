#include <algorithm>

#include "random_road.hpp"
#include "roadtest/fuzz/maps.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

using maps::add;
using maps::Placement;

constexpr Placement turned_round{.heading = pi};

/// One end of a road.
struct Port {
  pugi::xml_node road;
  bool at_end = true;
  Placement outward;
  double z = 0;

  const char* road_id() const { return road.attribute("id").value(); }
  const char* link_name() const { return at_end ? "successor" : "predecessor"; }
  const char* contact() const { return at_end ? "end" : "start"; }

  std::vector<pugi::xml_node> lanes() const {
    const auto sections = road.child("lanes").children("laneSection");
    const pugi::xml_node section = at_end ? *std::prev(sections.end()) : *sections.begin();
    std::vector<pugi::xml_node> all;
    for (const char* side : {"left", "right"}) {
      for (const pugi::xml_node lane : section.child(side).children()) all.push_back(lane);
    }
    return all;
  }

  /// Where two starts or two ends meet, left and right change places.
  int lane_met(pugi::xml_node lane, const Port& other) const {
    return lane.attribute("id").as_int() * (at_end == other.at_end ? -1 : 1);
  }
};

/// Grows a network from its open ends.
class MapWriter {
 public:
  explicit MapWriter(Random& random)
      : random_(random),
        ends_(maps::random_cross_section(random)),
        left_hand_traffic_(random.below(3) == 0) {}

  std::string write() {
    constexpr double far_away = 5e6;  // As UTM coordinates are.
    root_ = add(document_.root(), "OpenDRIVE");
    add(root_, "header", {{"revMajor", 1}, {"revMinor", 7}});
    const double reach = random_.below(8) == 0 ? far_away : 100;
    const Placement origin{{random_.uniform(-reach, reach), random_.uniform(-reach, reach)},
                           random_.uniform(-pi, pi)};
    const auto [near, far] = add_road_at({.outward = origin});
    open_ = {near, far};
    for (std::size_t steps = random_.below(6); steps > 0 && !open_.empty(); --steps) grow(take_port());
    return maps::to_text(document_);
  }

 private:
  Port take_port() {
    std::swap(open_.back(), open_[random_.below(open_.size())]);
    const Port port = open_.back();
    open_.pop_back();
    return port;
  }

  void grow(const Port& port) {
    switch (random_.below(5)) {
      case 0:
        return add_junction(port, true);
      case 1:
        return add_junction(port, false);
      case 2:
        return close_loop(port);
      default:
        open_.push_back(extend(port));
    }
  }

  /// Gives its start and its end.
  std::pair<Port, Port> add_road(const maps::RoadPlan& plan, const Placement& end,
                                 const std::string& junction) {
    const pugi::xml_node road =
        add(root_, "road",
            {{"id", ++ids_}, {"junction", junction}, {"rule", left_hand_traffic_ ? "LHT" : "RHT"}});
    add(road, "link");
    maps::write_road(road, plan, ends_, random_);
    return {{road, false, plan.start.then(turned_round), plan.start_z}, {road, true, end, plan.end_z}};
  }

  /// A road that starts or ends at the port. Gives that end of it, and then the other.
  std::pair<Port, Port> add_road_at(const Port& port, const std::string& junction = "-1") {
    constexpr double steepest = 0.1;
    maps::RoadPlan plan{maps::random_curves(random_)};
    Placement whole;
    for (const maps::Curve& curve : plan.curves) whole = whole.then(curve.end);
    const double far_z = port.z + length(whole.position) * random_.uniform(-steepest, steepest);
    const bool starts_there = random_.below(3) > 0;
    plan.start = starts_there ? port.outward : port.outward.then(turned_round).then(whole.inverse());
    plan.start_z = starts_there ? port.z : far_z;
    plan.end_z = starts_there ? far_z : port.z;
    const auto [start, end] = add_road(plan, plan.start.then(whole), junction);
    return starts_there ? std::pair{start, end} : std::pair{end, start};
  }

  /// Gives the new open end.
  Port extend(const Port& port) {
    const auto [near, far] = add_road_at(port);
    link(near, port);
    if (random_.below(4) > 0) link(port, near);
    return far;
  }

  void close_loop(const Port& from) {
    constexpr double least_room = 15;
    if (open_.empty()) return;
    const Port to = take_port();
    if (distance(from.outward.position, to.outward.position) < least_room) return;
    const Placement arrival = to.outward.then(turned_round);
    const maps::Curve curve = maps::curve_to(from.outward.inverse().then(arrival), random_);
    const auto [start, end] = add_road({{curve}, from.outward, from.z, to.z}, arrival, "-1");
    link(start, from);
    link(end, to);
  }

  /// In a direct junction the roads meet with no connecting road between them.
  void add_junction(const Port& port, bool direct) {
    const std::string id = std::to_string(++ids_);
    const pugi::xml_node junction =
        add(root_, "junction", {{"id", id}, {"type", direct ? "direct" : "default"}});
    link_to_junction(port, id);
    for (std::size_t ways = 1 + random_.below(3); ways > 0; --ways) {
      const auto [near, far] = add_road_at(port, direct ? "-1" : id);
      const pugi::xml_node connection = add(junction, "connection",
                                            {{"id", ways},
                                             {"incomingRoad", port.road_id()},
                                             {direct ? "linkedRoad" : "connectingRoad", near.road_id()},
                                             {"contactPoint", near.contact()}});
      for (const pugi::xml_node lane : port.lanes()) {
        add(connection, "laneLink",
            {{"from", lane.attribute("id").value()}, {"to", port.lane_met(lane, near)}});
      }
      if (direct) {
        link_to_junction(near, id);
        open_.push_back(far);
      } else {
        link(near, port);
        const auto [beyond, open] = add_road_at(far);
        link(far, beyond);
        link_to_junction(beyond, id);
        open_.push_back(open);
      }
    }
  }

  static void link(const Port& from, const Port& to) {
    add(from.road.child("link"), from.link_name(),
        {{"elementType", "road"}, {"elementId", to.road_id()}, {"contactPoint", to.contact()}});
    for (const pugi::xml_node lane : from.lanes()) {
      add(lane.child("link"), from.link_name(), {{"id", from.lane_met(lane, to)}});
    }
  }

  static void link_to_junction(const Port& from, const std::string& id) {
    add(from.road.child("link"), from.link_name(), {{"elementType", "junction"}, {"elementId", id}});
  }

  Random& random_;
  maps::CrossSection ends_;
  bool left_hand_traffic_;
  pugi::xml_document document_;
  pugi::xml_node root_;
  std::vector<Port> open_;
  int ids_ = 0;
};

}  // namespace

std::string random_opendrive(Random& random) { return MapWriter(random).write(); }

}  // namespace roadtest
