#include "io/raster/sidecars.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/raster/open.hpp"
#include "io/text/json.hpp"

namespace strew::raster {
namespace fs = std::filesystem;
namespace {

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

}  // namespace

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

}  // namespace strew::raster
