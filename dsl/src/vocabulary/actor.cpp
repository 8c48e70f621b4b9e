#include <fmt/core.h>

#include "roadtest/geometry/units.hpp"
#include "roadtest/world/blueprint.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"
#include "vocabulary/sensor.hpp"
#include "vocabulary/site.hpp"

namespace roadtest::dsl {
namespace {

constexpr double longest_prop = 1000;
constexpr double longest_vehicle = 50;

Decoder<Vec3> size(double longest_side) {
  const Decoder<std::vector<double>> lengths = list_of(metres({.min = 0.01, .max = longest_side}));
  return {lengths.schema, [lengths](const Node& node, Context& context) {
            const std::vector<double> sides = lengths.read(node, context);
            if (sides.size() != 3) node.refuse("expected [length, width, height]");
            return Vec3{sides[0], sides[1], sides[2]};
          }};
}

Decoder<VehicleOverrides> vehicle_overrides() {
  const Decoder<double> acceleration = quantity(Dimension::acceleration, {.min = 0.1, .max = 20});
  return record(Keys<VehicleOverrides>{
      key("size", &VehicleOverrides::size, size(longest_vehicle),
          "The body's length, width and height. The axles scale with it."),
      key("mass", &VehicleOverrides::mass, quantity(Dimension::mass, {.min = 5, .max = 500'000}),
          "The mass, with driver and load. The engine stays the same."),
      key("wheelbase", &VehicleOverrides::wheelbase, metres(positive), "The distance between the axles."),
      key("max_speed", &VehicleOverrides::max_speed, speed({.min = from_kmh(1)}),
          "The top speed under the vehicle's own power."),
      key("max_acceleration", &VehicleOverrides::max_acceleration, acceleration,
          "What a full throttle gives at low speed, if the grip allows."),
      key("max_braking", &VehicleOverrides::max_braking, acceleration,
          "What a full brake gives, if the grip allows."),
      key("brake_delay", &VehicleOverrides::brake_delay, duration({.min = 0, .max = 2}),
          "The dead time between the brake pedal and the brakes.")});
}

void check_wheelbase(const Node& node, double wheelbase, double length) {
  constexpr double least_share = 0.2;
  if (wheelbase > length)
    node.refuse(fmt::format("a wheelbase of {:g} m is longer than the body, of {:g} m", wheelbase, length));
  if (wheelbase < least_share * length) {
    node.refuse(
        fmt::format("a body of {:g} m would tip over a wheelbase of {:g} m, which must be at least {:g} m",
                    length, wheelbase, least_share * length));
  }
}

void check_mass(const Node& node, double mass, Vec3 sides) {
  constexpr double air = 1.2;  // Densities, in kg/m³.
  constexpr double steel = 7850;
  const double volume = sides.x * sides.y * sides.z;
  if (mass > air * volume && mass < steel * volume) return;
  node.refuse(fmt::format("a body of {:g} by {:g} by {:g} m with a mass of {:g} kg would be {}", sides.x,
                          sides.y, sides.z, mass,
                          mass < steel * volume ? "lighter than air" : "heavier than solid steel"));
}

void refuse_all_but_size(const Node& overrides) {
  for (const Entry& entry : overrides.entries) {
    if (entry.key == "size") continue;
    entry.value.refuse(fmt::format(
        "the quirk carla_physics keeps CARLA's own car, so {} would have no effect; drop one of the two",
        entry.key));
  }
}

Key<ActorSpec> vehicle_key() {
  const Decoder<VehicleOverrides> decoder = vehicle_overrides();
  const auto read = [decoder](const Node& node, Context& context, ActorSpec& actor) {
    if (actor.blueprint.kind != ActorKind::vehicle) node.refuse(actor.blueprint.id + " is not a vehicle");
    const VehicleOverrides overrides = decoder.read(node, context);
    if (context.quirks.carla_physics) refuse_all_but_size(node);
    const Vec3 sides = overrides.size.value_or(actor.blueprint.half_size * 2);
    if (overrides.wheelbase) check_wheelbase(*node.find("wheelbase"), *overrides.wheelbase, sides.x);
    if (overrides.mass) check_mass(*node.find("mass"), *overrides.mass, sides);
    actor.blueprint = overridden(actor.blueprint, overrides);
  };
  return custom_key<ActorSpec>("vehicle", decoder.schema, "Changes a vehicle's blueprint.", read);
}

Key<ActorSpec> sensors_key() {
  const auto read = [](const Node& node, Context& context, ActorSpec& actor) {
    actor.sensors = read_sensors(node, context, actor.blueprint);
  };
  return custom_key<ActorSpec>(
      "sensors", {.kind = Schema::Kind::dictionary, .parts = {named("sensor")}},
      "The actor's sensors, by name. A `process` or `python` agent reads them, and so "
      "does `roadtest render`.",
      read);
}

Key<ActorSpec> colour_key() {
  return key("colour", &ActorSpec::colour, colour(),
             "What cameras see of the body, or of a walker's coat: `[200, 30, 30]` or `\"#c81e1e\"`.")
      .alias("color")
      .by_default("chosen by its name");
}

const Keys<ActorSpec>& actor_keys() {
  const auto read_earlier = [](ActorSpec& /*actor*/, const std::string& /*id*/) {};
  const auto set_size = [](ActorSpec& actor, Vec3 sides) { actor.blueprint.half_size = sides / 2; };
  static const Keys<ActorSpec> keys{
      key_with<ActorSpec>("blueprint", read_earlier, text(),
                          "CARLA's id of a vehicle, a walker or a `static.prop.*`.")
          .by_default("vehicle.lincoln.mkz"),
      key_with<ActorSpec>("size", set_size, size(longest_prop), "A prop's length, width and height."),
      vehicle_key(),
      key("at", &ActorSpec::at, place(), "Where the actor starts.").required(),
      key("speed", &ActorSpec::speed, speed(), "The actor's initial speed."),
      key("agent", &ActorSpec::agent, Decoder<AgentSpec>{named("agent"), read_agent},
          "The agent that moves the actor. With no agent, only its `speed` and actions move it."),
      sensors_key(),
      colour_key(),
  };
  return keys;
}

void check_against_blueprint(const ActorSpec& actor, const Node& node) {
  const ActorKind kind = actor.blueprint.kind;
  const std::string& id = actor.blueprint.id;
  if (const Node* sides = node.find("size"); sides != nullptr && kind != ActorKind::prop) {
    sides->refuse(fmt::format("only a static.prop.* takes a size; {} has the size that CARLA gives it{}", id,
                              kind == ActorKind::vehicle ? ", unless `vehicle: {size}` changes that" : ""));
  }
  if (kind == ActorKind::prop && actor.speed > 0) node.find("speed")->refuse(id + " cannot move");
  if (!actor.agent) return;
  const Node& agent = *node.find("agent");
  const bool walks = std::holds_alternative<WalkerOptions>(actor.agent->driver);
  if (kind == ActorKind::prop) agent.refuse(id + " cannot have an agent");
  if (kind == ActorKind::walker && !walks) agent.refuse(id + " is a walker; its agent's type must be walker");
  if (kind == ActorKind::vehicle && walks)
    agent.refuse(id + " is a vehicle; a walker agent needs a walker.pedestrian.*");
}

}  // namespace

ActorSpec read_actor(const std::string& name, const Node& node, Context& context,
                     const std::vector<Field>& extra) {
  std::vector<Field> fields;
  if (!extra.empty()) {
    fields = extra;
    fields.insert(fields.end(), actor_keys().fields().begin(), actor_keys().fields().end());
  }
  check_keys(node, extra.empty() ? actor_keys().fields() : fields);
  ActorSpec actor{.name = name, .blueprint = blueprint_of(node), .source = node.origin.position()};
  actor_keys().fill(node, context, actor);
  check_against_blueprint(actor, node);
  route_through_site(actor);
  return actor;
}

void read_entity_keys(const Node& node, Context& context, ActorSpec& actor) {
  static const Keys<ActorSpec> keys{vehicle_key(),
                                    key("agent", &ActorSpec::agent, Decoder<AgentSpec>{{}, read_agent}, ""),
                                    sensors_key(), colour_key()};
  keys.fill(node, context, actor);
  check_against_blueprint(actor, node);
}

const SchemaDefinition& actor_definition() {
  static const SchemaDefinition definition{.name = "actor",
                                           .help = "A vehicle, a walker or a prop.",
                                           .variants = {{"", actor_keys().schema(), ""}}};
  return definition;
}

}  // namespace roadtest::dsl
