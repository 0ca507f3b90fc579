// Cuts a layout into small .strew files, so that the page can load only what is near.
#pragma once

#include <map>
#include <tuple>

#include "io/text/json_writer.hpp"
#include "io/viewer/draft.hpp"
#include "strew/layout.hpp"

namespace strew::viewer {

class Cells : public Sink {
 public:
  explicit Cells(Draft& draft) : draft_(draft) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override;
  void write(const Instances& batch) override;
  void finish() override;

  [[nodiscard]] const LayoutInfo& info() const { return info_; }
  [[nodiscard]] std::uint64_t instances() const { return instances_; }
  /// The list of files, each with its layers, count and bounds in the world.
  void describe(JsonWriter& json) const;

  /// An even sample of the places where instances stand.
  [[nodiscard]] const std::vector<Point>& places() const { return places_; }
  /// Where low plants grow thickest, which is where a walker's trail will show.
  [[nodiscard]] MapPoint meadow() const { return meadow_; }

 private:
  struct File {
    std::string name;
    std::uint32_t layer = 0;
    std::size_t instances = 0;
    Point min, max;
  };

  void survey(const Instances& batch, const Cluster& cluster);
  void flush(Instances& cell);

  Draft& draft_;
  LayoutInfo info_;
  std::map<std::tuple<std::uint32_t, double, double>, Instances> waiting_;  ///< By layer, z and x.
  std::size_t held_ = 0;
  std::uint64_t instances_ = 0;
  std::vector<File> files_;
  std::vector<Point> places_;
  std::uint64_t place_step_ = 1;
  MapPoint meadow_;
  double meadow_score_ = 0;
};

}  // namespace strew::viewer
