#include "strew/io.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/lists.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "edit/layer_edits.hpp"
#include "io/gltf/compression.hpp"
#include "io/gltf/layouts.hpp"
#include "io/preview/canvas.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"
#include "strew/runtime.hpp"
#include "world/files.hpp"
#include "world/pieces.hpp"

namespace strew {
namespace {

using namespace world;

// Zero has one spelling.
template <std::size_t N>
std::uint64_t hash_floats(std::array<float, N> values, std::uint64_t seed) {
  for (float& value : values) {
    value += 0.0F;
  }
  return quick_hash(bytes_of(std::span<const float>(values)), seed);
}

struct Row {
  std::uint64_t id = 0;
  std::uint64_t appearance = 0;  // A hash of the asset, rotation, scale and attributes.
  Point position;
  std::uint32_t layer = 0;  // In the diff's list.
};

using Rows = std::vector<Row>;

// One side of a diff: a layout or a world, as rows that can be compared.
class Side {
 public:
  Side(const std::filesystem::path& path, Warnings& warnings) : name_(path_text(path)) {
    std::error_code ignored;
    if (is_world(path) || is_folder(path)) {
      world_ = read_world(path);
      layout_ = parts_of(*world_, warnings);
      is_compressed_ = world_->compressed;
    } else if (!std::filesystem::exists(path, ignored)) {
      throw Error(ErrorKind::input, name_, "there is no such layout or world",
                  "check the path and its spelling");
    } else {
      std::optional<LayoutParts> parts = open_layout_parts(path, warnings);
      layout_ = parts ? std::move(*parts) : parts_of(read_layout(path, warnings));
      is_gltf_ = extension_of(path) == ".glb" || extension_of(path) == ".gltf";
      is_compressed_ = is_gltf_ && gltf::is_compressed(path);
    }
  }

  Side(Side&&) = delete;

  [[nodiscard]] const LayoutInfo& info() const { return layout_.info; }
  [[nodiscard]] const LayoutParts& layout() const { return layout_; }
  [[nodiscard]] const std::optional<World>& world() const { return world_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has_ids(const LayerInfo& layer) const {
    return !is_gltf_ || layer.fingerprint != 0;
  }

  // Call it before asking for rows. `numbers` has the diff's for each of this side's layers.
  // With `by_place`, a hash of x and z stands for each id.
  void compare_with(const Side& other, std::vector<std::uint32_t> numbers, bool by_place) {
    numbers_ = std::move(numbers);
    by_place_ = by_place;
    rounds_ = other.is_compressed_ && !is_compressed_;
    const std::vector<AttributeInfo>& theirs = other.info().attributes;
    for (const AttributeInfo& own : info().attributes) {
      const auto same = [&](const AttributeInfo& one) { return one.name == own.name; };
      attributes_.push_back(
          {Digest(own.name).value(), std::any_of(theirs.begin(), theirs.end(), same)});
    }
  }

  [[nodiscard]] std::uint32_t number_of(std::size_t layer) const { return numbers_[layer]; }

  // Threads can share it.
  [[nodiscard]] Rows rows_of(const WorldCell& cell, Warnings& warnings) const {
    Rows rows;
    add_rows(read_cell(*world_, cell, warnings), rows);
    return rows;
  }

  [[nodiscard]] Rows rows_in(const Box& box) const {
    Rows rows;
    add_rows(instances_in(layout_, box), rows);
    return rows;
  }

 private:
  void add_rows(Instances instances, Rows& rows) const {
    rows.reserve(instances.ids.size());
    if (rounds_) {
      gltf::round_as_packed(info(), instances);
    }
    for (const Cluster& cluster : instances.clusters) {
      const std::uint64_t asset =
          Digest(info().layers[cluster.layer].assets[cluster.asset].name).value();
      for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
        const Point at = world_position(instances, cluster, i);
        const Quat& q = instances.rotations[i];
        const Vec3& s = instances.scales[i];
        rows.push_back({by_place_ ? Digest(at.x, at.z).value() : instances.ids[i],
                        hash_floats(std::array{q.x, q.y, q.z, q.w, s.x, s.y, s.z}, asset) +
                            attributes_hash(instances, i),
                        at, numbers_[cluster.layer]});
      }
    }
  }

