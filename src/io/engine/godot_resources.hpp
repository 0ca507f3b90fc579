// The resources at the head of a .tscn or .tres file.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/engine/parts.hpp"

namespace strew::godot {

/// A user's text as a string.
std::string literal(std::string_view text);

/// Such as "AABB(0, 0, 0, 1, 1, 1)".
std::string aabb(const Bounds& bounds);

/// The lines of a ConcavePolygonShape3D of the solid parts.
std::string shape_properties(const engine::Parts& parts);

/// Those of one file. Each call that adds one returns how a property refers to it.
class Resources {
 public:
  /// Sections that lie inside the file go to `write`, each before any that refers to it. `folder`
  /// leads from the file to `textures`, and is empty or ends in a slash.
  Resources(SideFiles& textures, std::string folder, std::function<void(std::string_view)> write);

  std::string add_external(std::string_view type, const std::string& path);
  std::string add_internal(std::string_view type, std::string_view properties);

  /// The lines of an ArrayMesh. Its materials and textures are added.
  std::string mesh_properties(const engine::Parts& parts, const std::string& name);

  /// The sections of the external ones, which must come before all others.
  [[nodiscard]] const std::string& externals() const { return externals_; }

 private:
  std::string add_material(const engine::PbrMaterial& pbr);

  SideFiles& textures_;
  std::string folder_;
  std::function<void(std::string_view)> write_;
  std::string externals_;
  std::map<std::string, std::string> paths_, materials_;
  std::size_t internals_ = 0;
};

}  // namespace strew::godot
