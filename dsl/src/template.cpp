#include "roadtest/dsl/template.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "agent_paths.hpp"
#include "constraints.hpp"
#include "document/yaml.hpp"
#include "document_reader.hpp"
#include "finding_format.hpp"
#include "lua/table.hpp"
#include "module_folder.hpp"
#include "openscenario/sweep.hpp"
#include "patch.hpp"
#include "portable_paths.hpp"
#include "reference_agent.hpp"
#include "relink.hpp"
#include "search_constraints.hpp"
#include "vocabulary/definitions.hpp"
#include "written_actors.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;
using namespace dsl;

/// Gives a whole tree one origin, which decides where its paths lead and whether it may name a program.
void set_origin(Node& node, const Origin& origin) {
  node.origin = origin;
  for (Node& item : node.items) set_origin(item, origin);
  for (Entry& entry : node.entries) set_origin(entry.value, origin);
}

/// The patch that applies a variation. It fixes every parameter to one value, so the result has a single
/// case.
Node patch_of(const ScenarioDocument& document, const Variation& variation) {
  const Origin origin{document.base};
  const Node nothing{.origin = origin};
  Node patch{.kind = Node::Kind::mapping, .origin = origin};
  const auto set_inside = [&](const std::string& outer, const std::string& key, Node value) {
    if (patch.find(outer) == nullptr) patch.set(outer, {.kind = Node::Kind::mapping, .origin = origin});
    patch.find(outer)->set(key, std::move(value));
  };

  for (const ParameterSpec& parameter : document.parameters) {
    const auto given = variation.set.find(parameter.name);
    Node value = parameter.values.front();
    if (given != variation.set.end()) {
      value = parse_option(parameter.name, given->second);
      set_origin(value, parameter.values.front().origin);
    }
    set_inside("params", parameter.name, only_value(std::move(value)));
  }
  if (variation.seed) patch.set("seed", scalar(std::to_string(*variation.seed), origin));
  if (variation.duration) patch.set("duration", scalar(fmt::format("{} s", *variation.duration), origin));
  if (variation.traffic_vehicles)
    set_inside("traffic", "vehicles", scalar(std::to_string(*variation.traffic_vehicles), origin));
  if (variation.traffic_walkers)
    set_inside("traffic", "walkers", scalar(std::to_string(*variation.traffic_walkers), origin));
  for (const std::string& actor : variation.without_actors) set_inside("actors", actor, nothing);
  for (const std::size_t event : variation.without_events)
    set_inside("events", std::to_string(event + 1), nothing);
  return patch;
}

std::shared_ptr<const ScenarioDocument> varied(const ScenarioDocument& document, const Variation& variation) {
  auto copy = std::make_shared<ScenarioDocument>(document);
  copy->patch(patch_of(document, variation));
  if (!variation.reference.empty()) assign_reference(*copy, variation.reference);
  return copy;
}

/// Properties of a scenario that are known only after decoding one of its cases.
struct FirstCaseFacts {
  std::shared_ptr<const Town> town;  ///< Null if the case is skipped.
  Node map;                          ///< The value of `map`, with its parameters substituted.
  std::set<std::string> integer_parameters;
  bool runs_programs = false;
  bool seed_is_parameter = false;
};

FirstCaseFacts decode_first_case(const ScenarioDocument& document) {
  const Choice first(document.parameters.size());
  const CaseInfo info = info_of(document, first);
  if (!info.skip_reason.empty()) return {};
  Instance instance = instantiate(document, first, info);
  FirstCaseFacts facts{.town = read_scenario(instance.tree, instance.context).town,
                       .map = *instance.tree.find("map"),
                       .integer_parameters = instance.context.integer_parameters,
                       .runs_programs = instance.context.runs_programs};
  const Node* seed = instance.tree.find("seed");
  if (seed != nullptr && (seed->computed || !seed->parameter.empty())) {
    facts.integer_parameters.insert(seed->parameter);
    if (seed->computed)
      facts.integer_parameters.insert(seed->computed->whole_parameters.begin(),
                                      seed->computed->whole_parameters.end());
    facts.seed_is_parameter = true;
  }
  return facts;
}

