// A file's plants, as a recipe's asset takes them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/io.hpp"
#include "strew/model.hpp"

namespace strew::gltf {

/// The keys of an asset that say how its file is read. What is absent is decided from the file.
struct PlantKeys {
  std::optional<bool> variants;
  std::optional<bool> vertex_colors;
};

struct LoadedPlant {
  std::string name;  ///< Its own within the file; empty if it is the only one.
  NodeNames nodes;   ///< As ModelOptions::node, they give this model again.
  SharedModel model;
};

struct LoadedPlants {
  std::vector<LoadedPlant> plants;  ///< At least one.
  /// Why they are very likely wrong as they are, each with the key that settles it.
  std::vector<Message> doubts;
};

LoadedPlants load_plants(const std::filesystem::path& path, const ModelOptions& options,
                         const PlantKeys& keys, Warnings& warnings);

}  // namespace strew::gltf
