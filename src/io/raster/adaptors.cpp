#include "io/raster/adaptors.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

namespace strew::raster {
namespace {

class FunctionRaster final : public Raster {
 public:
  FunctionRaster(const Traits& traits, std::function<void(const Window&, float*)> read)
      : Raster(traits), read_(std::move(read)) {}

  void read(const Window& window, float* values) const override { read_(window, values); }

 private:
  std::function<void(const Window&, float*)> read_;
};

// The edges of all the tiles cut it into rectangles, each of which knows the tiles that cover it.
class Mosaic {
 public:
  explicit Mosaic(const std::vector<Tile>& tiles) : tiles_(tiles) {
    for (const Tile& tile : tiles) {
      lefts_.insert(lefts_.end(), {tile.column, tile.column + tile.values->columns()});
      tops_.insert(tops_.end(), {tile.row, tile.row + tile.values->rows()});
    }
    for (std::vector<int>* edges : {&lefts_, &tops_}) {
      std::sort(edges->begin(), edges->end());
      edges->erase(std::unique(edges->begin(), edges->end()), edges->end());
    }
    covers_.resize((lefts_.size() - 1) * (tops_.size() - 1));
    for (std::size_t index = tiles.size(); index-- > 0;) {
      const auto& [values, column, row] = tiles[index];
      for (auto down = span_at(tops_, row); tops_[down] < row + values->rows(); ++down) {
        for (auto along = span_at(lefts_, column); lefts_[along] < column + values->columns();
             ++along) {
          covers_[down * (lefts_.size() - 1) + along].push_back(index);
        }
      }
    }
  }

  [[nodiscard]] Raster::Traits traits() const {
    Raster::Traits traits = tiles_[0].values->traits();
    traits.columns = lefts_.back();
    traits.rows = tops_.back();
    traits.may_have_holes = std::any_of(covers_.begin(), covers_.end(),
                                        [](const auto& cover) { return cover.empty(); }) ||
                            std::any_of(tiles_.begin(), tiles_.end(), [](const Tile& tile) {
                              return tile.values->traits().may_have_holes;
                            });
    return traits;
  }

  void operator()(const Window& window, float* values) const {
    const int end = window.column + window.columns;
    for (int row = window.row; row < window.row + window.rows; ++row) {
      const std::size_t first = span_at(tops_, row) * (lefts_.size() - 1);
      for (int column = window.column; column < end;) {
        const std::size_t along = span_at(lefts_, column);
        const int count = std::min(end, lefts_[along + 1]) - column;
        read_run(covers_[first + along], {column, row, count, 1}, values);
        values += count;
        column += count;
      }
    }
  }

 private:
  static std::size_t span_at(const std::vector<int>& edges, int sample) {
    return std::upper_bound(edges.begin(), edges.end(), sample) - edges.begin() - 1;
  }

  void read_run(const std::vector<std::size_t>& cover, const Window& run, float* values) const {
    if (cover.empty()) {
      std::fill_n(values, run.columns, kHole);
    }
    for (const std::size_t index : cover) {
      const Tile& tile = tiles_[index];
      const Window own{run.column - tile.column, run.row - tile.row, run.columns, 1};
      if (index == cover[0]) {
        tile.values->read(own, values);
      } else if (std::any_of(values, values + run.columns, [](float v) { return std::isnan(v); })) {
        std::transform(values, values + run.columns, read_window(*tile.values, own).begin(), values,
                       [](float over, float under) { return std::isnan(over) ? under : over; });
      }
    }
  }