bool has_sensor_noise(const Node& node) {
  const bool reads_sensors = node.find("sensors") != nullptr && node.find("agent") != nullptr;
  return reads_sensors || node.find("noise") != nullptr || node.find("dropout") != nullptr ||
         std::ranges::any_of(node.items, has_sensor_noise) ||
         std::ranges::any_of(node.entries, has_sensor_noise, &Entry::value);
}

/// The variation that gives the free parameters their allowed values.
Variation allowed_variation(const SearchSpace& space) {
  Variation variation;
  for (std::size_t i = 0; i < space.parameters.size(); ++i) {
    const FreeParameter& free = space.parameters[i];
    const double value = space.allowed_values[i];
    if (value == (free.range ? free.range->initial : 0)) continue;
    variation.set[free.name] = free.range ? fmt::format("{} {}", value, free.range->unit)
                                          : free.choices[static_cast<std::size_t>(value)];
  }
  return variation;
}

/// The overrides that came from options or a variation and not from a file, merged into one patch.
Node unsaved_changes(const ScenarioDocument& document) {
  Node changes{.kind = Node::Kind::mapping, .origin = {document.base}};
  const std::function<void(Node&, const Node&, int)> combine = [&](Node& into, const Node& patch,
                                                                   int levels) {
    for (const Entry& entry : patch.entries) {
      Node* old = into.find(entry.key);
      const bool both_mappings = old != nullptr && !old->entries.empty() && !entry.value.entries.empty();
      levels > 0 && both_mappings ? combine(*old, entry.value, levels - 1) : into.set(entry.key, entry.value);
    }
  };
  for (std::size_t i = document.patches_in_files; i < document.patches.size(); ++i)
    combine(changes, document.patches[i], 1);
  return changes;
}

/// The value at this path of keys, for which any missing mappings are made.
Node& value_at(Node& tree, std::initializer_list<std::string> keys) {
  Node* node = &tree;
  for (const std::string& key : keys) {
    if (node->find(key) == nullptr) node->set(key, {.kind = Node::Kind::mapping, .origin = tree.origin});
    node = node->find(key);
  }
  return *node;
}

/// A scenario for `file` that extends the document's own file. `relinked` is the whole scenario for `file`.
Node as_extension(const ScenarioDocument& document, Node relinked, const fs::path& file) {
  Node saved = unsaved_changes(document);
  Node link = link_to(document.file, file, saved.origin);
  if (document.position > 0) link.text += fmt::format("#{}", document.position);
  saved.entries.insert(saved.entries.begin(), {"extends", saved.origin, std::move(link)});
  if (saved.find("params") != nullptr) saved.set("params", *relinked.find("params"));

  for (const WrittenActor& actor : actors_in(relinked)) {
    const Node* agent = actor.mapping->find("agent");
    const Node* program = agent != nullptr ? program_of(*agent) : nullptr;
    if (program == nullptr) continue;
    const bool changed = std::ranges::count(document.agents, actor.name, &AgentAssignment::actor) > 0;
    if (!changed && !program->text.starts_with('$')) continue;
    Node& change = value_at(saved, {"actors", actor.name, "agent"});
    change.set("folder", *agent->find("folder"));
    for (const char* key : {"command", "entry", "options"}) {
      if (change.find(key) != nullptr && agent->find(key) != nullptr) change.set(key, *agent->find(key));
    }
  }
  return saved;
}

/// True if `map` is a name that leads to the same town from `file`, as one on the map path does.
bool is_found_by_name(const Node& map, const Town& town, const ScenarioDocument& document,
                      const fs::path& file) try {
  return map.text.find_first_of("/\\") == std::string::npos &&
         document.towns->find(map.text, file.parent_path())->label() == town.label();
} catch (const InputError&) {
  return false;
}

}  // namespace

const std::string& ScenarioTemplate::name() const { return document_->name; }

const fs::path& ScenarioTemplate::file() const { return document_->file; }

std::size_t ScenarioTemplate::index_in_file() const {
  return std::max<std::size_t>(document_->position, 1) - 1;
}

