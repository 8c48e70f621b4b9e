#include "scene/scenery/buildings.hpp"

#include <cmath>

namespace roadtest::scenery {
namespace {

constexpr double plinth_height = 0.4;
constexpr double shop_height = 3.8;
constexpr double eaves = 0.45;
constexpr double front_overhang = 0.9;  ///< Of an awning or a balcony.
constexpr double tallest_roof = 6;

constexpr Colour trim_colour{232, 226, 212};
constexpr std::array<Colour, 6> roof_colours{
    {{164, 84, 58}, {146, 72, 54}, {176, 104, 68}, {84, 88, 98}, {104, 84, 74}, {68, 74, 84}}};
constexpr std::array<Colour, 6> joinery_colours{
    {{44, 88, 72}, {142, 44, 42}, {42, 68, 112}, {92, 62, 44}, {52, 106, 118}, {150, 104, 52}}};

constexpr Surface masonry(Colour colour, Material material = Material::matte) {
  return {Tag::building, material, colour};
}

/// Draws one building, in its own axes.
class BuildingMesher {
 public:
  BuildingMesher(const Building& building, const LocalAxes& axes, Random& random, MeshBuilder& builder)
      : building_(building),
        axes_(axes),
        random_(random),
        builder_(builder),
        half_width_(building.width * facade_bay / 2),
        depth_(building.depth * facade_bay),
        base_(building.kind == BuildingKind::shop ? shop_height : plinth_height),
        top_(base_ + facade_bay * (building.storeys - (building.kind == BuildingKind::shop ? 1 : 0))),
        plaster_(random_plaster(random)),
        joinery_(pick(joinery_colours, random)),
        roof_(masonry(pick(roof_colours, random), Material::brick)) {}

  void draw(double foundation) {
    const bool is_brick = chance(0.4, random_);
    add_walls(
        -foundation, base_,
        is_brick ? masonry({150, 92, 72}, Material::brick) : masonry({168, 162, 152}, Material::concrete));
    add_walls(base_, top_, masonry(plaster_, Material::facade));
    if (building_.kind == BuildingKind::house) return finish_house();
    if (building_.kind == BuildingKind::tower) return add_flat_roof();
    if (building_.kind == BuildingKind::shop)
      add_shop_front();
    else
      add_door();
    if (building_.storeys > 2 && chance(0.4, random_)) add_balconies();
    add_ledge(top_ - 0.3, top_ + 0.05, 0.35);
    const double style = random_.uniform();
    if (style < 0.35) return add_flat_roof();
    if (style < 0.6) return add_mansard_roof();
    if (style < 0.78 && building_.width <= 3) return add_front_gable(0);
    add_pitched_roof(0, 0);
  }

 private:
  double bay_centre(int bay) const { return (bay + 0.5) * facade_bay - half_width_; }

  void add_face(std::initializer_list<Vec3> corners, Vec3 outward, const Surface& surface) const {
    std::vector<Vec3> placed;
    for (const Vec3 corner : corners) placed.push_back(axes_.at(corner));
    builder_.face(placed, axes_.turned(outward), surface);
  }

  std::array<Vec3, 4> ring(double height, double side_overhang = 0, double overhang = 0) const {
    const double x = half_width_ + side_overhang;
    return {axes_.at({-x, -overhang, height}), axes_.at({x, -overhang, height}),
            axes_.at({x, depth_ + overhang, height}), axes_.at({-x, depth_ + overhang, height})};
  }

  void add_walls(double bottom, double top, const Surface& surface) const {
    builder_.tube(ring(bottom), ring(top), surface);
  }

  /// A box on the front wall.
  void add_projection(double left, double right, double bottom, double top, double out,
                      const Surface& surface) const {
    const auto ring_at = [&](double y) {
      return std::array{axes_.at({left, y, bottom}), axes_.at({right, y, bottom}), axes_.at({right, y, top}),
                        axes_.at({left, y, top})};
    };
    builder_.tube(ring_at(0), ring_at(-out), surface);
    builder_.face(ring_at(-out), axes_.turned({0, -1, 0}), surface);
  }

