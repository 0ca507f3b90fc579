#include "io/gltf/assets_file.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace strew {
namespace {

Instances one_of_each(const LayoutInfo& info) {
  Instances all;
  for (std::uint32_t layer = 0; layer < info.layers.size(); ++layer) {
    const std::vector<AssetInfo>& assets = info.layers[layer].assets;
    for (std::uint32_t asset = 0; asset < assets.size(); ++asset) {
      all.clusters.push_back({layer, asset, all.clusters.size(), 1, {}, assets[asset].bounds});
    }
  }
  const std::size_t count = all.clusters.size();
  all.positions.resize(count);
  all.rotations.resize(count);
  all.scales.resize(count, {1, 1, 1});
  all.ids.resize(count);
  all.keys.resize(count);
  for (const AttributeInfo& attribute : info.attributes) {
    all.attributes.emplace_back(count * attribute.components, attribute.fallback);
  }
  return all;
}

}  // namespace

void write_sharing_assets(const std::filesystem::path& path, const LayoutInfo& info,
                          gltf::SharedFiles* shared) {
  replay({info, one_of_each(info)}, *open_sharing_gltf_layout(path, {.nodes = true}, shared));
}

void write_assets(const std::filesystem::path& path, const LayoutInfo& info) {
  check_layout_output(path, {.nodes = true});
  write_sharing_assets(path, info, nullptr);
}

}  // namespace strew
