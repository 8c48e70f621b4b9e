#include "roadtest/dsl/load.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "constraints.hpp"
#include "document/quantity.hpp"
#include "document/yaml.hpp"
#include "document_reader.hpp"
#include "limits.hpp"
#include "lua/table.hpp"
#include "openscenario/file.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/template.hpp"
#include "stated_requirements.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/site.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;
using namespace dsl;

/// Appends ` #2`, ` #3` and so on to each name that an earlier case of the file has.
template <class Named>
void number_repeated_names(std::vector<Named>& cases) {
  std::set<std::string> taken;
  for (const Named& one : cases) taken.insert(one.info.name);
  std::map<std::string, int> last_numbers;
  for (Named& one : cases) {
    const std::string name = one.info.name;
    int& number = last_numbers[name];
    if (++number == 1) continue;
    while (taken.contains(fmt::format("{} #{}", name, number))) ++number;
    one.info.name = fmt::format("{} #{}", name, number);
  }
}

std::size_t text_bytes_of(const CaseInfo& info) {
  std::size_t bytes = 0;
  for (const Parameter& parameter : info.parameters) {
    const auto* value = std::get_if<std::string>(&parameter.value);
    bytes += parameter.text.size() + (value != nullptr ? value->size() : 0);
  }
  return bytes;
}

std::vector<Case> cases_of(DocumentReader& reader, const std::shared_ptr<const Source>& source) {
  std::vector<Case> cases;
  std::size_t bytes = 0;
  for (const auto& document : reader.read(source)) {
    for (const Choice& choice : sweep(*document)) {
      cases.push_back(case_of(document, choice));
      cases.back().position = cases.size() - 1;
      bytes += text_bytes_of(cases.back().info);
      if (bytes > limits::swept_bytes) {
        Origin{source}.refuse(
            fmt::format("this sweep is too large: the limit is {} MB of parameters' values in all",
                        limits::swept_bytes / 1'000'000));
      }
    }
    if (cases.size() > limits::cases) {
      Origin{source}.refuse(fmt::format("this file makes too many cases: the limit is {}", limits::cases));
    }
  }
  number_repeated_names(cases);
  return cases;
}

std::vector<Case> cases_of(const std::shared_ptr<const Source>& source, TownCache& towns,
                           const LoadOptions& options) {
  DocumentReader reader(towns, options);
  std::vector<Case> cases = cases_of(reader, source);
  reader.require_options_used();
  return cases;
}

Case unreadable(const fs::path& path, const Diagnostic& why, const InputFiles& files) {
  const std::string name = path.has_stem() ? path.stem() : path;
  return {.info = {.name = name,
                   .scenario = name,
                   .file = path,
                   .requirements = stated_requirements(path, files)},
          .build = [why]() -> Scenario { throw InputError(why); },
          .readable = false};
}

bool has_scenario_extension(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".lua" || extension == ".xosc";
}

/// False for a file that cannot be read, which is then reported as a scenario.
bool is_catalog(const fs::path& file) try {
  return openscenario::is_openscenario(file) && fs::is_regular_file(file) &&
         openscenario::is_catalog(Source::of_file(file));
} catch (const std::runtime_error&) {
  return false;
}

/// True for a symbolic link to nothing, whose name suggests that it stood for a folder.
bool is_missing_folder(const fs::directory_entry& entry) {
  std::error_code ignored;
  return !entry.path().has_extension() && entry.status(ignored).type() == fs::file_type::not_found;
}

