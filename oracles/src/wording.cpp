#include "wording.hpp"

#include <cmath>

#include <fmt/format.h>

#include "roadtest/geometry/units.hpp"

namespace roadtest {

std::string metres(double length) { return fmt::format("{:.2f} m", length); }
std::string seconds(double time) { return fmt::format("{:.2f} s", time); }
std::string kmh(double speed) { return fmt::format("{:.1f} km/h", to_kmh(speed)); }
std::string percent(double share) { return fmt::format("{:g} %", std::round(share * 1000) / 10); }
std::string coordinates(Vec2 point) { return fmt::format("({:.1f}, {:.1f})", point.x, point.y); }

std::string_view noun(ActorKind kind) {
  if (kind == ActorKind::vehicle) return "vehicle";
  return kind == ActorKind::walker ? "walker" : "prop";
}

std::string subject_name(const Frame& frame, ActorId actor) {
  const ActorInfo& info = frame.info(actor);
  return parse_number(info.name) ? fmt::format("{} {}", noun(info.kind), info.name) : info.name;
}

std::string kind_and_name(const Frame& frame, ActorId actor) {
  const ActorInfo& info = frame.info(actor);
  return fmt::format("{} \"{}\"", noun(info.kind), info.name);
}

}  // namespace roadtest
