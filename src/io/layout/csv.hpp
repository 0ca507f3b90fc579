// Layouts as a table with a row an instance. docs/formats.md specifies it.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/file/files.hpp"
#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/layout.hpp"

namespace strew {

inline constexpr std::array<std::string_view, 13> kCsvColumns{
    "layer", "asset", "id", "x", "y", "z", "qx", "qy", "qz", "qw", "sx", "sy", "sz"};

/// The last column of a table that is not in Strew's space.
inline constexpr std::string_view kCsvSpaceColumn = "space";

/// What follows the name in the columns of an attribute that has several components.
inline constexpr std::array<std::string_view, 4> kCsvComponents{".x", ".y", ".z", ".w"};

/// A name as one field on one line, which no spreadsheet takes for a formula.
std::string csv_field(std::string_view name);

/// The name that csv_field was given, from the field's content without its quotes.
std::string name_from_csv(std::string_view content);

std::unique_ptr<Sink> open_csv_layout(const std::filesystem::path& path, Space space);

/// A table holds no clusters, keys or fingerprints. So each run of nearby rows of one asset becomes
/// a cluster whose bounds hold its origins alone, and keys and fingerprints are 0.
Layout decode_csv_layout(Bytes bytes, const std::string& file, Warnings& warnings);

}  // namespace strew
