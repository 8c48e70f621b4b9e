#include "animated_png.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <ostream>

#include <boost/crc.hpp>

namespace roadtest::render {
namespace {

constexpr std::size_t signature_bytes = 8;

template <std::unsigned_integral Whole>
std::string big_endian(Whole value) {
  std::string bytes;
  for (std::size_t byte = sizeof value; byte-- > 0;) bytes += static_cast<char>(value >> (8 * byte));
  return bytes;
}

/// Calls `visit` with the data of each chunk of this type. A chunk is a size, a type, the data and a CRC.
template <class Visit>
void for_each_chunk(std::string_view png, std::string_view type, const Visit& visit) {
  for (png.remove_prefix(signature_bytes); !png.empty();) {
    std::size_t size = 0;
    for (const char byte : png.substr(0, 4)) size = size * 256 + static_cast<unsigned char>(byte);
    if (png.substr(4, 4) == type) visit(png.substr(8, size));
    png.remove_prefix(size + 12);
  }
}

}  // namespace

void AnimatedPng::add(const Image& image, double time) {
  const double milliseconds = std::round(time * 1000);
  if (!held_.empty()) {
    delay_ = static_cast<std::uint16_t>(std::clamp(milliseconds - held_milliseconds_, 1.0, 65535.0));
    write_held_frame();
  }
  held_ = encode_png(image);
  held_milliseconds_ = milliseconds;
}

void AnimatedPng::finish() {
  write_held_frame();
  write_chunk("IEND", "");
}

void AnimatedPng::write_held_frame() {
  const bool is_first = sequence_ == 0;
  std::string_view header;
  for_each_chunk(held_, "IHDR", [&](std::string_view data) { header = data; });
  if (is_first) {
    constexpr std::uint32_t for_ever = 0;
    out_ << held_.substr(0, signature_bytes);
    write_chunk("IHDR", header);
    write_chunk("acTL", big_endian(static_cast<std::uint32_t>(frames_)) + big_endian(for_ever));
  }

  std::string control = big_endian(sequence_++);
  control += header.substr(0, 8);  // The width and the height.
  control.append(8, '\0');         // No offset.
  control += big_endian(delay_) + big_endian(std::uint16_t{1000});
  control.append(2, '\0');  // The frame replaces the one before, with no blending.
  write_chunk("fcTL", control);

  std::string pixels = is_first ? "" : big_endian(sequence_++);
  for_each_chunk(held_, "IDAT", [&](std::string_view data) { pixels += data; });
  write_chunk(is_first ? "IDAT" : "fdAT", pixels);
}

void AnimatedPng::write_chunk(std::string_view type, std::string_view data) {
  boost::crc_32_type crc;
  crc.process_bytes(type.data(), type.size());
  crc.process_bytes(data.data(), data.size());
  out_ << big_endian(static_cast<std::uint32_t>(data.size())) << type << data
       << big_endian(static_cast<std::uint32_t>(crc.checksum()));
}

}  // namespace roadtest::render
