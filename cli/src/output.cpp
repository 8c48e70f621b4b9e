#include "output.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/encoding.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overwrite.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/trace/recording.hpp"

namespace roadtest::cli {
namespace {

namespace fs = std::filesystem;

FileKind kind_by_name(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".yaml" || extension == ".yml" || extension == ".lua") return FileKind::scenario;
  if (extension == ".xodr") return FileKind::map;
  if (extension == ".csv") return FileKind::trace;
  return extension == ".py" ? FileKind::program : FileKind::other;
}

FileKind kind_by_content(const fs::path& file) {
  std::string start(4096, '\0');
  std::ifstream stream(file, std::ios::binary);
  start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
  if (start.empty()) return FileKind::other;
  if (start.starts_with("#!") || start.starts_with("\177ELF")) return FileKind::program;
  const TraceFormat format = trace_format(file);
  if (format == TraceFormat::carla) return FileKind::recording;
  if (format == TraceFormat::roadtest) return FileKind::trace;

  const std::string text = decode_text(start);
  if (!trimmed(text).starts_with('<')) return FileKind::other;
  if (text.find("<OpenDRIVE") != std::string::npos) return FileKind::map;
  return text.find("<routes") != std::string::npos ? FileKind::routes : FileKind::other;
}

InputError overwrites_input(const std::string& option, const fs::path& file) {
  return InputError({.file = file}, fmt::format("{} would overwrite the input file; name another", option));
}

}  // namespace

void require_replaceable(const fs::path& file, FileKind written) {
  constexpr std::array<std::string_view, 7> names{"",        "a scenario",        "a map",    "a route file",
                                                  "a trace", "a CARLA recording", "a program"};
  const fs::path target = link_target(file);
  std::error_code has_no_size;
  if (fs::file_size(target, has_no_size) == 0 || has_no_size) return;
  for (const FileKind kind : {kind_by_content(target), kind_by_name(target), kind_by_name(file)}) {
    if (kind == FileKind::other || kind == written) continue;
    throw InputError({.file = file}, fmt::format("the output would overwrite {}; name another file",
                                                 names.at(static_cast<std::size_t>(kind))));
  }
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
