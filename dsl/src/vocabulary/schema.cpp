#include "vocabulary/schema.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"

namespace roadtest::dsl {
namespace {

bool has_name(const Field& field, std::string_view key) {
  return field.name == key || std::ranges::find(field.aliases, key) != field.aliases.end();
}

/// Reports an unknown key. Between braces YAML starts a new key at every comma, so `1,5` and `f(a, b)` get
/// hints.
[[noreturn]] void refuse_unknown(const Entry& entry, std::span<const Field> fields) {
  const std::string& key = entry.key;
  if (entry.value.is(Node::Kind::null) && !key.empty()) {
    if (std::isdigit(static_cast<unsigned char>(key.front())) != 0) {
      entry.origin.refuse(
          fmt::format("the comma before \"{:.60}\" ends the value; write decimals with a point", key));
    }
    if (key.find(')') != std::string::npos) {
      entry.origin.refuse(
          fmt::format("the comma before \"{:.60}\" ends the value; put the expression in quotes", key));
    }
    if (key.find(':') != std::string::npos) {
      entry.origin.refuse(fmt::format("\"{:.60}\" needs a space after its colon", key));
    }
  }
  std::vector<std::string> known;
  std::ranges::transform(fields, std::back_inserter(known), &Field::name);
  entry.origin.refuse(fmt::format("unknown key \"{:.60}\"{}", key, suggestion(key, known)));
}

}  // namespace

Schema named(std::string_view definition) {
  return {.kind = Schema::Kind::named, .name = std::string(definition)};
}

Schema either(const Schema& first, const Schema& second) {
  return {.kind = Schema::Kind::either, .parts = {first, second}};
}

Schema list_schema(const Schema& item) { return {.kind = Schema::Kind::list, .parts = {item}}; }

Field make_field(std::string_view name, const Schema& schema, std::string_view help) {
  return {std::string(name), schema, std::string(help)};
}

const Entry* find_entry(const Node& mapping, const Field& field) {
  const auto found =
      std::ranges::find_if(mapping.entries, [&](const Entry& entry) { return has_name(field, entry.key); });
  return found == mapping.entries.end() ? nullptr : &*found;
}

void check_known_keys(const Node& mapping, std::span<const Field> fields) {
  for (const Entry& entry : entries_of(mapping)) {
    const auto field =
        std::ranges::find_if(fields, [&](const Field& one) { return has_name(one, entry.key); });
    if (field == fields.end()) refuse_unknown(entry, fields);
    if (const Entry* first = find_entry(mapping, *field); first != &entry) {
      entry.origin.refuse(
          fmt::format(R"("{}" is another name for "{}"; give one of them)", entry.key, first->key));
    }
  }
}

void check_keys(const Node& mapping, std::span<const Field> fields) {
  check_known_keys(mapping, fields);
  for (const Field& field : fields) {
    if (field.required && find_entry(mapping, field) == nullptr) {
      mapping.refuse(fmt::format("the key \"{}\" is missing", field.name));
    }
  }
}

}  // namespace roadtest::dsl
