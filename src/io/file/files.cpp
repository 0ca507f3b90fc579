#include "io/file/files.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>
#include <system_error>
#include <vector>

#include "base/names.hpp"
#include "io/file/durable.hpp"
#include "io/file/platform.hpp"
#include "strew/error.hpp"

namespace strew {
namespace {

constexpr std::string_view kGenerator = "\"Strew ";  // Starts that value in each glTF of ours.

// On Windows, a spreadsheet or an editor can keep a file to itself.
void refuse_if_held(const std::system_error& failure, ErrorKind kind, const fs::path& path) {
  if (failure.code() == std::errc::device_or_resource_busy) {
    throw Error(kind, path_text(path), "another program has it open", "close it there");
  }
}

// Runs `step`, turning a failure of the system into an output error about `path`.
template <class Step>
auto writing(const fs::path& path, const Step& step) {
  try {
    return step();
  } catch (const std::system_error& failure) {
    refuse_if_held(failure, ErrorKind::output, path);
    const bool full = failure.code() == std::errc::no_space_on_device ||
                      failure.code() == std::errc::file_too_large;
    throw Error(ErrorKind::output, path_text(path), "cannot write it: " + failure.code().message(),
                full ? "free some space or write to another disk"
                     : "choose a file name in a folder that you can write to");
  }
}

// A link is written through, as any other program would do.
fs::path behind_links(const fs::path& path) {
  return fs::is_symlink(path) ? fs::weakly_canonical(path.parent_path() / fs::read_symlink(path))
                              : path;
}

}  // namespace

std::string path_text(const fs::path& path) {
  const std::u8string text = path.generic_u8string();
  const bool lost_a_slash = platform::is_on_share(path) && !text.starts_with(u8"//");
  return std::string(lost_a_slash ? "/" : "").append(text.begin(), text.end());
}

fs::path resolve_path(const fs::path& folder, std::string_view written) {
  std::u8string text(written.begin(), written.end());
  std::replace(text.begin(), text.end(), u8'\\', u8'/');
  const fs::path path(text);
  return platform::is_on_share(path) ? path : folder / path;
}

std::string shell_word(const fs::path& path) {
  std::string text = (path_text(path).starts_with('-') ? "./" : "") + path_text(path);
  if (text.find_first_of(" \t\n\"'`$!\\&|;<>()[]{}*?#~") == std::string::npos) {
    return text;
  }
  if (text.find_first_of("\"`$!\\") == std::string::npos) {
    return '"' + text + '"';  // Windows knows no other quotes.
  }
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return word + "'";
}

fs::path real_path(const fs::path& path) { return platform::real_path(path); }

std::string extension_of(const fs::path& path) { return lower_case(path_text(path.extension())); }

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

static std::atomic<int> copied_reads{0};

CopiedReads::CopiedReads() { ++copied_reads; }
CopiedReads::~CopiedReads() { --copied_reads; }

FileBytes read_file(const fs::path& path) {
  try {
    const platform::Mapping mapping = platform::map_file(path, copied_reads > 0 ? 1U << 30U : 0);
    return {mapping.bytes, mapping.owner};
  } catch (const std::system_error& failure) {
    if (failure.code() == std::errc::not_enough_memory) {
      throw std::bad_alloc();
    }
    refuse_if_held(failure, ErrorKind::input, path);
    throw Error(ErrorKind::input, path_text(path), "cannot read it: " + failure.code().message(),
                failure.code() == std::errc::permission_denied ? "check its permissions"
                                                               : "check the path and its spelling");
  }
}

namespace {

// Opens the draft that is to take the place of `path`, and returns the file that it will replace.
fs::path begin_draft(const fs::path& path, platform::Draft& draft) {
  fs::path target = behind_links(path);
  if (fs::exists(target) && !fs::is_regular_file(target)) {
    throw Error(ErrorKind::output, path_text(path), "cannot write it: it is a folder or a device",
                "name an ordinary file");
  }
  const fs::path folder = platform::absolute(target).parent_path();
  fs::create_directories(folder);
  draft = platform::open_draft(folder);
  return target;
}

}  // namespace

struct OutputFile::State {
  std::string* memory = nullptr;
  fs::path named;   // As the user gave it.
  fs::path target;  // What is replaced.
  platform::Draft draft;
  std::uint64_t size = 0;
};

OutputFile::OutputFile(const fs::path& path, std::string* memory)
    : state_(std::make_unique<State>()) {
  state_->named = path;
  state_->memory = memory;
  if (memory != nullptr) {
    return;
  }
  writing(path, [&] { state_->target = begin_draft(path, state_->draft); });
}

OutputFile::~OutputFile() { platform::discard(state_->draft); }

void OutputFile::write_at(std::uint64_t offset, Bytes bytes) {
  const std::uint64_t size = std::max(state_->size, offset + bytes.size());
  if (std::string* memory = state_->memory) {
    memory->resize(size);
    memory->replace(offset, bytes.size(), text_of(bytes));
  } else {
    writing(state_->named, [&] { platform::write_at(state_->draft, offset, bytes); });
  }
  state_->size = size;
}

void OutputFile::read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  if (const std::string* memory = state_->memory) {
    memory->copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), offset);
  } else {
    writing(state_->named, [&] { platform::read_at(state_->draft, offset, bytes); });
  }
}

