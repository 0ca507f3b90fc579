// Strokes and hand edits as plain data. docs/painting.md says what each does.
// Lengths are metres and angles are degrees.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "strew/layout.hpp"
#include "strew/recipe.hpp"
#include "strew/scatter.hpp"

namespace strew {

inline constexpr double kMostCoverage = 1000;

/// An image that shapes a brush. Its longer side spans the brush's diameter.
struct Stamp {
  Mask mask;
  double angle = 0;  ///< Turns it as a yaw turns an instance.
};

struct PaintBrush {
  std::vector<Point> path;  ///< One point makes a disc, and more make a line as wide.
  bool sphere = false;      ///< Distances count height too; otherwise `y` is ignored.
  double radius = 0;
  double falloff = 0;                  ///< The width of the soft edge, inside the radius.
  double pressure = 1;                 ///< From 0 to 1.
  std::shared_ptr<const Stamp> stamp;  ///< Needs a path of one point.
};

/// The layer that an edit was made on. Editor fills in all but the name, by which the edit follows
/// a layer that is renamed and keeps its seed.
struct EditedLayer {
  std::string name;
  std::uint64_t fingerprint = 0;
  /// Where other layers have the same fingerprint: its seed, or empty if that is shared too.
  std::optional<std::string> seed;
};

/// What a stroke of Tool::reapply changes. Whatever is unset stays as it is.
struct Reapplied {
  std::optional<Scale> scale;
  std::optional<Range> yaw, y_offset;
  std::optional<double> tilt, align, align_max;
  std::optional<Band> slope, height;     ///< These and `mask` only remove.
  std::string mask;                      ///< One of the recipe's.
  std::optional<double> density_adjust;  ///< Multiplies the number of instances.
};

enum class Tool { paint, erase, reapply };

struct Stroke {
  Tool tool = Tool::paint;
  std::vector<EditedLayer> layers;
  std::vector<std::string> assets;    ///< All when empty.
  std::vector<std::string> surfaces;  ///< Likewise: it acts only on what stands on these.
  PaintBrush brush;
  std::optional<double> coverage;  ///< The target: 1 to paint and 0 to erase, when absent.
  bool ignore_rules = false;       ///< What it paints passes slope, height, masks and shapes.
  std::shared_ptr<const Reapplied> settings;  ///< For Tool::reapply.
  /// The terrain's height at each point of a sphere's path, which then follows it. Editor fills it.
  std::vector<double> ground;
  bool missed = false;  ///< It was already off the ground when it was made. Editor fills it.
};

/// Which instance an edit means. An id from another pattern never stands for one in this.
struct InstanceName {
  std::uint64_t id = 0;
  std::uint64_t fingerprint = 0;
  std::optional<MapPoint> from;  ///< Where the pattern had it; absent if it was added by hand.
  /// The radius about `from` that was left empty, and stays so in any other pattern; 0 if unknown.
  double clearing = 0;
  std::optional<double> height;  ///< Of that place, in a layer that covers walls too.
  /// The layer's `density` or `count` at the time, if any. At a higher one the place stays empty.
  double amount = 0;
};

/// How an instance stood on the ground, so that it can be seated again where that has changed.
struct Seat {
  MapPoint slope;     ///< The rise along x and along z.
  double ground = 0;  ///< The height under its origin.
  double raise = 0;   ///< Above where its base would just be on the ground.
};

/// The wall or ceiling that an instance was on, so that it can follow that face.
struct Wall {
  Point normal;
  double distance = 0;  ///< Of its origin from the face, along the normal.
};

/// All that an instance needs to stand without its layer's rules.
struct InstanceRecord {
  InstanceName name;
  std::uint32_t asset = 0;  ///< An index into Records::assets.
  MapPoint at;
  double lift = 0;  ///< The height of its origin above the ground.
  Quat rotation;
  Vec3 scale{1, 1, 1};
  float key = 0;
  std::vector<float> values;             ///< Of Records::attributes, one after another.
  std::vector<std::string> set_by_hand;  ///< The attributes that do not follow its layer.
  std::optional<Seat> seat;              ///< Absent on a wall, and in a log of version 1.
  std::optional<Wall> wall;
};

/// As an edit, it puts each instance in the place of any that had its name.
struct Records {
  EditedLayer layer;
  /// Matched to the layer's by name. The rest of each serves only if the layer has lost it.
  std::vector<Asset> assets;
  std::vector<AttributeInfo> attributes;
  std::vector<InstanceRecord> instances;
  std::uint64_t attributes_digest = 0;  ///< Of the layer's keys that gave the values; 0 if unknown.
  // What the layer stood on, and how. They serve only once the recipe has lost it.
  std::vector<std::string> on;
  std::optional<Range> trace;
  bool covers_whole = false;
  std::optional<Rest> rest;
};

struct Deletion {
  EditedLayer layer;
  std::vector<InstanceName> instances;
};

/// Replaces an asset throughout a layer, or removes it with its instances.
struct AssetChange {
  EditedLayer layer;
  std::string asset;
  std::shared_ptr<const Asset> replacement;  ///< As in Records::assets; null to remove.
};

struct Lock {
  Region region;
  bool all_layers = false;  ///< Then layers that the recipe gains later keep out too.
  std::vector<Records> layers;
};

struct Unlock {
  std::optional<Region> region;     ///< Everywhere when absent.
  std::vector<EditedLayer> layers;  ///< All when empty.
};

/// Gives what the edits before it call `from` the name `to`.
struct Rename {
  enum class Kind { layer, asset, surface, mask };
  Kind kind = Kind::layer;
  std::string from, to;
  std::vector<EditedLayer> layers;  ///< Those that have the asset.
  bool with_recipe = false;         ///< The recipe's text was changed too.
};

/// An edit, or as much of it as the members that are set say.
struct EditPart {
  std::uint64_t edit = 0;              ///< Its id.
  std::optional<std::uint32_t> layer;  ///< An index into the layers that it names.
  std::vector<std::uint64_t> instances;
  std::optional<Region> region;      ///< Of a lock.
  std::string asset, surface, mask;  ///< Of a stroke.
};

/// By their ids: an edit, and the one in conflict with it that gives way, or 0 for none.
struct Choice {
  std::uint64_t edit = 0, over = 0;
  friend bool operator==(const Choice&, const Choice&) = default;
};

/// What was decided about edits that no longer applied, or were in conflict.
struct Settlement {
  std::vector<EditPart> drop;
  std::vector<Choice> keep;
};

struct Edit {
  std::variant<Stroke, Records, Deletion, AssetChange, Lock, Unlock, Rename, Settlement> action;
  std::uint32_t line = 0;  ///< In the log's file, for messages; 0 if it is from no file.
  // Editor fills these in. They make a merged log independent of the order of its lines.
  std::uint64_t id = 0;
  /// The ids of the latest edits that it was made on. When absent, it follows all before it.
  std::optional<std::vector<std::uint64_t>> after;
};

using SharedEdit = std::shared_ptr<const Edit>;

/// Edits, oldest first. Copies share them, so copying even a long log is cheap.
class EditLog {
 public:
  /// `file` is what messages call it.
  explicit EditLog(std::string file = "");

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const SharedEdit& operator[](std::size_t index) const;
  [[nodiscard]] const std::string& file() const { return file_; }
  /// "FILE:LINE", or "edit N" for one that is from no file.
  [[nodiscard]] std::string place_of(std::size_t index) const;