  void add_ledge(double bottom, double top, double out) const {
    add_projection(-half_width_, half_width_, bottom, top, out, masonry(trim_colour));
  }

  /// The door's surround covers the window of its bay.
  void add_door() const {
    const double x = door_offset(building_);
    const Panel surround = axes_.panel(builder_, {x, -0.03, 0});
    surround.rectangle({-0.8, 0}, {0.8, 2.8}, masonry(trim_colour));
    surround.raised().rectangle({-0.55, 0.1}, {0.55, 2.2}, masonry(joinery_));
    surround.raised().rectangle({-0.55, 2.3}, {0.55, 2.62},
                                {Tag::building, Material::glass, {96, 80, 52}, Lamp::street});
    add_sheet({axes_.at({x - 1, 0, 3.1}), axes_.at({x + 1, 0, 3.1}), axes_.at({x + 1, -0.7, 2.75}),
               axes_.at({x - 1, -0.7, 2.75})},
              masonry(roof_.colour), builder_);
  }

  void add_shop_front() const {
    constexpr std::array names{"CAFE",   "HOTEL", "BANK", "MARKET", "TEA",
                               "BAKERY", "ART",   "HATS", "BOOKS",  "TOYS"};
    constexpr Surface display{Tag::building, Material::glass, {98, 92, 80}, Lamp::street};
    const Panel front = axes_.panel(builder_, {0, -0.03, 0});
    front.rectangle({0.3 - half_width_, 0}, {half_width_ - 0.3, 3.55}, masonry(joinery_));
    const auto door = static_cast<int>(random_.below(static_cast<std::size_t>(building_.width)));
    for (int bay = 0; bay < building_.width; ++bay) {
      const Vec2 half = bay == door ? Vec2{0.6, 0.1} : Vec2{1.1, 0.6};
      const Panel frame = front.raised().moved({bay_centre(bay), 0});
      frame.rectangle({-half.x - 0.08, half.y - 0.08}, {half.x + 0.08, 2.68}, masonry(trim_colour));
      frame.raised().rectangle({-half.x, half.y}, {half.x, 2.6}, display);
    }
    for (const double side : {-1, 1}) {
      const Panel wall(builder_, axes_.at({side * (half_width_ + 0.005), 3, 0}), axes_.along() * side);
      wall.rectangle({-2.08, 0.52}, {2.08, 2.68}, masonry(trim_colour));
      wall.raised().rectangle({-2, 0.6}, {2, 2.6}, display);
    }
    if (chance(0.5, random_)) return add_awning();
    front.raised().moved({0, 3.1}).write(pick(names, random_), {2 * half_width_ - 1.5, 0.58},
                                         masonry({244, 228, 176}));
  }

  void add_awning() const {
    const int stripes = 3 * building_.width - (building_.width + 1) % 2;
    const double reach = half_width_ - 0.3;
    const double y = -front_overhang;
    for (int stripe = 0; stripe < stripes; ++stripe) {
      const double left = reach * (2.0 * stripe / stripes - 1);
      const double right = reach * (2.0 * (stripe + 1) / stripes - 1);
      add_face({{left, 0, 3.5}, {right, 0, 3.5}, {right, y, 2.6}, {left, y, 2.6}}, {0, -1, 1},
               masonry(stripe % 2 == 0 ? shaded(joinery_, 1.3) : trim_colour));
    }
    add_face({{-reach, 0, 2.6}, {reach, 0, 2.6}, {reach, y, 2.6}, {-reach, y, 2.6}}, {0, 0, -1},
             masonry(joinery_));
    for (const double x : {-reach, reach})
      add_face({{x, 0, 3.5}, {x, y, 2.6}, {x, 0, 2.6}}, {x, 0, 0}, masonry(shaded(joinery_, 1.3)));
  }