std::uint64_t OutputFile::size() const { return state_->size; }

void OutputFile::commit() {
  if (state_->memory == nullptr) {
    writing(state_->named, [&] { platform::publish(state_->draft, state_->target); });
  }
}

void write_file(const fs::path& path, Bytes bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void write_durably(const fs::path& path, std::initializer_list<Bytes> parts,
                   const std::function<void()>& last_check) {
  platform::Draft draft;
  const std::unique_ptr<platform::Draft, void (*)(platform::Draft*)> leftover(
      &draft, [](platform::Draft* left) { platform::discard(*left); });
  writing(path, [&] {
    const fs::path target = begin_draft(path, draft);
    std::uint64_t size = 0;
    for (const Bytes part : parts) {
      platform::write_at(draft, size, part);
      size += part.size();
    }
    platform::flush(draft);
    if (last_check) {
      last_check();
    }
    platform::publish(draft, target);
    platform::flush_names(draft.folder);
  });
}

void replace_file(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  if (const fs::file_status earlier = fs::status(to, ignored); fs::is_regular_file(earlier)) {
    fs::permissions(from, earlier.permissions() & fs::perms::all, ignored);
  }
  try {
    platform::replace(from, to);
  } catch (const std::system_error& failure) {
    refuse_if_held(failure, ErrorKind::output, to);
    throw fs::filesystem_error("cannot rename", from, to, failure.code());
  }
}

void refuse_foreign_file(const fs::path& file, const fs::path& witness,
                         std::initializer_list<std::string_view> marks) {
  if (!is_file(file)) {
    return;
  }
  const FileBytes told = is_file(witness) ? read_file(witness) : FileBytes{};
  if (!std::all_of(marks.begin(), marks.end(), [&](std::string_view mark) {
        return text_of(told.bytes).find(mark) != std::string_view::npos;
      })) {
    throw Error(ErrorKind::usage, path_text(file),
                "the output needs this file too, and the one there is no earlier output's",
                "choose another name for the output, or move this file away");
  }
}

void refuse_foreign_buffer(const fs::path& output) {
  if (extension_of(output) == ".gltf") {
    refuse_foreign_file(fs::path(output).replace_extension(".bin"), output, {kGenerator});
  }
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  // The second pass follows links that lay behind a folder which is yet to be made.
  const fs::path one = real_path(real_path(first));
  const fs::path other = real_path(real_path(second));
  return (!one.empty() && one == other) || fs::equivalent(one, other, ignored);
}

void refuse_overwriting(const fs::path& output, const std::vector<fs::path>& inputs) {
  const bool has_buffer = extension_of(output) == ".gltf";
  const fs::path buffer = fs::path(output).replace_extension(".bin");
  for (const fs::path& input : inputs) {
    if (is_same_file(output, input) || (has_buffer && is_same_file(buffer, input))) {
      throw Error(ErrorKind::usage, path_text(output),
                  "writing it would overwrite the input " + path_text(input),
                  "choose another name");
    }
  }
  refuse_foreign_buffer(output);
  if (path_text(output).ends_with(".assets.glb")) {
    refuse_foreign_file(output, output, {kGenerator});
  } else if (path_text(output).ends_with(".window.json")) {
    refuse_foreign_file(output, output, {"\"space\"", "\"frames\""});
  }
}

FileLock::FileLock(const fs::path& path)
    : handle_(writing(path, [&] { return platform::lock(path); })) {}

FileLock::~FileLock() { platform::unlock(handle_); }

void Spool::append(std::string_view text) {
  constexpr std::size_t kMostHeld = 4U << 20U;
  tail_ += text;
  if (tail_.size() > kMostHeld) {
    if (!overflow_) {
      overflow_ = std::make_unique<OutputFile>(beside_);
    }
    overflow_->write(bytes_of(tail_));
    tail_.clear();
  }
}

std::uint64_t Spool::size() const { return (overflow_ ? overflow_->size() : 0) + tail_.size(); }

void Spool::copy_to(OutputFile& file, std::uint64_t offset) const {
  if (overflow_) {
    copy_range(*overflow_, 0, overflow_->size(), file, offset);
  }
  file.write_at(offset + size() - tail_.size(), bytes_of(tail_));
}

void copy_range(const OutputFile& from, std::uint64_t start, std::uint64_t size, OutputFile& to,
                std::uint64_t offset) {
  std::vector<std::uint8_t> piece;
  for (std::uint64_t done = 0; done < size; done += piece.size()) {
    piece.resize(std::min<std::uint64_t>(1U << 20U, size - done));
    from.read_at(start + done, piece);
    to.write_at(offset + done, piece);
  }
}

std::string media_type(Bytes bytes) {
  struct Signature {
    std::size_t offset;
    std::string_view mark, type;
  };
  constexpr std::array<Signature, 6> kSignatures{{{0, "\x89PNG", "image/png"},
                                                  {0, "\xFF\xD8\xFF", "image/jpeg"},
                                                  {8, "WEBP", "image/webp"},
                                                  {0, "\xABKTX 20", "image/ktx2"},
                                                  {4, "ftypavi", "image/avif"},
                                                  {0, "DDS ", "image/vnd-ms.dds"}}};
  for (const Signature& signature : kSignatures) {
    if (bytes.size() > signature.offset &&
        text_of(bytes).substr(signature.offset).starts_with(signature.mark)) {
      return std::string(signature.type);
    }
  }
  return {};
}

void SideFiles::name_after(std::string owner) {
  const std::lock_guard lock(mutex_);
  owner_ = std::move(owner);
}

std::string SideFiles::add(const FileBytes& file, std::string_view extension) {
  const auto name_for = [&](Bytes bytes) {
    return fmt::format("{:016x}.{}", XXH64(bytes.data(), bytes.size(), 0), extension);
  };
  const std::string by_content = name_for(file.bytes);
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = names_.emplace(by_content, by_content);
  if (is_new && !owner_.empty()) {
    const std::string kind = fmt::format("{} {}", owner_, extension);
    entry->second = name_for(bytes_of(fmt::format("{} {}", kind, counts_[kind]++)));
  }
  files_.emplace(folder_ + "/" + entry->second, file);
  return entry->second;
}

std::string SideFiles::add_image(const FileBytes& image) {
  const std::string type = media_type(image.bytes);
  const std::string extension = type.empty() ? "bin" : type.substr(type.find_last_of("/.") + 1);
  return add(image, extension == "jpeg" ? "jpg" : extension);
}

const SideFiles::Names& SideFiles::once(const std::string& key,
                                        const std::function<Names()>& make) {
  const std::lock_guard lock(mutex_);
  const auto known = made_.find(key);
  return known != made_.end() ? known->second : made_.emplace(key, make()).first->second;
}

void SideFiles::write_beside(const std::filesystem::path& scene) const {
  for (const auto& [name, file] : files_) {
    const std::filesystem::path path = resolve_path(scene.parent_path(), name);
    if (!is_file(path) || text_of(read_file(path).bytes) != text_of(file.bytes)) {
      write_file(path, file.bytes);
    }
  }
}

namespace {

// Each fix is a format string. {in} is the file, and {tif}, {png} and {glb} are free names by it.
constexpr std::string_view kToTiff =
    "convert it with `gdal_translate {in} {tif}`, and use that as a heightmap or a mask";
constexpr std::string_view kToPng = "convert it with `magick {in} {png}`, and use that";
constexpr std::string_view kPointsToTiff =
    "grid its ground points with `pdal translate {in} {tif} range "
    "\"--filters.range.limits=Classification[2:2]\" --writers.gdal.resolution=1 "
    "--writers.gdal.output_type=idw`, and use that as a heightmap";
constexpr std::string_view kToGeoJson =
    "convert it with `{ogr2ogr}{detail}`, and use that as a shape's \"geojson\"";
constexpr std::string_view kLayerToGeoJson =
    "convert it with `{ogr2ogr}`, adding a layer's name if it has several, and use that as a "
    "shape's \"geojson\"";
constexpr std::string_view kOsmToGeoJson =
    "convert its roads and rivers with `{ogr2ogr} lines`, or its areas with multipolygons in the "
    "place of lines, and use that as a shape's \"geojson\"";
constexpr std::string_view kToEither =
    "convert its shapes with `{ogr2ogr}`, adding a layer's name if it has several, or its raster "
    "with `gdal_translate {in} {tif}`, and use that";
constexpr std::string_view kToGlb =
    "convert it with `blender -b --python-expr \"import bpy, sys; {detail}(filepath=sys.argv[-2]); "
    "bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_apply=True)\" -- {in} {glb}`, and use "
    "that as a \"mesh\"";
constexpr std::string_view kAssimpToGlb =
    "convert it with `assimp export {in} {glb} -fglb2`, and use that as a \"mesh\"";
constexpr std::string_view kExport =
    "export it as glTF 2.0 from the program that made it, and use that as a \"mesh\"";
constexpr std::string_view kUnpack = "unpack it with `{detail} {in}`, and use the file inside";

struct ForeignFormat {
  std::string_view extensions;  // Each is followed by a space.
  std::string_view name;
  std::string_view fix;
  std::string_view detail;  // A layer of the file, an operator of Blender, or a program.
};

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {".vrt ", "a GDAL virtual raster (VRT)", kToTiff},
    {".xyz ", "an XYZ grid", kToTiff},
    {".bil .bip .bsq .flt ", "an ESRI binary grid (BIL, BIP, BSQ or FLT)", kToTiff},
    {".adf ", "an ArcInfo binary grid", kToTiff},
    {".img ", "an ERDAS or PDS image", kToTiff},
    {".dem ", "a USGS DEM", kToTiff},
    {".dt0 .dt1 .dt2 ", "a DTED tile", kToTiff},
    {".nc .nc4 ", "a NetCDF file", kToTiff},
    {".hdf .h5 .he5 .bag ", "an HDF file", kToTiff},
    {".grd ", "a GMT or Surfer grid", kToTiff},
    {".sdat ", "a SAGA grid", kToTiff},
    {".rst ", "an Idrisi raster", kToTiff},
    {".jp2 .j2k ", "a JPEG 2000 image", kToTiff},
    {".ecw .sid ", "an ECW or MrSID image", kToTiff},
    {".bt ", "a Binary Terrain file", kToTiff},
    {".ter ", "a Terragen terrain", kToTiff},
    {".hf2 .hfz ", "an HF2 heightfield", kToTiff},
    {".mbtiles ", "an MBTiles tile set", kToTiff},
    {".webp ", "a WebP image", kToTiff},
    {".gif ", "a GIF image", kToTiff},
    {".dds ", "a DDS texture", kToPng},
    {".hdr ", "a Radiance picture", kToPng},
    {".avif .heic ", "an AVIF or HEIC image", kToPng},
    {".las .laz ", "a lidar point cloud", kPointsToTiff},
    {".gpkg ", "a GeoPackage", kToEither},
    {".shp .shx .dbf ", "a shapefile", kToGeoJson},
    {".gpx ", "a GPX file", kToGeoJson, " tracks"},
    {".fgb ", "a FlatGeobuf file", kToGeoJson},
    {".tab .mif ", "a MapInfo file", kToGeoJson},
    {".dxf ", "a DXF drawing", kToGeoJson},
    {".geojsonl .geojsons .geojsonseq ", "a GeoJSON sequence", kToGeoJson},
    {".topojson ", "a TopoJSON file", kLayerToGeoJson},
    {".kml .kmz ", "a KML file", kLayerToGeoJson},
    {".gml ", "a GML file", kLayerToGeoJson},
    {".gdb ", "an ESRI geodatabase", kLayerToGeoJson},
    {".sqlite ", "a SpatiaLite database", kLayerToGeoJson},
    {".parquet ", "a GeoParquet file", kToGeoJson},
    {".osm .pbf ", "an OpenStreetMap extract", kOsmToGeoJson},
    {".blend ", "a Blender file", kToGlb, "bpy.ops.wm.open_mainfile"},
    {".fbx ", "an FBX model", kToGlb, "bpy.ops.import_scene.fbx"},
    {".obj ", "a Wavefront OBJ model", kToGlb, "bpy.ops.wm.obj_import"},
    {".usd .usda .usdc .usdz ", "a USD file", kToGlb, "bpy.ops.wm.usd_import"},
    {".abc ", "an Alembic file", kToGlb, "bpy.ops.wm.alembic_import"},
    {".stl ", "an STL model", kAssimpToGlb},
    {".ply ", "a PLY model", kAssimpToGlb},
    {".dae ", "a COLLADA model", kAssimpToGlb},
    {".3ds ", "a 3DS model", kAssimpToGlb},
    {".max ", "a 3ds Max scene", kExport},
    {".ma .mb ", "a Maya scene", kExport},
    {".c4d ", "a Cinema 4D scene", kExport},
    {".skp ", "a SketchUp model", kExport},
    {".spm .srt .st .st9 ", "a SpeedTree model", kExport},
    {".uasset ", "an Unreal asset", kExport},
    {".xlsx .xlsm .xlsb .xls .ods .numbers ", "a spreadsheet", "save its sheet as CSV, in UTF-8"},
    {".zip ", "a ZIP archive", kUnpack, "unzip -n"},
    {".7z ", "a 7-Zip archive", kUnpack, "7z x"},
    {".tar .tgz ", "a tar archive", kUnpack, "tar -xkf"},
    {".gz ", "a gzip archive", kUnpack, "gunzip -k"},
});

