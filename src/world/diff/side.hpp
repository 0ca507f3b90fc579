// One side of a diff: a layout or a world, as rows that can be compared.
#pragma once

#include <optional>
#include <vector>

#include "strew/io/worlds.hpp"

namespace strew::world {

struct Row {
  std::uint64_t id = 0;
  std::uint64_t look = 0;  ///< A hash of the asset, rotation, scale and attributes.
  Point position;
  std::uint32_t layer = 0;  ///< In the diff's list.
};

using Rows = std::vector<Row>;

class Side {
 public:
  Side(const std::filesystem::path& path, Warnings& warnings);

  [[nodiscard]] const LayoutInfo& info() const { return world_ ? world_->info : layout_.info; }
  [[nodiscard]] const std::optional<World>& world() const { return world_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has_ids(const LayerInfo& layer) const;

  /// Call it before asking for rows. `numbers` has the diff's for each of this side's layers.
  /// With `by_place`, a hash of x and z stands for each id.
  void compare_with(const Side& other, std::vector<std::uint32_t> numbers, bool by_place);
  [[nodiscard]] std::uint32_t number_of(std::size_t layer) const { return numbers_[layer]; }

  /// Threads can share it.
  [[nodiscard]] Rows rows_of(const WorldCell& cell, Warnings& warnings) const;
  /// A layout gives its rows only once.
  [[nodiscard]] Rows take_rows(Warnings& warnings);

 private:
  void add_rows(const Instances& instances, Rows& rows) const;
  [[nodiscard]] std::uint64_t attributes_hash(const Instances& instances, std::size_t row) const;

  struct Attribute {
    std::uint64_t name = 0;
    bool on_both_sides = false;
  };

  std::string name_;
  bool is_gltf_ = false;
  std::optional<World> world_;
  Layout layout_;
  std::vector<std::uint32_t> numbers_;
  bool by_place_ = false;
  std::vector<Attribute> attributes_;
};

}  // namespace strew::world
