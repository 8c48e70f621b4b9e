#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/dsl/template.hpp"

/// A recipe is a line of JSON from which another process makes the same case: its file, and the overrides.
namespace roadtest {

/// For cases that were loaded from files with these options.
std::vector<std::string> recipes_of(std::span<const Case> cases, const LoadOptions& options);

/// For a variation of the scenario at `position` in the file.
std::string recipe_of(const std::filesystem::path& file, std::size_t position, const Variation& variation,
                      const LoadOptions& options);

/// Makes cases from recipes, and reads each file once.
class RecipeReader {
 public:
  /// The TownCache must outlive the cases.
  RecipeReader(TownCache& towns, InputFiles files, PythonAgentFactory python_agent = {});
  ~RecipeReader();
  RecipeReader(const RecipeReader&) = delete;
  RecipeReader& operator=(const RecipeReader&) = delete;

  /// Throws InputError.
  Case read(std::string_view recipe);

 private:
  struct Shelf;

  std::unique_ptr<Shelf> shelf_;
};

}  // namespace roadtest
