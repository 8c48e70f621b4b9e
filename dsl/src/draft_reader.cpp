#include "draft_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "document/yaml.hpp"
#include "limits.hpp"
#include "lua/scene.hpp"
#include "lua/table.hpp"
#include "patch.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/scalars.hpp"
#include "vocabulary/topics.hpp"

namespace roadtest::dsl {
namespace {

namespace fs = std::filesystem;

bool holds_function(const Node& node) {
  return node.is(Node::Kind::function) || std::ranges::any_of(node.items, holds_function) ||
         std::ranges::any_of(node.entries, holds_function, &Entry::value);
}

/// A YAML file may hold several documents, and each may be a list, as a Lua file's table may.
std::vector<Node> read_yaml(const std::shared_ptr<const Source>& source) {
  std::vector<Node> scenarios;
  for (Node& document : parse_yaml(source)) {
    if (document.is(Node::Kind::list)) {
      std::ranges::move(document.items, std::back_inserter(scenarios));
    } else {
      scenarios.push_back(std::move(document));
    }
  }
  return scenarios;
}

void check_outline(const Node& scenario) {
  check_known_keys(scenario, scenario_topic().variants.front().shape.fields);
  const Node* expect = scenario.find("expect");
  if (expect == nullptr || items_of(*expect).empty()) {
    (expect != nullptr ? expect : &scenario)
        ->refuse("a test must prove something, but this has nothing under \"expect\"");
  }
}

}  // namespace

DraftReader::DraftReader(TownCache& towns, const LoadOptions& options)
    : towns_(towns), options_(std::make_shared<LoadOptions>(options)) {
  for (const std::string& text : options.set) parameters_.push_back(parse_assignment("--set", text));
  for (const std::string& text : options.agents) agents_.push_back(parse_assignment("--agent", text));
}

DraftReader::Assignment DraftReader::parse_assignment(const std::string& flag, const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos) {
    throw InputError({.file = flag}, fmt::format("expected {}, but found \"{}\"",
                                                 flag == "--set" ? "NAME=VALUE" : "ACTOR=YAML", text));
  }
  const std::string name(trimmed(text.substr(0, sign)));
  return {name, parse_option(flag + " " + name, text.substr(sign + 1))};
}

std::vector<std::shared_ptr<const Draft>> DraftReader::read(const std::shared_ptr<const Source>& source) {
  extensions_ = 0;
  std::vector<Draft> drafts = read_documents(source, 0);
  std::vector<std::shared_ptr<const Draft>> finished;
  for (Draft& draft : drafts) {
    check_outline(draft.tree);
    draft.file = source->name();
    draft.position = drafts.size() > 1 ? finished.size() + 1 : 0;
    const Node* name = draft.tree.find("name");
    draft.name = name != nullptr ? read_text(*name) : draft.file.stem().string();
    if (name == nullptr && draft.position > 0) draft.name += fmt::format(" #{}", draft.position);
    draft.parameters = read_parameters(draft.tree);
    draft.patches_in_files = draft.patches.size();
    apply_options(draft);
    finished.push_back(std::make_shared<Draft>(std::move(draft)));
  }
  return finished;
}

std::vector<Draft> DraftReader::read_documents(const std::shared_ptr<const Source>& source, int depth) {
  std::vector<Node> documents;
  if (is_lua(*source)) {
    Sandbox sandbox(source->folder(), options_->files);
    define_units(sandbox);
    documents = run_lua(sandbox, source);
    for (const fs::path& module : sandbox.modules()) helpers_.insert(fs::weakly_canonical(module));
  } else {
    documents = read_yaml(source);
  }
  if (documents.empty()) Origin{source}.refuse("this file holds no scenario");

  std::vector<Draft> drafts;
  for (Node& document : documents) {
    if (!document.is(Node::Kind::mapping)) {
      document.refuse("expected a scenario, with keys such as map and expect, but found " +
                      describe(document));
    }
    if (document.find("extends") != nullptr) {
      drafts.push_back(extend(std::move(document), depth));
      continue;
    }
    drafts.push_back({.towns = &towns_,
                      .options = options_,
                      .base = source,
                      .index_in_base = drafts.size(),
                      .has_functions = holds_function(document),
                      .tree = std::move(document)});
  }
  if (std::cmp_greater(std::ranges::count_if(drafts, &Draft::has_functions), limits::lua_scenarios)) {
    Origin{source}.refuse(
        fmt::format("too many scenarios with functions: the limit is {} in a file; sweep with params instead",
                    limits::lua_scenarios));
  }
  return drafts;
}

Draft DraftReader::extend(Node document, int depth) {
  const Node link = *document.find("extends");
  document.erase("extends");
  if (depth == limits::extends_depth || ++extensions_ > limits::extends_in_a_file) {
    link.refuse(fmt::format(
        "too many files extend one another: the limit is {} deep and {} in all; is there a circle?",
        limits::extends_depth, limits::extends_in_a_file));
  }
  if (holds_function(document))
    link.refuse("a scenario that extends another cannot add functions; use require");

  std::string file = read_path(link);
  const std::size_t mark = file.rfind('#');
  const std::optional<double> position =
      mark == std::string::npos ? std::nullopt : parse_number(file.substr(mark + 1));
  if (position) file.erase(mark);
  std::error_code ignored;
  const fs::path stored = options_->files.locate(file);
  if (!fs::is_regular_file(stored, ignored)) link.refuse("there is no file " + file);
  helpers_.insert(fs::weakly_canonical(file));

  std::vector<Draft> bases = read_documents(Source::of_file(file, stored), depth + 1);
  const double chosen = position.value_or(bases.size() == 1 ? 1 : 0);
  if (chosen < 1 || chosen > static_cast<double>(bases.size())) {
    link.refuse(fmt::format("{} holds {} scenarios; name one with #1 to #{} after it", file, bases.size(),
                            bases.size()));
  }
  Draft draft = std::move(bases[static_cast<std::size_t>(chosen) - 1]);
  draft.patch(std::move(document));
  return draft;
}

void DraftReader::apply_options(Draft& draft) {
  for (Assignment& given : parameters_) {
    const auto declared = std::ranges::find(draft.parameters, given.name, &ParameterSpec::name);
    for (const ParameterSpec& parameter : draft.parameters) given.alternatives.insert(parameter.name);
    if (declared == draft.parameters.end()) continue;
    given.used = true;
    check_replacement(*declared, given.value);
    draft.patch(mapping_of("params", mapping_of(given.name, given.value)));
  }
  for (Assignment& given : agents_) {
    const Node* actors = draft.tree.find("actors");
    if (actors == nullptr) continue;
    for (const Entry& actor : actors->entries) given.alternatives.insert(actor.key);
    if (actors->find(given.name) == nullptr) continue;
    given.used = true;
    draft.patch(mapping_of("actors", mapping_of(given.name, mapping_of("agent", given.value))));
  }
  if (options_->seed)
    draft.patch(mapping_of("seed", parse_option("--seed", std::to_string(*options_->seed))));
}

void DraftReader::require_options_used() const {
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
  require_used(agents_, "an actor");
}

bool DraftReader::is_helper(const fs::path& file) const {
  return helpers_.contains(fs::weakly_canonical(file));
}

}  // namespace roadtest::dsl
