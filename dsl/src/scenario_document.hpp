#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "document/node.hpp"
#include "parameters.hpp"
#include "vocabulary/context.hpp"

namespace roadtest::dsl {

/// One scenario as it is written, with what `extends` and the command line change in it, but with its
/// parameters still open.
struct ScenarioDocument {
  TownCache* towns = nullptr;
  std::shared_ptr<const LoadOptions> options;
  std::string name;
  std::filesystem::path file;
  std::size_t position = 0;  ///< Among the file's scenarios, from 1; 0 when it is the only one.

  /// The file that holds its body: `file`, or the one that this extends in the end.
  std::shared_ptr<const Source> base{};
  std::size_t index_in_base = 0;
  bool has_functions = false;        ///< Each case must then run `base` again, in a Lua state of its own.
  std::vector<Node> patches{};       ///< What has changed since, in order.
  std::size_t patches_in_files = 0;  ///< The rest come from the command line, or from a Variation.

  Node tree{};  ///< With the patches applied.
  std::vector<ParameterSpec> parameters{};

  void patch(Node changes);
};

/// A case's document, with its parameters' values in place, and the context to decode it in.
struct Instance {
  Node tree;
  Context context;
};

CaseInfo info_of(const ScenarioDocument& document, const Choice& choice);
/// `info` must outlive it.
Instance instantiate(const ScenarioDocument& document, const Choice& choice, const CaseInfo& info);
Case case_of(const std::shared_ptr<const ScenarioDocument>& document, const Choice& choice);

}  // namespace roadtest::dsl
