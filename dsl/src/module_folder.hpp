#pragma once

#include <filesystem>

#include "scenario_document.hpp"

/// Where `require` looks for Lua modules, when a scenario's expressions come from several files.
namespace roadtest::dsl {

/// True if one of the scenario's expressions calls `require`.
bool requires_modules(const Node& scenario);

/// The folder of the file whose code calls `require`. `instance` is one case of the document. A run has one
/// Lua state, so this throws InputError if files in two folders do.
std::filesystem::path module_folder_of(const Node& instance, const ScenarioDocument& document);

}  // namespace roadtest::dsl
