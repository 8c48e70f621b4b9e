#include "roadtest/dsl/reference.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "roadtest/base/text.hpp"
#include "vocabulary/definitions.hpp"

namespace roadtest {
namespace {

using namespace dsl;

std::vector<std::string> as_code(std::vector<std::string> words) {
  for (std::string& word : words) word = fmt::format("`{}`", word);
  return words;
}

/// As `listed`, but with every word of a long list.
std::string listed_in_full(std::span<const std::string> words) {
  if (words.size() < 2) return listed(words);
  return fmt::format("{} or {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

std::string in_words(const Schema& schema) {
  using Kind = Schema::Kind;
  std::vector<std::string> parts;
  std::ranges::transform(schema.parts, std::back_inserter(parts), in_words);
  switch (schema.kind) {
    case Kind::text:
      return schema.name.empty() ? "text" : schema.name;
    case Kind::flag:
      return "true or false";
    case Kind::integer:
      return "whole number";
    case Kind::quantity:
      return std::string(name(schema.dimension));
    case Kind::choice:
      return listed_in_full(as_code(schema.words));
    case Kind::expression:
      return "expression";
    case Kind::function:
      return "Lua function";
    case Kind::list:
      return "list of " + parts[0];
    case Kind::dictionary:
      return "names to " + parts[0];
    case Kind::record:
      return "mapping";
    case Kind::either:
      return listed(parts);
    case Kind::named:
      return fmt::format("[{0}](#{0})", schema.name);
    case Kind::anything:
      break;
  }
  return "anything";
}

/// The fields of the first record inside a schema; empty if it holds no record.
std::span<const Field> keys_of(const Schema& schema) {
  for (const Schema& part : schema.parts) {
    if (!keys_of(part).empty()) return keys_of(part);
  }
  return schema.fields;
}

std::string row_of(const Field& field, const std::string& prefix) {
  const std::string aliases =
      field.aliases.empty() ? "" : fmt::format(" Also {}.", listed(as_code(field.aliases)));
  std::string row = fmt::format("| `{}{}` | {} | {} | {}{} |\n", prefix, field.name, in_words(field.schema),
                                field.required ? "required" : field.default_text, field.help, aliases);
  for (const Field& inner : keys_of(field.schema)) row += row_of(inner, prefix + field.name + ".");
  return row;
}

/// A Markdown table of a variant's keys. An optional key whose row is already in `earlier_rows` is only
/// listed by name.
std::string table_of(const Schema& schema, std::vector<std::string>& earlier_rows) {
  std::string rows;
  std::vector<std::string> repeated;
  for (const Field& field : keys_of(schema)) {
    if (field.name == "type") continue;
    const std::string row = row_of(field, "");
    const bool is_new = field.required || std::ranges::find(earlier_rows, row) == earlier_rows.end();
    if (is_new) {
      rows += row;
      earlier_rows.push_back(row);
    } else {
      repeated.push_back("`" + field.name + "`");
    }
  }
  std::string table = rows.empty() ? "" : "\n| Key | Form | Default | Meaning |\n|---|---|---|---|\n" + rows;
  for (const std::string& key : repeated) table += (&key == &repeated.front() ? "\nAs above: " : ", ") + key;
  return repeated.empty() ? table : table + ".\n";
}

}  // namespace

std::string language_reference() {
  std::string page =
      "# Reference\n\nEvery key of a scenario. [The language](language.md) explains quantities, parameters "
      "and "
      "expressions.\n`roadtest schema --markdown` writes this page from the tables that decode scenarios.\n";
  for (const SchemaDefinition* definition : all_definitions()) {
    std::string title = definition->name;
    title.front() = static_cast<char>(std::toupper(title.front()));
    page += fmt::format("\n## {}\n\n{}\n", title, definition->help);
    std::vector<std::string> rows;
    if (!definition->common_keys.empty()) {
      page += fmt::format("\nThese keys may stand beside any {}, or inside its mapping.\n", definition->name);
      page += table_of({.fields = definition->common_keys}, rows);
    }
    for (const Field& variant : definition->variants) {
      if (!variant.name.empty()) page += fmt::format("\n### `{}`\n\n{}\n", variant.name, variant.help);
      page += table_of(variant.schema, rows);
    }
  }
  return page;
}

}  // namespace roadtest
