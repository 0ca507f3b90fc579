#include "io/instances/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/names.hpp"
#include "io/geo/crs.hpp"
#include "io/layout/formats.hpp"
#include "math/vector.hpp"

namespace strew {
namespace {

using Names = std::vector<std::string>;
using Sample = std::vector<Names>;

// Each of our columns, and the names that it goes by.
const std::map<std::string, Names>& usual_names() {
  static const std::map<std::string, Names> names{
      {"x", {"x"}},
      {"y", {"y"}},
      {"z", {"z"}},
      {"longitude", {"longitude", "lon", "long", "lng"}},
      {"latitude", {"latitude", "lat"}},
      {"east", {"east", "easting"}},
      {"north", {"north", "northing"}},
      {"asset", {"asset", "species"}},
      {"id", {"id"}},
      {"layer", {"layer"}},
      {"space", {"space"}},
      {"height", {"height"}},
      {"yaw", {"yaw"}},
      {"scale", {"scale"}},
      {"sx", {"sx"}},
      {"sy", {"sy"}},
      {"sz", {"sz"}},
      {"qx", {"qx"}},
      {"qy", {"qy"}},
      {"qz", {"qz"}},
      {"qw", {"qw"}}};
  return names;
}

std::string folded_name(std::string_view name) { return lower_case(composed(trimmed(name))); }

// A column's name, and the metres in the unit that it ends with, as "Height (ft)" and "x_m" do.
std::pair<std::string, std::optional<double>> without_unit(std::string_view written) {
  const std::string name = folded_name(written);
  const std::size_t cut = name.find_first_of("([_ ");
  std::string unit = cut == std::string::npos ? "" : name.substr(cut);
  std::erase_if(unit, [](char letter) {
    return std::string_view("()[]_ ").find(letter) != std::string_view::npos;
  });
  const std::optional<double> metres = unit.empty() ? std::nullopt : parse_width("1 " + unit);
  const bool is_unit = (metres && unit.find_first_of("0123456789") == std::string::npos) ||
                       unit == "deg" || unit == "degrees" || unit == "°";
  return is_unit ? std::pair(name.substr(0, cut), metres)
                 : std::pair(name, std::optional<double>());
}

// Groups of three digits, as in 1,250 or 12.345.678.
bool is_grouped(std::string_view number, char separator) {
  number.remove_prefix(number.starts_with('-') || number.starts_with('+') ? 1 : 0);
  const std::size_t first = number.find(separator);
  bool grouped = first >= 1 && first <= 3 && number[0] != '0' && (number.size() - first) % 4 == 0;
  for (std::size_t i = 0; grouped && i < number.size(); ++i) {
    grouped = i >= first && (i - first) % 4 == 0 ? number[i] == separator
                                                 : number[i] >= '0' && number[i] <= '9';
  }
  return grouped;
}

// With `point` for its decimal point, and the other mark between thousands if at all.
std::optional<double> parse_with(std::string text, char point) {
  const char other = point == '.' ? ',' : '.';
  if (text.find(other) != std::string::npos) {
    if (text.find(other, text.find(point)) != std::string::npos ||
        !is_grouped(std::string_view(text).substr(0, text.find(point)), other)) {
      return std::nullopt;
    }
    std::erase(text, other);
  }
  std::replace(text.begin(), text.end(), point, '.');
  return parse_number(text);
}

class ColumnFinder {
 public:
  ColumnFinder(const Terrain& terrain, const From& from, const Sheet& sheet, const Sample& sample)
      : terrain_(terrain), from_(from), sheet_(sheet), sample_(sample) {
    for (const auto& named : from.columns) {
      if (!usual_names().contains(named.first)) {
        Names known;
        for (const auto& usual : usual_names()) {
          known.push_back(usual.first);
        }
        refuse(fmt::format(R"("columns" has "{}", which Strew does not read)", named.first),
               suggest_name(named.first, known));
      }
    }
  }

  SheetColumns find() && {
    SheetColumns& found = found_;
    found.asset = role("asset");
    found.id = role("id");
    found.layer = role("layer");
    found.yaw = role("yaw");
    found.height = role("height");
    found.scale = role("scale");
    found.scales = all_of<3>({"sx", "sy", "sz"});
    found.rotation = all_of<4>({"qx", "qy", "qz", "qw"});
    for (const auto& [name, wanted] : from_.where) {
      found.filters.push_back({named(name), name, wanted});
    }
    find_attributes();
    find_number_style();
    find_space();
    find_position();
    const auto unit_of = [&](std::size_t column) {
      return without_unit(sheet_.header[column]).second;
    };
    const double per_metre = units_per_metre(found.axes);
    const double length =
        from_.unit_scale.value_or(unit_of(found.level[0]).value_or(1 / per_metre));
    found.unit = length == 1 / per_metre ? 1 : length * per_metre;
    if (found.height) {
      found.height_unit = from_.height_scale.value_or(
          unit_of(*found.height).value_or(found.reading.crs ? 1 : length));
    }
    return std::move(found_);
  }

