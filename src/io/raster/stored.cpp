#include "io/raster/stored.hpp"

#include <fmt/format.h>
#include <half.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

#include "base/buffer.hpp"
#include "base/names.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

// Calls `use` with a zero of the C++ type that holds `type`.
template <class Use>
auto with_type(SampleType type, const Use& use) {
  switch (type) {
    case SampleType::u8:
      return use(std::uint8_t{});
    case SampleType::i8:
      return use(std::int8_t{});
    case SampleType::u16:
      return use(std::uint16_t{});
    case SampleType::i16:
      return use(std::int16_t{});
    case SampleType::u32:
      return use(std::uint32_t{});
    case SampleType::i32:
      return use(std::int32_t{});
    case SampleType::u64:
      return use(std::uint64_t{});
    case SampleType::i64:
      return use(std::int64_t{});
    case SampleType::f16:
      return use(Imath::half(0));
    case SampleType::f32:
      return use(float{});
    case SampleType::f64:
      break;
  }
  return use(double{});
}

template <class Sample, bool kSwap>
float load(const std::uint8_t* from) {
  Sample sample{};
  if constexpr (kSwap && sizeof(Sample) == 2) {  // In this form, it is vectorised.
    std::uint16_t bits = 0;
    std::memcpy(&bits, from, 2);
    sample = std::bit_cast<Sample>(static_cast<std::uint16_t>(bits << 8 | bits >> 8));
  } else {
    std::array<std::uint8_t, sizeof(Sample)> bytes{};
    std::memcpy(bytes.data(), from, bytes.size());
    if constexpr (kSwap) {
      std::reverse(bytes.begin(), bytes.end());
    }
    sample = std::bit_cast<Sample>(bytes);
  }
  const auto value = static_cast<float>(sample);
  // By its bits, since compilers do not vectorise a comparison that may raise a flag.
  constexpr std::uint32_t kExponent = 0x7F800000;
  const bool finite = (std::bit_cast<std::uint32_t>(value) & kExponent) != kExponent;
  return std::is_integral_v<Sample> || finite ? value : kHole;
}

template <class Sample, bool kSwap>
void load_row(const std::uint8_t* from, std::size_t step, int count, float* values) {
  if (step == sizeof(Sample)) {
    for (int index = 0; index < count; ++index) {
      values[index] = load<Sample, kSwap>(from + index * sizeof(Sample));
    }
    return;
  }
  for (int index = 0; index < count; ++index) {
    values[index] = load<Sample, kSwap>(from + index * step);
  }
}

constexpr int kRowsAhead = 8;

// Each row of a window on a wide raster lies in another page, which the CPU does not foresee.
void prefetch([[maybe_unused]] const std::uint8_t* start, [[maybe_unused]] std::size_t size) {
#ifdef __GNUC__
  for (std::size_t offset = 0; offset < std::min<std::size_t>(size, 1024); offset += 64) {
    __builtin_prefetch(start + offset);
  }
#endif
}

SharedRaster channel_of(const SampleLayout& layout, int channel) {
  const RowLoader loader = loader_of(layout);
  const std::size_t size = size_of(layout.type);
  const std::size_t step = layout.planar ? size : size * layout.channels;
  const std::size_t stride = layout.row_stride > 0 ? layout.row_stride : step * layout.columns;
  const std::uint8_t* first =
      layout.data.bytes.data() + channel * (layout.planar ? stride * layout.rows : size);
  return raster_from(
      traits_of(layout), [=, owner = layout.data.owner](const Window& window, float* values) {
        for (int row = 0; row < window.rows; ++row, values += window.columns) {
          const std::uint8_t* from = first + (window.row + row) * stride + window.column * step;
          if (row + kRowsAhead < window.rows) {
            prefetch(from + kRowsAhead * stride, window.columns * step);
          }
          loader(from, step, window.columns, values);
        }
      });
}

std::string channel_name(int channel, int channels) {
  if (channels <= 2) {
    return channel == 0 ? "grey" : "a";
  }
  return channel < 4 ? std::string(1, "rgba"[channel]) : std::to_string(channel + 1);
}

