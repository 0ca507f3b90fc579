#include "io/raster/open.hpp"

#include <algorithm>

#include "io/raster/formats/formats.hpp"
#include "io/raster/formats/words.hpp"
#include "io/raster/sidecars.hpp"
#include "io/text/text.hpp"

namespace strew {
namespace fs = std::filesystem;
namespace raster {
namespace {

using namespace std::string_view_literals;
using Reader = StoredImage (*)(const FileBytes&, const std::string&);

struct Clue {
  std::string_view text;
  Reader reader;
};

// Signatures that no raw heights are likely to spell.
constexpr std::array kSureSignatures = {
    Clue{kPngSignature, read_png}, Clue{"II*\0"sv, read_tiff}, Clue{"MM\0*"sv, read_tiff},
    Clue{"II+\0"sv, read_tiff},    Clue{"MM\0+"sv, read_tiff}, Clue{"v/1\x01\x02", read_exr},
    Clue{"8BPS\0"sv, read_psd}};

constexpr std::array kShortSignatures = {Clue{"\xFF\xD8\xFF", read_jpeg}, Clue{"BM", read_bmp}};

constexpr std::array kFirstWords = {Clue{"p2", read_netpbm},        Clue{"p3", read_netpbm},
                                    Clue{"p5", read_netpbm},        Clue{"p6", read_netpbm},
                                    Clue{"ncols", read_ascii_grid}, Clue{"nrows", read_ascii_grid},
                                    Clue{"pf", read_netpbm}};

// A null reader means that the format has a signature, which the file must have.
constexpr std::array kExtensions = {Clue{".tga", read_tga}, Clue{".asc", read_ascii_grid},
                                    Clue{".png"},           Clue{".tif"},
                                    Clue{".tiff"},          Clue{".exr"},
                                    Clue{".psd"},           Clue{".jpg"},
                                    Clue{".jpeg"},          Clue{".bmp"},
                                    Clue{".pgm"},           Clue{".ppm"},
                                    Clue{".pnm"},           Clue{".pfm"}};

template <class Clues, class Matches>
const Clue* find_clue(const Clues& clues, const Matches& matches) {
  const auto found = std::find_if(clues.begin(), clues.end(),
                                  [&](const Clue& clue) { return matches(clue.text); });
  return found == clues.end() ? nullptr : &*found;
}

const Clue* clue_in_content(Bytes bytes, bool sure_only) {
  const auto opens = [&](std::string_view signature) {
    return text_of(bytes).starts_with(signature);
  };
  const Clue* clue = find_clue(kSureSignatures, opens);
  if (clue != nullptr || sure_only) {
    return clue;
  }
  if (clue = find_clue(kShortSignatures, opens); clue != nullptr) {
    return clue;
  }
  const std::string_view start = without_byte_order_mark(text_of(bytes)).substr(0, 256);
  const std::string first = lower_case(Words(start, '#').next());
  return find_clue(kFirstWords, [&](auto word) { return word == first; });
}

const Clue* clue_in_extension(std::string_view extension) {
  return find_clue(kExtensions, [&](std::string_view known) { return known == extension; });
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

}  // namespace

StoredImage decode(const FileBytes& file, const std::string& place, std::string_view extension,
                   const RasterStorage& storage, Warnings& warnings) {
  if (file.bytes.empty()) {
    throw_damaged(place, "it is empty");
  }
  const Clue* named = clue_in_extension(extension);
  const bool raw = is_raw(extension) || (named == nullptr && describes_raw(storage));
  const Clue* clue = clue_in_content(file.bytes, raw || extension == ".hgt");
  if (clue == nullptr && raw) {
    RasterStorage typed = storage;
    typed.sample_type = storage.sample_type ? storage.sample_type : raw_type_of(extension);
    return read_raw(file, place, typed, warnings);
  }
  if (describes_raw(storage)) {
    warnings.push_back({place, "it is not a raw file, so it describes its own samples",
                        R"(remove "resolution", "sample_type" and "byte_order")"});
  }
  clue = clue != nullptr ? clue : named;
  if (clue == nullptr && extension == ".hgt") {
    return read_hgt(file, place);
  }
  if (clue != nullptr && clue->reader != nullptr) {
    return clue->reader(file, place);
  }
  if (text_of(file.bytes).starts_with("version https://git-lfs")) {
    throw Error(ErrorKind::input, place, "it is a Git LFS pointer, and not the file itself",
                "run 'git lfs pull'");
  }
  if (clue != nullptr) {
    throw_damaged(place, "it does not start as a " + std::string(extension) + " file does");
  }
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
  if (raster::is_raw(extension) || extension == ".hgt" ||
      raster::clue_in_extension(extension) != nullptr) {
    return true;
  }
  try {
    std::error_code failure;  // A pipe is left unread, since it can be read only once.
    return fs::is_regular_file(path, failure) &&
           raster::clue_in_content(read_file(path).bytes, false) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace strew
