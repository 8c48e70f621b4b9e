#include "shapes/actor_shape.hpp"

#include <utility>

#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "shapes/two_wheelers.hpp"
#include "shapes/vehicle_style.hpp"

namespace roadtest::shapes {
namespace {

constexpr Vec3 usual_walker{0.5, 0.5, 1.8};

/// Keeps the figures of a corrupt box small enough for a mesh's floats.
Vec3 within_reach(Vec3 metres) {
  constexpr double reach = 5000;
  return {std::clamp(metres.x, -reach, reach), std::clamp(metres.y, -reach, reach),
          std::clamp(metres.z, -reach, reach)};
}

/// The sides of the actor's box, with 0 for any that is not known.
Vec3 known_size_of(const ActorInfo& info) {
  if (!is_finite(info.half_size) || !is_finite(info.box_centre)) return {};
  // OpenSCENARIO's reader turns a side of 0 into 1 cm. Only a prop can be so thin.
  const double thinnest = info.kind == ActorKind::prop ? 0 : 0.02;
  const auto side = [&](double half) { return 2 * half > thinnest ? 2 * half : 0; };
  // A CSV log has no heights. Its boxes reach over 2 m below the origin, to span the levels an actor may be
  // on.
  const bool spans_levels = info.kind != ActorKind::prop && info.box_centre.z - info.half_size.z < -2;
  const Vec3 half = within_reach(info.half_size);
  return {side(half.x), side(half.y), spans_levels ? 0 : side(half.z)};
}

/// In older CARLA releases, a two-wheeler's box leaves out its rider, and may have no width.
Vec3 with_room_for_rider(Vec3 size) {
  constexpr double lowest_rider = 1.28;
  return size.z > 0 && size.z < lowest_rider ? Vec3{size.x, size.y < 0.6 ? 0 : size.y, 0} : size;
}

Aabb completed_box(const ActorInfo& info, Vec3 known, Vec3 usual) {
  const Vec3 half = Vec3{known.x > 0 ? known.x : usual.x, known.y > 0 ? known.y : usual.y,
                         known.z > 0 ? known.z : usual.z} /
                    2;
  Vec3 centre = is_finite(info.box_centre) ? within_reach(info.box_centre) : Vec3{};
  if (known.z == 0) centre.z = info.kind == ActorKind::walker ? 0 : half.z;
  return {centre - half, centre + half};
}

/// The box's size when it is scaled to `height`, within the limits at which a shape can be drawn.
Vec3 proportions_of(const Aabb& box, double height, Vec2 least, Vec2 most) {
  const Vec3 size = box.half_size() * (height / box.half_size().z);
  return {std::clamp(size.x, least.x, most.x), std::clamp(size.y, least.y, most.y), height};
}

/// Stretches the mesh so that `from` becomes `to`, and gives `tag` to each surface that has none.
Mesh fitted(Mesh mesh, const Aabb& from, const Aabb& to, Tag tag) {
  const Vec3 before = from.half_size();
  const Vec3 after = to.half_size();
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3 point = mesh.vertex(i) - from.centre();
    mesh.vertices[i] = {static_cast<float>(point.x / before.x * after.x),
                        static_cast<float>(point.y / before.y * after.y),
                        static_cast<float>(point.z / before.z * after.z)};
  }
  mesh.origin = to.centre();
  mesh.bounds = {};
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) mesh.bounds.include(mesh.vertex(i));
  for (Mesh::Triangle& triangle : mesh.triangles) {
    if (triangle.surface.tag == Tag::none) triangle.surface.tag = tag;
  }
  return mesh;
}

/// Turns the mesh a quarter turn to the right.
void turn_quarter(Mesh& mesh) {
  const auto turned = [](Vec3 point) { return with_z(right_of(point.xy()), point.z); };
  for (auto& vertex : mesh.vertices) vertex = {-vertex[1], vertex[0], vertex[2]};
  mesh.origin = turned(mesh.origin);
  const Aabb before = std::exchange(mesh.bounds, {});
  mesh.bounds.include(turned(before.low));
  mesh.bounds.include(turned(before.high));
}

Mesh usual_mesh_of(const PropStyle& style) {
  MeshBuilder builder;
  style.add(builder);
  return builder.mesh();
}

}  // namespace

