#include "draft.hpp"

#include <fmt/core.h>

#include "lua/scene.hpp"
#include "lua/table.hpp"
#include "patch.hpp"
#include "vocabulary/scalars.hpp"
#include "vocabulary/topics.hpp"

namespace roadtest::dsl {

void Draft::patch(Node changes) {
  apply_patch(tree, changes);
  patches.push_back(std::move(changes));
  parameters = read_parameters(tree);
}

CaseInfo info_of(const Draft& draft, const Choice& choice) {
  CaseInfo info{
      .scenario = draft.name, .file = draft.file, .parameters = values_of(draft.parameters, choice)};
  std::string swept;
  for (const Parameter& parameter : info.parameters) {
    if (parameter.swept)
      swept += fmt::format("{}{}={}", swept.empty() ? "" : ", ", parameter.name, parameter.text);
  }
  info.name = swept.empty() ? draft.name : fmt::format("{} ({})", draft.name, swept);

  if (const Node* tags = draft.tree.find("tags")) {
    for (const Node& tag : items_of(*tags)) info.tags.push_back(read_text(tag));
  }
  if (const Node* written = draft.tree.find("seed")) {
    Node seed = *written;
    substitute(seed, draft.parameters, choice);
    info.seed = read_seed(seed);
  }
  return info;
}

Instance instantiate(const Draft& draft, const Choice& choice, const CaseInfo& info) {
  Instance instance{.context = {*draft.towns, *draft.options, info, draft.base->folder()}};
  Node& tree = instance.tree;
  if (draft.has_functions) {
    auto& sandbox = instance.context.sandbox =
        std::make_shared<Sandbox>(draft.base->folder(), draft.options->files);
    define_units(*sandbox);
    tree = std::move(run_lua(*sandbox, draft.base, draft.index_in_base).front());
    for (const Node& patch : draft.patches) apply_patch(tree, patch);
    tree.erase("params");
  } else {
    // A long sweep's values are not copied for each of its cases.
    tree = {.kind = Node::Kind::mapping, .origin = draft.tree.origin};
    std::ranges::copy_if(draft.tree.entries, std::back_inserter(tree.entries),
                         [](const Entry& entry) { return entry.key != "params"; });
  }
  substitute(tree, draft.parameters, choice);
  return instance;
}

Case case_of(const std::shared_ptr<const Draft>& draft, const Choice& choice) {
  return {info_of(*draft, choice), [draft, choice] {
            const CaseInfo info = info_of(*draft, choice);
            Instance instance = instantiate(*draft, choice, info);
            return read_scenario(instance.tree, instance.context);
          }};
}

}  // namespace roadtest::dsl
