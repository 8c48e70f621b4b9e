#include "document_reader.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include <fmt/core.h>

#include "document/yaml.hpp"
#include "finding_format.hpp"
#include "limits.hpp"
#include "lua/table.hpp"
#include "openscenario/decode.hpp"
#include "patch.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/secrets.hpp"
#include "site_sweep.hpp"
#include "unseen_keys.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"
#include "vocabulary/site.hpp"
#include "written_actors.hpp"

namespace roadtest::dsl {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> telling_keys{"map", "actors", "expect"};

bool holds_function(const Node& node) {
  return node.is(Node::Kind::function) || std::ranges::any_of(node.items, holds_function) ||
         std::ranges::any_of(node.entries, holds_function, &Entry::value);
}

/// The scenarios of a YAML file. Each of its YAML documents is one scenario or a list of them.
std::vector<Node> read_yaml(const std::shared_ptr<const Source>& source) {
  std::vector<Node> scenarios;
  for (Node& tree : parse_yaml(source)) {
    if (tree.is(Node::Kind::list)) {
      std::ranges::move(tree.items, std::back_inserter(scenarios));
    } else {
      scenarios.push_back(std::move(tree));
    }
  }
  return scenarios;
}

void check_outline(const Node& scenario, const LoadOptions& options) {
  check_known_keys(scenario, scenario_definition().variants.front().schema.fields);
  const Node* expect = scenario.find("expect");
  if (options.needs_expectations && (expect == nullptr || items_of(*expect).empty())) {
    (expect != nullptr ? expect : &scenario)
        ->refuse("a test must prove something, but this scenario has nothing under \"expect\"");
  }
}

/// True if a value has a key that only a scenario would have, or no key that a scenario could not have.
bool resembles_scenario(const Node& tree) {
  const std::vector<Field>& fields = scenario_definition().variants.front().schema.fields;
  const auto is_known = [&](const Entry& entry) {
    return std::ranges::find(fields, entry.key, &Field::name) != fields.end();
  };
  const auto is_present = [&](std::string_view key) { return tree.find(key) != nullptr; };
  return tree.is(Node::Kind::mapping) &&
         (std::ranges::any_of(telling_keys, is_present) || std::ranges::all_of(tree.entries, is_known));
}

/// True if a text that cannot be parsed has a line whose first key is one that only a scenario would have.
bool resembles_scenario(const Source& source) {
  const char sign = is_lua(source) ? '=' : ':';
  std::istringstream lines(source.text());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end = line.find(sign);
    if (end == std::string::npos) continue;
    const std::string_view before = trimmed(std::string_view(line).substr(0, end));
    const std::string_view key = before.substr(before.find_last_of(" \t{") + 1);
    if (std::ranges::find(telling_keys, key) != telling_keys.end()) return true;
  }
  return false;
}

/// What an OpenSCENARIO file is warned of shows only when a case is decoded, so this decodes its first.
void warn_of_openscenario(const ScenarioDocument& document) try {
  if (!document.openscenario || !document.options->on_warning) return;
  const Choice first(document.parameters.size());
  const CaseInfo info = info_of(document, first);
  if (!info.skip_reason.empty()) return;
  Instance instance = instantiate(document, first, info);
  instance.context.gives_warnings = true;
  read_scenario(instance.tree, instance.context);
} catch (const InputError&) {
  return;  // Building the case reports it.
}

}  // namespace

DocumentReader::DocumentReader(TownCache& towns, const LoadOptions& options)
    : towns_(towns),
      options_(std::make_shared<LoadOptions>(options)),
      library_(std::make_shared<openscenario::Library>(options.files)) {
  for (const std::string& text : options.set) parameters_.push_back(parse_assignment("--set", text));
  for (const std::string& text : options.agents) agents_.push_back(parse_assignment("--agent", text));
}

void DocumentReader::keep_only_stated_speeds() {
  for (Assignment& given : agents_) given.value = without_implied_speed(given.value);
}

DocumentReader::Assignment DocumentReader::parse_assignment(const std::string& flag,
                                                            const std::string& text) {
  const bool is_agent = flag == "--agent";
  const std::size_t sign = text.find_first_of("={");
  if (sign == std::string::npos || text[sign] != '=') {
    throw InputError({.file = flag},
                     fmt::format("expected {}, but found \"{}\"", is_agent ? "ACTOR=YAML" : "NAME=VALUE",
                                 is_agent ? agent_without_secrets(text) : text));
  }
  const std::string name(trimmed(text.substr(0, sign)));
  const std::string value = text.substr(sign + 1);
  return {name, parse_option(flag + " " + name, value, is_agent && agent_has_secrets(value))};
}

