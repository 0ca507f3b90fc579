// Pictures in memory, such as the textures of a model.
#pragma once

#include <string>
#include <vector>

#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew {

/// read_image for bytes, whose format is told by content. Errors name `place`.
Image decode_image(Bytes bytes, const std::string& place);

/// The bytes that write_image would write to `path`.
std::vector<std::uint8_t> encode_image(const std::filesystem::path& path, const Image& image,
                                       const ImageOptions& options);

}  // namespace strew
