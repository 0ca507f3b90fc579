// TIFF and GeoTIFF, through libtiff.
#include <fmt/format.h>
#include <tiffio.h>
#include <pugixml.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "io/raster/decoded.hpp"
#include "io/raster/stored.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
// What places a raster and scales its values: GeoTIFF's tags, and GDAL's XML in a tag or a sidecar.
namespace {

// A band's unit is free text, so PROJ's table of units does not help.
std::optional<double> unit_named(std::string_view text) {
  const std::string name = lower_case(trimmed(text));
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("foot") || has("feet") || has("ft")) {
    return has("us") ? geo::kUsSurveyFoot : 0.3048;
  }
  constexpr std::array<std::tuple<std::string_view, std::string_view, double>, 5> kMetric = {
      {{"mm", "millim", 0.001},
       {"cm", "centim", 0.01},
       {"dm", "decim", 0.1},
       {"km", "kilom", 1000},
       {"m", "m", 1}}};
  for (const auto& [symbol, start, metres] : kMetric) {
    if (name == symbol || name.starts_with(start)) {
      return metres;
    }
  }
  return std::nullopt;
}

// Of the first band. Each is empty where it is not given.
struct BandTexts {
  std::string_view no_data, scale, offset, unit;
};

void apply_band(const BandTexts& band, StoredImage& image) {
  if (!band.no_data.empty()) {
    image.no_data = parse_number(band.no_data).value_or(std::nan(""));
  }
  const std::optional<double> scale = parse_number(band.scale);
  const std::optional<double> offset = parse_number(band.offset);
  image.scale = scale && std::isnormal(*scale) ? *scale : image.scale;
  image.offset = offset.value_or(image.offset);
  image.is_elevation |= scale || offset;
  if (const std::optional<double> unit = unit_named(band.unit)) {
    image.height_unit = unit;
  }
}

// From GDAL's six terms: east at the corner, and for a column and a row; then the same of north.
// The first sample lies `centre` of a cell from that corner.
std::optional<Georeference> grid_from(const std::array<double, 6>& terms, double centre) {
  const Georeference grid{.east = terms[0] + centre * (terms[1] + terms[2]),
                          .north = terms[3] + centre * (terms[4] + terms[5]),
                          .east_step = terms[1],
                          .north_step = terms[5],
                          .east_per_row = terms[2],
                          .north_per_column = terms[4]};
  return spans_ground(grid) ? std::optional(grid) : std::nullopt;
}

}  // namespace

bool spans_ground(const Georeference& grid) {
  return std::isfinite(grid.east + grid.north) &&
         std::isnormal(grid.east_step * grid.north_step -
                       grid.east_per_row * grid.north_per_column);
}

void apply_geo_tags(const GeoTags& tags, StoredImage& image) {
  const auto [crs, pixel_is_point] = geo::read_geo_keys(tags.keys);
  image.crs = crs;
  std::array<double, 6> terms{};
  if (tags.pixel_scale.size() >= 2) {
    std::vector<double> tie = tags.tie_points;
    tie.resize(6);
    // Writers that give a negative height mean north up all the same.
    const MapPoint cell{tags.pixel_scale[0], std::abs(tags.pixel_scale[1])};
    terms = {tie[3] - tie[0] * cell.x, cell.x, 0, tie[4] + tie[1] * cell.z, 0, -cell.z};
    // In GeoTIFF 1.1, with a vertical system, the third axis holds the scale and the offset.
    if (crs.height_unit && tags.keys.directory[2] > 0 && tags.pixel_scale.size() > 2 &&
        std::isnormal(tags.pixel_scale[2]) && std::isfinite(tie[2] + tie[5])) {
      image.scale = tags.pixel_scale[2];
      image.offset = tie[5] - tie[2] * image.scale;
    }
  } else if (const std::vector<double>& matrix = tags.matrix; matrix.size() == 16) {
    terms = {matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]};
  }
  image.grid = grid_from(terms, pixel_is_point ? 0 : 0.5);
  image.has_control_points = tags.tie_points.size() > 6;

  pugi::xml_document metadata;
  metadata.load_string(tags.metadata.c_str());
  const auto item = [&](std::string_view role) -> std::string_view {
    for (const pugi::xml_node node : metadata.document_element().children("Item")) {
      if (node.attribute("sample").as_int(-1) == 0 && node.attribute("role").value() == role) {
        return node.child_value();
      }
    }
    return "";
  };
  apply_band({tags.no_data, item("scale"), item("offset"), item("unittype")}, image);
  // Picture programs write unsigned samples, so signed ones come from a survey.
  image.is_elevation |=
      image.grid || image.type == SampleType::i16 || image.type == SampleType::i32;
  if (image.grid) {
    image.format = "GeoTIFF";
  }
}

