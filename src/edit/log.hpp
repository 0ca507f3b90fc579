// What holds for an edit whatever the recipe says. Each check throws a usage error at a key's name.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "recipe/describe.hpp"
#include "strew/editor.hpp"
#include "strew/error.hpp"

namespace strew {

/// Of a brush's radius and of one step of its path, in metres, so that differences fit 32 bits.
inline constexpr double kLongestBrush = 1e5;

/// Of the radius that a deleted instance keeps clear, in metres.
inline constexpr double kWidestClearing = 1000;

void check_number(std::string_view key, double number, const Limits& limits);
void check_point(std::string_view key, const MapPoint& point);
void check_region(const Region& region);
void check_brush(const PaintBrush& brush);
void check_edit(const Edit& edit);

/// The layers that an edit names, in its own order.
template <Is<Edit> AnyEdit>
auto layers_named(AnyEdit& edit) {
  std::vector<std::conditional_t<std::is_const_v<AnyEdit>, const EditedLayer*, EditedLayer*>> named;
  std::visit(
      [&](auto& action) {
        if constexpr (requires { action.layers[0].layer; }) {
          for (auto& records : action.layers) {
            named.push_back(&records.layer);
          }
        } else if constexpr (requires { action.layers[0].fingerprint; }) {
          for (auto& layer : action.layers) {
            named.push_back(&layer);
          }
        } else if constexpr (requires { action.layer.fingerprint; }) {
          named.push_back(&action.layer);
        }
      },
      edit.action);
  return named;
}

/// The records that an edit holds: its own, or a lock's for each layer.
template <Is<Edit> AnyEdit>
auto records_in(AnyEdit& edit) {
  auto* records = std::get_if<Records>(&edit.action);
  auto* lock = std::get_if<Lock>(&edit.action);
  return lock != nullptr ? std::span(lock->layers) : std::span(records, records != nullptr ? 1 : 0);
}

}  // namespace strew
