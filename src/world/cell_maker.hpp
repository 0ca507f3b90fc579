// Brings one cell up to date, placing as little as the cache allows.
#pragma once

#include "place/placed.hpp"
#include "world/grid.hpp"
#include "world/inputs.hpp"
#include "world/margins.hpp"
#include "world/writers.hpp"

namespace strew::world {

struct BakedLayer {
  std::size_t number = 0;              ///< In the scene.
  std::uint64_t look = 0;              ///< From Writers::look_of.
  std::optional<std::size_t> earlier;  ///< Its number in Folder::earlier.
};

/// What the threads of a build share.
struct Site {
  const CompiledScene& scene;
  const World& world;              ///< As yet without cells.
  std::vector<BakedLayer> layers;  ///< One for each of the world's.
  std::vector<Margin> margins;     ///< The same, in the order of placing.
  const InputHashes& inputs;
  Folder& folder;
  Writers& writers;
  PlacedCache& placed;
};

/// One thread's. A cell's file lists only the layers that it has, so that no other can change it.
class CellMaker {
 public:
  CellMaker(const Site& site, std::size_t worker);

  /// Its files are held by the folder or have been offered to it. Nothing if it has no instances.
  std::optional<WorldCell> make(const GridCell& cell);

  /// The cells in which anything was placed.
  [[nodiscard]] std::size_t computed() const { return computed_; }

 private:
  /// One layer in the cell.
  struct Part {
    std::vector<Square> squares;
    std::int64_t margin = 0;  ///< Units; as in Margin.
    std::uint64_t hash = 0;   ///< Of all that decides its instances and their order.
    std::size_t next = 0;     ///< The first square that is neither empty nor in `first`.
    bool present = false;
    Instances first;  ///< Placed, and not yet written.
  };

  void start(const GridCell& cell);
  void place(std::size_t layer, const Square& square, Instances& out);
  /// Places a layer until it is known whether the cell has any of it.
  void probe(std::size_t layer);
  std::optional<WorldCell> earlier_cell(const GridCell& cell);
  [[nodiscard]] std::uint64_t outcome_fact(const WorldCell& cell) const;
  WorldCell write(const GridCell& cell);
  void write_layers(Sink& sink, WorldCell& cell);
  void offer_files(const std::string& stem, WorldCell& cell);

  const Site& site_;
  std::filesystem::path workshop_;
  Workspace space_;
  std::vector<Part> parts_;  // One for each of the world's layers.
  Instances batch_;
  std::size_t held_ = 0;  // Instances in the parts.
  bool placed_ = false;
  std::size_t computed_ = 0;
};

}  // namespace strew::world
