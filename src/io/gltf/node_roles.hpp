// What exporters' conventions say of a file's nodes: which are hidden, which are collision shapes
// or coarser levels of detail, and which belong to one plant. docs/models.md lists the conventions.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/gltf/scene.hpp"

namespace strew::gltf {

inline constexpr int kUnnumbered = -1;
inline constexpr int kBillboard = 1'000'000;  ///< After every numbered level.

/// A node that has a mesh.
struct MeshNode {
  PlacedNode placed;
  std::size_t place = 0;    ///< In the walk; that of the finest, for a level of MSFT_lod.
  std::string stem;         ///< Its name in lower case, without what marks its role.
  int level = kUnnumbered;  ///< Of detail, by its own name or an ancestor's.
  bool drawn = true;
  bool solid = false;   ///< Part of the collision shape.
  bool hidden = false;  ///< Neither drawn nor solid.
  Bounds box;           ///< For the caller to measure.
};

using MeshNodes = std::vector<MeshNode>;

/// Such as "oak" for "Oak_LOD1.001" and for "UCX_Oak_01".
std::string stem_of(const std::string& name);

/// Around them all; there is at least one.
Bounds box_of(const MeshNodes& nodes);

/// Those at or under `roots`, which are places in `walk` and count as visible; all for no roots.
MeshNodes mesh_nodes(const Document& document, const Walk& walk,
                     std::span<const std::size_t> roots);

/// A billboard is a level if it stands for the whole plant, and otherwise a part, such as leaves.
/// `nodes` are measured.
void settle_billboards(MeshNodes& nodes);

/// The nodes of each level of detail, finest first. `nodes` are measured, and some are drawn.
std::vector<MeshNodes> levels_of(MeshNodes nodes);

struct FilePlant {
  std::string name;                ///< May be empty.
  std::vector<std::size_t> roots;  ///< Places in the walk; the first is what it stands on.
};

/// How sure it is that a file holds several plants, and not one of several parts.
enum class Several { no, perhaps, yes };

struct FilePlants {
  std::vector<FilePlant> plants;  ///< The best division, whatever the verdict; empty if none.
  Several verdict = Several::no;
  std::string reason;
};

/// `nodes` are measured.
FilePlants find_plants(const Document& document, const Walk& walk, const MeshNodes& nodes);

}  // namespace strew::gltf
