#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lua/sandbox.hpp"
#include "lua/scope.hpp"

namespace roadtest::dsl {

/// Finds the source of a Lua function. Lua tells only the line on which a function starts, and several may
/// share one. So this makes a copy of each file with a line break before every `function`, and identifies the
/// functions that those copies define. No run executes a copy.
class FunctionIndex {
 public:
  explicit FunctionIndex(std::span<const std::shared_ptr<const SyntaxTree>> files);

  const std::shared_ptr<const Source>& copy_of(const Source& file) const {
    return files_.at(file.name()).copy;
  }

  /// The source of the function with the key `reference` in the registry of a sandbox that ran the copies.
  Definition definition_of(const Sandbox& sandbox, int reference) const;

 private:
  struct File {
    std::shared_ptr<const SyntaxTree> tree;
    std::shared_ptr<const Source> copy{};
    std::map<int, const Syntax*> functions{};  ///< By their line in the copy.
  };

  std::map<std::string, File> files_;  ///< By name.
};

}  // namespace roadtest::dsl