void read_aux_xml(Bytes bytes, const std::string& place, StoredImage& image) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
      !result) {
    throw Error(ErrorKind::input, place,
                fmt::format("its XML is damaged: {}", result.description()),
                "copy it again, or remove it");
  }
  const pugi::xml_node root = document.child("PAMDataset");
  const pugi::xml_node arcgis =
      root.find_child_by_attribute("Metadata", "domain", "xml:ESRI").child("GeodataXform");
  for (const char* wkt :
       {arcgis.child("SpatialReference").child_value("WKT"), root.child_value("SRS")}) {
    // ArcGIS gives a GUID in braces for a system that it does not know.
    if (*wkt != '\0' && *wkt != '{') {
      image.crs = geo::parse_crs(wkt, place);
    }
  }
  if (std::string text = root.child_value("GeoTransform"); !text.empty()) {
    std::replace(text.begin(), text.end(), ',', '\n');
    const std::vector<std::string_view> numbers = split_lines(text);
    std::array<double, 6> terms{};
    for (std::size_t at = 0; at < terms.size() && numbers.size() == terms.size(); ++at) {
      terms[at] = parse_number(numbers[at]).value_or(std::nan(""));
    }
    if (terms != std::array<double, 6>{0, 1, 0, 0, 0, 1}) {  // This is GDAL's word for none.
      image.grid = grid_from(terms, 0.5);
      if (!image.grid) {
        throw_damaged(place, "its GeoTransform is not one of a grid");
      }
    }
  }
  image.has_control_points |= root.child("GCPList") || arcgis.child("SourceGCPs");
  const pugi::xml_node band = root.find_child_by_attribute("PAMRasterBand", "band", "1");
  apply_band({band.child_value("NoDataValue"), band.child_value("Scale"),
              band.child_value("Offset"), band.child_value("UnitType")},
             image);
}

