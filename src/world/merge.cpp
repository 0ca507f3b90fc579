// Joins the shards of a world.

#include <fmt/core.h>

#include <map>

#include "base/parallel.hpp"
#include "world/digest.hpp"
#include "world/folder.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;
using namespace world;

using Shards = std::map<int, World>;

[[noreturn]] void refuse(const fs::path& shard, const std::string& problem,
                         const std::string& fix) {
  throw Error(ErrorKind::input, path_text(shard), problem, fix);
}

void check_alike(const World& shard, const World& first) {
  const std::string other = path_text(first.folder);
  if (shard.shard->count != first.shard->count) {
    refuse(shard.folder,
           fmt::format("it is one of {} shards, and {} is one of {}", shard.shard->count, other,
                       first.shard->count),
           "give the shards of one build alone");
  }
  if (shard.cell_size != first.cell_size || shard.format != first.format) {
    refuse(shard.folder, "it has another cell size or format than " + other,
           "build every shard with the same options");
  }
  if (shard.inputs != first.inputs) {
    refuse(shard.folder, "it was made from other inputs than " + other,
           "build every shard from the same recipe and files, with the same Strew");
  }
}

void check_complete(const Shards& shards) {
  constexpr std::size_t kMostNamed = 20;
  const int count = shards.begin()->second.shard->count;
  std::string names;
  std::size_t missing = 0;
  for (int index = 0; index < count; ++index) {
    if (!shards.contains(index) && ++missing <= kMostNamed) {
      names += fmt::format("{}{}/{}", names.empty() ? "" : ", ", index, count);
    }
  }
  if (missing > 0) {
    throw Error(ErrorKind::input, "",
                fmt::format("{} of the {} shards {} missing: {}{}", missing, count,
                            missing == 1 ? "is" : "are", names, missing > kMostNamed ? " ..." : ""),
                "build every shard, and name all of their folders");
  }
}

Shards read_shards(const std::vector<fs::path>& paths, const fs::path& output) {
  if (paths.empty()) {
    throw Error(ErrorKind::usage, "", "there are no shards to merge", "name their folders");
  }
  Shards shards;
  for (const fs::path& path : paths) {
    const World world = read_world(path);
    if (std::error_code ignored; fs::equivalent(world.folder / ".", output, ignored)) {
      throw Error(ErrorKind::usage, path_text(output), "it is one of the shards",
                  "merge into another folder");
    }
    if (!world.shard) {
      refuse(path, "it is a whole world, not a shard", "give folders built with --shard");
    }
    check_alike(world, shards.empty() ? world : shards.begin()->second);
    if (const auto [entry, is_new] = shards.emplace(world.shard->index, world); !is_new) {
      refuse(path,
             fmt::format("it is shard {}/{}, as {} is", world.shard->index, world.shard->count,
                         path_text(entry->second.folder)),
             "give each shard once");
    }
  }
  check_complete(shards);
  return shards;
}

}  // namespace

BuildReport merge_shards(const std::vector<fs::path>& shards, const fs::path& folder,
                         const Control& control) {
  const Shards parts = read_shards(shards, folder);
  const World& first = parts.begin()->second;
  BuildReport report{.world = {folder, first.cell_size, first.format, first.info, first.assets}};
  std::vector<std::pair<const World*, const WorldFile*>> copies;
  for (const WorldFile& file : first.assets) {
    copies.emplace_back(&first, &file);
  }
  Names layouts;
  for (const auto& [index, part] : parts) {
    for (const WorldCell& cell : part.cells) {
      if (!layouts.insert(cell.files[0].name).second) {
        refuse(part.folder, "another shard has " + cell.files[0].name + " too", "build it again");
      }
      report.world.cells.push_back(cell);
      for (const WorldFile& file : cell.files) {
        copies.emplace_back(&part, &file);
      }
    }
  }
  report.cells_covered = report.world.cells.size();

  Folder held(folder, std::nullopt, false);
  parallel_for(copies.size(), control, [&](std::size_t index, std::size_t /*worker*/) {
    const auto [part, file] = copies[index];
    if (held.holds(*file)) {
      return;
    }
    verify_world_file(*part, *file);
    if (held.offer(read_file(resolve_path(part->folder, file->name)).bytes, file->name).hash !=
        file->hash) {
      refuse(resolve_path(part->folder, file->name), "it changed during the merge", "merge again");
    }
  });
  // What the shards learned makes a build into the merged folder incremental too.
  for (const auto& [index, part] : parts) {
    for (const std::uint64_t fact : read_words(part.folder / kCacheFolder / kFactsFile)) {
      held.facts().learn(fact);
    }
  }
  held.commit(report);
  return report;
}

}  // namespace strew
