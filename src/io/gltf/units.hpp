// What the tool that wrote a model's file says about its units.
#pragma once

#include <optional>
#include <string>

#include "io/gltf/document.hpp"

namespace strew::gltf {

/// For Model::exporter_unit.
std::optional<double> exporter_unit(const Document& document);

/// The text of a file's `extras`, after adding what keeps the model's exporter_unit in a file that
/// Strew writes. `extras` is an object or null, and the text is empty if there are none.
std::string extras_with_unit(const Model& model, Json extras);

}  // namespace strew::gltf
