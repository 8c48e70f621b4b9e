#include "roadtest/base/random.hpp"

namespace roadtest {
namespace {

/// SplitMix64's output function: each bit of the input changes about half of the result.
std::uint64_t scrambled(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

}  // namespace

Random Random::stream(std::uint64_t seed, std::string_view name) {
  std::uint64_t mixed = scrambled(seed);
  for (const char letter : name) mixed = scrambled(mixed ^ static_cast<unsigned char>(letter));
  return Random(mixed);
}

}  // namespace roadtest
