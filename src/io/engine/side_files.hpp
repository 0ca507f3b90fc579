// The files that a scene refers to: its textures and, in a world, its meshes too.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/file/files.hpp"

namespace strew::engine {

/// Each is named by its content, so a new scene never spoils an old one. Threads can share it.
class SideFiles {
 public:
  using Names = std::vector<std::string>;

  /// `folder` is where the files will lie, from the scenes.
  explicit SideFiles(std::string folder = "strew_textures") : folder_(std::move(folder)) {}

  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// These two return the file's name within the folder.
  std::string add_text(std::string text, std::string_view extension);
  std::string add_image(const FileBytes& image);

  /// What `make` returned when it was first given `key`. It may add files.
  const Names& once(const std::string& key, const std::function<Names()>& make);

  /// By their paths from the scenes.
  [[nodiscard]] const std::map<std::string, FileBytes>& files() const { return files_; }

  /// Writes those that are not yet there, so that an engine has nothing to import again.
  void write_beside(const std::filesystem::path& scene) const;

 private:
  std::string add(const FileBytes& file, std::string_view extension);

  std::string folder_;
  std::recursive_mutex mutex_;
  std::map<std::string, Names> made_;
  std::map<std::string, FileBytes> files_;
};

}  // namespace strew::engine
