#include "roadtest/base/encoding.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

#include <fmt/core.h>
#include <pugixml.hpp>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unistr.h>

namespace roadtest {
namespace {

void require_success(UErrorCode status) {
  if (U_FAILURE(status)) throw std::runtime_error(fmt::format("ICU failed: {}", u_errorName(status)));
}

/// ICU's name for the encoding of a file with this start. pugixml recognises both byte-order marks and XML
/// declarations, whether or not the rest is XML.
const char* encoding_of(std::string_view start) {
  constexpr std::size_t longest_declaration = 1024;
  const std::size_t size = std::min(start.size(), longest_declaration);
  switch (pugi::xml_document().load_buffer(std::to_address(start.begin()), size).encoding) {
    case pugi::encoding_utf16_le:
      return "UTF-16LE";
    case pugi::encoding_utf16_be:
      return "UTF-16BE";
    case pugi::encoding_utf32_le:
      return "UTF-32LE";
    case pugi::encoding_utf32_be:
      return "UTF-32BE";
    case pugi::encoding_latin1:
      return "ISO-8859-1";
    default:
      return "UTF-8";
  }
}

/// ICU's callback for bytes that it cannot decode: writes U+FFFD, then the bytes in hexadecimal.
void mark_invalid_bytes(const void* /*context*/, UConverterToUnicodeArgs* output, const char* bytes,
                        std::int32_t count, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // The converter is only being reset, closed or cloned.
  std::string mark = "\uFFFD";
  for (const unsigned char byte : std::span(bytes, count)) mark += fmt::format("{:02X}", byte);
  const auto units = icu::UnicodeString::fromUTF8(mark);
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(output, units.getBuffer(), units.length(), 0, status);
}

}  // namespace

/// ICU's streaming conversion from one encoding to UTF-8.
class TextDecoder::Converter {
 public:
  explicit Converter(const char* encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding, &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), mark_invalid_bytes, nullptr, nullptr, nullptr, &status);
    require_success(status);
  }

  void convert(std::string_view block, bool is_last, std::string& text) {
    const char* next = block.empty() ? "" : &block.front();  // ICU refuses a null pointer.
    const char* const end = next + block.size();
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      char* written = output_.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &written, output_.data() + output_.size(), &next, end,
                     pivot_.data(), &pivot_read_, &pivot_written_, pivot_.data() + pivot_.size(),
                     /*reset=*/0, /*flush=*/static_cast<UBool>(is_last), &status);
      text.append(output_.data(), written);
    }
    require_success(status);
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<char16_t, 1024> pivot_{};  ///< UTF-16 on its way from `from_` to `to_`.
  char16_t* pivot_read_ = pivot_.data();
  char16_t* pivot_written_ = pivot_.data();
  std::array<char, 16384> output_{};
};

TextDecoder::TextDecoder() = default;
TextDecoder::TextDecoder(TextDecoder&& other) noexcept = default;
TextDecoder& TextDecoder::operator=(TextDecoder&& other) noexcept = default;
TextDecoder::~TextDecoder() = default;

void TextDecoder::decode(std::string_view block, bool is_last, std::string& text) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  const bool is_first = converter_ == nullptr;
  if (is_first) converter_ = std::make_unique<Converter>(encoding_of(block));
  const std::size_t start = text.size();
  converter_->convert(block, is_last, text);
  if (is_first && std::string_view(text).substr(start).starts_with(byte_order_mark))
    text.erase(start, byte_order_mark.size());
}

std::string decode_text(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  TextDecoder().decode(bytes, /*is_last=*/true, text);
  return text;
}

bool has_invalid_bytes(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return false;
  const icu::StringPiece bytes(std::to_address(text.begin()), static_cast<std::int32_t>(text.size()));
  return icu::UnicodeString::fromUTF8(bytes).indexOf(u'\uFFFD') >= 0;
}

}  // namespace roadtest
