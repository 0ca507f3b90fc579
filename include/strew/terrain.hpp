// The ground that instances stand on, and the masks stretched over it.
#pragma once

#include <optional>
#include <string>

#include "strew/geometry.hpp"
#include "strew/raster.hpp"
#include "strew/raster_file.hpp"

namespace strew {

/// How a quad of four samples is filled.
enum class Triangulation {
  main,     ///< Split from (column, row) to (column + 1, row + 1).
  anti,     ///< Split from (column + 1, row) to (column, row + 1).
  checker,  ///< `main` where column + row is even, else `anti`.
  bilinear  ///< Not split.
};

struct Terrain {
  SharedRaster heights;  ///< Samples are vertices: N samples span N - 1 quads.
  /// Metres from the first sample to the last. Give this or `sample_spacing`.
  std::optional<MapPoint> size;
  std::optional<MapPoint> sample_spacing;  ///< Metres; 1 when neither is given.
  /// The heights at a stored 0 and at the raster's full scale.
  std::optional<Range> height_range;
  Point origin;                                ///< Where the first sample's zero height lies.
  std::optional<Triangulation> triangulation;  ///< `main` when absent.
  std::optional<Georeference> georeference;    ///< Carried into layouts; moves nothing.
  HeightmapFile file;  ///< Where strew::io finds `heights`; scattering ignores it.
};

/// A terrain's settings, resolved: sample (column, row) with the stored value v lies at
/// origin + (column * spacing.x, v * height_scale, row * spacing.z).
struct TerrainFrame {
  Point origin;
  MapPoint spacing;
  double height_scale = 1;
  Triangulation triangulation = Triangulation::main;
  Region extent;
};

/// Throws if the terrain has no heights, or if its settings are missing or at odds.
TerrainFrame frame_of(const Terrain& terrain);

/// Weights from 0 to 1, stretched over the whole terrain and read bilinearly. Holes weigh 0.
struct Mask {
  SharedRaster weights;
  bool invert = false;
  /// After inverting, a weight at or above this becomes 1 and any other becomes 0.
  std::optional<double> threshold;
  MaskFile file;  ///< Where strew::io finds `weights`; scattering ignores it.
};

}  // namespace strew
