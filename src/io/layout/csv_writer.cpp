#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/parallel.hpp"
#include "io/layout/csv.hpp"
#include "io/text/text.hpp"

namespace strew {
namespace {

constexpr std::size_t kLongestNumber = 32;  // With its comma.
constexpr std::size_t kRowsInPiece = 1024;
constexpr std::size_t kPiecesAtOnce = 32;

// The apostrophe that defuses a formula is itself defused, so that the reader can always drop one.
bool needs_apostrophe(std::string_view text) {
  return trimmed(text).substr(0, 1).find_first_of("=+-@'") == 0;
}

// The byte that a "\x0a" at the start of `text` stands for.
std::optional<char> escaped_byte(std::string_view text) {
  unsigned code = 0;
  if (text.size() < 4 || !text.starts_with("\\x") ||
      std::from_chars(&text[2], &text[2] + 2, code, 16).ptr != &text[2] + 2 || code > 0x7F) {
    return std::nullopt;
  }
  return static_cast<char>(code);
}

// Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
bool starts_formula_cell(std::string_view text) {
  return text.starts_with(';') && trimmed(text.substr(1)).substr(0, 1).find_first_of("=+-@\"") == 0;
}

template <class Number>
char* put_number(char* out, Number value) {
  *out++ = ',';
  return std::to_chars(out, out + kLongestNumber - 1, value).ptr;
}

// Every digit of a multiple of 2^-12, which has at most twelve after its point.
char* put_position(char* out, double metres) {
  constexpr std::uint64_t kSteps = 4096;
  constexpr std::uint64_t kPicometres = 1'000'000'000'000;
  const double scaled = std::abs(metres) / kPositionStep;
  if (!(scaled < 0x1p53) || scaled != static_cast<double>(static_cast<std::int64_t>(scaled))) {
    return put_number(out, metres);
  }
  const auto steps = static_cast<std::uint64_t>(scaled);
  *out++ = ',';
  if (metres < 0) {
    *out++ = '-';
  }
  out = std::to_chars(out, out + 16, steps / kSteps).ptr;
  if (steps % kSteps == 0) {
    return out;
  }
  // The leading 1 keeps the fraction's zeros, and gives way to the point.
  char* end =
      std::to_chars(out, out + 13, kPicometres + steps % kSteps * (kPicometres / kSteps)).ptr;
  *out = '.';
  while (end[-1] == '0') {
    --end;
  }
  return end;
}

char* put_scale(char* out, const Vec3& scale) {
  char* end = put_number(out, scale.x);
  if (scale.y != scale.x || scale.z != scale.x) {
    return put_number(put_number(end, scale.y), scale.z);
  }
  return std::copy(out, end, std::copy(out, end, end));
}

class CsvSink : public Sink {
 public:
  CsvSink(const std::filesystem::path& path, Space space) : file_(path), space_(space) {}

  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
    attributes_ = info.attributes;
    std::string header;
    for (const std::string_view column : kCsvColumns) {
      header.append(header.empty() ? "" : ",").append(column);
    }
    std::size_t columns = kCsvColumns.size();
    for (const AttributeInfo& attribute : attributes_) {
      for (int i = 0; i < attribute.components; ++i, ++columns) {
        const std::string suffix(attribute.components == 1 ? "" : kCsvComponents.at(i));
        header += "," + csv_field(attribute.name + suffix);
      }
    }
    if (space_ != Space::gltf) {
      header.append(",").append(kCsvSpaceColumn);
      row_end_.insert(0, "," + space_names()[static_cast<std::size_t>(space_)]);
    }
    file_.write(bytes_of(std::string_view(header + "\n")));

    std::size_t longest_names = 0;
    for (const LayerInfo& layer : info.layers) {
      names_.emplace_back();
      for (const AssetInfo& asset : layer.assets) {
        names_.back().push_back(csv_field(layer.name) + "," + csv_field(asset.name));
        longest_names = std::max(longest_names, names_.back().back().size());
      }
    }
    longest_row_ = longest_names + columns * kLongestNumber + row_end_.size();
  }

