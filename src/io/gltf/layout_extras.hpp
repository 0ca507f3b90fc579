// What a layout's file says of itself in `extras`, written and read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "io/gltf/value.hpp"
#include "strew/layout.hpp"

namespace strew::gltf {

/// The instance attribute that holds each id as four u16, lowest first.
inline constexpr const char* kIdAttribute = "_ID";

/// Where the parts of a LayoutInfo are in the file.
struct LayoutNames {
  /// By layer and asset. Absent where the mesh only stands in for a missing model.
  std::vector<std::vector<std::optional<std::size_t>>> meshes;
  std::vector<std::string> attributes;  ///< Such as "_WIND_PHASE".
  /// By layer, asset and place in its `lods`, for those that have a model.
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, std::size_t> lod_meshes;
  /// No node uses those, so another program may drop them. The file then has fewer than this.
  std::size_t mesh_count = 0;
};

/// An underscore and the name in capitals, numbered where that would not be unique.
std::vector<std::string> attribute_names(const std::vector<AttributeInfo>& attributes);

/// The file's top-level `extras`.
std::string file_extras(const LayoutInfo& info, const LayoutNames& names);

bool has_layout_extras(const Value& root);

/// The reverse of file_extras, without the models.
void read_file_extras(const Value& root, LayoutInfo& info, LayoutNames& names);

std::string bounds_json(const Bounds& bounds);
Bounds read_bounds(const Value& bounds);

}  // namespace strew::gltf
