#include "io/raster/decoded.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "io/raster/stored.hpp"
#include "strew/scatter.hpp"

namespace strew::raster {
namespace {

constexpr std::string_view kDecodedPrefix = "decoded-";
constexpr std::uint64_t kFewestKeptBytes = std::uint64_t{1} << 21U;

thread_local DecodedCache* current_cache = nullptr;

std::uint64_t checksum_of(Bytes bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

// An entry is the samples and then their checksum.
FileBytes read_entry(const fs::path& path, std::uint64_t size) {
  try {
    const FileBytes file = is_file(path) ? read_file(path) : FileBytes{};
    if (file.bytes.size() != size + sizeof(std::uint64_t)) {
      return {};
    }
    const std::uint64_t checksum = checksum_of(file.bytes.first(size));
    return std::ranges::equal(file.bytes.subspan(size), bytes_of(std::span(&checksum, 1)))
               ? FileBytes{file.bytes.first(size), file.owner}
               : FileBytes{};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

FileBytes decoded(const FileBytes& file, const std::string& place, std::uint64_t size,
                  const Decoder& decode, std::uint64_t part) {
  const auto make = [&] {
    const Buffer samples(place, size);
    decode(samples.data);
    return samples.held;
  };
  if (current_cache == nullptr || size < kFewestKeptBytes || !file.owner) {
    return make();
  }
  const std::uint64_t seed = checksum_of(bytes_of(std::string_view(version())), part);
  return current_cache->fetch(checksum_of(file.bytes, seed), size, make);
}

DecodedCache::DecodedCache(fs::path folder, bool ignore_earlier)
    : folder_(std::move(folder)),
      ignore_earlier_(ignore_earlier),
      outer_(std::exchange(current_cache, this)) {}

DecodedCache::~DecodedCache() { current_cache = outer_; }

FileBytes DecodedCache::fetch(std::uint64_t key, std::uint64_t size,
                              const std::function<FileBytes()>& make) {
  const std::string name = fmt::format("{}{:016x}", kDecodedPrefix, key);
  FileBytes& unsaved = fetched_[name];
  if (unsaved.bytes.size() == size) {
    return unsaved;
  }
  FileBytes kept = ignore_earlier_ ? FileBytes{} : read_entry(resolve_path(folder_, name), size);
  return kept.bytes.empty() ? unsaved = make() : kept;
}

void DecodedCache::save() const {
  try {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const std::string name = path_text(entry.path().filename());
      if (name.starts_with(kDecodedPrefix) && !fetched_.contains(name)) {
        std::error_code ignored;
        fs::remove(entry.path(), ignored);
      }
    }
    for (const auto& [name, samples] : fetched_) {
      if (!samples.bytes.empty()) {
        const std::uint64_t checksum = checksum_of(samples.bytes);
        OutputFile file(resolve_path(folder_, name));
        file.write(samples.bytes);
        file.write(bytes_of(std::span(&checksum, 1)));
        file.commit();
      }
    }
  } catch (const std::runtime_error&) {
    return;  // The next build decodes again.
  }
}

}  // namespace strew::raster
