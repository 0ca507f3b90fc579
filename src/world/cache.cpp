#include "world/cache.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "strew/error.hpp"

namespace strew::world {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCachePrefix = "raster-";

// A change near a cell's edge costs its neighbour too, so blocks are a small part of a cell.
int block_side(const Raster& raster, const Region& extent, int cell_size) {
  constexpr double kBlocksAcrossACell = 16;
  constexpr double kMostBlocks = 1e5;
  constexpr int kLargestUsualSide = 64;
  const double samples = static_cast<double>(raster.columns()) * raster.rows();
  const double across_a_cell = cell_size * std::sqrt(samples / Box::of(extent).area());
  int side = 1;
  while (samples > kMostBlocks * side * side ||
         (side < kLargestUsualSide && 2 * side * kBlocksAcrossACell <= across_a_cell)) {
    side *= 2;
  }
  return side;
}

}  // namespace
std::uint64_t file_hash(Bytes bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::uint64_t quick_hash(Bytes bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Words read_words(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    return {};
  }
  try {
    const FileBytes file = read_file(path);
    Words words(file.bytes.size() / sizeof(std::uint64_t));
    if (words.empty()) {
      return {};
    }
    std::memcpy(words.data(), file.bytes.data(), std::span(words).size_bytes());
    const std::uint64_t checksum = words.back();
    words.pop_back();
    return quick_hash(bytes_of(std::span(words))) == checksum ? std::move(words) : Words();
  } catch (const Error&) {
    return {};
  }
}

void write_words(const fs::path& path, const Words& words) {
  const std::uint64_t checksum = quick_hash(bytes_of(std::span(words)));
  OutputFile file(path);
  file.write(bytes_of(std::span(words)));
  file.write(bytes_of(std::span(&checksum, 1)));
  file.commit();
}

void BuildCache::load(const fs::path& path) { known_ = read_words(path); }

void BuildCache::save(const fs::path& path) {
  std::sort(kept_.begin(), kept_.end());
  kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
  if (kept_ != read_words(path)) {
    write_words(path, kept_);
  }
}

bool BuildCache::contains(std::uint64_t key) {
  const bool known = std::binary_search(known_.begin(), known_.end(), key);
  if (known) {
    insert(key);
  }
  return known;
}

void BuildCache::insert(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  kept_.push_back(key);
}

RasterBlocks::RasterBlocks(SharedRaster raster, const Region& extent, int cell_size)
    : raster_(std::move(raster)),
      side_(block_side(*raster_, extent, cell_size)),
      columns_(static_cast<int>(ceil_div(raster_->columns(), side_))),
      rows_(static_cast<int>(ceil_div(raster_->rows(), side_))) {
  const Raster::Traits& traits = raster_->traits();
  if (traits.columns > 1 && traits.rows > 1) {
    grid_.emplace(raster_, extent);
  }
  shape_ = Digest(traits.columns, traits.rows, traits.full_scale, traits.holds_metres,
                  traits.may_have_holes, side_)
               .value();
}

void RasterBlocks::compute(const Control& control) {
  sums_.assign(index(0, rows_ + 1), 0);
  Control quiet = control;
  quiet.progress = [&](double /*share*/) { return !control.progress || control.progress(0); };
  // Long rows are read much faster than a block's own.
  constexpr int kSamplesInAStrip = 1 << 16;
  const int across = std::max(kSamplesInAStrip / side_ / side_, 1);
  std::vector<Buffer<float>> strips(thread_count(control.threads));
  parallel_for(rows_, quiet, [&](std::size_t band, std::size_t worker) {
    const auto row = static_cast<int>(band);
    const auto block_size = static_cast<std::size_t>(side_) * side_;
    float* block = strips[worker].reserve((across + 1) * block_size);
    float* strip = block + block_size;
    Window window{0, row * side_, 0, std::min(side_, raster_->rows() - row * side_)};
    std::uint64_t* sums = &sums_[index(0, row + 1)];
    for (int column = 0; column < columns_; ++column) {
      if (column % across == 0) {
        window.column = column * side_;
        window.columns = std::min(across * side_, raster_->columns() - window.column);
        raster_->read(window, strip);
      }
      const int left = column * side_ - window.column;
      const int width = std::min(side_, window.columns - left);
      float* end = block;
      for (std::ptrdiff_t line = 0; line < window.rows; ++line) {
        end = std::copy_n(strip + line * window.columns + left, width, end);
      }
      const std::uint64_t hash = quick_hash(bytes_of(std::span(block, end)));
      sums[column + 1] = sums[column] + hash_combine(index(column, row), hash);
    }
  });
  for (std::size_t i = index(0, 1); i < sums_.size(); ++i) {
    sums_[i] += sums_[i - (columns_ + 1)];
  }
}

bool RasterBlocks::restore(Words words) {
  sums_ = std::move(words);
  return sums_.size() == index(0, rows_ + 1);
}

std::uint64_t RasterBlocks::in(const Box& box) const {
  if (!grid_) {
    return hash_combine(shape_, sums_.back());
  }
  // One sample more on each side allows for smoothed normals.
  const Window window = grid_->window_of(box);
  const int left = std::max(window.column - 1, 0) / side_;
  const int top = std::max(window.row - 1, 0) / side_;
  const int right = std::min((window.column + window.columns) / side_ + 1, columns_);
  const int bottom = std::min((window.row + window.rows) / side_ + 1, rows_);
  return hash_combine(shape_, sums_[index(right, bottom)] - sums_[index(left, bottom)] -
                                  sums_[index(right, top)] + sums_[index(left, top)]);
}

RasterHashes::RasterHashes(const Region& extent, const BuildOptions& options, fs::path cache)
    : extent_(extent), options_(options), cache_folder_(std::move(cache)) {}

const RasterBlocks& RasterHashes::of(const SharedRaster& raster, const RasterSource& source) {
  const auto [entry, is_new] = blocks_.try_emplace(raster, raster, extent_, *options_.cell_size);
  RasterBlocks& blocks = entry->second;
  if (!is_new) {
    return blocks;
  }
  Digest key(version(), blocks.shape(), source.settings);
  bool settled = options_.files && !source.files.empty();
  for (const fs::path& file : source.files) {
    const std::optional<platform::Stamp> stamp = platform::stamp(file);
    settled = settled && stamp && is_settled(stamp->changed, options_.files->since);
    if (stamp) {
      key.add(hash_of(*stamp));
      stamps_.emplace(file, hash_of(*stamp));
    }
  }
  const std::string name = fmt::format("{}{:016x}", kCachePrefix, key.value());
  const bool found = settled && !options_.ignore_cache &&
                     blocks.restore(read_words(resolve_path(cache_folder_, name)));
  if (!found) {
    blocks.compute(options_.control);
  }
  if (settled) {
    cached_[name] = found ? nullptr : &blocks;
  }
  return blocks;
}

void RasterHashes::finish() const {
  for (const auto& [file, hash] : stamps_) {
    if (const auto stamp = platform::stamp(file); !stamp || hash_of(*stamp) != hash) {
      throw Error(ErrorKind::input, path_text(file), "it changed during the build", "build again");
    }
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder_, ignored)) {
    const std::string name = path_text(entry.path().filename());
    if (name.starts_with(kCachePrefix) && !cached_.contains(name)) {
      fs::remove(entry.path(), ignored);
    }
  }
  for (const auto& [name, blocks] : cached_) {
    if (blocks != nullptr) {
      write_words(resolve_path(cache_folder_, name), blocks->words());
    }
  }
}

}  // namespace strew::world
