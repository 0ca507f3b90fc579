#include "io/instances/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <exception>
#include <set>
#include <unordered_map>

#include "base/hash.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "given/from.hpp"
#include "io/geo/crs.hpp"
#include "io/instances/columns.hpp"
#include "io/instances/instances.hpp"
#include "io/layout/formats.hpp"
#include "math/vector.hpp"
#include "pattern/candidates.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

constexpr double kTallest = 150;  // Metres. More is very likely in another unit.
constexpr std::size_t kMostRemembered = 4096;

// The rows that have one kind of fault.
struct Faulty {
  std::size_t count = 0;
  std::size_t source = 0;  // Of the first.
  std::string problem, fix;

  void add(const Faulty& later) {
    if (count == 0) {
      *this = later;
    } else {
      count += later.count;
    }
  }
};

// What came of some rows.
struct Harvest {
  std::vector<RecordBlock> blocks;
  std::size_t rows = 0, chosen = 0;
  Faulty invalid, unknown, outside, swapped, mirrored;
  std::set<std::string> unknown_values;
  std::map<std::string, std::set<std::string>> seen;  // Values of the columns of `where`.
  std::optional<Region> strays;                       // Holds those outside.

  void add(Harvest& later) {
    std::ranges::move(later.blocks, std::back_inserter(blocks));
    rows += later.rows;
    chosen += later.chosen;
    for (const auto kind : {&Harvest::invalid, &Harvest::unknown, &Harvest::outside,
                            &Harvest::swapped, &Harvest::mirrored}) {
      (this->*kind).add(later.*kind);
    }
    if (unknown_values.size() < kMostRemembered) {
      unknown_values.merge(later.unknown_values);
    }
    for (auto& [name, values] : later.seen) {
      if (seen[name].size() < kMostRemembered) {
        seen[name].merge(values);
      }
    }
    strays = later.strays ? hull(strays.value_or(*later.strays), *later.strays) : strays;
  }
};

// What all threads share.
struct SheetPlan {
  const Terrain& terrain;
  const From& from;
  Sheet sheet;
  AssetLookup assets;
  Box extent;
  std::optional<std::string> own_layer;  // Rows of any other have its name in their ids.
  SheetColumns columns;
  RecordFields fields;
};

RecordFields fields_for(const SheetColumns& columns) {
  RecordFields fields;
  const auto add = [&](const auto& column, std::size_t words) {
    return column ? fields.add(words) : 0;
  };
  fields.asset = add(columns.asset, 1);
  fields.id = add(columns.id, 2);
  fields.y = add(columns.up, 1);
  fields.yaw = add(columns.yaw, 1);
  fields.height = add(columns.height, 1);
  fields.scale_parts = columns.scales ? 3 : columns.scale ? 1 : 0;
  fields.scale = add(fields.scale_parts, fields.scale_parts);
  fields.rotation = add(columns.rotation, 4);
  fields.attributes = add(columns.values.size(), columns.values.size());
  return fields;
}

std::uint32_t word_of(double number) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(number) + 0.0F);
}

// The sums of a spreadsheet's columns may well lie on the terrain.
bool is_total(std::string_view first_cell) {
  constexpr auto kLabels =
      std::to_array<std::string_view>({"total", "totals", "total:", "grand total", "sum"});
  return first_cell.size() >= 3 && first_cell[0] > '9' && first_cell.size() <= 11 &&
         std::ranges::count(kLabels, lower_case(first_cell)) > 0;
}

// Lets a map of strings be searched with a view.
struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Turns the rows of one piece into records.
class RecordMaker {
 public:
  RecordMaker(const SheetPlan& plan, Harvest& harvest)
      : plan_(plan),
        columns_(plan.columns),
        fields_(plan.fields),
        harvest_(harvest),
        verdicts_(columns_.filters.size()) {}

