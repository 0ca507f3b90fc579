// Every file that Strew reads and writes. Link strew::io.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/audit.hpp"
#include "strew/bake.hpp"
#include "strew/editor.hpp"
#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/layout.hpp"
#include "strew/model.hpp"
#include "strew/recipe.hpp"
#include "strew/scatter.hpp"
#include "strew/terrain.hpp"

namespace strew {

// Recipes as JSON, and the files that they name. docs/recipe.md lists every key.

struct LoadOptions {
  /// Lets a model use buffers and textures from outside its own folder, which outputs then hold.
  bool allow_outside_files = false;
};

/// Reads and checks a recipe, then loads its heightmap, masks and models. A fault in the recipe is
/// a usage error; a file that cannot be read is an input error that names the key that led to it.
Recipe load_recipe(const std::filesystem::path& path, const LoadOptions& options,
                   Warnings& warnings);

/// The same from text, whose paths are relative to `folder`.
Recipe load_recipe_text(std::string_view text, const std::filesystem::path& folder,
                        const LoadOptions& options, Warnings& warnings);

/// The first half of load_recipe, which opens only the recipe and its biomes.
Recipe read_recipe(const std::filesystem::path& path);

/// The name of the edit log beside a recipe that names none.
std::string default_edit_log(const std::filesystem::path& recipe);

/// The same as read_recipe from UTF-8 text. `name` is what messages call it, and its
/// biomes' files are relative to `folder`.
Recipe parse_recipe(std::string_view text, const std::string& name = "recipe",
                    const std::filesystem::path& folder = {});

/// Sets and checks one key of a terrain, such as "size" to "[512, 512]". Errors name `place`.
void set_terrain_key(Terrain& terrain, std::string_view key, std::string_view json,
                     const std::string& place);

/// The second half of load_recipe. It loads each file once, and only for heights, weights and
/// models that are still null, so those that were handed in from memory need no file.
void load_recipe_files(Recipe& recipe, const std::filesystem::path& folder,
                       const LoadOptions& options, Warnings& warnings);

/// Throws a usage error at `place` for a name that no layer has. It suits a check before any work.
void check_layer_names(const Recipe& recipe, const std::vector<std::string>& names,
                       const std::string& place);

/// Every file that loading the recipe reads, each once: tiles, sidecars and textures too.
std::vector<std::filesystem::path> recipe_files(const Recipe& recipe,
                                                const std::filesystem::path& folder);

/// Canonical JSON on one line: the same settings give the same text, however they were written.
/// Keys that are unset are left out, so keys that a later Strew adds do not change it.
std::string recipe_json(const Recipe& recipe);
std::string recipe_json(const Terrain& terrain);
std::string recipe_json(const Mask& mask);
std::string recipe_json(const Shape& shape);
std::string recipe_json(const Layer& layer);

/// The JSON Schema, with which editors complete and check recipes.
std::string recipe_schema();

/// Every key with its type, default and meaning, as Markdown.
std::string recipe_reference();

struct StarterOptions {
  std::filesystem::path folder;  ///< Where the recipe is to lie; the current folder when empty.
  std::string schema;            ///< The file of recipe_schema() to link for editors, if any.
  std::string edits;             ///< The edit log to name, if any.
};

struct Starter {
  std::string text;  ///< A commented recipe.
  Terrain terrain;   ///< As `text` describes it, with its heights loaded.
  Warnings guesses;  ///< The settings that neither the caller nor the file gave.
};

/// Trees, bushes, rocks and grass that suit a heightmap's size, heights and slopes. `terrain` holds
/// the settings that are known, and names its file from the current folder.
Starter starter_recipe(Terrain terrain, const StarterOptions& options, Warnings& warnings);

// Heightmaps, masks and pictures in files. docs/terrain.md lists the formats and the limits.

/// Reads `terrain.file`, whose paths are relative to `folder`, into `terrain.heights`. Fills in
/// whatever is unset that the file, a sidecar or a preset knows: spacing, height range,
/// triangulation, georeference, and the origin if it is zero. Where the right reading would be a
/// guess, it throws a usage error that names the key which settles it.
void load_terrain(Terrain& terrain, const std::filesystem::path& folder, Warnings& warnings);

/// Reads `mask.file` into `mask.weights`, for a loaded `terrain`. A map is resampled to where it
/// lies on it, and a picture turns with its preset. Throws as load_terrain does.
void load_mask(Mask& mask, const Terrain& terrain, const std::filesystem::path& folder,
               Warnings& warnings);

/// For a picture that belongs to no terrain, such as a brush's stamp. It only warns of doubts.
void load_mask(Mask& mask, const std::filesystem::path& folder, Warnings& warnings);

struct RasterChannel {
  std::string name;
  std::optional<Range> range;  ///< As stored, without holes; absent if there is nothing else.
};

struct RasterInfo {
  std::string format;  ///< Such as "PNG" or "GeoTIFF".
  int columns = 0, rows = 0;
  SampleType sample_type = SampleType::u8;
  std::vector<RasterChannel> channels;
  bool has_palette = false;  ///< The one channel holds indices.
  /// The range of the values that a terrain would take from it: as stored, without holes.
  std::optional<Range> range;
  std::uint64_t holes = 0;  ///< Samples.
  double full_scale = 1;    ///< See Raster::Traits.
  /// The heights in metres at a stored 0 and at full scale. Absent if a recipe has to say.
  std::optional<Range> height_range;
  std::optional<Range> heights;            ///< `range` in metres, where both are known.
  std::optional<MapPoint> sample_spacing;  ///< Metres.
  std::optional<Georeference> georeference;
  /// The encoding that its colours seem to have, if none was given.
  std::optional<HeightEncoding> likely_encoding;
  std::string crs_name;                ///< Short, where the georeference has WKT.
  std::vector<std::string> decisions;  ///< What was worked out: units, scale, overlap.
};

/// Reads every sample of a heightmap or a mask. Warns of whatever looks wrong in it.
RasterInfo inspect_raster(const HeightmapFile& file, const std::filesystem::path& folder,
                          Warnings& warnings);

/// Whether its extension, or else its first bytes, are those of a raster format.
bool is_raster_file(const std::filesystem::path& path);

/// As recipes spell it: "u16".
std::string_view name_of(SampleType type);

/// A picture as stored, with no gamma applied. A palette is expanded.
Image read_image(const std::filesystem::path& path);

struct ImageOptions {
  /// u8 or u16 for PNG; f16 or f32 for EXR. When absent, u8 and f32. Integers are clamped and
  /// rounded; a value that a half can hold keeps its exact bits.
  std::optional<SampleType> sample_type;
  /// Marks a PNG as colour in sRGB, and not as linear data. It changes no value.
  bool srgb = false;
  std::string software;  ///< Stored as the program that made the file, unless it is empty.
};

/// Writes a PNG or an EXR, by the extension.
void write_image(const std::filesystem::path& path, const Image& image,
                 const ImageOptions& options = {});

// Models in and out of glTF files.

struct ModelOptions {
  /// Takes only these nodes and their children, without the first's horizontal offset.
  NodeNames node;
  /// Lets the model refer to buffers and textures outside its own folder.
  bool allow_outside_files = false;
  /// For a piece of a level, not a plant: it may have many parts, and a node keeps its offset.
  bool in_place = false;
};

/// Reads the default scene of a .gltf or .glb file, as it stands at rest.
SharedModel load_model(const std::filesystem::path& path, const ModelOptions& options,
                       Warnings& warnings);

/// The file at `path`, and the buffers and textures that it names, whether or not they are there.
std::vector<std::filesystem::path> model_files(const std::filesystem::path& path);

/// Writes a .glb, or a .gltf with a .bin beside it, with the model's materials and textures.
void write_model(const std::filesystem::path& path, const Model& model);

// Bakes wind data and rigs into glTF files, and reports what a model costs to draw.

struct PlantFileOptions {
  bake::PlantOptions plant;
  /// The file of the plant's finest level of detail, whose parts and values this one takes.
  std::filesystem::path finest;
  /// Lets the model refer to buffers and textures outside its own folder.
  bool allow_outside_files = false;
};

struct WindFileOptions {
  bake::WindLayout layout;
  /// Keep pivots in the whole model's space, for importers that flatten nodes. Otherwise they are
  /// in the space of the positions beside them.
  bool pivots_in_model_space = false;
  double unit_scale = 1;  ///< For the Pivot Painter textures.
};

/// What was baked. The model has the file's own vertices, in order, in the scene's space.
struct BakedPlant {
  Model model;
  bake::Plant plant;
  bake::Rig rig;                             ///< Empty after bake_wind_file.
  std::vector<std::filesystem::path> files;  ///< That were written: the model first.
};

/// Copies `input` to a .glb or a .gltf with the wind attributes added. Pivot Painter's textures go
/// beside it, as NAME_pivots.exr and NAME_axes.png.
BakedPlant bake_wind_file(const std::filesystem::path& input, const std::filesystem::path& output,
                          const PlantFileOptions& options, const WindFileOptions& wind,
                          Warnings& warnings);

/// Copies `input` with a skin added. Each joint's `extras` hold its body and its spring.
BakedPlant bake_rig_file(const std::filesystem::path& input, const std::filesystem::path& output,
                         const PlantFileOptions& options, const bake::RigOptions& rig,
                         Warnings& warnings);

namespace bake {
/// Side and top views of the parts, their levels and each channel, as sRGB.
Image preview_plant(const Model& model, const Plant& plant, int panel_size = 384);
}  // namespace bake

struct MaterialCost {
  std::string name;
  AlphaMode alpha_mode = AlphaMode::opaque;
  bool double_sided = false;
  std::size_t triangles = 0;
  double area = 0;
  /// Of its area, the share that is drawn and leaves no trace. Absent if it is opaque, or if its
  /// texture cannot be read.
  std::optional<double> transparent_share;
};

struct NodeCost {
  std::string name;
  std::size_t triangles = 0, draw_calls = 0;
};

/// Of the default scene.
struct ModelCost {
  Bounds bounds;
  std::size_t vertices = 0, triangles = 0, draw_calls = 0;
  std::vector<NodeCost> nodes;  ///< Those with a mesh.
  std::vector<MaterialCost> materials;
  std::optional<double> transparent_share;  ///< Over all the masked and blended area.
  bool has_wind = false, skinned = false;
  std::vector<Decision> decisions;  ///< What a recipe with no keys would make of it.
};

ModelCost inspect_model(const std::filesystem::path& path, bool allow_outside_files,
                        Warnings& warnings);

// Layouts as files. The extension picks the format; docs/formats.md describes each.

struct WriteOptions {
  bool ids = false;    ///< Adds each instance's id, in formats that do not always hold it.
  bool nodes = false;  ///< glTF: a plain node an instance, for readers that lack instancing.
  std::optional<Terrain> terrain;  ///< Adds the ground as a mesh, in formats that hold scenes.
  /// A PNG or a JPEG to colour that ground, stretched over the whole terrain as a mask is.
  std::filesystem::path terrain_image;
  std::map<std::string, Surface> surfaces;  ///< Added likewise, with their models loaded.
  Space space = Space::gltf;  ///< Of a CSV. Every other format has a space of its own.
  /// glTF: EXT_meshopt_compression. Positions and ids stay exact; see docs/gltf.md for the rest.
  bool compress = false;
};

/// Whether the extension is that of a layout format.
bool is_layout_path(const std::filesystem::path& path);

/// Tells a layout from a model: a glTF file counts if it has instancing or Strew wrote it as one.
bool holds_layout(const std::filesystem::path& path);

/// Throws a usage error for an unknown extension, or for an option that the format cannot honour.
/// It touches no file, so it suits a check before any work.
void check_layout_output(const std::filesystem::path& path, const WriteOptions& options = {});

/// A sink that streams to `path`. The file takes its name in Sink::finish; until then, and if that
/// never comes, an earlier file is untouched.
std::unique_ptr<Sink> open_layout(const std::filesystem::path& path,
                                  const WriteOptions& options = {});

/// Writes a .glb or .gltf with each asset once at the origin, as a world's assets.glb has them.
/// The engine importers look for the models of NAME.strew in NAME.assets.glb.
void write_assets(const std::filesystem::path& path, const LayoutInfo& info);

/// A sink that writes what stands in a walker's way, for a navigation mesh: the solid instances as
/// prisms in an .obj, or as upright cylinders in a .csv. See docs/far-field.md.
std::unique_ptr<Sink> open_obstacles(const std::filesystem::path& path, double agent_height = 2,
                                     Space space = Space::gltf);

/// Reads a whole layout. A damaged file is an input error, never a partial result.
Layout read_layout(const std::filesystem::path& path, Warnings& warnings);

// The edit log as JSON Lines. docs/formats.md specifies the format.

/// The log that the recipe names, or else the one beside its file, whether or not it exists. Empty
/// for a recipe from text that names none. `folder` is the recipe's, here and below.
std::filesystem::path edit_log_path(const Recipe& recipe, const std::filesystem::path& folder);

/// Reads that log and its stamps into `recipe.edit_log`, unless it is already set, and the models
/// that the log needs and the recipe has lost. load_recipe_files calls it. A missing log is an
/// input error if the recipe names it, a damaged line is one that gives its number, and so
/// is a log of its layers that was left behind: one beside it that no recipe reads.
void load_edits(Recipe& recipe, const std::filesystem::path& folder, const LoadOptions& options,
                Warnings& warnings);

/// Loads one more model, as for an asset of the recipe, whose terrain must be loaded.
void load_asset(Asset& asset, const Recipe& recipe, const std::filesystem::path& folder,
                const LoadOptions& options, Warnings& warnings);

/// One line of a log, without its end. Throws if a stamp has no file.
std::string edit_json(const Edit& edit);

/// Sets one key of a reapplied stroke, such as "scale" to "[2, 3]". Errors name `place`.
void set_reapplied_key(Reapplied& settings, std::string_view key, std::string_view json,
                       const std::string& place);

/// Renames a layer or an asset in a recipe's file and in its log, and moves nothing. Comments and
/// layout are kept. If an asset's `to` is a model's file, the asset takes that and keeps its name.
/// If the file has the new name already, the rest is done. An asset is renamed in `rename.layers`,
/// or when that is empty in all that have it. Returns a clause for each thing that it did.
std::vector<std::string> rename_in_recipe(const std::filesystem::path& recipe, const Rename& rename,
                                          const LoadOptions& options, bool dry_run = false,
                                          const Control& control = {});

/// Takes back what rename_in_recipe did to the recipe's file, if it still has the new name.
void undo_rename_in_recipe(const std::filesystem::path& recipe, const Rename& rename);

/// Sets a log aside under a name that nothing reads, which it returns.
std::filesystem::path drop_log(const std::filesystem::path& log);

struct ListedId {
  std::uint64_t id = 0;
  std::string layer;  ///< Empty if the list does not say.
};

/// Ids between spaces, commas or line ends, in any encoding. A tab and a layer's name may follow
/// the last on a line, as `strew select` prints them. `name` is what messages call the text.
std::vector<ListedId> parse_ids(std::string_view text, const std::string& name);

/// The sole right to make one change to a recipe's log; others wait for it, in any process. Take it
/// before load_edits, so that the edit is made on the world that it will be appended to. The file
/// is replaced in one step, so a kill leaves it whole.
class EditLogFile {
 public:
  /// `recipe` is as read_recipe gives it.
  EditLogFile(const Recipe& recipe, const std::filesystem::path& folder);
  EditLogFile(const EditLogFile&) = delete;
  EditLogFile& operator=(const EditLogFile&) = delete;
  ~EditLogFile();

