#pragma once

#include <memory>
#include <string>
#include <string_view>

/// The one place where the bytes of a file become UTF-8 text.
///
/// The encoding is UTF-8, unless a byte-order mark or an XML declaration names UTF-16, UTF-32 or ISO-8859-1.
/// An invalid byte becomes U+FFFD and its two hexadecimal digits, so that different names stay different.
namespace roadtest {

/// Decodes a file block by block, in constant memory.
class TextDecoder {
 public:
  TextDecoder();
  TextDecoder(TextDecoder&& other) noexcept;
  TextDecoder& operator=(TextDecoder&& other) noexcept;
  ~TextDecoder();

  /// Appends the next block's text, without the byte-order mark. A block may end inside a character. The
  /// first block must hold the whole mark or declaration.
  void decode(std::string_view block, bool is_last, std::string& text);

 private:
  class Converter;
  std::unique_ptr<Converter> converter_;  ///< Null until the first block has shown the encoding.
};

/// Decodes all the bytes of a file.
std::string decode_text(std::string_view bytes);

/// True if `text` is not valid UTF-8, or holds the U+FFFD with which decoding marks an invalid byte.
bool has_invalid_bytes(std::string_view text);

}  // namespace roadtest