  // A sum, since the sides can list attributes in other orders. One that the other side lacks
  // counts only where it is set.
  [[nodiscard]] std::uint64_t attributes_hash(const Instances& instances, std::size_t row) const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < attributes_.size(); ++i) {
      const AttributeInfo& attribute = info().attributes[i];
      if (attribute.name == kLightmapAttribute) {
        continue;  // A place in the cluster's atlas, which shifts when a neighbour comes or goes.
      }
      const std::size_t width = attribute.components;
      std::array<float, 4> values{};
      bool counts = attributes_[i].on_both_sides;
      for (std::size_t part = 0; part < width; ++part) {
        values[part] = instances.attributes[i][row * width + part];
        counts = counts || values[part] != attribute.fallback;
      }
      sum += counts ? hash_floats(values, attributes_[i].name) : 0;
    }
    return sum;
  }

  struct Attribute {
    std::uint64_t name = 0;
    bool on_both_sides = false;
  };

  std::string name_;
  bool is_gltf_ = false, is_compressed_ = false;
  bool rounds_ = false;  // As the other side was, so that compression alone is no difference.
  std::optional<World> world_;
  LayoutParts layout_;
  std::vector<std::uint32_t> numbers_;
  bool by_place_ = false;
  std::vector<Attribute> attributes_;
};

using namespace preview;

constexpr Colour kPaper = rgb(0xFAF9F5);
constexpr Colour kGround = rgb(0xFFFFFF);
constexpr Colour kTouchedCell = rgb(0xFFF3CF);
constexpr Colour kCellEdge = rgb(0xDCDCDC);
constexpr Colour kUnchanged = rgb(0x9A9A9A);
// By Change. They stay apart for the colour-blind.
constexpr std::array kColours{rgb(0x009E73), rgb(0xD55E00), rgb(0x0072B2), rgb(0xCC3FA0)};

// The pixels of a cell, which may lie off the map.
Window window_of(const MapFrame& frame, double x, double z, double side) {
  const auto column = [&](double at) {
    return static_cast<int>(std::clamp<double>(std::floor((at - frame.region.x0) / frame.step().x),
                                               0, frame.pixels.columns));
  };
  const auto row = [&](double at) {
    return static_cast<int>(std::clamp<double>(std::floor((at - frame.region.z0) / frame.step().z),
                                               0, frame.pixels.rows));
  };
  return {frame.pixels.column + column(x), row(z), column(x + side) - column(x),
          row(z + side) - row(z)};
}

void paint_cells(Canvas& canvas, const MapFrame& frame, const Diff& diff) {
  constexpr double kLeastPixels = 8;
  const double side = diff.cell_size;
  canvas.fill(frame.pixels, kGround);
  for (const CellDiff& cell : diff.cells) {
    canvas.fill(window_of(frame, static_cast<double>(cell.x) * side,
                          static_cast<double>(cell.z) * side, side),
                kTouchedCell);
  }
  if (side < kLeastPixels * frame.step().x) {
    return;
  }
  const auto crosses = [&](double start, double step, int pixel) {
    return std::ceil((start + pixel * step) / side) <
           std::ceil((start + (pixel + 1) * step) / side);
  };
  for (int column = 0; column < frame.pixels.columns; ++column) {
    if (crosses(frame.region.x0, frame.step().x, column)) {
      canvas.fill({frame.pixels.column + column, 0, 1, frame.pixels.rows}, kCellEdge);
    }
  }
  for (int row = 0; row < frame.pixels.rows; ++row) {
    if (crosses(frame.region.z0, frame.step().z, row)) {
      canvas.fill({frame.pixels.column, row, frame.pixels.columns, 1}, kCellEdge);
    }
  }
}

