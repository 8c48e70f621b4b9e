#include "roadtest/dsl/recipe.hpp"

#include <nlohmann/json.hpp>

#include "document_reader.hpp"

namespace roadtest {
namespace {

using Json = nlohmann::ordered_json;
using Documents = std::vector<std::shared_ptr<const dsl::ScenarioDocument>>;

template <class Value>
void put(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

template <class Value>
std::optional<Value> take(const Json& json, const char* key) {
  return json.contains(key) ? std::optional(json[key].get<Value>()) : std::nullopt;
}

Json source_of(const std::string& file, const LoadOptions& options) {
  Json json{
      {"file", file}, {"set", options.set}, {"agents", options.agents}, {"allow_exec", options.allow_exec}};
  put(json, "seed", options.seed);
  return json;
}

Json json_of(const Variation& variation) {
  Json json{{"set", variation.set},
            {"without_actors", variation.without_actors},
            {"without_events", variation.without_events}};
  put(json, "seed", variation.seed);
  put(json, "duration", variation.duration);
  put(json, "traffic_vehicles", variation.traffic_vehicles);
  put(json, "traffic_walkers", variation.traffic_walkers);
  return json;
}

Variation variation_in(const Json& json) {
  return {.set = json.at("set"),
          .seed = take<std::uint64_t>(json, "seed"),
          .duration = take<double>(json, "duration"),
          .traffic_vehicles = take<std::size_t>(json, "traffic_vehicles"),
          .traffic_walkers = take<std::size_t>(json, "traffic_walkers"),
          .without_actors = json.at("without_actors"),
          .without_events = json.at("without_events")};
}

/// One file, read with one set of overrides.
class Loaded {
 public:
  explicit Loaded(Documents documents) : documents_(std::move(documents)) {}

  ScenarioTemplate scenario(std::size_t position) const { return ScenarioTemplate(documents_.at(position)); }

  Case swept_case(std::size_t position) {
    for (; position >= choices_.size(); ++swept_) {
      const auto& document = documents_.at(swept_);
      for (dsl::Choice& choice : dsl::sweep(document->parameters, document->tree))
        choices_.emplace_back(swept_, std::move(choice));
    }
    const auto& [document, choice] = choices_[position];
    return dsl::case_of(documents_[document], choice);
  }

 private:
  Documents documents_;
  std::size_t swept_ = 0;  ///< How many drafts have their choices listed.
  std::vector<std::pair<std::size_t, dsl::Choice>> choices_;
};

}  // namespace

std::vector<std::string> recipes_of(std::span<const Case> cases, const LoadOptions& options) {
  std::vector<std::string> recipes;
  for (const Case& test : cases)
    recipes.push_back(Json{{"source", source_of(test.info.file, options)}, {"case", test.position}}.dump());
  return recipes;
}

std::string recipe_of(const std::filesystem::path& file, std::size_t position, const Variation& variation,
                      const LoadOptions& options) {
  return Json{{"source", source_of(file, options)}, {"scenario", position}, {"variation", json_of(variation)}}
      .dump();
}

struct RecipeReader::Shelf {
  TownCache& towns;
  LoadOptions options;
  std::map<std::string, Loaded> loaded{};

  Loaded& load(const Json& source) {
    const std::string key = source.dump();
    if (const auto found = loaded.find(key); found != loaded.end()) return found->second;
    options.seed = take<std::uint64_t>(source, "seed");
    source.at("set").get_to(options.set);
    source.at("agents").get_to(options.agents);
    source.at("allow_exec").get_to(options.allow_exec);
    const std::filesystem::path file = source.at("file").get<std::string>();
    Documents documents =
        dsl::DocumentReader(towns, options).read(dsl::Source::of_file(file, options.files.locate(file)));
    return loaded.emplace(key, std::move(documents)).first->second;
  }
};

RecipeReader::RecipeReader(TownCache& towns, InputFiles files, PythonAgentFactory python_agent)
    : shelf_(std::make_unique<Shelf>(
          Shelf{towns, {.python_agent = std::move(python_agent), .files = std::move(files)}})) {}

RecipeReader::~RecipeReader() = default;

Case RecipeReader::read(std::string_view recipe) {
  const Json json = Json::parse(recipe);
  Loaded& file = shelf_->load(json.at("source"));
  if (json.contains("case")) return file.swept_case(json["case"]);
  return file.scenario(json.at("scenario")).vary(variation_in(json.at("variation")));
}

}  // namespace roadtest