  void add_balconies() const {
    const double reach = building_.width % 2 == 0 ? 2.6 : 1.2;
    const Surface parapet = masonry(chance(0.5, random_) ? trim_colour : shaded(plaster_, 0.72));
    for (int storey = 1; storey < building_.storeys; ++storey) {
      const double floor = top_ - storey * facade_bay;
      add_projection(-reach, reach, floor + 0.1, floor + 1.05, front_overhang, parapet);
    }
  }

  void add_shutters() const {
    for (int storey = 0; storey < building_.storeys; ++storey) {
      for (int bay = 0; bay < building_.width; ++bay) {
        if (storey == 0 && bay == (building_.width - 1) / 2) continue;
        const Panel window =
            axes_.panel(builder_, {bay_centre(bay), -0.03, base_ + (storey + 0.5) * facade_bay});
        for (const double side : {-1, 1})
          window.rectangle({0.75 * side, -0.8}, {1.2 * side, 0.8}, masonry(shaded(joinery_, 1.2)));
      }
    }
  }

  void finish_house() const {
    add_door();
    if (chance(0.5, random_)) add_shutters();
    const double style = random_.uniform();
    if (style < 0.35 && building_.width <= 3) return add_front_gable(eaves);
    add_pitched_roof(eaves, style < 0.7 ? 0 : std::min(depth_ / 2, half_width_));
  }

  void add_chimney(double x, double y, double top) const {
    builder_.open_box(axes_.box({x - 0.35, y - 0.45, top_}, {x + 0.35, y + 0.45, top}),
                      masonry({142, 86, 68}, Material::brick));
  }

  /// A ridge along the street, whose ends are `hip` metres in from the side walls.
  void add_pitched_roof(double side_overhang, double hip) const {
    const double ridge = top_ + depth_ * random_.uniform(0.26, 0.36);
    const double x = half_width_ + side_overhang;
    const double end = hip > 0 ? half_width_ - hip : x;
    const double middle = depth_ / 2;
    for (const double y : {-eaves, depth_ + eaves})
      add_face({{-x, y, top_}, {x, y, top_}, {end, middle, ridge}, {-end, middle, ridge}}, {0, 0, 1}, roof_);
    for (const double side : {-1, 1}) {
      add_face({{side * x, -eaves, top_}, {side * x, depth_ + eaves, top_}, {side * end, middle, ridge}},
               {side, 0, 0}, hip > 0 ? roof_ : masonry(plaster_));
    }
    builder_.face(ring(top_, side_overhang, eaves), {0, 0, -1}, masonry(trim_colour));
    add_chimney(random_.uniform(-0.6, 0.6) * std::min(end, half_width_), middle + 0.8, ridge + 0.7);
  }

  /// A ridge across the street, with an attic window.
  void add_front_gable(double side_overhang) const {
    const double ridge = top_ + half_width_ * random_.uniform(0.7, 0.95);
    const double low = top_ - side_overhang * (ridge - top_) / half_width_;
    for (const double side : {-1, 1}) {
      const double x = side * (half_width_ + side_overhang);
      add_sheet({axes_.at({x, -eaves, low}), axes_.at({0, -eaves, ridge}),
                 axes_.at({0, depth_ + eaves, ridge}), axes_.at({x, depth_ + eaves, low})},
                roof_, builder_);
      const double y = side < 0 ? 0 : depth_;
      add_face({{-half_width_, y, top_}, {half_width_, y, top_}, {0, y, ridge}}, {0, side, 0},
               masonry(plaster_));
    }
    add_attic_window({0, -0.03, top_ + 0.36 * (ridge - top_)});
    add_chimney(half_width_ / 3, 0.6 * depth_, ridge + 0.4);
  }

  void add_attic_window(Vec3 centre) const {
    const Panel window = axes_.panel(builder_, centre);
    window.rectangle({-0.5, -0.55}, {0.5, 0.55}, masonry(trim_colour));
    window.raised().rectangle({-0.4, -0.45}, {0.4, 0.45}, masonry({40, 48, 58}, Material::glass));
  }

