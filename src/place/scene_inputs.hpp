// The recipe that runs. A Recipe also holds what only its file needs: templates, biomes, the names
// of logs and the positions of keys. Rules and fields see none of that, only this view.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "place/layer_plan.hpp"
#include "strew/error.hpp"

namespace strew {

struct Layer;
struct Shape;
struct ShapeLibrary;

namespace surface {
class Mesh;
}

/// Checked and loaded. It lasts as long as its scene.
struct SceneInputs {
  std::uint64_t seed;
  const Terrain& terrain;
  const std::map<std::string, Mask>& masks;
  const std::map<std::string, Shape>& shapes;
  const std::map<std::string, std::string>& fields;  ///< Expressions by name.
  const std::vector<Layer>& layers;

  std::shared_ptr<const Ground> ground;  ///< The terrain, or without one the top of every surface.
  Region extent;                         ///< Over which masks are stretched.
  const std::map<std::string, std::shared_ptr<const surface::Mesh>>& surfaces;
  const ShapeLibrary& shape_library;
  SharedRaster flow;  ///< From field::make_flow_raster.

  /// Where a key such as "layers[1].density" stands, for a message.
  std::function<std::string(std::string_view key_path)> place_of;
  /// The finished plan of a layer. It throws at `place` if there can be none.
  std::function<std::shared_ptr<const LayerPlan>(const std::string& name, const std::string& place)>
      plan_of;
};

}  // namespace strew
