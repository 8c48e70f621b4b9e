#pragma once

#include <cstdint>
#include <type_traits>

#include "roadtest/geometry/vector.hpp"
#include "roadtest/sensors/camera.hpp"

/// Helpers for branch-free loops that the compiler vectorises. Each operation is one that IEEE 754 defines
/// exactly, and no sum is reordered, so a result does not depend on the vector width.
namespace roadtest::camera {

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2")]] void with_avx2(const Work& work) {
  work();
}
#endif

/// Calls `work`, which must be marked `always_inline`, as compiled for the widest vectors that may be used.
template <class Work>
void with_vectors([[maybe_unused]] VectorWidth width, const Work& work) {
#ifdef __x86_64__
  if (width == VectorWidth::widest && __builtin_cpu_supports("avx2")) return with_avx2(work);
#endif
  work();
}

/// The helpers take values, whereas the standard versions take references.
template <class Number>
[[gnu::always_inline]] inline Number least(Number a, std::type_identity_t<Number> b) {
  return b < a ? b : a;
}
template <class Number>
[[gnu::always_inline]] inline Number most(Number a, std::type_identity_t<Number> b) {
  return a < b ? b : a;
}
[[gnu::always_inline]] inline float saturate(float x) { return least(most(x, 0), 1); }
[[gnu::always_inline]] inline float mix(float from, float to, float share) {
  return from + (to - from) * share;
}

/// `x` must be within the range of an integer.
[[gnu::always_inline]] inline std::int32_t floor_of(float x) {
  const auto whole = static_cast<std::int32_t>(x);
  return whole - (x < static_cast<float>(whole) ? 1 : 0);
}

/// `x` must not be negative. Unlike `std::lround`, this can be vectorised.
template <class Real>
[[gnu::always_inline]] inline std::int32_t nearest_whole(Real x) {
  return static_cast<std::int32_t>(x + Real{0.5});  // NOLINT(bugprone-incorrect-roundings)
}

[[gnu::always_inline]] inline float fraction_of(float x) { return x - static_cast<float>(floor_of(x)); }

/// Mixes the bits of two integers.
[[gnu::always_inline]] inline std::uint32_t scramble(std::int32_t a, std::int32_t b) {
  std::uint32_t bits =
      static_cast<std::uint32_t>(a) * 0x9E3779B1U ^ static_cast<std::uint32_t>(b) * 0x85EBCA77U;
  bits = (bits ^ bits >> 15) * 0xC2B2AE3DU;
  return bits ^ bits >> 13;
}

/// One byte of a word, from 0 to 1.
[[gnu::always_inline]] inline float byte_of(std::uint32_t word, int index) {
  return static_cast<float>(static_cast<std::int32_t>(word >> (8 * index) & 0xFFU)) * (1.0F / 255);
}

/// A colour in linear light.
struct Rgb {
  float r = 0, g = 0, b = 0;
};

[[gnu::always_inline]] inline Rgb operator+(Rgb a, Rgb b) { return {a.r + b.r, a.g + b.g, a.b + b.b}; }
[[gnu::always_inline]] inline Rgb operator*(Rgb a, Rgb b) { return {a.r * b.r, a.g * b.g, a.b * b.b}; }
[[gnu::always_inline]] inline Rgb operator*(Rgb a, float k) { return {a.r * k, a.g * k, a.b * k}; }
[[gnu::always_inline]] inline Rgb mix(Rgb from, Rgb to, float share) {
  return {mix(from.r, to.r, share), mix(from.g, to.g, share), mix(from.b, to.b, share)};
}

struct Float3 {
  float x = 0, y = 0, z = 0;
};

inline Float3 narrowed(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

[[gnu::always_inline]] inline Float3 operator+(Float3 a, Float3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
[[gnu::always_inline]] inline Float3 operator*(Float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
[[gnu::always_inline]] inline float dot(Float3 a, Float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

}  // namespace roadtest::camera
