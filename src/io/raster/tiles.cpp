// Sets of files named like "hills_x0_y0.png", as one image.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/raster/adaptors.hpp"
#include "io/raster/open.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace fs = std::filesystem;
namespace {

struct TileName {
  std::string family;  // The name without its numbers.
  std::uint64_t x = 0, y = 0;
};

std::optional<TileName> tile_name(const fs::path& path) {
  const std::string stem = lower_case(path_text(path.stem()));
  const std::size_t y_at = stem.rfind("_y");
  const std::size_t x_at = y_at < stem.size() ? stem.rfind("_x", y_at) : y_at;
  if (x_at >= stem.size()) {
    return std::nullopt;
  }
  const std::size_t end = std::min(stem.find_first_not_of("0123456789", y_at + 2), stem.size());
  const auto x = parse_whole(stem.substr(x_at + 2, y_at - x_at - 2));
  const auto y = parse_whole(stem.substr(y_at + 2, end - y_at - 2));
  if (!x || !y) {
    return std::nullopt;
  }
  return TileName{stem.substr(0, x_at) + '/' + stem.substr(end) + extension_of(path), *x, *y};
}

bool stands_alone(const std::optional<TileName>& name, const RasterStorage& storage) {
  return storage.tiles ? storage.tiles == Tiling::single : !name || name->x > 0 || name->y > 0;
}

// A set that is numbered from 1 has no tile whose name loads it all, and one tile stretched over
// the whole terrain could pass for it.
void warn_of_unnamed_set(const fs::path& path, Warnings& warnings) {
  const std::vector<fs::path> tiles = tiles_of(path, {.tiles = Tiling::abutting});
  const auto loads_all = [](const fs::path& tile) { return !stands_alone(tile_name(tile), {}); };
  if (tiles.size() > 1 && std::none_of(tiles.begin(), tiles.end(), loads_all)) {
    warnings.push_back(
        {path_text(path),
         fmt::format("it is one of {} tiles with no _x0_y0, and was loaded alone", tiles.size()),
         R"(give "tiles": "shared_edge" or "abutting" to join them, or "single" to confirm it)"});
  }
}

struct TileSet {
  std::vector<StoredImage> tiles;  // Row after row.
  std::size_t across = 0;

  [[nodiscard]] const Raster& first_channel(std::size_t tile) const {
    return *tiles[tile].channels[0].values;
  }
};

void check_match(const StoredImage& tile, const TileSet& set) {
  const std::size_t index = set.tiles.size();
  const auto refuse_unless = [&](bool same, std::size_t other, std::string_view what) {
    if (!same) {
      throw Error(ErrorKind::input, tile.place,
                  fmt::format("its {} from {}", what, set.tiles[other].place),
                  "export all the tiles again with the same settings");
    }
  };
  const StoredImage& first = set.tiles[0];
  const auto marker = [](const StoredImage& image) {
    return image.no_data && !std::isnan(*image.no_data) ? image.no_data : std::nullopt;
  };
  refuse_unless(tile.type == first.type && tile.channels.size() == first.channels.size() &&
                    tile.traits().full_scale == first.traits().full_scale &&
                    tile.palette == first.palette && marker(tile) == marker(first) &&
                    tile.scale == first.scale && tile.offset == first.offset,
                0, "kind of sample differs");
  if (index >= set.across) {
    refuse_unless(tile.traits().columns == set.first_channel(index - set.across).columns(),
                  index - set.across, "width differs");
  }
  if (index % set.across > 0) {
    refuse_unless(tile.traits().rows == set.first_channel(index - 1).rows(), index - 1,
                  "height differs");
  }
}

TileSet open_tiles(const fs::path& path, const TileName& named, const RasterStorage& storage,
                   Warnings& warnings) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, fs::path> paths{{{named.y, named.x}, path}};
  std::uint64_t left = named.x;
  std::uint64_t right = named.x;
  for (const fs::path& other : tiles_of(path, storage)) {
    if (const std::optional<TileName> name = tile_name(other)) {
      paths.emplace(std::pair(name->y, name->x), other);
      left = std::min(left, name->x);
      right = std::max(right, name->x);
    }
  }
  const std::uint64_t top = paths.begin()->first.first;
  TileSet set{.across = std::min<std::uint64_t>(right - left, paths.size()) + 1};
  for (std::size_t index = 0; index < paths.size() || index % set.across != 0; ++index) {
    const std::pair key(top + index / set.across, left + index % set.across);
    if (!paths.contains(key)) {
      throw Error(ErrorKind::input, path_text(path),
                  fmt::format("its set lacks the tile _x{}_y{}", key.second, key.first),
                  R"(add that file, or "tiles": "single" to use the named one alone)");
    }
    Warnings repeated;  // What is said of one tile would be said of them all.
    StoredImage tile = open_file(paths[key], storage, index == 0 ? warnings : repeated);
    if (index > 0) {
      check_match(tile, set);
    }
    set.tiles.push_back(std::move(tile));
  }
  return set;
}

