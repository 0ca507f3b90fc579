// Many files as one image: maps by their georeferences, and pictures by names like "hills_x0_y0".

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/file/files.hpp"
#include "io/raster/open.hpp"
#include "io/raster/stored.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

// The standard library has no glob, and fnmatch is not on Windows.
bool matches(std::string_view pattern, std::string_view name) {
  const std::size_t star = pattern.find('*');
  const std::string_view head = pattern.substr(0, star);
  if (name.size() < head.size() ||
      !std::equal(head.begin(), head.end(), name.begin(),
                  [](char wanted, char letter) { return wanted == '?' || wanted == letter; })) {
    return false;
  }
  for (std::size_t at = head.size(); star < pattern.size() && at <= name.size(); ++at) {
    if (matches(pattern.substr(star + 1), name.substr(at))) {
      return true;
    }
  }
  return star >= pattern.size() && name.size() == head.size();
}

bool is_pattern(const fs::path& path) {
  std::error_code failure;
  return path_text(path).find_first_of("*?") != std::string::npos && !fs::exists(path, failure);
}

// In order of name. As in a shell, hidden files do not match.
std::vector<fs::path> paths_matching(const fs::path& pattern) {
  if (!is_pattern(pattern) || !pattern.has_relative_path()) {
    return {pattern};
  }
  std::vector<fs::path> found;
  for (const fs::path& folder : paths_matching(pattern.parent_path())) {
    for (const fs::path& path : files_beside(folder / pattern.filename())) {
      const std::string name = path_text(path.filename());
      if (!name.starts_with('.') && matches(path_text(pattern.filename()), name)) {
        found.push_back(path);
      }
    }
  }
  return found;
}

struct TileName {
  std::string family;  // The name without its numbers.
  std::uint64_t x = 0, y = 0;
};

std::optional<TileName> tile_name(const fs::path& path) {
  const std::string stem = lower_case(path_text(path.stem()));
  for (const auto& [first, second] : {std::pair("_x", "_y"), std::pair("_y", "_x")}) {
    const std::size_t later = stem.rfind(second);
    const std::size_t earlier = later < stem.size() ? stem.rfind(first, later) : later;
    if (earlier >= stem.size()) {
      continue;
    }
    const std::size_t end = std::min(stem.find_first_not_of("0123456789", later + 2), stem.size());
    const auto one = parse_whole(stem.substr(earlier + 2, later - earlier - 2));
    const auto two = parse_whole(stem.substr(later + 2, end - later - 2));
    if (one && two) {
      const std::string family =
          stem.substr(0, earlier + 2) + '/' + stem.substr(end) + extension_of(path);
      return first[1] == 'x' ? TileName{family, *one, *two} : TileName{family, *two, *one};
    }
  }
  return std::nullopt;
}

// The first tile of a set stands for all of it, and any other for itself.
std::vector<fs::path> set_named_by(const fs::path& path, const RasterStorage& storage) {
  const std::optional<TileName> named = tile_name(path);
  std::vector<fs::path> tiles{path};
  if (!named || storage.tiles == Tiling::single) {
    return tiles;
  }
  std::set<std::pair<std::uint64_t, std::uint64_t>> others;
  std::pair corner(named->x, named->y);
  for (const fs::path& other : files_beside(path)) {
    const std::optional<TileName> name = tile_name(other);
    if (name && name->family == named->family && (name->x != named->x || name->y != named->y)) {
      tiles.push_back(other);
      others.emplace(name->x, name->y);
      corner = {std::min(corner.first, name->x), std::min(corner.second, name->y)};
    }
  }
  tiles.resize(!storage.tiles && !storage.tile_overlap && others.contains(corner) ? 1
                                                                                  : tiles.size());
  return tiles;
}

void refuse_unless(bool same, const StoredImage& tile, std::string_view what,
                   const StoredImage& other) {
  if (!same) {
    throw Error(ErrorKind::input, tile.place,
                fmt::format("its {} differs from that of {}", what, other.place),
                tile.grid ? "join the tiles with 'gdalwarp -r cubic TILE... NEW.tif'"
                          : "export all the tiles again with the same settings");
  }
}

// Each tile has its own marks for holes, so they are applied before the tiles are joined.
void open_holes(StoredImage& tile, const RasterStorage& storage) {
  const bool warped = tile.grid && tile.has_alpha && tile.channels.size() == 2;
  const SharedRaster alpha = warped ? named_channel(tile, "a") : nullptr;
  for (Channel& channel : tile.channels) {
    // In a picture of several channels, the recipe's mark is for the heights that they make.
    channel.values = with_no_data(alpha ? masked(channel.values, alpha) : channel.values, tile,
                                  tile.channels.size() == 1 ? storage : RasterStorage{});
  }
  tile.no_data.reset();
  tile.mask_band.reset();
}

