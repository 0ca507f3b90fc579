#include "strew/io/text_file.hpp"

#include "io/file/files.hpp"

namespace strew {

TextFile::TextFile(const std::filesystem::path& path) : file_(std::make_unique<OutputFile>(path)) {}

TextFile::~TextFile() = default;

void TextFile::commit(std::string_view text) {
  file_->write(bytes_of(text));
  file_->commit();
}

}  // namespace strew
