#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "roadtest/carla/ackermann_controller.hpp"
#include "roadtest/carla/blueprint_library.hpp"
#include "roadtest/carla/physics_control.hpp"
#include "roadtest/carla/sensor_set.hpp"
#include "roadtest/carla/signs.hpp"
#include "roadtest/sensors/tag.hpp"

namespace roadtest::carla {

/// An actor's id in CARLA's API; 0 is none.
using Id = std::uint32_t;
inline constexpr Id first_bodiless_id = 10'000'001;
inline constexpr Id most_bodies = 100'000;  ///< In one episode, with those that were destroyed.

enum class Attachment : std::uint8_t { rigid, spring_arm, spring_arm_ghost };

/// A vehicle, a walker or a prop, with what CARLA's API remembers of it and the World does not.
struct Body {
  ActorId actor{};
  ActorKind kind = ActorKind::vehicle;
  /// True while it is absent from the Frames: far under the map, or a prop so flat that cars drive over it.
  bool is_set_aside = false;
  Vec3 velocity_on_return{};  ///< The last velocity that it was given while set aside.
  bool has_physics = true;
  bool collides = true;
  std::int64_t placed_for_tick = -1;  ///< The tick that first shows its last `set_transform`.
  Vec3 velocity{};                    ///< In the Frame that was last observed.
  Vec3 acceleration{};

  std::optional<VehicleControl> control{};  ///< Empty again once something else drives the vehicle.
  Control control_in_world{};               ///< What the World made of `control`.
  std::int64_t controlled_at_tick = -1;
  bool keeps_control = true;  ///< The attribute `sticky_control`.
  int manual_gear = 0;        ///< The gear that it was last held in.
  std::optional<double> held_speed{};
  std::optional<AckermannController> ackermann{};
  AckermannSettings ackermann_settings{};
  std::optional<PhysicsControl> physics{};   ///< As last applied.
  std::optional<double> trigger_friction{};  ///< That of the friction trigger which the vehicle is in.
  LightFlags lights = 0;                     ///< As last set, with the flags that no lamp tells apart.
  WalkerControl walker_control{};
};

struct Sign {
  const SignPost* post = nullptr;
  bool is_light = false;
  std::uint32_t pole_index = 0;  ///< Its position among the lights of its junction.
};

/// A camera, a lidar, a radar, a GNSS receiver, an IMU or an obstacle sensor.
struct Sensor {
  std::optional<SensorSet::Key> key;  ///< Empty once what carried it is destroyed.
};

struct FrictionTrigger {
  double friction = 0;
};

struct Actor {
  Id id = 0;
  Id parent = 0;
  Description description{};
  /// In the parent's axes, or with no parent in the world's. For a body, where it was last put.
  Mount mount{};
  Attachment attachment = Attachment::rigid;
  Vec3 box_centre{};  ///< A sign's box is its trigger.
  Vec3 half_size{};
  std::vector<Tag> tags{};
  bool is_alive = true;
  /// The spectator, a collision sensor, a lane invasion sensor and a walker's controller are none of these.
  std::variant<std::monostate, Body, Sign, Sensor, FrictionTrigger> part{};

  const Body* body() const { return std::get_if<Body>(&part); }
  const Sign* sign() const { return std::get_if<Sign>(&part); }
  bool is(ActorKind kind) const { return body() != nullptr && body()->kind == kind; }
};

/// Stands for a surface that is no actor, under CARLA's id for it, such as `static.building`.
Actor scenery_actor(Tag tag);

}  // namespace roadtest::carla