std::vector<Channel> through_palette(const StoredImage& image) {
  const bool opaque = std::all_of(image.palette.begin(), image.palette.end(),
                                  [](const Colour& colour) { return colour[3] == 255; });
  Raster::Traits traits = image.traits();
  traits.full_scale = 255;
  std::vector<Channel> channels;
  for (int part = 0; part < (opaque ? 3 : 4); ++part) {
    const auto look_up = [part, palette = image.palette](float index) {
      if (std::isnan(index)) {
        return kHole;
      }
      const bool listed = index >= 0 && index < static_cast<float>(palette.size());
      return listed ? static_cast<float>(palette[static_cast<std::size_t>(index)][part]) : 0.0F;
    };
    channels.push_back(
        {std::string(1, "rgba"[part]), map_values(image.channels[0].values, traits, look_up)});
  }
  return channels;
}

SharedRaster alpha_from_colour_key(const StoredImage& image) {
  return raster_from(image.traits(), [image](const Window& window, float* alpha) {
    std::fill_n(alpha, area_of(window), 0.0F);
    for (std::size_t channel = 0; channel < image.colour_key.size(); ++channel) {
      const std::vector<float> values = read_window(*image.channels[channel].values, window);
      for (std::size_t at = 0; at < values.size(); ++at) {
        alpha[at] = values[at] == image.colour_key[channel] ? alpha[at] : image.traits().full_scale;
      }
    }
  });
}

}  // namespace

Raster::Traits traits_of(const SampleLayout& layout) {
  const float type_scale = with_type(layout.type, []<class Sample>(Sample) {
    return std::is_integral_v<Sample> ? static_cast<float>(std::numeric_limits<Sample>::max()) : 1;
  });
  return {.columns = layout.columns,
          .rows = layout.rows,
          .full_scale = layout.full_scale > 0 ? layout.full_scale : type_scale,
          .holds_metres = is_float(layout.type),
          .may_have_holes = is_float(layout.type)};
}

RowLoader loader_of(const SampleLayout& layout) {
  return with_type(layout.type, [&]<class Sample>(Sample) -> RowLoader {
    return layout.order == native_order() ? load_row<Sample, false> : load_row<Sample, true>;
  });
}

StoredImage image_of(const SampleLayout& layout, std::string place, std::string format,
                     const std::function<SharedRaster(int channel)>& make_channel) {
  StoredImage image{.place = std::move(place), .format = std::move(format), .type = layout.type};
  image.tile_columns = layout.columns;
  image.has_alpha = layout.channels == 2 || layout.channels == 4;
  for (int channel = 0; channel < layout.channels; ++channel) {
    image.channels.push_back({channel_name(channel, layout.channels),
                              make_channel ? make_channel(channel) : channel_of(layout, channel)});
  }
  return image;
}

int size_of(SampleType type) {
  return with_type(type, []<class Sample>(Sample) { return static_cast<int>(sizeof(Sample)); });
}

bool is_float(SampleType type) { return type >= SampleType::f16; }

ByteOrder native_order() {
  return std::endian::native == std::endian::big ? ByteOrder::big : ByteOrder::little;
}

void check_size(const std::string& place, std::int64_t columns, std::int64_t rows,
                std::int64_t channels) {
  if (columns < 1 || rows < 1 || channels < 1) {
    throw_damaged(place, "it has no samples");
  }
  if (columns > kMostSide || rows > kMostSide) {
    throw Error(
        ErrorKind::input, place,
        fmt::format("{} by {} samples are past the limit of {} a side", columns, rows, kMostSide),
        "crop it or scale it down");
  }
  if (channels > kMostChannels) {
    throw Error(ErrorKind::input, place,
                fmt::format("{} channels are past the limit of {}", channels, kMostChannels),
                "export only the channels that you need");
  }
}

Buffer::Buffer(const std::string& place, std::uint64_t size) {
  if (size > std::min<std::uint64_t>(kMostDecodedBytes, std::numeric_limits<std::size_t>::max())) {
    throw Error(ErrorKind::input, place,
                fmt::format("decoding it takes {} MiB, which is past the limit of {} MiB",
                            size >> 20, kMostDecodedBytes >> 20),
                "save it as a raw file, which is read piece by piece");
  }
  data = static_cast<std::uint8_t*>(std::calloc(size, 1));
  if (data == nullptr) {
    throw Error(ErrorKind::input, place, "out of memory",
                fmt::format("free the {} MiB that decoding it takes, or save it as a raw file",
                            (size >> 20) + 1));
  }
  // A header may lie, and a sparse file leaves gaps, so no more than this is taken on trust.
  constexpr std::uint64_t kMostPrepared = std::uint64_t{64} << 20U;
  prefer_huge_pages(data, std::min(size, kMostPrepared));
  held = {{data, static_cast<std::size_t>(size)}, std::shared_ptr<void>(data, std::free)};
}

