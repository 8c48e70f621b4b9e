#include "output.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/encoding.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overwrite.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/render/readings_csv.hpp"
#include "roadtest/report/csv.hpp"
#include "roadtest/trace/recording.hpp"

namespace roadtest::cli {
namespace {

namespace fs = std::filesystem;

FileKind kind_by_name(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".yaml" || extension == ".yml" || extension == ".lua" || extension == ".xosc")
    return FileKind::scenario;
  if (extension == ".xodr") return FileKind::map;
  if (extension == ".csv") return FileKind::trace;
  return extension == ".py" ? FileKind::program : FileKind::other;
}

/// True for a JSON object whose first key is `format`, as in roadtest's own outputs. No scenario has that
/// key.
bool starts_with_format_key(std::string_view text) {
  text = trimmed(text);
  return text.starts_with('{') && trimmed(text.substr(1)).starts_with(R"("format":)");
}

FileKind kind_by_content(const fs::path& file) {
  std::string start(4096, '\0');
  std::ifstream stream(file, std::ios::binary);
  start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
  if (start.empty() || start.starts_with("\211PNG") || start.starts_with("ply\n")) return FileKind::other;
  if (is_readings_csv(start)) return FileKind::readings;
  if (start.starts_with(csv_header)) return FileKind::table;
  if (start.starts_with("#!") || start.starts_with("\177ELF")) return FileKind::program;
  const TraceFormat format = trace_format(file);
  if (format == TraceFormat::carla) return FileKind::recording;
  if (format == TraceFormat::roadtest) return FileKind::trace;

  const std::string text = decode_text(start);
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  if (trimmed(text).starts_with('<')) {
    if (text.starts_with("<!doctype html>")) return FileKind::page;
    if (has("<testsuites")) return FileKind::junit;
    if (has("<OpenSCENARIO")) return FileKind::scenario;
    if (has("<OpenDRIVE")) return FileKind::map;
    return has("<routes") ? FileKind::routes : FileKind::other;
  }
  if (text.starts_with(R"({"format": )") && has(R"("summary": {"passed")")) return FileKind::results;
  if (starts_with_format_key(text)) return FileKind::json;  // It may be far too large to parse as YAML.
  if (holds_yaml_scenario(file)) return FileKind::scenario;
  return trimmed(text).starts_with('{') ? FileKind::json : FileKind::other;
}

void require_kind(const fs::path& file, FileKind found, FileKind written) {
  constexpr std::array<std::string_view, 13> names{"",
                                                   "a scenario",
                                                   "a map",
                                                   "a route file",
                                                   "a trace",
                                                   "a CARLA recording",
                                                   "a program",
                                                   "JSON results",
                                                   "a JSON file",
                                                   "JUnit results",
                                                   "an HTML page",
                                                   "CSV results",
                                                   "a sensor's readings"};
  if (found == FileKind::other || found == written) return;
  if (found == FileKind::json && written == FileKind::results) return;
  throw InputError({.file = file}, fmt::format("the output would overwrite {}; name another file",
                                               names.at(static_cast<std::size_t>(found))));
}

InputError overwrites_input(const std::string& option, const fs::path& file) {
  return InputError({.file = file}, fmt::format("{} would overwrite the input file; name another", option));
}

}  // namespace

void require_replaceable(const fs::path& file, FileKind written) {
  const fs::path target = link_target(file);
  std::error_code has_no_size;
  if (fs::file_size(target, has_no_size) == 0 || has_no_size) return;
  const FileKind content = kind_by_content(target);
  if (content != FileKind::table && content != FileKind::readings) {
    require_kind(file, kind_by_name(target), written);
    require_kind(file, kind_by_name(file), written);
  }
  require_kind(file, content, written);
  // A log may have any name, and only reading all of it would tell.
  if (written == FileKind::table && content != FileKind::table)
    throw InputError({.file = file},
                     "the output would overwrite a file that --csv did not write; name another");
}

void FileClaims::add_input(const fs::path& file) {
  const std::string identity = file_identity(file);
  if (const auto output = outputs_.find(identity); output != outputs_.end())
    throw overwrites_input(output->second.option, output->second.file);
  inputs_.insert(identity);
}

void FileClaims::add_output(const std::string& option, const fs::path& file) {
  const std::string identity = file == "-" ? "-" : file_identity(file);
  if (inputs_.contains(identity)) throw overwrites_input(option, file);
  if (const auto [first, added] = outputs_.emplace(identity, Writer{option, file}); !added)
    throw InputError(
        fmt::format("{} and {} cannot both write {}", first->second.option, option, file.string()));
  if (file == "-") return;

  const auto require_no_file_at = [&](const std::string& folder) {
    if (!outputs_.contains(folder) || !folders_.contains(folder)) return;
    const Writer& outer = outputs_.at(folder);
    throw InputError({.file = outer.file}, fmt::format("{} writes this file, but {} needs it to be a folder",
                                                       outer.option, folders_.at(folder).option));
  };
  require_no_file_at(identity);
  fs::path folder = link_target(file).parent_path();
  for (; folders_.emplace(folder, Writer{option, file}).second; folder = folder.parent_path())
    require_no_file_at(folder);
}

bool FileClaims::replaces_a_file() const {
  return std::ranges::any_of(outputs_, [](const auto& output) {
    std::error_code ignored;
    return fs::is_regular_file(link_target(output.second.file), ignored);
  });
}

void Output::check() const {
  if (!wanted() || is_standard()) return;
  require_replaceable(path, kind);
  std::error_code ignored;
  // A named pipe is not tried: closing it would send end-of-file to its reader.
  if (!fs::is_fifo(path, ignored)) const OutputFile trial(path);
}

void Output::write(const Console& console, const std::function<void(std::ostream&)>& writer) const {
  if (is_standard()) {
    writer(console.out);
  } else if (wanted()) {
    require_replaceable(path, kind);  // The command may have saved a scenario there since `check`.
    OutputFile file(path);
    writer(file.stream());
    file.commit();
  }
}

}  // namespace roadtest::cli
