// A row with no id is known by its place. If it moves in its file, or gains an id, its edits lose
// it: it would stand there unedited, and perhaps twice.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>

#include "scene/compiled_scene.hpp"
#include "strew/editor.hpp"

namespace strew {

/// The rows behind one layer: its own, or those that place the prefabs whose members it holds.
class EditedRows {
 public:
  /// The scene needs its resolved log, but no plans.
  EditedRows(const CompiledScene& scene, std::size_t layer);

  /// Whether the file no longer gives this instance. Never, for a layer with no file.
  bool is_lost(const InstanceName& name);
  [[nodiscard]] const std::string& file() const { return source_->from->file; }

 private:
  [[nodiscard]] std::unordered_set<std::uint64_t> list_members() const;

  const CompiledScene& scene_;
  const Layer& layer_;
  const Layer* source_;  // The layer that reads the file.
  std::uint64_t fingerprint_;
  std::optional<std::unordered_set<std::uint64_t>> members_;
};

}  // namespace strew
