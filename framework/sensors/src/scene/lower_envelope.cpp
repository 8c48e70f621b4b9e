#include "scene/lower_envelope.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roadtest/geometry/polygon.hpp"
#include "scene/budget.hpp"

namespace roadtest::roads {
namespace {

/// A surface may stand this far above a lane.
constexpr double envelope_tolerance = 0.015;
/// The spacing of the vertices where a ribbon is lowered.
constexpr double envelope_spacing = 1;
/// Beside a lane, the envelope rises by this times the square of the distance.
constexpr double envelope_flare = 0.05;

/// The greatest height that a surface may have on a traffic lane's cell and around it.
class Ceiling {
 public:
  explicit Ceiling(const Cell& cell) : cell_(&cell), bounds_(cell.bounds()) {
    constexpr double shortest = 0.01;
    constexpr double steepest = 0.3;
    const Quad& quad = cell.corners;
    const Vec3 along = (quad[2] + quad[3] - quad[0] - quad[1]) / 2;
    if (const double run = length(along.xy()); run > shortest)
      gradient_ = along.xy() * (std::clamp(along.z / run, -steepest, steepest) / run);
    lowest_ = std::ranges::min(quad, {}, &Vec3::z).z;
    grade_ = length(gradient_);
  }

  /// False if nothing within these bounds, and no higher than `z`, is above the ceiling.
  bool may_lower(const Bounds& bounds, double z) const {
    const Vec2 gap{std::max({0.0, bounds_.low.x - bounds.high.x, bounds.low.x - bounds_.high.x}),
                   std::max({0.0, bounds_.low.y - bounds.high.y, bounds.low.y - bounds_.high.y})};
    const double away = std::max(length(gap), grade_ / (2 * envelope_flare));
    return lowest_ + (envelope_flare * away - grade_) * away < z;
  }

  /// Infinite if the point is on another level.
  double height_at(Vec3 point) const {
    const Vec3 nearest = nearest_to(point.xy());
    if (std::abs(point.z - nearest.z) >= same_level) return infinity;
    const Vec2 away = (point - nearest).xy();
    return nearest.z + dot(gradient_, away) + envelope_flare * dot(away, away);
  }

 private:
  Vec3 nearest_to(Vec2 point) const {
    if (const std::optional<double> height = cell_->height_at(point)) return with_z(point, *height);
    const Quad& quad = cell_->corners;
    Vec3 nearest = quad[0];
    for (std::size_t i = 0; i < quad.size(); ++i) {
      const Vec3 from = quad[i];
      const Vec3 to = quad[(i + 1) % quad.size()];
      const Vec3 foot = lerp(from, to, nearest_fraction({from.xy(), to.xy()}, point));
      if (distance_squared(foot.xy(), point) < distance_squared(nearest.xy(), point)) nearest = foot;
    }
    return nearest;
  }

