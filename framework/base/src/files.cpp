#include "roadtest/base/files.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/encoding.hpp"
#include "roadtest/base/overwrite.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;

InputError failure(const fs::path& file, std::string_view verb, std::error_code cause) {
  return InputError({.file = file.string()}, fmt::format("cannot {} this file: {}", verb, cause.message()));
}

std::error_code last_error() { return {errno, std::generic_category()}; }

/// A name beside `target` that no other OutputFile uses, in this process or another.
fs::path part_name(const fs::path& target, const OutputFile* owner) {
  return target.parent_path() / fmt::format(".roadtest.{}.{}.part", getpid(), fmt::ptr(owner));
}

constexpr std::string_view descriptor_folder = "/proc/self/fd";

/// Creates a file in `folder` that has no name, so that it vanishes however the process ends. Returns the
/// path of its descriptor, or an empty path on a file system without such files, such as NFS.
fs::path create_unnamed(const fs::path& folder) {
  constexpr mode_t before_umask = 0666;
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, before_umask);
  return descriptor < 0 ? fs::path() : fs::path(descriptor_folder) / std::to_string(descriptor);
}

bool is_unnamed(const fs::path& temporary) { return temporary.parent_path() == descriptor_folder; }

void discard(const fs::path& temporary) {
  if (is_unnamed(temporary)) {
    close(std::stoi(temporary.filename().string()));
  } else if (!temporary.empty()) {
    unlink(temporary.c_str());
  }
}

}  // namespace

std::ifstream open_file(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored))
    throw failure(file, "read", make_error_code(std::errc::is_a_directory));
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw failure(file, "read", last_error());
  return stream;
}

std::string read_file(const fs::path& file, std::size_t max_bytes) {
  const auto require_small = [&](std::uintmax_t size) {
    if (size <= max_bytes) return;
    throw InputError({.file = file.string()}, fmt::format("the file is too large: the limit is {:g} MB",
                                                          static_cast<double>(max_bytes) / 1e6));
  };
  std::ifstream stream = open_file(file);
  std::string bytes;
  std::error_code has_no_size;
  if (const std::uintmax_t size = fs::file_size(file, has_no_size); !has_no_size) {
    require_small(size);
    bytes.reserve(size);
  }
  std::array<char, 65536> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    require_small(bytes.size());
  }
  if (stream.bad()) throw failure(file, "read", last_error());
  return bytes;
}

std::string read_text_file(const fs::path& file, std::size_t max_bytes) {
  return decode_text(read_file(file, max_bytes));
}

OutputFile::OutputFile(fs::path file) : file_(std::move(file)) {
  std::error_code error;
  if (file_.has_parent_path()) fs::create_directories(file_.parent_path(), error);
  if (error) throw failure(file_, "write", error);
  const fs::path target = link_target(file_);
  const fs::file_status old = fs::symlink_status(target, error);
  if (!fs::status_known(old)) throw failure(file_, "write", error);

  if (!fs::exists(old) || fs::is_regular_file(old)) {
    temporary_ = create_unnamed(target.parent_path());
    if (temporary_.empty()) temporary_ = part_name(target, this);
  }
  // Appending keeps what a redirected /dev/stdout already holds.
  stream_.open(temporary_.empty() ? file_ : temporary_,
               std::ios::binary | (temporary_.empty() ? std::ios::app : std::ios::trunc));
  if (!stream_) {
    error = last_error();
    discard(temporary_);
    throw failure(file_, "write", error);
  }
  // Some file systems, such as FAT, have no modes to keep.
  if (fs::is_regular_file(old)) fs::permissions(temporary_, old.permissions(), error);
}

OutputFile::~OutputFile() { discard(temporary_); }

void OutputFile::commit() {
  stream_.close();
  if (!stream_) throw failure(file_, "write", last_error());
  if (temporary_.empty()) return;
  const fs::path target = link_target(file_);
  if (is_unnamed(temporary_)) {
    // A link cannot replace a file, so the file gets a name of its own first.
    const fs::path part = part_name(target, this);
    if (linkat(AT_FDCWD, temporary_.c_str(), AT_FDCWD, part.c_str(), AT_SYMLINK_FOLLOW) != 0)
      throw failure(file_, "write", last_error());
    discard(std::exchange(temporary_, part));
  }
  std::error_code error;
  fs::rename(temporary_, target, error);
  if (error) throw failure(file_, "write", error);
  temporary_.clear();
}

}  // namespace roadtest
