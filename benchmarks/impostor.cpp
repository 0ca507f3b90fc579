// The time to bake a 2048-pixel impostor of a tree with alpha-tested leaves, on two threads: the
// atlas, the cards and their PNG files.

#include <algorithm>
#include <cmath>
#include <ctime>
#include <memory>

#include "../tests/wind/synthetic.hpp"
#include "io/impostor/impostors.hpp"
#include "timing.hpp"

namespace {

using namespace strew;
using namespace strew::synthetic;

// Sprays of leaves, with three fifths of the picture cut away.
bake::Paint spray() {
  constexpr int kSize = 1024;
  auto map = std::make_shared<bake::ColorMap>(bake::ColorMap{kSize, kSize});
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      map->srgb.push_back(
          {static_cast<std::uint8_t>(40 + x % 64), static_cast<std::uint8_t>(100 + y % 96), 30});
      map->alpha.push_back(std::hypot(x % 256 - 128, y % 256 - 128) < 92 ? 255 : 0);
    }
  }
  return {std::move(map)};
}

// The cards keep their size, so ten times the triangles also overlap ten times as deeply.
Model tree_of(int triangles) {
  constexpr int kBranches = 50;
  Model model{.primitives = {{.material = 0}, {.material = 1}},
              .materials = {{}, {.alpha_mode = AlphaMode::mask, .double_sided = true}}};
  Primitive& wood = model.primitives[0];
  Primitive& leaves = model.primitives[1];
  add_tube(wood, {}, {0, 10, 0}, 0.3F, 0.05F, 10, 20);
  for (int i = 0; i < kBranches; ++i) {
    const Vec3 base{0, 3 + 0.13F * i, 0};
    const Vec3 reach = compass(0.382F * i) * (4 - 0.05F * i) + Vec3{0, 1, 0};
    add_tube(wood, base, base + reach, 0.08F, 0.01F, 8, triangles / 2500);
    const auto left = triangles - std::ssize(wood.indices) * kBranches / (i + 1) / 3;
    const int cards =
        static_cast<int>((left * (i + 1) / kBranches - std::ssize(leaves.indices) / 3) / 2);
    for (int card = 0; card < cards; ++card) {
      const Vec3 at = base + reach * (0.3F + 0.7F * card / cards) + compass(0.27F * card) * 0.4F;
      const Vec3 along = compass(0.618F * card) * 0.5F + Vec3{0, 0.3F * (card % 3 - 1), 0};
      const Vec3 across = normalized(cross(along, compass(0.31F * card) + kUp)) * 0.25F;
      const auto first = static_cast<std::uint32_t>(leaves.positions.size());
      leaves.positions.insert(leaves.positions.end(),
                              {at - across, at + across, at + along + across, at + along - across});
      leaves.attributes.resize(1, {"TEXCOORD_0", 2});
      std::vector<float>& uvs = leaves.attributes[0].values;
      uvs.insert(uvs.end(), {0, 1, 1, 1, 1, 0, 0, 0});
      leaves.indices.insert(leaves.indices.end(),
                            {first, first + 1, first + 2, first, first + 2, first + 3});
    }
  }
  return model;
}

double seconds_for(int triangles, int repeats) {
  const Model model = tree_of(triangles);
  const bake::Paints paints{{}, spray()};
  const std::clock_t start = std::clock();
  const double seconds = bench::median_seconds(
      repeats, [&] { impostor_model(model, paints, {.size = 2048, .control = {2}}); });
  fmt::print("{} triangles: {:.2f} s, and {:.2f} s of CPU\n",
             (model.primitives[0].indices.size() + model.primitives[1].indices.size()) / 3, seconds,
             static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / repeats);
  return seconds;
}

}  // namespace

int main() {
  const double small = seconds_for(20000, 3);
  const double large = seconds_for(200000, 1);
  const bool quick = bench::at_most("seconds for 20,000 triangles", small, 5);
  const bool linear = bench::at_most("time for ten times as many, over that", large / small, 10);
  return quick && linear ? 0 : 1;
}
