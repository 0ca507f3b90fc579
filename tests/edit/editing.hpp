// Strokes, small worlds and random edits for the tests of this folder.
#pragma once

#include "strew/editor.hpp"
#include "support/worlds.hpp"

namespace strew::test {

/// A level square, from zero to 1 along x and z.
inline constexpr const char* kSquareGltf =
    R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
  "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3",
                 "min": [0, 0, 0], "max": [1, 0, 1]}],
  "bufferViews": [{"buffer": 0, "byteLength": 72}], "buffers": [{"byteLength": 72, "uri":
  "data:application/octet-stream;base64,)"
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAIA/"
    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAIA/AACAPwAAAAAAAAAA"
    R"("}]})";

/// On the layer "trees".
Stroke disc(Tool tool, MapPoint at, double radius, std::optional<double> coverage = {});
Stroke reapplied(MapPoint at, double radius, const Reapplied& settings);

/// "trees" of the assets "pine" and "birch", 0.25 a square metre and 0.5 m apart.
Recipe wood(Terrain terrain = flat_terrain(100));

/// `recipe` with the editor's log.
Recipe with_edits(Recipe recipe, const Editor& editor);

Items items_of(const Editor& editor);
Items within(const Items& items, MapPoint centre, double radius);
Items inside(const Items& items, const Region& region);
/// Throws if there is none.
Item with_id(const Items& items, std::uint64_t id);

PaintBrush random_brush(Dice& dice, const Region& extent);
Stroke random_stroke(Dice& dice, const Scene& scene);

struct MadeEdit {
  Changes changes;
  std::optional<Region> place;  ///< Holds what was edited; absent for a whole layer.
};

/// One edit of any kind; nothing if the editor refused it, as it does in a locked area.
std::optional<MadeEdit> random_edit(Dice& dice, Editor& editor);

}  // namespace strew::test
