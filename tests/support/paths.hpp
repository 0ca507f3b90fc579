// Where tests find their inputs and put their outputs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace strew::test {

std::filesystem::path source_folder();
std::filesystem::path cli_path();

/// A third-party sample, under STREW_TEST_DATA or else ../shared/data. It may be absent.
std::filesystem::path data_path(std::string_view relative);

std::string read_text(const std::filesystem::path& path);

/// A new folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file in the folder and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace strew::test

/// Reports the test as skipped where the third-party samples are absent.
#define STREW_NEEDS_DATA()                                        \
  if (!std::filesystem::exists(strew::test::data_path("meshes"))) \
  GTEST_SKIP() << "no sample data; set STREW_TEST_DATA"