std::string ScenarioTemplate::seat_of(const std::string& reference) const {
  const AgentAssignment assignment = reference_assignment(*document_, reference);
  return assignment.obstacle.empty() ? assignment.actor : "";
}

SearchSpace ScenarioTemplate::space() const {
  const SearchConstraints constraints(document_);
  SearchSpace space{
      .allows = [constraints](std::span<const double> values) { return constraints.allows(values); },
      .allowed_values = constraints.find_allowed_point(),
      .misfit = [constraints](std::span<const double> values) { return constraints.misfit(values); }};
  for (const ParameterSpec& parameter : document_->parameters) {
    if (!is_free(parameter)) continue;
    space.parameters.push_back({.name = parameter.name, .range = parameter.range});
    if (!parameter.range)
      std::ranges::transform(parameter.values, std::back_inserter(space.parameters.back().choices),
                             to_yaml_value);
  }
  const FirstCaseFacts facts = decode_first_case(*varied(*document_, allowed_variation(space)));
  space.seed_is_parameter = facts.seed_is_parameter;
  space.has_sensor_noise = has_sensor_noise(document_->tree);
  for (auto& [name, choices, range] : space.parameters) {
    if (range && range->step == 0 && range->min == std::floor(range->min) &&
        facts.integer_parameters.contains(name))
      range->step = 1;
  }
  if (const Node* actors = document_->tree.find("actors")) {
    std::ranges::transform(actors->entries, std::back_inserter(space.actors), &Entry::key);
    if (const auto& file = document_->openscenario)
      std::erase_if(space.actors, [&](const std::string& name) { return file->has_entity(name); });
  }
  if (const Node* events = document_->tree.find("events")) space.events = items_of(*events).size();
  return space;
}

Case ScenarioTemplate::vary(const Variation& variation) const {
  const std::shared_ptr<const ScenarioDocument> document = varied(*document_, variation);
  Case test = case_of(document, Choice(document->parameters.size()));
  test.build = [document, build = std::move(test.build)] {
    sweep(*document);  // Refuses values that break a constraint.
    return build();
  };
  return test;
}

std::string ScenarioTemplate::to_yaml(const Variation& variation, const fs::path& file) const {
  const std::shared_ptr<const ScenarioDocument> document = varied(*document_, variation);
  const FirstCaseFacts facts = decode_first_case(*document);
  if (!facts.town) throw InputError({.file = document->file}, "a skipped case cannot be saved");
  const Origin origin{document->base};

  Node saved = relinked_tree(*document, file);
  if (is_lua(*document->base) || document->openscenario || facts.runs_programs || requires_modules(saved))
    saved = as_extension(*document, std::move(saved), file);
  if (Node* params = saved.find("params"); params != nullptr && document->openscenario) {
    const Choice only(document->parameters.size());
    ParameterValues values(document->parameters, only);
    openscenario::pin_params(*document->openscenario, values, *params);
  }
  if (Node* params = saved.find("params")) make_params_portable(*params, *document, file);
  const bool names_the_map = saved.find("map") != nullptr || !facts.map.parameter.empty();
  if (const fs::path map = facts.town->label();
      names_the_map && map.is_absolute() && !is_found_by_name(facts.map, *facts.town, *document, file))
    saved.set("map", link_to(map, file, origin));
  saved.set(std::string(finding_format_key), scalar(std::to_string(finding_format), origin));
  return dsl::to_yaml(saved);
}

std::vector<ScenarioTemplate> load_templates(const fs::path& file, TownCache& towns,
                                             const LoadOptions& options) {
  LoadOptions lenient = options;
  lenient.may_skip_all = true;
  DocumentReader reader(towns, lenient);
  reader.keep_all_scenarios();
  const auto documents = reader.read(Source::of_file(file));
  reader.require_options_used();
  return {documents.begin(), documents.end()};
}

std::vector<std::string> settings_for(const fs::path& file, TownCache& towns, std::vector<std::string> set) {
  std::erase_if(set, [&](const std::string& one) {
    try {
      load_templates(file, towns, {.set = {one}});
      return false;
    } catch (const InputError&) {
      return true;
    }
  });
  return set;
}

}  // namespace roadtest
