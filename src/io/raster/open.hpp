// From a path to a stored image: telling the format, reading sidecars and joining tiles.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file/files.hpp"
#include "io/raster/stored.hpp"
#include "strew/io.hpp"

namespace strew::raster {

/// Decodes bytes whose format is told by content, or else by `extension`.
StoredImage decode(const FileBytes& file, const std::string& place, std::string_view extension,
                   const RasterStorage& storage, Findings& findings);

/// Whether to read the files that place a raster on a map and mark its holes.
enum class Sidecars { none, all };

StoredImage open_file(const std::filesystem::path& path, RasterStorage storage, Findings& findings,
                      Sidecars sidecars = Sidecars::all);

/// What a recipe names: one file, the set of tiles that it is the first of, or a list or a pattern.
StoredImage open_raster(const std::filesystem::path& folder, const std::string& written,
                        const RasterStorage& storage, Findings& findings);

/// The files that open_raster would join.
std::vector<std::filesystem::path> tiles_of(const std::filesystem::path& folder,
                                            const std::string& written,
                                            const RasterStorage& storage);

/// Whether its extension is that of a format which can be read.
bool has_raster_extension(const std::filesystem::path& path);

/// The files of the folder that holds `path`, in order. Empty if it cannot be listed.
std::vector<std::filesystem::path> files_beside(const std::filesystem::path& path);

struct CanopyMap {
  SharedRaster heights;              ///< Metres above the ground, in the file's own pixels.
  std::optional<Georeference> grid;  ///< Absent if it is stretched over the terrain like a mask.
};

/// `scale` is the metres in a stored unit, in the place of what the file says.
CanopyMap open_canopy(const MaskFile& file, std::optional<double> scale, const Terrain& terrain,
                      const std::filesystem::path& folder, Warnings& warnings);

struct GaeaDefinition {
  MapPoint sample_spacing;
  double height = 0;
};

/// The "*definition*.json" that Gaea writes for Unreal, if one of the image's size is beside it.
std::optional<GaeaDefinition> read_gaea_sidecar(const StoredImage& image, Findings& findings);

}  // namespace strew::raster

namespace strew {

/// The files that a recipe names in `written`, and those that would be read with them: other tiles,
/// and sidecars. It decodes no raster.
std::vector<std::filesystem::path> raster_files(const std::filesystem::path& folder,
                                                const std::string& written,
                                                const RasterStorage& storage);

}  // namespace strew

// From a file's place on a map, or an engine's settings, to metres.
namespace strew::raster {

/// The flips that put north at the top and east on the right, or that unmirror a rotated grid.
Flips flips_to_north(const StoredImage& image);

/// How an engine's preset turns its heightmap, and every picture that lines up with that file.
Flips preset_flips(const HeightmapFile& terrain);

/// Where the image lies once it is flipped.
std::optional<Georeference> georeference_of(const StoredImage& image, Flips flips);

/// Metres between samples, where the image or the settings tell.
std::optional<MapPoint> spacing_of(const StoredImage& image, const HeightmapFile& file,
                                   Findings& findings);

/// Metres in a unit of the stored heights, after the image's scale and offset.
double height_unit_of(const StoredImage& image, const HeightmapFile& file, Findings& findings);

/// `values`, which lie on `grid`, resampled so that they can be stretched over `terrain`, which has
/// heights and a georeference. Beyond their edge are holes. Throws if they miss it.
SharedRaster warped_onto(const Terrain& terrain, const SharedRaster& values,
                         const Georeference& grid, const std::string& place);

/// Fills in what `terrain` leaves unset from the preset of its file, if it has one.
void apply_preset(Terrain& terrain, const StoredImage& image);

/// The flips that put `image` right: its own, those that `storage` asks for, and the preset's.
Flips flips_for(const StoredImage& image, const RasterStorage& storage,
                const HeightmapFile& terrain);

}  // namespace strew::raster

// Pictures in memory, such as the textures of a model.
namespace strew {

/// read_image for bytes, whose format is told by content. Errors name `place`.
Image decode_image(Bytes bytes, const std::string& place);

/// The bytes that write_image would write to `path`.
std::vector<std::uint8_t> encode_image(const std::filesystem::path& path, const Image& image,
                                       const ImageOptions& options);

// Outputs that belong together, such as a texture and the file that says where it lies.

/// No earlier file is replaced until all the new ones are written, so a full disk cannot leave a
/// mix of the two. Without commit(), nothing is replaced. Throws ErrorKind::output.
class FileSet {
 public:
  FileSet() = default;
  FileSet(FileSet&&) = delete;
  ~FileSet();

  void add_text(const std::filesystem::path& path, std::string_view text);
  /// As write_image.
  void add_image(const std::filesystem::path& path, const Image& image,
                 const ImageOptions& options = {});
  /// Gives the files their names, one after another.
  void commit();

 private:
  void add(const std::filesystem::path& path, Bytes bytes);

  std::list<OutputFile> open_;
  /// Each with the name that it will take.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> hidden_;
};

}  // namespace strew
