// Strokes and hand edits as plain data. docs/painting.md says what each does.
// Lengths are metres and angles are degrees.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "strew/layout.hpp"
#include "strew/recipe.hpp"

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

/// The layer that an edit was made on. If no layer has the name, the fingerprint finds it.
struct EditedLayer {
  std::string name;
  std::uint64_t fingerprint = 0;  ///< Editor fills it in.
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
};

/// Which instance an edit means. An id from another pattern never stands for one in this.
struct InstanceName {
  std::uint64_t id = 0;
  std::uint64_t fingerprint = 0;
  std::optional<MapPoint> from;  ///< Where the pattern had it; absent if it was added by hand.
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
  std::vector<float> values;  ///< Of Records::attributes, one after another.
};

/// As an edit, it puts each instance in the place of any that had its name.
struct Records {
  EditedLayer layer;
  /// Matched to the layer's by name. The rest of each serves only if the layer has lost it.
  std::vector<Asset> assets;
  std::vector<AttributeInfo> attributes;
  std::vector<InstanceRecord> instances;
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

struct Edit {
  std::variant<Stroke, Records, Deletion, AssetChange, Lock, Unlock> action;
  std::uint32_t line = 0;  ///< In the log's file, for messages; 0 if it is from no file.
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
  /// "FILE:LINE", or "edit N" for one that is from no file.
  [[nodiscard]] std::string place_of(std::size_t index) const;

  /// Throws a usage error, and adds nothing, if the edit is malformed or past a limit.
  void push_back(Edit edit);
  void pop_back();

 private:
  using Chunk = std::vector<SharedEdit>;
  Chunk& own_last_chunk();

  std::string file_;
  std::vector<std::shared_ptr<Chunk>> chunks_;
  std::size_t size_ = 0;
};

}  // namespace strew
