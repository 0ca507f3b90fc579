// Layouts as CSV, out and in.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "base/from_chars.hpp"
#include "base/parallel.hpp"
#include "io/layout/formats.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"
#include "recipe/describe.hpp"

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
        header += fmt::format(",{}", csv_field(attribute.name + suffix));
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

namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{32} << 30U;
constexpr double kClusterReach = 4096;  // Within this, a float holds a position exactly.

// Indices into kCsvColumns.
constexpr std::size_t kLayer = 0, kAsset = 1, kId = 2, kPosition = 3, kRotation = 6, kScale = 10;

using Columns = std::array<std::size_t, kCsvColumns.size()>;

// Where each of our columns is in the row; the row's size for one that it lacks.
Columns find_columns(const TableReader& row) {
  Columns columns{};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    while (columns[i] < row.size() &&
           lower_case(trimmed(row.field(columns[i]))) != kCsvColumns[i]) {
      ++columns[i];
    }
  }
  return columns;
}

TableReader layout_header(std::string_view text, const std::string& file) {
  std::optional<TableReader> header = find_header(text, file, [](const TableReader& row) {
    const Columns columns = find_columns(row);
    return std::count(columns.begin(), columns.end(), row.size()) < 8;
  });
  if (!header) {
    throw Error(ErrorKind::input, file, "it has no header row of a layout",
                "start it with layer,asset,id,x,y,z,qx,qy,qz,qw,sx,sy,sz; or, if it is a table of "
                "your own, name it in a layer's \"from\"");
  }
  const Columns columns = find_columns(*header);
  if (const auto missing = std::find(columns.begin(), columns.end(), header->size());
      missing != columns.end()) {
    throw Error(ErrorKind::input, header->place(),
                fmt::format("there is no column \"{}\"", kCsvColumns[missing - columns.begin()]),
                "restore it, or scatter again");
  }
  return std::move(*header);
}

// No layout has a thousands separator, so a comma is a decimal point.
template <class Number>
std::optional<Number> parse_cell(std::string_view cell) {
  std::string with_point;
  if (cell.find(',') != std::string_view::npos) {
    with_point = cell;
    with_point[cell.find(',')] = '.';
    cell = with_point;
  }
  Number exact = 0;
  const auto [end, failure] = number_from_chars(cell.data(), cell.data() + cell.size(), exact);
  const std::optional<double> number =
      failure == std::errc() && end == cell.data() + cell.size() ? exact : parse_number(cell);
  return number && std::abs(*number) <= std::numeric_limits<Number>::max()
             ? std::optional(static_cast<Number>(*number))
             : std::nullopt;
}

class CsvReader {
 public:
  CsvReader(std::string_view text, const std::string& file, Warnings& warnings)
      : header_(layout_header(text, file)),
        table_(header_),
        columns_(find_columns(header_)),
        file_(file),
        warnings_(warnings) {}

  Layout read() && {
    const bool has_rows = table_.next_row();
    find_attributes();
    for (bool more = has_rows; more; more = table_.next_row()) {
      read_row();
    }
    check_ids();
    return std::move(layout_);
  }

