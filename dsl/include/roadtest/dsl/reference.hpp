#pragma once

#include <string>

/// The language, described from the same tables that decode it.
namespace roadtest {

/// A JSON Schema (draft 7) for scenario files.
std::string json_schema();

/// Every key, with its form, its default and its meaning, in Markdown.
std::string language_reference();

}  // namespace roadtest