 private:
  [[noreturn]] void refuse(std::string problem, std::string fix) const {
    throw Error(ErrorKind::usage, sheet_.file, std::move(problem), std::move(fix));
  }

  // The first column for which `matches` holds. It must be the only one of its name.
  [[nodiscard]] SheetColumn first_where(const auto& matches) const {
    const Names& header = sheet_.header;
    const auto found = std::ranges::find_if(header, matches);
    if (found != header.end() && std::ranges::count(header, *found) > 1) {
      refuse(fmt::format("it has two columns named {}", excerpt(*found)), "rename or remove one");
    }
    return found == header.end() ? SheetColumn() : found - header.begin();
  }

  [[nodiscard]] SheetColumn maybe_named(const std::string& name) const {
    const SheetColumn exact = first_where([&](const std::string& own) { return own == name; });
    return exact ? exact : first_where([wanted = folded_name(name)](const std::string& own) {
      return folded_name(own) == wanted;
    });
  }

  [[nodiscard]] std::size_t named(const std::string& name) const {
    const SheetColumn column = maybe_named(name);
    if (!column) {
      refuse("it has no column " + excerpt(name), suggest_name(name, sheet_.header));
    }
    return *column;
  }

  [[nodiscard]] bool is_told(const std::string& ours) const {
    const auto told = from_.columns.find(ours);
    return told != from_.columns.end() && !told->second.empty();
  }

  // A column that `columns` gives to one of ours is not also another by its usual name.
  [[nodiscard]] SheetColumn role(const std::string& ours) const {
    if (from_.columns.contains(ours)) {
      return is_told(ours) ? named(from_.columns.at(ours)) : SheetColumn();
    }
    for (const std::string& name : usual_names().at(ours)) {
      SheetColumn column = maybe_named(name);
      column = column ? column : first_where([&](const std::string& own) {
        return without_unit(own).first == name;
      });
      const auto takes_it = [&](const auto& told) { return maybe_named(told.second) == column; };
      if (column && std::ranges::none_of(from_.columns, takes_it)) {
        return column;
      }
    }
    return std::nullopt;
  }

  template <std::size_t Count>
  [[nodiscard]] std::optional<std::array<std::size_t, Count>> all_of(const Names& ours) const {
    std::array<std::size_t, Count> columns{};
    for (std::size_t i = 0; i < Count; ++i) {
      const SheetColumn column = role(ours[i]);
      const auto exists = [&](const std::string& other) { return role(other).has_value(); };
      const auto is_off = [&](const std::string& other) {
        return from_.columns.contains(other) && !is_told(other);
      };
      if (!column && Count > 2 && std::ranges::any_of(ours, exists) &&
          std::ranges::none_of(ours, is_off)) {
        refuse(fmt::format(R"(it has "{}", but no column "{}")",
                           *std::ranges::find_if(ours, exists), ours[i]),
               fmt::format(R"(name it in "columns", or add "columns": {{"{}": ""}} to do without)",
                           ours[i]));
      }
      if (!column) {
        return std::nullopt;
      }
      columns[i] = *column;
    }
    return columns;
  }

  // A layout has "tint.x" and so on for an attribute of several components.
  void find_attributes() {
    for (const auto& [name, column] : from_.attributes) {
      const std::size_t before = found_.values.size();
      for (const std::string_view suffix : kCsvComponents) {
        if (const SheetColumn part = maybe_named(column + std::string(suffix))) {
          found_.values.push_back(*part);
        }
      }
      if (found_.values.size() == before) {
        found_.values.push_back(named(column));
      }
      found_.attributes.push_back(
          {name, static_cast<int>(found_.values.size() - before), name == "tint" ? 1.0F : 0.0F});
    }
  }

  void find_number_style() {
    Names cells;
    for (const char* ours : {"x", "y", "z", "longitude", "latitude", "east", "north", "height",
                             "yaw", "scale", "qw"}) {
      const SheetColumn column = role(ours);
      for (const Names& row : sample_) {
        if (column && *column < row.size()) {
          cells.push_back(row[*column]);
        }
      }
    }
    // JSON's own numbers always have a point.
    found_.numbers = sheet_.kind == Sheet::Kind::table
                         ? NumberStyle(from_.decimal_comma, sheet_.semicolons, cells)
                         : NumberStyle();
  }