ActorShape::ActorShape(const ActorInfo& info) : info_(info) {
  const std::string blueprint = lower_case(info.blueprint);
  Random random = Random::stream(0, info.name);
  Vec3 known = known_size_of(info);
  Vec3 usual = usual_walker;
  switch (info.kind) {
    case ActorKind::vehicle:
      body_style_ = body_style_of(blueprint, known);
      usual = usual_size_of(body_style_);
      paint_ = random_paint(body_style_, random);
      if (body_style_ == BodyStyle::bicycle || body_style_ == BodyStyle::motorcycle) {
        known = with_room_for_rider(known);
        outfit_ = random_rider(random);
      }
      break;
    case ActorKind::walker:
      paint_ = random_coat_colour(random);
      outfit_ = random_outfit(random);
      break;
    case ActorKind::prop:
      prop_style_ = &prop_style_of(blueprint);
      paint_ = prop_style_->colour;
      usual = known == Vec3{} ? usual_mesh_of(*prop_style_).bounds.half_size() * 2 : Vec3{0.01, 0.01, 0.01};
      break;
  }
  gait_offset_ = random.uniform();
  has_height_ = known.z > 0;
  box_ = completed_box(info, known, usual);
}

const Mesh& ActorShape::mesh(double time, double speed) {
  const std::size_t pose = pose_at(time, speed);
  std::optional<Mesh>& mesh = poses_.at(pose);
  if (!mesh) {
    const Vec2 stride =
        pose < gait_poses ? direction(2 * pi * static_cast<double>(pose) / gait_poses) : Vec2{};
    mesh = info_.kind == ActorKind::vehicle  ? vehicle_mesh(stride)
           : info_.kind == ActorKind::walker ? walker_mesh(stride)
                                             : prop_mesh();
  }
  return *mesh;
}

/// The cadence has only two values. One that varied smoothly with the speed would, times a large `time`, make
/// the phase jump at each change of speed.
std::size_t ActorShape::pose_at(double time, double speed) const {
  constexpr double slowest_walk = 0.15;
  constexpr double slowest_run = 2.4;
  const bool is_walker = info_.kind == ActorKind::walker;
  const bool has_gait = is_walker || body_style_ == BodyStyle::bicycle;
  if (!(has_gait && speed > slowest_walk && std::isfinite(time))) return gait_poses;
  const double cycles = time * (is_walker && speed > slowest_run ? 1.6 : 1) + gait_offset_;
  return static_cast<std::size_t>((cycles - std::floor(cycles)) * gait_poses) % gait_poses;
}

Mesh ActorShape::vehicle_mesh(Vec2 stride) const {
  const Vec3 usual = usual_size_of(body_style_);
  const Vec3 size = proportions_of(box_, usual.z, {std::max(0.55 * usual.x, 1.5), 0.85 * usual.y},
                                   {5 * usual.x, 1.6 * usual.y});
  MeshBuilder builder;
  switch (body_style_) {
    case BodyStyle::bus:
    case BodyStyle::train:
      add_bus(builder, size);
      break;
    case BodyStyle::lorry:
      add_lorry(builder, size);
      break;
    case BodyStyle::fire_engine:
      add_fire_engine(builder, size);
      break;
    case BodyStyle::bicycle:
      add_bicycle(builder, size, stride == Vec2{} ? Vec2{1, 0} : stride, outfit_);
      break;
    case BodyStyle::motorcycle:
      add_motorcycle(builder, size, outfit_);
      break;
    default:
      add_car(builder, body_style_, size);
  }
  const Mesh mesh = builder.mesh();
  return fitted(mesh, mesh.bounds, box_, tag_of(body_style_));
}

Mesh ActorShape::walker_mesh(Vec2 stride) const {
  constexpr double tallest_child = 1.45;
  const Vec3 size = proportions_of(box_, usual_walker.z, {0.36, 0.36}, {0.9, 0.9});
  MeshBuilder builder;
  add_person(builder, walking_posture(size, stride, 2 * box_.half_size().z < tallest_child), outfit_);
  const Mesh mesh = builder.mesh();
  // Only a full stride reaches the front and the back of the box.
  Aabb room = mesh.bounds;
  room.include({-size.x / 2, 0, 0});
  room.include({size.x / 2, 0, 0});
  return fitted(mesh, room, box_, Tag::pedestrian);
}

Mesh ActorShape::prop_mesh() const {
  Mesh mesh = usual_mesh_of(*prop_style_);
  if (box_.half_size().y > box_.half_size().x) turn_quarter(mesh);
  return fitted(mesh, mesh.bounds, box_, prop_style_->tag);
}

}  // namespace roadtest::shapes
