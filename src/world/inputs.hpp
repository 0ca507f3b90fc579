// Hashes of all that a layer's instances in a box depend on: its own keys, and the inputs that its
// source and steps declare.
#pragma once

#include <map>
#include <mutex>

#include "editor/digest.hpp"
#include "scene/compiled_scene.hpp"
#include "world/cache.hpp"

namespace strew::world {

class InputHashes {
 public:
  /// For the scene's layers of these numbers.
  InputHashes(const CompiledScene& scene, const std::vector<std::size_t>& layers,
              const BuildOptions& options, RasterHashes& rasters);

  /// Threads can share it.
  [[nodiscard]] std::uint64_t of(std::size_t layer, const Box& box) const;

 private:
  /// What a layer reads, itself or through others, each with how far beyond a box, in metres.
  struct Needs {
    std::uint64_t settings = 0;
    /// Keys are names, not addresses, since their order reaches the hash.
    std::map<std::string, std::pair<const RasterBlocks*, double>> rasters;
    std::map<std::string, std::pair<const StepInputs::Local*, double>> locals;
    std::map<std::string, double> shapes, surfaces;
    std::map<std::string, double> roofs;  ///< As StepInputs::roofed_reach, for each of `surfaces`.
    std::map<std::string, std::pair<std::size_t, double>> edits;  ///< With the layer's number.
  };

  const Needs& needs_of(const LayerPlan& plan);
  void add_inputs(const StepInputs& inputs, Needs& needs);
  const RasterBlocks& heights();
  const RasterBlocks& weights(const SharedRaster& raster, const MaskFile& file);
  [[nodiscard]] double rounded_up(double reach) const;
  /// 0 if no edit reaches the box.
  [[nodiscard]] std::uint64_t hash_of_edits(const Needs& needs, const Box& box) const;
  [[nodiscard]] std::uint64_t hash_in(const Needs& needs, const Box& box,
                                      std::uint64_t edits) const;

  const CompiledScene& scene_;
  const BuildOptions& options_;
  RasterHashes& rasters_;
  std::uint64_t global_;
  std::vector<std::shared_ptr<const LayerPlan>> unedited_;  // As CompiledScene::layers.
  mutable std::mutex edits_mutex_;
  mutable EditDigests edits_{scene_};
  std::map<const LayerPlan*, Needs> needs_;
};

}  // namespace strew::world
