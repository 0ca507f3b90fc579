#include "c/saved_log.hpp"

#include <algorithm>

#include "io/file/files.hpp"
#include "strew/io/edits.hpp"

namespace strew::c {

SavedLog::SavedLog(const strew_recipe& recipe)
    : recipe_(recipe.settings), folder_(recipe.folder), text_(read()) {}

std::string SavedLog::read() const {
  const Path path = edit_log_path(recipe_, folder_);
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored)
             ? std::string(text_of(read_file(path).bytes))
             : "";
}

void SavedLog::loaded(const EditLog& log) {
  for (std::size_t i = 0; i < log.size(); ++i) {
    saved_.push_back(log[i]);
  }
}

void SavedLog::save(const EditLog& log) {
  std::size_t common = 0;
  // An edit that was undone and redone is a copy.
  while (common < std::min(log.size(), saved_.size()) &&
         (log[common] == saved_[common] || edit_json(*log[common]) == edit_json(*saved_[common]))) {
    ++common;
  }
  while (common < saved_.size() || common < log.size()) {
    EditLogFile file(recipe_, folder_);
    if (read() != text_) {
      unremovable_ = saved_.size();
    }
    if (common == saved_.size()) {
      file.append(*log[common]);
      saved_.push_back(log[common++]);
    } else if (common < unremovable_) {
      throw Error(ErrorKind::output, path_text(edit_log_path(recipe_, folder_)),
                  "something else has changed it, so the edits that were undone cannot be removed",
                  "redo them and save again, or open the recipe afresh");
    } else {
      file.remove_last();
      saved_.pop_back();
    }
    text_ = read();
  }
}

}  // namespace strew::c
