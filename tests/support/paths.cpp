#include "support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

// Written by tests/CMakeLists.txt.
extern const char kSourceFolder[], kCliPath[];

namespace strew::test {
namespace fs = std::filesystem;

fs::path source_folder() { return kSourceFolder; }

fs::path cli_path() {
  const char* other = std::getenv("STREW_TEST_CLI");
  return other != nullptr ? other : kCliPath;
}

fs::path data_path(std::string_view relative) {
  const char* folder = std::getenv("STREW_TEST_DATA");
  return (folder != nullptr ? fs::path(folder) : source_folder().parent_path() / "shared/data") /
         relative;
}

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

TempFolder::TempFolder() {
  std::random_device entropy;
  do {
    path_ = fs::temp_directory_path() / ("strew-test-" + std::to_string(entropy()));
  } while (!fs::create_directory(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(std::string_view name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

}  // namespace strew::test
