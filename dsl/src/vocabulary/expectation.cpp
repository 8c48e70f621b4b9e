// The table of expectations. A new one is a file under oracles/, and a row here.

#include <fmt/core.h>

#include "roadtest/oracles/collisions.hpp"
#include "roadtest/oracles/compare.hpp"
#include "roadtest/oracles/gauges.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/referees.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/lua_expectations.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// The options that follow from the scenario, not from the expectation's own keys.
template <class Options>
Options initial_options(const Context& context) {
  Options options;
  if constexpr (std::is_same_v<Options, ObeysSpeedLimit>)
    options.limits_from_signs = context.quirks.limits_from_signs;
  // A run that must differ from a trace is not the one to renew it.
  if constexpr (std::is_same_v<Options, MatchesTrace>)
    options.update = context.options.update_traces && !context.inside_fails;
  return options;
}

template <class Options>
std::optional<Gauge> gauge_for(const Options& options, const Context& context) {
  std::optional<Bounded> bounded;
  if constexpr (requires { gauge_of(options); }) {
    bounded = gauge_of(options);
  } else if constexpr (requires { gauge_of(options, *context.town); }) {
    if (context.town) bounded = gauge_of(options, *context.town);
  }
  if (!bounded) return std::nullopt;
  return Gauge{std::move(bounded->value), bounded->above, bounded->below};
}

/// A row whose options go to `expect`. A lone value stands for its first key.
template <class Options>
Keyword<Check> holds_when(std::string name, std::string help, const Keys<Options>& keys) {
  const auto read = [keys](const Node& node, Context& context) {
    Node shorthand{.kind = Node::Kind::mapping, .origin = node.origin};
    const bool is_short = !node.is(Node::Kind::mapping);
    if (is_short) shorthand.set(keys.fields().front().name, node);
    const Options options =
        keys.read(is_short ? shorthand : node, context, initial_options<Options>(context));
    Check check{
        .make = [options](const OracleContext& oracle_context) { return expect(options, oracle_context); },
        .gauge = gauge_for(options, context)};
    if constexpr (std::is_same_v<Options, MatchesTrace>)
      check.writes = overwrites_trace(options) ? options.file.string() : "";
    return check;
  };
  return {std::move(name), std::move(help), {either({keys.fields().front().schema, keys.schema()}), read}};
}

template <class Options>
Key<Options> subject_key(std::optional<ActorKind> kind = std::nullopt) {
  return key("actor", &Options::actor, actor_name({.kind = kind, .all = true}), "Who is judged.").required();
}

template <class Options>
Key<Options> vehicle() {
  return subject_key<Options>(ActorKind::vehicle);
}

Key<Arrives> goal() {
  const Keys<AtPoint> point{
      key("x", &AtPoint::x, metres(any_sign), "East.").required(),
      key("y", &AtPoint::y, metres(any_sign), "South.").required(),
      key("z", &AtPoint::z, metres(any_sign), "Without it, any level will do."),
  };
  const auto store = [](Arrives& arrives, const AtPoint& at) {
    arrives.to = Vec2{at.x, at.y};
    arrives.to_z = at.z;
  };
  return key_with<Arrives>("to", store, record(point),
                           "A point in place of its goal, which a recording does not hold.");
}

Decoder<std::string> obstacle() {
  return {{.kind = Schema::Kind::text, .name = "red_light, stop_sign or actor"},
          [](const Node& node, Context& context) {
            if (node.text == "red_light" || node.text == "stop_sign" || may_appear(node.text, context))
              return read_text(node);
            std::vector<std::string> known{"red_light", "stop_sign"};
            for (const auto& entry : context.actors) known.push_back(entry.first);
            return known[read_choice(node, known)];
          }};
}

Key<Stops> gap() {
  const Decoder<std::vector<double>> lengths = list_of(metres(any_sign));
  return {{.name = "gap",
           .schema = lengths.schema,
           .help = "The least and the most from its front to the line or the body.",
           .initial = "[0 m, 10 m]"},
          [lengths](const Node& node, Context& context, Stops& stops) {
            const std::vector<double> bounds = lengths.read(node, context);
            if (bounds.size() != 2 || bounds[0] > bounds[1])
              node.refuse("expected [least, most], such as [0.5 m, 5 m]");
            stops.min_gap = bounds[0];
            stops.max_gap = bounds[1];
          }};
}