/// The scenario files under a folder, sorted. Symbolic links are followed, but each folder is searched once,
/// under the path with the fewest links, so a cycle ends.
std::vector<fs::path> scenario_files_in(const fs::path& root) try {
  std::vector<fs::path> files;
  std::set<fs::path> searched;
  std::set<std::pair<int, fs::path>> waiting{
      {0, root}};  // Each folder, after the number of links in its path.
  while (!waiting.empty()) {
    const auto [links, folder] = waiting.extract(waiting.begin()).value();
    if (!searched.insert(fs::canonical(folder)).second) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.') || name.starts_with('_')) continue;
      std::error_code ignored;
      if (entry.is_directory(ignored)) {
        waiting.emplace(links + (entry.is_symlink() ? 1 : 0), entry.path());
      } else if ((has_scenario_extension(entry.path()) && !is_catalog(entry.path())) ||
                 is_missing_folder(entry)) {
        files.push_back(entry.path().lexically_normal());
      }
    }
  }
  if (files.empty())
    throw InputError(
        {.file = root},
        "this folder holds no scenario: no .yaml, .yml, .lua or .xosc file, other than a catalog");
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  throw InputError({.file = root}, "cannot read all of this folder: " + error.code().message());
}

/// A path that is the same through whichever linked folders the file was reached.
fs::path location_of(const fs::path& file) {
  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(file).parent_path(), error);
  return error ? file : folder / file.filename();
}

/// True if a file that others require or extend is no test by itself: it is a module, or a base that leaves
/// `expect` to them. Whatever else is wrong with such a file is reported for the scenarios that use it.
bool is_fragment(const fs::path& file, TownCache& towns, const InputFiles& files) try {
  if (openscenario::is_openscenario(file)) return false;
  const std::shared_ptr<const Source> source = Source::of_file(file);
  for (Node& tree : top_values(source, files)) {
    const bool extends = tree.find("extends") != nullptr;
    const Node* expect = tree.find("expect");
    const bool expects = expect != nullptr && !items_of(*expect).empty();
    if (expects && (extends || tree.find("map") != nullptr)) return false;
    if (!extends) continue;
    // A link in a chain of bases must lack nothing but `expect`, or a circle of files would excuse itself.
    tree.set("expect", scalar("anything", tree.origin));
    DocumentReader(towns, {.files = files}).read(source, {.trees = {std::move(tree)}});
  }
  return true;
} catch (const InputError&) {
  return false;
}

/// What was read from one file of a suite, or why that file or a folder could not be read.
template <class Item>
struct SuiteFile {
  fs::path path;
  std::vector<Item> items{};
  std::optional<Diagnostic> error{};
};

using FileTest = std::function<bool(const fs::path&)>;

/// Calls `read(reader, source)` on each file of a suite, once.
template <class Item, class Read>
std::vector<SuiteFile<Item>> read_suite(std::span<const fs::path> paths, TownCache& towns,
                                        const LoadOptions& options, const Read& read,
                                        const FileTest& is_left_out = {}) {
  DocumentReader reader(towns, options);
  std::vector<SuiteFile<Item>> files;
  const auto recording_errors = [&](const fs::path& path, const auto& work) {
    try {
      with_source_location({.file = path}, work);
    } catch (const InputError& error) {
      files.push_back({.path = path, .error = error.diagnostic()});
    }
  };
  std::set<fs::path> seen;
  const auto add_file = [&](const fs::path& file) {
    if (seen.insert(location_of(file)).second)
      recording_errors(file, [&] { files.push_back({file, read(reader, Source::of_file(file))}); });
  };
  const auto add_folder = [&](const fs::path& folder) {
    std::vector<fs::path> found = scenario_files_in(folder);
    if (is_left_out && !std::ranges::all_of(found, is_left_out)) std::erase_if(found, is_left_out);
    std::ranges::for_each(found, add_file);
  };
  for (const fs::path& path : paths) {
    std::error_code ignored;
    fs::is_directory(path, ignored) ? recording_errors(path, [&] { add_folder(path); }) : add_file(path);
  }

  std::erase_if(files, [&](const SuiteFile<Item>& file) {
    return file.error && reader.is_helper(file.path) && std::ranges::find(paths, file.path) == paths.end() &&
           is_fragment(file.path, towns, options.files);
  });
  if (std::ranges::none_of(files, [](const SuiteFile<Item>& file) { return file.error.has_value(); }))
    reader.require_options_used();
  return files;
}

}  // namespace

