#pragma once

#include <span>
#include <string>
#include <vector>

#include "document/quantity.hpp"

namespace roadtest::dsl {

struct Field;

/// What may be written for a value. The schema and the reference page are drawn from it.
struct Schema {
  enum class Kind {
    anything,
    text,
    flag,
    whole,
    quantity,  ///< Of `dimension`.
    choice,    ///< One of `words`.
    expression,
    function,
    list,        ///< Of `parts[0]`.
    dictionary,  ///< From any names to `parts[0]`.
    record,      ///< With `fields`.
    either,      ///< One of `parts`.
    named,       ///< The SchemaDefinition called `name`.
  };

  Kind kind = Kind::anything;
  Dimension dimension = Dimension::number;
  std::string name{};
  std::vector<std::string> words{};
  std::vector<Schema> parts{};
  std::vector<Field> fields;
};

/// One key of a record.
struct Field {
  std::string name;
  Schema schema;
  std::string help;
  bool required = false;
  std::string initial{};  ///< Its default, as it would be written; empty when there is none to show.
  std::vector<std::string> aliases{};
};

/// A part of the language that others refer to by name.
struct SchemaDefinition {
  enum class Kind {
    plain,  ///< It has one shape.
    keyed,  ///< A mapping whose only key names one of the variants.
    typed,  ///< A record whose `type` names one of them.
  };

  std::string name;
  std::string help;
  Kind kind = Kind::plain;
  std::vector<Field> variants;  ///< Of a plain topic, the forms that it may take.
};

inline Schema named(std::string definition) {
  return {.kind = Schema::Kind::named, .name = std::move(definition)};
}
inline Schema either(std::vector<Schema> parts) {
  return {.kind = Schema::Kind::either, .parts = std::move(parts)};
}

/// The entry of a mapping for this field, under any of its names.
const Entry* find_entry(const Node& mapping, const Field& field);

/// Refuses a key that is not one of the fields, and one that is given under two names.
void check_known_keys(const Node& mapping, std::span<const Field> fields);

/// The same, and refuses a mapping that lacks a required one.
void check_keys(const Node& mapping, std::span<const Field> fields);

}  // namespace roadtest::dsl
