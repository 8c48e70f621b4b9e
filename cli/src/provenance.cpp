#include "provenance.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "roadtest/base/files.hpp"
#include "roadtest/base/overwrite.hpp"
#include "roadtest/trace/recording.hpp"

namespace roadtest::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* source_attribute = "user.roadtest.source";

fs::path source_note_of(const fs::path& target) {
  return target.parent_path() / fmt::format(".{}.source", target.filename().string());
}

/// Names the source. The size and the time change if the target is edited, or another file is copied over it.
std::string source_stamp(const fs::path& source, const fs::path& target) {
  const fs::path named = fs::weakly_canonical(fs::absolute(source).parent_path()) / source.filename();
  return fmt::format("{} {} {}\n", named.lexically_relative(target.parent_path()).string(),
                     fs::file_size(target), fs::last_write_time(target).time_since_epoch().count());
}

void record_source(const fs::path& source, const fs::path& target) {
  const std::string stamp = source_stamp(source, target);
  if (setxattr(target.c_str(), source_attribute, stamp.data(), stamp.size(), 0) == 0) return;
  OutputFile note(source_note_of(target));
  note.stream() << stamp;
  note.commit();
}

bool was_converted_from(const fs::path& source, const fs::path& target) {
  const std::string stamp = source_stamp(source, target);
  std::string stored(stamp.size(), '\0');
  if (getxattr(target.c_str(), source_attribute, stored.data(), stored.size()) < 0)
    std::ifstream(source_note_of(target)).read(stored.data(), std::ssize(stored));
  return stored == stamp;
}

bool have_same_bytes(const fs::path& first, const fs::path& second) {
  std::ifstream one = open_file(first);
  std::ifstream other = open_file(second);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(one), Bytes(), Bytes(other), Bytes());
}

bool is_trace_of_case(const fs::path& file, const std::string& name) try {
  if (trace_format(file) != TraceFormat::roadtest) return false;
  const std::unique_ptr<TraceReader> reader = open_trace(file);
  return reader->header().channels.plans && reader->header().title == name;  // A converted log has no plans.
} catch (const InputError&) {
  return false;
}

InputError has_another_origin(const fs::path& file, const std::string& origin) {
  return InputError({.file = file}, fmt::format("the output would overwrite this file, which is not known to "
                                                "come from {}; delete the file, or write elsewhere",
                                                origin));
}

}  // namespace

void require_trace_of_case(const fs::path& file, const std::string& name) {
  if (!is_vacant_for(file, "") && !is_trace_of_case(file, name))
    throw has_another_origin(file, fmt::format("--trace for the case \"{}\"", name));
}

void write_conversion(const fs::path& source, const fs::path& file,
                      const std::function<void(const fs::path&)>& convert) {
  const fs::path target = link_target(file);
  if (is_vacant_for(target, "") || was_converted_from(source, target)) {
    convert(file);
  } else {
    const fs::path trial =
        target.parent_path() / fmt::format(".roadtest.{}.{}", getpid(), file.filename().string());
    convert(trial);
    const bool is_same = have_same_bytes(trial, target);
    fs::remove(trial);
    if (!is_same) throw has_another_origin(file, source.string());
  }
  if (fs::is_regular_file(fs::symlink_status(target))) record_source(source, target);
}

}  // namespace roadtest::cli
