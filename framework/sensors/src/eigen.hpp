#pragma once

#include <Eigen/Core>

#include "roadtest/sensors/transform.hpp"

/// Conversions to and from Eigen, which no public header includes.
namespace roadtest {

inline Eigen::Vector3d to_eigen(Vec3 v) { return {v.x, v.y, v.z}; }
inline Vec3 from_eigen(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

/// The matrix whose columns are the transform's axes.
inline Eigen::Matrix3d rotation_of(const Transform& transform) {
  Eigen::Matrix3d rotation;
  rotation << to_eigen(transform.forward), to_eigen(transform.right), to_eigen(transform.up);
  return rotation;
}

}  // namespace roadtest
