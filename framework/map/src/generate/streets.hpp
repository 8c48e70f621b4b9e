#pragma once

#include <optional>
#include <span>

#include "generate/draft.hpp"

/// Two-way streets, and the junctions where they meet at right angles.
namespace roadtest {

inline constexpr double sidewalk_width = 2.5;
inline constexpr double parking_width = 2.5;
/// From a crosswalk's middle to the line where vehicles wait.
inline constexpr double stop_line_gap = crosswalk_width / 2 + 2;

struct StreetStyle {
  int lanes = 1;  ///< In each direction.
  double lane_width = 3.5;
  bool sidewalks = true;
  bool parking = false;
};

/// Driving lanes with broken marks between them and a solid one outside.
std::vector<DraftLane> carriageway(int lanes, double lane_width);

DraftSection street_section(const StreetStyle& style);

/// From a junction's middle to where its arms end, when the widest has this style.
double junction_reach(const StreetStyle& style);

struct Arm {
  int number = 0;  ///< The last digit of its signal's id.
  int road = 0;    ///< Roads are numbered from 1, in the draft's order.
  End end = End::start;
  std::optional<SignalKind> signal;
  bool crosswalk = false;
};

/// Joins the arms, which go round to the right. Its roads get the ids after `100 * id`, and its signals
/// `10 * id` plus their arm's number. Each light has a turn of its own.
void add_junction(Draft& draft, int id, std::span<const Arm> arms);

}  // namespace roadtest
