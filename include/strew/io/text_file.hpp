// Small text outputs, such as reports, that are never left half-written.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace strew {

class OutputFile;

/// Opening one before long work shows at once whether it can be written. Until commit(), and if
/// that never comes, an earlier file of that name is untouched. Throws ErrorKind::output.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path);
  ~TextFile();

  void commit(std::string_view text);

 private:
  std::unique_ptr<OutputFile> file_;
};

}  // namespace strew