  /// The number of the line that remove_last would take; 0 if there is none.
  [[nodiscard]] std::size_t last_line() const;

  /// Each of these gives up the right, so only one may be called, once.
  void append(const Edit& edit);
  void remove_last();
  /// Takes away the last `count` edits and appends `edits`, all or nothing.
  void replace_last(std::size_t count, const std::vector<Edit>& edits);
  /// Puts the lines of another log before its own, and removes that file.
  void take_in(const std::filesystem::path& other);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The trails file, which docs/trails.md describes, and the file that says where a field lies.

struct Trails {
  /// A window that the file does not place is centred on the trails, and by default holds them.
  bake::TrailView view;
  std::vector<bake::Actor> actors;  ///< Each with its whole path.
  Range times;                      ///< From the first waypoint until the last brush has faded.
  std::vector<std::filesystem::path> files;  ///< All that were read: painted brushes too.
};

/// A file that cannot be read is an input error, and one that says something wrong a usage error.
Trails load_trails(const std::filesystem::path& path);

/// Throws if the view follows an actor, or draws a tag, that the trails do not have.
void check_names(const Trails& trails);

/// One field in an image file.
struct FieldFrame {
  std::filesystem::path image;
  std::optional<double> time;
  Region window;  ///< As bake::field_in gives it.
};

/// Where baked fields lie in the world.
struct FieldWindows {
  Space space = Space::gltf;
  int columns = 0, rows = 0;  ///< Texels of each frame.
  /// Frames across and down one image, in reading order.
  int flipbook_columns = 1, flipbook_rows = 1;
  std::vector<FieldFrame> frames;
};

/// As the JSON of a window file.
std::string windows_json(const FieldWindows& windows);

/// Where an image's window file goes: "trails.png" has "trails.window.json".
std::filesystem::path window_path(const std::filesystem::path& image);

// A world is a folder with a layout file for each square cell of the map, the assets once, and a
// manifest. docs/worlds.md describes the files.

struct WorldFile {
  std::string name;  ///< Relative to the world's folder, which it never leaves.
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;  ///< XXH64.
};

struct WorldCell {
  std::int64_t x = 0, z = 0;  ///< Its lowest corner, in cells from world zero.
  Point min, max;             ///< Hold the whole meshes, so they can pass the cell's edges.
  std::uint64_t instances = 0, clusters = 0;
  std::vector<std::uint64_t> layers;  ///< The instances of each of World::info's layers.
  std::vector<WorldFile> files;       ///< The layout, then any file that goes with it.
};

/// One of `count` shares of a world's cells.
struct Shard {
  int index = 0, count = 1;
  friend bool operator==(const Shard&, const Shard&) = default;
};

/// What a manifest says.
struct World {
  std::filesystem::path folder;
  int cell_size = 256;            ///< Metres.
  std::string format;             ///< The cells' extension, without its dot.
  LayoutInfo info;                ///< Its models are null until load_world_models.
  std::vector<WorldFile> assets;  ///< assets.glb, then every other file that is no one cell's.
  std::vector<WorldCell> cells;   ///< Those that have instances, by z and then x.
  std::optional<Shard> shard;     ///< Set if the folder holds only a share.
  std::uint64_t inputs = 0;       ///< In a shard, a hash of all that the world is made from.
  /// The seed that it was built with, and the recipe's own then. Release 1.0 recorded neither.
  std::optional<std::uint64_t> seed, recipe_seed;
  std::string edit_log;          ///< As its recipe named it; empty if it was built with no edits.
  std::uint64_t first_edit = 0;  ///< A hash, by which that log is known under another name.
  /// A hash of the log's hand edits and locks, if its seed is not the recipe's. Else 0.
  std::uint64_t hand_edits = 0;
  bool compressed = false;  ///< Its glTF files are, as by WriteOptions::compress.
  bool bare_cells = false;  ///< Its glTF cells draw boxes, and leave the models to assets.glb.
};

/// Whether `path` is a folder that a build has written to, or the manifest in one.
bool is_world(const std::filesystem::path& path);

/// Reads the manifest alone. An unfinished or damaged one is an input error.
World read_world(const std::filesystem::path& path);

/// Gives each asset of `world.info` its model.
void load_world_models(World& world, Warnings& warnings);

/// Throws an input error unless the file is as the manifest says.
void verify_world_file(const World& world, const WorldFile& file);

/// Verifies and reads a cell. Its layers, assets and attributes are numbered as in `world.info`.
Instances read_cell(const World& world, const WorldCell& cell, Warnings& warnings);

/// Hands a world to a sink, with one cell in memory at a time.
void replay(const World& world, Sink& sink, Warnings& warnings);

/// As `check` of a layout, with a few cells in memory at a time. It loads the world's models.
CheckReport check(const Scene& scene, const World& world, const CheckOptions& options = {});

/// Where and when a scene's files were loaded.
struct LoadedFiles {
  std::filesystem::path folder;                 ///< The one that the recipe's paths start from.
  std::chrono::system_clock::time_point since;  ///< No later than the start of loading.
};

struct BuildOptions {
  /// Metres. Without one, that of the world in the folder, or 256.
  std::optional<int> cell_size;
  /// The extension of a layout format, without its dot. Without one, the world's, or "glb".
  std::optional<std::string> format;
  std::optional<Shard> shard;
  /// Promises that every raster is as load_recipe made it from its file, so that one whose files
  /// have not changed since the last build need not be read.
  std::optional<LoadedFiles> files;
  bool ignore_cache = false;  ///< Reads every input and computes every cell.
  Control control;
  bool drop_edits = false;  ///< Goes on though the world was built with a log that is not read now.
  std::optional<bool> compress;    ///< As in WriteOptions. Without one, as the world is, or not.
  std::optional<bool> bare_cells;  ///< As in World. Without one, it changes with `compress`.
};

struct BuildReport {
  World world;
  std::size_t cells_covered = 0;                     ///< Empty ones too.
  std::size_t cells_computed = 0;                    ///< Those in which anything was placed afresh.
  std::size_t files_written = 0, files_removed = 0;  ///< The manifest aside.
  Warnings warnings;
};

/// Throws a usage error for options that no build could honour. It touches no file.
void check_build_options(const BuildOptions& options);

/// The seed that a build of `recipe` into `folder` has: the recipe's, unless the world there was
/// built with another in its place and the recipe's has not changed since.
std::uint64_t seed_for_world(const Recipe& recipe, const std::filesystem::path& folder);

/// Brings `folder` to what a clean build would give, and leaves out layers marked `runtime`. It
/// waits for any other build into that folder. If it throws while computing, the earlier world is
/// untouched. A scene with another seed than seed_for_world is made again with that one.
BuildReport build_world(const Scene& scene, const std::filesystem::path& folder,
                        const BuildOptions& options = {});

/// Joins every shard of a world into the folder that one build would give.
BuildReport merge_shards(const std::vector<std::filesystem::path>& shards,
                         const std::filesystem::path& folder, const Control& control = {},
                         bool drop_edits = false);

// Compares two layouts or worlds, instance by instance. See docs/worlds.md.

enum class Change {
  added,
  removed,
  moved,   ///< Its position differs, whatever else does.
  changed  ///< Its asset, rotation, scale or an attribute differs.
};

struct ChangeCounts {
  std::uint64_t added = 0, removed = 0, moved = 0, changed = 0;