// `corners` are the columns and rows of the tiles' first samples.
StoredImage join(const std::vector<StoredImage>& tiles, const std::vector<MapPoint>& corners) {
  StoredImage whole = tiles[0];
  MapPoint size;
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    const StoredImage& tile = tiles[index];
    const bool in_metres =
        tile.is_elevation && whole.is_elevation && is_float(tile.type) == is_float(whole.type);
    refuse_unless((in_metres || tile.traits().full_scale == whole.traits().full_scale) &&
                      (in_metres || tile.type == whole.type) &&
                      tile.channels.size() == whole.channels.size() &&
                      tile.palette == whole.palette && tile.scale == whole.scale &&
                      tile.offset == whole.offset &&
                      tile.height_unit.value_or(1) == whole.height_unit.value_or(1),
                  tile, "kind of sample", whole);
    whole.mapped |= tile.mapped;
    size = {std::max(size.x, corners[index].x + tile.traits().columns),
            std::max(size.z, corners[index].z + tile.traits().rows)};
  }
  check_size(whole.place, std::llround(std::min(size.x, 1e15)),
             std::llround(std::min(size.z, 1e15)));
  for (std::size_t channel = 0; channel < whole.channels.size(); ++channel) {
    std::vector<Tile> parts;
    parts.reserve(tiles.size());
    for (std::size_t index = 0; index < tiles.size(); ++index) {
      parts.push_back({tiles[index].channels[channel].values, static_cast<int>(corners[index].x),
                       static_cast<int>(corners[index].z)});
    }
    whole.channels[channel].values = mosaic(parts);
  }
  return whole;
}

// Sums of differences over a few lines that cross a seam.
struct Seam {
  std::size_t first = 0, second = 0;  // The tiles.
  std::vector<double> mismatch;  // Between the samples that an overlap of 1, 2 ... would repeat.
  double edge_step = 0;          // From each edge to the samples just inside it.
  double usual_step = 0;         // Between neighbours near the seam, and at least one level.
  double kink = 0;               // From where the first tile's slope leads to the second's edge.

  // `a` ends at the seam, and `b` starts there.
  void add_line(const std::vector<float>& a, const std::vector<float>& b, double level) {
    const auto apart = [](double one, double other) {
      return std::isnan(one - other) ? 0 : std::abs(one - other);
    };
    const std::size_t depth = a.size();
    for (std::size_t overlap = 1; overlap <= depth; ++overlap) {
      for (const std::size_t at : {std::size_t{0}, overlap / 2, overlap - 1}) {
        mismatch[overlap - 1] += apart(a[depth - overlap + at], b[at]) / 3;
      }
    }
    const std::size_t near = std::min<std::size_t>(depth, 9);
    double steepest = 0;
    for (std::size_t at = 1; at < near; ++at) {
      const double step = (apart(a[depth - at], a[depth - at - 1]) + apart(b[at], b[at - 1])) / 2;
      edge_step += at == 1 ? step : 0;
      steepest = std::max(steepest, step);
    }
    usual_step += std::max(steepest, level);
    kink += depth > 1 ? apart(2.0 * a[depth - 1] - a[depth - 2], b[0]) : 0;
  }
};

// A tile of a map, and the samples of the whole that it covers.
struct PlacedTile {
  const Raster& heights;
  Window at;
};

