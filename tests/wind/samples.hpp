// The plants that every property must hold for.
#pragma once

#include <functional>

#include "strew/bake.hpp"

namespace strew::test {

struct Sample {
  std::string name;
  Model model;
  bake::Plant plant;
};

/// Synthetic plants, the built-in models, and the real ones where they are present.
const std::vector<Sample>& samples();

/// One of the files under meshes/.
const Sample& real(const std::string& name);

void each_vertex(const Model& model, const std::function<void(std::size_t, std::size_t)>& visit);

}  // namespace strew::test