std::vector<Keyword<Check>> route_rows() {
  using enum SearchStatus;
  using enum SearchLimit;
  const auto oracles = choice<RouteOracle>(
      {{"dijkstra", RouteOracle::dijkstra}, {"floyd_warshall", RouteOracle::floyd_warshall}});
  return {
      holds_when<Arrives>(
          "arrives", "It comes near its goal in time.",
          {
              subject_key<Arrives>(),
              key("within", &Arrives::within, duration(), "From the start.").by_default("the whole run"),
              key("radius", &Arrives::radius, metres(positive), "How near."),
              goal(),
          }),
      holds_when<ExpectRoute>(
          "route", "The vehicle's or walker's first search ended so.",
          {
              subject_key<ExpectRoute>(),
              key("status", &ExpectRoute::status, choice_of({success, unreachable, exhausted, truncated}),
                  "How it ended.")
                  .by_default("success"),
              key("limit", &ExpectRoute::limit, choice_of({nodes, expansions, queue, pops, edges}),
                  "The budget that ran out."),
              key("turns", &ExpectRoute::turns,
                  list_of(choice_of({RoadOption::left, RoadOption::right, RoadOption::straight})),
                  "One for each junction."),
              key("max_length", &ExpectRoute::max_length, metres(), "Along the route."),
          }),
      holds_when<RouteOptimal>(
          "route_optimal", "Each route that it planned costs the least; a walker's, within 10 % of it.",
          {subject_key<RouteOptimal>(),
           key("oracle", &RouteOptimal::oracle, oracles, "The search that finds the least cost.")}),
  };
}

std::vector<Keyword<Check>> driving_rows() {
  return {
      holds_when<NoCollision>("no_collision", "Its body touches no other. Two walkers touching do not count.",
                              {subject_key<NoCollision>()}),
      holds_when<Stops>(
          "stops", "It moves, and comes to rest short of a line or a body on its way.",
          {
              vehicle<Stops>(),
              key("before", &Stops::before, obstacle(), "What it stops for.").required(),
              gap(),
              key("rest_speed", &Stops::rest_speed, speed(positive), "Anything slower is at rest.")
                  .by_default("0.1 m/s"),
          }),
      holds_when<ObeysLights>("obeys_lights",
                              "Its front passes no line on red. To go round a line, by the shoulder or the "
                              "oncoming lane, is to pass it.",
                              {vehicle<ObeysLights>()}),
      holds_when<ObeysStopSigns>(
          "obeys_stop_signs", "It halts at each stop sign.",
          {
              vehicle<ObeysStopSigns>(),
              key("reach", &ObeysStopSigns::reach, metres(positive),
                  "How far before the line a halt counts."),
              key("rest_speed", &ObeysStopSigns::rest_speed, speed(positive), "Anything slower is a halt.")
                  .by_default("0.1 m/s"),
          }),
      holds_when<ObeysSpeedLimit>("obeys_speed_limit",
                                  "It keeps to the last sign's limit, else the map's, else 30 km/h.",
                                  {
                                      vehicle<ObeysSpeedLimit>(),
                                      key("tolerance", &ObeysSpeedLimit::tolerance, number(zero_to_one),
                                          "The share by which it may go over; `5 %` also reads."),
                                      key("grace", &ObeysSpeedLimit::grace, duration(),
                                          "How long the limit before still holds, after one drops."),
                                  }),
      holds_when<StaysOnRoad>(
          "stays_on_road", "Its footprint stays on the roadway.",
          {vehicle<StaysOnRoad>(),
           key("max_share", &StaysOnRoad::max_share, number(zero_to_one), "How much of it may be off.")}),
      holds_when<KeepsDirection>(
          "keeps_direction", "Outside junctions, its footprint stays off oncoming lanes.",
          {vehicle<KeepsDirection>(), key("max_share", &KeepsDirection::max_share, number(zero_to_one),
                                          "How much of it may be on them.")}),
      holds_when<NoSolidLineCrossing>(
          "no_solid_line_crossing", "Outside junctions, it crosses no solid mark.",
          {vehicle<NoSolidLineCrossing>(),
           key("tolerance", &NoSolidLineCrossing::tolerance, metres(), "How far a corner may go over.")}),
      holds_when<NotBlocked>(
          "not_blocked", "It never stands for too long.",
          {
              vehicle<NotBlocked>(),
              key("speed", &NotBlocked::speed, speed(positive), "Anything slower is standing.")
                  .by_default("0.1 m/s"),
              key("duration", &NotBlocked::duration, duration(positive), "How long is too long."),
          }),
  };
}