Legend legend_of(const Diff& diff, const MapFrame& frame, int width) {
  const auto entry = [](const std::string& name, const std::string& detail, Colour colour) {
    return LegendEntry{name, detail, [colour](int, int, float) { return colour; }};
  };
  const ChangeCounts& counts = diff.counts;
  return {{entry("added", std::to_string(counts.added), kColours[0]),
           entry("removed", std::to_string(counts.removed), kColours[1]),
           entry("moved", std::to_string(counts.moved), kColours[2]),
           entry("changed", std::to_string(counts.changed), kColours[3]),
           entry("unchanged", std::to_string(diff.unchanged), kUnchanged),
           entry(fmt::format("{} m cells that differ", diff.cell_size),
                 std::to_string(diff.cells.size()), kTouchedCell)},
          frame,
          width,
          0};
}

// A map of a diff: what stayed in grey, and what did not in colour.
class DiffPicture {
 public:
  // Throws a usage error for a width that a map cannot have.
  DiffPicture(const Region& region, int width) : frame_{region, {}}, width_(width) {
    if (width < kLeastPreviewWidth || width > kMostPreviewWidth) {
      throw Error(ErrorKind::usage, "width", fmt::format("a map cannot be {} wide", width),
                  fmt::format("give {} to {} pixels", kLeastPreviewWidth, kMostPreviewWidth));
    }
    Region& shown = frame_.region;
    shown.x1 = std::max(shown.x1, shown.x0 + 1);
    shown.z1 = std::max(shown.z1, shown.z0 + 1);
    const double scale = width / std::max(shown.x1 - shown.x0, shown.z1 - shown.z0);
    const auto pixels = [&](double metres) {
      return std::max(1, static_cast<int>(std::lround(metres * scale)));
    };
    const int columns = pixels(shown.x1 - shown.x0);
    frame_.pixels = {(width - columns) / 2, 0, columns, pixels(shown.z1 - shown.z0)};
    unchanged_.resize(frame_.size());
    changes_.resize(frame_.size());
  }

  void add_unchanged(const Point& at) {
    if (const auto pixel = pixel_of(at)) {
      ++unchanged_[*pixel];
    }
  }

  void add(Change change, const Point& at) {
    if (const auto pixel = pixel_of(at)) {
      std::uint16_t& count = changes_[*pixel][static_cast<std::size_t>(change)];
      count += count < 0xFFFF ? 1 : 0;
    }
  }

  [[nodiscard]] Image draw(const Diff& diff) const {
    const Legend legend = legend_of(diff, frame_, width_);
    Canvas canvas(width_, frame_.pixels.rows + legend.height(), kPaper);
    paint_cells(canvas, frame_, diff);
    const auto for_each_pixel = [&](const auto& visit) {
      for (int row = 0; row < frame_.pixels.rows; ++row) {
        for (int column = 0; column < frame_.pixels.columns; ++column) {
          visit(frame_.pixels.column + column, row, frame_.index(column, row));
        }
      }
    };
    const float usual =
        0.1F + 2 * static_cast<float>(diff.unchanged) / static_cast<float>(frame_.size());
    for_each_pixel([&](int column, int row, std::size_t pixel) {
      canvas.blend(column, row, kUnchanged, unchanged_[pixel] / (unchanged_[pixel] + usual));
    });
    // The fewer the marks, the larger, so that one instance in a world still shows.
    const std::uint64_t marks = diff.counts.total();
    const int side = marks < 200 ? 7 : marks < 5000 ? 3 : 1;
    for_each_pixel([&](int column, int row, std::size_t pixel) {
      const auto& counts = changes_[pixel];
      const auto* most = std::max_element(counts.begin(), counts.end());
      if (*most > 0) {
        const int top = row - side / 2;
        canvas.fill({column - side / 2, top, side, std::min(side, frame_.pixels.rows - top)},
                    kColours[most - counts.begin()]);
      }
    });
    legend.paint(canvas);
    return std::move(canvas).finish();
  }

