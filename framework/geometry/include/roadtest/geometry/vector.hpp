#pragma once

#include <cmath>

/// Vectors in CARLA's frame, which is left-handed: facing along x, y points right and z up.
namespace roadtest {

struct Vec2 {
  double x = 0;
  double y = 0;

  bool operator==(const Vec2&) const = default;
};

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  constexpr Vec2 xy() const { return {x, y}; }
  bool operator==(const Vec3&) const = default;
};

constexpr Vec3 with_z(Vec2 v, double z) { return {v.x, v.y, z}; }

constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
constexpr Vec2 operator-(Vec2 v) { return {-v.x, -v.y}; }
constexpr Vec2 operator*(Vec2 v, double k) { return {v.x * k, v.y * k}; }
constexpr Vec2 operator/(Vec2 v, double k) { return {v.x / k, v.y / k}; }
constexpr Vec2& operator+=(Vec2& a, Vec2 b) { return a = a + b; }
constexpr Vec2& operator-=(Vec2& a, Vec2 b) { return a = a - b; }
constexpr double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
/// Positive when `b` points to the right of `a`.
constexpr double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
constexpr Vec2 right_of(Vec2 forward) { return {-forward.y, forward.x}; }
/// Rotates `local` (forward, right) out of a body frame whose x axis is the unit vector `forward`.
constexpr Vec2 rotated(Vec2 local, Vec2 forward) { return forward * local.x + right_of(forward) * local.y; }
constexpr Vec2 lerp(Vec2 a, Vec2 b, double t) { return a + (b - a) * t; }
inline double length(Vec2 v) { return std::sqrt(dot(v, v)); }
inline double distance(Vec2 a, Vec2 b) { return length(a - b); }
constexpr double distance_squared(Vec2 a, Vec2 b) { return dot(a - b, a - b); }
/// `v` scaled to length 1. The zero vector is returned unchanged.
inline Vec2 normalized(Vec2 v) {
  const double size = length(v);
  return size > 0 ? v / size : v;
}

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 v, double k) { return {v.x * k, v.y * k, v.z * k}; }
constexpr Vec3 operator/(Vec3 v, double k) { return {v.x / k, v.y / k, v.z / k}; }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 operator-(Vec3 v) { return {-v.x, -v.y, -v.z}; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr Vec3 lerp(Vec3 a, Vec3 b, double t) { return a + (b - a) * t; }
inline double length(Vec3 v) { return std::sqrt(dot(v, v)); }
inline double distance(Vec3 a, Vec3 b) { return length(a - b); }
constexpr double distance_squared(Vec3 a, Vec3 b) { return dot(a - b, a - b); }
/// `v` scaled to length 1. The zero vector is returned unchanged.
inline Vec3 normalized(Vec3 v) {
  const double size = length(v);
  return size > 0 ? v / size : v;
}
inline bool is_finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

}  // namespace roadtest
