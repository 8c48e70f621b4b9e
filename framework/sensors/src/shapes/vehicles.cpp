// A body is one shell with no faces inside it, so a camera behind the windscreen sees only the bonnet.

#include "shapes/vehicles.hpp"

#include <optional>

#include "shapes/parts.hpp"

namespace roadtest::shapes {
namespace {

constexpr Surface blue_beacon{.colour = {30, 80, 255}, .lamp = Lamp::beacon};
constexpr Surface red_beacon{.colour = {255, 30, 24}, .lamp = Lamp::beacon};
constexpr Surface number_plate = matte({225, 225, 215});

/// How far a car's mirrors stand out. CARLA's bounding boxes include them.
constexpr double mirror_reach = 0.12;

struct Axle {
  double x = 0;
  double half_width = 0;  ///< Of the body there. The wheels stand a little proud of it.
  double radius = 0;
  std::optional<double> floor{};  ///< The body hides all but a wheel's outer face above this height.
};

/// The part of a rim that shows below a floor, which must be lower than its hub.
std::array<Vec3, 6> below_floor(const Rim& rim, double floor) {
  const auto crossing = [&](Vec3 above, Vec3 below) {
    return lerp(below, above, (floor - below.z) / (above.z - below.z));
  };
  return {crossing(rim[5], rim[6]), rim[6], rim[7], rim[8], rim[9], crossing(rim[0], rim[9])};
}

void add_wheels(MeshBuilder& builder, const Axle& axle) {
  for (const double side : {-1, 1}) {
    const auto rim = [&](double proud, double share) {
      return rim_round({axle.x, side * (axle.half_width + proud), axle.radius}, share * axle.radius);
    };
    const Vec3 outward{0, side, 0};
    const Rim outer = rim(0.018, 1);
    const Rim inner = rim(-0.7 * axle.radius, 1);
    builder.face(rim(0.022, 0.58), outward, steel);
    if (!axle.floor) {
      builder.loft(outer, inner, rubber);
      continue;
    }
    const std::array<Vec3, 6> from = below_floor(outer, *axle.floor);
    const std::array<Vec3, 6> to = below_floor(inner, *axle.floor);
    builder.face(outer, outward, rubber);
    builder.face(to, -outward, rubber);
    for (std::size_t i = 1; i < from.size(); ++i)
      builder.quad(from[i - 1], from[i], to[i], to[i - 1], {0, 0, -1}, rubber);
  }
}

void add_indicators(MeshBuilder& builder, const Panel& end, Share left, Share up) {
  add_patch(builder, end, left, up, left_indicator);
  add_patch(builder, end, left.mirrored(), up, right_indicator);
}

/// The bumper, the grille and the lamps of a panel that is about half a metre high.
void add_front_end(MeshBuilder& builder, const Panel& front) {
  add_patch(builder, front, {0.04, 0.96}, {0, 0.36}, black_trim);
  add_patch(builder, front, {0.37, 0.63}, {0.14, 0.4}, number_plate, 2);
  add_patch(builder, front, {0.3, 0.7}, {0.58, 0.96}, black_trim);
  add_patch_pair(builder, front, {0.06, 0.27}, {0.62, 1}, head_lamp);
  add_indicators(builder, front, {0, 0.06}, {0.62, 1});
}

void add_rear_end(MeshBuilder& builder, const Panel& rear) {
  add_patch(builder, rear, {0, 1}, {0, 0.28}, black_trim);
  add_patch(builder, rear, {0.36, 0.64}, {0.46, 0.7}, number_plate);
  add_patch_pair(builder, rear, {0, 0.12}, {0.74, 1}, tail_lamp);
  add_patch_pair(builder, rear, {0.12, 0.26}, {0.74, 1}, brake_lamp);
  add_patch_pair(builder, rear, {0.14, 0.24}, {0.55, 0.74}, reversing_lamp);
  add_indicators(builder, rear, {0, 0.14}, {0.55, 0.74});
}

/// A bar of beacons across the roof.
void add_beacons(MeshBuilder& builder, Vec3 foot, double half_width, const Surface& left) {
  add_cuboid(builder, foot + Vec3{-0.14, -half_width, 0}, foot + Vec3{0.14, -0.05, 0.12}, left);
  add_cuboid(builder, foot + Vec3{-0.14, 0.05, 0}, foot + Vec3{0.14, half_width, 0.12}, blue_beacon);
}

/// A car's side view.
struct CarProfile {
  double wheel_radius;
  double nose;  ///< The height of the bonnet's front edge.
  double belt;  ///< The height at which the windows start.
  Share cabin;  ///< Where the cabin is along the car, at the belt.
  Share roof;
  int side_windows;  ///< None for a van, which has only its doors'.
};

CarProfile profile_of(BodyStyle style) {
  switch (style) {
    case BodyStyle::coupe:
      return {0.33, 0.68, 0.92, {0.11, 0.68}, {0.33, 0.53}, 2};
    case BodyStyle::hatchback:
      return {0.32, 0.76, 0.98, {0, 0.77}, {0.14, 0.58}, 2};
    case BodyStyle::suv:
      return {0.4, 1.02, 1.18, {0, 0.72}, {0.08, 0.61}, 3};
    case BodyStyle::pick_up:
      return {0.42, 1.08, 1.26, {0.35, 0.75}, {0.38, 0.64}, 2};
    case BodyStyle::van:
    case BodyStyle::ambulance:
      return {0.37, 1, 1.3, {0, 0.87}, {0.03, 0.75}, 0};
    case BodyStyle::minibus:
      return {0.34, 1.08, 1.22, {0, 0.92}, {0.06, 0.85}, 4};
    default:
      return {0.34, 0.74, 0.99, {0.14, 0.72}, {0.28, 0.57}, 2};
  }
}

/// A cross-section of a car below its windows. The top is narrower than the sides.
struct Station {
  static constexpr double shoulder = 0.09;

