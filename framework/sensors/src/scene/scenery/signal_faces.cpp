#include "scene/scenery/signal_faces.hpp"

#include <cmath>
#include <string>

#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {
namespace {

constexpr Surface sign_paint(Colour colour) { return {Tag::traffic_sign, Material::matte, colour}; }

constexpr Surface sign_red = sign_paint({205, 28, 32});
constexpr Surface sign_white = sign_paint({245, 245, 240});
constexpr Surface sign_black = sign_paint({22, 22, 24});
constexpr Surface sign_blue = sign_paint({30, 84, 170});
constexpr Surface sign_back = sign_paint({140, 144, 148});

constexpr Surface lens(Lamp lamp) {
  const Colour colour = lamp == Lamp::red      ? Colour{255, 20, 14}
                        : lamp == Lamp::yellow ? Colour{255, 112, 0}
                                               : Colour{10, 255, 56};
  return {Tag::traffic_light, Material::matte, colour, lamp};
}

/// An arrow from `tail` to `tip`.
void draw_arrow(const Panel& panel, Vec2 tail, Vec2 tip, double head, const Surface& surface) {
  const Vec2 back = normalized(tail - tip) * head;
  panel.stroke(tail, tip + back, head * 0.6, surface);
  panel.fill(std::array{tip, tip + back + right_of(back) * 0.9, tip + back - right_of(back) * 0.9}, surface);
}

void draw_arrows(const Panel& panel, const LightArrows& arrows, double radius, const Surface& surface) {
  const bool is_single =
      std::ranges::count(std::array{arrows.left, arrows.straight, arrows.right, arrows.u_turn}, true) == 1;
  const double head = radius * (is_single ? 1 : 0.6);
  if (arrows.left) draw_arrow(panel, {is_single ? 0.8 * radius : 0, 0}, {-radius, 0}, head, surface);
  if (arrows.right) draw_arrow(panel, {is_single ? -0.8 * radius : 0, 0}, {radius, 0}, head, surface);
  if (arrows.straight) draw_arrow(panel, {0, -0.8 * radius}, {0, radius}, head, surface);
  if (arrows.u_turn) {
    const double half = radius / 2;
    panel.stroke({half, -radius}, {half, half}, 0.4 * radius, surface);
    panel.stroke({half, half}, {-half, half}, 0.4 * radius, surface);
    draw_arrow(panel, {-half, half}, {-half, -radius}, 0.65 * radius, surface);
  }
}

/// The number on a speed sign: in miles per hour if only that is a whole number.
std::string shown_speed(double limit) {
  const auto is_whole = [](double number) { return std::abs(number - std::round(number)) < 1e-6; };
  const double mph = limit / from_mph(1);
  const double number = is_whole(mph) && !is_whole(to_kmh(limit)) ? mph : to_kmh(limit);
  return std::to_string(std::lround(std::min(number, 999.0)));
}

/// A plate with a grey back. Returns the layer in front of it.
Panel draw_plate(const Panel& panel, std::span<const Vec2> outline, const Surface& surface) {
  panel.fill(outline, surface);
  panel.seen_from_behind().fill(outline, sign_back);
  return panel.raised();
}

void draw_speed_sign(const Panel& panel, const Signal& sign, double radius) {
  constexpr int sides = 14;
  const bool ends = sign.speed_sign == SpeedSign::end_of_limit || sign.speed_sign == SpeedSign::end_of_zone;
  const Panel base =
      sign.borders_zone() ? draw_plate(panel, regular_polygon(4, radius * 1.41), sign_white) : panel;
  const Panel ring = draw_plate(base, regular_polygon(sides, radius), ends ? sign_black : sign_red);
  ring.fill(regular_polygon(sides, radius * (ends ? 0.94 : 0.77)), sign_white);
  if (ends)
    return ring.raised().stroke(Vec2{-0.55, -0.55} * radius, Vec2{0.55, 0.55} * radius, 0.3 * radius,
                                sign_black);
  ring.raised().write(shown_speed(sign.speed_limit), Vec2{1.2, 0.85} * radius, sign_black);
}

}  // namespace

Mesh light_head(const Signal& light, const SignalFace& face) {
  constexpr double depth = 0.2;
  constexpr Surface housing{Tag::traffic_light, Material::matte, {30, 32, 32}};
  MeshBuilder builder;
  const Vec2 half = face.size / 2;
  builder.box({face.centre + with_z(face.facing * (depth / 2), 0), face.facing, {depth / 2, half.x, half.y}},
              housing);
  const Panel front = Panel(builder, face.centre, face.facing).raised(depth + 0.005);
  if (light.kind == SignalKind::pedestrian_light) {
    front.moved({0, half.y / 2}).write(standing_figure, {0.3, 0.3}, lens(Lamp::red));
    front.moved({0, -half.y / 2}).write(walking_figure, {0.3, 0.3}, lens(Lamp::green));
    return builder.mesh();
  }

  // A dark backplate sets the lamps off from the sky.
  const Panel backplate = front.raised(-depth / 2);
  const Vec2 reach = half + Vec2{0.14, 0.05};
  for (const Panel& side : {backplate, backplate.seen_from_behind()}) side.rectangle(-reach, reach, housing);
  // Side visors hide the lamps from the traffic that crosses.
  constexpr double visor_depth = 0.3;
  const Panel rim = front.raised(visor_depth);
  for (const double x : {-half.x, half.x}) {
    add_sheet({front.point({x, -half.y}), rim.point({x, -half.y}), rim.point({x, half.y}),
               front.point({x, half.y})},
              housing, builder);
  }
  const double pitch = face.size.y / 3.1;
  const double radius = 0.45 * pitch;
  for (const auto& [lamp, height] : {std::pair(Lamp::red, pitch), {Lamp::yellow, 0}, {Lamp::green, -pitch}}) {
    const Panel socket = front.moved({0, height});
    if (light.arrows.any())
      draw_arrows(socket, light.arrows, radius, lens(lamp));
    else
      socket.fill(regular_polygon(10, radius), lens(lamp));
  }
  return builder.mesh();
}

void add_sign(const Signal& sign, const SignalFace& face, MeshBuilder& builder) {
  const Panel panel(builder, face.centre, face.facing);
  const Vec2 half = face.size / 2;
  if (sign.kind == SignalKind::stop) {
    const Panel octagon = draw_plate(panel, regular_polygon(8, 1.08 * half.x), sign_white);
    octagon.fill(regular_polygon(8, half.x), sign_red);
    octagon.raised().write("STOP", Vec2{1.6, 0.7} * half.x, sign_white);
  } else if (sign.kind == SignalKind::yield) {
    draw_plate(panel.moved({0, 0.4 * half.y}), regular_polygon(3, 1.15 * half.x), sign_red)
        .fill(regular_polygon(3, 0.72 * half.x), sign_white);
  } else if (sign.kind == SignalKind::speed_limit) {
    draw_speed_sign(panel, sign, half.x);
  } else {
    constexpr Vec2 rim{0.03, 0.03};
    draw_plate(panel, std::array{-half, Vec2{half.x, -half.y}, half, Vec2{-half.x, half.y}}, sign_white)
        .rectangle(rim - half, half - rim, sign_blue);
  }
}

}  // namespace roadtest::scenery