std::vector<std::shared_ptr<const ScenarioDocument>> DocumentReader::read(
    const std::shared_ptr<const Source>& source) {
  if (openscenario::is_openscenario(source->name())) return finish(*source, {read_openscenario(source)});
  return read(source, read_trees(source));
}

std::vector<std::shared_ptr<const ScenarioDocument>> DocumentReader::read(
    const std::shared_ptr<const Source>& source, ScenarioTrees scenarios) {
  extensions_ = 0;
  return finish(*source, read_documents(source, std::move(scenarios), 0));
}

std::vector<std::shared_ptr<const ScenarioDocument>> DocumentReader::finish(
    const Source& source, std::vector<ScenarioDocument> documents) {
  std::vector<std::shared_ptr<const ScenarioDocument>> finished;
  std::size_t position = 0;
  for (ScenarioDocument& document : documents) {
    check_outline(document.tree, *options_);
    if (document.tree.find("expect") == nullptr)
      document.tree.set("expect", {.origin = document.tree.origin});
    document.file = source.name();
    document.position = documents.size() > 1 ? ++position : 0;
    const Node* name = document.tree.find("name");
    document.name = name != nullptr ? unescaped(read_text(*name)) : document.file.stem().string();
    if (name == nullptr && document.position > 0) document.name += fmt::format(" #{}", document.position);
    document.update_parameters();
    warn_of_unused_parameters(document.tree, document.parameters, document.lua_file.get(), *options_);
    document.patches_in_files = document.patches.size();
    apply_options(document);
    if (chooses_sites_) choose_sites(document);
    if (lacks_given_site(document) && !keeps_all_) continue;
    warn_of_openscenario(document);
    warn_of_unseen_keys(document);
    finished.push_back(std::make_shared<ScenarioDocument>(std::move(document)));
  }
  return finished;
}

ScenarioTrees DocumentReader::read_trees(const std::shared_ptr<const Source>& source) {
  ScenarioTrees scenarios =
      is_lua(*source) ? read_lua(source, options_->files) : ScenarioTrees{read_yaml(source)};
  if (scenarios.lua_file) {
    for (const auto& [path, text] : scenarios.lua_file->modules) helpers_.insert(fs::weakly_canonical(path));
  }
  if (scenarios.trees.empty()) Origin{source}.refuse("this file holds no scenario");
  return scenarios;
}

ScenarioTrees DocumentReader::read_base(const std::shared_ptr<const Source>& base, const Node& link) {
  try {
    ScenarioTrees scenarios = read_trees(base);
    if (std::ranges::any_of(scenarios.trees, [](const Node& tree) { return resembles_scenario(tree); }))
      return scenarios;
  } catch (const InputError&) {
    if (resembles_scenario(*base)) throw;
  }
  link.refuse(fmt::format("{0} is not a scenario; `roadtest check {0}` shows why", base->name()));
}

std::vector<ScenarioDocument> DocumentReader::read_documents(const std::shared_ptr<const Source>& source,
                                                             ScenarioTrees scenarios, int depth) {
  std::vector<ScenarioDocument> documents;
  for (Node& tree : scenarios.trees) {
    if (!tree.is(Node::Kind::mapping)) {
      tree.refuse("expected a scenario, with keys such as map and expect, but found " + describe(tree));
    }
    const bool is_old_finding = take_finding_format(tree);
    if (const Node* link = tree.find("extends")) {
      if (holds_function(tree))
        link->refuse("a scenario that extends another cannot add functions; use require");
      ScenarioDocument& base = documents.emplace_back(read_extended(*link, depth));
      tree.erase("extends");
      if (is_old_finding) migrate_finding(tree, base);
      base.patch(std::move(tree));
      continue;
    }
    if (is_old_finding) keep_carla_physics(tree);
    documents.push_back({.towns = &towns_,
                         .options = options_,
                         .base = source,
                         .index_in_base = documents.size(),
                         .lua_file = holds_function(tree) ? scenarios.lua_file : nullptr,
                         .tree = std::move(tree)});
  }
  const auto has_functions = [](const ScenarioDocument& document) { return document.lua_file != nullptr; };
  if (std::cmp_greater(std::ranges::count_if(documents, has_functions), limits::lua_scenarios)) {
    Origin{source}.refuse(
        fmt::format("too many scenarios with functions: the limit is {} in a file; sweep with params instead",
                    limits::lua_scenarios));
  }
  return documents;
}

