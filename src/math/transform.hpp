// Affine transforms, on Eigen. This is the one file that includes Eigen, which takes seconds to
// parse: keep it out of headers that many folders read.
#pragma once

// SIMD would make the order of sums, and so the last bit, depend on the CPU.
#define EIGEN_DONT_VECTORIZE
#include <Eigen/Geometry>
#include <array>

#include "math/vector.hpp"

namespace strew {

/// It starts uninitialised: begin with Transform::Identity(). Unaligned, so that it is the same
/// type in a program whose own use of Eigen is vectorised.
using Transform = Eigen::Transform<double, 3, Eigen::AffineCompact, Eigen::DontAlign>;

/// Translation, rotation (x, y, z, w) and scale, which apply from last to first, as in glTF.
struct Trs {
  std::array<double, 3> translation{0, 0, 0};
  std::array<double, 4> rotation{0, 0, 0, 1};
  std::array<double, 3> scale{1, 1, 1};
};

inline Eigen::Vector3d to_eigen(const Point& p) { return {p.x, p.y, p.z}; }
inline Point from_eigen(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

/// The rotation is normalised first, and one of zeros is none.
Transform to_transform(const Trs& trs);
/// From a 4 by 4 matrix, column after column.
Transform to_transform(const std::array<double, 16>& matrix);

/// Shear is lost. A mirror becomes a negative scale in X.
Trs decompose(const Transform& transform);

// Eigen's own products add their terms right to left. These add whole columns from the left, the
// order that the golden hashes pin, so use them wherever the result can reach a layout.

Point transform_point(const Transform& transform, const Point& point);
/// Without the translation.
Point transform_vector(const Transform& transform, const Point& vector);
/// Where a surface's normal goes; not of unit length.
Point transform_normal(const Transform& transform, const Point& normal);
/// `inner` first, then `outer`.
Transform compose(const Transform& outer, const Transform& inner);

bool is_mirrored(const Transform& transform);
/// Whether it neither turns nor scales.
bool is_translation(const Transform& transform);
/// Whether its axes are plainly not at right angles.
bool is_sheared(const Transform& transform);

}  // namespace strew
