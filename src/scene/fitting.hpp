// Brings a model into metres, upright and onto its origin, by its asset's keys or by its shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {

bool is_builtin(const Asset& asset);

/// Built in, or made by the calling program with no file. It leans only if the recipe says so.
bool is_generated(const Asset& asset);

/// An asset's style key, or else its layer's.
template <class T>
std::optional<T> setting(const Asset& asset, const Layer& layer, std::optional<T> Style::*key) {
  return asset.style.*key ? asset.style.*key : layer.style.*key;
}

/// Whether the recipe says how deep the asset stands, so that it is not moved or leaned to suit.
bool is_seated_by_hand(const Asset& asset, const Layer& layer);

struct FitChoice {
  ModelFit fit;
  std::vector<Decision> decisions;
  /// Why the model is very likely wrong as it is, and the key that settles it. With no places.
  std::vector<Message> doubts;
  Warnings warnings;
};

/// `model` is the asset's, not yet fitted.
FitChoice choose_fit(const Model& model, const Asset& asset, const Layer& layer);

/// A copy of the asset whose model and levels of detail are all set and fitted. Those that are
/// fitted already stay. Throws ErrorKind::usage at `place` for a doubt.
Asset fitted_asset(const Asset& asset, const Layer& layer, const std::string& place,
                   Warnings& warnings);

/// What a recipe with no keys would make of the model in the file `mesh`, and why.
std::vector<Decision> default_decisions(const Model& model, const std::string& mesh);

}  // namespace strew