  const Cell* cell_;
  Bounds bounds_;
  Vec2 gradient_;
  double grade_ = 0;
  double lowest_ = 0;
};

/// The ceilings of other ribbons' lanes that may lower a ribbon between a station and the next.
std::vector<Ceiling> ceilings_over(const Pavement& lanes, const Ribbon& ribbon, std::size_t station,
                                   OverlapBudget& overlaps) {
  const std::size_t borders = ribbon.strips() + 1;
  Bounds bounds;
  double top = -infinity;
  for (const Vec3 point : std::span(ribbon.points).subspan(station * borders, 2 * borders)) {
    bounds.include(point.xy());
    top = std::max(top, point.z);
  }
  std::vector<Ceiling> ceilings;
  lanes.for_each_overlapping(bounds.grown(std::sqrt(same_level / envelope_flare)), [&](const Cell& cell) {
    overlaps.spend(1);
    if (cell.cover != Cover::traffic || !cell.lane || std::ranges::count(ribbon.lanes, *cell.lane) > 0)
      return;
    if (const Ceiling ceiling(cell); ceiling.may_lower(bounds, top - envelope_tolerance))
      ceilings.push_back(ceiling);
  });
  return ceilings;
}

std::size_t envelope_parts(double length) {
  constexpr double most = 64;
  return static_cast<std::size_t>(std::clamp(std::ceil(length / envelope_spacing), 1.0, most));
}

/// The same surface in strips no wider than `envelope_spacing`.
Ribbon with_narrow_strips(const Ribbon& ribbon) {
  Ribbon narrow{.s = ribbon.s, .in_junction = ribbon.in_junction};
  std::vector<std::size_t> parts(ribbon.strips());
  for (std::size_t strip = 0; strip < ribbon.strips(); ++strip) {
    for (std::size_t station = 0; station < ribbon.stations(); ++station) {
      const double width = distance(ribbon.at(station, strip), ribbon.at(station, strip + 1));
      parts[strip] = std::max(parts[strip], envelope_parts(width));
    }
    narrow.covers.insert(narrow.covers.end(), parts[strip], ribbon.covers[strip]);
    if (!ribbon.lanes.empty()) narrow.lanes.insert(narrow.lanes.end(), parts[strip], ribbon.lanes[strip]);
  }
  for (std::size_t station = 0; station < ribbon.stations(); ++station) {
    for (std::size_t strip = 0; strip < ribbon.strips(); ++strip) {
      for (std::size_t part = 0; part < parts[strip]; ++part) {
        const double share = static_cast<double>(part) / static_cast<double>(parts[strip]);
        narrow.points.push_back(lerp(ribbon.at(station, strip), ribbon.at(station, strip + 1), share));
      }
    }
    narrow.points.push_back(ribbon.at(station, ribbon.strips()));
  }
  return narrow;
}

/// A line across a ribbon, on the envelope.
struct CrossSection {
  double s = 0;
  std::vector<Vec3> points{};
  bool is_station = false;  ///< Of the ribbon as it was.
  bool is_lowered = false;  ///< By more than the tolerance, somewhere.
};

CrossSection cross_section(const Ribbon& ribbon, std::size_t station, double share,
                           std::span<const Ceiling> ceilings) {
  CrossSection section{.s = ribbon.s.empty() ? 0 : std::lerp(ribbon.s[station], ribbon.s[station + 1], share),
                       .is_station = share == 0 || share == 1};
  for (std::size_t border = 0; border <= ribbon.strips(); ++border) {
    const Vec3 point = lerp(ribbon.at(station, border), ribbon.at(station + 1, border), share);
    double z = point.z;
    for (const Ceiling& ceiling : ceilings) {
      if (ceiling.may_lower({point.xy(), point.xy()}, z)) z = std::min(z, ceiling.height_at(point));
    }
    section.is_lowered = section.is_lowered || z < point.z - envelope_tolerance;
    section.points.push_back(with_z(point.xy(), z));
  }
  return section;
}

std::vector<CrossSection> cross_sections(const Pavement& lanes, const Ribbon& ribbon,
                                         OverlapBudget& overlaps) {
  std::vector<CrossSection> sections;
  for (std::size_t station = 0; station + 1 < ribbon.stations(); ++station) {
    const std::vector<Ceiling> ceilings = ceilings_over(lanes, ribbon, station, overlaps);
    const auto side = [&](std::size_t border) {
      return distance(ribbon.at(station, border), ribbon.at(station + 1, border));
    };
    const std::size_t parts = ceilings.empty() ? 1 : envelope_parts(std::max(side(0), side(ribbon.strips())));
    overlaps.spend(parts * ribbon.strips() * ceilings.size());
    for (std::size_t part = 0; part < parts; ++part) {
      const double share = static_cast<double>(part) / static_cast<double>(parts);
      sections.push_back(cross_section(ribbon, station, share, ceilings));
    }
    if (station + 2 == ribbon.stations()) sections.push_back(cross_section(ribbon, station, 1, ceilings));
  }
  return sections;
}

Ribbon lowered(const Pavement& lanes, const Ribbon& ribbon, OverlapBudget& overlaps) {
  Ribbon result = with_narrow_strips(ribbon);
  const std::vector<CrossSection> sections = cross_sections(lanes, result, overlaps);
  if (std::ranges::none_of(sections, &CrossSection::is_lowered)) return ribbon;
  result.s.clear();
  result.points.clear();
  for (std::size_t i = 0; i < sections.size(); ++i) {
    // The first and the last are stations, so any other has two neighbours.
    const CrossSection& section = sections[i];
    if (section.is_station || section.is_lowered || sections[i - 1].is_lowered ||
        sections[i + 1].is_lowered) {
      if (!ribbon.s.empty()) result.s.push_back(section.s);
      result.points.insert(result.points.end(), section.points.begin(), section.points.end());
    }
  }
  return result;
}

}  // namespace

std::vector<Ribbon> lower_envelope(const Map& map, const Pavement& lanes, std::vector<Ribbon> ribbons) {
  OverlapBudget overlaps(map);
  for (Ribbon& ribbon : ribbons) {
    if (ribbon.in_junction) ribbon = lowered(lanes, ribbon, overlaps);
  }
  return ribbons;
}

}  // namespace roadtest::roads
