#include "world/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/engine/godot_text.hpp"

namespace strew::world {
namespace {

constexpr std::uint64_t kLeastFile = 1U << 17U;  // A smaller one is not worth a trip to the disk.
constexpr std::uint64_t kMostPendingBytes = 1U
                                            << 25U;  // On their way. A smaller build is left alone.
// A slow disk is waited for during one part in this many of the build, and is then left behind.
constexpr int kPatience = 5;

constexpr const char* kStagedManifest = "finished-manifest";
constexpr const char* kStagedCopy = "manifest-copy";
constexpr const char* kStagedRoot = "root-scene";

// Turns a failure of the file system into an output error.
template <class Step>
auto changing(const fs::path& path, const Step& step) {
  try {
    return step();
  } catch (const fs::filesystem_error& failure) {
    throw Error(ErrorKind::output, path_text(path), "cannot write it: " + failure.code().message(),
                "check that its folder is one that you can write to, and has space");
  }
}

[[noreturn]] void refuse_foreign(const fs::path& path) {
  throw Error(ErrorKind::output, path_text(path), "it is in the way, and no build wrote it",
              "move it, or build into another folder");
}

fs::path prepare(const fs::path& folder) {
  if (is_taken(folder / kManifest) && !is_world(folder)) {
    refuse_foreign(folder / kManifest);
  }
  changing(folder, [&] { fs::create_directories(folder / kCacheFolder); });
  return folder / kCacheFolder;
}

bool has_text(const fs::path& path, std::string_view text) {
  return is_file(path) && text_of(read_file(path).bytes) == text;
}

Names names_of(const World& world) {
  Names names;
  for (const WorldFile& file : files_of(world)) {
    names.insert(file.name);
  }
  return names;
}

std::uint64_t content_key(const WorldFile& file, const platform::Stamp& stamp) {
  return Digest("content", hash_of(stamp), file.hash).value();
}

// A later write would move `written`, and one that set it back would move `changed`.
void remember(BuildCache& cache, const WorldFile& file, const platform::Stamp& stamp,
              std::chrono::system_clock::time_point before_stamp) {
  if (is_settled(stamp.written, before_stamp)) {
    cache.insert(content_key(file, stamp));
  }
}

std::string share_text(const std::optional<Shard>& shard) {
  return shard ? fmt::format("shard {}/{}", shard->index, shard->count) : "a whole world";
}

}  // namespace

void WriteBehind::add(const std::filesystem::path& path, std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  if (bytes < kLeastFile || (all_bytes_ += bytes) <= kMostPendingBytes) {
    return;
  }
  while (bytes_on_their_way_ > kMostPendingBytes) {
    const File oldest = std::move(on_their_way_.front());
    on_their_way_.pop_front();
    bytes_on_their_way_ -= oldest.bytes;
    const Clock::time_point before = Clock::now();
    const bool wait = waited_ * kPatience < before - start_;
    lock.unlock();
    platform::release_pages(oldest.path, wait);
    lock.lock();
    waited_ += wait ? Clock::now() - before : Clock::duration{};
  }
  on_their_way_.push_back({path, bytes});
  bytes_on_their_way_ += bytes;
  lock.unlock();
  platform::release_pages(path, false);
}

WorldFolder::WorldFolder(const fs::path& path, const std::optional<Shard>& shard, bool ignore_cache)
    : path_(path),
      cache_folder_(prepare(path)),
      stage_(cache_folder_ / "stage"),
      lock_(cache_folder_ / "lock") {
  earlier_ = read_earlier(path_);
  refuse_other_share(shard);
  if (!ignore_cache) {
    cache_.load(cache_folder_ / kCacheKeysFile);
  }
  changing(stage_, [&] {
    fs::remove_all(stage_);
    fs::create_directories(stage_ / kSharedFolder);
  });
}

WorldFolder::~WorldFolder() {
  std::error_code ignored;
  fs::remove_all(stage_, ignored);
}

// The cache has a copy of the last finished manifest, for when the real one is unfinished or lost.
EarlierWorld read_earlier(const fs::path& folder) {
  std::optional<Names> unfinished;
  World world;
  for (const fs::path& path : {folder / kManifest, folder / kCacheFolder / kManifest}) {
    try {
      const JsonValue manifest = open_manifest(path, ErrorKind::usage);
      if (std::optional<Names> names = unfinished_files(manifest)) {
        unfinished = std::move(names);
        continue;
      }
      world = world_of(manifest, folder);
      break;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::input) {
        throw;
      }
    }
  }
  Names owned = unfinished ? *unfinished : names_of(world);
  return {std::move(world), std::move(owned)};
}