std::vector<Keyword<Check>> walker_rows() {
  using enum WalkerEvent;
  const auto events = choice_of(
      {stop_and_check, wait_for_light, wait_for_vehicle, enter_road, leave_road, stuck, replan, arrive});
  return {
      holds_when<Crosses>("crosses", "The walker crosses a road.",
                          {
                              subject_key<Crosses>(ActorKind::walker),
                              key("only_at", &Crosses::only_at_crosswalk,
                                  choice<bool>({{"crosswalk", true}, {"anywhere", false}}), "Where it may."),
                              key("while_light", &Crosses::while_light, light_state(),
                                  "What the vehicles' light shows whenever it steps off."),
                              key("tolerance", &Crosses::tolerance, metres(),
                                  "How far from a crosswalk's outline is still at it."),
                          }),
      holds_when<WalkerEvents>(
          "walker_events", "These came in this order, among others.",
          {subject_key<WalkerEvents>(ActorKind::walker),
           key("in_order", &WalkerEvents::in_order, list_of(events), "The events.").required()}),
  };
}

/// A path in which `{name}` stands for a parameter, so that each case of a sweep has a file of its own.
Decoder<std::filesystem::path> path_for_case() {
  return {path().schema, [](Node node, Context& context) {
            for (const Parameter& parameter : context.info.parameters) {
              std::string value = parameter.text;
              std::erase_if(value, [](char letter) {
                return std::string_view(" /\\:\"").find(letter) != std::string_view::npos;
              });
              const std::string mark = "{" + parameter.name + "}";
              for (std::size_t at = 0; (at = node.text.find(mark, at)) != std::string::npos;
                   at += value.size())
                node.text.replace(at, mark.size(), value);
            }
            return path().read(node, context);
          }};
}

Keyword<Check> matches_trace() {
  return holds_when<MatchesTrace>(
      "matches_trace", "The run stays near a stored trace. `run --update-traces` writes that.",
      {
          key("file", &MatchesTrace::file, path_for_case(),
              "A trace, a CARLA recording or a CSV log. `{name}` in it stands for that parameter.")
              .required(),
          key("position", &MatchesTrace::position, metres(), "How far an actor may be from it."),
          key("speed", &MatchesTrace::speed, speed(), "How far its speed may be.").by_default("0.1 m/s"),
          key("heading", &MatchesTrace::heading, angle(not_negative), "How far its yaw may be.")
              .by_default("any"),
          key("actors", &MatchesTrace::actors, list_of(text()), "The names or roles of those to compare.")
              .by_default("everyone"),
          key("offset", &MatchesTrace::offset, duration(any_sign),
              "The file's time at the start of the run."),
          key("whole", &MatchesTrace::whole, flag(), "Whether the two must last equally long."),
      });
}

Keyword<Check> scores() {
  using enum LeaderboardRules;
  return holds_when<Scores>(
      "scores", "It drives its first route well enough by the [Leaderboard's rules](benchmarks.md).",
      {
          key("actor", &Scores::actor, actor_name({.kind = ActorKind::vehicle}), "Who is judged.").required(),
          key("at_least", &Scores::at_least, number(not_negative), "Of 100."),
          key("rules", &Scores::rules, choice_of({v1_0, v2_0, v2_1}), "Their version.").by_default("2.0"),
      });
}

Vocabulary<Check> make_expectations() {
  std::vector<Keyword<Check>> rows;
  for (const auto& part :
       {route_rows(), driving_rows(), walker_rows(), {scores(), matches_trace()}, lua_expectations()}) {
    rows.insert(rows.end(), part.begin(), part.end());
  }
  return {
      {"expectation",
       "What must hold. `kind: ACTOR` is short for `kind: {actor: ACTOR}`, and `all` takes in the traffic.",
       SchemaDefinition::Kind::keyed},
      std::move(rows)};
}

const Vocabulary<Check>& expectations() {
  static const Vocabulary<Check> table = make_expectations();
  return table;
}

}  // namespace

Decoder<Check> expectation() {
  return {named("expectation"), [](const Node& node, Context& context) {
            Check check = expectations().read(node, context);
            check.kind = node.entries.front().key;
            check.source = node.entries.front().origin.position();
            return check;
          }};
}

const SchemaDefinition& expectation_definition() { return expectations().definition(); }

}  // namespace roadtest::dsl