  double x;
  double half_width;
  double floor;
  double top;

  /// From the left end of the floor, over the top.
  std::array<Vec3, 6> outline() const {
    return {{{x, -half_width, floor},
             {x, -half_width, top - shoulder},
             {x, shoulder - half_width, top},
             {x, half_width - shoulder, top},
             {x, half_width, top - shoulder},
             {x, half_width, floor}}};
  }
  Panel end(Vec3 outward) const {
    const std::array<Vec3, 6> corners = outline();
    return {{corners[0], corners[5], corners[4], corners[1]}, outward};
  }
};

/// The skin between two stations. With no `top`, it is open to the cabin.
void add_skin(MeshBuilder& builder, const Station& rear, const Station& front, const Surface* top) {
  const std::array<Vec3, 6> from = rear.outline();
  const std::array<Vec3, 6> to = front.outline();
  const auto strip = [&](std::size_t i, Vec3 outward, const Surface& surface) {
    const std::size_t next = (i + 1) % from.size();
    builder.quad(from[i], from[next], to[next], to[i], outward, surface);
  };
  strip(0, {0, -1, 0}, paintwork);
  strip(1, {0, -1, 1}, paintwork);
  if (top != nullptr) strip(2, {0, 0, 1}, *top);
  strip(3, {0, 1, 1}, paintwork);
  strip(4, {0, 1, 0}, paintwork);
  strip(5, {0, 0, -1}, black_trim);
}

/// All of a car below its windows. Returns the level on which the cabin stands.
Level add_lower_body(MeshBuilder& builder, BodyStyle style, const CarProfile& profile, Vec3 size) {
  const double half_width = size.y / 2 - mirror_reach;
  const double floor = 0.62 * profile.wheel_radius;
  const Station tail{0, half_width - 0.22, floor + 0.14, profile.belt - 0.06};
  const Station rear{0.28, half_width, floor + 0.03, profile.belt};
  const Station cabin_rear =
      profile.cabin.from > 0 ? Station{profile.cabin.from * size.x, half_width, floor, profile.belt} : rear;
  const Station cowl{profile.cabin.to * size.x, half_width, floor, profile.belt};
  const double corner = std::max(size.x - 0.42, cowl.x + 0.02);
  const Station front{corner, half_width, floor, std::lerp(profile.nose, profile.belt, 0.45)};
  const Station nose{size.x, half_width - 0.28, floor + 0.07, profile.nose};

  builder.face(tail.outline(), {-1, 0, 0}, paintwork);
  add_skin(builder, tail, rear, &paintwork);
  add_skin(builder, rear, cabin_rear, style == BodyStyle::pick_up ? &black_trim : &paintwork);
  add_skin(builder, cabin_rear, cowl, nullptr);
  add_skin(builder, cowl, front, &paintwork);
  add_skin(builder, front, nose, &paintwork);
  builder.face(nose.outline(), {1, 0, 0}, paintwork);
  add_front_end(builder, nose.end({1, 0, 0}));
  add_rear_end(builder, tail.end({-1, 0, 0}));

  const Level sills{rear.x, front.x, half_width, floor};
  const Walls flanks = walls_between(sills, sills.raised(front.top - Station::shoulder - floor));
  for (std::size_t side = 0; side < 2; ++side) {
    const Panel& flank = flanks.sides[side];
    add_patch(builder, flank, {0.2, 0.86}, {0, 0.13}, black_trim);
    add_patch(builder, flank, {0, 0.04}, {0.85, 1.05}, tail_lamp);
    add_patch(builder, flank, {0.97, 1}, {0.8, 0.95}, side == 0 ? left_indicator : right_indicator);
    if (style == BodyStyle::police_car) add_patch(builder, flank, {0.29, 0.76}, {0.13, 1}, white_paint);
    if (style == BodyStyle::ambulance)
      add_patch(builder, flank, {0.04, 0.97}, {0.72, 1}, matte({205, 30, 25}));
  }
  for (const double left : {-size.y / 2, half_width - Station::shoulder}) {
    const Vec3 low{cowl.x - 0.35, left, profile.belt};
    add_cuboid(builder, low, low + Vec3{0.07, mirror_reach + Station::shoulder, 0.11}, paintwork);
  }
  const double overhang = std::min(0.19 * size.x, 1.0) + std::max(0.0, 0.6 - 0.15 * size.x);
  for (const double x : {overhang, size.x - overhang})
    add_wheels(builder, {x, half_width, profile.wheel_radius, floor});
  return {cabin_rear.x, cowl.x, half_width - Station::shoulder, profile.belt};
}

void add_car_windows(MeshBuilder& builder, const Walls& cabin, int side_windows) {
  if (side_windows > 0) {
    add_patch(builder, cabin.front, {0.04, 0.96}, {0.05, 0.97}, glazing);
    add_patch(builder, cabin.rear, {0.08, 0.92}, {0.14, 0.93}, glazing);
    for (const Panel& side : cabin.sides)
      add_patch_row(builder, side, {0.07, 0.97}, {0.05, 0.93}, side_windows, 0.03, glazing);
    return;
  }
  add_patch(builder, cabin.front, {0.04, 0.96}, {0.04, 0.75}, glazing);
  add_patch_pair(builder, cabin.rear, {0.1, 0.48}, {0.2, 0.7}, glazing);
  for (const Panel& side : cabin.sides) add_patch(builder, side, {0.78, 0.98}, {0.04, 0.68}, glazing);
}

/// A lorry's cab, with its wheels, up to a flat roof. Returns the roof.
Level add_cab(MeshBuilder& builder, Vec3 size, double height) {
  const Level floor{size.x - std::min(2.1, 0.36 * size.x), size.x, size.y / 2 - 0.06, 0.42};
  const Level belt = floor.raised(1.25);
  const Level roof{belt.rear, belt.front - 0.22, belt.half_width - 0.08, height};
  add_panel(builder, floor.underside(), black_trim);
  add_walls(builder, floor, belt, paintwork);
  const Walls upper = add_walls(builder, belt, roof, paintwork);
  add_panel(builder, roof.top(), paintwork);
  add_front_end(builder, walls_between(floor, floor.raised(0.6)).front);
  add_patch(builder, walls_between(floor, belt).front, {0.2, 0.8}, {0.55, 0.88}, black_trim);
  add_patch(builder, upper.front, {0.04, 0.96}, {0.05, 0.82}, glazing);
  for (const Panel& side : upper.sides) add_patch(builder, side, {0.38, 0.94}, {0.05, 0.8}, glazing);
  add_wheels(builder, {std::lerp(floor.rear, floor.front, 0.4), floor.half_width, 0.5, floor.z});
  return roof;
}

/// What is under a lorry's load, from its tail to `front`. Returns the level on which the load stands.
Level add_chassis(MeshBuilder& builder, double front, double half_width) {
  const Level frame{0.1, front + 0.1, half_width - 0.4, 0.5};
  add_block(builder, frame, frame.raised(0.6), black_trim);
  const Level bumper{0, 0.1, half_width - 0.06, 0.5};
  add_rear_end(builder, add_block(builder, bumper, bumper.raised(0.55), black_trim).rear);
  const double axle = std::clamp(0.3 * front, 0.7, 2.2);
  add_wheels(builder, {axle, half_width - 0.04, 0.5});
  if (front > 6) add_wheels(builder, {axle + 1.2, half_width - 0.04, 0.5});
  return {0, front, half_width, 1.08};
}

}  // namespace

void add_car(MeshBuilder& builder, BodyStyle style, Vec3 size) {
  constexpr double crown = 0.05;
  const CarProfile profile = profile_of(style);
  const bool has_beacons = style == BodyStyle::police_car || style == BodyStyle::ambulance;
  const double height = size.z - (has_beacons || style == BodyStyle::taxi ? 0.12 : 0);
  const Level belt = add_lower_body(builder, style, profile, size);
  const Level eaves{std::max(profile.roof.from * size.x, belt.rear), profile.roof.to * size.x,
                    belt.half_width - (profile.side_windows > 0 ? 0.16 : 0.06), height - crown};
  const Level roof = eaves.raised(crown, 0.12);
  const Surface& upper =
      style == BodyStyle::police_car || style == BodyStyle::minibus ? white_paint : paintwork;
  const Walls cabin = add_walls(builder, belt, eaves, upper);
  add_walls(builder, eaves, roof, upper);
  add_panel(builder, roof.top(), upper);
  add_car_windows(builder, cabin, profile.side_windows);

  const Vec3 on_roof{roof.front - 0.4, 0, height};
  if (has_beacons) add_beacons(builder, on_roof, 0.85 * roof.half_width, red_beacon);
  if (style == BodyStyle::taxi)
    add_cuboid(builder, on_roof + Vec3{-0.08, -0.25, 0}, on_roof + Vec3{0.08, 0.25, 0.12}, white_paint);
  if (style == BodyStyle::ambulance) {
    for (const Panel& side : cabin.sides) {
      add_patch(builder, side, {0.3, 0.46}, {0.4, 0.62}, matte({30, 70, 170}));
      add_patch(builder, side, {0.357, 0.403}, {0.15, 0.87}, matte({30, 70, 170}), 2);
    }
  }
}

void add_bus(MeshBuilder& builder, Vec3 size) {
  const Level floor{0, size.x, size.y / 2, 0.34};
  const Level belt = floor.raised(1);
  const Level eaves{0.04, size.x - 0.14, belt.half_width, size.z - 0.16};
  const Level roof = eaves.raised(0.16, 0.25);
  add_panel(builder, floor.underside(), black_trim);
  add_walls(builder, floor, belt, paintwork);
  const Walls upper = add_walls(builder, belt, eaves, white_paint);
  add_walls(builder, eaves, roof, white_paint);
  add_panel(builder, roof.top(), white_paint);

  const Walls ends = walls_between(floor, floor.raised(0.65));
  add_front_end(builder, ends.front);
  add_rear_end(builder, ends.rear);
  add_patch(builder, upper.front, {0.03, 0.97}, {0, 0.76}, glazing);
  add_patch(builder, upper.front, {0.2, 0.8}, {0.82, 0.96}, black_trim);
  add_patch(builder, upper.rear, {0.1, 0.9}, {0.3, 0.8}, glazing);
  const auto windows = static_cast<int>(std::clamp(size.x / 1.4, 2.0, 16.0));
  for (const Panel& side : upper.sides)
    add_patch_row(builder, side, {0.02, 0.99}, {0.08, 0.78}, windows, 0.1 / size.x, glazing);
  const Share door{1 - 1.25 / size.x, 1 - 0.3 / size.x};
  add_patch(builder, walls_between(floor, floor.raised(2.1)).sides[1], door, {0.04, 1}, glazing, 2);
  for (const double x : {std::min(0.24 * size.x, 3.0), size.x - std::min(0.25 * size.x, 2.4)})
    add_wheels(builder, {x, floor.half_width, 0.48, floor.z});
}

void add_lorry(MeshBuilder& builder, Vec3 size) {
  const Level cab = add_cab(builder, size, 0.84 * size.z);
  const Level bed = add_chassis(builder, cab.rear - 0.1, size.y / 2);
  const Walls load = add_block(builder, bed, bed.raised(size.z - bed.z), matte({222, 222, 218}));
  for (const Panel& side : load.sides) add_patch(builder, side, {0, 1}, {0.12, 0.3}, paintwork);
  add_patch_pair(builder, load.rear, {0.04, 0.49}, {0.04, 0.96}, matte({196, 197, 196}));
}

void add_fire_engine(MeshBuilder& builder, Vec3 size) {
  const double height = size.z - 0.3;
  const Level cab = add_cab(builder, size, height - 0.15);
  add_beacons(builder, {cab.front - 0.3, 0, cab.z}, 0.9 * cab.half_width, blue_beacon);
  const Level bed = add_chassis(builder, cab.rear - 0.1, size.y / 2);
  const Walls lockers = add_block(builder, bed, bed.raised(height - bed.z), paintwork);
  for (const Panel& side : lockers.sides)
    add_patch_row(builder, side, {0.05, 0.95}, {0.2, 0.9}, 3, 0.04, steel);
  add_patch(builder, lockers.rear, {0.2, 0.8}, {0.1, 0.9}, steel);
  const Level ladder{0.2, cab.rear + 0.6, 0.4, height};
  add_block(builder, ladder, ladder.raised(0.3), steel);
  add_patch_row(builder, ladder.raised(0.3).top(), {0.02, 0.98}, {0.12, 0.88}, 9, 0.02, black_trim);
}

}  // namespace roadtest::shapes
