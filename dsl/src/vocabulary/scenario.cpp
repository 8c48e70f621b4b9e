#include <set>

#include <fmt/core.h>

#include "limits.hpp"
#include "lua/script.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// A key that is read before the Scenario is, so the table has only to describe it.
Key<Scenario> described(std::string name, Schema schema, std::string help, std::string initial = "") {
  return {{.name = std::move(name),
           .schema = std::move(schema),
           .help = std::move(help),
           .initial = std::move(initial)},
          [](const Node& /*node*/, Context& /*context*/, Scenario& /*scenario*/) {}};
}

Schema dictionary(Schema value) { return {.kind = Schema::Kind::dictionary, .parts = {std::move(value)}}; }

Decoder<Quirks> quirks() {
  const auto one = choice<bool Quirks::*>({{"astar", &Quirks::astar},
                                           {"stale_turns", &Quirks::stale_turns},
                                           {"open_angles", &Quirks::open_angles},
                                           {"nearest_light", &Quirks::nearest_light},
                                           {"limits_from_signs", &Quirks::limits_from_signs},
                                           {"one_trigger", &Quirks::one_trigger},
                                           {"all", nullptr}});
  const auto several = list_of(one);
  return {several.schema, [several](const Node& node, Context& context) {
            for (const auto quirk : several.read(node, context)) {
              if (quirk == nullptr) return context.quirks = {true, true, true, true, true, true};
              context.quirks.*quirk = true;
            }
            return context.quirks;
          }};
}

Key<Scenario> budgets() {
  const auto budget = [](std::string name, SearchBudget Scenario::* member, std::string help) {
    const SearchBudget initial = Scenario{}.*member;
    const auto count = [&](std::string limit, std::int64_t SearchBudget::* field, std::string what) {
      return key(std::move(limit), field, whole(0, std::numeric_limits<std::int64_t>::max()), std::move(what))
          .by_default(std::to_string(initial.*field));
    };
    const Keys<SearchBudget> keys{
        count("nodes", &SearchBudget::nodes, "Discovered."),
        count("expansions", &SearchBudget::expansions, "Nodes whose edges it follows."),
        count("queue", &SearchBudget::queue, "Entries in the heap at one time."),
        count("pops", &SearchBudget::pops, "Entries taken from the heap, stale ones too."),
        count("edges", &SearchBudget::edges, "Examined."),
    };
    return key(std::move(name), member, record(keys, initial), std::move(help));
  };
  const Keys<Scenario> keys{
      budget("route", &Scenario::route_budget, "For a vehicle's route."),
      budget("walk", &Scenario::walk_budget, "For a walker's path."),
  };
  return {{"budgets", keys.schema(), "The most that one search may spend."},
          [keys](const Node& node, Context& context, Scenario& scenario) {
            check_keys(node, keys.fields());
            keys.fill(node, context, scenario);
          }};
}

Decoder<std::vector<std::pair<SignalId, LightState>>> held_lights() {
  const Decoder<LightState> state = light_state();
  return {either({state.schema, dictionary(state.schema)}), [state](const Node& node, Context& context) {
            const Map& map = context.town->map();
            std::vector<std::pair<SignalId, LightState>> held;
            if (node.is(Node::Kind::scalar)) {
              const LightState all = state.read(node, context);
              for (std::size_t i = 0; i < map.signals().size(); ++i) {
                if (map.signals()[i].kind == SignalKind::light) held.emplace_back(id_at<SignalId>(i), all);
              }
              return held;
            }
            for (const Entry& entry : entries_of(node)) {
              for (const SignalId light : lights_called(map, entry.key, entry.origin)) {
                held.emplace_back(light, state.read(entry.value, context));
              }
            }
            return held;
          }};
}

Decoder<TrafficSpec> traffic() {
  const Keys<TrafficSpec> keys{
      key("vehicles", &TrafficSpec::vehicles, whole<std::size_t>(0, limits::actors),
          "Autopilots of mixed blueprints, which roam."),
      key("walkers", &TrafficSpec::walkers, whole<std::size_t>(0, limits::actors), "Walkers, who wander."),
      key("cross_factor", &TrafficSpec::cross_factor, number(zero_to_one),
          "The chance that a walker may cross anywhere."),
  };
  return {keys.schema(), [keys](const Node& node, Context& context) {
            TrafficSpec spec = keys.read(node, context, {.source = node.origin.position()});
            if (std::cmp_greater(spec.vehicles + spec.walkers + context.actors.size(), limits::actors)) {
              node.refuse(fmt::format("too many actors: the limit is {}", limits::actors));
            }
            return spec;
          }};
}

Decoder<ReplayOptions> replay() {
  const Keys<ReplayOptions> keys{
      key("file", &ReplayOptions::file, path(), "A trace, a CARLA recording or a CSV log.").required(),
      key("except", &ReplayOptions::except, list_of(text()), "The names or roles of those to leave out."),
      key("from", &ReplayOptions::from, duration(), "The recording's time at which the run starts."),
  };
  return {keys.schema(), [keys](const Node& node, Context& context) {
            ReplayOptions options = keys.read(node, context);
            const TraceFollower follower = with_source_location(
                node.origin.position(), [&] { return TraceFollower(options, context.town->map()); });
            for (const ActorInfo& actor : follower.actor_info()) {
              context.actors.try_emplace(actor.name, DeclaredActor{.kind = actor.kind});
              if (!actor.role.empty()) context.actors.try_emplace(actor.role);
            }
            return options;
          }};
}

