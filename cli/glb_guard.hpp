// Refuses a scatter that cannot fit a GLB at once, and not after writing 4 GiB of it.
#pragma once

#include <filesystem>
#include <memory>

#include "strew/scatter.hpp"

namespace strew::cli {

/// `sink` writes `path`. The scene and the options must outlive the result.
std::unique_ptr<Sink> guard_glb_size(std::unique_ptr<Sink> sink, const std::filesystem::path& path,
                                     const Scene& scene, const ScatterOptions& options);

}  // namespace strew::cli