 private:
  [[nodiscard]] std::optional<std::size_t> pixel_of(const Point& at) const {
    const double column = (at.x - frame_.region.x0) / frame_.step().x;
    const double row = (at.z - frame_.region.z0) / frame_.step().z;
    if (!(column >= 0 && column < frame_.pixels.columns && row >= 0 && row < frame_.pixels.rows)) {
      return std::nullopt;
    }
    return frame_.index(static_cast<int>(column), static_cast<int>(row));
  }

  preview::MapFrame frame_;
  int width_;
  std::vector<float> unchanged_;                       // Instances in each pixel.
  std::vector<std::array<std::uint16_t, 4>> changes_;  // Likewise, by Change.
};

auto name_of(const Row& row) { return std::pair(row.layer, row.id); }

void sort_rows(Rows& rows) {
  const auto whole = [](const Row& row) {
    return std::tie(row.position.x, row.position.y, row.position.z, row.appearance);
  };
  std::sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) {
    return a.layer != b.layer ? a.layer < b.layer
           : a.id != b.id     ? a.id < b.id
                              : whole(a) < whole(b);
  });
}

void count(ChangeCounts& counts, Change change) {
  ++*std::array{&counts.added, &counts.removed, &counts.moved,
                &counts.changed}[static_cast<std::size_t>(change)];
}

bool same_files(const WorldCell& a, const WorldCell& b) {
  return std::equal(a.files.begin(), a.files.end(), b.files.begin(), b.files.end(),
                    [](const WorldFile& one, const WorldFile& other) {
                      return one.hash == other.hash && one.name == other.name;
                    });
}

class Comparer {
 public:
  Comparer(Side& before, Side& after, const DiffOptions& options, Diff& diff)
      : before_(before), after_(after), options_(options), diff_(diff) {
    pair_layers();
    if (options.picture_width) {
      picture_.emplace(options.picture_region.value_or(planted_region()), *options.picture_width);
    }
  }

  void run() {
    if (before_.world() && after_.world() &&
        before_.world()->cell_size == after_.world()->cell_size) {
      compare_cells();
    } else {
      compare_pieces();
    }
    report_progress(options_.control, 1);
    // What is left may have moved from one cell to another.
    Rows gone = std::move(gone_);
    Rows fresh = std::move(fresh_);
    sort_rows(gone);
    sort_rows(fresh);
    match(gone, fresh, true);
    shorten_list();
    for (const auto& [name, instance] : listed_) {
      diff_.instances.push_back(instance);
    }
    for (auto& [place, cell] : cells_) {
      diff_.cells.push_back(std::move(cell));
    }
    if (picture_) {
      diff_.picture = picture_->draw(diff_);
    }
  }

 private:
  struct Pairing {
    const LayerInfo* before = nullptr;
    const LayerInfo* after = nullptr;
    bool unrelated = false;  // No instance on one side can be one on the other.
    bool reseeded = false;   // Likewise, but for those added by hand.
    bool renamed = false;
  };

  // Holds the origins of all the instances.
  [[nodiscard]] Box planted_box() const {
    Box all;
    for (const Side* side : {&before_, &after_}) {
      for (const LayoutParts::Part& part : side->layout().parts) {
        all = hull(all, part.box);
      }
    }
    return all;
  }

  // The cells that have instances, since a level may be a small part of its terrain.
  [[nodiscard]] Region planted_region() const {
    const Region whole = hull(before_.info().region, after_.info().region);
    const Box planted = planted_box().cut_to(Box::of(whole));
    if (planted.empty()) {
      return whole;
    }
    const double side = diff_.cell_size;
    const auto [x0, z0, x1, z1] = planted.region();
    return {std::max(std::floor(x0 / side) * side, whole.x0),
            std::max(std::floor(z0 / side) * side, whole.z0),
            std::min(std::ceil(x1 / side) * side, whole.x1),
            std::min(std::ceil(z1 / side) * side, whole.z1)};
  }