// Whether two tiles that touch or overlap agree along the middle of what they share.
bool meet(const PlacedTile& one, const PlacedTile& other, double level) {
  Window shared{std::max(one.at.column, other.at.column), std::max(one.at.row, other.at.row)};
  shared.columns =
      std::min(one.at.column + one.at.columns, other.at.column + other.at.columns) - shared.column;
  shared.rows = std::min(one.at.row + one.at.rows, other.at.row + other.at.rows) - shared.row;
  const bool side_by_side = shared.columns < shared.rows;
  const auto [overlap, length] = std::minmax(shared.columns, shared.rows);
  const auto start = [&](const Window& at) { return side_by_side ? at.column : at.row; };
  const auto end = [&](const Window& at) {
    return start(at) + (side_by_side ? at.columns : at.rows);
  };
  const PlacedTile& first = start(one.at) <= start(other.at) ? one : other;
  const PlacedTile& second = &first == &one ? other : one;
  const int second_start = start(shared) + overlap / 2;
  const int first_end = second_start + (overlap > 0 ? 1 : 0);
  const int depth = std::min({9, first_end - start(first.at), end(second.at) - second_start});
  if (overlap < 0 || depth < 2) {
    return true;
  }
  Seam seam{.mismatch = std::vector<double>(depth)};
  const int lines = std::min(length, 16);
  for (int line = 0; line < lines; ++line) {
    const int along = length * (2 * line + 1) / (2 * lines);
    const auto read = [&](const PlacedTile& tile, int from) {
      Window run = side_by_side ? Window{from, shared.row + along, depth, 1}
                                : Window{shared.column + along, from, 1, depth};
      run.column -= tile.at.column;
      run.row -= tile.at.row;
      std::vector<float> values = read_window(tile.heights, run);
      // Unmarked voids are found once the tiles are joined.
      std::replace_if(
          values.begin(), values.end(), [](float value) { return value <= -9999; }, kHole);
      return values;
    };
    seam.add_line(read(first, first_end - depth), read(second, second_start), level);
  }
  // Two surveys of one place differ by far less than neighbouring samples do.
  return seam.mismatch[0] <= (overlap > 0 ? 0.5 : 2) * seam.usual_step;
}

std::optional<Message> broken_seam_of(const std::vector<StoredImage>& tiles,
                                      const std::vector<MapPoint>& corners) {
  const auto placed = [&](std::size_t index) {
    const Raster& heights = *tiles[index].channels[0].values;
    return PlacedTile{heights,
                      {static_cast<int>(corners[index].x), static_cast<int>(corners[index].z),
                       heights.columns(), heights.rows()}};
  };
  for (std::size_t later = 1; later < tiles.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (!meet(placed(earlier), placed(later), is_float(tiles[0].type) ? 0.5 : 1)) {
        return Message{tiles[earlier].place,
                       "its heights do not meet those of " + tiles[later].place,
                       R"(give the tiles one unit, vertical datum and "no_data", or add )"
                       R"("tile_overlap": 0 to join them as they are, with the last on top)"};
      }
    }
  }
  return std::nullopt;
}

// They must lie on one grid, since resampling heights would move the ground from the engine's.
StoredImage join_maps(const std::vector<StoredImage>& tiles, const RasterStorage& storage) {
  constexpr double kSlack = 0.02;  // Of a cell: text formats round their corners.
  const StoredImage& first = tiles[0];
  std::vector<MapPoint> corners;
  MapPoint least;
  for (const StoredImage& tile : tiles) {
    const MapPoint last{tile.traits().columns - 1.0, tile.traits().rows - 1.0};
    std::array ends{geo::position_of(*tile.grid, {}), geo::position_of(*tile.grid, last)};
    geo::to_samples(*first.grid, first.traits().columns, tile.grid->crs, ends, tile.place);
    const MapPoint corner{std::round(ends[0].x), std::round(ends[0].z)};
    const double astray = std::abs(ends[0].x - corner.x) + std::abs(ends[0].z - corner.z) +
                          std::abs(ends[1].x - corner.x - last.x) +
                          std::abs(ends[1].z - corner.z - last.z);
    refuse_unless(astray < 4 * kSlack, tile, "grid, cell size or coordinate system", first);
    corners.push_back(corner);
    least = {std::min(least.x, corner.x), std::min(least.z, corner.z)};
  }
  for (MapPoint& corner : corners) {
    corner = {corner.x - least.x, corner.z - least.z};
  }
  StoredImage whole = join(tiles, corners);
  const MapPoint start = geo::position_of(*first.grid, least);
  whole.grid->east = start.x;
  whole.grid->north = start.z;
  if (!storage.tile_overlap && whole.channels.size() == (whole.has_alpha ? 2 : 1)) {
    whole.broken_seam = broken_seam_of(tiles, corners);
  }
  whole.format += fmt::format(", {} tiles", tiles.size());
  return whole;
}

struct TileSet {
  std::vector<StoredImage> tiles;  // Row after row.
  std::size_t across = 0;
};