  void add(const Cells& cells) {
    cells_ = &cells;
    ++harvest_.rows;
    if (!is_chosen()) {
      return;
    }
    ++harvest_.chosen;
    const std::size_t start = words_.size();
    words_.resize(start + fields_.words, kLeftOut);
    valid_ = true;
    if (cells.texts.size() > plan_.sheet.header.size()) {
      reject(fmt::format("the row has {} fields and the header {}", cells.texts.size(),
                         plan_.sheet.header.size()),
             "put quotes round a value that holds the delimiter");
    }
    if (is_total(text(0))) {
      reject("it is a row of totals", "remove it");
    }
    std::uint32_t* words = &words_[start];
    const MapPoint at = read_position(words);
    read_size(words);
    read_rotation(words);
    read_id(words);
    for (std::size_t word = fields_.attributes;
         const AttributeInfo& attribute : columns_.attributes) {
      for (int part = 0; part < attribute.components; ++part, ++word) {
        const std::size_t column = columns_.values[word - fields_.attributes];
        words[word] = word_of(number(column, within(1e38)).value_or(attribute.fallback));
      }
    }
    if (!valid_) {
      words_.resize(start);
      return;
    }
    pending_.push_back({cells.source, read_asset(words)});
    points_.push_back(at);
    if (points_.size() == RecordBlock::kMostRecords) {
      flush();
    }
  }