  // The new name of each layer that `strew rename` has renamed, by its old one. It has the same
  // pattern, but so has every species of a group, so they must share an asset too.
  [[nodiscard]] std::map<std::string, std::string> new_names() const {
    const std::vector<LayerInfo>& old_layers = before_.info().layers;
    std::vector<const LayerInfo*> fresh;
    for (const LayerInfo& layer : after_.info().layers) {
      if (layer.fingerprint != 0 && find_named(old_layers, layer.name) == nullptr) {
        fresh.push_back(&layer);
      }
    }
    std::map<std::string, std::string> names;
    for (const LayerInfo& old : old_layers) {
      const auto same = std::ranges::find_if(fresh, [&](const LayerInfo* layer) {
        return layer->fingerprint == old.fingerprint &&
               std::ranges::any_of(old.assets, [&](const AssetInfo& asset) {
                 return find_named(layer->assets, asset.name) != nullptr;
               });
      });
      if (same != fresh.end() && find_named(after_.info().layers, old.name) == nullptr) {
        names[old.name] = (*same)->name;
        fresh.erase(same);
      }
    }
    return names;
  }

  void require_ids(const Side& side, const LayerInfo* layer) const {
    if (layer != nullptr && !options_.by_place && !side.has_ids(*layer)) {
      throw Error(ErrorKind::usage, side.name(),
                  "the instances of " + excerpt(layer->name) + " have no ids to be matched by",
                  "write it with --ids, or match instances by their x and z with --by-place");
    }
  }

  void judge(Pairing& pairing, const std::string& name) {
    const auto [before, after] = std::pair(pairing.before, pairing.after);
    require_ids(before_, before);
    require_ids(after_, after);
    pairing.unrelated = before == nullptr || after == nullptr;
    pairing.reseeded = !pairing.unrelated && !options_.by_place && before->fingerprint != 0 &&
                       after->fingerprint != 0 && before->fingerprint != after->fingerprint;
    pairing.renamed = !pairing.unrelated && before->name != after->name;
    if (pairing.renamed) {
      diff_.warnings.push_back({after_.name(),
                                fmt::format("{} is now {}, so its instances count as changed",
                                            excerpt(before->name), excerpt(name)),
                                ""});
    }
    if (pairing.reseeded) {
      diff_.warnings.push_back(
          {after_.name(),
           excerpt(name) + " has another seed, spacing or grid size, so its pattern is all new",
           ""});
    }
  }

  void pair_layers() {
    const std::map<std::string, std::string> renamed = new_names();
    const auto name_now = [&](const LayerInfo& layer) {
      return renamed.contains(layer.name) ? renamed.at(layer.name) : layer.name;
    };
    std::map<std::string, std::uint32_t> numbers;
    for (const Side* side : {&before_, &after_}) {
      for (const LayerInfo& layer : side->info().layers) {
        const auto [entry, is_new] = numbers.emplace(name_now(layer), pairings_.size());
        if (is_new) {
          pairings_.emplace_back();
          diff_.layers.push_back({entry->first});
        }
        Pairing& pairing = pairings_[entry->second];
        (side == &before_ ? pairing.before : pairing.after) = &layer;
      }
    }
    for (std::size_t layer = 0; layer < pairings_.size(); ++layer) {
      judge(pairings_[layer], diff_.layers[layer].name);
    }
    for (Side* side : {&before_, &after_}) {
      auto layers = list_from<std::uint32_t>(
          side->info().layers, [&](const LayerInfo& layer) { return numbers[name_now(layer)]; });
      side->compare_with(side == &before_ ? after_ : before_, std::move(layers), options_.by_place);
    }
  }

  // One cell of both worlds.
  struct Job {
    const WorldCell* before = nullptr;
    const WorldCell* after = nullptr;
    Rows old_rows, new_rows;
    Warnings warnings;

    [[nodiscard]] bool is_same() const {
      return before != nullptr && after != nullptr && same_files(*before, *after);
    }
  };

