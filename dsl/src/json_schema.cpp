#include <nlohmann/json.hpp>

#include "roadtest/base/text.hpp"
#include "roadtest/dsl/reference.hpp"
#include "vocabulary/definitions.hpp"

namespace roadtest {
namespace {

using namespace dsl;
using Json = nlohmann::ordered_json;

Json reference_to(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json of_type(const Json& type) { return {{"type", type}}; }
Json any_of(const Json& options) { return {{"anyOf", options}}; }

/// A pattern that matches any of the words, ignoring case. JSON Schema's patterns have no flag for that.
std::string in_any_case(const std::vector<std::string>& words) {
  std::string pattern;
  for (const std::string& word : words) {
    pattern += pattern.empty() ? "^(" : "|";
    for (const char letter : lower_case(word))
      pattern += letter == '_' ? std::string("_")
                               : std::string{'[', letter, static_cast<char>(std::toupper(letter)), ']'};
  }
  return pattern + ")$";
}

Json json_schema_of(const Schema& schema);

Json json_schema_of(const Field& field) {
  Json json = any_of(Json::array({json_schema_of(field.schema), reference_to("parameter")}));
  json["description"] =
      field.default_text.empty() ? field.help : field.help + " Default: " + field.default_text + ".";
  return json;
}

/// The JSON Schema of a record. If no key is required, null is also accepted, as an empty record.
Json json_schema_of_record(const std::vector<Field>& fields) {
  Json json = of_type("object");
  for (const Field& field : fields) {
    json["properties"][field.name] = json_schema_of(field);
    for (const std::string& alias : field.aliases) json["properties"][alias] = json_schema_of(field);
    if (field.required && field.aliases.empty()) json["required"].push_back(field.name);
  }
  if (!json.contains("required")) json["type"] = {"object", "null"};
  json["additionalProperties"] = false;
  return json;
}

Json json_schema_of(const Schema& schema) {
  using Kind = Schema::Kind;
  Json parts = Json::array();
  for (const Schema& part : schema.parts) parts.push_back(json_schema_of(part));
  switch (schema.kind) {
    case Kind::text:
      return of_type({"string", "number"});
    case Kind::flag:
      return any_of(Json::array(
          {of_type("boolean"),
           {{"type", "string"}, {"pattern", in_any_case({"true", "false", "yes", "no", "on", "off"})}}}));
    case Kind::integer:
      return {{"type", {"integer", "string"}}, {"pattern", "^[-+]?[0-9]+$"}};
    case Kind::quantity:
      return reference_to(schema.dimension == Dimension::speed ? "speed" : "quantity");
    case Kind::choice:
      return any_of(Json::array(
          {{{"enum", schema.words}}, {{"type", "string"}, {"pattern", in_any_case(schema.words)}}}));
    case Kind::expression:
      return of_type({"string", "boolean", "number"});
    case Kind::function:
      return false;
    case Kind::list: {
      const Json item = any_of(Json::array({parts[0], reference_to("parameter")}));
      return any_of(Json::array({{{"type", {"array", "null"}}, {"items", item}}, parts[0]}));
    }
    case Kind::dictionary:
      return {{"type", {"object", "null"}},
              {"additionalProperties", any_of(Json::array({parts[0], reference_to("parameter")}))}};
    case Kind::record:
      return json_schema_of_record(schema.fields);
    case Kind::either:
      return any_of(parts);
    case Kind::named:
      return reference_to(schema.name);
    case Kind::anything:
      break;
  }
  return true;
}

void add_to_records(Schema& schema, const std::vector<Field>& fields) {
  if (schema.kind == Schema::Kind::record)
    schema.fields.insert(schema.fields.end(), fields.begin(), fields.end());
  for (Schema& part : schema.parts) add_to_records(part, fields);
}

/// The JSON Schema of a mapping that has the key of exactly one variant, and any of the common keys.
Json json_schema_of_keyed(const SchemaDefinition& definition) {
  std::vector<Field> fields = definition.variants;
  for (Field& variant : fields) add_to_records(variant.schema, definition.common_keys);
  fields.insert(fields.end(), definition.common_keys.begin(), definition.common_keys.end());
  Json json = json_schema_of_record(fields);
  json["type"] = "object";
  if (definition.common_keys.empty()) {
    json["minProperties"] = json["maxProperties"] = 1;
    return json;
  }
  for (const Field& variant : definition.variants)
    json["oneOf"].push_back({{"required", Json::array({variant.name})}});
  return json;
}

Json json_schema_of(const SchemaDefinition& definition) {
  Json json;
  if (definition.kind == SchemaDefinition::Kind::keyed) {
    json = json_schema_of_keyed(definition);
  } else {
    for (const Field& variant : definition.variants) {
      json["anyOf"].push_back(json_schema_of(variant.schema));
      if (definition.kind == SchemaDefinition::Kind::typed)
        json["anyOf"].push_back({{"const", variant.name}, {"description", variant.help}});
    }
  }
  json["description"] = definition.help;
  return json;
}

/// The JSON Schema of a scenario with `extends`, in which every other key is optional and may be partial.
Json extension_schema() {
  Json json{{"type", "object"}, {"required", {"extends"}}, {"additionalProperties", false}};
  for (const Field& field : scenario_definition().variants.front().schema.fields)
    json["properties"][field.name] = {{"description", field.help}};
  return json;
}

}  // namespace

std::string json_schema() {
  const std::string number = R"(^\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*)";
  Json definitions{
      {"parameter", {{"type", "string"}, {"pattern", R"(^\$([A-Za-z_][A-Za-z0-9_]*|\([\s\S]*\)\s*)$)"}}},
      {"quantity", {{"type", {"number", "string"}}, {"pattern", number + "[^,]*$"}}},
      {"speed",
       any_of(Json::array({{{"const", 0}}, {{"type", "string"}, {"pattern", number + "[kKmM][^,]*$"}}}))},
      {"extension", extension_schema()},
  };
  for (const SchemaDefinition* definition : all_definitions())
    definitions[definition->name] = json_schema_of(*definition);
  const Json one = any_of(Json::array({reference_to("scenario"), reference_to("extension")}));
  const Json json{
      {"$schema", "http://json-schema.org/draft-07/schema#"},
      {"title", "roadtest scenario"},
      {"anyOf", Json::array({one, {{"type", "array"}, {"items", one}}})},
      {"definitions", definitions},
  };
  return json.dump(2) + "\n";
}

}  // namespace roadtest