void WorldFolder::refuse_lost_edits(const World& world, bool reads_log) const {
  const std::string& log = earlier().edit_log;
  if (!log.empty() && !reads_log && world.first_edit != earlier().first_edit) {
    throw Error(
        ErrorKind::usage, path_text(path_),
        fmt::format("it was built with the edits in {}, which are no longer read", excerpt(log)),
        fmt::format("put that file back as it was, or carry it over with `strew settle RECIPE "
                    "--carry-log {}`; to go on without those edits, add --drop-edits",
                    log));
  }
}

// Jobs of one farm that were given one folder would remove each other's cells.
void WorldFolder::refuse_other_share(const std::optional<Shard>& shard) const {
  const std::optional<Shard>& held = earlier().shard;
  if (shard && !earlier().assets.empty() && is_taken(path_ / kManifest) &&
      (!held || (held->count == shard->count && held->index != shard->index))) {
    throw Error(
        ErrorKind::usage, path_text(path_),
        fmt::format("it holds {}, which {} would replace", share_text(held), share_text(shard)),
        "give each shard a folder of its own, and join them with strew merge");
  }
}

fs::path WorldFolder::draft_folder(std::size_t worker) const {
  fs::path path = resolve_path(stage_, std::to_string(worker));
  changing(path, [&] { fs::create_directory(path); });
  return path;
}

bool WorldFolder::holds(const WorldFile& file) {
  const fs::path path = resolve_path(path_, file.name);
  const auto now = std::chrono::system_clock::now();
  const std::optional<platform::Stamp> stamp = platform::stamp(path);
  if (!stamp || stamp->size != file.bytes) {
    return false;
  }
  if (cache_.contains(content_key(file, *stamp))) {
    return true;
  }
  try {
    if (file_hash(read_file(path).bytes) != file.hash) {
      return false;
    }
  } catch (const Error&) {
    return false;
  }
  remember(cache_, file, *stamp, now);
  return true;
}

fs::path WorldFolder::stage(const WorldFile& file) {
  const fs::path path = resolve_path(path_, file.name);
  if (is_taken(path) && (!earlier_.files.contains(file.name) || is_folder(path))) {
    refuse_foreign(path);
  }
  const std::lock_guard lock(mutex_);
  staged_.push_back(file);
  return resolve_path(stage_, file.name);
}

WorldFile WorldFolder::offer(const fs::path& draft, const std::string& name) {
  if (extension_of(draft) == ".tscn") {
    const std::string scene(text_of(read_file(draft).bytes));
    changing(draft, [&] { fs::remove(draft); });
    return offer(bytes_of(scene), name);
  }
  WorldFile file{name};
  {
    const FileBytes read = read_file(draft);
    file = {name, read.bytes.size(), file_hash(read.bytes)};
  }
  changing(draft, [&] {
    if (holds(file)) {
      fs::remove(draft);
    } else {
      fs::rename(draft, stage(file));
      behind_.add(resolve_path(stage_, file.name), file.bytes);
    }
  });
  return file;
}

WorldFile WorldFolder::offer(Bytes bytes, const std::string& name) {
  const auto with_uid = godot::with_uid_of(resolve_path(path_, name), text_of(bytes));
  bytes = with_uid ? bytes_of(*with_uid) : bytes;
  WorldFile file{name, bytes.size(), file_hash(bytes)};
  if (!holds(file)) {
    write_file(stage(file), bytes);
    behind_.add(resolve_path(stage_, file.name), file.bytes);
  }
  return file;
}

void WorldFolder::publish_manifest(const char* staged) const {
  changing(path_ / kManifest, [&] { replace_file(stage_ / staged, path_ / kManifest); });
}

