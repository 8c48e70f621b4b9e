#include "roadtest/base/files.hpp"

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/encoding.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;

InputError failure(const fs::path& file, std::string_view verb, std::error_code cause) {
  return InputError({.file = file.string()}, fmt::format("cannot {} this file: {}", verb, cause.message()));
}

std::error_code last_error() { return {errno, std::generic_category()}; }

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
  const fs::file_status status = fs::symlink_status(file_, error);
  if (!fs::exists(status) || fs::is_regular_file(status)) {
    temporary_ = file_.parent_path() /
                 fmt::format(".{}.{}.{}.part", file_.filename().string(), getpid(), fmt::ptr(this));
  }
  stream_.open(temporary_.empty() ? file_ : temporary_, std::ios::binary);
  if (!stream_) throw failure(file_, "write", last_error());
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_) throw failure(file_, "write", last_error());
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, file_, error);
  if (error) throw failure(file_, "write", error);
  temporary_.clear();
}

}  // namespace roadtest
