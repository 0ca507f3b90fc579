// What an expression is made from: values that the ground, images, noise, shapes and other layers
// give at batches of points.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "place/place.hpp"
#include "strew/terrain.hpp"

namespace strew::field {

/// Every value lies within this of zero, so no arithmetic gives an infinity or a NaN.
inline constexpr float kHuge = 1e30F;
inline constexpr Range kAnyValue{-kHuge, kHuge};

/// Where a field is wanted.
struct Site {
  Points points;  ///< They lie in their box.
  Workspace& space;
  /// Rows at these points whose height and gradients are the ground's, if there are any.
  const Candidates* grounded = nullptr;
};

class Source {
 public:
  explicit Source(const Range& bounds, StepInputs inputs = {})
      : bounds_(bounds), inputs_(std::move(inputs)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Its values are held to this once it has given them, and a NaN is taken for 0.
  [[nodiscard]] const Range& bounds() const { return bounds_; }
  [[nodiscard]] const StepInputs& inputs() const { return inputs_; }

  /// Holds its values in the box. It costs much less than evaluating `points` points.
  [[nodiscard]] virtual Range range_in(const Box& /*box*/, double /*points*/,
                                       Scratch& /*scratch*/) const {
    return bounds_;
  }

  /// Likewise, at the points of a site.
  [[nodiscard]] virtual Range range_at(const Site& site) const {
    return range_in(site.points.box, static_cast<double>(site.points.count), site.space.scratch());
  }

  /// Whether it reads a site's rows, and so is never given just some of a site's points.
  [[nodiscard]] virtual bool reads_rows() const { return false; }

  /// A value depends on its position alone. `out` is a Buffer's data.
  virtual void evaluate(const Site& site, float* out) const = 0;

 private:
  Range bounds_;
  StepInputs inputs_;
};

using SharedSource = std::shared_ptr<const Source>;

// In kernels.cpp.

/// Spread about evenly from 0 to 1. `size` is from one peak to the next, in metres.
SharedSource make_fractal_noise(std::uint64_t key, double size, int octaves, double roughness);

enum class CellMeasure { to_centre, to_border, value };

/// Of the cell of the nearest of some random points, about `size` apart. Distances are in sizes.
SharedSource make_cellular_noise(std::uint64_t key, double size, CellMeasure measure);

// In sources.cpp and cover.cpp.

/// Metres to the nearest footprint, from 0 to `reach`.
SharedSource make_nearest(const std::shared_ptr<const LayerPlan>& layer, double reach);
/// 1 under a crown that is `spread` times as wide as its model, whose outer share `soft` fades.
/// `assets` says, for each of the layer's, whether its crowns count.
SharedSource make_cover(const std::shared_ptr<const LayerPlan>& layer, double spread, double soft,
                        std::vector<bool> assets);
/// A layer whose crowns take light, but for those of the assets that are `bare`.
struct Canopy {
  std::shared_ptr<const LayerPlan> layer;
  std::vector<bool> bare;
};

/// The share of the light that passes through all of them.
SharedSource make_floor_light(std::vector<Canopy> canopies);
/// How many stand within `radius` metres.
SharedSource make_count(const std::shared_ptr<const LayerPlan>& layer, double radius);

// Maps of a heightmap's form. Each is a raster that computes its samples as they are read, and is
// then stretched over the terrain like a mask.

struct TerrainMap {
  SharedRaster raster;
  double reach = 0;  ///< How far from a point its value reads the heights, in metres.
};

/// The maps that a scene's expressions hold. Those that fit in 40 MB keep all that they compute.
/// Of the rest, a thread keeps the window that it computed for one rule, for the next.
class TerrainMaps {
 public:
  /// The first of this name that is still in use, or else `made`.
  TerrainMap named(const std::string& name, const TerrainMap& made);

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const Raster>> rasters_;
};

/// What the eight samples around one say of it.
enum class Stencil {
  gradient_x,  ///< Rise over run, by Horn, "Hill shading and the reflectance map" (1981).
  gradient_z,
  curvature,  ///< How much the gradient falls in 100 m, summed over both axes.
  relief      ///< Metres above their mean.
};

/// They lie `radius` metres away on each axis, to the nearest sample, and at least one.
TerrainMap make_stencil_map(const Terrain& terrain, Stencil stencil, double radius);

/// The share of the sky that the ground within `radius` hides, beyond what a plane would.
TerrainMap make_occlusion_map(const Terrain& terrain, double radius);

/// 1 where the ground within `reach` does not hide the sun, and 0 in its shadow.
TerrainMap make_unshadowed_map(const Terrain& terrain, double bearing, double elevation,
                               double reach);

/// The area that drains through each metre of contour. The first read goes over the whole terrain,
/// and the result is kept. Null if there is no heightmap.
SharedRaster make_flow_raster(const Terrain& terrain);

}  // namespace strew::field
