// What the fuzz targets share. Each defines `fuzz`, which may throw strew::Error and nothing else.
#pragma once

#include <filesystem>
#include <fstream>

#include "io/file/files.hpp"
#include "strew/error.hpp"

namespace strew {

void fuzz(Bytes input);

/// For readers that take a path. run.py starts each target in a folder of its own.
inline std::filesystem::path as_file(const std::filesystem::path& name, Bytes bytes) {
  std::ofstream(name, std::ios::binary) << text_of(bytes);
  return name;
}

}  // namespace strew

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    strew::fuzz({data, size});
  } catch (const strew::Error&) {
    // Refusing bad input is the right answer.
  }
  return 0;
}
