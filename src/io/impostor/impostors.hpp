// Impostors as models. An impostor is a level of crossed cards, which every host can draw, whose
// material also holds the atlas for hosts that have the shader.
#pragma once

#include <optional>

#include "bake/impostor/impostor.hpp"
#include "io/file/files.hpp"
#include "strew/model.hpp"

namespace strew {

/// The extension of the cards' material.
inline constexpr const char* kImpostorExtension = "STREW_impostor";

/// Decodes a model's colour textures. They serve any model with the same materials, such as a
/// level made from it. One that cannot be decoded, such as a KTX2, is an input error that names it,
/// unless `plain_colors`: then its material's own colour stands for it.
bake::Paints read_paints(const Model& model, bool plain_colors = false);

/// The cards of `model`, in its space, with one material. Its `source` holds the pictures, so every
/// writer takes it as it takes a loaded model. Throws as extent_of and bake_impostor do.
Model impostor_model(const Model& model, const bake::Paints& paints,
                     const bake::ImpostorOptions& options = {});

/// Gives cards the credit and the fit of the model that they stand for.
Model as_impostor_of(const Model& model, Model cards);

struct StoredImpostor {
  bake::ImpostorLayout layout;  ///< In the space of the model's positions, however it was fitted.
  FileBytes color, normal;      ///< The PNG files of bake::Impostor.
};

/// The atlas of a model that impostor_model made, even after a round trip through a file.
std::optional<StoredImpostor> impostor_of(const Model& model);

}  // namespace strew
