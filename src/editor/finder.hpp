// Places small parts of a scene, to find single instances, record them, and see what an edit did.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "edit/layer_edits.hpp"
#include "edit/probe.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/editor.hpp"

namespace strew {

/// Holds all of some area that lies in a box, and is empty if that is surely nothing.
using Area = std::function<Box(const Box&)>;

Area area_of(const Box& box);

/// One layer of one scene.
struct LayerView {
  const CompiledScene& scene;
  std::size_t index;

  [[nodiscard]] const LayerPlan& plan() const { return *scene.layers[index]; }
  [[nodiscard]] const LayerInfo& info() const { return scene.info.layers[index]; }
  /// Throws a usage error that suggests a name if there is no such asset.
  [[nodiscard]] std::uint32_t asset_index(const std::string& name) const;
  /// A row that was placed in `box`.
  [[nodiscard]] Instance instance(const Box& box, Candidates& rows, std::size_t row) const;
};

/// Throws a usage error that suggests a name if there is no such layer.
LayerView view_of(const CompiledScene& scene, const std::string& layer);

/// Throws a usage error unless each asset is in at least one of the layers.
void check_asset_names(const std::vector<LayerView>& layers,
                       const std::vector<std::string>& assets);

/// Cuts an area into boxes that suit all of `layers`, and passes over what must be empty in them.
void for_each_box(const Area& area, const std::vector<const LayerPlan*>& layers,
                  const Control& control, const std::function<void(const Box&)>& visit);

/// The id that the pattern gives the instance which shows `id`; nothing if none of its can.
std::optional<std::uint64_t> pattern_id(const LayerView& layer, std::uint64_t id);

/// One thread's memory for placing, and what it has learnt of other layers.
class Finder {
 public:
  Workspace& space() { return space_; }

  /// The instances of `ids`, in that order. Throws a usage error if one is not in the layer.
  std::vector<Instance> find(const LayerView& layer, const std::vector<std::uint64_t>& ids,
                             const Control& control);

 private:
  std::optional<Box> locate(const LayerView& layer, std::uint64_t id);

  PlacedCache cache_{std::size_t{48} << 20U, 1024};  // Small blocks, since most edits are small.
  Workspace space_{cache_};
};

/// The scenes differ by `edit` alone, whichever of them has it.
Changes find_changes(const CompiledScene& before, const CompiledScene& after, const Edit& edit,
                     const EditorOptions& options, Finder& finder);

class Recorder {
 public:
  Recorder(const LayerView& layer, Finder& finder, const Control& control);

  /// Throws for a layer that only a lock keeps.
  void require_own_layer() const;
  [[nodiscard]] EditedLayer edited_layer() const;
  /// One of the layer's assets, with what it would take to bring it back.
  [[nodiscard]] Asset describe_asset(std::uint32_t asset) const;

  Records edit(const std::vector<std::uint64_t>& ids, const HandEdit& how);
  Deletion remove(const std::vector<std::uint64_t>& ids);
  Records add(const MapPoint& at, const std::string& asset, const HandEdit& how);
  /// Throws once there are more than `most`.
  Records hold(const Region& region, std::size_t most);

 private:
  /// Of an instance as it stands, with no new seat. Its asset is still an index into the layer's.
  [[nodiscard]] InstanceRecord record_of(const Instance& instance, const Pinned* pinned) const;
  std::vector<InstanceRecord> records_of(std::vector<std::uint64_t> ids);
  /// Lists the assets that the records use, and points them at that list.
  [[nodiscard]] Records finished(std::vector<InstanceRecord> instances) const;

  /// Notes how they stand on the ground now. They lie in `box`.
  void measure_seats(std::span<InstanceRecord> records, const Box& box);
  /// Notes how much room each leaves empty where the pattern has it.
  void measure_clearings(std::span<InstanceRecord> records, const std::vector<std::uint64_t>& ids);

  /// The members of prefabs that rest on any of `ids`, each with the one of those that it follows.
  std::map<std::uint64_t, std::uint64_t> riders_of(const std::vector<std::uint64_t>& ids);
  /// Keeps a rider where it was on a carrier that an edit has changed.
  void carry(InstanceRecord& rider, const InstanceRecord& before, const InstanceRecord& after);
  [[nodiscard]] Point origin_of(const InstanceRecord& record) const;

  void check_destination(const MapPoint& at) const;
  void transform(InstanceRecord& record, const HandEdit& how);
  void set_attributes(InstanceRecord& record, const HandEdit& how) const;
  Seated seat(const InstanceRecord& record, bool straighten);
  /// Puts its origin this many units above world zero.
  void set_height(InstanceRecord& record, std::int64_t y);
  /// Stands it as the layer stands its own, whatever lift it had.
  void settle(InstanceRecord& record, bool straighten);
  /// Leaves one row in the finder's workspace, posed as the layer would.
  Work pose(const InstanceRecord& record, const std::uint32_t* asset);
  [[nodiscard]] InstanceName new_name(std::uint64_t hash) const;
  /// The added instances that stand at a place.
  [[nodiscard]] std::vector<const Pinned*> added_at(const MapPoint& at) const;

  LayerView layer_;
  SharedLayerEdits edits_;
  Finder& finder_;
  const Control& control_;
};

}  // namespace strew