// Sums of differences at a few points along seams.
struct Seams {
  double across = 0;  // From one tile's edge to its neighbour's.
  double within = 0;  // From that edge to the samples just inside it.

  void add(const Raster& first, const Raster& second, bool side_by_side) {
    constexpr int kPoints = 16;
    const auto sample = [&](const Raster& tile, int along, int inward) {
      return read_window(
          tile, side_by_side ? Window{inward, along, 1, 1} : Window{along, inward, 1, 1})[0];
    };
    const int length = side_by_side ? first.rows() : first.columns();
    const int last = (side_by_side ? first.columns() : first.rows()) - 1;
    for (int point = 0; point < kPoints; ++point) {
      const int along = length * (2 * point + 1) / (2 * kPoints);
      const double edge = sample(first, along, last);
      const double outer = std::abs(sample(second, along, 0) - edge);
      const double inner = std::abs(sample(first, along, std::max(last - 1, 0)) - edge);
      if (!std::isnan(outer + inner)) {
        across += outer;
        within += inner;
      }
    }
  }
};

// With `upward`, as if each row of tiles lay above the one before it.
Seams measure_seams(const TileSet& set, bool upward) {
  Seams seams;
  const std::size_t step = set.tiles.size() / 16 + 1;
  for (std::size_t tile = 0; tile < set.tiles.size(); tile += step) {
    for (std::size_t channel = 0; channel < set.tiles[0].channels.size(); ++channel) {
      const auto raster = [&](std::size_t index) -> const Raster& {
        return *set.tiles[index].channels[channel].values;
      };
      if ((tile + 1) % set.across != 0) {
        seams.add(raster(tile), raster(tile + 1), true);
      }
      if (const std::size_t next = tile + set.across; next < set.tiles.size()) {
        seams.add(raster(upward ? next : tile), raster(upward ? tile : next), false);
      }
    }
  }
  return seams;
}

bool shares_edges(const Seams& seams, const TileSet& set) {
  // Where all is flat the size must tell: tiles with a shared edge have 2^n + 1 samples, or the
  // like.
  return seams.across == 0 && (seams.within > 0 || set.first_channel(0).columns() % 2 == 1);
}

StoredImage join(const TileSet& set, int overlap) {
  StoredImage whole = set.tiles[0];
  std::int64_t columns = overlap;
  std::int64_t rows = overlap;
  for (std::size_t index = 0; index < set.tiles.size(); ++index) {
    const StoredImage& tile = set.tiles[index];
    columns += index < set.across ? tile.traits().columns - overlap : 0;
    rows += index % set.across == 0 ? tile.traits().rows - overlap : 0;
  }
  check_size(whole.place, columns, rows);
  for (std::size_t channel = 0; channel < whole.channels.size(); ++channel) {
    std::vector<SharedRaster> parts;
    parts.reserve(set.tiles.size());
    for (const StoredImage& tile : set.tiles) {
      parts.push_back(tile.channels[channel].values);
    }
    whole.channels[channel].values = mosaic(parts, static_cast<int>(set.across), overlap);
  }
  whole.format += fmt::format(", {} by {} tiles", set.across, set.tiles.size() / set.across);
  return whole;
}

}  // namespace

std::vector<fs::path> tiles_of(const fs::path& path, const RasterStorage& storage) {
  std::vector<fs::path> tiles{path};
  if (const std::optional<TileName> named = tile_name(path);
      named && !stands_alone(named, storage)) {
    for (const fs::path& other : files_beside(path)) {
      const std::optional<TileName> name = tile_name(other);
      if (name && name->family == named->family && other != path) {
        tiles.push_back(other);
      }
    }
  }
  return tiles;
}

StoredImage open_raster(const fs::path& path, const RasterStorage& storage, Warnings& warnings) {
  const std::optional<TileName> name = tile_name(path);
  if (stands_alone(name, storage)) {
    if (name && !storage.tiles) {
      warn_of_unnamed_set(path, warnings);
    }
    return open_file(path, storage, warnings);
  }
  if (!name) {
    throw Error(ErrorKind::usage, path_text(path),
                "\"tiles\" is set, but this is not a tile's name",
                "name a file like \"hills_x0_y0.png\"");
  }
  TileSet set = open_tiles(path, *name, storage, warnings);
  if (set.tiles.size() == 1) {
    return set.tiles[0];
  }
  Seams seams = measure_seams(set, false);
  if (const Seams upward = measure_seams(set, true); upward.across < seams.across / 4) {
    warnings.push_back({path_text(path),
                        "its tiles meet only with _y0 at the bottom, so it was put there",
                        "number the tiles from the top to confirm it"});
    std::reverse(set.tiles.begin(), set.tiles.end());
    for (auto row = set.tiles.begin(); row != set.tiles.end(); row += set.across) {
      std::reverse(row, row + set.across);
    }
    seams = upward;
  }
  const bool shared =
      storage.tiles ? storage.tiles == Tiling::shared_edge : shares_edges(seams, set);
  return join(set, shared ? 1 : 0);
}

}  // namespace strew::raster
