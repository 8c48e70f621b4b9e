#pragma once

#include <optional>
#include <span>

#include "generate/map_spec.hpp"

/// Two-way streets, and the junctions where they meet at right angles.
namespace roadtest {

inline constexpr double sidewalk_width = 2.5;
inline constexpr double parking_width = 2.5;
/// The distance from a crosswalk's centre to the stop line.
inline constexpr double stop_line_gap = crosswalk_width / 2 + 2;

struct StreetStyle {
  int lanes = 1;  ///< The number of driving lanes in each direction.
  double lane_width = 3.5;
  bool sidewalks = true;
  bool parking = false;
};

/// The driving lanes of one direction, with broken markings between them and a solid marking outside.
std::vector<LaneSpec> carriageway(int lanes, double lane_width);

SectionSpec street_section(const StreetStyle& style);

/// The distance from a junction's centre to the ends of its arms, if the widest arm has this style.
double junction_half_size(const StreetStyle& style);

struct Arm {
  int number = 0;  ///< The last digit of the id of this arm's signal.
  int road = 0;    ///< The road's id: its index in `MapSpec::roads`, plus 1.
  End end = End::start;
  std::optional<SignalKind> signal;
  bool crosswalk = false;
};

/// Adds a junction between `arms`, which are in clockwise order. Its connecting roads get ids from `100 * id
/// + 1`, and its signals `10 * id` plus their arm's number. Each light has its own phase.
void add_junction(MapSpec& spec, int id, std::span<const Arm> arms);

}  // namespace roadtest
