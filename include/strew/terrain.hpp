// Grids of samples, and the terrains and masks made of them. Column is +X and row is +Z, so a top
// view looks like the image.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <map>
#include "strew/geometry.hpp"

namespace strew {

/// A rectangle of samples.
struct Window {
  int column = 0, row = 0, columns = 0, rows = 0;
};

/// One channel of heights or weights, read by window so that it need not be in memory.
/// A raster never changes, and many threads read it at once.
class Raster {
 public:
  struct Traits {
    int columns = 0, rows = 0;
    /// The stored value that means "all": the type's maximum for integer images, 1 for floats.
    float full_scale = 1;
    /// Stored values are heights as they stand, so a terrain needs no `height_range`.
    bool holds_metres = false;
    /// False promises that no sample is NaN, which spares the search for holes.
    bool may_have_holes = false;
  };

  explicit Raster(const Traits& traits) : traits_(traits) {}
  Raster(const Raster&) = delete;
  Raster& operator=(const Raster&) = delete;
  virtual ~Raster() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] int columns() const { return traits_.columns; }
  [[nodiscard]] int rows() const { return traits_.rows; }

  /// Writes the stored values of `window`, which lies inside the raster, row after row.
  /// A hole is NaN; no value is infinite. Windows as small as 2 by 2 must be cheap.
  virtual void read(const Window& window, float* values) const = 0;

 private:
  Traits traits_;
};

using SharedRaster = std::shared_ptr<const Raster>;

/// A raster over the caller's samples, row after row, without a copy. They must outlive it;
/// `owner`, if given, is kept alive for that purpose. Floats that are not finite are holes.
SharedRaster view_raster(std::span<const std::uint8_t> samples, int columns, int rows,
                         std::shared_ptr<const void> owner = {});
SharedRaster view_raster(std::span<const std::uint16_t> samples, int columns, int rows,
                         std::shared_ptr<const void> owner = {});
SharedRaster view_raster(std::span<const float> samples, int columns, int rows,
                         std::shared_ptr<const void> owner = {});

/// A raster that owns its samples.
template <class Sample>
SharedRaster make_raster(std::vector<Sample> samples, int columns, int rows) {
  auto owner = std::make_shared<const std::vector<Sample>>(std::move(samples));
  return view_raster(std::span<const Sample>(*owner), columns, rows, owner);
}

/// A picture or a data texture in memory: top row first, channels interleaved, 1 is full scale.
struct Image {
  int columns = 0, rows = 0;
  int channels = 0;  ///< 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA.
  std::vector<float> values;
};

// The ground that instances stand on, and the masks stretched over it.

// What a recipe says of the files that hold its heights and masks.

enum class SampleType { u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64 };

enum class ByteOrder { little, big };

/// How files named like "hills_x0_y0.png" join.
enum class Tiling {
  single,       ///< The named file stands alone.
  shared_edge,  ///< Neighbours repeat a row or a column.
  abutting      ///< They do not.
};

/// What a file may not say of its own samples. Whatever is absent is read from it, or inferred.
struct RasterStorage {
  std::optional<std::array<int, 2>> resolution;  ///< Columns and rows of a raw file.
  std::optional<SampleType> sample_type;         ///< Of a raw file.
  std::optional<ByteOrder> byte_order;           ///< Of a raw file; little when absent.
  std::optional<double> no_data;                 ///< A stored value that marks a hole.
  std::optional<Tiling> tiles;
  bool flip_rows = false;           ///< The file's last row comes first.
  std::optional<int> tile_overlap;  ///< The rows and columns that neighbouring tiles repeat.
  std::string crs;  ///< A coordinate system in the place of the file's: "EPSG:32632", or WKT.
};

struct MaskFile {
  std::string path;  ///< UTF-8, relative to the recipe. A name with * or ? stands for tiles.
  /// "r", "g", "b", "a", a band's number from "1" or an EXR channel's name. Needed where the
  /// channels differ.
  std::string channel;
  /// Stored values or palette indices that weigh 1; any other weighs 0.
  std::vector<int> classes;
  /// The stored values that weigh 0 and 1, where they are not 0 and full scale.
  std::optional<Range> value_range;
  RasterStorage storage;
  bool stretch = false;  ///< Fits it to the terrain, wherever its georeference says that it lies.
};

/// A mask, stretched over the terrain, that cuts holes in it.
struct HoleMask {
  MaskFile file;
  bool invert = false;
  /// After inverting, a weight at or above this is a hole: 1/2 when absent, 2/3 for Unreal.
  std::optional<double> threshold;
};

/// Heights packed into the three colours of a map tile.
enum class HeightEncoding { terrain_rgb, terrarium };

/// Heights cannot be in degrees.
enum class Unit { metres, feet, us_survey_feet, degrees };

/// The transform of an Unreal landscape actor, in Unreal's axes.
struct UnrealLandscape {
  Point scale{100, 100, 100};
  Point location;  ///< Centimetres.
};

/// A Unity terrain, in Unity's axes.
struct UnityTerrain {
  Point size{1000, 600, 1000};  ///< Width, height and length.
  Point position;
  bool flip_vertically = false;  ///< As in the Import Raw dialog.
};

/// The settings of the importer of Godot's Terrain3D.
struct Terrain3dImport {
  double vertex_spacing = 1;
  MapPoint import_position;  ///< In metres. The first sample goes to the corner of its region.
  double import_scale = 1;
  double height_offset = 0;
  Range r16_range{0, 1};
  int region_size = 256;  ///< In samples.
};

