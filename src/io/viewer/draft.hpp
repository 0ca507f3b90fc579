// A page while it is being written.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/file/files.hpp"

namespace strew::viewer {

/// Holds the page's files under a draft name until publish(), and removes them if that never comes.
class Draft {
 public:
  /// Refuses a folder whose index.html is not an earlier page's.
  explicit Draft(const std::filesystem::path& folder);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Makes `name` one of the page's files, and says where to write it.
  std::filesystem::path add(const std::string& name);
  void write(const std::string& name, Bytes bytes) { write_file(add(name), bytes); }

  /// Returns every file, relative to the folder.
  std::vector<std::string> publish(std::string_view index_html);

 private:
  std::filesystem::path folder_, draft_;
  std::vector<std::string> files_;
};

}  // namespace strew::viewer
