#include "io/raster/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/file/foreign_formats.hpp"
#include "io/raster/formats/formats.hpp"
#include "io/text/json.hpp"
#include "io/text/text.hpp"

namespace strew {
namespace fs = std::filesystem;
namespace raster {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view extensions;  // Each is followed by a space.
  Reader read = nullptr;
  std::array<std::string_view, 4> signatures;
};

// The formats from here on start in ways that raw heights may too.
constexpr std::size_t kStrongSignatures = 4;
constexpr std::array kFormats = {
    Format{".png ", read_png, {"\x89PNG\r\n\x1a\n"}},
    Format{".tif .tiff ", read_tiff, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}},
    Format{".exr ", read_exr, {"v/1\x01\x02"}},
    Format{".psd ", read_psd, {"8BPS\0"sv}},
    Format{".jpg .jpeg ", read_jpeg, {"\xFF\xD8\xFF"}},
    Format{".bmp ", read_bmp, {"BM"}},
    Format{".pgm .ppm .pnm .pfm ", read_netpbm},
    Format{".asc ", read_ascii_grid},
    Format{".tga ", read_tga},
    Format{".hgt ", read_hgt}};

Reader reader_by_content(Bytes bytes, bool strong_only) {
  for (const Format& format :
       std::span(kFormats).first(strong_only ? kStrongSignatures : kFormats.size())) {
    for (const std::string_view signature : format.signatures) {
      if (!signature.empty() && text_of(bytes).starts_with(signature)) {
        return format.read;
      }
    }
  }
  return strong_only ? nullptr : reader_by_first_word(bytes);
}

const Format* format_by_extension(std::string_view extension) {
  const auto found = std::find_if(kFormats.begin(), kFormats.end(), [&](const Format& format) {
    return format.extensions.find(std::string(extension) + ' ') != std::string_view::npos;
  });
  return extension.empty() || found == kFormats.end() ? nullptr : &*found;
}

std::optional<SampleType> raw_type_of(std::string_view extension) {
  if (extension == ".r8") {
    return SampleType::u8;
  }
  if (extension == ".r16") {
    return SampleType::u16;
  }
  return extension == ".r32" || extension == ".f32" ? std::optional(SampleType::f32) : std::nullopt;
}

bool is_raw(std::string_view extension) { return extension == ".raw" || raw_type_of(extension); }

bool describes_raw(const RasterStorage& storage) {
  return storage.resolution || storage.sample_type || storage.byte_order;
}

constexpr std::uint64_t kMostSidecarBytes = 1 << 20;

bool is_small_file(const fs::path& path) {
  std::error_code failure;
  return fs::file_size(path, failure) <= kMostSidecarBytes && !failure;
}

std::optional<fs::path> sidecar_of(const fs::path& raster, const char* lower, const char* upper) {
  for (const char* extension : {lower, upper}) {
    if (const fs::path path = fs::path(raster).replace_extension(extension); is_small_file(path)) {
      return path;
    }
  }
  return std::nullopt;
}

// Any other JSON, such as a recipe or a report, may share a sidecar's name.
bool mentions(const fs::path& path, const std::string& key) {
  return read_text_file(path).find('"' + key + '"') != std::string::npos;
}

std::optional<JsonValue> read_json_with(const fs::path& path, const std::string& key) {
  const JsonValue json = read_json(path);
  return json.is(JsonType::object) && json.find(key) ? std::optional(json) : std::nullopt;
}

int side_of(const JsonValue& value) {
  if (value.integer() < 1 || value.integer() > kMostSide) {
    value.refuse(fmt::format("a number of samples from 1 to {}", kMostSide));
  }
  return static_cast<int>(value.integer());
}

double length_of(const JsonValue& value) {
  if (value.number() <= 0) {
    value.refuse("a length above 0");
  }
  return value.number();
}

std::optional<fs::path> unreal_sidecar(const fs::path& raster) {
  const std::optional<fs::path> path = sidecar_of(raster, ".json", ".JSON");
  return path && mentions(*path, "width") ? path : std::nullopt;
}

std::optional<fs::path> projection_sidecar(const fs::path& raster) {
  return sidecar_of(raster, ".prj", ".PRJ");
}

std::vector<fs::path> gaea_sidecars(const fs::path& raster) {
  std::vector<fs::path> paths = files_beside(raster);
  std::erase_if(paths, [](const fs::path& path) {
    return extension_of(path) != ".json" ||
           lower_case(path_text(path.filename())).find("definition") == std::string::npos ||
           !is_small_file(path) || !mentions(path, "ScaleX");
  });
  return paths;
}

// Unreal's "NAME.json" gives a raw file's size and depth, where `storage` does not.
void read_unreal_sidecar(const fs::path& raster, RasterStorage& storage) {
  const std::optional<fs::path> path = unreal_sidecar(raster);
  const std::optional<JsonValue> json = path ? read_json_with(*path, "width") : std::nullopt;
  if (!json) {
    return;
  }
  if (!storage.resolution) {
    storage.resolution = {side_of(json->at("width")), side_of(json->at("height"))};
  }
  const std::optional<JsonValue> bits = json->find("bbp") ? json->find("bbp") : json->find("bpp");
  if (bits && !storage.sample_type) {
    if (bits->integer() != 8 && bits->integer() != 16) {
      bits->refuse("8 or 16");
    }
    storage.sample_type = bits->integer() == 8 ? SampleType::u8 : SampleType::u16;
  }
}