  void read(Job& job) const {
    if (job.is_same() && !picture_) {
      for (const WorldFile& file : job.before->files) {
        verify_world_file(*before_.world(), file);
        verify_world_file(*after_.world(), file);
      }
      return;
    }
    job.old_rows = job.before != nullptr ? before_.rows_of(*job.before, job.warnings) : Rows();
    job.new_rows = job.after != nullptr ? after_.rows_of(*job.after, job.warnings) : Rows();
    sort_rows(job.old_rows);
    sort_rows(job.new_rows);
  }

  void finish(const Job& job) {
    diff_.warnings.insert(diff_.warnings.end(), job.warnings.begin(), job.warnings.end());
    if (job.is_same() && !picture_) {
      for (std::size_t layer = 0; layer < job.before->layers.size(); ++layer) {
        count_unchanged(before_.number_of(layer), job.before->layers[layer]);
      }
    }
    match(job.old_rows, job.new_rows, false);
  }

  void compare_cells() {
    std::map<std::pair<std::int64_t, std::int64_t>, Job> cells;
    for (const WorldCell& cell : before_.world()->cells) {
      cells[{cell.z, cell.x}].before = &cell;
    }
    for (const WorldCell& cell : after_.world()->cells) {
      cells[{cell.z, cell.x}].after = &cell;
    }
    const std::size_t threads = thread_count(options_.control.threads);
    std::vector<Job> jobs(slot_count(threads));
    auto next = cells.begin();
    double done = 0;
    const auto start = [&](std::size_t slot) {
      if (next == cells.end()) {
        return false;
      }
      jobs[slot] = (next++)->second;
      return true;
    };
    run_in_order(threads,
                 {start, [&](std::size_t slot, std::size_t /*worker*/) { read(jobs[slot]); },
                  [&](std::size_t slot) {
                    finish(jobs[slot]);
                    report_progress(options_.control, ++done / static_cast<double>(cells.size()));
                  }});
  }