  // Positions go onto the terrain many at a time. A row that is off it need have no known asset.
  void flush() {
    const std::vector<MapPoint> written = columns_.reading.crs ? points_ : std::vector<MapPoint>();
    to_world(points_);
    RecordBlock block;
    std::vector<MapPoint> swapped;
    std::vector<std::size_t> strays;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      std::uint32_t* words = &words_[i * fields_.words];
      if (!put_on_ground(points_[i], words)) {
        strays.push_back(i);
        swapped.push_back(written.empty() ? points_[i] : MapPoint{written[i].z, written[i].x});
      } else if (const std::string* value = pending_[i].unknown) {
        harvest_.unknown.add(
            {1, pending_[i].source, excerpt(*value) + " is no asset of the layer"});
        harvest_.unknown_values.insert(*value);
      } else {
        block.first_source = kept == 0 ? pending_[i].source : block.first_source;
        block.sources.push_back(
            static_cast<std::uint32_t>(pending_[i].source - block.first_source));
        std::copy_n(words, kept == i ? 0 : fields_.words, &words_[kept * fields_.words]);
        ++kept;
      }
    }
    to_world(swapped);
    for (std::size_t i = 0; i < strays.size(); ++i) {
      std::array<std::uint32_t, 2> unused{};
      const bool is_swapped = !written.empty() && put_on_ground(swapped[i], unused.data());
      (is_swapped ? harvest_.swapped : harvest_.outside).add({1, pending_[strays[i]].source});
      if (const auto [x, z] = points_[strays[i]]; std::isfinite(x + z)) {
        harvest_.strays = hull(harvest_.strays.value_or(Region{x, z, x, z}), Region{x, z, x, z});
      }
    }
    if (kept > 0) {
      block.words.assign(words_.data(), words_.data() + kept * fields_.words);
      const auto skips = [](std::uint32_t a, std::uint32_t b) { return b != a + 1; };
      if (std::ranges::adjacent_find(block.sources, skips) == block.sources.end()) {
        block.sources = std::vector<std::uint32_t>();
      }
      block.sources.shrink_to_fit();
      harvest_.blocks.push_back(std::move(block));
    }
    words_.clear();
    points_.clear();
    pending_.clear();
  }

 private:
  struct Pending {
    std::size_t source;
    const std::string* unknown;  // The value that names no asset, if it does not.
  };

  void to_world(std::vector<MapPoint>& points) const {
    if (columns_.reading.crs && !points.empty()) {
      geo::to_world(plan_.terrain, *columns_.reading.crs, points, plan_.sheet.file);
    }
  }

  // The far edges count, as the unit before them.
  bool put_on_ground(const MapPoint& at, std::uint32_t* words) const {
    const Box& box = plan_.extent;
    if (!(std::abs(at.x) + std::abs(at.z) < 4 * kFarthestPosition)) {
      return false;
    }
    const std::int64_t x = units_nearest(at.x);
    const std::int64_t z = units_nearest(at.z);
    words[0] = static_cast<std::uint32_t>(std::clamp(x, box.x0, box.x1 - 1) - box.x0);
    words[1] = static_cast<std::uint32_t>(std::clamp(z, box.z0, box.z1 - 1) - box.z0);
    return box.grown(1).contains(x, z);
  }

  [[nodiscard]] std::string_view text(std::size_t column) const {
    return column < cells_->texts.size() ? cells_->texts[column] : std::string_view();
  }

  void reject(std::string problem, std::string fix) {
    if (std::exchange(valid_, false)) {
      harvest_.invalid.add({1, cells_->source, std::move(problem), std::move(fix)});
    }
  }

  void reject(std::size_t column, std::string_view problem, std::string fix) {
    const std::string value = column < cells_->numbers.size()
                                  ? fmt::format("{}", cells_->numbers[column])
                                  : excerpt(text(column));
    reject(fmt::format("its {} is {}, {}", excerpt(plan_.sheet.header[column]), value, problem),
           std::move(fix));
  }

  // Nothing for a blank cell, or for one that is rejected.
  std::optional<double> number(const SheetColumn& column, const Limits& limits) {
    if (!column) {
      return std::nullopt;
    }
    double value = *column < cells_->numbers.size() ? cells_->numbers[*column]
                                                    : columns_.numbers.parse_plain(text(*column));
    if (!(value >= limits.least && value <= limits.most)) {
      value = unusual_number(*column, limits);
    }
    return std::isnan(value) ? std::nullopt : std::optional(value);
  }

  // NaN in the place of nothing.
  double unusual_number(std::size_t column, const Limits& limits) {
    const std::string_view cell = text(column);
    const std::optional<double> value =
        column < cells_->numbers.size() ? cells_->numbers[column] : columns_.numbers.parse(cell);
    if (value && *value >= limits.least && *value <= limits.most) {
      return *value;
    }
    if (value && !std::isnan(*value)) {
      reject(column, "which is out of range", "it must be " + limits.text());
    } else if (columns_.numbers.is_ambiguous(cell)) {
      reject(column, "which may be a fraction or thousands",
             R"(add "decimal_comma": true or false to "from")");
    } else if (!is_blank_cell(cell)) {
      reject(column, "which is no number", "mend it");
    }
    return NAN;
  }

  bool is_chosen() {
    bool chosen = true;
    for (std::size_t i = 0; i < columns_.filters.size(); ++i) {
      const SheetColumns::Filter& filter = columns_.filters[i];
      const std::string_view cell = text(filter.column);
      auto known = verdicts_[i].find(cell);
      if (known == verdicts_[i].end()) {
        const std::string value = name_from_csv(cell);
        known =
            verdicts_[i].emplace(cell, !cell.empty() && matches_any(value, filter.wanted)).first;
        harvest_.seen[filter.name].insert(value);
      }
      chosen = chosen && known->second;
    }
    return chosen;
  }

  MapPoint read_position(std::uint32_t* words) {
    constexpr Limits kAnywhere = within(1e12);
    const std::optional<double> first = number(columns_.level[0], kAnywhere);
    const std::optional<double> second = number(columns_.level[1], kAnywhere);
    const std::optional<double> up = number(columns_.up, kAnywhere);
    if (!first || !second) {
      reject(plan_.sheet.kind == Sheet::Kind::features ? "it is not a point" : "it has no position",
             plan_.sheet.kind == Sheet::Kind::features
                 ? R"(choose the points with "where": {"$type": "Point"})"
                 : "fill it in");
      return {};
    }
    const Space space = columns_.axes;
    if (columns_.space &&
        lower_case(text(*columns_.space)) != names_of(space).at(static_cast<std::size_t>(space))) {
      reject(*columns_.space, "unlike the first row's", "keep each space in a file of its own");
    }
    const double unit = columns_.unit;
    const double level_unit = columns_.reading.crs ? 1 : unit;
    const Point written{*first * level_unit, up.value_or(0) * unit, *second * level_unit};
    const Point at = position_from(space, space == Space::unreal || space == Space::blender
                                              ? Point{written.x, written.z, written.y}
                                              : written);
    if (up && std::abs(at.y) > kFarthestHeight) {
      reject(*columns_.up, "which is beyond any ground", "mend it");
    } else if (up) {
      words[fields_.y] = static_cast<std::uint32_t>(units_nearest(at.y));
    }
    return {at.x, at.z};
  }

  // Inventories write 0 for a tree that was not measured, and OpenStreetMap such as "12 m".
  std::optional<double> read_height() {
    const std::string_view cell = text(*columns_.height);
    const bool has_unit =
        !cell.empty() && (cell.back() < '0' || cell.back() > '9') && !columns_.numbers.parse(cell);
    std::optional<double> height = has_unit ? parse_width(cell) : std::nullopt;
    height = height ? height
                    : number(columns_.height, between(0, 1e9)).value_or(0) * columns_.height_unit;
    if (*height > kTallest && !plan_.from.height_scale) {
      reject(*columns_.height, "which is taller than any tree",
             R"(mend it, or add the metres in its unit to "from", as in "height_scale": 0.01)");
    }
    return *height > 0 ? height : std::nullopt;
  }

  void read_size(std::uint32_t* words) {
    constexpr Limits kFactors = within(kScaleLimits.most);
    std::optional<Vec3> scale;
    if (const auto& parts = columns_.scales) {
      const auto factor = [&](std::size_t i) { return number((*parts)[i], kFactors); };
      if (const auto x = factor(0), y = factor(1), z = factor(2); x || y || z) {
        scale = scale_in(columns_.axes,
                         {static_cast<float>(x.value_or(1)), static_cast<float>(y.value_or(1)),
                          static_cast<float>(z.value_or(1))});
      }
    }
    if (const auto height = columns_.height && !scale ? read_height() : std::nullopt) {
      words[fields_.height] = word_of(*height);
    } else if (const auto factor = scale ? std::nullopt : number(columns_.scale, kFactors)) {
      const auto all = static_cast<float>(*factor);
      scale = Vec3{all, all, all};
    }
    if (!scale) {
      return;
    }
    const std::array factors{scale->x, scale->y, scale->z};
    for (std::size_t i = 0; i < fields_.scale_parts; ++i) {
      words[fields_.scale + i] = word_of(std::abs(factors[i]));
      if (factors[i] == 0) {
        reject("its scale is 0", "give one above 0, or leave it blank");
      }
    }
    if (std::ranges::min(factors) < 0) {
      harvest_.mirrored.add({1, cells_->source});
    }
  }

  void read_rotation(std::uint32_t* words) {
    if (const std::optional<double> yaw = number(columns_.yaw, within(1e6))) {
      // Left-handed spaces turn the other way.
      const bool reversed = columns_.axes == Space::unreal || columns_.axes == Space::unity;
      words[fields_.yaw] =
          word_of((reversed ? -1 : 1) * (std::abs(*yaw) < 720 ? *yaw : std::fmod(*yaw, 720)));
    }
    if (!columns_.rotation) {
      return;
    }
    std::array<double, 4> q{};
    int given = 0;
    for (std::size_t i = 0; i < q.size(); ++i) {
      const std::optional<double> part = number((*columns_.rotation)[i], within(2));
      q[i] = part.value_or(0);
      given += part ? 1 : 0;
    }
    const double square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    if (given > 0 && (given < 4 || std::abs(square - 1) > 0.1)) {
      reject("its rotation is no quaternion of length 1", "mend it");
    } else if (given > 0) {
      // One that is as near to unit length as floats get keeps its bits.
      const double size = std::abs(square - 1) < 1e-5 ? 1 : std::sqrt(square);
      const auto part = [&](std::size_t i) { return static_cast<float>(q[i] / size); };
      const auto [x, y, z, w] = rotation_from(columns_.axes, {part(0), part(1), part(2), part(3)});
      for (std::size_t word = fields_.rotation; const float one : {x, y, z, w}) {
        words[word++] = word_of(one);
      }
    }
  }

  // A whole number is kept, unless it is of the kind that hand edits give.
  void read_id(std::uint32_t* words) const {
    const std::string_view cell = columns_.id ? text(*columns_.id) : std::string_view();
    // Programs write a column with gaps as 12.0.
    const char* end = cell.data() + cell.size() - (cell.ends_with(".0") ? 2 : 0);
    std::uint64_t whole = 0;
    const auto [stop, failure] = std::from_chars(cell.data(), end, whole);
    auto id = failure == std::errc() && stop == end ? std::optional(whole) : std::nullopt;
    if (!id && is_blank_cell(cell)) {
      return;
    }
    if (!id || *id >> 63U != 0 || kind_of(*id) == IdKind::by_hand) {
      id = make_id(IdKind::derived, hash_text(0, composed(cell)));
    }
    if (columns_.layer && plan_.own_layer && text(*columns_.layer) != *plan_.own_layer) {
      id = make_id(IdKind::derived, hash_text(*id, text(*columns_.layer)));
    }
    words[fields_.id] = static_cast<std::uint32_t>(*id);
    words[fields_.id + 1] = static_cast<std::uint32_t>(*id >> 32U);
  }

  const std::string* read_asset(std::uint32_t* words) {
    if (!columns_.asset) {
      return nullptr;
    }
    const std::string_view cell = text(*columns_.asset);
    auto known = assets_.find(cell);
    if (known == assets_.end()) {
      known = assets_.emplace(cell, plan_.assets.find(name_from_csv(cell))).first;
    }
    words[fields_.asset] = known->second;
    return known->second == AssetLookup::kUnknown ? &known->first : nullptr;
  }

  const SheetPlan& plan_;
  const SheetColumns& columns_;
  const RecordFields& fields_;
  Harvest& harvest_;
  std::vector<std::map<std::string, bool, std::less<>>> verdicts_;  // Of each filter, by value.
  std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>> assets_;
  const Cells* cells_ = nullptr;
  bool valid_ = true;
  std::vector<std::uint32_t> words_;
  std::vector<MapPoint> points_;  // As the file has them, if they are on a map.
  std::vector<Pending> pending_;
};

