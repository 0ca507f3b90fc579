#include "commands/live/watched_recipe.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/lists.hpp"
#include "io/file/platform.hpp"
#include "io/recipe/edits/format.hpp"
#include "io/recipe/reading.hpp"
#include "io/text/text.hpp"
#include "world/files.hpp"

namespace strew::live {
namespace {

std::uint64_t digest_of_files(const FileStamps& stamps, const std::vector<fs::path>& files) {
  Digest digest;
  for (const fs::path& file : files) {
    const auto known = stamps.find(file);
    digest.add(known == stamps.end() ? 0 : known->second);
  }
  return digest.value();
}

// Empty if it cannot be read, which the next load will report.
std::string bytes_if_there(const fs::path& file) {
  try {
    return std::string(text_of(read_file(file).bytes));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::uint64_t WatchedRecipe::stamp(const fs::path& file) const {
  const std::optional<platform::Stamp> found = platform::stamp(file);
  // Taking the lock of a missing log makes an empty one.
  const bool as_if_missing = found && found->size == 0 && log_may_be_missing_ && file == log_;
  return found && !as_if_missing ? world::hash_of(*found) : 0;
}

FileStamps WatchedRecipe::stamps_now() const {
  FileStamps now = stamps_;
  for (auto& [file, hash] : now) {
    hash = stamp(file);
  }
  return now;
}

// Files are stamped before they are read, so that a save during the load is not missed.
void WatchedRecipe::watch(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    stamps_.emplace(file, stamp(file));
  }
}

bool WatchedRecipe::is_unchanged(const std::vector<fs::path>& files) const {
  return digest_of_files(stamps_, files) == digest_of_files(last_.stamps, files);
}

std::uint64_t WatchedRecipe::stamp_of(const Recipe& part) const {
  return digest_of_files(last_.stamps, recipe_files(part, folder()));
}

std::uint64_t WatchedRecipe::stamp_of_other_files() const {
  return digest_of_files(last_.stamps, source_.other_files);
}

void WatchedRecipe::load_rasters(Loaded& next) const {
  const Terrain& terrain = next.settings.terrain;
  if (!last_.recipe.terrain.heights ||
      recipe_json(terrain) != recipe_json(last_.settings.terrain) ||
      !is_unchanged(recipe_files({.terrain = terrain}, folder()))) {
    try {
      if (!terrain.file.path.empty()) {
        load_terrain(next.recipe.terrain, folder(), next.of_terrain);
      }
    } catch (const Error&) {
      next.recipe.terrain = terrain;  // load_recipe_files will report it, at its key.
    }
    return;
  }
  next.recipe.terrain = last_.recipe.terrain;
  next.of_terrain = last_.of_terrain;
  for (auto& [name, mask] : next.recipe.masks) {
    const auto old = last_.settings.masks.find(name);
    // One that drew a warning is read again, to draw it again.
    const auto is_about_it = [&file = mask.file.path](const Message& warning) {
      return warning.place.find(path_text(resolve_path({}, file).filename())) != std::string::npos;
    };
    if (old != last_.settings.masks.end() && recipe_json(old->second) == recipe_json(mask) &&
        is_unchanged(recipe_files({.masks = {{name, mask}}}, folder())) &&
        std::ranges::none_of(last_.of_files, is_about_it)) {
      mask.weights = last_.recipe.masks.at(name).weights;
    }
  }
}

Recipe WatchedRecipe::load(Warnings& warnings, const std::optional<std::string>& text) {
  stamps_ = stamps_now();
  watch({source_.path});
  watch(source_.other_files);
  Loaded next;
  if (source_.default_recipe) {
    next.recipe = source_.default_recipe();
    watch(recipe_files(next.recipe, {}));
    next.stamps = stamps_;
    last_ = std::move(next);
    return last_.recipe;
  }

  refuse_foreign_format(source_.path);
  next.text = text ? *text : std::string(text_of(read_file(source_.path).bytes));
  next.settings = parse_recipe(next.text, path_text(source_.path), folder());
  next.settings.origin.default_edits = default_edit_log(source_.path);
  log_ = edit_log_path(next.settings, folder());
  log_may_be_missing_ = next.settings.edits.empty();
  std::vector<fs::path> files = recipe_files(next.settings, folder());
  watch(files);
  std::erase(files, log_);

  if (next.text == last_.text && is_unchanged(files)) {
    next = last_;
    next.recipe.edit_log = nullptr;
  } else {
    next.recipe = next.settings;
    load_rasters(next);
    next.recipe.edit_log = std::make_shared<const EditLog>();  // It is read below.
    load_recipe_files(next.recipe, folder(), source_.options, next.of_files);
    next.recipe.edit_log = nullptr;
    next.recipe.seed = source_.seed.value_or(next.recipe.seed);
  }
  extend(warnings, next.of_terrain);
  extend(warnings, next.of_files);
  load_edits(next.recipe, folder(), source_.options, warnings);
  if (!next.recipe.edit_log) {
    next.recipe.edit_log = std::make_shared<const EditLog>(path_text(log_));
  }

  extend(files, edit_files(next.recipe, folder()));
  extend(files, source_.other_files);
  files.push_back(source_.path);
  watch(files);
  for (const fs::path& file : files) {
    next.stamps[file] = stamps_.at(file);
  }
  stamps_ = next.stamps;
  last_ = std::move(next);
  return last_.recipe;
}

void WatchedRecipe::wrote_recipe() {
  const std::uint64_t now = stamp(source_.path);
  if (bytes_if_there(source_.path) == last_.text) {
    stamps_[source_.path] = now;
  }
}

void WatchedRecipe::wrote_log(const EditLog& log) {
  const std::uint64_t now = stamp(log_);
  const std::string text = bytes_if_there(log_);
  std::vector<std::string_view> lines = split_lines(without_byte_order_mark(text));
  std::erase_if(lines, [](std::string_view line) { return !holds_edit(line); });
  // An edit's id follows from all that came before it.
  if (lines.size() == log.size() &&
      (log.empty() || trimmed(lines.back()) == edit_json(*log[log.size() - 1]))) {
    stamps_[log_] = now;
  }
}

}  // namespace strew::live
