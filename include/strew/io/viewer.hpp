// A web page that shows a layout in wind. See docs/viewer.md.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/layout.hpp"
#include "strew/recipe.hpp"
#include "strew/terrain.hpp"

namespace strew {

struct ViewerOptions {
  std::string title;
  std::optional<Terrain> terrain;  ///< When absent, the ground is guessed from the instances.
  /// A PNG or JPEG stretched over the whole terrain; when empty, it is coloured by slope.
  std::filesystem::path terrain_image;
  /// Layers that get no wind. Nor do assets named like rocks or logs, unless they have it baked.
  std::vector<std::string> still_layers;
  /// With their models loaded. If there are any, a guessed ground is walked on but not drawn.
  std::map<std::string, Surface> surfaces;
};

struct ViewerPage {
  std::filesystem::path folder;
  std::vector<std::string> files;  ///< Relative to the folder, with slashes.
  std::uint64_t instances = 0;
};

/// Writes index.html and the folder strew-view into `folder`, in the place of an earlier page.
/// `source` streams the layout to the sink that it is given, as scatter and replay do. If it
/// throws, an earlier page is untouched.
ViewerPage write_viewer(const std::filesystem::path& folder,
                        const std::function<void(Sink&)>& source, const ViewerOptions& options,
                        Warnings& warnings);

}  // namespace strew