std::vector<Case> load_suite(std::span<const fs::path> paths, TownCache& towns, const LoadOptions& options) {
  const auto read = [](DocumentReader& reader, const auto& source) { return cases_of(reader, source); };
  std::vector<Case> cases;
  for (SuiteFile<Case>& file : read_suite<Case>(paths, towns, options, read)) {
    if (file.error) cases.push_back(unreadable(file.path, *file.error, options.files));
    std::ranges::move(file.items, std::back_inserter(cases));
  }
  return cases;
}

SuiteTemplates load_suite_templates(std::span<const fs::path> paths, TownCache& towns,
                                    const LoadOptions& options, const FileTest& is_left_out) {
  const auto read = [](DocumentReader& reader, const auto& source) {
    const auto documents = reader.read(source);
    return std::vector<ScenarioTemplate>(documents.begin(), documents.end());
  };
  LoadOptions lenient = options;
  lenient.may_skip_all = true;
  SuiteTemplates suite;
  for (SuiteFile<ScenarioTemplate>& file :
       read_suite<ScenarioTemplate>(paths, towns, lenient, read, is_left_out)) {
    if (file.error) suite.errors.push_back(*file.error);
    std::ranges::move(file.items, std::back_inserter(suite.scenarios));
  }
  return suite;
}

std::vector<Case> load_cases(const fs::path& file, TownCache& towns, const LoadOptions& options) {
  return cases_of(Source::of_file(file), towns, options);
}

std::vector<Case> parse_cases(std::string_view text, const fs::path& file, TownCache& towns,
                              const LoadOptions& options) {
  return cases_of(std::make_shared<Source>(file, text, file.parent_path()), towns, options);
}

bool holds_yaml_scenario(const fs::path& file) try {
  const std::shared_ptr<const Source> source = Source::of_file(file);
  return !is_lua(*source) && std::ranges::any_of(top_values(source, {}), [](const Node& tree) {
    return tree.find("expect") != nullptr || tree.find("extends") != nullptr;
  });
} catch (const InputError&) {
  return false;
}

std::shared_ptr<const Town> find_town(const std::string& map, TownCache& towns) {
  if (!map.starts_with('{')) return towns.find(map);
  const LoadOptions options;
  const CaseInfo info;
  Context context{towns, options, info};
  return read_map(parse_option("the map", map), context);
}

std::optional<double> parse_seconds(std::string_view text) {
  const std::optional<dsl::Quantity> time = dsl::parse_quantity(text);
  if (!time || time->dimension.value_or(dsl::Dimension::duration) != dsl::Dimension::duration)
    return std::nullopt;
  return time->value;
}

Place parse_place(const std::string& option, std::string_view text, TownCache& towns) {
  const LoadOptions options;
  const CaseInfo info;
  Context context{towns, options, info};
  return place().read(parse_option(option, text), context);
}

std::vector<Expectations> load_expectations(const fs::path& file, TownCache& towns,
                                            const LoadOptions& options) {
  DocumentReader reader(towns, options);
  reader.ignore_sites();
  std::vector<Expectations> all;
  for (const auto& document : reader.read(Source::of_file(file))) {
    for (const Choice& choice : sweep(*document)) {
      const CaseInfo info = info_of(*document, choice);
      Instance instance = instantiate(*document, choice, info);
      const std::optional<Scenario> refusal = refusal_for_lack_of_site(instance.tree, info);
      all.push_back({info, refusal ? *refusal : read_expectations(instance.tree, instance.context)});
      if (const Node* map = instance.tree.find("map")) {
        all.back().town = [document, info, map = *map] {
          Context context{*document->towns, *document->options, info};
          return read_map(map, context);
        };
      }
    }
  }
  reader.require_options_used();
  number_repeated_names(all);
  return all;
}

}  // namespace roadtest