// TIFF and BigTIFF through libtiff. A file of several pictures gives its first, and its mask.
namespace {

// A TIFF in memory. libtiff's complaints are kept here, and not printed.
class Tiff {
 public:
  Tiff(const FileBytes& file, std::string place)
      : bytes_(file.bytes), owner_(file.owner), place_(std::move(place)) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 30);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, this);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
        [](thandle_t) { return 0; },
        [](thandle_t self) -> toff_t { return static_cast<Tiff*>(self)->bytes_.size(); }, nullptr,
        nullptr, options));
    TIFFOpenOptionsFree(options);
    check(tiff_ != nullptr);
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] FileBytes file() const { return {bytes_, owner_}; }
  [[nodiscard]] std::size_t file_size() const { return bytes_.size(); }

  /// libtiff passes over a tag that lies past the end, which could lose the scale or the holes.
  void check(bool fine) const {
    if (ran_out_) {
      throw_truncated(place_);
    }
    if (!fine) {
      throw_damaged(place_, fmt::format("libtiff says '{}'", complaint_.data()));
    }
  }

  template <class Value>
  [[nodiscard]] Value field(std::uint32_t tag, Value fallback) const {
    Value value = fallback;
    TIFFGetField(get(), tag, &value);
    return value;
  }

  /// A tag that libtiff may not know, in which case it comes with a count.
  template <class Value>
  [[nodiscard]] std::vector<Value> list(std::uint32_t tag, TIFFDataType type) const {
    const TIFFField* known = TIFFFindField(get(), tag, type);
    const Value* values = nullptr;
    std::uint32_t count = 0;
    if (known == nullptr) {
      return {};
    }
    if (TIFFFieldPassCount(known) == 0) {
      if (type == TIFF_ASCII && TIFFGetField(get(), tag, &values) != 0) {
        count = std::strlen(reinterpret_cast<const char*>(values));
      }
    } else if (TIFFFieldReadCount(known) == TIFF_VARIABLE2) {
      TIFFGetField(get(), tag, &count, &values);
    } else {
      std::uint16_t short_count = 0;
      TIFFGetField(get(), tag, &short_count, &values);
      count = short_count;
    }
    return values != nullptr ? std::vector<Value>(values, values + count) : std::vector<Value>();
  }

  [[nodiscard]] std::string text(std::uint32_t tag) const {
    const std::vector<char> letters = list<char>(tag, TIFF_ASCII);
    return {letters.begin(), std::find(letters.begin(), letters.end(), '\0')};
  }

 private:
  static tmsize_t read(thandle_t self, void* to, tmsize_t wanted) {
    Tiff& tiff = *static_cast<Tiff*>(self);
    const Bytes rest = tiff.bytes_.subspan(std::min<toff_t>(tiff.at_, tiff.bytes_.size()));
    const auto count = static_cast<tmsize_t>(std::min<std::size_t>(wanted, rest.size()));
    std::copy_n(rest.begin(), count, static_cast<std::uint8_t*>(to));
    tiff.at_ += count;
    tiff.ran_out_ |= count < wanted;
    return count;
  }

  static toff_t seek(thandle_t self, toff_t offset, int whence) {
    Tiff& tiff = *static_cast<Tiff*>(self);
    const toff_t from = whence == SEEK_END ? tiff.bytes_.size() : tiff.at_;
    return tiff.at_ = whence == SEEK_SET ? offset : from + offset;
  }

  static int on_error(TIFF*, void* self, const char*, const char* format, va_list arguments) {
    auto& complaint = static_cast<Tiff*>(self)->complaint_;
    std::vsnprintf(complaint.data(), complaint.size(), format, arguments);
    return 1;
  }

  static int on_warning(TIFF*, void*, const char*, const char*, va_list) { return 1; }

  Bytes bytes_;
  std::shared_ptr<const void> owner_;
  std::string place_;
  toff_t at_ = 0;
  bool ran_out_ = false;
  std::array<char, 200> complaint_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

SampleType type_of(int format, int bits, const std::string& place) {
  using enum SampleType;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits >= 1 && bits < 16) {
    return bits <= 8 ? u8 : u16;
  }
  std::vector<SampleType> family;
  if (is_unsigned) {
    family = {u16, u32, u64};
  } else if (format == SAMPLEFORMAT_INT) {
    family = {i8, i16, i32, i64};
  } else if (format == SAMPLEFORMAT_IEEEFP) {
    family = {f16, f32, f64};
  }
  for (const SampleType type : family) {
    if (8 * size_of(type) == bits) {
      return type;
    }
  }
  throw Error(ErrorKind::input, place,
              fmt::format("its {}-bit samples, of TIFF format {}, cannot be read", bits, format),
              "export it with 16-bit integers or 32-bit floats");
}

// Widens samples of fewer than 16 bits, which are packed from the highest bit down.
void unpack(const std::uint8_t* from, int bits, std::size_t count, std::uint8_t* to) {
  std::uint32_t held = 0;
  int held_bits = 0;
  for (std::size_t index = 0; index < count; ++index) {
    for (; held_bits < bits; held_bits += 8) {
      held = held << 8 | *from++;
    }
    held_bits -= bits;
    const auto value = static_cast<std::uint16_t>(held >> held_bits & ((1U << bits) - 1));
    if (bits < 8) {
      to[index] = static_cast<std::uint8_t>(value);
    } else {
      std::memcpy(to + 2 * index, &value, 2);
    }
  }
}

