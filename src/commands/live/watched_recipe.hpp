// A recipe and the files that it names, which other programs may save at any time.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::live {

struct RecipeSource {
  fs::path path;
  LoadOptions options;
  std::optional<std::uint64_t> seed;  ///< Takes the place of the recipe's.
  std::vector<fs::path> other_files;  ///< That are watched too.
  /// Set if `path` is a bare heightmap. Gives its default recipe, loaded.
  std::function<Recipe()> default_recipe;
};

/// A hash for each file, which changes when the file does.
using FileStamps = std::map<fs::path, std::uint64_t>;

/// Not for two threads.
class WatchedRecipe {
 public:
  explicit WatchedRecipe(RecipeSource source) : source_(std::move(source)) {}

  [[nodiscard]] const RecipeSource& source() const { return source_; }
  [[nodiscard]] fs::path folder() const { return source_.path.parent_path(); }

  /// Of the files that the last load read or tried to: as they were then, and as they are now.
  [[nodiscard]] const FileStamps& stamps() const { return stamps_; }
  [[nodiscard]] FileStamps stamps_now() const;

  /// With its files and its log. Rasters are read again only if they have changed, and nothing
  /// but the log if only that has. `text` stands for the recipe's file.
  Recipe load(Warnings& warnings, const std::optional<std::string>& text = {});

  // Of the last load that succeeded.

  /// The recipe's bytes; empty for a heightmap.
  [[nodiscard]] const std::string& text() const { return last_.text; }
  [[nodiscard]] const Recipe& recipe() const { return last_.recipe; }
  /// Stands for the files that `part` of the recipe names, as they were read.
  [[nodiscard]] std::uint64_t stamp_of(const Recipe& part) const;
  [[nodiscard]] std::uint64_t stamp_of_other_files() const;

  // Each follows a write of our own, which needs no load unless another has written since.

  void wrote_recipe();
  void wrote_log(const EditLog& log);

 private:
  struct Loaded {
    std::string text;
    Recipe settings;  // As it was read, before its files were.
    Recipe recipe;
    FileStamps stamps;
    Warnings of_terrain, of_files;  // Those of the log are not kept.
  };

  [[nodiscard]] std::uint64_t stamp(const fs::path& file) const;
  void watch(const std::vector<fs::path>& files);
  [[nodiscard]] bool is_unchanged(const std::vector<fs::path>& files) const;
  void load_rasters(Loaded& next) const;

  CopiedReads copied_reads_;
  RecipeSource source_;
  fs::path log_;
  bool log_may_be_missing_ = false;
  FileStamps stamps_;
  Loaded last_;
};

}  // namespace strew::live
