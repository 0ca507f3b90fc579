// How the time to bake a plant grows from 100,000 to 1,000,000 vertices.

#include "../tests/wind/synthetic.hpp"
#include "strew/bake.hpp"
#include "timing.hpp"

namespace {

using namespace strew;
using namespace strew::bake;
using namespace strew::synthetic;

// More of the same parts: a taller tree, whose vertices are nearly all in leaf cards.
Model leafy_tree(int vertices) {
  constexpr int kCards = 600;  // On each branch.
  const int branches = vertices / (4 * kCards + 100);
  Model model{.primitives = {{}, {}}};
  add_tube(model.primitives[0], {}, {0, 3 + 0.1F * branches, 0}, 0.2F, 0.05F, 8, 6 * branches);
  for (int i = 0; i < branches; ++i) {
    const Vec3 base{0, 2 + 0.1F * i, 0};
    const Vec3 reach = compass(0.382F * i) * 2 + Vec3{0, 0.5F, 0};
    add_tube(model.primitives[0], base, base + reach, 0.05F, 0.01F);
    for (int card = 0; card < kCards; ++card) {
      const Vec3 at = base + reach * (0.2F + 0.8F * card / kCards);
      add_card(model.primitives[1], at, at + compass(0.618F * card) * 0.1F + Vec3{0, 0.05F, 0});
    }
  }
  return model;
}

// The same parts, more finely cut.
Model dense_tree(int vertices) {
  const auto cuts = static_cast<unsigned>(std::sqrt(vertices / 17.0));
  return tree(5, cuts, cuts).model;
}

double seconds_a_vertex(const char* name, const Model& model) {
  const double vertices =
      model.primitives[0].positions.size() + model.primitives[1].positions.size();
  std::size_t parts = 0;
  const double seconds = bench::median_seconds(3, [&] {
    Model baked = model;
    const Plant plant = find_parts(baked);
    add_wind(baked, plant);
    parts = plant.parts.size();
    make_rig(model, plant);
  });
  fmt::print("{}: {:.0f} vertices, {} parts, {:.3f} s\n", name, vertices, parts, seconds);
  return seconds / vertices;
}

}  // namespace

int main() {
  bool met = true;
  for (const auto& [name, make] :
       {std::pair{"leafy tree", &leafy_tree}, {"dense tree", &dense_tree}}) {
    const double small = seconds_a_vertex(name, make(100000));
    const double large = seconds_a_vertex(name, make(1000000));
    met = bench::at_most("time a vertex at 1,000,000 over that at 100,000", large / small, 1.6) &&
          met;
  }
  return met ? 0 : 1;
}
