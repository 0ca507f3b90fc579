#include "io/raster/open.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/file/files.hpp"
#include "io/raster/stored.hpp"
#include "io/text/json.hpp"
#include "io/text/text.hpp"

namespace strew {
namespace raster {
namespace {

using namespace std::literals;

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

// The file that is named as `stem` is, and then `ending` in either case.
std::optional<fs::path> sidecar_of(const fs::path& stem, std::string ending) {
  for (int tries = 0; tries < 2; ++tries) {
    fs::path path = stem;
    path += std::u8string(ending.begin(), ending.end());
    if (std::error_code failure; fs::is_regular_file(path, failure)) {
      return path;
    }
    for (char& letter : ending) {
      letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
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
  const std::optional<fs::path> path = sidecar_of(fs::path(raster).replace_extension(), ".json");
  return path && is_small_file(*path) && mentions(*path, "width") ? path : std::nullopt;
}

struct MapSidecars {
  std::optional<fs::path> aux_xml, mask, world_file, projection;
};

MapSidecars map_sidecars(const fs::path& raster) {
  const fs::path stem = fs::path(raster).replace_extension();
  MapSidecars found{.aux_xml = sidecar_of(raster, ".aux.xml"),
                    .mask = sidecar_of(raster, ".msk"),
                    .projection = sidecar_of(stem, ".prj")};
  if (const std::string own = extension_of(raster); own.size() > 2) {
    // That of a ".tif" is ".tfw", ".tifw" or ".wld".
    for (const std::string& ending : {own.substr(0, 2) + own.back() + 'w', own + 'w', ".wld"s}) {
      found.world_file = found.world_file ? found.world_file : sidecar_of(stem, ending);
    }
  }
  return found;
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

// In GDAL's order: ".aux.xml", then the file itself, and then a world file and a ".prj".
void read_map_sidecars(const RasterStorage& storage, StoredImage& image) {
  const MapSidecars files = map_sidecars(image.path);
  if (files.aux_xml) {
    read_aux_xml(read_file(*files.aux_xml).bytes, path_text(*files.aux_xml), image);
  }
  if (files.mask && !image.mask_band) {
    image.mask_band = read_tiff(read_file(*files.mask), path_text(*files.mask)).channels[0].values;
    if (image.mask_band->columns() != image.traits().columns ||
        image.mask_band->rows() != image.traits().rows) {
      throw Error(ErrorKind::input, path_text(*files.mask), "it is not the size of its raster",
                  "remove it if it is left from an earlier file");
    }
  }
  if (files.world_file && !image.grid) {
    image.grid = read_world_file(read_text_file(*files.world_file), path_text(*files.world_file));
  }
  if (!image.grid) {
    if (!storage.crs.empty()) {
      throw Error(ErrorKind::usage, image.place, R"(it does not say where in its "crs" it lies)",
                  R"(put its world file beside it, or remove "crs")");
    }
    return;
  }
  if (!storage.crs.empty()) {
    image.crs = geo::parse_crs(storage.crs, image.place);
  } else if (files.projection && image.crs.definition.empty()) {
    const std::string text = read_text_file(*files.projection);
    image.crs =
        trimmed(text).empty() ? image.crs : geo::parse_crs(text, path_text(*files.projection));
  }
  image.grid->crs = image.crs.definition;
  image.height_unit = image.height_unit ? image.height_unit : image.crs.height_unit;
  // A DEM that is saved as a picture has usually been stretched to fill its range.
  image.is_elevation |= image.format == "TIFF";
}

}  // namespace

StoredImage decode(const FileBytes& file, const std::string& place, std::string_view extension,
                   const RasterStorage& storage, Findings& findings) {
  if (file.bytes.empty()) {
    throw_damaged(place, "it is empty");
  }
  const Format* named = format_by_extension(extension);
  const bool raw = is_raw(extension) || (named == nullptr && describes_raw(storage));
  Reader read = reader_by_content(file.bytes, raw || extension == ".hgt");
  if (read == nullptr && raw) {
    RasterStorage typed = storage;
    typed.sample_type = storage.sample_type ? storage.sample_type : raw_type_of(extension);
    return read_raw(file, place, typed, findings);
  }
  if (describes_raw(storage)) {
    findings.warnings.push_back({place, "it is not a raw file, so it describes its own samples",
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

StoredImage open_file(const fs::path& path, RasterStorage storage, Findings& findings,
                      Sidecars sidecars) {
  const FileBytes file = read_file(path);
  const std::string extension = extension_of(path);
  if (is_raw(extension)) {
    read_unreal_sidecar(path, storage);
  }
  StoredImage image = decode(file, path_text(path), extension, storage, findings);
  image.path = path;
  if (sidecars == Sidecars::all) {
    read_map_sidecars(storage, image);
  }
  return image;
}

bool has_raster_extension(const fs::path& path) {
  const std::string extension = extension_of(path);
  return is_raw(extension) || format_by_extension(extension) != nullptr;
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

std::optional<GaeaDefinition> read_gaea_sidecar(const StoredImage& image, Findings& findings) {
  Warnings misfits;
  for (const fs::path& path : gaea_sidecars(image.path)) {
    const std::optional<JsonValue> json = read_json_with(path, "ScaleX");
    if (!json) {
      continue;
    }
    const int resolution = side_of(json->at("Resolution"));
    // An export for Unreal is resized a little, to suit a landscape.
    if (std::abs(image.traits().columns - resolution) > resolution / 50 + 1) {
      misfits.push_back({path_text(path),
                         fmt::format("it describes {} samples a side and {} has {}", resolution,
                                     image.place, image.traits().columns),
                         R"(give "size" and "height_range")"});
      continue;
    }
    // Gaea's own importer divides by the samples, and not by the quads.
    return GaeaDefinition{
        {length_of(json->at("ScaleX")) / resolution, length_of(json->at("ScaleY")) / resolution},
        length_of(json->at("Height"))};
  }
  findings.doubts.insert(findings.doubts.end(), misfits.begin(), misfits.end());
  return std::nullopt;
}

}  // namespace raster

std::vector<fs::path> raster_files(const fs::path& folder, const std::string& written,
                                   const RasterStorage& storage) {
  const std::vector<fs::path> tiles = raster::tiles_of(folder, written, storage);
  std::vector<fs::path> files = raster::gaea_sidecars(tiles[0]);
  for (const fs::path& tile : tiles) {
    const raster::MapSidecars map = raster::map_sidecars(tile);
    for (const std::optional<fs::path>& file :
         {std::optional(tile), map.aux_xml, map.mask, map.world_file, map.projection,
          raster::is_raw(extension_of(tile)) ? raster::unreal_sidecar(tile) : std::nullopt}) {
      if (file) {
        files.push_back(*file);
      }
    }
  }
  return files;
}

bool is_raster_file(const fs::path& path) {
  if (raster::has_raster_extension(path)) {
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
