#include "reference_agent.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "agent_paths.hpp"
#include "document/yaml.hpp"
#include "openscenario/file.hpp"
#include "patch.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/secrets.hpp"
#include "written_actors.hpp"

namespace roadtest::dsl {
namespace {

AgentAssignment assignment_for(const std::string& name, const Node& agent, const ScenarioDocument& document,
                               Node& tree) {
  std::vector<AgentAssignment> found;
  assign_agent(found, name, agent, tree, document.options->files,
               document.openscenario ? document.openscenario->ego : "");
  return found.front();
}

/// The name of the actor that has the agent under test. In the wrong seat a reference would excuse that
/// agent's every failure, so this throws InputError rather than guess.
std::string default_seat(const Node& reference, const ScenarioDocument& document, Node& tree) {
  std::string ego = assignment_for("ego", reference, document, tree).actor;
  std::vector<std::string> driven;
  for (const WrittenActor& actor : actors_in(tree)) {
    if (actor.mapping->find("agent") != nullptr) driven.push_back(actor.name);
  }
  std::vector<std::string> replaced;
  for (const AgentAssignment& given : document.agents) {
    if (given.obstacle.empty() && given.change.find("type") != nullptr) replaced.push_back(given.actor);
  }
  if (replaced.empty()) return ego.empty() && driven.size() == 1 ? driven.front() : "ego";
  if (std::ranges::count(replaced, ego) > 0) return ego;
  if (std::ranges::count(driven, ego) > 0) replaced.push_back(ego);
  if (replaced.size() == 1) return replaced.front();
  reference.refuse(
      fmt::format("in {}, the agent under test could be that of {}; name its actor, as in ACTOR=YAML",
                  document.file.string(), listed(replaced)));
}

}  // namespace

AgentAssignment reference_assignment(const ScenarioDocument& document, const std::string& option) {
  const std::size_t sign = option.find_first_of("={:");
  const bool names_actor = sign != std::string::npos && option[sign] == '=';
  const std::string yaml = names_actor ? option.substr(sign + 1) : option;
  Node agent = typed_mapping(parse_option("--reference", yaml, agent_has_secrets(yaml)));
  if (agent.entries.empty())
    agent.refuse("expected an agent, such as autopilot, but found " + describe(agent));
  // Only a process agent has a sensor that can be limited.
  if (const std::string type = type_in(agent);
      !type.empty() && type != "process" && agent.find("sensing") == nullptr)
    agent.set("sensing", {.origin = agent.origin});

  Node tree = document.tree;
  const std::string seat =
      names_actor ? std::string(trimmed(option.substr(0, sign))) : default_seat(agent, document, tree);
  return assignment_for(seat, agent, document, tree);
}

void assign_reference(ScenarioDocument& document, const std::string& option) {
  const AgentAssignment& reference = document.agents.emplace_back(reference_assignment(document, option));
  if (!reference.obstacle.empty()) return;
  document.patch(mapping_of("actors", mapping_of(reference.actor, mapping_of("agent", reference.change))));
}

}  // namespace roadtest::dsl
