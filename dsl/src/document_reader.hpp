#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "scenario_document.hpp"

namespace roadtest::dsl {

/// Reads scenario files into Documents, and applies the command line's changes to them.
class DocumentReader {
 public:
  /// Throws InputError for an option that is malformed.
  DocumentReader(TownCache& towns, const LoadOptions& options);

  /// Throws InputError.
  std::vector<std::shared_ptr<const ScenarioDocument>> read(const std::shared_ptr<const Source>& source);
  /// Reads scenarios that are trees already, as if `source` held them. Throws InputError.
  std::vector<std::shared_ptr<const ScenarioDocument>> read(const std::shared_ptr<const Source>& source,
                                                            std::vector<Node> trees);

  /// Throws InputError for a `set` or an `agents` entry that no scenario so far has had a use for.
  void require_options_used() const;

  /// Whether a scenario so far has required or extended this file.
  bool is_helper(const std::filesystem::path& file) const;

 private:
  /// `NAME=VALUE`.
  struct Assignment {
    std::string name;
    Node value;
    bool used = false;
    std::set<std::string> alternatives{};  ///< The names that scenarios had instead.
  };

  static Assignment parse_assignment(const std::string& flag, const std::string& text);
  std::vector<Node> read_trees(const std::shared_ptr<const Source>& source);
  std::vector<ScenarioDocument> read_documents(const std::shared_ptr<const Source>& source,
                                               std::vector<Node> trees, int depth);
  ScenarioDocument extend(Node tree, int depth);
  void apply_options(ScenarioDocument& document);

  TownCache& towns_;
  std::shared_ptr<const LoadOptions> options_;
  std::vector<Assignment> parameters_;
  std::vector<Assignment> agents_;
  std::set<std::filesystem::path> helpers_;
  std::size_t extensions_ = 0;  ///< Of the file being read.
};

}  // namespace roadtest::dsl