struct HeightmapFile {
  /// UTF-8, relative to the recipe. Tiles go one to a line, or as a name with * or ?.
  std::string path;
  std::string channel;  ///< As for a mask; the first when empty.
  RasterStorage storage;
  std::optional<HeightEncoding> encoding;
  std::optional<Unit> map_units;     ///< Of the file's own cell size.
  std::optional<Unit> height_units;  ///< Of the file's own heights.
  std::optional<int> zoom;           ///< Of a Web Mercator tile; with `latitude`, sets the spacing.
  std::optional<double> latitude;    ///< Degrees north, where the file does not say.
  int smooth = 0;                    ///< The radius, in samples, over which heights are averaged.
  std::optional<HoleMask> holes;
  /// At most one engine's preset. It fills in what the terrain leaves unset.
  std::optional<UnrealLandscape> unreal;
  std::optional<UnityTerrain> unity;
  std::optional<Terrain3dImport> terrain3d;
};

/// Where a terrain lies on the Earth.
struct Georeference {
  std::string crs;                       ///< "EPSG:32632", or WKT; empty when the file names none.
  double east = 0, north = 0;            ///< The first sample, in the system's own units.
  double east_step = 0, north_step = 0;  ///< From one column, and one row, to the next.
  double east_per_row = 0, north_per_column = 0;  ///< Not 0 in a rotated grid.
  friend bool operator==(const Georeference&, const Georeference&) = default;
};

// The ground itself.

/// How a quad of four samples is filled.
enum class Triangulation {
  main,     ///< Split from (column, row) to (column + 1, row + 1).
  anti,     ///< Split from (column + 1, row) to (column, row + 1).
  checker,  ///< `main` where column + row is even, else `anti`.
  bilinear  ///< Not split.
};

struct Terrain {
  SharedRaster heights;  ///< Samples are vertices: N samples span N - 1 quads.
  /// Metres from the first sample to the last. Give this or `sample_spacing`.
  std::optional<MapPoint> size;
  std::optional<MapPoint> sample_spacing;  ///< Metres; 1 when neither is given.
  /// The heights at a stored 0 and at the raster's full scale.
  std::optional<Range> height_range;
  Point origin;                                ///< Where the first sample's zero height lies.
  std::optional<Triangulation> triangulation;  ///< `main` when absent.
  std::optional<Georeference> georeference;    ///< Places masks and shapes, and goes into layouts.
  HeightmapFile file;  ///< Where strew::io finds `heights`; scattering ignores it.
  /// Metres between the levels to which heights were rounded, or 0. Slopes are read through such
  /// steps. When absent: what strew::io finds in the file, or one level of an 8-bit raster.
  std::optional<double> height_step;
};

/// A terrain's settings, resolved: sample (column, row) with the stored value v lies at
/// origin + (column * spacing.x, v * height_scale, row * spacing.z).
struct TerrainFrame {
  Point origin;
  MapPoint spacing;
  double height_scale = 1;
  Triangulation triangulation = Triangulation::main;
  Region extent;
};

/// Throws if the terrain has no heights, or if its settings are missing or at odds.
TerrainFrame frame_of(const Terrain& terrain);

/// Weights from 0 to 1, stretched over the whole terrain and read bilinearly. Holes weigh 0.
struct Mask {
  SharedRaster weights;
  bool invert = false;
  /// After inverting, a weight at or above this becomes 1 and any other becomes 0.
  std::optional<double> threshold;
  MaskFile file;  ///< Where strew::io finds `weights`; scattering ignores it.
};

// Areas and lines of the map. See docs/shapes.md.

/// What the numbers in a GeoJSON file are.
enum class Coordinates {
  world,   ///< The recipe's own x and z.
  map,     ///< East and north in the system of the terrain's georeference.
  degrees  ///< Longitude and latitude.
};

/// What the polygons in a GeoJSON file stand for.
enum class Polygons {
  areas,    ///< The ground inside them.
  outlines  ///< Closed lines, such as ring roads.
};

/// Where strew::io finds a shape's parts.
struct ShapeFile {
  std::string path;  ///< GeoJSON; UTF-8, relative to the recipe.
  /// Takes the features in which each of these properties has one of its values.
  std::map<std::string, std::vector<std::string>> where;
  std::string width_property;              ///< The property that holds a line's width.
  std::optional<Coordinates> coordinates;  ///< Inferred when absent.
  std::string crs;                         ///< The file's coordinate system, if not what it says.
  std::optional<Polygons> polygons;        ///< By each one's OpenStreetMap tags when absent.
  bool optional = false;                   ///< It may have nothing on the terrain.
};

/// Exactly one of `circle`, `box`, `polygon`, `path` and `parts` (or their `file`) is set.
struct Shape {
  std::optional<MapPoint> circle;  ///< The centre.
  std::optional<double> radius;
  std::optional<Region> box;
  std::vector<MapPoint> polygon;  ///< In either direction; the first point need not be repeated.
  std::vector<std::vector<MapPoint>> holes;
  std::vector<MapPoint> path;
  std::optional<double> width;  ///< Of a path, whose ends are round; 0 when absent.
  bool closed = false;          ///< The path returns to its first point.
  bool smooth = false;          ///< A spline runs through the points.
  /// Shapes of the other kinds, which together are this one. Filled by strew::io or by the caller.
  std::shared_ptr<const std::vector<Shape>> parts;
  ShapeFile file;
  bool filler = false;  ///< A part that only fills the seams between others: no row runs along it.
};

}  // namespace strew