  std::vector<Tile> tiles_;
  std::vector<int> lefts_{0}, tops_{0};
  std::vector<std::vector<std::size_t>> covers_;  // The last tile first.
};

// The mean about `centre` with tent weights. Neighbours count only in opposite pairs.
float tent_mean(const float* centre, std::ptrdiff_t step, int radius, int reach) {
  double sum = (radius + 1.0) * *centre;
  double weight = radius + 1.0;
  for (int away = 1; away <= std::min(radius, reach); ++away) {
    const double pair = static_cast<double>(centre[-away * step]) + centre[away * step];
    if (std::isnan(pair)) {
      break;
    }
    sum += (radius + 1.0 - away) * pair;
    weight += 2 * (radius + 1.0 - away);
  }
  return static_cast<float>(sum / weight);
}

struct Run {
  int first = 0, last = 0;
};

// The samples, of `theirs` over the same length, within half a step of `sample` of `ours`;
// or, if there is none, the nearest.
Run samples_near(std::int64_t sample, std::int64_t ours, std::int64_t theirs) {
  const std::int64_t halves = 2 * std::max<std::int64_t>(ours - 1, 1);
  const std::int64_t centre = 2 * sample * (theirs - 1);
  const std::int64_t reach = std::max(theirs - 1, halves / 2);
  return {static_cast<int>((std::max<std::int64_t>(centre - reach, 0) + halves - 1) / halves),
          static_cast<int>(std::min((centre + reach) / halves, theirs - 1))};
}

}  // namespace

SharedRaster raster_from(const Raster::Traits& traits,
                         std::function<void(const Window&, float*)> read) {
  return std::make_shared<FunctionRaster>(traits, std::move(read));
}

std::vector<float> read_window(const Raster& raster, const Window& window) {
  std::vector<float> values(area_of(window));
  raster.read(window, values.data());
  return values;
}

std::vector<float> read_row(const Raster& raster, int row) {
  return read_window(raster, {0, row, raster.columns(), 1});
}

SharedRaster without_value(const SharedRaster& source, double no_data) {
  Raster::Traits traits = source->traits();
  traits.may_have_holes = true;
  // The largest float is a common marker, and files spell it with too few digits.
  constexpr float kNearlyLargest = 3.4e38F;
  if (std::abs(no_data) >= kNearlyLargest) {
    return map_values(source, traits, [](float value) {
      return std::abs(value) >= kNearlyLargest ? kHole : value;
    });
  }
  return map_values(source, traits, [marker = static_cast<float>(no_data)](float value) {
    return value == marker ? kHole : value;
  });
}

SharedRaster masked(const SharedRaster& source, const SharedRaster& mask) {
  assert(source->columns() == mask->columns() && source->rows() == mask->rows());
  Raster::Traits traits = source->traits();
  traits.may_have_holes = true;
  return raster_from(traits, [=](const Window& window, float* values) {
    source->read(window, values);
    for (const float valid : read_window(*mask, window)) {
      *values = valid > 0 ? *values : kHole;
      ++values;
    }
  });
}

SharedRaster flipped(const SharedRaster& source, Flips flips) {
  if (!flips.columns && !flips.rows) {
    return source;
  }
  return raster_from(source->traits(), [=](const Window& window, float* values) {
    Window from = window;
    from.column = flips.columns ? source->columns() - from.column - from.columns : from.column;
    from.row = flips.rows ? source->rows() - from.row - from.rows : from.row;
    source->read(from, values);
    const auto start = [&](int row) {
      return values + static_cast<std::size_t>(row) * from.columns;
    };
    for (int row = 0; flips.columns && row < from.rows; ++row) {
      std::reverse(start(row), start(row + 1));
    }
    for (int row = 0; flips.rows && row < from.rows / 2; ++row) {
      std::swap_ranges(start(row), start(row + 1), start(from.rows - 1 - row));
    }
  });
}

SharedRaster mosaic(const std::vector<Tile>& tiles) {
  assert(!tiles.empty());
  const Mosaic joined(tiles);
  return raster_from(joined.traits(), joined);
}

SharedRaster smoothed(const SharedRaster& source, int radius, float limit) {
  return raster_from(source->traits(), [=](const Window& window, float* values) {
    Window wide{std::max(window.column - radius, 0), std::max(window.row - radius, 0)};
    wide.columns =
        std::min(window.column + window.columns + radius, source->columns()) - wide.column;
    wide.rows = std::min(window.row + window.rows + radius, source->rows()) - wide.row;
    const std::vector<float> stored = read_window(*source, wide);
    const auto index = [&](int column, int row) {
      return static_cast<std::size_t>(row - wide.row) * wide.columns + (column - wide.column);
    };
    std::vector<float> along(stored.size());
    for (int row = wide.row; row < wide.row + wide.rows; ++row) {
      for (int column = window.column; column < window.column + window.columns; ++column) {
        along[index(column, row)] = tent_mean(&stored[index(column, row)], 1, radius,
                                              std::min(column, source->columns() - 1 - column));
      }
    }
    for (int row = window.row; row < window.row + window.rows; ++row) {
      for (int column = window.column; column < window.column + window.columns; ++column) {
        const std::size_t at = index(column, row);
        const float mean =
            tent_mean(&along[at], wide.columns, radius, std::min(row, source->rows() - 1 - row));
        *values++ = std::clamp(mean, stored[at] - limit, stored[at] + limit);
      }
    }
  });
}

SharedRaster with_holes(const SharedRaster& heights, const SharedRaster& cuts) {
  Raster::Traits traits = heights->traits();
  traits.may_have_holes = true;
  return raster_from(traits, [=](const Window& window, float* values) {
    heights->read(window, values);
    const auto columns_near = [&](int column) {
      return samples_near(window.column + column, heights->columns(), cuts->columns());
    };
    const int left = columns_near(0).first;
    std::vector<float> line(columns_near(window.columns - 1).last - left + 1);
    for (int row = 0; row < window.rows; ++row, values += window.columns) {
      const Run rows = samples_near(window.row + row, heights->rows(), cuts->rows());
      for (int cut_row = rows.first; cut_row <= rows.last; ++cut_row) {
        cuts->read({left, cut_row, static_cast<int>(line.size()), 1}, line.data());
        for (int column = 0; column < window.columns; ++column) {
          const Run near = columns_near(column);
          if (std::any_of(line.begin() + (near.first - left), line.begin() + (near.last - left + 1),
                          [](float cut) { return std::isnan(cut); })) {
            values[column] = kHole;
          }
        }
      }
    }
  });
}

}  // namespace strew::raster
