#include "scene/scenery/streets.hpp"

#include <cmath>

#include "scene/ground.hpp"

namespace roadtest::scenery {
namespace {

enum class District : std::uint8_t { high_street, avenue, suburb, park };

/// Districts are squares in a repeating pattern, so that both sides of a street are alike, and even a small
/// town has each kind.
District district_at(Vec2 point) {
  using enum District;
  constexpr std::array pattern{high_street, suburb, avenue, high_street, park, suburb, avenue};
  constexpr double size = 75;
  constexpr double offset = 28;  // Generated streets run along round coordinates, which should be no border.
  const double index = std::floor((point.x + offset) / size) + 2 * std::floor((point.y + offset) / size);
  return pattern.at(static_cast<std::size_t>(index - pattern.size() * std::floor(index / pattern.size())));
}

int whole_between(int least, int most, Random& random) {
  return least + static_cast<int>(random.below(static_cast<std::size_t>(most - least) + 1));
}

TreeKind town_tree(Random& random) {
  using enum TreeKind;
  return pick(std::array{broadleaf, broadleaf, broadleaf, broadleaf, broadleaf, blossom, poplar, conifer},
              random);
}

constexpr Barrier brick_wall{BarrierKind::wall, {158, 96, 74}, 1.15, 0.36};
constexpr Barrier stone_wall{BarrierKind::wall, {176, 166, 146}, 0.9, 0.4};
constexpr Barrier yard_wall{BarrierKind::wall, {150, 100, 80}, 2, 0.36};
constexpr Barrier white_fence{BarrierKind::picket_fence, {236, 234, 226}, 1.05, 0.05};
constexpr Barrier wooden_fence{BarrierKind::picket_fence, {134, 100, 68}, 1.15, 0.05};
constexpr Barrier garden_hedge{BarrierKind::hedge, {66, 108, 52}, 1.2, 0.8};

/// Fills a roadside with lots, from its start to its end. Each `add_` function returns the metres that it
/// took.
class Frontage {
 public:
  Frontage(const Roadside& roadside, Site& site)
      : roadside_(roadside), site_(site), random_(site.random()), gardens_(random_.below(6)) {}

  void build() {
    while (position_ < roadside_.length()) position_ += add_lot();
  }

 private:
  /// The metres to move on where nothing fits.
  static constexpr double retry_step = 1.5;

  double add_lot() {
    constexpr double tightest_bend = 30;  // No building stands inside a corner, or on a roundabout's island.
    if (roadside_.curvature(position_ + 5) > 1 / tightest_bend) return add_green();
    const District district = district_at(point(5, 0));
    if (district == District::park) return add_park();
    if (district == District::suburb) return add_house();
    const bool is_mid_block = position_ + 25 < roadside_.length();
    if (terraced_ >= 3 && is_mid_block && chance(0.3, random_)) return add_yard();
    return add_terraced(district);
  }

  Vec2 point(double along, double away) const {
    return roadside_.at(position_ + along).at({0, away, 0}).xy();
  }

  /// Shrinks the building until it fits, with `margin` on either side. Returns its setback, which grows on a
  /// bend.
  std::optional<double> fit(Building& building, double margin, double setback) {
    for (; building.width >= 2; --building.width) {
      const LocalAxes edge = roadside_.at(position_ + margin + building.width * facade_bay / 2);
      for (const double extra : {0.0, 1.0}) {
        if (site_.try_building(building, edge.moved({0, setback + extra, kerb_height})))
          return setback + extra;
      }
      building.depth = std::max(2, building.depth - 1);
    }
    return std::nullopt;
  }

  double add_terraced(District district) {
    constexpr double joint = 0.02;
    const bool is_avenue = district == District::avenue;
    Building building{chance(is_avenue ? 0.3 : 0.75, random_) ? BuildingKind::shop : BuildingKind::terrace,
                      whole_between(3, 5, random_), whole_between(3, 4, random_),
                      whole_between(is_avenue ? 3 : 2, is_avenue ? 5 : 4, random_)};
    const std::optional<double> setback = fit(building, joint, is_avenue ? 7.5 : 1.4);
    if (!setback) return retry_step;
    ++terraced_;
    const double width = building.width * facade_bay + 2 * joint;
    site_.try_paving(roadside_, position_ + width / 2, width, *setback);
    if (is_avenue && chance(0.7, random_) && !site_.try_tree(TreeKind::broadleaf, point(width / 2, 3.7)))
      site_.try_tree(TreeKind::blossom, point(width / 2, 3.2));
    return width;
  }