void throw_damaged(const std::string& place, std::string_view what) {
  throw Error(ErrorKind::input, place, fmt::format("the file is damaged: {}", what),
              "export or copy it again");
}

void throw_truncated(const std::string& place) { throw_damaged(place, "it ends early"); }

StoredImage direct_colour(StoredImage image) {
  if (!image.palette.empty()) {
    image.channels = through_palette(image);
    image.has_alpha = image.channels.size() == 4;
    image.type = SampleType::u8;
    image.palette.clear();
    image.no_data.reset();  // It was an index.
  } else if (!image.colour_key.empty()) {
    image.channels.push_back({"a", alpha_from_colour_key(image)});
    image.has_alpha = true;
    image.colour_key.clear();
  }
  return image;
}

SharedRaster named_channel(const StoredImage& image, const std::string& name) {
  const std::string wanted = lower_case(name);
  std::vector<std::string> known;
  for (std::size_t index = 0; index < image.channels.size(); ++index) {
    const Channel& channel = image.channels[index];
    const bool as_grey = channel.name == "grey" && wanted.size() == 1 &&
                         std::string_view("rgby").find(wanted) != std::string_view::npos;
    if (wanted == channel.name || wanted == std::to_string(index + 1) || as_grey) {
      return channel.values;
    }
    known.push_back(channel.name);
  }
  throw Error(ErrorKind::usage, image.place, fmt::format("it has no \"channel\" {}", excerpt(name)),
              suggest_name(wanted, known));
}

std::vector<SharedRaster> colours_of(const StoredImage& image) {
  std::vector<SharedRaster> colours;
  for (const Channel& channel : image.channels) {
    if (channel.name != "a" || image.channels.size() == 1) {
      colours.push_back(channel.values);
    }
  }
  return colours;
}

bool differ(const std::vector<SharedRaster>& channels, float tolerance) {
  for (int row = 0; channels.size() > 1 && row < channels[0]->rows(); ++row) {
    const std::vector<float> first = read_row(*channels[0], row);
    for (std::size_t other = 1; other < channels.size(); ++other) {
      if (!std::equal(first.begin(), first.end(), read_row(*channels[other], row).begin(),
                      [&](float a, float b) { return !(std::abs(a - b) > tolerance); })) {
        return true;
      }
    }
  }
  return false;
}

SharedRaster decode_heights(const StoredImage& image, HeightEncoding encoding) {
  if (image.channels.size() < 3 || image.traits().full_scale != 255) {
    throw Error(ErrorKind::usage, image.place,
                "\"encoding\" is for 8-bit RGB tiles, and this is not one", "remove \"encoding\"");
  }
  const bool has_alpha = image.channels.size() == 4;
  const Raster::Traits traits{image.traits().columns, image.traits().rows, 1, true,
                              has_alpha || image.traits().may_have_holes};
  return raster_from(traits, [=, channels = image.channels](const Window& window, float* heights) {
    std::array<std::vector<float>, 4> parts;
    for (std::size_t part = 0; part < (has_alpha ? 4 : 3); ++part) {
      parts[part] = read_window(*channels[part].values, window);
    }
    for (std::size_t at = 0; at < area_of(window); ++at) {
      const double code = 65536.0 * parts[0][at] + 256.0 * parts[1][at] + parts[2][at];
      const double height =
          encoding == HeightEncoding::terrarium ? code / 256 - 32768 : (code - 100000) / 10;
      heights[at] = has_alpha && parts[3][at] == 0 ? kHole : static_cast<float>(height);
    }
  });
}

SharedRaster with_no_data(SharedRaster values, const StoredImage& image,
                          const RasterStorage& storage) {
  for (const std::optional<double>& marker : {image.no_data, storage.no_data}) {
    if (marker && !std::isnan(*marker)) {
      values = without_value(values, *marker);
    }
  }
  return image.mask_band ? masked(values, image.mask_band) : values;
}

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
