// What planning and baking both ask of a model.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "strew/model.hpp"

namespace strew {

// Applies a ModelFit.

/// A point or a direction after the turn that takes `up` to +Y.
constexpr Vec3 upright(Vec3 v, UpAxis up) {
  return up == UpAxis::y ? v : up == UpAxis::z ? Vec3{v.x, v.z, -v.y} : Vec3{v.x, -v.z, v.y};
}

/// Turned, moved and scaled, with its normals, tangents, wind pivots and collision shape.
Model fit_model(Model model, const ModelFit& fit);

// What the names of a model's materials and nodes say about it.

enum class Tissue : std::uint8_t { leaves, unknown, wood };

/// Where the last word of `name` that starts with one of `words`, which are in lower case, begins;
/// -1 if there is none. "fernTrunk" has the word "trunk", and "redwood" has no "wood".
int find_last_word(std::string_view name, std::span<const std::string_view> words);

/// Empty if it has no material.
std::string material_name(const Model& model, const Primitive& primitive);

/// By the last telling word of its material's name, or else of its node's.
Tissue tissue_by_name(const Model& model, const Primitive& primitive);

}  // namespace strew
