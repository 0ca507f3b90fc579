// Turns what a user asks of some instances into the records that the log holds.
#pragma once

#include "edit/layer_edits.hpp"
#include "editor/finder.hpp"

namespace strew {

class Recorder {
 public:
  Recorder(const LayerView& layer, Finder& finder, const Control& control);

  [[nodiscard]] EditedLayer edited_layer() const;
  /// One of the layer's assets, with what it would take to bring it back.
  [[nodiscard]] Asset describe_asset(std::uint32_t asset) const;

  Records edit(const std::vector<std::uint64_t>& ids, const HandEdit& how);
  Deletion remove(const std::vector<std::uint64_t>& ids);
  Records add(const MapPoint& at, const std::string& asset, const HandEdit& how);
  /// Throws once there are more than `most`.
  Records hold(const Region& region, std::size_t most);

 private:
  /// Of an instance as it stands. Its asset is still an index into the layer's.
  [[nodiscard]] InstanceRecord record_of(const Instance& instance, const Held* held) const;
  std::vector<InstanceRecord> records_of(std::vector<std::uint64_t> ids);
  /// Lists the assets that the records use, and points them at that list.
  [[nodiscard]] Records finished(std::vector<InstanceRecord> instances) const;

  void check_destination(const MapPoint& at) const;
  void transform(InstanceRecord& record, const HandEdit& how);
  void settle(InstanceRecord& record, bool realign);
  /// Leaves one row in the finder's workspace, posed as the layer would.
  Work pose(const InstanceRecord& record, const std::uint32_t* asset);
  [[nodiscard]] InstanceName new_name(const InstanceRecord& record, std::uint64_t source) const;

  LayerView layer_;
  SharedLayerEdits edits_;
  Finder& finder_;
  const Control& control_;
};

}  // namespace strew