  void add_mansard_roof() const {
    constexpr double height = 2.6;
    const Surface slate = masonry(shaded({82, 88, 100}, random_.uniform(0.85, 1.2)), Material::brick);
    builder_.tube(ring(top_), ring(top_ + height, 0, -1.3), slate);
    builder_.face(ring(top_ + height, 0, -1.3), {0, 0, 1}, slate);
    for (int bay = 0; bay < building_.width; ++bay) {
      const double x = bay_centre(bay);
      builder_.open_box(axes_.box({x - 0.6, 0.2, top_ + 0.3}, {x + 0.6, 1.3, top_ + 1.9}),
                        masonry(trim_colour));
      axes_.panel(builder_, {x, 0.19, top_})
          .rectangle({-0.42, 0.6}, {0.42, 1.7}, masonry({40, 48, 58}, Material::glass));
    }
    add_chimney(half_width_ - 0.5, depth_ / 2, top_ + height + 1.1);
  }

  /// A parapet, and the head of the stairs.
  void add_flat_roof() const {
    constexpr double parapet = 0.7;
    add_walls(top_, top_ + parapet, masonry(shaded(plaster_, 0.92)));
    builder_.face(ring(top_ + parapet), {0, 0, 1}, masonry({126, 124, 122}, Material::concrete));
    const double x = random_.uniform(-1, 1) * (half_width_ - 2);
    builder_.open_box(axes_.box({x - 1.4, depth_ / 2 - 1, top_}, {x + 1.4, depth_ / 2 + 2, top_ + 2.6}),
                      masonry({176, 172, 164}, Material::concrete));
  }

  Building building_;
  LocalAxes axes_;
  Random& random_;
  MeshBuilder& builder_;
  double half_width_;
  double depth_;
  double base_;  ///< The height at which the bays start.
  double top_;   ///< The height of the eaves.
  Colour plaster_;
  Colour joinery_;
  Surface roof_;
};

}  // namespace

Aabb extent_of(const Building& building) {
  const double half_width =
      building.width * facade_bay / 2 + (building.kind == BuildingKind::house ? eaves : 0);
  return {
      {-half_width, -front_overhang, 0},
      {half_width, building.depth * facade_bay + eaves, building.storeys * facade_bay + 1 + tallest_roof}};
}

double door_offset(const Building& building) { return building.width % 2 == 0 ? -facade_bay / 2 : 0; }

void add_building(const Building& building, const LocalAxes& axes, double foundation, Random& random,
                  MeshBuilder& builder) {
  BuildingMesher(building, axes, random, builder).draw(foundation);
}

void add_windowed_wall(Vec2 from, Vec2 to, double bottom, double top, Colour colour, MeshBuilder& builder) {
  const Panel wall(builder, with_z(lerp(from, to, 0.5), bottom), -right_of(normalized(to - from)));
  const Vec2 whole{distance(from, to) / 2, top - bottom};
  const Vec2 bays{std::floor(2 * whole.x / facade_bay) * facade_bay / 2,
                  std::floor(whole.y / facade_bay) * facade_bay};
  wall.rectangle({-bays.x, 0}, bays, masonry(colour, Material::facade));
  wall.rectangle({-bays.x, bays.y}, {bays.x, whole.y}, masonry(colour));
  for (const double side : {-1, 1})
    wall.rectangle({side * bays.x, 0}, {side * whole.x, whole.y}, masonry(colour));
}

Colour random_plaster(Random& random) {
  constexpr std::array<Colour, 12> plasters{{{232, 218, 188},
                                             {226, 190, 126},
                                             {208, 146, 112},
                                             {236, 230, 218},
                                             {178, 196, 204},
                                             {182, 194, 164},
                                             {222, 176, 158},
                                             {170, 98, 78},
                                             {238, 212, 150},
                                             {200, 190, 176},
                                             {186, 124, 92},
                                             {224, 206, 182}}};
  return pick(plasters, random);
}

}  // namespace roadtest::scenery
