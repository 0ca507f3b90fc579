// Keeps an edit log's file in step with an editor's log, beside whoever else writes to it.
#pragma once

#include <string>
#include <vector>

#include "c/handles.hpp"
#include "strew/editor.hpp"

namespace strew::c {

class SavedLog {
 public:
  /// Make it before the log is loaded, and then call `loaded`.
  explicit SavedLog(const strew_recipe& recipe);
  void loaded(const EditLog& log);

  /// Removes the lines that were undone, and appends the new ones. It refuses to remove any once
  /// someone else has changed the file, since the last line may then be theirs.
  void save(const EditLog& log);

 private:
  [[nodiscard]] std::string read() const;

  Recipe recipe_;
  Path folder_;
  std::vector<SharedEdit> saved_;
  std::string text_;             // As it was last read or written.
  std::size_t unremovable_ = 0;  // The edits of `saved_` that someone else's may follow.
};

}  // namespace strew::c
