// A recipe that is being looked at and edited. Its files are the truth: the session follows them,
// and shows an edit of its own only once that is saved.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "commands/live/feed.hpp"
#include "io/recipe/edits/rewrite.hpp"

namespace strew::live {

/// Threads can share it. Requests and answers are those of bindings/viewer/server.js.
class Session {
 public:
  /// Throws if the recipe cannot be loaded; from then on it outlives any bad save. `host` is told
  /// of warnings and errors, on any thread, and must outlive it.
  Session(RecipeSource source, ViewChoices choices, const command::Host& host,
          const Control& control);
  Session(Session&&) = delete;
  ~Session();

  [[nodiscard]] const Feed& feed() const { return feed_; }
  [[nodiscard]] const ViewChoices& choices() const { return choices_; }
  /// Cancels once the session is closed.
  [[nodiscard]] const Control& control() const { return control_; }

  /// Ends all waits and long work.
  void close();

  // Each changes a file, or throws and changes none.

  Json edit(const JsonValue& request);
  Json set_keys(const JsonValue& request);
  Json undo();
  Json redo();

 private:
  using Clock = std::chrono::steady_clock;

  /// The length of a log and the id of its last edit.
  using LogEnd = std::pair<std::size_t, std::uint64_t>;

  /// What one undo takes back: lines of the log, or else a change to the recipe.
  struct Deed {
    LogEnd end;  // As doing it, or undoing it, left the log.
    std::vector<Edit> edits;
    std::string in_vain;  // What was asked, if it changed no instance.
    std::string text_before, text_after;
    std::vector<KeySetting> keys_before, keys_after;
  };

  void watch();
  /// Loads the files. If that fails, the last good world stays, and the error is shown over it.
  void reload();
  void load(const std::optional<std::string>& text = {});
  void publish(Stale stale);
  void forget_impossible_deeds();
  [[nodiscard]] LogEnd log_end() const;

  /// Runs `change` with the log held and the editor up to date with the files. If it throws, the
  /// editor is brought back to them.
  Json transact(const std::function<Json(EditLogFile&)>& change);
  /// Takes the last `removed` lines from the log, adds `added`, and moves the world on.
  Stale save_log(EditLogFile& file, std::size_t removed, const std::vector<Edit>& added,
                 const std::vector<Changes>& changes);
  /// Puts `after` in the place of the recipe's `before`, if it can run.
  void save_recipe(const std::string& before, const std::string& after);
  /// Takes back the last of `deeds`, a change to the recipe, which then describes that.
  void swap_keys(std::vector<Deed>& deeds);
  /// Undoes or redoes the last of `from`, and moves it to `to`.
  Json turn_over(EditLogFile& file, std::vector<Deed>& from, std::vector<Deed>& to);

  ViewChoices choices_;
  const command::Host& host_;
  std::atomic<bool> started_ = false, closed_ = false;
  Control control_;
  Feed feed_;

  std::mutex mutex_;  // For all below.
  WatchedRecipe recipe_;
  std::optional<Editor> editor_;
  std::shared_ptr<const Snapshot> world_;
  std::string manifest_is_for_;
  Warnings load_warnings_, told_;
  std::optional<Message> error_;
  Clock::time_point next_try_;
  std::vector<Deed> done_, undone_;

  std::thread watcher_;
};

/// Runs a command with options from a page, which may name no file, and returns its JSON report.
Json run_for_page(std::string_view name, const Json& options, command::Host host,
                  Warnings& warnings);

}  // namespace strew::live