std::string in_all(std::size_t count) {
  return count > 1 ? fmt::format(" ({} rows in all)", count) : "";
}

void refuse_empty_choice(const SheetPlan& plan, Harvest& harvest) {
  for (const SheetColumns::Filter& filter : plan.columns.filters) {
    const std::set<std::string>& seen = harvest.seen[filter.name];
    const auto is_wanted = [&](const std::string& value) {
      return matches_any(value, filter.wanted);
    };
    if (!filter.wanted.empty() && std::ranges::none_of(seen, is_wanted)) {
      throw Error(ErrorKind::usage, plan.sheet.file,
                  fmt::format(R"(no row's "{}" is "{}")", filter.name, filter.wanted.front()),
                  suggest_name(filter.wanted.front(), {seen.begin(), seen.end()}));
    }
  }
  throw Error(ErrorKind::usage, plan.sheet.file, "none of its rows was chosen",
              R"(loosen "where")");
}

[[noreturn]] void refuse_swapped(const SheetPlan& plan, const Faulty& swapped, bool all) {
  const SheetColumns& columns = plan.columns;
  const bool degrees = columns.degrees || !columns.reading.crs.value_or("").empty();
  const char* first = degrees ? "longitude" : "east";
  const char* second = degrees ? "latitude" : "north";
  const std::vector<std::string>& header = plan.sheet.header;
  throw Error(
      ErrorKind::usage, plan.sheet.place_of(swapped.source),
      fmt::format("its {} and {} seem swapped: it is on the terrain only the other way round{}",
                  first, second, in_all(swapped.count)),
      all ? fmt::format(R"(add "columns": {{"{}": {}, "{}": {}}} to "from")", first,
                        json_string(header[columns.level[1]]), second,
                        json_string(header[columns.level[0]]))
          : R"(mend it, or add "allow": "invalid" to "from" to leave such rows out)");
}

