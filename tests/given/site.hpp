// A folder of files that a test writes, and the recipes that read them.
#pragma once

#include <string>
#include <vector>

#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {

/// A node of a scene of boxes. Each mesh is a box of its `size`, and stands on its origin.
struct BoxNode {
  std::string name, mesh;  ///< No mesh makes an empty.
  Point at;
  Point size{1, 1, 1};
  double yaw = 0;
};

class Site {
 public:
  explicit Site(Terrain ground = hills(1, 129, 129)) : terrain(std::move(ground)) {}

  /// `layers` is the JSON between the brackets of "layers".
  Recipe load(const std::string& layers);
  Items scatter(const std::string& layers) { return scatter_items(load(layers)); }
  /// Writes the table, and scatters a layer of pines and rocks with these keys in its "from".
  Items from_table(const std::string& text, const std::string& keys = "");
  void write_boxes(const std::string& name, const std::vector<BoxNode>& nodes) const;
  /// "camp.gltf": a tent, two logs, and a table with a crate on it and a lamp on that.
  void write_camp(double floor = 0) const;

  Terrain terrain;
  TempFolder folder;
  Warnings warnings;  ///< Of the last load, and its scene.
};

Items of_asset(const Items& items, const std::string& asset);

/// As highest_gap, but over the whole rectangular underside of a camp's tent, table or log.
double gap_under(const Terrain& terrain, const Item& item);

/// Degrees about +Y.
double yaw_of(const Item& item);

}  // namespace strew::test
