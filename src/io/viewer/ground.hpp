// The terrain as the page loads it: tiles of heights, and a coarse copy of them all for far away.
#pragma once

#include <vector>

#include "io/text/json_writer.hpp"
#include "io/viewer/draft.hpp"
#include "strew/terrain.hpp"

namespace strew::viewer {

/// Returns its name in the page. An empty path gives an empty name.
std::string copy_ground_image(const std::filesystem::path& image, Draft& draft);

/// Writes the part that covers `region`, and the JSON object that describes it.
void write_ground(const Terrain& terrain, const Region& region, const std::string& image,
                  Draft& draft, JsonWriter& json);

/// A smooth surface over `region` through the places where instances stand.
Terrain guess_ground(const std::vector<Point>& places, const Region& region);

}  // namespace strew::viewer