TileSet arrange_by_name(const std::vector<StoredImage>& tiles) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, const StoredImage*> by_place;
  std::set<std::uint64_t> columns;
  for (const StoredImage& tile : tiles) {
    const std::optional<TileName> name = tile_name(tile.path);
    if (!name || !by_place.emplace(std::pair(name->y, name->x), &tile).second) {
      throw Error(ErrorKind::usage, tile.place,
                  "neither a georeference nor its name gives it a place of its own among the tiles",
                  R"(leave it out, or name the tiles like "hills_x0_y0.png")");
    }
    columns.insert(name->x);
  }
  const std::uint64_t top = by_place.begin()->first.first;
  const std::uint64_t left = *columns.begin();
  TileSet set{.across = std::min<std::uint64_t>(*columns.rbegin() - left, tiles.size()) + 1};
  for (std::size_t index = 0; index < tiles.size() || index % set.across != 0; ++index) {
    const std::pair key(top + index / set.across, left + index % set.across);
    if (!by_place.contains(key)) {
      throw Error(ErrorKind::input, tiles[0].place,
                  fmt::format("its set lacks the tile _x{}_y{}", key.second, key.first),
                  R"(add that file, or "tiles": "single" to use the named one alone)");
    }
    const StoredImage& tile = set.tiles.emplace_back(*by_place[key]);
    const StoredImage& above = set.tiles[index % set.across];
    const StoredImage& beside = set.tiles[index - index % set.across];
    refuse_unless(tile.traits().columns == above.traits().columns, tile, "width", above);
    refuse_unless(tile.traits().rows == beside.traits().rows, tile, "height", beside);
  }
  return set;
}

Seam measure_seam(const TileSet& set, std::size_t first, std::size_t second, int depth) {
  const bool side_by_side = first / set.across == second / set.across;
  Seam seam{first, second, std::vector<double>(depth)};
  const Raster::Traits& size = set.tiles[first].traits();
  const int length = side_by_side ? size.rows : size.columns;
  const int lines = std::min(length, 64);
  for (std::size_t channel = 0; channel < set.tiles[0].channels.size(); ++channel) {
    for (int line = 0; line < lines; ++line) {
      const auto read = [&](std::size_t tile, int start) {
        const int along = length * (2 * line + 1) / (2 * lines);
        return read_window(
            *set.tiles[tile].channels[channel].values,
            side_by_side ? Window{start, along, depth, 1} : Window{along, start, 1, depth});
      };
      seam.add_line(read(first, (side_by_side ? size.columns : size.rows) - depth), read(second, 0),
                    is_float(set.tiles[0].type) ? 1e-5 : 1);
    }
  }
  return seam;
}

// How a set's tiles meet.
struct Fit {
  int overlap = 0;
  double mismatch = 0;
  std::optional<Message> broken_seam;
};

int likely_overlap(const Seam& all, const TileSet& set) {
  if (all.mismatch[0] == 0) {
    // Where all is flat the size must tell: tiles with a shared edge have 2^n + 1 samples, or the
    // like.
    return all.edge_step > 0 || set.tiles[0].traits().columns % 2 == 1 ? 1 : 0;
  }
  // Ground that runs smoothly on has no overlap, even if it repeats itself.
  const auto best = std::min_element(all.mismatch.begin(), all.mismatch.end());
  return *best < all.edge_step / 4 && all.kink > all.edge_step / 2
             ? static_cast<int>(best - all.mismatch.begin()) + 1
             : 0;
}

Fit fit_of(const TileSet& set, std::optional<int> stated) {
  int side = kMostSide;
  for (const StoredImage& tile : set.tiles) {
    side = std::min({side, set.across > 1 ? tile.traits().columns : side,
                     set.across < set.tiles.size() ? tile.traits().rows : side});
  }
  if (stated >= side) {
    throw Error(ErrorKind::usage, set.tiles[0].place,
                fmt::format("a tile of {} samples cannot overlap by {}", side, *stated),
                R"(correct "tile_overlap")");
  }
  const int depth = std::max({std::min(side / 2, 256), std::min(side, 2), stated.value_or(0)});
  std::vector<Seam> seams;
  for (std::size_t tile = 0; tile < set.tiles.size(); ++tile) {
    if ((tile + 1) % set.across != 0) {
      seams.push_back(measure_seam(set, tile, tile + 1, depth));
    }
    if (tile + set.across < set.tiles.size()) {
      seams.push_back(measure_seam(set, tile, tile + set.across, depth));
    }
  }
  Seam all{.mismatch = std::vector<double>(depth)};
  for (const Seam& seam : seams) {
    std::transform(all.mismatch.begin(), all.mismatch.end(), seam.mismatch.begin(),
                   all.mismatch.begin(), std::plus());
    all.edge_step += seam.edge_step;
    all.kink += seam.kink;
  }
  Fit fit{stated ? *stated : std::min(likely_overlap(all, set), side - 1)};
  for (const Seam& seam : seams) {
    const double mismatch = seam.mismatch[std::max(fit.overlap - 1, 0)];
    fit.mismatch += mismatch;
    if (!stated && !fit.broken_seam && mismatch > 2 * seam.usual_step) {
      fit.broken_seam = {set.tiles[seam.first].place,
                         "its heights do not meet those of " + set.tiles[seam.second].place,
                         R"(export the tiles with one height range, or add "tile_overlap": 0, or )"
                         "the number of samples that they repeat"};
    }
  }
  return fit;
}

