// The edit log as JSON Lines. docs/edit-log.md specifies the format.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "strew/editor.hpp"
#include "strew/io/recipes.hpp"

namespace strew {

/// The log that the recipe names, or else the one beside its file, whether or not it exists. Empty
/// for a recipe from text that names none. `folder` is the recipe's, here and below.
std::filesystem::path edit_log_path(const Recipe& recipe, const std::filesystem::path& folder);

/// Reads that log and its stamps into `recipe.edit_log`, unless it is already set, and the models
/// that the log needs and the recipe has lost. load_recipe_files calls it. A missing log is an
/// input error if the recipe names it, a damaged line is one that gives its number, and so
/// is a log of its layers that was left behind: one beside it that no recipe reads.
void load_edits(Recipe& recipe, const std::filesystem::path& folder, const LoadOptions& options,
                Warnings& warnings);

/// Loads one more model, as for an asset of the recipe, whose terrain must be loaded.
void load_asset(Asset& asset, const Recipe& recipe, const std::filesystem::path& folder,
                const LoadOptions& options, Warnings& warnings);

/// One line of a log, without its end. Throws if a stamp has no file.
std::string edit_json(const Edit& edit);

/// Sets one key of a reapplied stroke, such as "scale" to "[2, 3]". Errors name `place`.
void set_reapplied_key(Reapplied& settings, std::string_view key, std::string_view json,
                       const std::string& place);

/// Renames a layer or an asset in a recipe's file and in its log, and moves nothing. Comments and
/// layout are kept. If an asset's `to` is a model's file, the asset takes that and keeps its name.
/// If the file has the new name already, the rest is done. An asset is renamed in `rename.layers`,
/// or when that is empty in all that have it. Returns a clause for each thing that it did.
std::vector<std::string> rename_in_recipe(const std::filesystem::path& recipe, const Rename& rename,
                                          const LoadOptions& options, bool dry_run = false,
                                          const Control& control = {});

/// Takes back what rename_in_recipe did to the recipe's file, if it still has the new name.
void undo_rename_in_recipe(const std::filesystem::path& recipe, const Rename& rename);

/// Sets a log aside under a name that nothing reads, which it returns.
std::filesystem::path drop_log(const std::filesystem::path& log);

struct ListedId {
  std::uint64_t id = 0;
  std::string layer;  ///< Empty if the list does not say.
};

/// Ids between spaces, commas or line ends, in any encoding. A tab and a layer's name may follow
/// the last on a line, as `strew select` prints them. `name` is what messages call the text.
std::vector<ListedId> parse_ids(std::string_view text, const std::string& name);

/// The sole right to make one change to a recipe's log; others wait for it, in any process. Take it
/// before load_edits, so that the edit is made on the world that it will be appended to. The file
/// is replaced in one step, so a kill leaves it whole.
class EditLogFile {
 public:
  /// `recipe` is as read_recipe gives it.
  EditLogFile(const Recipe& recipe, const std::filesystem::path& folder);
  EditLogFile(const EditLogFile&) = delete;
  EditLogFile& operator=(const EditLogFile&) = delete;
  ~EditLogFile();

  /// The number of the line that remove_last would take; 0 if there is none.
  [[nodiscard]] std::size_t last_line() const;

  /// Each of these gives up the right, so only one may be called, once.
  void append(const Edit& edit);
  void remove_last();
  /// Puts the lines of another log before its own, and removes that file.
  void take_in(const std::filesystem::path& other);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace strew
