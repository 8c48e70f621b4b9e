#include "scene/scenery/map_objects.hpp"

#include <cmath>

#include "roadtest/base/text.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "scene/scenery/barriers.hpp"
#include "scene/scenery/buildings.hpp"
#include "scene/scenery/trees.hpp"

namespace roadtest::scenery {
namespace {

struct ObjectLook {
  std::string_view word;
  Surface surface;
};

constexpr Surface object_steel{Tag::pole, Material::matte, {132, 136, 140}};
constexpr Surface object_leaves{Tag::vegetation, Material::foliage, leaf_green};
constexpr Surface object_concrete{Tag::wall, Material::concrete, {176, 172, 164}};
constexpr Surface object_fence{Tag::fence, Material::matte, {96, 102, 106}};
constexpr Surface object_building{Tag::building, Material::concrete, {132, 128, 124}};

/// OpenDRIVE's types, which must match whole.
constexpr auto looks_by_type = std::to_array<ObjectLook>({
    {"car", {Tag::car, Material::gloss, {70, 96, 140}}},
    {"van", {Tag::car, Material::gloss, {220, 220, 216}}},
    {"truck", {Tag::truck, Material::gloss, {200, 200, 196}}},
    {"trailer", {Tag::truck, Material::matte, {200, 200, 196}}},
    {"bus", {Tag::bus, Material::gloss, {190, 60, 48}}},
    {"train", {Tag::train, Material::gloss, {190, 60, 48}}},
    {"tram", {Tag::train, Material::gloss, {220, 180, 60}}},
    {"bike", {Tag::bicycle, Material::matte, {60, 60, 66}}},
    {"motorbike", {Tag::motorcycle, Material::gloss, {60, 60, 66}}},
    {"pedestrian", {Tag::pedestrian, Material::matte, {70, 80, 120}}},
    {"trafficisland", {Tag::sidewalk, Material::paving, {170, 166, 158}}},
});

/// Words in a type or a name. The first that is found counts, so `streetlamp` is no tree.
constexpr auto looks_by_word = std::to_array<ObjectLook>({
    {"guard", {Tag::guard_rail, Material::matte, guard_rail.colour}},
    {"railing", object_fence},
    {"fence", object_fence},
    {"lamp", object_steel},
    {"light", object_steel},
    {"pole", object_steel},
    {"post", object_steel},
    {"gantry", object_steel},
    {"building", object_building},
    {"house", object_building},
    {"bridge", {Tag::bridge, Material::concrete, {176, 172, 164}}},
    {"tunnel", object_concrete},
    {"wall", object_concrete},
    {"barrier", object_concrete},
    {"street", {Tag::static_object, Material::concrete, {164, 156, 142}}},
    {"tree", object_leaves},
    {"vegetation", object_leaves},
    {"bush", object_leaves},
    {"hedge", object_leaves},
});

Surface surface_of(const MapObject& object) {
  const std::string type = lower_case(object.type);
  const std::string name = lower_case(object.name);
  if (const auto look = std::ranges::find(looks_by_type, type, &ObjectLook::word);
      look != looks_by_type.end())
    return look->surface;
  // Only its name tells what kind a barrier is.
  for (const std::string& text : {type == "barrier" ? name + type : type, name}) {
    for (const auto& [word, surface] : looks_by_word) {
      if (text.find(word) != std::string::npos) return surface;
    }
  }
  return {Tag::static_object, Material::concrete, {164, 156, 142}};
}

/// The box with its longer side forward, and thick enough to have two faces.
Box lengthwise(Box box) {
  constexpr double least_half_size = 0.02;
  if (box.half_size.y > box.half_size.x) {
    std::swap(box.half_size.x, box.half_size.y);
    box.forward = right_of(box.forward);
  }
  box.half_size.x = std::max(box.half_size.x, least_half_size);
  box.half_size.y = std::max(box.half_size.y, least_half_size);
  return box;
}

/// The slice of a box between two fractions of its height.
Box layer_of(Box box, double from, double to) {
  box.centre.z += box.half_size.z * (from + to - 1);
  box.half_size.z *= to - from;
  return box;
}

/// Fills a polygon, which may be concave, with a trapezium between each two levels of its corners.
void add_top_face(std::span<const Vec2> outline, double height, const Surface& surface,
                  MeshBuilder& builder) {
  constexpr std::size_t most_corners = 128;  // The work is quadratic.
  std::vector<Vec2> polygon;
  std::vector<double> levels;
  for (std::size_t i = 0; i < outline.size(); i += 1 + (outline.size() - 1) / most_corners) {
    polygon.push_back(outline[i]);
    levels.push_back(outline[i].y);
  }
  std::ranges::sort(levels);
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const double low = levels[level - 1];
    const double high = levels[level];
    std::vector<std::pair<double, double>> edges;  // Each one's x at the two levels.
    for (std::size_t i = 0; low < high && i < polygon.size(); ++i) {
      const Vec2 a = polygon[i];
      const Vec2 b = polygon[(i + 1) % polygon.size()];
      const auto x_at = [&](double y) { return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y); };
      if (std::min(a.y, b.y) <= low && std::max(a.y, b.y) >= high) edges.emplace_back(x_at(low), x_at(high));
    }
    std::ranges::stable_sort(edges, {}, [](const auto& edge) { return edge.first + edge.second; });
    for (std::size_t i = 1; i < edges.size(); i += 2) {
      builder.quad({edges[i - 1].first, low, height}, {edges[i].first, low, height},
                   {edges[i].second, high, height}, {edges[i - 1].second, high, height}, {0, 0, 1}, surface);
    }
  }
}