  void write(const Instances& batch) override {
    const std::size_t rows = batch.ids.size();
    for (std::size_t first = 0; first < rows; first += kRowsInPiece * kPiecesAtOnce) {
      const std::size_t count = std::min(kPiecesAtOnce, (rows - first - 1) / kRowsInPiece + 1);
      parallel_for(count, [&](std::size_t i) {
        const std::size_t start = first + i * kRowsInPiece;
        format_rows(batch, start, std::min(rows, start + kRowsInPiece), pieces_[i]);
      });
      for (const Piece& piece : std::span(pieces_).first(count)) {
        file_.write(bytes_of(std::span(piece.text).first(piece.size)));
      }
    }
  }

  void finish() override { file_.commit(); }

 private:
  struct Piece {
    std::vector<char> text;
    std::size_t size = 0;
  };

  void format_rows(const Instances& batch, std::size_t first, std::size_t end, Piece& piece) const {
    piece.text.resize(std::max(piece.text.size(), (end - first) * longest_row_));
    char* out = piece.text.data();
    auto cluster = std::partition_point(
        batch.clusters.begin(), batch.clusters.end(),
        [&](const Cluster& earlier) { return earlier.first + earlier.count <= first; });
    for (std::size_t row = first; row < end; ++row) {
      cluster += row == cluster->first + cluster->count ? 1 : 0;
      out = put_row(out, batch, *cluster, row);
    }
    piece.size = static_cast<std::size_t>(out - piece.text.data());
  }

  char* put_row(char* out, const Instances& batch, const Cluster& cluster, std::size_t row) const {
    const std::string& names = names_[cluster.layer][cluster.asset];
    out = put_number(std::copy(names.begin(), names.end(), out), batch.ids[row]);
    const Point position = position_in(space_, world_position(batch, cluster, row));
    for (const double metres : {position.x, position.y, position.z}) {
      out = put_position(out, metres);
    }
    const Quat rotation = rotation_in(space_, batch.rotations[row]);
    for (const float part : {rotation.x, rotation.y, rotation.z, rotation.w}) {
      out = put_number(out, part);
    }
    out = put_scale(out, scale_in(space_, batch.scales[row]));
    for (std::size_t i = 0; i < attributes_.size(); ++i) {
      const auto width = static_cast<std::size_t>(attributes_[i].components);
      for (const float value : std::span(batch.attributes[i]).subspan(row * width, width)) {
        out = put_number(out, value);
      }
    }
    return std::copy(row_end_.begin(), row_end_.end(), out);
  }

  OutputFile file_;
  Space space_;
  std::string row_end_ = "\n";
  std::vector<AttributeInfo> attributes_;
  std::vector<std::vector<std::string>> names_;  // The first two fields, by layer and asset.
  std::size_t longest_row_ = 0;
  std::array<Piece, kPiecesAtOnce> pieces_;
};

}  // namespace

std::unique_ptr<Sink> open_csv_layout(const std::filesystem::path& path, Space space) {
  return std::make_unique<CsvSink>(path, space);
}

std::string csv_field(std::string_view name) {
  const std::string text = valid_utf8(name);
  std::string field = needs_apostrophe(text) ? "'" : "";
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    const auto code = static_cast<unsigned char>(rest.front());
    if (code < 0x20 || code == 0x7F || escaped_byte(rest) || starts_formula_cell(rest)) {
      field += fmt::format("\\x{:02x}", code);
    } else {
      field.append(code == '"' ? 2 : 1, rest.front());
    }
  }
  const bool plain = field.find_first_of(",;\"") == std::string::npos && trimmed(field) == field;
  return plain ? field : '"' + field + '"';
}

std::string name_from_csv(std::string_view content) {
  std::string name;
  while (!content.empty()) {
    const std::optional<char> byte = escaped_byte(content);
    name += byte.value_or(content.front());
    content.remove_prefix(byte ? 4 : 1);
  }
  return name.starts_with('\'') && needs_apostrophe(name.substr(1)) ? name.substr(1) : name;
}

}  // namespace strew