StoredImage join_by_name(const std::vector<StoredImage>& tiles, const RasterStorage& storage,
                         Findings& findings) {
  std::optional<int> stated = storage.tile_overlap;
  if (!stated && storage.tiles) {
    stated = storage.tiles == Tiling::shared_edge ? 1 : 0;
  }
  TileSet set = arrange_by_name(tiles);
  Fit fit = fit_of(set, stated);
  if (set.across < tiles.size()) {
    TileSet upward = set;
    std::reverse(upward.tiles.begin(), upward.tiles.end());
    for (auto row = upward.tiles.begin(); row != upward.tiles.end(); row += set.across) {
      std::reverse(row, row + set.across);
    }
    const Fit other = fit_of(upward, stated);
    if (other.mismatch < fit.mismatch / 4 || (fit.broken_seam && !other.broken_seam)) {
      findings.warnings.push_back(
          {tiles[0].place,
           "its tiles meet only with the first row at the bottom, so it was put there",
           "number the tiles from the top to confirm it"});
      set = upward;
      fit = other;
    }
  }
  std::vector<MapPoint> corners(tiles.size());
  for (std::size_t index = 1; index < tiles.size(); ++index) {
    const bool starts_row = index % set.across == 0;
    const std::size_t before = index - (starts_row ? set.across : 1);
    const Raster::Traits& size = set.tiles[before].traits();
    corners[index] = {corners[before].x + (starts_row ? 0 : size.columns - fit.overlap),
                      corners[before].z + (starts_row ? size.rows - fit.overlap : 0)};
  }
  StoredImage whole = join(set.tiles, corners);
  whole.broken_seam = fit.broken_seam;
  whole.format += fmt::format(", {} by {} tiles", set.across, tiles.size() / set.across);
  findings.decisions.push_back(fmt::format("its tiles overlap by {}", fit.overlap));
  return whole;
}

}  // namespace

std::vector<fs::path> tiles_of(const fs::path& folder, const std::string& written,
                               const RasterStorage& storage) {
  std::vector<fs::path> paths;
  for (const std::string_view line : split_lines(written)) {
    const fs::path path = resolve_path(folder, line);
    std::vector<fs::path> found = paths_matching(path);
    if (!path.has_extension() || is_pattern(path.extension())) {  // It would match sidecars too.
      std::erase_if(found, [](const fs::path& file) { return !has_raster_extension(file); });
    }
    found.resize(std::max<std::size_t>(found.size(), 1), path);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths.size() > 1 ? paths : set_named_by(paths.empty() ? folder : paths[0], storage);
}

StoredImage open_raster(const fs::path& folder, const std::string& written,
                        const RasterStorage& storage, Findings& findings) {
  std::vector<StoredImage> tiles;
  for (const fs::path& path : tiles_of(folder, written, storage)) {
    if (is_pattern(path)) {
      throw Error(ErrorKind::input, path_text(path), "no file matches it", "correct the pattern");
    }
    Warnings unused;  // What is said of one tile would be said of them all.
    Findings repeated{unused};
    tiles.push_back(open_file(path, storage, tiles.empty() ? findings : repeated));
  }
  if (tiles.size() == 1) {
    if (storage.tiles.value_or(Tiling::single) != Tiling::single && !tile_name(tiles[0].path)) {
      throw Error(ErrorKind::usage, tiles[0].place,
                  R"("tiles" is set, but this is not a tile's name)",
                  R"(name a file like "hills_x0_y0.png")");
    }
    return tiles[0];
  }
  for (StoredImage& tile : tiles) {
    open_holes(tile, storage);
  }
  // Programs that know nothing of maps give every tile the same place, if any.
  const auto is_map = [](const StoredImage& tile) { return tile.grid.has_value(); };
  const bool by_name = !std::all_of(tiles.begin(), tiles.end(), is_map) ||
                       (tiles[0].grid == tiles[1].grid && tile_name(tiles[0].path));
  return by_name ? join_by_name(tiles, storage, findings) : join_maps(tiles, storage);
}

}  // namespace strew::raster
