// Painting and hand edits for editor plug-ins. Nothing here touches a file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "strew/edits.hpp"
#include "strew/scatter.hpp"

namespace strew {

struct Instance {
  std::string layer, asset;
  std::uint64_t id = 0;
  Point position;
  Quat rotation;
  Vec3 scale;
  float key = 0;                  ///< As in Instances.
  std::vector<float> attributes;  ///< The values of its layer's attributes, one after another.
};

struct LayerChanges {
  std::string layer;
  std::uint64_t added = 0, removed = 0, changed = 0;
};

/// What an edit did, also to the layers that avoid those it names. Take `removed` away first.
/// A change of key alone, which follows any change of density, is not listed.
struct Changes {
  std::vector<Instance> added, removed;
  std::vector<Instance> changed;     ///< As they now stand.
  std::vector<LayerChanges> layers;  ///< Counts, for each layer in which anything changed.
  std::string why_none;              ///< A clause, if nothing did.
  Warnings warnings;
};

/// What to do to some instances. Each then stands from its record, so nothing set is a pin.
struct HandEdit {
  std::optional<Point> move;    ///< Slides over the ground by x and z, and lifts by y.
  std::optional<Point> rotate;  ///< Degrees about the world's X, then Y, then Z.
  std::optional<Point> scale;   ///< Multiplies the scale.
  bool snap = false;            ///< Then stands it on the ground, aligned if its layer aligns.
  bool duplicate = false;       ///< Does all this to a copy.
};

struct EditorOptions {
  Control control;
  /// When false, only edits of single instances fill the lists of Changes; others just count.
  bool list_instances = true;
};

/// Adds edits to a recipe's log. An edit costs in proportion to the area that it touches, unless
/// a layer with a `count` avoids its layer. One that throws changes nothing. Not for two threads.
class Editor {
 public:
  explicit Editor(Recipe recipe, EditorOptions options = {});
  Editor(Editor&& other) noexcept;
  Editor& operator=(Editor&& other) noexcept;
  ~Editor();

  /// The world with every edit so far. Copy it to keep it past the next.
  [[nodiscard]] const Scene& scene() const;
  [[nodiscard]] const EditLog& log() const;

  Changes apply(Stroke stroke);

  Changes edit(const std::string& layer, const std::vector<std::uint64_t>& ids,
               const HandEdit& how);
  Changes remove(const std::string& layer, const std::vector<std::uint64_t>& ids);
  /// Poses it as the layer would, but for any rotation or scale in `how`, which it takes as given.
  /// With no `asset`, the layer's weights choose.
  Changes add(const std::string& layer, MapPoint at, const std::string& asset = "",
              const HandEdit& how = {});

  /// `replacement` is the layer's asset of that name, or else a model that joins it with weight 0.
  Changes replace_asset(const std::string& layer, const std::string& asset, Asset replacement);
  Changes remove_asset(const std::string& layer, const std::string& asset);

  /// No `layers` means all, though a lock then passes over those marked `runtime`.
  Changes lock(const Region& region, const std::vector<std::string>& layers = {});
  Changes unlock(const std::optional<Region>& region, const std::vector<std::string>& layers = {});

  /// Takes back the log's last edit, even one that it was loaded with. Throws if there is none.
  Changes undo();
  /// Adds an edit as it was recorded, such as one that undo took back.
  Changes redo(Edit edit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Picks the one instance nearest to a point on the map, those under a brush, or those in a box.
using Picker = std::variant<MapPoint, PaintBrush, Region>;

struct Selection {
  std::vector<std::string> layers, assets;  ///< All when empty.
  std::vector<Picker> add;                  ///< Everywhere when empty.
  std::vector<Picker> subtract;
};

/// Calls `visit` for each selected instance, layer by layer, in an order that the inputs fix.
void select_instances(const Scene& scene, const Selection& selection,
                      const std::function<void(const Instance&)>& visit,
                      const Control& control = {});

struct DensityMapOptions {
  std::optional<Region> region;  ///< The whole terrain when absent.
  int columns = 0, rows = 0;     ///< 0 takes the heightmap's, up to 4,097.
  Control control;
};

struct DensityMap {
  Image image;      ///< One channel, from 0 to 1.
  Region region;    ///< Its first and last samples lie on these edges, as a mask's do.
  double full = 0;  ///< Instances a square metre at 1: the layer's density, or its peak if higher.
};

/// The density that a layer's coverage, strokes, slope, height, masks and shapes ask for.
DensityMap density_map(const Scene& scene, const std::string& layer,
                       const DensityMapOptions& options = {});

}  // namespace strew
