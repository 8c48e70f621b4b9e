#include <algorithm>

#include <fmt/core.h>

#include "read.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// Classifies a signal by its type code: OpenDRIVE's own (1000001 and up), German, US (R) or Swedish (b, c).
SignalKind kind_of(const Signal& signal) {
  const std::string& type = signal.type;
  const double code = parse_number(type).value_or(0);
  if (code == 1000002 || code == 1000007 || code == 1000013) return SignalKind::pedestrian_light;
  if (code == 1000001 || (code >= 1000008 && code <= 1000020)) return SignalKind::light;
  if (signal.dynamic && (type == "F" || type == "W" || type == "A")) return SignalKind::light;
  if (signal.name == "Stencil_STOP") return SignalKind::other;

  const std::string swedish = lower_case(signal.country) == "se" ? lower_case(type) + signal.subtype : "";
  if (code == 206 || type == "R1-1" || swedish == "b2") return SignalKind::stop;
  if (code == 205 || type == "R1-2" || swedish == "b1") return SignalKind::yield;
  if (code == 274 || type == "R2-1" || swedish == "c31") return SignalKind::speed_limit;
  return SignalKind::other;
}

/// A speed sign's limit in m/s. If the file gives no unit, the convention of the sign's country applies.
double speed_on(const Element& element, const Signal& signal) {
  const double number = signal.value > 0 ? signal.value : parse_number(signal.subtype).value_or(0);
  if (const auto unit = element.choice("unit", {"m/s", "km/h", "mph"})) {
    return *unit == 0 ? number : *unit == 1 ? from_kmh(number) : from_mph(number);
  }
  if (signal.type == "R2-1") return from_mph(number);
  const bool in_tens = signal.subtype == "31" && signal.type != "274" && number <= 12;
  return from_kmh(in_tens ? 10 * number : number);
}

SignalRecord read_signal(const Element& element) {
  const auto text = [&](const char* attribute) { return std::string(element.text(attribute)); };
  Signal signal{.id = element.required_text("id"),
                .name = text("name"),
                .type = text("type"),
                .placement = read_placement(element),
                .subtype = text("subtype"),
                .country = text("country"),
                .value = element.number("value", 0),
                .unit = text("unit"),
                .text = text("text"),
                .dynamic = element.text("dynamic") == "yes",
                .height = element.number("height", 0),
                .width = element.number("width", 0),
                .z_offset = element.number("zOffset", 0),
                .heading_offset = element.number("hOffset", 0),
                .pitch = element.number("pitch", 0),
                .roll = element.number("roll", 0)};
  signal.kind = kind_of(signal);
  if (signal.kind == SignalKind::speed_limit) {
    signal.speed_limit = speed_on(element, signal);
    if (signal.speed_limit <= 0) {
      element.warn(fmt::format("speed sign {} has no value, and is ignored", signal.id));
      signal.kind = SignalKind::other;
    }
  }
  SignalRecord record{std::move(signal)};
  if (const Element place = element.child("positionInertial")) {
    record.inertial_pose =
        Pose{{place.number("x"), -place.number("y"), place.number("z", 0)}, wrapped(-place.number("hdg", 0))};
  }
  return record;
}

/// esmini writes a crosswalk as a signal that starts at its s, and whose value is its extent along the road.
ObjectRecord painted_crosswalk(const Element& element, const Signal& signal) {
  constexpr double usual_extent = 4;
  const double extent = signal.value > 0 ? signal.value : usual_extent;
  const double middle = signal.placement.orientation == Orientation::against_s ? -extent / 2 : extent / 2;
  return {.where = element.offset(),
          .crosswalk = true,
          .measures = {.s = signal.placement.s + middle,
                       .t = signal.placement.t,
                       .length = extent,
                       .width = signal.width}};
}

}  // namespace

SignalPlacement read_placement(const Element& element) {
  const std::string_view orientation = element.text("orientation");
  SignalPlacement placement{.s = element.number("s"),
                            .t = element.number("t", 0),
                            .orientation = orientation == "+"   ? Orientation::with_s
                                           : orientation == "-" ? Orientation::against_s
                                                                : Orientation::both};
  for (const Element& validity : element.children("validity")) {
    const int from = validity.integer("fromLane");
    const int to = validity.integer("toLane");
    placement.validities.push_back({std::min(from, to), std::max(from, to)});
  }
  return placement;
}

void read_signals(const Element& road, RoadRecord& record) {
  for (const Element& element : road.child("signals").children("signal")) {
    const Signal& signal = record.signals.emplace_back(read_signal(element)).signal;
    if (signal.type == "1000003") record.objects.push_back(painted_crosswalk(element, signal));
  }
  for (const Element& element : road.child("signals").children("signalReference")) {
    record.references.push_back({element.offset(), element.required_text("id"), read_placement(element)});
  }
}

}  // namespace roadtest
