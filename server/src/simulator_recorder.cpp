// CARLA's recorder, which is kept to one folder.

#include <fmt/core.h>

#include "roadtest/trace/recording.hpp"
#include "simulator.hpp"

namespace roadtest::server {
namespace {

bool is_recording(const std::filesystem::path& file) try {
  return trace_format(file) == TraceFormat::carla;
} catch (const InputError&) {
  return false;
}

}  // namespace

std::filesystem::path Simulator::recording_path(const std::string& name) const {
  namespace fs = std::filesystem;
  if (options_.recorder_folder.empty())
    throw InputError("the recorder needs a folder: start roadtest serve with --recorder-path DIR");
  const fs::path folder = fs::canonical(options_.recorder_folder);
  std::error_code error;
  const fs::path file = fs::weakly_canonical(folder / name, error);
  const fs::path inside = file.lexically_relative(folder);
  // Only a link that leads nowhere is still a link.
  if (error || name.find('\0') != std::string::npos || inside.empty() || *inside.begin() == ".." ||
      fs::is_symlink(file, error))
    throw InputError(
        fmt::format("\"{:.200}\" is not in {}, the folder of --recorder-path", name, folder.string()));
  if (fs::exists(file, error) && !(fs::is_regular_file(file, error) && is_recording(file)))
    throw InputError({.file = file}, "this file is there already, and is not one of CARLA's recordings");
  return file;
}

std::string Simulator::start_recorder(const std::string& name, bool additional_data) {
  const std::filesystem::path file = recording_path(name);
  stop_recorder();
  recorder_.emplace(file, maps_.current().name, additional_data);
  mark_changed();
  return file;
}

void Simulator::stop_recorder() {
  if (!recorder_) return;
  try {
    recorder_->finish();
  } catch (const InputError&) {
    recorder_.reset();
    throw;
  }
  recorder_.reset();
}

}  // namespace roadtest::server