void add_map_building(const MapObject& object, Random& random, MeshBuilder& builder) {
  std::vector<Vec2> outline = object.outline;
  if (outline.empty()) std::ranges::copy(corners(lengthwise(object.box)), std::back_inserter(outline));
  if (signed_area(outline) < 0) std::ranges::reverse(outline);
  const double bottom = object.box.centre.z - object.box.half_size.z;
  const double top = object.box.centre.z + object.box.half_size.z;
  const Colour plaster = random_plaster(random);
  for (std::size_t i = 0; i < outline.size(); ++i)
    add_windowed_wall(outline[i], outline[(i + 1) % outline.size()], bottom, top, plaster, builder);
  add_top_face(outline, top, object_building, builder);
}

/// A trunk or legs, and the crown or the beam that is overhead.
void add_overhanging(const MapObject& object, const Surface& surface, Random& random, MeshBuilder& builder) {
  const double height = 2 * object.box.half_size.z;
  if (surface.tag != Tag::vegetation) {
    for (const Box& leg : object.parts) builder.box(leg, surface);
    return builder.box(layer_of(lengthwise(object.box), 1 - std::min(0.15, 1 / height), 1), surface);
  }
  constexpr double lorry_height = 4.2;
  const double crown = std::min(0.7, lorry_height / height);
  for (const Box& trunk : object.parts) {
    const Vec3 foot = trunk.centre - Vec3{0, 0, trunk.half_size.z};
    builder.open_cylinder(foot, foot + Vec3{0, 0, height * (1 + crown) / 2}, trunk.half_size.x,
                          0.6 * trunk.half_size.x, 6, bark);
  }
  add_foliage(layer_of(object.box, crown, 1), leaf_green, random, builder);
}

void add_part(const Box& box, const Surface& surface, MeshBuilder& builder) {
  const Vec3 foot = box.centre - Vec3{0, 0, box.half_size.z};
  const Vec3 half_run = with_z(box.forward * box.half_size.x, 0);
  const double height = 2 * box.half_size.z;
  const bool is_long = box.half_size.x > 2 * box.half_size.y;
  if (is_long && (surface.tag == Tag::guard_rail || surface.tag == Tag::fence)) {
    const BarrierKind kind = surface.tag == Tag::fence ? BarrierKind::picket_fence : BarrierKind::guard_rail;
    add_barrier({kind, surface.colour, height, std::max(2 * box.half_size.y, 0.1)}, foot - half_run,
                foot + half_run, builder);
  } else if (!is_long && (surface.tag == Tag::pole || surface.tag == Tag::pedestrian)) {
    builder.cylinder(foot, foot + Vec3{0, 0, height}, 1.1 * box.half_size.y, 1.1 * box.half_size.y, 6,
                     surface);
  } else if (is_long && surface.material == Material::gloss) {
    builder.box(layer_of(box, 0, 0.55), surface);
    builder.box(layer_of(box, 0.55, 0.9), {surface.tag, Material::glass, {36, 44, 52}});
    builder.box(layer_of(box, 0.9, 1), surface);
  } else {
    builder.box(box, surface);
  }
}

}  // namespace

void add_map_object(const MapObject& object, MeshBuilder& builder) {
  const Surface surface = surface_of(object);
  const Box box = lengthwise(object.box);
  Random random =
      Random::stream(static_cast<std::uint64_t>(std::abs(box.centre.x) + std::abs(box.centre.y)), object.id);
  const bool is_own_box = object.parts.size() == 1 && object.parts.front().half_size == object.box.half_size;
  if (object.outline.empty() && !is_own_box) return add_overhanging(object, surface, random, builder);
  if (surface.tag == Tag::building && object.closed) return add_map_building(object, random, builder);
  if (surface.tag == Tag::vegetation && object.closed && box.half_size.x <= 2 * box.half_size.y) {
    // Bodies hit all of the box, so the leaves come down to the bumpers.
    const Vec3 foot = box.centre - Vec3{0, 0, box.half_size.z};
    builder.open_cylinder(foot, box.centre, box.half_size.y / 3, box.half_size.y / 3, 5, bark);
    add_foliage(layer_of(box, 0, 0.55), shaded(leaf_green, 0.9), random, builder);
    return add_foliage(layer_of(box, 0.2, 1), leaf_green, random, builder);
  }

  double lowest_top = infinity;
  for (const Box& part : object.parts) {
    add_part(lengthwise(part), surface, builder);
    lowest_top = std::min(lowest_top, part.centre.z + part.half_size.z);
  }
  if (object.closed && surface.tag != Tag::fence && surface.tag != Tag::guard_rail)
    add_top_face(object.outline, lowest_top, surface, builder);
}

}  // namespace roadtest::scenery
