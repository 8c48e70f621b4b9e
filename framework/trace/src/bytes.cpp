#include "bytes.hpp"

#include <system_error>

#include <fmt/core.h>

#include "roadtest/base/files.hpp"

namespace roadtest {

InputError corruption_error(const std::string& file, std::uint64_t offset, std::string_view cause) {
  return InputError({.file = file}, fmt::format("damaged at byte {}: {}", offset, cause));
}

void ByteCursor::fail(std::string_view cause) const { throw corruption_error(*file_, offset(), cause); }

ByteFile::ByteFile(const std::filesystem::path& file) : name_(file.string()) {
  std::error_code ignored;
  if (std::filesystem::is_other(file, ignored)) {
    throw InputError({.file = name_}, "a trace cannot be read from a pipe or a device; save it as a file");
  }
  stream_ = open_file(file);
  size_ = static_cast<std::uint64_t>(std::max<std::streamoff>(0, stream_.seekg(0, std::ios::end).tellg()));
}

void ByteFile::fill(std::uint64_t count) {
  constexpr std::uint64_t usual_window = 1 << 17;
  window_.resize(std::min(std::max(count, usual_window), remaining()));
  window_offset_ = offset_;
  stream_.seekg(static_cast<std::streamoff>(offset_));
  if (!stream_.read(window_.data(), static_cast<std::streamsize>(window_.size()))) {
    throw InputError({.file = name_}, fmt::format("cannot read this file beyond byte {}", offset_));
  }
}

}  // namespace roadtest