ScenarioDocument DocumentReader::read_openscenario(const std::shared_ptr<const Source>& source) {
  const std::shared_ptr<const openscenario::File> file = openscenario::read_file(source, library_);
  return {.towns = &towns_,
          .options = options_,
          .base = source,
          .openscenario = file,
          .tree = openscenario::tree_of(*file)};
}

ScenarioDocument DocumentReader::read_extended(const Node& link, int depth) {
  if (depth == limits::extends_depth || ++extensions_ > limits::extends_in_a_file) {
    link.refuse(fmt::format(
        "too many files extend one another: the limit is {} deep and {} in all; is there a circle?",
        limits::extends_depth, limits::extends_in_a_file));
  }

  std::string file = read_path(link);
  const std::size_t mark = file.rfind('#');
  const std::optional<double> position =
      mark == std::string::npos ? std::nullopt : parse_number(file.substr(mark + 1));
  if (position) file.erase(mark);
  std::error_code ignored;
  const fs::path stored = options_->files.locate(file);
  if (!fs::is_regular_file(stored, ignored)) link.refuse("there is no file " + file);
  helpers_.insert(fs::weakly_canonical(file));

  const std::shared_ptr<const Source> base = Source::of_file(file, stored);
  std::vector<ScenarioDocument> bases = openscenario::is_openscenario(file)
                                            ? std::vector{read_openscenario(base)}
                                            : read_documents(base, read_base(base, link), depth + 1);
  const double chosen = position.value_or(bases.size() == 1 ? 1 : 0);
  if (chosen < 1 || chosen > static_cast<double>(bases.size())) {
    link.refuse(fmt::format("{} holds {} scenarios; name one with #1 to #{} after it", file, bases.size(),
                            bases.size()));
  }
  return std::move(bases[static_cast<std::size_t>(chosen) - 1]);
}

void DocumentReader::apply_options(ScenarioDocument& document) {
  for (Assignment& given : parameters_) {
    const auto declared = std::ranges::find(document.parameters, given.name, &ParameterSpec::name);
    for (const ParameterSpec& parameter : document.parameters) given.alternatives.insert(parameter.name);
    if (declared == document.parameters.end()) continue;
    given.used = true;
    if (declared->is_site && is_site_filter(given.value)) {
      document.patch(mapping_of("site", given.value));
      continue;
    }
    check_replacement(*declared, given.value);
    document.patch(mapping_of("params", mapping_of(given.name, given.value)));
  }
  for (Assignment& given : agents_) {
    std::ranges::copy(actor_names_in(document.tree),
                      std::inserter(given.alternatives, given.alternatives.end()));
    given.used |= assign_agent(document.agents, given.name, given.value, document.tree, options_->files,
                               document.openscenario ? document.openscenario->ego : "");
  }
  for (const AgentAssignment& agent : document.agents) {
    if (agent.obstacle.empty())
      document.patch(mapping_of("actors", mapping_of(agent.actor, mapping_of("agent", agent.change))));
  }
  if (options_->seed)
    document.patch(mapping_of("seed", parse_option("--seed", std::to_string(*options_->seed))));
}

bool DocumentReader::lacks_given_site(const ScenarioDocument& document) {
  const auto names_sites = [](const Assignment& given) {
    return given.name == site_parameter && !is_site_filter(given.value);
  };
  if (!document.checks_sites || std::ranges::none_of(parameters_, names_sites)) return false;
  has_given_site_ = has_given_site_ || !document.lacks_named_sites;
  if (document.lacks_named_sites && !first_lack_of_site_) first_lack_of_site_ = document.site_error;
  return document.lacks_named_sites;
}

void DocumentReader::require_options_used() const {
  if (first_lack_of_site_ && !has_given_site_) throw InputError(*first_lack_of_site_);
  const auto require_used = [](const std::vector<Assignment>& assignments, std::string_view thing) {
    for (const Assignment& given : assignments) {
      if (given.used) continue;
      const std::vector<std::string> known(given.alternatives.begin(), given.alternatives.end());
      Origin{given.value.origin.source}.refuse(
          fmt::format("no scenario has {} \"{}\"{}", thing, given.name,
                      known.empty() ? "" : suggestion(given.name, known)));
    }
  };
  require_used(parameters_, "a parameter");
  if (!options_->may_skip_all) require_used(agents_, "an actor");
}

bool DocumentReader::is_helper(const fs::path& file) const {
  return helpers_.contains(fs::weakly_canonical(file));
}

}  // namespace roadtest::dsl