[[noreturn]] void refuse_unknown(const SheetPlan& plan, const Harvest& harvest) {
  constexpr std::size_t kMostListed = 12;
  std::string list;
  for (std::size_t listed = 0; const std::string& value : harvest.unknown_values) {
    if (listed++ < kMostListed) {
      list += fmt::format("{}: \"\", ", json_string(value));
    }
  }
  std::string names;
  for (const std::string& name :
       std::span(plan.assets.names()).first(std::min(plan.assets.names().size(), kMostListed))) {
    names += json_string(name) + ", ";
  }
  throw Error(
      ErrorKind::usage, plan.sheet.place_of(harvest.unknown.source),
      harvest.unknown.problem + in_all(harvest.unknown.count),
      fmt::format(R"(add "assets": {{{}"*": ""}} to "from", with {}or "" to let the weights )"
                  R"(choose; or "allow": "unknown" to leave such rows out)",
                  list, names));
}

}  // namespace

AssetLookup::AssetLookup(const From& from, std::vector<std::string> names)
    : names_(std::move(names)) {
  const auto folded = [](std::string_view text) { return lower_case(composed(trimmed(text))); };
  for (const auto& [value, name] : from.assets) {
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end() && !name.empty()) {
      throw Error(ErrorKind::usage, "",
                  fmt::format(R"("assets" gives "{}" for "{}", and the layer has no such asset)",
                              name, value),
                  suggest_name(name, names_));
    }
    const auto asset = name.empty() ? kLeftOut : static_cast<std::uint32_t>(found - names_.begin());
    if (value.ends_with('*')) {
      prefixes_.emplace(lower_case(composed(value.substr(0, value.size() - 1))), asset);
    } else {
      exact_.emplace(value, asset);
      folded_.emplace(folded(value), asset);
    }
  }
  for (std::uint32_t asset = 0; asset < names_.size(); ++asset) {
    if (folded_.emplace(folded(names_[asset]), asset).second || from.assets.empty()) {
      exact_.emplace(names_[asset], asset);
    }
  }
}

