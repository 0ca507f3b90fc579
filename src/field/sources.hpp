// The sources, by the file that makes them.
#pragma once

#include <string>

#include "field/source.hpp"
#include "shape/shape_set.hpp"

namespace strew::field {

enum class Axis { x, z };

// map_sources.cpp

SharedSource make_position(Axis axis);
/// In [0, 1), and unrelated from one position to the next.
SharedSource make_random(std::uint64_t key);
/// Of the triangle underneath.
SharedSource make_height(std::shared_ptr<const Ground> ground);
SharedSource make_gradient(std::shared_ptr<const Ground> ground, Axis axis);
/// Stretched over `extent`. A `costly` raster computes its samples as they are read.
SharedSource make_raster_source(const SharedRaster& raster, const Region& extent,
                                const Range& bounds, StepInputs inputs, bool costly);
/// Held to `wanted`.
SharedSource make_shape_distance(const std::string& name, const ShapeSet& shapes,
                                 const Range& wanted);
/// How that distance, held to `reach`, rises along an axis.
SharedSource make_shape_gradient(const std::string& name, const ShapeSet& shapes, double reach,
                                 Axis axis);

// noise.cpp

/// Spread about evenly from 0 to 1. `size` is from one peak to the next, in metres.
SharedSource make_fractal_noise(std::uint64_t key, double size, int octaves, double roughness);

enum class CellMeasure { to_centre, to_border, value };

/// Of the cell of the nearest of some random points, about `size` apart. Distances are in sizes.
SharedSource make_cellular_noise(std::uint64_t key, double size, CellMeasure measure);

// neighbours.cpp

/// Metres to the nearest footprint, from 0 to `reach`.
SharedSource make_nearest(const std::shared_ptr<const LayerPlan>& layer, double reach);
/// 1 under a crown that is `spread` times as wide as its model, whose outer share `soft` fades.
SharedSource make_cover(const std::shared_ptr<const LayerPlan>& layer, double spread, double soft);
/// How many stand within `radius` metres.
SharedSource make_count(const std::shared_ptr<const LayerPlan>& layer, double radius);

}  // namespace strew::field
