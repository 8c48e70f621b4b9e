#include <nlohmann/json.hpp>

#include "roadtest/dsl/reference.hpp"
#include "vocabulary/topics.hpp"

namespace roadtest {
namespace {

using namespace dsl;
using Json = nlohmann::ordered_json;

Json reference_to(const std::string& definition) { return {{"$ref", "#/definitions/" + definition}}; }
Json of_type(const Json& type) { return {{"type", type}}; }
Json any_of(const Json& options) { return {{"anyOf", options}}; }

/// Letters in either case, since JSON Schema's patterns have no flag for that.
std::string in_any_case(const std::vector<std::string>& words) {
  std::string pattern;
  for (const std::string& word : words) {
    pattern += pattern.empty() ? "^(" : "|";
    for (const char letter : word)
      pattern += letter == '_' ? std::string("_")
                               : std::string{'[', letter, static_cast<char>(std::toupper(letter)), ']'};
  }
  return pattern + ")$";
}

Json schema_of(const Shape& shape);

Json schema_of(const Field& field) {
  Json schema = any_of(Json::array({schema_of(field.shape), reference_to("parameter")}));
  schema["description"] =
      field.initial.empty() ? field.help : field.help + " Default: " + field.initial + ".";
  return schema;
}

/// Nothing at all stands for a record with no keys.
Json record_schema(const std::vector<Field>& fields) {
  Json schema = of_type("object");
  for (const Field& field : fields) {
    schema["properties"][field.name] = schema_of(field);
    for (const std::string& alias : field.aliases) schema["properties"][alias] = schema_of(field);
    if (field.required && field.aliases.empty()) schema["required"].push_back(field.name);
  }
  if (!schema.contains("required")) schema["type"] = {"object", "null"};
  schema["additionalProperties"] = false;
  return schema;
}

Json schema_of(const Shape& shape) {
  using Kind = Shape::Kind;
  Json parts = Json::array();
  for (const Shape& part : shape.parts) parts.push_back(schema_of(part));
  switch (shape.kind) {
    case Kind::text:
      return of_type({"string", "number"});
    case Kind::flag:
      return any_of(Json::array(
          {of_type("boolean"),
           {{"type", "string"}, {"pattern", in_any_case({"true", "false", "yes", "no", "on", "off"})}}}));
    case Kind::whole:
      return {{"type", {"integer", "string"}}, {"pattern", "^[-+]?[0-9]+$"}};
    case Kind::quantity:
      return reference_to(shape.dimension == Dimension::speed ? "speed" : "quantity");
    case Kind::choice:
      return any_of(Json::array(
          {{{"enum", shape.words}}, {{"type", "string"}, {"pattern", in_any_case(shape.words)}}}));
    case Kind::expression:
      return of_type({"string", "boolean", "number"});
    case Kind::function:
      return false;
    case Kind::list: {
      const Json item = any_of(Json::array({parts[0], reference_to("parameter")}));
      return any_of(Json::array({{{"type", {"array", "null"}}, {"items", item}}, parts[0]}));
    }
    case Kind::dictionary:
      return {{"type", {"object", "null"}}, {"additionalProperties", parts[0]}};
    case Kind::record:
      return record_schema(shape.fields);
    case Kind::either:
      return any_of(parts);
    case Kind::named:
      return reference_to(shape.name);
    case Kind::anything:
      break;
  }
  return true;
}

Json schema_of(const Topic& topic) {
  Json schema;
  if (topic.kind == Topic::Kind::keyed) {
    schema = record_schema(topic.variants);
    schema["type"] = "object";
    schema["minProperties"] = schema["maxProperties"] = 1;
  } else {
    for (const Field& variant : topic.variants) {
      schema["anyOf"].push_back(schema_of(variant.shape));
      if (topic.kind == Topic::Kind::typed)
        schema["anyOf"].push_back({{"const", variant.name}, {"description", variant.help}});
    }
  }
  schema["description"] = topic.help;
  return schema;
}

/// One that `extends` another may leave any key out, and gives only what it changes.
Json extension_schema() {
  Json schema{{"type", "object"}, {"required", {"extends"}}, {"additionalProperties", false}};
  for (const Field& field : scenario_topic().variants.front().shape.fields)
    schema["properties"][field.name] = {{"description", field.help}};
  return schema;
}

}  // namespace

std::string json_schema() {
  const std::string number = R"(^\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*)";
  Json definitions{
      {"parameter", {{"type", "string"}, {"pattern", "^\\$[A-Za-z_][A-Za-z0-9_]*$"}}},
      {"quantity", {{"type", {"number", "string"}}, {"pattern", number + "[^,]*$"}}},
      {"speed",
       any_of(Json::array({{{"const", 0}}, {{"type", "string"}, {"pattern", number + "[kKmM][^,]*$"}}}))},
      {"extension", extension_schema()},
  };
  for (const Topic* topic : all_topics()) definitions[topic->name] = schema_of(*topic);
  const Json one = any_of(Json::array({reference_to("scenario"), reference_to("extension")}));
  const Json schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"},
      {"title", "roadtest scenario"},
      {"anyOf", Json::array({one, {{"type", "array"}, {"items", one}}})},
      {"definitions", definitions},
  };
  return schema.dump(2) + "\n";
}

}  // namespace roadtest