void WorldFolder::swap_files(const Names& wanted, BuildReport& report) {
  const fs::path shared = path_ / kSharedFolder;
  const auto is_shared = [](const std::string& name) { return name.find('/') != name.npos; };
  if (std::any_of(wanted.begin(), wanted.end(), is_shared)) {
    changing(shared, [&] { fs::create_directory(shared); });
  }
  Names either = earlier_.files;
  either.insert(wanted.begin(), wanted.end());
  if (staged_.empty() && either.size() == wanted.size()) {
    return;
  }
  write_file(stage_ / kManifest, bytes_of(unfinished_text(either)));
  publish_manifest(kManifest);
  for (const WorldFile& file : staged_) {
    const fs::path path = resolve_path(path_, file.name);
    changing(path, [&] { replace_file(resolve_path(stage_, file.name), path); });
    const auto now = std::chrono::system_clock::now();
    if (const std::optional<platform::Stamp> stamp = platform::stamp(path)) {
      remember(cache_, file, *stamp, now);
    }
    ++report.files_written;
  }
  std::error_code ignored;
  for (const std::string& name : earlier_.files) {
    const fs::path path = resolve_path(path_, name);
    if (!wanted.contains(name) && !is_folder(path)) {
      report.files_removed += changing(path, [&] { return fs::remove(path); }) ? 1 : 0;
      fs::remove(godot::import_settings_of(path), ignored);
    }
  }
  if (std::any_of(earlier_.files.begin(), earlier_.files.end(), is_shared) &&
      fs::is_directory(fs::symlink_status(shared, ignored))) {
    fs::remove(shared, ignored);  // Only if it is empty.
  }
}

// The root scene is the artist's: it is written only if missing, and removed only if untouched.
void WorldFolder::settle_root_scene(const SceneFormat* wanted, BuildReport& report) const {
  for (const SceneFormat& format : scene_formats()) {
    const fs::path path = resolve_path(path_, format.root_name());
    const std::string text = format.root_text(format.cells_name());
    if (&format == wanted && !is_taken(path)) {
      changing(path, [&] { replace_file(stage_ / kStagedRoot, path); });
      ++report.files_written;
    } else if (&format != wanted && has_text(path, text)) {
      report.files_removed += changing(path, [&] { return fs::remove(path); }) ? 1 : 0;
    }
  }
}

void WorldFolder::commit(BuildReport& report) {
  World& world = report.world;
  world.folder = path_;
  std::sort(world.cells.begin(), world.cells.end(), [](const WorldCell& a, const WorldCell& b) {
    return std::pair(a.z, a.x) < std::pair(b.z, b.x);
  });
  const SceneFormat* scenes = world.shard ? nullptr : scene_format(world.format);
  if (scenes != nullptr) {
    const std::string cells = scenes->cells_text(world);
    world.assets.push_back(offer(bytes_of(std::string_view(cells)), scenes->cells_name()));
    const std::string root = scenes->root_text(scenes->cells_name());
    write_file(stage_ / kStagedRoot, bytes_of(root));
  }
  if (scenes != nullptr && scenes->extension == "tscn") {
    for (const WorldFile& file : world.assets) {
      godot::ask_for_mipmaps(resolve_path(path_, file.name));
    }
    // No scene uses it, and Godot would take every texture out of it again.
    godot::ask_to_skip(path_ / kAssets);
  }
  const std::string text = manifest_text(world);
  // All is written before anything is swapped, so a full disk leaves the earlier world.
  const bool copied = has_text(cache_folder_ / kManifest, text);
  if (!copied) {
    write_file(stage_ / kStagedCopy, bytes_of(text));
  }
  if (!staged_.empty() || earlier_.files != names_of(world) || !has_text(path_ / kManifest, text)) {
    write_file(stage_ / kStagedManifest, bytes_of(text));
  }
  swap_files(names_of(world), report);
  settle_root_scene(scenes, report);
  if (!copied) {
    changing(cache_folder_, [&] { fs::rename(stage_ / kStagedCopy, cache_folder_ / kManifest); });
  }
  if (!has_text(path_ / kManifest, text)) {
    publish_manifest(kStagedManifest);
  }
  cache_.save(cache_folder_ / kCacheKeysFile);
}

}  // namespace strew::world
