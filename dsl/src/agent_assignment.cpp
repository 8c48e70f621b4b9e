#include "agent_assignment.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "parameter_values.hpp"
#include "patch.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/trace/summary.hpp"
#include "vocabulary/declarations.hpp"
#include "vocabulary/scalars.hpp"
#include "written_actors.hpp"

namespace roadtest::dsl {
namespace {

/// How well an actor's name or role matches ACTOR. The best match comes first.
enum class NameMatch { exact, ego, hero, none };

NameMatch match_of(const std::string& wanted, const std::string& name) {
  if (name == wanted) return NameMatch::exact;
  if (lower_case(wanted) != "ego") return NameMatch::none;
  const std::string lower = lower_case(name);
  return lower == "ego" ? NameMatch::ego : lower == "hero" ? NameMatch::hero : NameMatch::none;
}

/// The names of the actors that match best.
std::vector<std::string> best_matches(const std::string& wanted, std::vector<std::string> names) {
  NameMatch best = NameMatch::hero;
  for (const std::string& name : names) best = std::min(best, match_of(wanted, name));
  std::erase_if(names, [&](const std::string& name) { return match_of(wanted, name) != best; });
  return names;
}

/// The names of the actors in the scenario's recording whose name or role matches.
std::vector<std::string> recorded_matches(const std::string& wanted, const Node& scenario,
                                          const InputFiles& files) {
  const Node* replay = scenario.find("replay");
  const Node* file = replay != nullptr ? replay->find("file") : nullptr;
  if (file == nullptr || file->text.starts_with('$')) return {};
  const TraceSummary recording = with_source_location(
      file->origin.position(), [&] { return summarize(*open_trace(files.locate(read_path(*file)))); });
  std::vector<std::string> names;
  for (const ActorSummary& actor : recording.actors) {
    if (std::min(match_of(wanted, actor.info.name), match_of(wanted, actor.info.role)) != NameMatch::none)
      names.push_back(actor.info.name);
  }
  return names;
}

std::string no_such_actor(const std::string& wanted, const std::vector<std::string>& names) {
  return fmt::format("this case has no actor \"{}\"{}; it has {}", wanted,
                     lower_case(wanted) == "ego" ? " or \"hero\"" : "",
                     names.empty() ? "no actors" : listed(names, "and"));
}

/// Why no agent can take the place of this action. Empty if one can.
std::string obstacle_in(const std::string& actor, const Entry& action) {
  const auto has = [&](std::string_view key) { return action.value.find(key) != nullptr; };
  if (!has("actor") || action.value.find("actor")->text != actor) return "";
  if (action.key == "set_control" && !has("duration"))
    return actor + " is driven by set_control, which overrides any agent";
  const bool is_exact_lane_change =
      action.key == "change_lane" && (has("lateral_speed") || has("distance") || has("shape"));
  if (action.key == "follow" || action.key == "meet" || is_exact_lane_change)
    return fmt::format("{} is scripted by {}, in a way that no agent can be", actor, action.key);
  return "";
}

/// Why an actor that has no agent cannot be given one. Empty if it can.
std::string obstacle_in_events(const std::string& actor, Node& scenario) {
  Node* events = scenario.find("events");
  if (events == nullptr) return "";
  for (Node& event : items_of(*events)) {
    for (const Node& action : actions_of(event)) {
      if (action.entries.empty()) continue;
      if (std::string obstacle = obstacle_in(actor, action.entries.front()); !obstacle.empty())
        return obstacle;
    }
  }
  return "";
}

AgentAssignment assignment_of(const std::string& name, const Node& agent, Node& scenario,
                              const InputFiles& files, const std::string& ego) {
  AgentAssignment assignment{name, typed_mapping(agent)};
  const std::vector<std::string> names = actor_names_in(scenario);
  std::vector<std::string> matches = best_matches(name, names);
  if (matches.empty() && lower_case(name) == "ego" && std::ranges::count(names, ego) > 0) matches = {ego};
  if (matches.empty()) {
    // Only a recording has roles. An actor of the scenario may take the place of the one that holds a role.
    const std::vector<std::string> recorded = recorded_matches(name, scenario, files);
    std::ranges::copy_if(recorded, std::back_inserter(matches),
                         [&](const std::string& one) { return std::ranges::count(names, one) > 0; });
    if (matches.empty()) {
      assignment.obstacle = no_such_actor(name, names);
      if (!recorded.empty())
        assignment.obstacle += fmt::format(", and {} only follows the recording", recorded.front());
      return assignment;
    }
  }
  // Two actors of one name are an error of the scenario, which decoding it reports.
  if (std::ranges::any_of(matches, [&](const std::string& one) { return one != matches.front(); }))
    scenario.refuse(fmt::format("--agent {} could mean {}; name one of them", name, listed(matches)));

  const std::vector<WrittenActor> actors = actors_in(scenario);
  assignment.actor = matches.front();
  assignment.before = *std::ranges::find(actors, assignment.actor, &WrittenActor::name)->mapping;
  if (assignment.before.find("agent") == nullptr)
    assignment.obstacle = obstacle_in_events(assignment.actor, scenario);
  return assignment;
}

void combine(AgentAssignment& earlier, const AgentAssignment& later) {
  if (later.change.find("type") == nullptr) {
    for (const Entry& entry : entries_of(later.change)) earlier.change.set(entry.key, entry.value);
    return;
  }
  if (earlier.name != later.name && to_flow(earlier.change) != to_flow(later.change)) {
    later.change.refuse(
        fmt::format("--agent {} has given {} another agent already", earlier.name, earlier.actor));
  }
  earlier.change = later.change;
}

/// Why the change does not suit this actor, whose parameters are substituted. Empty if it does.
std::string mismatch_of(const AgentAssignment& assignment, const Node& actor) {
  const ActorKind kind = blueprint_of(actor).kind;
  if (kind == ActorKind::prop) return assignment.actor + " is a prop";
  const Node* type = assignment.change.find("type");
  if (type == nullptr)
    return actor.find("agent") != nullptr ? "" : assignment.actor + " has no agent to change";
  const bool walks = lower_case(trimmed(type->text)) == "walker";
  if (walks == (kind == ActorKind::walker)) return "";
  return assignment.actor + (walks ? " is a vehicle" : " is a walker");
}

}  // namespace

bool assign_agent(std::vector<AgentAssignment>& assignments, const std::string& name, const Node& agent,
                  Node& scenario, const InputFiles& files, const std::string& ego) {
  const AgentAssignment next = assignment_of(name, agent, scenario, files, ego);
  const auto earlier = std::ranges::find(assignments, next.actor, &AgentAssignment::actor);
  next.actor.empty() || earlier == assignments.end() ? assignments.push_back(next) : combine(*earlier, next);
  return !next.actor.empty();
}

std::string skip_preamble(const std::string& name) {
  return fmt::format("--agent {} does not apply: ", name);
}

std::string skip_reason_of(const AgentAssignment& assignment, const Node& scenario,
                           std::span<const ParameterSpec> parameters, const Choice& choice) {
  std::string obstacle = assignment.obstacle;
  // A Variation may have removed the actor, or the event that spawns it.
  const std::vector<std::string> names = actor_names_in(scenario);
  if (obstacle.empty() && std::ranges::count(names, assignment.actor) == 0)
    obstacle = no_such_actor(assignment.name, names);
  if (obstacle.empty()) {
    Node actor = assignment.before;
    // A value that cannot be computed is an error of its own case, which only building that case may report.
    std::erase_if(actor.entries,
                  [](const Entry& entry) { return entry.key != "blueprint" && entry.key != "agent"; });
    if (Node* agent = actor.find("agent"))
      std::erase_if(agent->entries, [](const Entry& entry) { return entry.key != "type"; });
    ParameterValues(parameters, choice).substitute(actor);
    obstacle = mismatch_of(assignment, actor);
  }
  return obstacle.empty() ? "" : skip_preamble(assignment.name) + obstacle;
}

}  // namespace roadtest::dsl
