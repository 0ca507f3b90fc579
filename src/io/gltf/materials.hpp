// Materials on their way into a new file. Equal images, samplers, textures and materials are
// written once, whatever files they come from.
#pragma once

#include <cstddef>

#include "io/gltf/file_writer.hpp"
#include "strew/model.hpp"

namespace strew::gltf {

/// Writes a model's material and returns its index. One from a file is copied whole, with its
/// textures and extensions, and with any change that the caller made to the Material.
std::size_t write_material(FileWriter& file, const Model& model, std::size_t index);

/// A matt material that shows a PNG or JPEG file, without repeating it.
std::size_t write_picture_material(FileWriter& file, const std::string& name, Bytes picture);

/// The "copyright" and "extras" of the file that a model came from, as a JSON object; or empty.
std::string credit_of(const Model& model);

}  // namespace strew::gltf
