// Keeps the flow of water from one run to the next.
#pragma once

#include <vector>

#include "strew/terrain.hpp"

namespace strew::field {

/// Spares a raster of make_flow_raster its first read, with all the samples of an equal one.
void adopt_flow(const Raster& flow, std::vector<float> samples);

}  // namespace strew::field