// "NAME.prj" gives the units of the image's grid.
void read_projection_sidecar(StoredImage& image) {
  const std::optional<fs::path> path = projection_sidecar(image.path);
  if (!path) {
    return;
  }
  // Well-known text. The last unit of the horizontal system is that of its coordinates.
  std::string text = lower_case(trimmed(read_text_file(*path)));
  text = text.substr(0, text.find("vert_cs"));
  text = text.substr(0, text.find("vertcs"));
  const std::size_t unit = text.rfind("unit[");
  const std::size_t comma = unit < text.size() ? text.find(',', unit) : unit;
  if (comma >= text.size()) {
    return;
  }
  const double size =
      parse_number(text.substr(comma + 1, text.find_first_of(",]", comma + 1) - comma - 1))
          .value_or(0);
  constexpr std::array<std::pair<Unit, double>, 4> kSizes = {{{Unit::metres, 1},
                                                              {Unit::feet, 0.3048},
                                                              {Unit::us_survey_feet, 0.3048006096},
                                                              {Unit::degrees, 0.0174532925}}};
  for (const auto& [known, known_size] : kSizes) {
    if (std::abs(size - known_size) < 1e-7) {
      image.grid->units = known;
    }
  }
}

}  // namespace

StoredImage decode(const FileBytes& file, const std::string& place, std::string_view extension,
                   const RasterStorage& storage, Warnings& warnings) {
  if (file.bytes.empty()) {
    throw_damaged(place, "it is empty");
  }
  const Format* named = format_by_extension(extension);
  const bool raw = is_raw(extension) || (named == nullptr && describes_raw(storage));
  Reader read = reader_by_content(file.bytes, raw || extension == ".hgt");
  if (read == nullptr && raw) {
    RasterStorage typed = storage;
    typed.sample_type = storage.sample_type ? storage.sample_type : raw_type_of(extension);
    return read_raw(file, place, typed, warnings);
  }
  if (describes_raw(storage)) {
    warnings.push_back({place, "it is not a raw file, so it describes its own samples",
                        R"(remove "resolution", "sample_type" and "byte_order")"});
  }
  if (text_of(file.bytes).starts_with("version https://git-lfs")) {
    throw Error(ErrorKind::input, place, "it is a Git LFS pointer, and not the file itself",
                "run 'git lfs pull'");
  }
  if (read == nullptr && named != nullptr && named->signatures[0].empty()) {
    read = named->read;
  }
  if (read != nullptr) {
    return read(file, place);
  }
  if (named != nullptr) {
    throw_damaged(place, "it does not start as a " + std::string(extension) + " file does");
  }
  refuse_foreign_format(resolve_path({}, place));
  throw Error(
      ErrorKind::input, place, "its format is not one that can be read",
      "use PNG, TIFF, EXR or .r16; for any other file of bare samples, add \"sample_type\"");
}

StoredImage open_file(const fs::path& path, RasterStorage storage, Warnings& warnings) {
  const FileBytes file = read_file(path);
  const std::string extension = extension_of(path);
  if (is_raw(extension)) {
    read_unreal_sidecar(path, storage);
  }
  StoredImage image = decode(file, path_text(path), extension, storage, warnings);
  image.path = path;
  if (image.grid && !image.grid->units) {
    read_projection_sidecar(image);
  }
  return image;
}

std::vector<fs::path> files_beside(const fs::path& path) {
  const fs::path folder = path.parent_path();
  std::vector<fs::path> files;
  std::error_code failure;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, failure);
       !failure && entry != fs::directory_iterator(); entry.increment(failure)) {
    files.push_back(folder / entry->path().filename());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::optional<GaeaDefinition> read_gaea_sidecar(const StoredImage& image, Warnings& warnings) {
  for (const fs::path& path : gaea_sidecars(image.path)) {
    const std::optional<JsonValue> json = read_json_with(path, "ScaleX");
    if (!json) {
      continue;
    }
    const int resolution = side_of(json->at("Resolution"));
    // An export for Unreal is resized a little, to suit a landscape.
    if (std::abs(image.traits().columns - resolution) > resolution / 50 + 1) {
      warnings.push_back(
          {path_text(path),
           fmt::format("it describes {} samples a side and {} has {}, so it was not used",
                       resolution, image.place, image.traits().columns),
           R"(give "size" and "height_range")"});
      continue;
    }
    // Gaea's own importer divides by the samples, and not by the quads.
    return GaeaDefinition{
        {length_of(json->at("ScaleX")) / resolution, length_of(json->at("ScaleY")) / resolution},
        length_of(json->at("Height"))};
  }
  return std::nullopt;
}

}  // namespace raster

std::vector<fs::path> raster_files(const fs::path& path, const RasterStorage& storage) {
  std::vector<fs::path> files = raster::gaea_sidecars(path);
  for (const fs::path& tile : raster::tiles_of(path, storage)) {
    files.push_back(tile);
    const bool raw = raster::is_raw(extension_of(tile));
    if (const auto sidecar =
            raw ? raster::unreal_sidecar(tile) : raster::projection_sidecar(tile)) {
      files.push_back(*sidecar);
    }
  }
  return files;
}

bool is_raster_file(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (raster::is_raw(extension) || raster::format_by_extension(extension) != nullptr) {
    return true;
  }
  try {
    std::error_code failure;  // A pipe is left unread, since it can be read only once.
    return fs::is_regular_file(path, failure) &&
           raster::reader_by_content(read_file(path).bytes, false) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace strew