// The converters replace their output without asking.
std::string free_name(const fs::path& path, const char* extension) {
  std::error_code ignored;
  fs::path name = fs::path(path).replace_extension(extension);
  for (int number = 2; fs::exists(name, ignored); ++number) {
    name = fs::path(path).replace_extension() += fmt::format("-{}{}", number, extension).c_str();
  }
  return shell_word(name);
}

}  // namespace

std::string geojson_command(const fs::path& path) {
  // GeoJSON can name a system only by a code, so degrees are the safe choice for a file with one.
  const std::string extension = extension_of(path);
  std::error_code ignored;
  const bool shapefile = extension == ".shp" || extension == ".shx" || extension == ".dbf";
  const bool has_system = shapefile
                              ? fs::exists(fs::path(path).replace_extension(".prj"), ignored) ||
                                    fs::exists(fs::path(path).replace_extension(".PRJ"), ignored)
                              : extension != ".dxf" && !extension.ends_with("json");
  return fmt::format("ogr2ogr{} {} {}", has_system ? " -t_srs EPSG:4326" : "",
                     free_name(path, ".geojson"), shell_word(path));
}

void refuse_foreign_format(const fs::path& path) {
  const std::string extension = extension_of(path) + ' ';
  std::error_code ignored;
  for (const char* data : {".bil", ".bip", ".bsq", ".flt", ".img"}) {  // A grid's header is a .hdr.
    if (const fs::path grid = fs::path(path).replace_extension(data);
        extension == ".hdr " && fs::exists(grid, ignored)) {
      refuse_foreign_format(grid);
    }
  }
  const auto format =
      std::find_if(kForeignFormats.begin(), kForeignFormats.end(), [&](const ForeignFormat& one) {
        return extension.size() > 1 && one.extensions.find(extension) != std::string_view::npos;
      });
  if (format == kForeignFormats.end()) {
    return;
  }
  const bool imports = format->fix == kToGlb && extension != ".blend ";
  const std::string detail =
      (imports ? "bpy.ops.wm.read_homefile(use_empty=True); " : "") + std::string(format->detail);
  throw Error(ErrorKind::input, path_text(path),
              fmt::format("it is {}, which Strew does not read", format->name),
              fmt::format(fmt::runtime(format->fix), fmt::arg("in", shell_word(path)),
                          fmt::arg("tif", free_name(path, ".tif")),
                          fmt::arg("png", free_name(path, ".png")),
                          fmt::arg("glb", free_name(path, ".glb")),
                          fmt::arg("ogr2ogr", geojson_command(path)), fmt::arg("detail", detail)));
}

}  // namespace strew
