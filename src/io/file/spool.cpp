#include "io/file/spool.hpp"

#include <algorithm>
#include <vector>

namespace strew {

void Spool::append(std::string_view text) {
  constexpr std::size_t kMostHeld = 4U << 20U;
  tail_ += text;
  if (tail_.size() > kMostHeld) {
    if (!overflow_) {
      overflow_ = std::make_unique<OutputFile>(beside_);
    }
    overflow_->write(bytes_of(tail_));
    tail_.clear();
  }
}

std::uint64_t Spool::size() const { return (overflow_ ? overflow_->size() : 0) + tail_.size(); }

void Spool::copy_to(OutputFile& file, std::uint64_t offset) const {
  if (overflow_) {
    copy_range(*overflow_, 0, overflow_->size(), file, offset);
  }
  file.write_at(offset + size() - tail_.size(), bytes_of(tail_));
}

void copy_range(const OutputFile& from, std::uint64_t start, std::uint64_t size, OutputFile& to,
                std::uint64_t offset) {
  std::vector<std::uint8_t> piece;
  for (std::uint64_t done = 0; done < size; done += piece.size()) {
    piece.resize(std::min<std::uint64_t>(1U << 20U, size - done));
    from.read_at(start + done, piece);
    to.write_at(offset + done, piece);
  }
}

}  // namespace strew
