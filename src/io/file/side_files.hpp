// The files that a scene refers to: its textures and, in a world, its meshes too.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/file/files.hpp"

namespace strew {

/// Bytes that own their values.
template <class Container>
FileBytes own_bytes(Container values) {
  auto owner = std::make_shared<const Container>(std::move(values));
  return {bytes_of(std::span(*owner)), owner};
}

/// Such as "image/png", told by content. Empty for what is no image of glTF or its extensions.
std::string media_type(Bytes bytes);

/// Each is named by its content, so a new scene never spoils an old one. Threads can share it.
class SideFiles {
 public:
  using Names = std::vector<std::string>;

  /// `folder` is where the files will lie, from the scenes.
  explicit SideFiles(std::string folder = "strew_textures") : folder_(std::move(folder)) {}

  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// These two return the file's name within the folder.
  std::string add(const FileBytes& file, std::string_view extension);
  std::string add_image(const FileBytes& image);

  /// What `make` returned when it was first given `key`. It may add files.
  const Names& once(const std::string& key, const std::function<Names()>& make);

  /// By their paths from the scenes.
  [[nodiscard]] const std::map<std::string, FileBytes>& files() const { return files_; }

  /// Writes those that are not yet there, so that an engine has nothing to import again.
  void write_beside(const std::filesystem::path& scene) const;

 private:
  std::string folder_;
  std::recursive_mutex mutex_;
  std::map<std::string, Names> made_;
  std::map<std::string, FileBytes> files_;
};

}  // namespace strew