// A picture's strips or tiles. Those of a large one are decoded when they are first read, and kept.
class Blocks {
 public:
  Blocks(std::shared_ptr<const Tiff> tiff, const SampleLayout& layout, int bits)
      : tiff_(std::move(tiff)),
        layout_(layout),
        loader_(loader_of(layout)),
        bits_(bits),
        tiled_(TIFFIsTiled(tiff_->get()) != 0),
        sample_size_(size_of(layout.type)),
        pixel_size_(sample_size_ * (layout.planar ? 1 : layout.channels)) {
    const auto rows = static_cast<std::uint32_t>(layout.rows);
    const std::uint32_t width = tiled_ ? tiff_->field(TIFFTAG_TILEWIDTH, 0U) : layout.columns;
    const std::uint32_t height = tiled_ ? tiff_->field(TIFFTAG_TILELENGTH, 0U)
                                        : std::min(tiff_->field(TIFFTAG_ROWSPERSTRIP, rows), rows);
    check_size(tiff_->place(), width, height);
    width_ = static_cast<int>(width);
    height_ = static_cast<int>(height);
    across_ = (layout.columns + width - 1) / width;
    in_a_plane_ = across_ * ((rows + height - 1) / height);
    const std::uint64_t count = in_a_plane_ * (layout.planar ? layout.channels : 1);
    if (count > tiff_->file_size()) {
      throw_truncated(tiff_->place());
    }
    decoded_ = std::vector<std::atomic<const std::uint8_t*>>(count);
    find_gaps();
    // A small file shows any damage at once, and is then let go.
    constexpr std::uint64_t kMostEagerBytes = 1 << 25;
    if (count <= kMostEagerBytes / (std::uint64_t{width} * height * pixel_size_)) {
      decode_all();
      tiff_.reset();
    }
  }

  [[nodiscard]] bool is_lazy() const { return tiff_ != nullptr; }
  [[nodiscard]] bool has_gaps() const {
    return std::find(absent_.begin(), absent_.end(), true) != absent_.end();
  }

  // Blocks that a sparse file leaves out read as `gap`.
  void read(int channel, float gap, const Window& window, float* values) {
    const std::size_t first = layout_.planar ? channel * in_a_plane_ : 0;
    const std::size_t offset = layout_.planar ? 0 : channel * sample_size_;
    const int end = window.column + window.columns;
    for (int row = window.row; row < window.row + window.rows; ++row) {
      for (int column = window.column; column < end;) {
        const int count = std::min(end - column, width_ - column % width_);
        if (const std::uint8_t* from = block(first + row / height_ * across_ + column / width_)) {
          const std::size_t pixel =
              static_cast<std::size_t>(row % height_) * width_ + column % width_;
          loader_(from + pixel * pixel_size_ + offset, pixel_size_, count, values);
        } else {
          std::fill_n(values, count, gap);
        }
        values += count;
        column += count;
      }
    }
  }

 private:
  // Also decodes the block that lies last, which shows whether the file was cut short.
  void find_gaps() {
    std::pair<std::uint64_t, std::uint32_t> last;
    for (std::uint32_t index = 0; index < decoded_.size(); ++index) {
      int failed = 0;
      const std::uint64_t size = TIFFGetStrileByteCountWithErr(tiff_->get(), index, &failed);
      const std::uint64_t offset = TIFFGetStrileOffset(tiff_->get(), index);
      tiff_->check(failed == 0);
      absent_.push_back(size == 0 && offset == 0);
      last = std::max(last, {offset, index});
    }
    block(last.second);
  }

  const std::uint8_t* block(std::size_t index) {
    if (decoded_[index].load(std::memory_order_acquire) == nullptr && !absent_[index]) {
      const std::lock_guard lock(mutex_);
      if (decoded_[index] == nullptr) {
        const std::uint64_t size = rows_in(index) * width_ * pixel_size_;
        if ((kept_size_ += size) > kMostDecodedBytes) {
          throw Error(
              ErrorKind::input, tiff_->place(),
              fmt::format("decoding it is past the limit of {} MiB", kMostDecodedBytes >> 20),
              "crop it, or save it as a raw file");
        }
        const Buffer samples(tiff_->place(), size);
        decode(index, samples.data);
        decoded_[index] = kept_.emplace_back(samples.held).bytes.data();
      }
    }
    return decoded_[index].load(std::memory_order_acquire);
  }

