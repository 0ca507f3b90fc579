#include "base/model_names.hpp"

#include <algorithm>
#include <array>

namespace strew {

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

int find_last_word(std::string_view name, std::span<const std::string_view> words) {
  const std::string lower = ascii_lower(name);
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
