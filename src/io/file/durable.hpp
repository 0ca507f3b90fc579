// Saving a user's own work, which unlike an output cannot be made again.
#pragma once

#include <functional>
#include <initializer_list>

#include "io/file/files.hpp"

namespace strew {

/// As write_file, but the bytes are on the disk before they take the name, so a power cut leaves
/// the old file or the new. `last_check` runs between the two, and may throw.
void write_durably(const std::filesystem::path& path, std::initializer_list<Bytes> parts,
                   const std::function<void()>& last_check = {});

}  // namespace strew
