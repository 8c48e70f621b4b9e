#include "openscenario/decode.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "openscenario/criteria.hpp"
#include "openscenario/reading.hpp"
#include "openscenario/sweep.hpp"
#include "patch.hpp"
#include "vocabulary/definitions.hpp"

namespace roadtest::dsl::openscenario {
namespace {

/// Keeps a leading `$` from being read as a parameter.
std::string escaped(const std::string& text) { return text.starts_with('$') ? "$" + text : text; }

/// The `criteria_` conditions in all the StopTriggers under an element.
void find_criteria(const Element& element, std::vector<Element>& found) {
  for (const Element& inner : element.children()) {
    const std::string& name = inner.name();
    if (name == "Condition" && is_criterion(inner.node())) found.push_back(inner);
    if (name == "Story" || name == "Act" || name == "StopTrigger" || name == "ConditionGroup")
      find_criteria(inner, found);
  }
}

/// With no parameters in scope, an argument that depends on them is taken to be 1.
std::optional<double> argument_of(const Element& criterion, bool has_scope) {
  const Element test = criterion.child("ByValueCondition").child("ParameterCondition");
  if (test.written("parameterRef").text.empty()) return std::nullopt;
  if (!has_scope && test.written("value").text.starts_with('$')) return 1;
  return test.text("value").empty() ? 0 : test.number("value");
}

/// ScenarioRunner's criteria, or else `no_collision`.
std::vector<Node> expectations_of(const File& file, const Scope* parameters) {
  std::vector<std::string> egos;
  for (const EntityOutline& entity : file.entities) {
    if (entity.is_ego_vehicle) egos.push_back(escaped(entity.name));
  }
  if (egos.empty()) egos.push_back(file.ego.empty() ? "all" : escaped(file.ego));

  ReadLog log;
  const Element storyboard =
      Element(*file.scenario, file.scenario->root, log, parameters).child("Storyboard");
  std::vector<Element> criteria;
  find_criteria(storyboard, criteria);
  std::vector<Node> items;
  for (const std::string& ego : egos) {
    for (const Element& criterion : criteria) {
      items.push_back(criterion_expectation(criterion.written("name").text.substr(criterion_prefix.size()),
                                            argument_of(criterion, parameters != nullptr), ego,
                                            criterion.origin()));
    }
  }
  if (!criteria.empty()) return items;
  const auto ego = file.entity_indices.find(file.ego);
  const bool has_ego = ego != file.entity_indices.end();
  return {
      mapping_of("no_collision", scalar(has_ego ? escaped(file.ego) : "all",
                                        has_ego ? file.entities[ego->second].origin : storyboard.origin()))};
}

Node map_of(const Permutation& permutation) {
  Reading reading(*permutation.file, permutation.parameters);
  const Element logic = reading.root.optional_child("RoadNetwork").optional_child("LogicFile");
  if (const std::string path = logic ? logic.text("filepath") : ""; !path.empty())
    return scalar(escaped(path), logic.origin());
  return mapping_of("highway", {.kind = Node::Kind::mapping, .origin = reading.root.origin()});
}

/// Fills in this case's arguments in those of the file's own expectations that `extends` has kept.
void update_criteria(const Permutation& permutation, Node& expect) {
  std::multimap<std::pair<int, int>, Node> own;
  for (Node& item : expectations_of(*permutation.file, &permutation.parameters))
    own.emplace(std::pair(item.origin.line, item.origin.column), std::move(item));
  for (Node& item : items_of(expect)) {
    if (item.origin.source != permutation.file->scenario->root.origin.source) continue;
    const auto same = own.lower_bound({item.origin.line, item.origin.column});
    if (same != own.end()) item = std::move(own.extract(same).mapped());
  }
}

/// Adds `no_collision` for each entity that has an agent and that the file's own expectations leave out,
/// unless the user has written others.
void judge_agents(const File& file, const Node& actors, Node& expect) {
  const auto is_own = [&](const Node& item) {
    return item.origin.source == file.scenario->root.origin.source;
  };
  if (expect.items.empty() || !std::ranges::all_of(expect.items, is_own)) return;
  const Node* first = expect.items.front().find("no_collision");
  const bool has_criteria = first == nullptr || first->is(Node::Kind::mapping);
  const bool judges_ego_vehicles =
      has_criteria && std::ranges::any_of(file.entities, &EntityOutline::is_ego_vehicle);
  if (!judges_ego_vehicles && file.ego.empty()) return;
  for (const Entry& actor : entries_of(actors)) {
    const auto index = file.entity_indices.find(actor.key);
    if (index == file.entity_indices.end() || actor.value.find("agent") == nullptr) continue;
    const EntityOutline& entity = file.entities[index->second];
    if (judges_ego_vehicles ? !entity.is_ego_vehicle : entity.name != file.ego)
      expect.items.push_back(mapping_of("no_collision", scalar(escaped(entity.name), entity.origin)));
  }
}

const Node& entry_of(const EntityOutline& entity, const std::map<std::string_view, const Node*>& actors) {
  const auto found = actors.find(entity.name);
  if (found == actors.end())
    entity.origin.refuse(fmt::format("the entity {} cannot be removed from its file", entity.name));
  for (const Entry& key : entries_of(*found->second)) {
    constexpr std::array<std::string_view, 5> keys{"agent", "vehicle", "sensors", "colour", "color"};
    if (std::ranges::count(keys, key.key) > 0 || key.value.origin.source == entity.origin.source) continue;
    key.origin.refuse(fmt::format(
        "{} is an entity of {}, so it takes only the keys agent, vehicle, sensors and colour, and not {}",
        entity.name, entity.origin.source->name(), key.key));
  }
  return *found->second;
}

void give_agent(story::Entity& entity, const Driving& driving, Node mapping, Context& context) {
  if (Node* agent = mapping.find("agent")) {
    *agent = typed_mapping(*agent);
    entity.agent_has_own_speed = chooses_its_speed(*agent);
    entity.agent_is_under_test = true;
    entity.agent_waits = driving.is_activated;
    // The file's test speed must be driven, whatever the road's limit.
    if (!entity.agent_has_own_speed && driving.is_given_speed && type_in(*agent) == "autopilot" &&
        agent->find("ignore_speed_limits") == nullptr)
      agent->set("ignore_speed_limits", scalar("true", agent->origin));
  }
  ActorSpec actor{.name = entity.name, .blueprint = std::move(entity.blueprint)};
  read_entity_keys(mapping, context, actor);
  entity.blueprint = std::move(actor.blueprint);
  entity.agent = std::move(actor.agent);
  entity.sensors = std::move(actor.sensors);
  entity.colour = actor.colour;
  if (entity.agent || !driving.uses_autopilot || entity.blueprint.kind != ActorKind::vehicle) return;
  entity.agent = AgentSpec{.driver = AutopilotOptions{}, .source = entity.source};
  entity.agent_waits = true;
  entity.agent_has_own_speed = true;
}

void read_scenario_parts(Reading& reading) {
  reading.root.optional_child("FileHeader").ignore_all();
  if (const Element declarations = reading.root.optional_child("ParameterDeclarations"))
    declarations.ignore_all();
  const Element network = reading.root.optional_child("RoadNetwork");
  network.ignore({"SceneGraphFile", "UsedArea"});
  network.optional_child("LogicFile").ignore({"filepath"});
  const Element signals = network.optional_child("TrafficSignals");
  read_catalog_locations(reading);
  read_variables(reading);
  read_entities(reading);
  declare_signal_controllers(signals, reading);
  read_storyboard(reading);
  add_signal_story(signals, reading);
  reading.root.require_all_read();
}

void declare_events(const story::Storyboard& storyboard, Context& context) {
  for (const story::Element& element : storyboard.elements) {
    if (element.kind == ElementKind::event) context.events.push_back(element.name);
  }
}

}  // namespace

Node tree_of(const File& file) {
  const Origin& origin = file.scenario->root.origin;
  Node actors{.kind = Node::Kind::mapping, .origin = origin};
  for (const EntityOutline& entity : file.entities) {
    Node actor{.kind = Node::Kind::mapping, .origin = entity.origin};
    // The blueprint only tells `--agent` and the expectations what kind of actor this is.
    if (entity.kind != ActorKind::vehicle)
      actor.set("blueprint",
                scalar(entity.kind == ActorKind::walker ? "walker.pedestrian.0001" : "static.prop.box",
                       entity.origin));
    actors.entries.push_back({entity.name, entity.origin, std::move(actor)});
  }
  Node tree = mapping_of("params", params_of(file));
  tree.set("duration", scalar("600 s", origin));
  tree.set("actors", std::move(actors));
  tree.set("expect", {.kind = Node::Kind::list, .origin = origin, .items = expectations_of(file, nullptr)});
  return tree;
}

void complete_tree(const Permutation& permutation, Node& tree) {
  if (tree.find("map") == nullptr) tree.set("map", map_of(permutation));
  if (tree.find("actors") == nullptr)
    tree.set("actors", {.kind = Node::Kind::mapping, .origin = tree.origin});
  if (Node* expect = tree.find("expect")) {
    update_criteria(permutation, *expect);
    judge_agents(*permutation.file, *tree.find("actors"), *expect);
  }
}

void declare_story_events(const Node& tree, Context& context) try {
  const std::shared_ptr<const Town> town = read_map(*tree.find("map"), context);
  Reading reading(*context.permutation->file, context.permutation->parameters);
  reading.map = &town->map();
  read_scenario_parts(reading);
  declare_events(reading.storyboard, context);
} catch (const InputError&) {
  return;
}

std::shared_ptr<const story::Storyboard> decode_storyboard(const Node& actors, Context& context,
                                                           const Scenario& scenario) {
  const File& file = *context.permutation->file;
  Reading reading(file, context.permutation->parameters);
  reading.map = &scenario.town->map();
  reading.step = scenario.step;
  reading.friction = scenario.friction;
  if (context.gives_warnings) reading.on_warning = context.options.on_warning;
  std::map<std::string_view, const Node*> by_name;
  for (const Entry& actor : entries_of(actors)) by_name.emplace(actor.key, &actor.value);
  for (const EntityOutline& entity : file.entities)
    reading.driving[file.entity_indices.at(entity.name)].has_agent =
        entry_of(entity, by_name).find("agent") != nullptr;

  read_scenario_parts(reading);
  for (std::size_t i = 0; i < file.entities.size(); ++i) {
    story::Entity& entity = reading.storyboard.entities[i];
    give_agent(entity, reading.driving[i], *by_name.at(entity.name), context);
    context.actors[entity.name] = {entity.blueprint.kind, entity.agent.has_value()};
  }
  declare_events(reading.storyboard, context);
  for (const Declaration& declaration : file.parameters->list) {
    if (declaration.type > ValueType::real) context.integer_parameters.emplace(declaration.name);
  }
  return std::make_shared<const story::Storyboard>(std::move(reading.storyboard));
}

}  // namespace roadtest::dsl::openscenario