  // A layout in an engine's space says so in each row.
  void find_space() {
    found_.axes =
        sheet_.kind == Sheet::Kind::table ? from_.space.value_or(Space::gltf) : Space::gltf;
    if (from_.space.value_or(Space::gltf) != found_.axes) {
      refuse(R"(its format has axes of its own, so "space" does not apply)", "remove it");
    }
    const SheetColumn column = role("space");
    if (column && !from_.space && !sample_.empty() && *column < sample_[0].size()) {
      const Names names = space_names();
      const auto space = std::ranges::find(names, folded_name(sample_[0][*column]));
      found_.space = space != names.end() ? column : std::nullopt;
      found_.axes = space != names.end() ? static_cast<Space>(space - names.begin()) : found_.axes;
    }
  }

  [[nodiscard]] std::vector<MapPoint> sample_of(const std::array<std::size_t, 2>& level) const {
    std::vector<MapPoint> points;
    for (const Names& row : sample_) {
      const auto number = [&](std::size_t column) {
        return column < row.size() ? found_.numbers.parse(row[column]) : std::nullopt;
      };
      const std::optional<double> x = number(level[0]);
      const std::optional<double> z = number(level[1]);
      if (x && z && (*x != 0 || *z != 0)) {
        points.push_back({*x, *z});
      }
    }
    return points;
  }

  // By the middle half of the sample, so that a few wild rows have no say.
  [[nodiscard]] MapReading reading_for(const std::array<std::size_t, 2>& level,
                                       std::optional<Coordinates> implied) const {
    std::vector<MapPoint> points = sample_of(level);
    Region bounds;
    if (const std::size_t skipped = points.size() / 4; !points.empty()) {
      std::ranges::sort(points, {}, &MapPoint::x);
      bounds.x0 = points[skipped].x;
      bounds.x1 = points[points.size() - 1 - skipped].x;
      std::ranges::sort(points, {}, &MapPoint::z);
      bounds.z0 = points[skipped].z;
      bounds.z1 = points[points.size() - 1 - skipped].z;
    }
    const ShapeFile keys{.coordinates = from_.coordinates ? from_.coordinates : implied,
                         .crs = from_.crs};
    return reading_of(terrain_, keys, sheet_.crs, bounds, sheet_.file);
  }

  // GIS programs call east and north x and y, and may add a z.
  [[nodiscard]] bool is_on_map(const std::array<std::size_t, 2>& xy,
                               const std::array<std::size_t, 2>& xz) const {
    constexpr double kSameDistrict = 50000;  // Metres.
    const MapReading reading = reading_for(xy, {});
    const Georeference& grid = *terrain_.georeference;
    if (!reading.crs || (grid.crs.empty() && !reading.crs->empty())) {
      return false;
    }
    const auto mostly_in = [](const std::vector<MapPoint>& points, const Region& area) {
      return 2 * std::ranges::count_if(
                     points,
                     [&](const MapPoint& at) {
                       return touch(area, {at.x, at.z, at.x, at.z}) && !std::isnan(at.x + at.z);
                     }) >
             std::ssize(points);
    };
    std::vector<MapPoint> points = sample_of(xy);
    geo::to_world(terrain_, *reading.crs, points, sheet_.file);
    const Region extent = frame_of(terrain_).extent;
    return mostly_in(points, grown(extent, kSameDistrict)) &&
           (!reading.crs->empty() || geo::in_degrees(grid) || !mostly_in(sample_of(xz), extent));
  }

  void take_map(const std::array<std::size_t, 2>& level, std::optional<Coordinates> implied) {
    found_.level = level;
    found_.reading = reading_for(level, implied);
    found_.degrees = implied == Coordinates::degrees;
    found_.axes = Space::gltf;
    // Elevations are seldom of the terrain's datum, so they count only if they are asked for.
    found_.up = is_told("y") && role("y") != level[1] ? role("y") : std::nullopt;
  }