  [[nodiscard]] std::uint64_t total() const { return added + removed + moved + changed; }
  friend bool operator==(const ChangeCounts&, const ChangeCounts&) = default;
};

struct LayerDiff {
  std::string name;
  ChangeCounts counts;
  std::uint64_t unchanged = 0;
};

/// An instance counts where it is now or, if it was removed, where it was.
struct CellDiff {
  std::int64_t x = 0, z = 0;
  ChangeCounts counts;
  std::vector<ChangeCounts> layers;  ///< One for each of Diff::layers.
};

struct InstanceDiff {
  Change change = Change::added;
  std::uint32_t layer = 0;          ///< An index into Diff::layers.
  std::optional<std::uint64_t> id;  ///< Absent with DiffOptions::by_place.
  std::optional<Point> before, after;
};

struct DiffOptions {
  std::optional<int> cell_size;  ///< Metres; when absent, that of a world that is compared, or 256.
  bool by_place = false;  ///< Matches instances by their x and z, for files that have no ids.
  std::size_t list = 0;   ///< The most entries of Diff::instances.
  std::optional<int> picture_width;      ///< Draws Diff::picture, this many pixels wide.
  std::optional<Region> picture_region;  ///< All that either side covers when absent.
  Control control;
};

struct Diff {
  int cell_size = 0;
  ChangeCounts counts;
  std::uint64_t unchanged = 0;
  std::vector<LayerDiff> layers;  ///< The first side's, then those that only the second has.
  std::vector<CellDiff> cells;    ///< Those with a difference, by z and then x.
  std::vector<InstanceDiff> instances;
  Image picture;  ///< RGB in sRGB: a map with a legend under it.
  Warnings warnings;
};

/// Each path is a layout file or a world's folder. Two worlds with cells of one size are compared
/// cell by cell, in memory that grows only with the instances added and removed.
Diff diff(const std::filesystem::path& before, const std::filesystem::path& after,
          const DiffOptions& options = {});

// A map of a scene from above: shaded relief, instances by layer, a legend and a scale bar.

/// Values to show as a wash of colour under the instances, such as a layer's density.
struct PreviewOverlay {
  Image image;        ///< Its first channel is shown; 0 and NaN are clear.
  Region region;      ///< Its first and last samples lie on these edges, as a mask's do.
  double full = 1;    ///< The value that gets the strongest colour.
  std::string label;  ///< For the legend, which adds "0 to FULL".
};

inline constexpr int kLeastPreviewWidth = 256;
inline constexpr int kMostPreviewWidth = 8192;

/// How instances are coloured: as their models are, or to tell layers or assets apart.
enum class PreviewColors { natural, layer, asset };

struct PreviewOptions {
  ScatterOptions scatter;  ///< The region and the layers to show.
  /// Pixels. When absent, the map's longer side has 1,280.
  std::optional<int> width;
  std::optional<PreviewOverlay> overlay;
  PreviewColors colors = PreviewColors::natural;
  Space space = Space::gltf;  ///< Of the coordinates along its edges.
};

struct Preview {
  Image image;  ///< RGB in sRGB. The legend is under the map.
  /// Where the map is in the image. It covers `report.region`, with +X right and +Z down.
  Window map;
  Report report;
};

/// Scatters the scene and draws it, in memory that does not grow with the number of instances.
Preview draw_preview(const Scene& scene, const PreviewOptions& options = {});

// A web page that shows a layout in wind. See docs/viewer.md.

struct ViewerOptions {
  std::string title;
  std::optional<Terrain> terrain;  ///< When absent, the ground is guessed from the instances.
  /// A PNG or JPEG stretched over the whole terrain; when empty, it is coloured by slope.
  std::filesystem::path terrain_image;
  /// Layers that get no wind. Nor do assets named like rocks or logs, unless they have it baked.
  std::vector<std::string> still_layers;
  /// With their models loaded. If there are any, a guessed ground is walked on but not drawn.
  std::map<std::string, Surface> surfaces;
};

struct ViewerPage {
  std::filesystem::path folder;
  std::vector<std::string> files;  ///< Relative to the folder, with slashes.
  std::uint64_t instances = 0;
};

/// Writes index.html and the folder strew-view into `folder`, in the place of an earlier page.
/// `source` streams the layout to the sink that it is given, as scatter and replay do. If it
/// throws, an earlier page is untouched.
ViewerPage write_viewer(const std::filesystem::path& folder,
                        const std::function<void(Sink&)>& source, const ViewerOptions& options,
                        Warnings& warnings);

}  // namespace strew