  void decode_all() {
    const std::size_t size = std::size_t{1} * height_ * width_ * pixel_size_;
    const auto fill = [&](std::uint8_t* samples) {
      for (std::size_t index = 0; index < decoded_.size(); ++index) {
        if (const std::uint8_t* known = decoded_[index]) {
          std::copy_n(known, rows_in(index) * width_ * pixel_size_, samples + index * size);
        } else if (!absent_[index]) {
          decode(index, samples + index * size);
        }
      }
    };
    kept_ = {decoded(tiff_->file(), tiff_->place(), size * decoded_.size(), fill,
                     TIFFCurrentDirOffset(tiff_->get()))};
    for (std::size_t index = 0; index < decoded_.size(); ++index) {
      decoded_[index] = absent_[index] ? nullptr : &kept_[0].bytes[index * size];
    }
  }

  [[nodiscard]] std::size_t rows_in(std::size_t index) const {
    const int top = static_cast<int>(index % in_a_plane_ / across_) * height_;
    return tiled_ ? height_ : std::min(height_, layout_.rows - top);
  }

  void decode(std::size_t index, std::uint8_t* samples) const {
    const std::size_t rows = rows_in(index);
    const std::size_t stride = width_ * pixel_size_;
    const std::size_t line = (stride / sample_size_ * bits_ + 7) / 8;
    const Buffer packed(tiff_->place(), bits_ % 8 == 0 ? 1 : line * rows);
    const auto size = static_cast<tmsize_t>(line * rows);
    const auto read_block = tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    tiff_->check(read_block(tiff_->get(), static_cast<std::uint32_t>(index),
                            bits_ % 8 == 0 ? samples : packed.data, size) == size);
    for (std::size_t row = 0; row < rows && bits_ % 8 != 0; ++row) {
      unpack(packed.data + row * line, bits_, stride / sample_size_, samples + row * stride);
    }
  }

  std::shared_ptr<const Tiff> tiff_;
  SampleLayout layout_;
  RowLoader loader_;
  int bits_;
  bool tiled_;
  std::size_t sample_size_, pixel_size_;  // Bytes, once decoded.
  int width_ = 0, height_ = 0;
  std::size_t across_ = 0, in_a_plane_ = 0;
  std::vector<bool> absent_;
  std::vector<std::atomic<const std::uint8_t*>> decoded_;
  std::mutex mutex_;  // For libtiff, and for what follows.
  std::vector<FileBytes> kept_;
  std::uint64_t kept_size_ = 0;
};

std::vector<Colour> palette_of(const Tiff& tiff, int bits) {
  std::array<std::uint16_t*, 3> parts{};
  std::vector<Colour> palette;
  if (bits <= 16 &&
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &parts[0], &parts[1], &parts[2]) != 0) {
    for (int index = 0; index < 1 << bits; ++index) {
      const auto level = [&](int part) {
        return static_cast<std::uint8_t>(parts[part][index] >> 8);
      };
      palette.push_back({level(0), level(1), level(2), 255});
    }
  }
  return palette;
}

void prepare_decoder(const Tiff& tiff, int photometric, const std::string& place) {
  const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0 ||
      (photometric == PHOTOMETRIC_YCBCR && compression != COMPRESSION_JPEG)) {
    throw Error(ErrorKind::input, place,
                fmt::format("TIFF compression {} with colour model {} cannot be read", compression,
                            photometric),
                "export it as grey or RGB, with Deflate or LZW");
  }
  if (photometric == PHOTOMETRIC_YCBCR) {
    TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
}