  void find_position() {
    const bool z_is_up = found_.axes == Space::unreal || found_.axes == Space::blender;
    const auto world = all_of<2>({"x", z_is_up ? "y" : "z"});
    const auto xy = all_of<2>({"x", "y"});
    const auto degrees = all_of<2>({"longitude", "latitude"});
    const auto map = all_of<2>({"east", "north"});
    const bool is_ours =
        world && (is_told("x") || is_told("z") || from_.space || sheet_.is_layout ||
                  sheet_.kind == Sheet::Kind::scene || from_.coordinates == Coordinates::world);
    const bool says_map =
        !from_.crs.empty() || from_.coordinates.value_or(Coordinates::world) != Coordinates::world;
    const bool may_be_map = says_map || (terrain_.georeference && !is_ours);
    if (sheet_.kind == Sheet::Kind::features && !is_told("x") && !is_told("longitude") &&
        !is_told("east")) {
      take_map({0, 1}, {});
    } else if (degrees && !is_told("east") && from_.coordinates != Coordinates::map &&
               (is_told("longitude") ||
                ((may_be_map || !world) && (from_.crs.empty() || !(map || xy))))) {
      take_map(*degrees, Coordinates::degrees);
    } else if (map && (is_told("east") || may_be_map || !world)) {
      take_map(*map, terrain_.georeference ? std::nullopt : std::optional(Coordinates::map));
    } else if (xy && may_be_map && (says_map || !world || is_on_map(*xy, *world))) {
      take_map(*xy, {});
    } else if (world) {
      found_.level = *world;
      found_.up = role(z_is_up ? "z" : "y");
      found_.reading = {std::nullopt, "the recipe's x and z"};
    } else if (xy) {
      refuse(R"(it has "x" and "y" but no "z", and y is up in Strew)",
             R"(in "from", add "columns": {"z": "y"} if y grows down the map, or "space": )"
             R"("blender" if it grows up the map)");
    } else {
      std::string names;
      for (const std::string& name :
           std::span(sheet_.header).first(std::min<std::size_t>(sheet_.header.size(), 20))) {
        names += (names.empty() ? "" : ", ") + excerpt(name);
      }
      refuse("no two of its columns are a position: it has " + names,
             R"(name them in "from", as in "columns": {"x": "NAME", "z": "NAME"}, or as )"
             R"("longitude" and "latitude", or "east" and "north")");
    }
  }

  const Terrain& terrain_;
  const From& from_;
  const Sheet& sheet_;
  const Sample& sample_;
  SheetColumns found_;
};

}  // namespace

NumberStyle::NumberStyle(std::optional<bool> decimal_comma, bool semicolons, const Names& cells)
    : told_(decimal_comma) {
  const auto shows = [&](char point) {
    return std::ranges::any_of(cells, [&](const std::string& cell) {
      return cell.find(point) != std::string::npos && !is_grouped(cell, point) &&
             parse_with(cell, point);
    });
  };
  commas_ = decimal_comma.value_or(shows(','));
  comma_is_usual_ = commas_ || (semicolons && !shows('.'));
}

bool NumberStyle::is_ambiguous(std::string_view cell) const {
  return !told_ &&
         ((!comma_is_usual_ && is_grouped(cell, ',')) || (commas_ && is_grouped(cell, '.'))) &&
         cell.find_first_of(",.") == cell.find_last_of(",.");
}

std::optional<double> NumberStyle::parse(std::string_view cell) const {
  if (const double number = parse_plain(cell); std::isfinite(number)) {
    return number;
  }
  std::string text(trimmed(cell));
  // A minus sign, a degree sign, and the spaces and apostrophes that go between thousands.
  for (const auto& [sign, plain] : {std::pair<std::string_view, std::string_view>{"\u2212", "-"},
                                    {"°", ""},
                                    {"\u00A0", ""},
                                    {"\u202F", ""},
                                    {"'", ""},
                                    {"’", ""}}) {
    for (std::size_t at = text.find(sign); at != std::string::npos; at = text.find(sign, at)) {
      text.replace(at, sign.size(), plain);
    }
  }
  if (is_grouped(std::string_view(text).substr(0, text.find_first_of(",.")), ' ')) {
    std::erase(text, ' ');
  }
  if (is_ambiguous(text)) {
    return std::nullopt;
  }
  const bool comma_first = told_.value_or(comma_is_usual_ && text.find(',') != std::string::npos);
  const std::optional<double> usual = parse_with(text, comma_first ? ',' : '.');
  return usual ? usual : parse_with(text, comma_first ? '.' : ',');
}

bool is_blank_cell(std::string_view cell) {
  constexpr auto kBlanks = std::to_array<std::string_view>(
      {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "<null>", "none", "\\n"});
  return cell.size() <= 8 && std::ranges::count(kBlanks, lower_case(trimmed(cell))) > 0;
}

bool names_a_position(const From& from, std::span<const std::string_view> row) {
  const auto has = [&](const char* ours) {
    const auto told = from.columns.find(ours);
    return std::ranges::any_of(row, [&](std::string_view cell) {
      return told != from.columns.end()
                 ? !cell.empty() && folded_name(cell) == folded_name(told->second)
                 : std::ranges::count(usual_names().at(ours), without_unit(cell).first) > 0;
    });
  };
  return (has("x") && (has("y") || has("z"))) || (has("longitude") && has("latitude")) ||
         (has("east") && has("north"));
}

SheetColumns find_sheet_columns(const Terrain& terrain, const From& from, const Sheet& sheet,
                                const Sample& sample) {
  return ColumnFinder(terrain, from, sheet, sample).find();
}

}  // namespace strew
