// A world's folder while a build or a merge holds it. New files wait on a stage in the cache, and
// all take their places at the end.
#pragma once

#include <mutex>

#include "io/file/files.hpp"
#include "world/cache.hpp"
#include "world/manifest.hpp"
#include "world/write_behind.hpp"

namespace strew::world {

inline constexpr const char* kFactsFile = "facts";

struct SceneFormat;

class Folder {
 public:
  /// Waits for any other holder. Throws if the folder holds something that a world, or that `shard`
  /// of one, must not replace.
  Folder(const std::filesystem::path& path, const std::optional<Shard>& shard, bool ignore_cache);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& cache() const { return cache_; }
  [[nodiscard]] Facts& facts() { return facts_; }
  /// The last world that was finished here; it has no cells if there was none.
  [[nodiscard]] const World& earlier() const { return earlier_; }

  /// An empty folder on the stage, for one worker's drafts. Threads can share this call and the
  /// next three.
  [[nodiscard]] std::filesystem::path workshop(std::size_t worker) const;
  /// Whether the folder has this very file.
  [[nodiscard]] bool holds(const WorldFile& file);
  /// Takes a draft away. Unless the folder holds the same, it will become the file `name`.
  WorldFile offer(const std::filesystem::path& draft, const std::string& name);
  /// The same for bytes in memory.
  WorldFile offer(Bytes bytes, const std::string& name);

  /// Makes the folder `report.world`, each of whose files was held or offered, and counts the work.
  void commit(BuildReport& report);

 private:
  void read_earlier();
  void refuse_other_share(const std::optional<Shard>& shard) const;
  [[nodiscard]] std::filesystem::path stage(const WorldFile& file);
  void publish_manifest(const char* staged) const;
  void swap_files(const Names& wanted, BuildReport& report);
  void settle_root_scene(const SceneFormat* wanted, BuildReport& report) const;

  std::filesystem::path path_, cache_, stage_;
  FileLock lock_;
  Facts facts_;
  World earlier_;
  Names owned_;  // What earlier builds wrote.
  std::mutex mutex_;
  std::vector<WorldFile> staged_;
  WriteBehind behind_;
};

}  // namespace strew::world