// Only a band that is declared so is opacity.
void find_alpha(const Tiff& tiff, StoredImage& image) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  image.has_alpha =
      count > 0 && image.channels.size() > 1 && kinds[count - 1] != EXTRASAMPLE_UNSPECIFIED;
  if (image.has_alpha && image.channels.size() > 4) {
    image.channels[3].name = "4";
  }
  if (image.has_alpha) {
    image.channels.back().name = "a";
  }
}

// The picture that `tiff` is at.
StoredImage read_directory(const std::shared_ptr<const Tiff>& tiff) {
  const std::string& place = tiff->place();
  const std::uint32_t columns = tiff->field(TIFFTAG_IMAGEWIDTH, 0U);
  const std::uint32_t rows = tiff->field(TIFFTAG_IMAGELENGTH, 0U);
  const int channels = tiff->field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  const int bits = tiff->field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const int photometric = tiff->field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  check_size(place, columns, rows, channels);
  prepare_decoder(*tiff, photometric, place);
  const SampleLayout layout{
      .columns = static_cast<int>(columns),
      .rows = static_cast<int>(rows),
      .channels = channels,
      .type =
          type_of(tiff->field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), bits, place),
      .order = native_order(),
      .planar = tiff->field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
      .full_scale = bits % 8 == 0 ? 0 : static_cast<float>((1 << bits) - 1)};
  const auto blocks = std::make_shared<Blocks>(tiff, layout, bits);

  // Gaps hold the no-data value if there is one, and otherwise zero.
  const float gap = blocks->has_gaps() && !tiff->text(TIFFTAG_GDAL_NODATA).empty() ? kHole : 0;
  Raster::Traits traits = traits_of(layout);
  traits.may_have_holes |= std::isnan(gap);
  StoredImage image = image_of(layout, place, "TIFF", [&](int channel) {
    return raster_from(traits, [blocks, channel, gap](const Window& window, float* values) {
      blocks->read(channel, gap, window, values);
    });
  });
  image.mapped = blocks->is_lazy();
  image.min_is_white = photometric == PHOTOMETRIC_MINISWHITE;
  if (photometric == PHOTOMETRIC_PALETTE && channels <= 2) {
    image.palette = palette_of(*tiff, bits);
  }
  find_alpha(*tiff, image);
  return image;
}

// GDAL's internal mask: a later picture of the full size, among the overviews.
SharedRaster read_mask_band(const FileBytes& file, const StoredImage& image) {
  const auto tiff = std::make_shared<const Tiff>(file, image.place);
  while (TIFFReadDirectory(tiff->get()) != 0) {
    if (tiff->field(TIFFTAG_SUBFILETYPE, 0U) == FILETYPE_MASK &&
        std::cmp_equal(tiff->field(TIFFTAG_IMAGEWIDTH, 0U), image.traits().columns) &&
        std::cmp_equal(tiff->field(TIFFTAG_IMAGELENGTH, 0U), image.traits().rows)) {
      return read_directory(tiff).channels[0].values;
    }
  }
  tiff->check(true);
  return nullptr;
}

}  // namespace

StoredImage read_tiff(const FileBytes& file, const std::string& place) {
  const auto tiff = std::make_shared<const Tiff>(file, place);
  StoredImage image = read_directory(tiff);
  if (TIFFLastDirectory(tiff->get()) == 0) {
    image.mask_band = read_mask_band(file, image);
  }
  apply_geo_tags({.pixel_scale = tiff->list<double>(33550, TIFF_DOUBLE),
                  .tie_points = tiff->list<double>(33922, TIFF_DOUBLE),
                  .matrix = tiff->list<double>(34264, TIFF_DOUBLE),
                  .keys = {tiff->list<std::uint16_t>(34735, TIFF_SHORT),
                           tiff->list<double>(34736, TIFF_DOUBLE), tiff->text(34737)},
                  .no_data = tiff->text(TIFFTAG_GDAL_NODATA),
                  .metadata = tiff->text(TIFFTAG_GDAL_METADATA)},
                 image);
  return image;
}

}  // namespace strew::raster
