// A world's folder while a build or a merge holds it. New files wait on a stage in the cache, and
// all take their places at the end.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>

#include "io/file/files.hpp"
#include "world/cache.hpp"
#include "world/manifest.hpp"

namespace strew::world {

inline constexpr const char* kCacheKeysFile = "facts";

/// Passes a large build's files through a few megabytes of the system's file cache. Gigabytes that
/// nobody reads would push the inputs out of it, and on a virtual machine fresh pages for them can
/// cost more than all the placing. Threads can share it.
class WriteBehind {
 public:
  /// For a file that has just been written, and will not be read soon.
  void add(const std::filesystem::path& path, std::uint64_t bytes);

 private:
  using Clock = std::chrono::steady_clock;
  struct File {
    std::filesystem::path path;
    std::uint64_t bytes = 0;
  };

  std::mutex mutex_;
  std::deque<File> on_their_way_;
  std::uint64_t all_bytes_ = 0, bytes_on_their_way_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::duration waited_{};
};

struct EarlierWorld {
  World world;  ///< The last that was finished in a folder; it has no assets if there was none.
  Names files;  ///< What earlier builds wrote, finished or not.
};

EarlierWorld read_earlier(const std::filesystem::path& folder);

class WorldFolder {
 public:
  /// Waits for any other holder. Throws if the folder holds something that a world, or that `shard`
  /// of one, must not replace.
  WorldFolder(const std::filesystem::path& path, const std::optional<Shard>& shard,
              bool ignore_cache);
  WorldFolder(const WorldFolder&) = delete;
  WorldFolder& operator=(const WorldFolder&) = delete;
  ~WorldFolder();

  [[nodiscard]] const std::filesystem::path& cache_folder() const { return cache_folder_; }
  [[nodiscard]] BuildCache& cache() { return cache_; }
  [[nodiscard]] const World& earlier() const { return earlier_.world; }
  /// Throws if that world has edits which `world` has lost. `reads_log` says that a log of the same
  /// name was read, whatever it now holds.
  void refuse_lost_edits(const World& world, bool reads_log) const;

  /// An empty folder on the stage, for one worker's drafts. Threads can share this call and the
  /// next three.
  [[nodiscard]] std::filesystem::path draft_folder(std::size_t worker) const;
  /// Whether the folder has this very file.
  [[nodiscard]] bool holds(const WorldFile& file);
  /// Takes a draft away. Unless the folder holds the same, it will become the file `name`.
  WorldFile offer(const std::filesystem::path& draft, const std::string& name);
  /// The same for bytes in memory.
  WorldFile offer(Bytes bytes, const std::string& name);

  /// Makes the folder `report.world`, each of whose files was held or offered, and counts the work.
  void commit(BuildReport& report);

 private:
  void refuse_other_share(const std::optional<Shard>& shard) const;
  [[nodiscard]] std::filesystem::path stage(const WorldFile& file);
  void publish_manifest(const char* staged) const;
  void swap_files(const Names& wanted, BuildReport& report);
  void settle_root_scene(const SceneFormat* wanted, BuildReport& report) const;

  std::filesystem::path path_, cache_folder_, stage_;
  FileLock lock_;
  BuildCache cache_;
  EarlierWorld earlier_;
  std::mutex mutex_;
  std::vector<WorldFile> staged_;
  WriteBehind behind_;
};

}  // namespace strew::world
