// Meshes, materials and textures as Godot's resources.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/engine/godot_binary.hpp"
#include "io/engine/parts.hpp"

namespace strew::godot {

/// Every colour is stored as sRGB, since the Compatibility renderer takes no other. Alpha stays.
std::array<float, 4> to_srgb(std::array<float, 4> linear);

/// The triangles clockwise, which is how Godot tells their fronts.
std::vector<std::uint32_t> clockwise_indices(const Primitive& primitive);

/// Adds materials and textures to one file.
class Meshes {
 public:
  /// `folder` leads from the file to `textures`, and is empty or ends in a slash.
  Meshes(ResourceFile& file, SideFiles& textures, std::string folder)
      : file_(file), textures_(textures), folder_(std::move(folder)) {}

  /// Those of an ArrayMesh. Its materials and textures are added.
  Properties properties(const engine::Parts& parts, const std::string& name);

 private:
  Value add_material(const engine::Part& part);

  ResourceFile& file_;
  SideFiles& textures_;
  std::string folder_;
  std::map<std::string, Value> materials_;
};

}  // namespace strew::godot
