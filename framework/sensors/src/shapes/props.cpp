#include "shapes/props.hpp"

#include "shapes/parts.hpp"

namespace roadtest::shapes {
namespace {

constexpr Surface reflector = matte({240, 240, 236});
constexpr Surface dark_metal = matte({62, 66, 70});
constexpr Surface leaves{.material = Material::foliage, .colour = {66, 108, 48}};

/// A section of an upright, round prop.
Section round_at(double z, double radius, const Surface& surface = matte_paint) {
  return {{0, 0, z}, radius, radius, surface};
}

/// A post at each corner of `feet`.
void add_legs(MeshBuilder& builder, const Level& feet, double height, double half_thickness,
              const Surface& surface) {
  for (const Vec3 foot : feet.raised(0, half_thickness).top().corners)
    add_bar(builder, foot, foot + Vec3{0, 0, height}, half_thickness, surface);
}

Walls add_slab(MeshBuilder& builder, const Level& base, double height, const Surface& surface) {
  return add_block(builder, base, base.raised(height), surface);
}

void add_plain_box(MeshBuilder& builder) { add_slab(builder, {-0.5, 0.5, 0.5, 0}, 1, matte_paint); }

void add_carton(MeshBuilder& builder) {
  constexpr Surface tape = matte({206, 180, 132});
  const Level base{-0.33, 0.33, 0.33, 0};
  const Walls walls = add_slab(builder, base, 0.66, matte_paint);
  add_patch(builder, base.raised(0.66).top(), {0, 1}, {0.44, 0.56}, tape);
  for (const Panel& end : {walls.front, walls.rear}) add_patch(builder, end, {0.44, 0.56}, {0.7, 1}, tape);
}

void add_cone(MeshBuilder& builder) {
  add_slab(builder, {-0.2, 0.2, 0.2, 0}, 0.04, black_trim);
  add_sweep(
      builder, 8, Ends::closed,
      {round_at(0.04, 0.15), round_at(0.3, 0.1, reflector), round_at(0.48, 0.066), round_at(0.7, 0.025)});
}

void add_traffic_drum(MeshBuilder& builder) {
  add_sweep(
      builder, 8, Ends::closed,
      {round_at(0, 0.44, black_trim), round_at(0.1, 0.33), round_at(0.4, 0.31, reflector),
       round_at(0.56, 0.3), round_at(0.74, 0.28, reflector), round_at(0.9, 0.27), round_at(1.13, 0.25)});
}

void add_barrel(MeshBuilder& builder) {
  add_sweep(builder, 8, Ends::closed,
            {round_at(0, 0.22), round_at(0.25, 0.235, dark_metal), round_at(0.28, 0.235),
             round_at(0.53, 0.235, dark_metal), round_at(0.56, 0.235), round_at(0.81, 0.22)});
}

void add_litter_bin(MeshBuilder& builder) {
  add_sweep(builder, 8, Ends::closed,
            {round_at(0, 0.22), round_at(0.8, 0.28, dark_metal), round_at(0.88, 0.3, dark_metal),
             round_at(1, 0.14)});
}

void add_wheelie_bin(MeshBuilder& builder) {
  const Level rim{-0.5, 0.5, 0.35, 0.92};
  add_legs(builder, rim.raised(-0.92, 0.09), 0.1, 0.05, rubber);
  add_block(builder, rim.raised(-0.82, 0.08), rim.raised(0, 0.015), matte_paint);
  add_block(builder, rim, rim.raised(0.1, 0.03), dark_metal);
}

void add_road_barrier(MeshBuilder& builder) {
  for (const double x : {-0.55, 0.55}) {
    for (const double y : {-0.16, 0.16}) add_bar(builder, {x, y, 0}, {x, 0, 1}, 0.025, steel);
  }
  for (const double z : {0.36, 0.78}) {
    for (const Panel& side : add_slab(builder, {-0.6, 0.6, 0.05, z}, 0.27, reflector).sides)
      add_patch_row(builder, side, {0, 1}, {0, 1}, 4, 0.14, matte_paint);
  }
}

void add_bollard(MeshBuilder& builder) {
  add_sweep(builder, 8, Ends::closed,
            {round_at(0, 0.12), round_at(0.12, 0.07), round_at(0.8, 0.07), round_at(0.88, 0.03)});
}

void add_chain_barrier(MeshBuilder& builder) {
  for (const double x : {-0.63, 0.63}) {
    builder.cylinder({x, 0, 0}, {x, 0, 0.88}, 0.12, 0.05, 8, matte_paint);
    add_bar(builder, {x, 0, 0.76}, {x / 3, 0, 0.5}, 0.02, dark_metal);
  }
  add_bar(builder, {-0.21, 0, 0.5}, {0.21, 0, 0.5}, 0.02, dark_metal);
}

void add_table(MeshBuilder& builder) {
  const Level top{-0.8, 0.8, 0.4, 0.62};
  add_legs(builder, top.raised(-0.62, 0.04), 0.62, 0.04, dark_metal);
  add_slab(builder, top, 0.1, matte_paint);
}

void add_bench(MeshBuilder& builder) {
  const Level seat{-0.8, 0.8, 0.3, 0.42};
  add_legs(builder, seat.raised(-0.42, 0.02), 0.42, 0.035, dark_metal);
  add_slab(builder, seat, 0.07, matte_paint);
  for (const double x : {-0.74, 0.74}) add_bar(builder, {x, -0.25, 0.45}, {x, -0.27, 0.9}, 0.025, dark_metal);
  add_cuboid(builder, {-0.8, -0.26, 0.6}, {0.8, -0.2, 0.96}, matte_paint);
}

void add_hoarding(MeshBuilder& builder) {
  add_slab(builder, {-0.15, 0.15, 0.05, 0}, 0.6, dark_metal);
  for (const Panel& side : add_slab(builder, {-0.6, 0.6, 0.07, 0.6}, 1.8, dark_metal).sides) {
    add_patch(builder, side, {0.06, 0.94}, {0.04, 0.3}, reflector);
    add_patch(builder, side, {0.06, 0.94}, {0.3, 0.96}, matte_paint);
  }
}

void add_warning_sign(MeshBuilder& builder) {
  for (const Vec3 foot : Level{-0.45, 0.45, 0.5, 0}.top().corners)
    add_bar(builder, foot, {0, 0, 0.8}, 0.025, dark_metal);
  const auto diamond = [](double y, double reach) {
    return std::array<Vec3, 4>{{{-reach, y, 1.2}, {0, y, 1.2 + reach}, {reach, y, 1.2}, {0, y, 1.2 - reach}}};
  };
  builder.loft(diamond(-0.03, 0.65), diamond(0.03, 0.65), matte_paint);
  for (const Panel& side : walls_between({-0.05, 0.05, 0.03, 0.85}, {-0.08, 0.08, 0.03, 1.55}).sides) {
    add_patch(builder, side, {0, 1}, {0, 0.16}, black_trim);
    add_patch(builder, side, {0, 1}, {0.28, 1}, black_trim);
  }
}

/// A trailer with a tall board, which closes a lane at road works.
void add_warning_trailer(MeshBuilder& builder) {
  const Level bed{-1.4, 1.4, 1.15, 0.45};
  add_legs(builder, bed.raised(-0.45, 0.1), 0.45, 0.18, rubber);
  add_slab(builder, bed, 0.5, matte_paint);
  for (const Panel& side : add_slab(builder, {-1.25, 1.25, 0.1, 0.95}, 2.6, reflector).sides) {
    add_patch_row(builder, side, {0, 1}, {0, 0.4}, 4, 0.14, matte_paint);
    add_patch(builder, side, {0.05, 0.95}, {0.46, 0.95}, black_trim);
    add_patch(builder, side, {0.18, 0.82}, {0.66, 0.75}, matte({255, 190, 30}), 2);
  }
}

void add_canopy(MeshBuilder& builder) {
  const Level feet{-1.9, 1.9, 0.9, 0};
  add_legs(builder, feet, 2.55, 0.05, dark_metal);
  add_slab(builder, feet.raised(2.55), 0.15, matte_paint);
}

void add_bus_shelter(MeshBuilder& builder) {
  add_canopy(builder);
  add_cuboid(builder, {-1.8, -0.87, 0.25}, {1.8, -0.83, 2.4},
             {.material = Material::glass, .colour = {110, 135, 145}});
  add_cuboid(builder, {-1.3, -0.83, 0.42}, {1.3, -0.4, 0.5}, steel);
}

/// A vending machine, a cash machine or a kiosk.
void add_booth(MeshBuilder& builder) {
  const Walls walls = add_slab(builder, {-0.55, 0.55, 0.44, 0}, 2.1, paintwork);
  for (const Panel& side : walls.sides) {
    add_patch(builder, side, {0.1, 0.9}, {0.42, 0.82}, glazing);
    add_patch(builder, side, {0.1, 0.9}, {0.86, 0.96}, reflector);
  }
}

void add_sack(MeshBuilder& builder) {
  add_sweep(builder, 6, Ends::closed,
            {round_at(0, 0.15), round_at(0.2, 0.21), round_at(0.45, 0.17), round_at(0.6, 0.03),
             round_at(0.7, 0.07)});
}

void add_heap(MeshBuilder& builder) {
  add_sweep(builder, 8, Ends::closed, {round_at(0, 0.5), round_at(0.14, 0.32), round_at(0.2, 0.1)});
}

void add_bale(MeshBuilder& builder) {
  builder.cylinder({-0.6, 0, 0.6}, {0.6, 0, 0.6}, 0.6, 0.6, 8,
                   {.material = Material::grass, .painted = true});
}

void add_planter(MeshBuilder& builder) {
  const Level rim{-0.4, 0.4, 0.25, 0.36};
  add_block(builder, rim.raised(-0.36, 0.05), rim, matte_paint);
  add_block(builder, rim.raised(0, 0.03), rim.raised(0.2, 0.1), leaves);
}

void add_fountain(MeshBuilder& builder) {
  add_sweep(builder, 8, Ends::closed, {round_at(0, 2), round_at(0.5, 2)});
  add_sweep(
      builder, 8, Ends::closed,
      {round_at(0.5, 0.4), round_at(1.7, 0.25), round_at(2.1, 1), round_at(2.15, 0.2), round_at(3.2, 0.1)});
}

void add_tree(MeshBuilder& builder) {
  add_sweep(builder, 6, Ends::open, {round_at(0, 0.2), round_at(2.5, 0.14)});
  builder.ellipsoid({0, 0, 4.5}, {2.5, 2.5, 2.7}, 8, leaves);
}

constexpr Colour orange{240, 96, 22};
constexpr Colour bin_green{48, 98, 66};
constexpr Colour timber{140, 98, 60};
constexpr Colour cardboard{176, 138, 92};
constexpr Colour stone{168, 164, 154};
constexpr Colour iron{74, 78, 84};
constexpr Tag fixed = Tag::static_object;

/// The first match counts. CARLA tags a prop by the folder of its asset, which `Default.Package.json` gives.
constexpr auto prop_styles = std::to_array<PropStyle>({
    {"trafficcone01", add_traffic_drum, orange},
    {"cone", add_cone, orange},
    {"barrel", add_barrel, {44, 84, 150}},
    {"streetbarrier", add_road_barrier, {214, 44, 30}},
    {"chainbarrierend", add_bollard, iron, fixed},
    {"chainbarrier", add_chain_barrier, iron, fixed},
    {"trafficwarning", add_warning_trailer, orange},
    {"warning", add_warning_sign, {248, 150, 24}},
    {"advertisement", add_hoarding, {200, 60, 70}},
    {"streetsign", add_hoarding, {50, 120, 190}, fixed},
    {"trashcan01", add_litter_bin, iron},
    {"trashcan03", add_litter_bin, bin_green},
    {"trashcan", add_litter_bin, bin_green, fixed},
    {".bin", add_wheelie_bin, bin_green},
    {"container", add_wheelie_bin, bin_green},
    {"dumpster", add_wheelie_bin, {52, 84, 130}},
    {"recycle", add_wheelie_bin, {210, 176, 48}},
    {"mailbox", add_wheelie_bin, {36, 64, 140}, fixed},
    {"creasedbox", add_plain_box, cardboard},
    {".box0", add_carton, cardboard},
    {"bench01", add_bench, timber, fixed},
    {"bench", add_table, timber, fixed},
    {"chair", add_bench, {226, 226, 220}},
    {"swingcouch", add_bench, timber},
    {"maptable", add_table, iron, fixed},
    {"table", add_table, timber},
    {"busstop", add_bus_shelter, iron, fixed},
    {"pergola", add_canopy, timber},
    {"swing", add_canopy, timber, fixed},
    {"vendingmachine", add_booth, {190, 30, 34}, fixed},
    {".atm", add_booth, iron, fixed},
    {"kiosk", add_booth, bin_green, Tag::building},
    {"foodcart", add_booth, {220, 170, 60}},
    {"platformgarbage", add_plain_box, stone, fixed},
    {"garbage", add_heap, stone},
    {"trashbag", add_sack, {40, 42, 46}},
    {"bag", add_sack, {220, 216, 204}},
    {"dirtdebris", add_heap, {116, 96, 74}, Tag::other},
    {"haybale", add_bale, {206, 176, 96}},
    {"plantpot", add_planter, {164, 96, 66}, fixed},
    {"streetfountain", add_bollard, iron, fixed},
    {"fountain", add_fountain, stone, fixed},
    {"aporosatree", add_tree, {92, 70, 52}, Tag::vegetation},
    {"cypresstree", add_tree, {92, 70, 52}, Tag::vegetation},
    {"coconutpalm", add_tree, {120, 98, 72}, Tag::vegetation},
    {"slide", add_plain_box, {200, 60, 50}, fixed},
    {"calibrator", add_plain_box, stone, fixed},
    {"ironplank", add_plain_box, iron},
    {"case", add_plain_box, {70, 52, 44}},
    {"", add_plain_box, {170, 150, 120}},
});

}  // namespace

const PropStyle& prop_style_of(std::string_view blueprint) {
  return *std::ranges::find_if(prop_styles, [&](const PropStyle& style) {
    return blueprint.find(style.word) != std::string_view::npos;
  });
}

}  // namespace roadtest::shapes
