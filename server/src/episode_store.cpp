#include "episode_store.hpp"

#include <fmt/core.h>

#include "roadtest/base/digest.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/trace/recording.hpp"

namespace roadtest::server {
namespace {

namespace fs = std::filesystem;

bool is_trace_of_episode(const fs::path& file) try {
  return trace_format(file) == TraceFormat::roadtest &&
         open_trace(file)->header().title.starts_with("episode ");
} catch (const InputError&) {
  return false;
}

/// Named by its content, so that it replaces no other map.
fs::path opendrive_file(const fs::path& folder, const std::string& text) {
  return fs::absolute(folder / fmt::format("map-{}.xodr", digest_of(text)));
}

}  // namespace

EpisodeStore::EpisodeStore(fs::path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) return;
  const OutputFile trial(folder_ / "trial.trace");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path& file = entry.path();
    if (file.stem().string().starts_with("episode-") && file.extension() == ".trace" &&
        !is_trace_of_episode(file))
      throw InputError({.file = file}, "an episode's trace would overwrite this file, which is not one");
  }
}

/// A failure to write ends the episode's trace, but not the server.
template <class Work>
void EpisodeStore::attempt(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    fail(to_string(error.diagnostic()));
    writer_.reset();
  }
}

void EpisodeStore::start(std::shared_ptr<const Town> town, std::shared_ptr<const std::string> opendrive) {
  has_actor_ = false;
  if (folder_.empty()) return;
  const std::size_t number = episodes_.size() + 1;
  current_ = {fmt::format("episode {}", number), folder_ / fmt::format("episode-{}.trace", number),
              std::move(town)};
  opendrive_ = std::move(opendrive);
  attempt([&] {
    writer_ = create_trace(current_.trace, {.title = current_.name,
                                            .map = opendrive_ ? opendrive_file(folder_, *opendrive_).string()
                                                              : current_.town->label(),
                                            .signals = signal_ids(current_.town->map()),
                                            .channels = {.plans = false}});
  });
}

void EpisodeStore::write(const Frame& frame) {
  has_actor_ = has_actor_ || !frame.actors.empty();
  if (writer_) attempt([&] { writer_->write(frame); });
}

void EpisodeStore::fail(const std::string& reason) {
  if (!current_.error) current_.error = reason;
}

void EpisodeStore::finish() {
  const bool is_kept = current_.town && (has_actor_ || current_.error);
  if (is_kept && writer_) {
    attempt([&] {
      writer_->finish();
      if (!opendrive_) return;
      OutputFile map(opendrive_file(folder_, *opendrive_));
      map.stream() << *opendrive_;
      map.commit();
    });
  }
  writer_.reset();
  if (is_kept) episodes_.push_back(current_);
  current_ = {};
}

}  // namespace roadtest::server
