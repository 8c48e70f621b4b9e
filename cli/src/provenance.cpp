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

constexpr const char* conversion_attribute = "user.roadtest.converted";

/// The size and the time change if the file is edited, or another is copied over it.
std::string conversion_stamp(const fs::path& file) {
  return fmt::format("{} {}", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
}

/// A file that cannot be stamped is only protected the more, so a failure does not matter.
void stamp_as_conversion(const fs::path& file) {
  const std::string stamp = conversion_stamp(file);
  setxattr(file.c_str(), conversion_attribute, stamp.data(), stamp.size(), 0);
}

bool is_unedited_conversion(const fs::path& file) {
  const std::string stamp = conversion_stamp(file);
  std::string stored(stamp.size(), '\0');
  return getxattr(file.c_str(), conversion_attribute, stored.data(), stored.size()) >= 0 && stored == stamp;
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

void write_conversion(const fs::path& file, const std::function<void(const fs::path&)>& convert) {
  const fs::path target = link_target(file);
  if (is_vacant_for(target, "") || is_unedited_conversion(target)) {
    convert(file);
  } else {
    const fs::path trial =
        target.parent_path() / fmt::format(".roadtest.{}.{}", getpid(), file.filename().string());
    convert(trial);
    const bool is_same = have_same_bytes(trial, target);
    fs::remove(trial);
    if (!is_same) throw has_another_origin(file, "trace convert");
  }
  if (fs::is_regular_file(fs::symlink_status(target))) stamp_as_conversion(target);
}

}  // namespace roadtest::cli