  double add_green() {
    constexpr double width = 5;
    if (chance(0.5, random_)) site_.try_tree(TreeKind::bush, point(width / 2, 2.5));
    return width;
  }

  double add_yard() {
    constexpr double width = 9;
    terraced_ = 0;
    add_boundary(yard_wall, 0, width, 1.4);
    site_.try_tree(TreeKind::broadleaf, point(width / 2, 5.5));
    return width;
  }

  double add_house() {
    constexpr std::array boundaries{white_fence,  brick_wall, garden_hedge,
                                    wooden_fence, stone_wall, garden_hedge};
    constexpr double gate = 1.6;
    const double margin = random_.uniform(2.5, 4);
    Building house{BuildingKind::house, whole_between(3, 4, random_), 3, chance(0.75, random_) ? 2 : 1};
    const std::optional<double> setback = fit(house, margin, random_.uniform(5, 7));
    if (!setback) return retry_step;

    const double width = house.width * facade_bay + 2 * margin;
    // The building's x may run either way along the roadside.
    const LocalAxes middle = roadside_.at(position_ + width / 2);
    const double sense = dot(middle.along(), point(width, 0) - point(0, 0)) > 0 ? 1 : -1;
    const double door = width / 2 + sense * door_offset(house);
    site_.try_paving(roadside_, position_ + door, gate, *setback);
    const Barrier& boundary = boundaries.at(gardens_++ % boundaries.size());
    add_boundary(boundary, 0, door - gate / 2, 0.9);
    add_boundary(boundary, door + gate / 2, width, 0.9);
    if (chance(0.6, random_))
      site_.try_tree(town_tree(random_), point(0.3, 4.2));
    else
      site_.try_tree(TreeKind::bush, point(door + sense * 3.2, *setback - 2.3));
    return width;
  }

  double add_park() {
    constexpr double width = 12;
    add_boundary(stone_wall, 0, width, 0.9);
    for (const double away : {5.0, 13.0}) {
      const Vec2 place{random_.uniform(0, width), away + random_.uniform(0, 3)};
      site_.try_tree(town_tree(random_), point(place.x, place.y), away < 10);
    }
    if (chance(0.4, random_)) site_.try_tree(TreeKind::bush, point(random_.uniform(0, width), 2.6));
    return width;
  }

  void add_boundary(const Barrier& barrier, double from, double to, double setback) {
    site_.try_barrier(barrier, roadside_, position_ + from, std::min(position_ + to, roadside_.length() + 2),
                      setback);
  }

  const Roadside& roadside_;
  Site& site_;
  Random& random_;
  double position_ = -3;  ///< A corner building stands a little into the junction's corner.
  int terraced_ = 0;      ///< The buildings since the last gap.
  std::size_t gardens_;
};

}  // namespace

void add_street_lamps(const Roadside& roadside, Site& site, std::vector<Vec3>& lights) {
  constexpr double spacing = 32;
  for (double position = site.random().uniform(1, 14); position < roadside.length();) {
    const std::optional<Vec3> light = site.try_street_lamp(roadside.at(position));
    if (light) lights.push_back(*light);
    position += light ? spacing : 3;
  }
}

void add_frontage(const Roadside& roadside, Site& site) { Frontage(roadside, site).build(); }

void add_back_lots(const Roadside& roadside, Site& site) {
  constexpr double step = 18;
  Random& random = site.random();
  for (int i = 0; i * step < roadside.length(); ++i) {
    const LocalAxes edge = roadside.at((i + random.uniform()) * step);
    if (roadside.curvature(i * step) < 0.01 && district_at(edge.origin.xy()) == District::high_street &&
        chance(0.25, random)) {
      const Building tower{BuildingKind::tower, whole_between(5, 7, random), 5, whole_between(6, 11, random)};
      site.try_building(tower, edge.moved({0, random.uniform(20, 30), 0}));
    }
    const Vec2 gap = edge.at({0, random.uniform(3.5, 7), 0}).xy();
    if (chance(0.35, random)) site.try_tree(town_tree(random), gap);
    const Vec2 behind = edge.at({0, random.uniform(17, 45), 0}).xy();
    site.try_tree(town_tree(random), behind, false);
  }
}

}  // namespace roadtest::scenery
