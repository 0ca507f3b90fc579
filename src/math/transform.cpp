#include "math/transform.hpp"

#include <cmath>

#include "math/portable_math.hpp"
#include "strew/geometry.hpp"

namespace strew {
namespace {

Eigen::Quaterniond to_eigen(const Quat& q) { return {q.w, q.x, q.y, q.z}; }

Eigen::Vector3d axis_of(const Transform& transform, int index) {
  return transform.matrix().col(index);
}

Eigen::Vector3d weighted_sum(const Eigen::Vector3d& x, const Eigen::Vector3d& y,
                             const Eigen::Vector3d& z, const Point& weights) {
  return x * weights.x + y * weights.y + z * weights.z;
}

// Eigen's normalized() adds the squares in pairs.
Eigen::Quaterniond unit_quaternion(const Eigen::Quaterniond& q) {
  const double size = std::sqrt(q.x() * q.x() + q.y() * q.y() + q.z() * q.z() + q.w() * q.w());
  return size > 0 ? Eigen::Quaterniond(q.coeffs() / size) : Eigen::Quaterniond::Identity();
}

Transform from_parts(const Eigen::Vector3d& translation, const Eigen::Quaterniond& rotation,
                     const Eigen::Vector3d& scale) {
  Transform transform;
  transform.linear() = rotation.toRotationMatrix() * scale.asDiagonal();
  transform.translation() = translation;
  return transform;
}

}  // namespace

Point rotated(const Quat& rotation, const Point& point) {
  return from_eigen(to_eigen(rotation) * to_eigen(point));
}

Quat turned(const Quat& rotation, const Point& axis, double degrees) {
  if (degrees == 0) {
    return rotation;
  }
  // Eigen::AngleAxis would call the C library's sine.
  const Point half = axis * portable::sin_degrees(degrees / 2);
  const Eigen::Quaterniond turn(portable::cos_degrees(degrees / 2), half.x, half.y, half.z);
  const Eigen::Quaterniond q = unit_quaternion(turn * to_eigen(rotation));
  // Adding 0 turns a negative zero into a positive one.
  const auto part = [](double value) { return static_cast<float>(value) + 0.0F; };
  return {part(q.x()), part(q.y()), part(q.z()), part(q.w())};
}

std::array<double, 16> instance_matrix(const Point& position, const Quat& rotation,
                                       const Vec3& scale) {
  std::array<double, 16> matrix{};
  Eigen::Map<Eigen::Matrix4d>(matrix.data()).topRows<3>() =
      from_parts(to_eigen(position), to_eigen(rotation), to_eigen(to_point(scale))).matrix();
  matrix[15] = 1;
  return matrix;
}

Transform to_transform(const Trs& trs) {
  return from_parts(Eigen::Vector3d(trs.translation.data()),
                    unit_quaternion(Eigen::Quaterniond(trs.rotation.data())),
                    Eigen::Vector3d(trs.scale.data()));
}

Transform to_transform(const std::array<double, 16>& matrix) {
  Transform transform;
  transform.matrix() = Eigen::Map<const Eigen::Matrix4d>(matrix.data()).topRows<3>();
  return transform;
}

Trs decompose(const Transform& transform) {
  Trs trs;
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  for (int i = 0; i < 3; ++i) {
    const Point axis = from_eigen(axis_of(transform, i));
    const double sign = i == 0 && is_mirrored(transform) ? -1 : 1;
    trs.translation[i] = transform(i, 3);
    trs.scale[i] = sign * length(axis);
    rotation.col(i) = to_eigen(normalized(axis * sign, from_eigen(rotation.col(i))));
  }
  const Eigen::Vector4d q = unit_quaternion(Eigen::Quaterniond(rotation)).coeffs();
  // q and -q are one rotation: choose that whose largest part is positive.
  const double sign = q.maxCoeff() >= -q.minCoeff() ? 1 : -1;
  trs.rotation = {sign * q.x() + 0, sign * q.y() + 0, sign * q.z() + 0, sign * q.w() + 0};
  return trs;
}

Point transform_point(const Transform& transform, const Point& point) {
  return transform_vector(transform, point) + from_eigen(axis_of(transform, 3));
}

Point transform_vector(const Transform& transform, const Point& vector) {
  return from_eigen(
      weighted_sum(axis_of(transform, 0), axis_of(transform, 1), axis_of(transform, 2), vector));
}

// By the cofactors, which unlike the inverse exist for a flattening transform too.
Point transform_normal(const Transform& transform, const Point& normal) {
  const Eigen::Vector3d x = axis_of(transform, 0);
  const Eigen::Vector3d y = axis_of(transform, 1);
  const Eigen::Vector3d z = axis_of(transform, 2);
  return from_eigen(weighted_sum(y.cross(z), z.cross(x), x.cross(y), normal)) *
         (is_mirrored(transform) ? -1 : 1);
}

Transform compose(const Transform& outer, const Transform& inner) {
  Transform both;
  for (int i = 0; i < 4; ++i) {
    const Point axis = from_eigen(axis_of(inner, i));
    both.matrix().col(i) =
        to_eigen(i < 3 ? transform_vector(outer, axis) : transform_point(outer, axis));
  }
  return both;
}

bool is_mirrored(const Transform& transform) { return transform.linear().determinant() < 0; }

bool is_translation(const Transform& transform) {
  return transform.linear() == Eigen::Matrix3d::Identity();
}

bool is_sheared(const Transform& transform) {
  const auto oblique = [&](int a, int b) {
    return std::abs(axis_of(transform, a).normalized().dot(axis_of(transform, b).normalized())) >
           1e-3;
  };
  return oblique(0, 1) || oblique(1, 2) || oblique(2, 0);
}

// Signs change by subtracting from 0, which never makes a negative zero.

std::vector<std::string> space_names() { return {"gltf", "unreal", "unity", "godot", "blender"}; }

double units_per_metre(Space space) { return space == Space::unreal ? 100 : 1; }

Point position_in(Space space, const Point& position) {
  const auto [x, y, z] = position;
  switch (space) {
    case Space::unreal:
      return {100 * x, 100 * z, 100 * y};
    case Space::unity:
      return {0 - x, y, z};
    case Space::blender:
      return {x, 0 - z, y};
    default:
      return position;
  }
}

Point position_from(Space space, const Point& position) {
  const auto [x, y, z] = position;
  switch (space) {
    case Space::unreal:
      return {x / 100, z / 100, y / 100};
    case Space::unity:
      return {0 - x, y, z};
    case Space::blender:
      return {x, z, 0 - y};
    default:
      return position;
  }
}

// Mirroring the axes also reverses the sense of a turn.
Quat rotation_in(Space space, const Quat& rotation) {
  const auto [x, y, z, w] = rotation;
  switch (space) {
    case Space::unreal:
      return {0 - x, 0 - z, 0 - y, w};
    case Space::unity:
      return {x, 0 - y, 0 - z, w};
    case Space::blender:
      return {x, 0 - z, y, w};
    default:
      return rotation;
  }
}

Quat rotation_from(Space space, const Quat& rotation) {
  const auto [x, y, z, w] = rotation;
  return space == Space::blender ? Quat{x, z, 0 - y, w} : rotation_in(space, rotation);
}

Vec3 scale_in(Space space, const Vec3& scale) {
  const bool z_is_up = space == Space::unreal || space == Space::blender;
  return z_is_up ? Vec3{scale.x, scale.z, scale.y} : scale;
}

Region region_in(Space space, const Region& region) {
  const auto [x0, z0, x1, z1] = region;
  switch (space) {
    case Space::unreal:
      return {100 * x0, 100 * z0, 100 * x1, 100 * z1};
    case Space::unity:
      return {0 - x1, z0, 0 - x0, z1};
    case Space::blender:
      return {x0, 0 - z1, x1, 0 - z0};
    default:
      return region;
  }
}

Region region_from(Space space, const Region& region) {
  const auto [x0, z0, x1, z1] = region;
  return space == Space::unreal ? Region{x0 / 100, z0 / 100, x1 / 100, z1 / 100}
                                : region_in(space, region);
}

}  // namespace strew
