#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace roadtest {

/// The 64-bit FNV-1a hash of a text, as sixteen hexadecimal digits. It is not cryptographic.
inline std::string digest_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 0xFU];
  return digits;
}

}  // namespace roadtest
