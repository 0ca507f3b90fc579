#include "io/engine/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <vector>

#include "io/text/text.hpp"

namespace strew::engine {
namespace {

constexpr std::size_t kMostHeldBytes = std::size_t{1} << 20U;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

}  // namespace

void put(std::string& out, float number) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const float finite = std::isnan(number) ? 0 : std::clamp(number, -kLargest, kLargest);
  std::array<char, 32> text;
  char* end = text.data() + text.size();
  // Written out, a large number would be read as a 64-bit integer, and overflow.
  end = std::abs(finite) < 1e15F
            ? std::to_chars(text.data(), end, finite).ptr
            : std::to_chars(text.data(), end, finite, std::chars_format::scientific).ptr;
  out.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

void put(std::string& out, std::span<const float> numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) {
      out += ", ";
    }
    put(out, numbers[i]);
  }
}

std::string listed(std::span<const float> numbers) {
  std::string text;
  put(text, numbers);
  return text;
}

std::string listed(const Vec3& vector) { return listed(std::array{vector.x, vector.y, vector.z}); }

std::string quoted(std::string_view text, std::string_view control) {
  std::string out = "\"";
  for (const char letter : valid_utf8(text)) {
    const auto code = static_cast<unsigned char>(letter);
    if (code == 0) {
      out += "\xEF\xBF\xBD";
    } else if (code < 0x20 || code == 0x7F) {
      out += fmt::format("{}{:02x}", control, code);
    } else {
      out.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    }
  }
  return out + '"';
}

std::string Identifiers::add(std::string_view name) {
  std::string stem;
  for (const char letter : valid_utf8(name)) {
    if (is_letter(letter) || is_digit(letter) ||
        (letters_ == Letters::unicode && static_cast<unsigned char>(letter) >= 0x80)) {
      stem += letter;
    } else if (!stem.ends_with('_')) {
      stem += '_';
    }
  }
  if (stem.empty() || is_digit(stem.front())) {
    stem = "_" + stem;
  }
  std::string identifier = stem;
  for (int copy = 2; !taken_.insert(identifier).second; ++copy) {
    identifier = fmt::format("{}_{}", stem, copy);
  }
  return identifier;
}

void Spool::add(std::string_view text) {
  latest_ += text;
  if (latest_.size() > kMostHeldBytes) {
    if (!earlier_) {
      earlier_.emplace(output_);
    }
    earlier_->write(bytes_of(std::string_view(latest_)));
    latest_.clear();
  }
}

void Spool::drain(OutputFile& file) {
  std::vector<std::uint8_t> piece;
  for (std::uint64_t done = 0; earlier_ && done < earlier_->size(); done += piece.size()) {
    piece.resize(std::min<std::uint64_t>(kMostHeldBytes, earlier_->size() - done));
    earlier_->read_at(done, piece);
    file.write(piece);
  }
  file.write(bytes_of(std::string_view(latest_)));
  earlier_.reset();
  latest_.clear();
}

}  // namespace strew::engine
