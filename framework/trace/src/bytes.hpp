#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "roadtest/base/diagnostic.hpp"

/// Little-endian numbers in binary files.
namespace roadtest {

template <class Number>
Number load(const char* at) {
  std::array<char, sizeof(Number)> bytes{};
  std::memcpy(bytes.data(), at, bytes.size());
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(bytes);
  return std::bit_cast<Number>(bytes);
}

template <class Number>
void append(std::string& out, Number number) {
  auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  if constexpr (std::endian::native == std::endian::big) std::ranges::reverse(bytes);
  out.append(bytes.data(), bytes.size());
}

/// The error for a binary file that breaks its format at a byte offset.
InputError corruption_error(const std::string& file, std::uint64_t offset, std::string_view cause);

/// A bounds-checked reader for one record of a binary file.
class ByteCursor {
 public:
  /// `offset` is the position of `bytes` in `file`, for error messages.
  ByteCursor(std::string_view bytes, const std::string& file, std::uint64_t offset)
      : rest_(bytes), file_(&file), end_(offset + bytes.size()) {}

  std::string_view rest() const { return rest_; }
  std::uint64_t offset() const { return end_ - rest_.size(); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) fail("a record runs past the end of its packet");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Number>
  Number read() {
    return load<Number>(&take(sizeof(Number)).front());
  }

  void require_end() const {
    if (!rest_.empty()) fail("a packet is longer than its records");
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view rest_;
  const std::string* file_;
  std::uint64_t end_;
};

/// Buffered random access to a file. The buffer grows only as large as the largest read.
class ByteFile {
 public:
  /// Throws InputError unless `file` is a regular file that can be read.
  explicit ByteFile(const std::filesystem::path& file);

  const std::string& name() const { return name_; }
  std::uint64_t offset() const { return offset_; }
  std::uint64_t remaining() const { return size_ - offset_; }
  void seek(std::uint64_t offset) { offset_ = std::min(offset, size_); }

  /// The next `count` bytes, or all that remain. Valid until the next `peek` or `take`.
  std::string_view peek(std::uint64_t count) {
    count = std::min(count, remaining());
    if (offset_ < window_offset_ || offset_ + count > window_offset_ + window_.size()) fill(count);
    return std::string_view(window_).substr(offset_ - window_offset_, count);
  }

  /// Like `peek`, but also moves past the bytes.
  ByteCursor take(std::uint64_t count) {
    const ByteCursor cursor(peek(count), name_, offset_);
    offset_ += cursor.rest().size();
    return cursor;
  }

 private:
  void fill(std::uint64_t count);

  std::string name_;
  std::ifstream stream_;
  std::uint64_t size_ = 0;
  std::uint64_t offset_ = 0;
  std::string window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace roadtest
