// The page's models, with wind baked into those that are plants.
#pragma once

#include "io/text/json_writer.hpp"
#include "io/viewer/draft.hpp"
#include "strew/error.hpp"
#include "strew/layout.hpp"

namespace strew::viewer {

/// Throws unless each of `still_layers` names a layer.
void check_still_layers(const LayoutInfo& info, const std::vector<std::string>& still_layers);

/// Writes a GLB for each model, and the JSON list of layers that refers to them.
void write_assets(const LayoutInfo& info, const std::vector<std::string>& still_layers,
                  Draft& draft, JsonWriter& json, Warnings& warnings);

}  // namespace strew::viewer