  /// Throws a usage error, and adds nothing, if the edit is malformed or past a limit.
  void push_back(Edit edit);
  void pop_back();

  /// Undo has at some time taken back every edit, so a world that had them has lost nothing.
  bool was_emptied = false;

 private:
  using Chunk = std::vector<SharedEdit>;
  Chunk& own_last_chunk();

  std::string file_;
  std::vector<std::shared_ptr<Chunk>> chunks_;
  std::size_t size_ = 0;
};

// Painting and hand edits for editor plug-ins. Nothing here touches a file.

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
  Region region;  ///< Holds the origins of them all, as they stood and as they stand.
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
  std::optional<Point> move;     ///< Slides over the ground by x and z, and lifts by y.
  std::optional<Point> rotate;   ///< Degrees about the world's X, then Y, then Z.
  std::optional<Point> scale;    ///< Multiplies the scale.
  bool snap = false;             ///< Then stands it on the ground, aligned if its layer aligns.
  bool duplicate = false;        ///< Does all this to a copy.
  std::optional<double> height;  ///< Puts its origin at this height, whatever the rest says.
  /// Values of the layer's attributes, which then no longer follow the layer. None frees one again.
  std::map<std::string, std::vector<float>> attributes;
};

/// An edit that no longer applies as it was made, or that is in conflict with one from another
/// branch. A Scene that has any refuses to scatter.
struct UnsettledEdit {
  std::size_t edit = 0;                ///< Its index in the log.
  std::optional<std::size_t> against;  ///< That of the other, in a conflict.
  Message message;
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

  /// The world with every edit so far. Copy it to keep it past the next. It scatters even while
  /// edits are unsettled, and only warns of them.
  [[nodiscard]] const Scene& scene() const;
  [[nodiscard]] const EditLog& log() const;

  /// Starts again from a recipe that has changed, and its log. What was worked out from the terrain
  /// is kept if the recipe shares its heights with the last.
  void reload(Recipe recipe);

  Changes apply(Stroke stroke);

  Changes edit(const std::string& layer, const std::vector<std::uint64_t>& ids,
               const HandEdit& how);
  Changes remove(const std::string& layer, const std::vector<std::uint64_t>& ids);
  /// Poses it as the layer would, but for any rotation or scale in `how`, which it takes as given.
  /// With no `asset`, the layer's weights choose. One that is there already is not added twice.
  Changes add(const std::string& layer, MapPoint at, const std::string& asset = "",
              const HandEdit& how = {});

  /// `replacement` is the layer's asset of that name, or else a model that joins it with weight 0.
  Changes replace_asset(const std::string& layer, const std::string& asset, Asset replacement);
  Changes remove_asset(const std::string& layer, const std::string& asset);

  /// No `layers` means all, though a lock then passes over those marked `runtime`.
  Changes lock(const Region& region, const std::vector<std::string>& layers = {});
  Changes unlock(const std::optional<Region>& region, const std::vector<std::string>& layers = {});

  /// Oldest first. Each of the next three settles some with one more edit, which undo takes back.
  [[nodiscard]] std::vector<UnsettledEdit> unsettled() const;
  /// Drops what no longer applies of these edits, by their indexes in the log, or all of one that
  /// still does. With none, it drops all that no longer applies, and leaves conflicts.
  Changes drop(const std::vector<std::size_t>& edits = {});
  /// Takes the side of these edits in their conflicts, and lets their instances stand on a layer or
  /// an asset that the recipe has lost. With none, it does the second for all.
  Changes keep(const std::vector<std::size_t>& edits);
  /// Hands the edits of a layer, asset, surface or mask that is gone to the one named `to`.
  Changes carry(const std::string& from, const std::string& to);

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