  void compare_pieces() {
    lists_by_name_ = true;
    std::vector<Box> pieces;
    cut(planted_box(), pieces);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      std::array rows{before_.rows_in(pieces[i]), after_.rows_in(pieces[i])};
      parallel_for(rows.size(), [&](std::size_t side) { sort_rows(rows[side]); });
      match(rows[0], rows[1], pieces.size() == 1);
      report_progress(options_.control,
                      static_cast<double>(i + 1) / static_cast<double>(pieces.size()));
    }
  }

  // At the roundest number in the middle half of its longer side, where clusters are likely to end.
  void cut(const Box& box, std::vector<Box>& pieces) const {
    constexpr double kMostInAPiece = 400'000;
    const bool across = box.x1 - box.x0 >= box.z1 - box.z0;
    const auto [low, high] = across ? std::pair(box.x0, box.x1) : std::pair(box.z0, box.z1);
    if (high - low < kUnitsPerMetre || std::max(count_in(before_.layout(), box),
                                                count_in(after_.layout(), box)) <= kMostInAPiece) {
      pieces.push_back(box);
      return;
    }
    const auto step = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>((high - low) / 2));
    Box first = box;
    Box second = box;
    (across ? first.x1 : first.z1) = (across ? second.x0 : second.z0) =
        floor_div(high - (high - low) / 4, step) * step;
    cut(first, pieces);
    cut(second, pieces);
  }

  void shorten_list() {
    if (lists_by_name_) {
      std::stable_sort(listed_.begin(), listed_.end(),
                       [](const auto& a, const auto& b) { return a.first < b.first; });
    }
    listed_.resize(std::min<std::size_t>(listed_.size(), options_.list));
  }

  // Both are sorted. Unless it is the `last` call, rows that find no partner are kept for that one.
  void match(const Rows& before, const Rows& after, bool last) {
    auto old_row = before.begin();
    auto new_row = after.begin();
    while (old_row != before.end() || new_row != after.end()) {
      const bool has_old = old_row != before.end() &&
                           (new_row == after.end() || name_of(*old_row) <= name_of(*new_row));
      const bool has_new = new_row != after.end() &&
                           (old_row == before.end() || name_of(*new_row) <= name_of(*old_row));
      const Row* was = has_old ? &*old_row++ : nullptr;
      const Row* now = has_new ? &*new_row++ : nullptr;
      const Row& row = has_new ? *now : *was;
      const bool unrelated =
          pairings_[row.layer].unrelated || (pairings_[row.layer].reseeded && !is_added_id(row.id));
      if (has_old && has_new && !unrelated) {
        compare(*was, *now);
      } else if (!last && !unrelated) {
        (has_new ? fresh_ : gone_).push_back(row);
      } else {
        if (has_old) {
          record(Change::removed, was, nullptr);
        }
        if (has_new) {
          record(Change::added, nullptr, now);
        }
      }
    }
  }

  void compare(const Row& was, const Row& now) {
    if (was.position != now.position) {
      record(Change::moved, &was, &now);
    } else if (was.appearance != now.appearance || pairings_[now.layer].renamed) {
      record(Change::changed, &was, &now);
    } else {
      count_unchanged(now.layer, 1);
      if (picture_) {
        picture_->add_unchanged(now.position);
      }
    }
  }

  void count_unchanged(std::uint32_t layer, std::uint64_t instances) {
    diff_.layers[layer].unchanged += instances;
    diff_.unchanged += instances;
  }

  void record(Change change, const Row* was, const Row* now) {
    const Row& row = now != nullptr ? *now : *was;
    const auto number = [&](double metres) {
      return static_cast<std::int64_t>(
          std::floor(std::clamp(metres, -1e15, 1e15) / diff_.cell_size));
    };
    const std::int64_t x = number(row.position.x);
    const std::int64_t z = number(row.position.z);
    CellDiff& cell = cells_.try_emplace({z, x}, CellDiff{x, z}).first->second;
    cell.layers.resize(diff_.layers.size());
    for (ChangeCounts* counts :
         {&diff_.counts, &diff_.layers[row.layer].counts, &cell.counts, &cell.layers[row.layer]}) {
      count(*counts, change);
    }
    if (listed_.size() < options_.list || (lists_by_name_ && options_.list > 0)) {
      const auto position = [](const Row* one) {
        return one != nullptr ? std::optional(one->position) : std::nullopt;
      };
      listed_.emplace_back(
          name_of(row),
          InstanceDiff{change, row.layer, options_.by_place ? std::nullopt : std::optional(row.id),
                       position(was), position(now)});
      if (listed_.size() / 2 > options_.list) {
        shorten_list();
      }
    }
    if (picture_) {
      picture_->add(change, row.position);
    }
  }

  Side& before_;
  Side& after_;
  const DiffOptions& options_;
  Diff& diff_;
  std::vector<Pairing> pairings_;  // One for each of the diff's layers.
  std::map<std::pair<std::int64_t, std::int64_t>, CellDiff> cells_;  // By z and x.
  Rows gone_, fresh_;
  std::vector<std::pair<std::pair<std::uint32_t, std::uint64_t>, InstanceDiff>> listed_;
  bool lists_by_name_ = false;  // The first by layer and id are listed, and not the first found.
  std::optional<DiffPicture> picture_;
};

}  // namespace

Diff diff(const std::filesystem::path& before, const std::filesystem::path& after,
          const DiffOptions& options) {
  if (options.cell_size.value_or(1) < 1) {
    throw Error(ErrorKind::usage, "--cell",
                fmt::format("a cell cannot be {} m wide", *options.cell_size), "give 1 or more");
  }
  Diff result;
  Side first(before, result.warnings);
  Side second(after, result.warnings);
  const std::optional<World>& either = second.world() ? second.world() : first.world();
  result.cell_size = options.cell_size.value_or(either ? either->cell_size : World().cell_size);
  Comparer(first, second, options, result).run();
  return result;
}

}  // namespace strew
