// Decoding a large heightmap costs far more than a cell does, so a world keeps the samples.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "io/file/files.hpp"

namespace strew::raster {

/// Fills zeroed memory with samples.
using Decoder = std::function<void(std::uint8_t* samples)>;

/// The `size` bytes that `decode` makes of a file, or of the `part` of one that holds several
/// pictures. Bytes with no owner are no file's, and are never kept.
FileBytes decoded(const FileBytes& file, const std::string& place, std::uint64_t size,
                  const Decoder& decode, std::uint64_t part = 0);

/// While one lives, `decoded` on its thread looks in its folder first. Entries are named by the
/// content of their files and have checksums, so losing or damaging one changes no result.
class DecodedCache {
 public:
  DecodedCache(std::filesystem::path folder, bool ignore_earlier);
  DecodedCache(DecodedCache&&) = delete;
  ~DecodedCache();

  FileBytes fetch(std::uint64_t key, std::uint64_t size, const std::function<FileBytes()>& make);

  /// Makes the folder hold what was fetched, and no other samples. It does not mind failing.
  void save() const;

 private:
  std::filesystem::path folder_;
  bool ignore_earlier_;
  DecodedCache* outer_;
  std::map<std::string, FileBytes> fetched_;  // By file name. Empty if it is there already.
};

}  // namespace strew::raster
