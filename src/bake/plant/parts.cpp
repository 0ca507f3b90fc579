// The stages of pieces.hpp, in order.

#include <charconv>
#include <set>

#include "bake/plant/pieces.hpp"

namespace strew::bake {
using namespace plant;
namespace {

// For each level of detail, finest first, which primitives are in it.
std::vector<std::vector<bool>> levels_of(const Model& model) {
  std::set<int> numbers;
  for (const Primitive& primitive : model.primitives) {
    if (const int number = lod_in_name(primitive.node); number >= 0) {
      numbers.insert(number);
    }
  }
  // Nodes without a number are the finest level if none is numbered 0, and else part of it.
  const auto unnumbered = [](const Primitive& p) { return lod_in_name(p.node) < 0; };
  if (numbers.empty() ||
      std::any_of(model.primitives.begin(), model.primitives.end(), unnumbered)) {
    numbers.insert(0);
  }
  std::vector<std::vector<bool>> levels;
  for (const int number : numbers) {
    std::vector<bool>& chosen = levels.emplace_back();
    for (const Primitive& primitive : model.primitives) {
      chosen.push_back(std::max(lod_in_name(primitive.node), 0) == number);
    }
  }
  return levels;
}

}  // namespace

std::string_view name_of(PartKind kind) {
  constexpr std::array<std::string_view, 5> kNames{"trunk", "branch", "frond", "blade", "leaf"};
  return kNames.at(static_cast<std::size_t>(kind));
}

int lod_in_name(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::size_t word = lower.rfind("lod");
  if (word == std::string::npos ||
      (word > 0 && name[word] == 'l' && lower[word - 1] >= 'a' && lower[word - 1] <= 'z')) {
    return -1;  // "Clod2" is no level of detail.
  }
  const std::size_t digits = std::min(lower.find_first_not_of("_- ", word + 3), lower.size());
  int number = -1;
  std::from_chars(lower.data() + digits, lower.data() + lower.size(), number);
  return number;
}

Plant find_parts(const Model& model, const PlantOptions& options) {
  const std::vector<std::vector<bool>> levels = levels_of(model);
  Anatomy anatomy = describe_pieces(model, levels[0], options);
  attach_pieces(anatomy);
  Plant plant = assemble_parts(model, anatomy);
  if (options.occlusion) {
    bake_occlusion(model, anatomy, plant);
  }
  for (std::size_t i = 1; i < levels.size(); ++i) {
    copy_nearest(model, levels[0], plant, model, levels[i], options, plant);
  }
  return plant;
}

Plant match_parts(const Model& model, const Model& finest, const Plant& plant,
                  const PlantOptions& options) {
  check_baked_for(finest, plant);
  Plant matched{.parts = plant.parts, .box = plant.box};
  for (const Primitive& primitive : model.primitives) {
    matched.vertices.emplace_back(primitive.positions.size());
  }
  for (const std::vector<bool>& chosen : levels_of(model)) {
    copy_nearest(finest, levels_of(finest)[0], plant, model, chosen, options, matched);
  }
  return matched;
}

namespace plant {

std::vector<bool> finest_level(const Model& model) { return levels_of(model)[0]; }

void check_baked_for(const Model& model, const Plant& plant) {
  const auto fits = [](const Primitive& primitive, const std::vector<PlantVertex>& vertices) {
    return primitive.positions.size() == vertices.size();
  };
  if (plant.parts.empty() || !std::equal(model.primitives.begin(), model.primitives.end(),
                                         plant.vertices.begin(), plant.vertices.end(), fits)) {
    throw Error(ErrorKind::usage, "", "the plant was not found in this model",
                "pass what find_parts or match_parts gave for it");
  }
}

}  // namespace plant
}  // namespace strew::bake
