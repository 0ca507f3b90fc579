// The files and inline data that a glTF file refers to.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/files.hpp"
#include "io/gltf/value.hpp"

namespace strew::gltf {

/// Where a document's URIs lead.
struct Surroundings {
  std::filesystem::path folder;
  bool allow_outside_files = false;
};

/// The file names that a URI may stand for, the likeliest first. None for inline data.
std::vector<std::string> names_in_uri(std::string text);

/// The bytes behind a URI; nothing if it names no ordinary file. Nothing is fetched from a network.
/// Throws if it leads out of the folder, by any route, without leave.
std::optional<FileBytes> read_uri(const Value& uri, const Surroundings& surroundings);

/// Such as "image/png", told by content. Empty for what is no image of glTF or its extensions.
std::string media_type(Bytes bytes);

/// A file name as a relative URI.
std::string encode_uri(std::string_view name);

}  // namespace strew::gltf
