#include "io/file/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "strew/error.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;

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
    {".zip ", "a ZIP archive", kUnpack, "unzip -n"},
    {".7z ", "a 7-Zip archive", kUnpack, "7z x"},
    {".tar .tgz ", "a tar archive", kUnpack, "tar -xkf"},
    {".gz ", "a gzip archive", kUnpack, "gunzip -k"},
});

// One word of a command line, which no shell expands and no program takes for an option.
std::string shell_word(const fs::path& path) {
  const std::string text = (path_text(path).starts_with('-') ? "./" : "") + path_text(path);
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

// The converters replace their output without asking.
std::string free_name(const fs::path& path, const char* extension) {
  std::error_code ignored;
  fs::path name = fs::path(path).replace_extension(extension);
  for (int number = 2; fs::exists(name, ignored); ++number) {
    name = fs::path(path).replace_extension() += fmt::format("-{}{}", number, extension);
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