std::uint32_t AssetLookup::find(std::string_view value, bool by_wildcard) const {
  if (const auto exact = exact_.find(std::string(value)); exact != exact_.end()) {
    return exact->second;
  }
  const std::string folded = lower_case(composed(trimmed(value)));
  if (const auto alike = folded_.find(folded); alike != folded_.end()) {
    return alike->second;
  }
  // Of two that match, the longer sorts later.
  for (auto prefix = prefixes_.rbegin(); prefix != prefixes_.rend(); ++prefix) {
    if (folded.starts_with(prefix->first) && (by_wildcard || !prefix->first.empty())) {
      return prefix->second;
    }
  }
  return by_wildcard && is_blank_cell(value) ? kLeftOut : kUnknown;
}

struct SheetReader::State {
  SheetPlan plan;
  bool settled = false;
  Harvest harvest;
};

SheetReader::SheetReader(const Recipe& recipe, const Layer& layer, Sheet sheet, AssetLookup assets)
    : state_(std::make_unique<State>(State{{recipe.terrain, *layer.from, std::move(sheet),
                                            std::move(assets), reachable_ground(recipe, layer)}})) {
  // A layout's ids are unique only within one of its layers.
  const auto chosen = layer.from->where.find("layer");
  if (chosen == layer.from->where.end() || chosen->second.size() != 1 || chosen->second[0] == "*") {
    state_->plan.own_layer = layer.seed.value_or(layer.name);
  }
}

SheetReader::~SheetReader() = default;

void SheetReader::read(std::size_t pieces, const RowFeed& feed) {
  constexpr std::size_t kSampled = 200;
  SheetPlan& plan = state_->plan;
  if (!state_->settled && pieces > 0) {
    std::vector<std::vector<std::string>> sample;
    feed(0, [&](const Cells& cells) {
      if (sample.size() < kSampled) {
        std::vector<std::string>& row = sample.emplace_back(cells.texts.begin(), cells.texts.end());
        for (std::size_t i = 0; i < cells.numbers.size(); ++i) {
          row[i] = fmt::format("{}", cells.numbers[i]);
        }
      }
    });
    plan.columns = find_sheet_columns(plan.terrain, plan.from, plan.sheet, sample);
    plan.fields = fields_for(plan.columns);
    state_->settled = true;
  }
  std::vector<Harvest> harvests(pieces);
  std::vector<std::exception_ptr> errors(pieces);  // So that the first is told, on any threads.
  parallel_for(pieces, [&](std::size_t piece) {
    try {
      RecordMaker maker(plan, harvests[piece]);
      feed(piece, [&](const Cells& cells) { maker.add(cells); });
      maker.flush();
    } catch (const Error&) {
      errors[piece] = std::current_exception();
    }
  });
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    if (errors[piece]) {
      std::rethrow_exception(errors[piece]);
    }
    state_->harvest.add(harvests[piece]);
  }
  if (state_->harvest.blocks.size() >> (32 - RecordBlock::kBits) != 0) {
    throw Error(ErrorKind::input, plan.sheet.file, "it has too many rows", "split it");
  }
}

