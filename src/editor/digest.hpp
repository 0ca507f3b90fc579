// For incremental builds: whether the edits that bear on a part of the map have changed.
#pragma once

#include <cstdint>
#include <map>

#include "scene/compiled_scene.hpp"

namespace strew {

/// How far an edit to a layer, or to one that it reads, can change it, in metres. This can be much
/// less than its reach: no edit changes the ground, or a source that reads no layer.
double edit_reach(const LayerPlan& layer);

/// Remembers the stamps that it has read, so keep one for a whole build. Not for two threads.
class EditDigests {
 public:
  explicit EditDigests(const CompiledScene& scene) : scene_(scene) {}

  /// A hash of just the edits that the layer's own steps can read while placing `box`, and 0 if
  /// there are none. Their places in the log do not enter into it. The layers, masks and ground
  /// that its steps declare as inputs must be hashed as well.
  std::uint64_t of(std::size_t layer, const Box& box) {
    return of(layer, box, scene_.layers[layer]->reach);
  }
  /// The same as if the layer reached this many metres, which is no less than it does.
  std::uint64_t of(std::size_t layer, const Box& box, double reach);

 private:
  std::uint64_t of_raster(const Raster& raster);
  std::uint64_t of_strokes(const LayerEdits& edits, const Box& box);

  const CompiledScene& scene_;
  std::map<const Raster*, std::uint64_t> rasters_;
};

}  // namespace strew