 private:
  // Further columns are attributes, if the first row has numbers in them.
  void find_attributes() {
    std::vector<AttributeInfo>& attributes = layout_.info.attributes;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const std::string name = name_from_csv(header_.field(column));
      if (name.empty() || std::find(columns_.begin(), columns_.end(), column) != columns_.end()) {
        continue;
      }
      const bool numeric = table_.size() == 0 || parse_cell<float>(table_.field(column));
      if (lower_case(trimmed(name)) == kCsvSpaceColumn && (!numeric || table_.size() == 0)) {
        space_column_ = column;
        continue;
      }
      if (!numeric) {
        warnings_.push_back(
            {header_.place(),
             fmt::format("the column {} is ignored: it holds no numbers", excerpt(name)), ""});
        continue;
      }
      AttributeInfo attribute{name};
      if (name.ends_with(kCsvComponents[0])) {
        const std::string stem = name.substr(0, name.size() - kCsvComponents[0].size());
        while (attribute.components < 4 &&
               name_from_csv(header_.field(column + attribute.components)) ==
                   stem + std::string(kCsvComponents.at(attribute.components))) {
          attribute = {stem, attribute.components + 1};
        }
      }
      attributes.push_back(attribute);
      attribute_columns_.push_back(column);
      column += attribute.components - 1;
    }
    layout_.instances.attributes.resize(attributes.size());
  }

  [[noreturn]] void refuse(std::size_t column, const std::string& fix) const {
    const std::string_view cell = table_.field(column);
    throw Error(ErrorKind::input, fmt::format("{}: {}", table_.place(), header_.field(column)),
                cell.empty() ? "the value is missing" : "cannot use " + excerpt(cell),
                cell.empty() ? "fill it in, or restore the file if it was cut short" : fix);
  }

  template <class Number>
  [[nodiscard]] Number number(std::size_t column) const {
    const std::optional<Number> value = parse_cell<Number>(table_.field(column));
    if (!value) {
      refuse(column, "give a number, with no unit or thousands separator");
    }
    return *value;
  }

  [[nodiscard]] float part(std::size_t index) const { return number<float>(columns_[index]); }

  [[nodiscard]] Space space_of_row() const {
    if (!space_column_) {
      return Space::gltf;
    }
    const auto found = std::find(space_names_.begin(), space_names_.end(),
                                 lower_case(trimmed(table_.field(*space_column_))));
    if (found == space_names_.end()) {
      refuse(*space_column_, "give gltf, unreal, unity, godot or blender");
    }
    return static_cast<Space>(found - space_names_.begin());
  }

  [[nodiscard]] Point position(Space space) const {
    const double farthest = kFarthestPosition * units_per_metre(space);
    const double step = kPositionStep * units_per_metre(space);
    const auto coordinate = [&](std::size_t index) {
      const auto value = number<double>(columns_[index]);
      if (std::abs(value) > farthest) {
        refuse(columns_[index], "it must be " + within(farthest).text());
      }
      return std::round(value / step) * step;
    };
    return position_from(
        space, {coordinate(kPosition), coordinate(kPosition + 1), coordinate(kPosition + 2)});
  }

  // The index in `list` of the name in one of our columns, which is added if it is new.
  template <class Info>
  std::uint32_t index_of(std::size_t index, std::map<std::string, std::uint32_t>& indices,
                         std::vector<Info>& list) const {
    std::string name = name_from_csv(table_.field(columns_[index]));
    name = index == kLayer ? composed(name) : name;
    if (name.empty()) {
      refuse(columns_[index], "");
    }
    const auto [found, fresh] = indices.try_emplace(name, static_cast<std::uint32_t>(list.size()));
    if (fresh) {
      list.push_back({name});
    }
    return found->second;
  }

  void read_row() {
    if (table_.size() > header_.size()) {
      throw Error(
          ErrorKind::input, table_.place(),
          fmt::format("the row has {} fields and the header {}", table_.size(), header_.size()),
          "put quotes around a name that holds the delimiter, and use decimal points");
    }
    const std::optional<std::uint64_t> id = parse_whole(table_.field(columns_[kId]));
    if (!id || *id >> 63U != 0) {
      refuse(columns_[kId], "give every digit; a spreadsheet keeps them only in a column of text");
    }
    std::vector<LayerInfo>& layers = layout_.info.layers;
    const std::uint32_t layer = index_of(kLayer, layer_indices_, layers);
    asset_indices_.resize(layers.size());
    const std::uint32_t asset = index_of(kAsset, asset_indices_[layer], layers[layer].assets);
    const Space space = space_of_row();
    place(layer, asset, position(space));

    Instances& instances = layout_.instances;
    instances.ids.push_back(*id);
    instances.keys.push_back(0);
    instances.rotations.push_back(rotation_from(
        space, {part(kRotation), part(kRotation + 1), part(kRotation + 2), part(kRotation + 3)}));
    instances.scales.push_back(scale_in(space, {part(kScale), part(kScale + 1), part(kScale + 2)}));
    for (std::size_t i = 0; i < attribute_columns_.size(); ++i) {
      for (int j = 0; j < layout_.info.attributes[i].components; ++j) {
        instances.attributes[i].push_back(number<float>(attribute_columns_[i] + j));
      }
    }
  }

  void place(std::uint32_t layer, std::uint32_t asset, const Point& at) {
    std::vector<Cluster>& clusters = layout_.instances.clusters;
    const auto joins = [&](const Cluster& last) {
      return last.layer == layer && last.asset == asset &&
             std::max({std::abs(at.x - last.origin.x), std::abs(at.y - last.origin.y),
                       std::abs(at.z - last.origin.z)}) < kClusterReach;
    };
    Region& region = layout_.info.region;
    region = clusters.empty() ? Region{at.x, at.z, at.x, at.z} : region;
    region = {std::min(region.x0, at.x), std::min(region.z0, at.z),
              std::max(region.x1, at.x + kPositionStep), std::max(region.z1, at.z + kPositionStep)};
    if (clusters.empty() || !joins(clusters.back())) {
      clusters.push_back({layer,
                          asset,
                          layout_.instances.ids.size(),
                          0,
                          {std::floor(at.x), std::floor(at.y), std::floor(at.z)}});
    }
    Cluster& cluster = clusters.back();
    const Vec3 v = to_vec3(at - cluster.origin);
    cluster.bounds = hull(cluster.count++ == 0 ? Bounds{v, v} : cluster.bounds, v);
    layout_.instances.positions.push_back(v);
  }

  void check_ids() const {
    std::vector<std::vector<std::uint64_t>> ids(layout_.info.layers.size());
    for (const Cluster& cluster : layout_.instances.clusters) {
      const auto own = std::span(layout_.instances.ids).subspan(cluster.first, cluster.count);
      ids[cluster.layer].insert(ids[cluster.layer].end(), own.begin(), own.end());
    }
    for (std::size_t layer = 0; layer < ids.size(); ++layer) {
      std::sort(ids[layer].begin(), ids[layer].end());
      const auto twice = std::adjacent_find(ids[layer].begin(), ids[layer].end());
      if (twice != ids[layer].end()) {
        throw Error(ErrorKind::input, file_,
                    fmt::format("the layer {} has the id {} twice",
                                excerpt(layout_.info.layers[layer].name), *twice),
                    "remove the repeated row, or scatter again if a spreadsheet rounded the ids");
      }
    }
  }

  TableReader header_, table_;
  Columns columns_;
  const std::string& file_;
  Warnings& warnings_;
  Layout layout_;
  std::optional<std::size_t> space_column_;
  std::vector<std::string> space_names_ = space_names();
  std::vector<std::size_t> attribute_columns_;  // The first of each attribute.
  std::map<std::string, std::uint32_t> layer_indices_;
  std::vector<std::map<std::string, std::uint32_t>> asset_indices_;
};

}  // namespace

Layout decode_csv_layout(Bytes bytes, const std::string& file, Warnings& warnings) {
  check_text_size(file, bytes.size(), kMostBytes);
  const std::string text = decode_text(bytes, file);
  Layout layout = CsvReader(text, file, warnings).read();
  if (!text.ends_with('\n')) {
    warnings.push_back({file, "the last row has no line break, so the file may have been cut short",
                        "check it against its source"});
  }
  // A table does not say which layers set an attribute, so each is taken to.
  for (LayerInfo& layer : layout.info.layers) {
    for (std::uint32_t i = 0; i < layout.info.attributes.size(); ++i) {
      layer.attributes.push_back(i);
    }
  }
  return layout;
}

}  // namespace strew
