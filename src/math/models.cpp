#include "math/models.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <utility>

#include "math/vector.hpp"
#include "strew/model.hpp"

namespace strew {
namespace {

float* values_named(Primitive& primitive, const std::string& name, int components) {
  for (VertexAttribute& attribute : primitive.attributes) {
    if (attribute.name == name && attribute.components == components &&
        attribute.values.size() == components * primitive.positions.size()) {
      return attribute.values.data();
    }
  }
  return nullptr;
}

Vec3 fitted(Vec3 position, const ModelFit& fit) {
  return to_vec3((to_point(upright(position, fit.up)) - fit.origin) * fit.unit_scale);
}

// A pivot and then an anchor each fill one UV set and a half. The last value is the lever.
void fit_pivots(Primitive& primitive, int first_set, const ModelFit& fit) {
  for (const int set : {first_set, first_set + 2}) {
    float* xy = values_named(primitive, "TEXCOORD_" + std::to_string(set), 2);
    float* zw = values_named(primitive, "TEXCOORD_" + std::to_string(set + 1), 2);
    for (std::size_t i = 0; xy != nullptr && zw != nullptr && i < 2 * primitive.positions.size();
         i += 2) {
      const Vec3 moved = fitted({xy[i], xy[i + 1], zw[i]}, fit);
      std::tie(xy[i], xy[i + 1], zw[i]) = std::tuple(moved.x, moved.y, moved.z);
      if (set != first_set && zw[i + 1] > 0) {
        zw[i + 1] = static_cast<float>(zw[i + 1] * fit.unit_scale);
      }
    }
  }
}

}  // namespace

Bounds bounds_of(const Model& model) {
  std::optional<Bounds> box;
  for (const Primitive& primitive : model.primitives) {
    for (const Vec3& p : primitive.positions) {
      box = hull(box.value_or(Bounds{p, p}), p);
    }
  }
  return box.value_or(Bounds{});
}

Model fit_model(Model model, const ModelFit& fit) {
  for (Primitive& primitive : model.primitives) {
    for (Vec3& position : primitive.positions) {
      position = fitted(position, fit);
    }
    for (Vec3& normal : primitive.normals) {
      normal = upright(normal, fit.up);
    }
    float* tangent = values_named(primitive, "TANGENT", 4);
    for (std::size_t i = 0; tangent != nullptr && i < primitive.positions.size();
         ++i, tangent += 4) {
      const Vec3 turned = upright({tangent[0], tangent[1], tangent[2]}, fit.up);
      std::tie(tangent[1], tangent[2]) = std::pair(turned.y, turned.z);
    }
    if (model.wind_pivots) {
      fit_pivots(primitive, *model.wind_pivots, fit);
    }
  }
  if (model.collision) {
    model.collision = std::make_shared<const Model>(fit_model(*model.collision, fit));
  }
  model.sway *= fit.unit_scale;
  model.lod_error *= fit.unit_scale;
  model.fit = fit;
  return model;
}

// An asset's keys may still move the result, so it is not marked as fitted.
Model fit_model(Model model, double unit_scale, bool rebase) {
  const double lowest = rebase ? bounds_of(model).min.y : 0;
  model = fit_model(std::move(model), {.unit_scale = unit_scale, .origin = {0, lowest, 0}});
  model.fit.reset();
  return model;
}

int find_last_word(std::string_view name, std::span<const std::string_view> words) {
  const std::string lower = lower_case(name);
  for (std::size_t i = name.size(); i-- > 0;) {
    const bool after_letter = i > 0 && lower[i - 1] >= 'a' && lower[i - 1] <= 'z';
    const bool begins = !after_letter || (name[i] != lower[i] && name[i - 1] == lower[i - 1]);
    const std::string_view rest = std::string_view(lower).substr(i);
    if (begins && std::ranges::any_of(words, [&](auto word) { return rest.starts_with(word); })) {
      return static_cast<int>(i);
    }
  }
  return -1;
}

std::string material_name(const Model& model, const Primitive& primitive) {
  const auto index = static_cast<std::size_t>(primitive.material);
  return index < model.materials.size() ? model.materials[index].name : "";
}

Tissue tissue_by_name(const Model& model, const Primitive& primitive) {
  // "Branch" and "twig" are left out: they name cards with a picture of one as often as wood.
  static constexpr std::array<std::string_view, 3> kWood{"trunk", "bark", "wood"};
  static constexpr std::array<std::string_view, 10> kLeaves{
      "leaf", "leav", "frond", "foliage", "needle", "blade", "petal", "grass", "fern", "canopy"};
  for (const std::string& name : {material_name(model, primitive), primitive.node}) {
    if (const int order = find_last_word(name, kWood) - find_last_word(name, kLeaves); order != 0) {
      return order > 0 ? Tissue::wood : Tissue::leaves;
    }
  }
  return Tissue::unknown;
}

}  // namespace strew