std::shared_ptr<const InstanceTable> SheetReader::finish(Warnings& warnings) {
  const SheetPlan& plan = state_->plan;
  const Sheet& sheet = plan.sheet;
  Harvest& harvest = state_->harvest;
  const auto minds = [&](RowFault fault, std::size_t count) {
    return count > 0 && std::ranges::count(plan.from.allow, fault) == 0;
  };
  if (harvest.rows > 0 && harvest.chosen == 0) {
    refuse_empty_choice(plan, harvest);
  }
  const bool none_inside = harvest.blocks.empty() && harvest.unknown.count == 0;
  if (const Faulty& invalid = harvest.invalid;
      minds(RowFault::invalid, invalid.count) ||
      (invalid.count > 0 && invalid.count == harvest.chosen)) {
    throw Error(ErrorKind::input, sheet.place_of(invalid.source),
                invalid.problem + in_all(invalid.count),
                invalid.fix + (invalid.count == harvest.chosen
                                   ? ""
                                   : R"(, or add "allow": "invalid" to leave such rows out)"));
  }
  if (minds(RowFault::invalid, harvest.swapped.count) ||
      (none_inside && harvest.swapped.count > 0)) {
    refuse_swapped(plan, harvest.swapped, none_inside);
  }
  if (minds(RowFault::unknown, harvest.unknown.count)) {
    refuse_unknown(plan, harvest);
  }
  if (minds(RowFault::outside, harvest.outside.count) && none_inside) {
    const auto [x0, z0, x1, z1] = harvest.strays.value_or(Region{});
    throw Error(ErrorKind::usage, sheet.place_of(harvest.outside.source),
                fmt::format("read as {}, every row lies off the terrain, at x {:.0f} to {:.0f} and "
                            "z {:.0f} to {:.0f}",
                            plan.columns.reading.description, x0, x1, z0, z1),
                R"(give "from" the file's "space", "unit_scale", "crs" or "coordinates", or )"
                R"("allow": "outside" if it may have nothing here)");
  }
  if (minds(RowFault::outside, harvest.outside.count)) {
    warnings.push_back(rows_outside(sheet.place_of(harvest.outside.source), harvest.outside.count));
  }
  if (minds(RowFault::mirrored, harvest.mirrored.count)) {
    warnings.push_back({sheet.place_of(harvest.mirrored.source),
                        "it has a negative scale, which instances cannot, and is not mirrored" +
                            in_all(harvest.mirrored.count),
                        R"(mirror its mesh instead, or add "allow": "mirrored" to "from")"});
  }
  auto table = std::make_shared<const InstanceTable>(
      InstanceTable::Contents{plan.extent, plan.fields, plan.assets.names(),
                              plan.columns.attributes, std::move(harvest.blocks), sheet.place_of,
                              sheet.is_layout || plan.from.space || plan.columns.space});
  if (const auto& [count, first, second] = table->clashes(); minds(RowFault::repeated, count)) {
    throw Error(ErrorKind::input, table->place_of(second),
                fmt::format("its id is that of {} too{}", table->place_of(first), in_all(count)),
                R"(give each row its own, with every digit, or add "allow": "repeated" to "from" )"
                "to know such rows by their places");
  }
  if (const auto& [count, first, second] = table->copies(); minds(RowFault::repeated, count)) {
    warnings.push_back(
        {table->place_of(second),
         fmt::format("it repeats {}, and is left out{}", table->place_of(first), in_all(count)),
         R"(remove it, or add "allow": "repeated" to "from")"});
  }
  return table;
}

}  // namespace strew
