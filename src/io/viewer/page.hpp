// The parts of the viewer's page. bindings/viewer/manifest.js describes the JSON that they give.
#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "io/file/embedded.hpp"
#include "io/text/json.hpp"
#include "strew/io.hpp"

namespace strew::viewer {

/// Where a page's files go: to a folder, or to the memory of a live server.
class PageFiles {
 public:
  using Make = std::function<std::string()>;

  PageFiles() = default;
  PageFiles(const PageFiles&) = delete;
  PageFiles& operator=(const PageFiles&) = delete;
  virtual ~PageFiles() = default;

  /// Returns what the manifest must call the file. `make` gives its bytes, and may be called much
  /// later on another thread, so it must own all that it uses.
  virtual std::string put(const std::string& name, const Make& make) = 0;
};

/// Holds the page's files under a draft name until publish(), and removes them if that never comes.
class Draft : public PageFiles {
 public:
  /// Refuses a folder whose index.html is not an earlier page's.
  explicit Draft(const std::filesystem::path& folder);
  ~Draft() override;

  /// Makes `name` one of the page's files, and says where to write it.
  std::filesystem::path add(const std::string& name);
  std::string put(const std::string& name, const Make& make) override;

  /// Returns every file, relative to the folder.
  std::vector<std::string> publish(std::string_view index_html);

 private:
  std::filesystem::path folder_, draft_;
  std::vector<std::string> files_;
};

/// Cuts a layout into small .strew files, so that the page can load only what is near.
class Cells : public Sink {
 public:
  explicit Cells(Draft& draft) : draft_(draft) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override;
  void write(const Instances& batch) override;
  void finish() override;

  [[nodiscard]] const LayoutInfo& info() const { return info_; }
  [[nodiscard]] std::uint64_t instances() const { return instances_; }
  /// The list of files, each with its layers, count and bounds in the world.
  [[nodiscard]] Json files() const;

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

/// Writes a GLB for each model, with wind baked into plants, and returns the list of layers.
Json write_assets(const LayoutInfo& info, const std::vector<std::string>& still_layers,
                  PageFiles& page, Warnings& warnings);

/// Writes the page's code, and returns index.html, which alone lies outside the page's own folder.
std::string write_code(PageFiles& page);

/// Writes the terrain round `region` and the surfaces, and returns the manifest's members for them.
/// Without a terrain, the ground is guessed from `places`.
Json write_scenery(const ViewerOptions& options, const Region& region,
                   const std::vector<Point>& places, PageFiles& page);

/// A smooth surface over `region` through the places where instances stand.
Terrain guess_ground(const std::vector<Point>& places, const Region& region);

}  // namespace strew::viewer
