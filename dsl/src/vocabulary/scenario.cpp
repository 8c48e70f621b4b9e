#include <set>

#include <fmt/core.h>

#include "finding_format.hpp"
#include "limits.hpp"
#include "lua/compiler.hpp"
#include "openscenario/decode.hpp"
#include "unsized_props.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/measure.hpp"
#include "vocabulary/scalars.hpp"
#include "vocabulary/site.hpp"
#include "vocabulary/valid_if.hpp"

namespace roadtest::dsl {
namespace {

/// A key that is only documented here, because it is read before the Scenario is decoded.
Key<Scenario> documented_key(std::string_view name, const Schema& schema, std::string_view help,
                             std::string_view default_text = "") {
  const auto ignore = [](const Node& /*node*/, Context& /*context*/, Scenario& /*scenario*/) {};
  return custom_key<Scenario>(name, schema, help, ignore).by_default(default_text);
}

Schema dictionary(Schema value) { return {.kind = Schema::Kind::dictionary, .parts = {std::move(value)}}; }

Decoder<Quirks> quirks() {
  const auto one = choice<bool Quirks::*>({{"astar", &Quirks::astar},
                                           {"stale_turns", &Quirks::stale_turns},
                                           {"open_angles", &Quirks::open_angles},
                                           {"nearest_light", &Quirks::nearest_light},
                                           {"limits_from_signs", &Quirks::limits_from_signs},
                                           {"one_trigger", &Quirks::one_trigger},
                                           {"carla_physics", &Quirks::carla_physics},
                                           {"all", nullptr}});
  const auto several = list_of(one);
  return {several.schema, [several](const Node& node, Context& context) {
            for (const auto quirk : several.read(node, context)) {
              if (quirk == nullptr) return context.quirks = {true, true, true, true, true, true, true};
              context.quirks.*quirk = true;
            }
            return context.quirks;
          }};
}

/// Also keeps the decoded value in the Context, for the keys that are decoded later.
template <class Value>
Decoder<Value> kept_in(Value Context::* member, const Decoder<Value>& decoder) {
  const auto read = [=](const Node& node, Context& context) {
    return context.*member = decoder.read(node, context);
  };
  return {decoder.schema, read, decoder.show};
}

Key<Scenario> budgets() {
  const auto budget = [](std::string_view name, SearchBudget Scenario::* member, std::string_view help) {
    const SearchBudget initial = Scenario{}.*member;
    const auto count = [&](std::string_view limit, std::int64_t SearchBudget::* field,
                           std::string_view what) {
      return key(limit, field, integer(0, std::numeric_limits<std::int64_t>::max()), what)
          .by_default(std::to_string(initial.*field));
    };
    const Keys<SearchBudget> keys{
        count("nodes", &SearchBudget::nodes, "The most nodes that the search may discover."),
        count("expansions", &SearchBudget::expansions, "The most nodes that the search may expand."),
        count("queue", &SearchBudget::queue, "The most entries in the priority queue at one time."),
        count("pops", &SearchBudget::pops,
              "The most entries taken from the priority queue, stale entries included."),
        count("edges", &SearchBudget::edges, "The most edges that the search may examine."),
    };
    return key(name, member, record(keys, initial), help);
  };
  const Keys<Scenario> keys{
      budget("route", &Scenario::route_budget, "The budget of a vehicle's route search."),
      budget("walk", &Scenario::walk_budget, "The budget of a walker's path search."),
  };
  const auto read = [keys](const Node& node, Context& context, Scenario& scenario) {
    check_keys(node, keys.fields());
    keys.fill(node, context, scenario);
  };
  return custom_key<Scenario>("budgets", keys.schema(), "Limits on the work of each path search.", read);
}

Decoder<std::vector<std::pair<SignalId, LightState>>> held_lights() {
  const Decoder<LightState> state = light_state();
  return {either(state.schema, dictionary(state.schema)), [state](const Node& node, Context& context) {
            const Map& map = context.town->map();
            std::vector<std::pair<SignalId, LightState>> held;
            if (node.is(Node::Kind::scalar)) {
              const LightState all = state.read(node, context);
              for (std::size_t i = 0; i < map.signals().size(); ++i) {
                if (map.signals()[i].kind == SignalKind::light) held.emplace_back(id_at<SignalId>(i), all);
              }
              // A map without lights behaves as if all were green.
              if (held.empty() && all != LightState::green && all != LightState::off)
                node.refuse("this map has no traffic lights, so none can be held in that state");
              return held;
            }
            for (const Entry& entry : entries_of(node)) {
              for (const SignalId light : find_lights(map, entry.key, entry.origin)) {
                held.emplace_back(light, state.read(entry.value, context));
              }
            }
            return held;
          }};
}

Decoder<TrafficSpec> traffic() {
  const Keys<TrafficSpec> keys{
      key("vehicles", &TrafficSpec::vehicles, integer<std::size_t>(0, limits::actors),
          "The number of roaming autopilot vehicles, of mixed blueprints."),
      key("walkers", &TrafficSpec::walkers, integer<std::size_t>(0, limits::actors),
          "The number of wandering walkers."),
      key("cross_factor", &TrafficSpec::cross_factor, number(zero_to_one),
          "The probability that a walker may cross roads anywhere."),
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
      key("except", &ReplayOptions::except, list_of(text()),
          "The names or roles of the actors to leave out."),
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

/// The key `actors`, which must follow the keys that an OpenSCENARIO file's storyboard depends on.
Key<Scenario> actors_key() {
  const auto read = [](const Node& node, Context& context, Scenario& scenario) {
    if (context.permutation) scenario.storyboard = openscenario::decode_storyboard(node, context, scenario);
    for (const Entry& entry : entries_of(node)) {
      if (!is_entity(entry.key, context))
        scenario.actors.push_back(read_actor(entry.key, entry.value, context));
    }
  };
  return custom_key<Scenario>("actors", dictionary(named("actor")), "The scenario's actors, by name.", read);
}

/// Decodes the list of events. If `with_actions` is false, the events' actions are skipped.
Decoder<std::vector<EventSpec>> events(bool with_actions) {
  Decoder<std::vector<Action>> actions = list_of(action());
  if (!with_actions)
    actions.read = [](const Node& /*node*/, Context& /*context*/) { return std::vector<Action>(); };
  const Keys<EventSpec> keys{
      key("name", &EventSpec::name, text(), "The event's name, for `since`, hooks and messages.")
          .by_default("event N"),
      key("when", &EventSpec::when, condition(),
          "The event's condition. The event fires when the condition comes to hold.")
          .required(),
      key("delay", &EventSpec::delay, duration(), "The time from the condition to the actions."),
      key("times", &EventSpec::times, integer(1, std::numeric_limits<std::int64_t>::max()),
          "The most times that the event fires. Its condition must be false in between."),
      key("action", &EventSpec::actions, actions,
          "The event's action, or a list of actions to apply in order.")
          .required()
          .alias("actions"),
      key("optional", &EventSpec::optional, flag(),
          "Whether the case may pass even if the event never fires."),
  };
  return {list_schema(keys.schema()), [keys](const Node& node, Context& context) {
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
  return key("expect", &Scenario::checks, list_of(expectation()),
             "The expectations that must hold. A scenario needs at least one.")
      .required();
}
/// The key `valid_if`, which must follow `expect`, to whose checks it adds.
Key<Scenario> valid_if_key() {
  const Decoder<std::vector<Check>> claims = list_of(validity_claim());
  const auto read = [claims](const Node& node, Context& context, Scenario& scenario) {
    for (Check& check : claims.read(node, context)) scenario.checks.push_back(std::move(check));
  };
  return custom_key<Scenario>("valid_if", claims.schema,
                              "The test's own conditions, as `always`, `never` or `eventually`. A run that "
                              "breaks one fails, but is no finding of the fuzzer.",
                              read);
}
Key<Scenario> quirks_key() {
  return key("quirks", &Scenario::quirks, quirks(),
             "The faults of CARLA to reproduce, which roadtest corrects by default.");
}

const Keys<Scenario>& scenario_keys() {
  const auto map = Decoder<std::shared_ptr<const Town>>{
      either(text().schema, named("generator")),
      [](const Node& node, Context& context) { return context.town = read_map(node, context); }};
  static const Keys<Scenario> keys{
      documented_key("name", text().schema, "The scenario's name, for reports and `--filter`.",
                     "the file's name"),
      documented_key("description", text().schema, "A note for readers, which has no effect on the run."),
      documented_key("tags", list_of(text()).schema, "Labels by which `--tag` selects the scenario."),
      documented_key("requirements", list_of(text()).schema,
                     "The ids of the [requirements](measures.md#requirements) that the scenario tests."),
      documented_key("extends", text().schema,
                     "A scenario file to start from. `FILE#N` is the Nth scenario in that file."),
      key("map", &Scenario::town, map, "The map: a path, a name such as `town` or `Town01`, or a generator.")
          .required(),
      site_key(),
      documented_key("seed", {.kind = Schema::Kind::integer},
                     "The random seed, for the traffic and for where agents roam.", "1"),
      key("step", &Scenario::step,
          kept_in(&Context::step, duration({.min = limits::shortest_step, .max = limits::longest_step})),
          "The simulated time of one tick."),
      key("duration", &Scenario::duration, duration(positive),
          "The longest simulated time that the run lasts."),
      documented_key("params", dictionary({}),
                     "The scenario's parameters. Each has a value, a list to sweep, or `{min, max, default, "
                     "step}` to fuzz."),
      documented_key("constraints", list_schema({.kind = Schema::Kind::expression}),
                     "Conditions on the parameters. A combination that breaks one is not a case."),
      key("friction", &Scenario::friction, number({.min = 0.05, .max = 2}),
          "The coefficient between tyres and road. A full brake gives at most that times 9.81 m/s²."),
      key("weather", &Scenario::weather, weather(), "What `rgb` cameras see. It does not change the grip.")
          .by_default("ClearNoon"),
      key("scenery", &Scenario::scenery, flag(),
          "Whether sensors see generated buildings, walls, fences and trees."),
      quirks_key(),
      budgets(),
      key("lights", &Scenario::held_lights, held_lights(),
          "A fixed state for all traffic lights, or for some by id.")
          .by_default("the lights cycle"),
      key("replay", &Scenario::replay, replay(), "Actors and lights that follow a recording."),
      actors_key(),
      key("traffic", &Scenario::traffic, traffic(), "Background vehicles and walkers, placed from the seed."),
      key("events", &Scenario::events, events(true),
          "Actions that are applied during the run, each when its condition comes to hold."),
      key("end_when", &Scenario::end_when, condition(), "A condition that ends the run early."),
      expect_key(),
      valid_if_key(),
      measure_key(),
      documented_key(finding_format_key, {.kind = Schema::Kind::integer},
                     "The format's version, in a file that the fuzzer saved."),
  };
  return keys;
}

void check_tick_limit(const Scenario& scenario, const Node& node) {
  if (scenario.duration / scenario.step <= limits::ticks) return;
  node.find("duration")
      ->refuse(fmt::format("this run takes {:.0f} ticks: the limit is {:.0f}",
                           scenario.duration / scenario.step, limits::ticks));
}

}  // namespace

Scenario read_scenario(const Node& node, Context& context) {
  declare_names(node, context);
  Scenario scenario = scenario_keys().read(node, context, {.seed = context.info.seed});
  check_tick_limit(scenario, node);
  if (const Node* friction = node.find("friction"); friction != nullptr && scenario.quirks.carla_physics)
    friction->refuse("the quirk carla_physics has CARLA's own grip, so friction would have no effect");
  if (scenario.replay) {
    for (Check& check : scenario.checks) guard_against_unsized_props(check);
    for (MeasureSpec& measure : scenario.measures) guard_against_unsized_props(measure.data_check);
  }
  for (Check& check : scenario.checks) {
    if (check.kind == valid_if_kind) check.judged_actors.clear();  // It has no say in when the run ends.
  }
  if (context.compiler) scenario.interpreter = context.compiler->interpreter_factory();
  return scenario;
}

Scenario read_expectations(const Node& node, Context& context) {
  static const Keys<Scenario> keys{quirks_key(),
                                   key("events", &Scenario::events, events(false), ""),
                                   key("end_when", &Scenario::end_when, condition(), ""),
                                   expect_key(),
                                   valid_if_key(),
                                   measure_key()};
  context.any_actor = true;
  read_site_for_expectations(node, context);
  declare_names(node, context);
  if (context.permutation && !openscenario::is_openscenario(context.info.file))
    openscenario::declare_story_events(node, context);
  Scenario scenario;
  keys.fill(node, context, scenario);
  if (context.compiler) scenario.interpreter = context.compiler->interpreter_factory();
  return scenario;
}

const SchemaDefinition& scenario_definition() {
  static const SchemaDefinition definition{.name = "scenario",
                                           .help = "A YAML document, or the table that a Lua file returns.",
                                           .variants = {{"", scenario_keys().schema(), ""}}};
  return definition;
}

}  // namespace roadtest::dsl