Decoder<std::vector<ActorSpec>> actors() {
  return {dictionary(named("actor")), [](const Node& node, Context& context) {
            std::vector<ActorSpec> specs;
            for (const Entry& entry : entries_of(node))
              specs.push_back(read_actor(entry.key, entry.value, context));
            return specs;
          }};
}

/// Without `with_actions`, their actions are passed over.
Decoder<std::vector<EventSpec>> events(bool with_actions) {
  Decoder<std::vector<Action>> actions = list_of(action());
  if (!with_actions)
    actions.read = [](const Node& /*node*/, Context& /*context*/) { return std::vector<Action>(); };
  const Keys<EventSpec> keys{
      key("name", &EventSpec::name, text(), "For messages and hooks.").by_default("event N"),
      key("when", &EventSpec::when, condition(), "It fires once, when this first holds.").required(),
      key("action", &EventSpec::actions, actions, "One, or several in order.")
          .required()
          .or_called("actions"),
      key("optional", &EventSpec::optional, flag(), "Otherwise the case fails if it never fires."),
  };
  return {{.kind = Schema::Kind::list, .parts = {keys.schema()}}, [keys](const Node& node, Context& context) {
            std::vector<EventSpec> specs;
            std::set<std::string> names;
            for (const Node& item : items_of(node)) {
              specs.push_back(keys.read(
                  item, context, {.name = context.events[specs.size()], .source = item.origin.position()}));
              if (!names.insert(specs.back().name).second) {
                item.refuse(fmt::format("there is already an event called \"{}\"", specs.back().name));
              }
            }
            return specs;
          }};
}

Key<Scenario> expect_key() {
  return key("expect", &Scenario::checks, list_of(expectation()), "What must hold; at least one.").required();
}
Key<Scenario> quirks_key() {
  return key("quirks", &Scenario::quirks, quirks(), "Faults of CARLA's to restore.");
}

const Keys<Scenario>& scenario_keys() {
  const auto map = Decoder<std::shared_ptr<const Town>>{
      either({text().schema, named("generator")}),
      [](const Node& node, Context& context) { return context.town = read_map(node, context); }};
  static const Keys<Scenario> keys{
      described("name", text().schema, "For reports and `--filter`.", "the file's name"),
      described("description", text().schema, "For readers."),
      described("tags", list_of(text()).schema, "For `--tag`."),
      described("extends", text().schema,
                "A scenario file that this one changes; `FILE#N` is the Nth scenario in it."),
      key("map", &Scenario::town, map, "A path, a name such as `town` or `Town01`, or a generator.")
          .required(),
      described("seed", {.kind = Schema::Kind::whole}, "For the traffic, and for where agents roam.", "1"),
      key("step", &Scenario::step, duration({.min = limits::shortest_step, .max = limits::longest_step}),
          "One tick."),
      key("duration", &Scenario::duration, duration(positive), "The longest that it runs."),
      described("params", dictionary({}),
                "For each name a value, a list to sweep, or `{min, max, default, step}` to fuzz."),
      quirks_key(),
      budgets(),
      key("lights", &Scenario::held_lights, held_lights(), "Holds all of them, or some by id.")
          .by_default("they cycle"),
      key("replay", &Scenario::replay, replay(), "Actors and lights that follow a recording."),
      key("actors", &Scenario::actors, actors(), "By name."),
      key("traffic", &Scenario::traffic, traffic(), "Seeded actors in the background."),
      key("events", &Scenario::events, events(true), "What happens on the way."),
      key("end_when", &Scenario::end_when, condition(), "Ends the run early."),
      expect_key(),
  };
  return keys;
}

void check_length(const Scenario& scenario, const Node& node) {
  if (scenario.duration / scenario.step <= limits::ticks) return;
  node.find("duration")
      ->refuse(fmt::format("this run takes {:.0f} ticks: the limit is {:.0f}",
                           scenario.duration / scenario.step, limits::ticks));
}

}  // namespace

Scenario read_scenario(const Node& node, Context& context) {
  declare_names(node, context);
  Scenario scenario = scenario_keys().read(node, context, {.seed = context.info.seed});
  check_length(scenario, node);
  return scenario;
}

Scenario read_expectations(const Node& node, Context& context) {
  static const Keys<Scenario> keys{quirks_key(), key("events", &Scenario::events, events(false), ""),
                                   expect_key()};
  context.any_actor = true;
  declare_names(node, context);
  Scenario scenario;
  keys.fill(node, context, scenario);
  return scenario;
}

const SchemaDefinition& scenario_definition() {
  static const SchemaDefinition definition{.name = "scenario",
                                           .help = "A YAML document, or the table that a Lua file returns.",
                                           .variants = {{"", scenario_keys().schema(), ""}}};
  return definition;
}

}  // namespace roadtest::dsl
