// Each kind of file that `from` takes, as a sheet.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "given/instance_table.hpp"
#include "io/file/files.hpp"
#include "io/gltf/objects.hpp"
#include "io/instances/instances.hpp"
#include "io/instances/rows.hpp"
#include "io/layout/formats.hpp"
#include "io/shapes/shapes.hpp"
#include "io/text/text.hpp"
#include "recipe/describe.hpp"
#include "recipe/validate.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

using Path = std::filesystem::path;
using SharedTable = std::shared_ptr<const InstanceTable>;

constexpr std::size_t kRowsInAPiece = 4096;
constexpr std::array kPoseColumns{"x", "y", "z", "qx", "qy", "qz", "qw", "sx", "sy", "sz"};

// A text file, decoded a part at a time, so that neither it nor its pages are ever all in memory.
class TextStream {
 public:
  explicit TextStream(Path path) : path_(std::move(path)) {}

  std::string text;      // Decoded, and not yet dropped. It ends with a line, or with the file.
  std::size_t line = 1;  // At which it starts.

  [[nodiscard]] bool ended() const { return ended_; }

  void read_more() {
    constexpr std::size_t kPart = std::size_t{1} << 19U;
    const FileBytes file = read_file(path_);
    const std::string_view rest = text_of(file.bytes).substr(std::min(offset_, file.bytes.size()));
    std::size_t size = std::min(rest.find_first_of("\r\n", kPart), rest.size());
    size = std::min(size + (rest.substr(size).starts_with("\r\n") ? 2 : 1), rest.size());
    text += decode_text(bytes_of(rest.substr(0, size)), path_text(path_), ErrorKind::input,
                        line + std::ranges::count(text, '\n'));
    offset_ += size;
    ended_ = size == rest.size();
  }

 private:
  Path path_;
  std::size_t offset_ = 0;
  bool ended_ = false;
};

std::span<const std::string_view> fields_of(const TableReader& row,
                                            std::vector<std::string_view>& room) {
  room.resize(row.size());
  for (std::size_t i = 0; i < room.size(); ++i) {
    room[i] = row.field(i);
  }
  return room;
}

// Each name's index in a header, to which it is added if it is new.
class HeaderIndex {
 public:
  explicit HeaderIndex(std::vector<std::string>& header) : header_(header) {
    for (const std::string& name : header) {
      indices_.emplace(name, indices_.size());
    }
  }

  void add(const auto& values) {
    for (const auto& named : values) {
      if (indices_.emplace(named.first, header_.size()).second) {
        header_.push_back(named.first);
      }
    }
  }

  // The cells before `first` are not theirs to set.
  void fill(const auto& values, std::size_t first, std::vector<std::string_view>& cells) const {
    cells.assign(indices_.size(), {});
    for (const auto& [name, value] : values) {
      if (const std::size_t index = indices_.at(name); index >= first) {
        cells[index] = value;
      }
    }
  }

 private:
  std::vector<std::string>& header_;
  std::map<std::string, std::size_t> indices_;
};

// A point of a GeoJSON file, or a feature that is none.
struct FeaturePoint {
  std::size_t feature = 0;
  std::string type;
  std::array<double, 3> at{NAN, NAN, NAN};
  std::size_t part = 0;  // From 1, in a feature that has several.
};

void list_points(const JsonValue& geometry, std::size_t feature,
                 std::vector<FeaturePoint>& points) {
  const std::string& type = geojson_type(geometry);
  if (type == "GeometryCollection") {
    for (const JsonValue& member : geometry.at("geometries").items()) {
      list_points(member, feature, points);
    }
  } else if (type.ends_with("Point")) {
    const JsonValue all = geometry.at("coordinates");
    for (const JsonValue& position : type == "Point" ? std::vector{all} : all.items()) {
      FeaturePoint& point = points.emplace_back(FeaturePoint{feature, "Point"});
      const std::vector<JsonValue> numbers = position.items();
      for (std::size_t i = 0; i < std::min(numbers.size(), point.at.size()); ++i) {
        point.at[i] = numbers[i].number();
      }
    }
  } else {
    points.push_back({feature, type.substr(type.starts_with("Multi") ? 5 : 0)});
  }
}

class FromLoader {
 public:
  FromLoader(Recipe& recipe, std::size_t index, const Path& folder, const LoadOptions& options,
             Warnings& warnings)
      : recipe_(recipe),
        layer_(recipe.layers[index]),
        from_(*layer_.from),
        path_(resolve_path(folder, from_.file)),
        file_(path_text(path_)),
        options_(options),
        warnings_(warnings) {
    const std::string assets = join_keys("layers", index) + ".assets";
    lists_assets_ = recipe.origin.positions.contains(assets) ||
                    recipe.origin.borrowed.contains(assets) || layer_.assets.size() != 1 ||
                    layer_.assets[0].mesh != "builtin:pine";
    on_offer_ = layer_.assets;
    if (!lists_assets_) {
      on_offer_.clear();
      for (const std::string& name : builtin_model_names()) {
        on_offer_.push_back({.mesh = std::string(kBuiltinPrefix) + name});
      }
    }
  }

  void load() {
    refuse_foreign_format(path_);
    const std::string extension = extension_of(path_);
    const bool is_gltf = extension == ".glb" || extension == ".gltf";
    const SharedTable table = extension == ".geojson" || extension == ".json" ? read_features()
                              : extension == ".strew" || (is_gltf && gltf::is_own_layout(path_))
                                  ? read_own_layout()
                              : is_gltf ? read_scene()
                                        : read_table();
    if (!lists_assets_) {
      take_used_assets(*table);
    }
    layer_.instances = table;
  }

 private:
  [[nodiscard]] AssetLookup lookup() const {
    std::vector<std::string> names;
    std::ranges::transform(on_offer_, std::back_inserter(names), asset_name);
    return {from_, std::move(names)};
  }

  // In the place of the stand-in that a layer has by default, which stays if any row needs it.
  void take_used_assets(const InstanceTable& table) {
    std::vector<Asset> used;
    for (std::size_t i = 0; i < on_offer_.size(); ++i) {
      if (table.largest()[i].rows > 0) {
        used.push_back(on_offer_[i]);
      }
    }
    layer_.assets = used.empty() ? layer_.assets : used;
  }

  // Its rows already suit it as it is, so it is not fitted.
  void offer(const std::string& name, const Model& stored) {
    Model model = stored;
    model.fit = ModelFit{};
    std::erase_if(on_offer_, [&](const Asset& old) {
      return lower_case(asset_name(old)) == lower_case(name) && !old.model;
    });
    on_offer_.push_back({.mesh = from_.file,
                         .name = name,
                         .model = std::make_shared<const Model>(std::move(model))});
  }

  // `fill(row, sink)` hands on one of `count` rows.
  SharedTable read_rows(Sheet sheet, std::size_t count, const auto& fill) {
    SheetReader reader(recipe_, layer_, std::move(sheet), lookup());
    reader.read((count + kRowsInAPiece - 1) / kRowsInAPiece,
                [&](std::size_t piece, const RowSink& sink) {
                  std::vector<std::string_view> texts;
                  for (std::size_t row = piece * kRowsInAPiece;
                       row < std::min(count, (piece + 1) * kRowsInAPiece); ++row) {
                    fill(row, texts, sink);
                  }
                });
    return reader.finish(warnings_);
  }

  TableReader header_of(std::string_view text) const {
    std::vector<std::string_view> room;
    std::optional<TableReader> header = find_header(text, file_, [&](const TableReader& row) {
      return names_a_position(from_, fields_of(row, room));
    });
    // Any row of names will do to say what is missing.
    header = header
                 ? header
                 : find_header(text, file_, [](const TableReader& row) { return row.size() > 1; });
    if (!header) {
      throw Error(ErrorKind::input, file_, "it has no header row",
                  "start it with the names of its columns, such as x,z,asset");
    }
    return *header;
  }

  SharedTable read_table() {
    constexpr std::size_t kPieceBytes = std::size_t{1} << 16U;
    TextStream stream(path_);
    stream.read_more();
    const TableReader header = header_of(stream.text);
    const char delimiter = header.delimiter();
    const std::size_t header_line = header.line();
    Sheet sheet{
        .file = file_,
        .place_of = [file = file_](std::size_t line) { return fmt::format("{}:{}", file, line); },
        .semicolons = delimiter == ';'};
    for (std::size_t i = 0; i < header.size(); ++i) {
      sheet.header.push_back(name_from_csv(header.field(i)));
    }
    sheet.is_layout = std::ranges::all_of(kCsvColumns, [&](std::string_view ours) {
      return std::ranges::count(sheet.header, ours) > 0;
    });
    SheetReader reader(recipe_, layer_, std::move(sheet), lookup());
    while (true) {
      std::vector<std::pair<std::string_view, std::size_t>> pieces;  // With their first lines.
      std::string_view rest = stream.text;
      while (!rest.empty()) {
        std::size_t size = whole_rows(rest.substr(0, kPieceBytes), delimiter);
        size = size > 0 ? size : stream.ended() ? rest.size() : whole_rows(rest, delimiter);
        if (size == 0) {
          break;
        }
        pieces.emplace_back(rest.substr(0, size), stream.line);
        stream.line += std::ranges::count(pieces.back().first, '\n');
        rest.remove_prefix(size);
      }
      reader.read(pieces.size(), [&](std::size_t piece, const RowSink& sink) {
        std::vector<std::string_view> room;
        for (TableReader rows(pieces[piece].first, delimiter, file_, pieces[piece].second);
             rows.next_row();) {
          if (rows.line() > header_line) {
            sink({fields_of(rows, room), {}, rows.line()});
          }
        }
      });
      if (stream.ended()) {
        return reader.finish(warnings_);
      }
      stream.text.erase(0, stream.text.size() - rest.size());
      stream.read_more();
    }
  }

  SharedTable read_features() {
    const JsonValue document = read_geojson(path_);
    const auto features = std::make_shared<const std::vector<JsonValue>>(
        geojson_type(document) == "FeatureCollection" ? document.at("features").items()
                                                      : std::vector{document});
    Sheet sheet{
        .kind = Sheet::Kind::features,
        .file = file_,
        .header = {"$x", "$y", "$z", "$type"},
        .place_of = [features](std::size_t feature) { return (*features)[feature].place(); },
        .crs = declared_system(document)};
    HeaderIndex index(sheet.header);
    std::vector<FeaturePoint> points;
    for (std::size_t i = 0; i < features->size(); ++i) {
      const JsonValue& feature = (*features)[i];
      index.add(properties_of(feature));
      const auto geometry = geojson_type(feature) == "Feature" ? feature.find("geometry") : feature;
      const std::size_t first = points.size();
      if (geometry && !geometry->is(JsonType::null)) {
        list_points(*geometry, i, points);
      } else {
        points.push_back({i});
      }
      for (std::size_t j = first; points.size() > first + 1 && j < points.size(); ++j) {
        points[j].part = j - first + 1;
      }
    }
    const std::string id_name = from_.columns.contains("id") ? from_.columns.at("id") : "id";
    return read_rows(sheet, points.size(), [&](std::size_t row, auto& texts, const RowSink& sink) {
      const FeaturePoint& point = points[row];
      Properties properties = properties_of((*features)[point.feature]);
      for (auto& [name, value] : properties) {
        if (point.part > 0 && lower_case(name) == lower_case(id_name)) {
          value += fmt::format("/{}", point.part);
        }
      }
      index.fill(properties, 4, texts);
      texts[3] = point.type;
      sink({texts, point.at, point.feature});
    });
  }

  SharedTable read_scene() {
    std::optional<gltf::KnownAssets> known;
    const AssetLookup assets = lookup();
    if (lists_assets_ || !from_.assets.empty()) {
      const auto has = [&](const std::string& name) {
        return assets.find(name, false) != AssetLookup::kUnknown;
      };
      const auto find = [&](const std::string& name) {
        const std::uint32_t index = assets.find(name);
        return index < on_offer_.size() ? &on_offer_[index] : nullptr;
      };
      known = {has, find};
    }
    const gltf::SceneObjects scene =
        gltf::read_objects(path_, options_.allow_outside_files, known, warnings_);
    for (const auto& [name, model] : scene.models) {
      offer(name, *model);
    }
    Sheet sheet{.kind = Sheet::Kind::scene,
                .file = file_,
                .header = {kPoseColumns.begin(), kPoseColumns.end()}};
    sheet.header.emplace_back("asset");
    HeaderIndex index(sheet.header);
    auto names = std::make_shared<std::map<std::size_t, std::string>>();
    for (const gltf::SceneObject& object : scene.objects) {
      index.add(object.extras);
      names->emplace(object.node, object.extras.at("name"));
    }
    sheet.place_of = [file = file_, names](std::size_t node) {
      return fmt::format("{}: nodes[{}] {}", file, node, excerpt(names->at(node)));
    };
    return read_rows(sheet, scene.objects.size(),
                     [&](std::size_t row, auto& texts, const RowSink& sink) {
                       const auto& [asset, node, at, q, scale, extras] = scene.objects[row];
                       const std::array<double, kPoseColumns.size()> pose{
                           at.x, at.y, at.z, q.x, q.y, q.z, q.w, scale.x, scale.y, scale.z};
                       index.fill(extras, pose.size(), texts);
                       texts[pose.size()] = texts[pose.size()].empty() ? asset : texts[pose.size()];
                       sink({texts, pose, node});
                     });
  }

  SharedTable read_own_layout() {
    const Layout layout = read_layout(path_, warnings_);
    const Instances& all = layout.instances;
    Sheet sheet{
        .kind = Sheet::Kind::scene,
        .file = file_,
        .header = {kPoseColumns.begin(), kPoseColumns.end()},
        .place_of = [file = file_](
                        std::size_t row) { return fmt::format("{}: instance {}", file, row + 1); },
        .is_layout = true};
    for (const AttributeInfo& attribute : layout.info.attributes) {
      for (int i = 0; i < attribute.components; ++i) {
        sheet.header.push_back(attribute.name +
                               std::string(attribute.components == 1 ? "" : kCsvComponents.at(i)));
      }
    }
    const std::size_t numbers = sheet.header.size();
    sheet.header.insert(sheet.header.end(), {"layer", "asset", "id"});
    for (const LayerInfo& layer : layout.info.layers) {
      for (const AssetInfo& asset : layer.assets) {
        const auto has_it = [&](const Asset& old) { return old.model && old.name == asset.name; };
        if (!lists_assets_ && asset.model && !asset.mesh.starts_with(kBuiltinPrefix) &&
            std::ranges::none_of(on_offer_, has_it)) {
          offer(asset.name, *asset.model);
        }
      }
    }
    return read_rows(sheet, all.ids.size(), [&](std::size_t row, auto& texts, const RowSink& sink) {
      const Cluster& cluster = *std::ranges::partition_point(
          all.clusters, [&](const Cluster& one) { return one.first + one.count <= row; });
      const LayerInfo& layer = layout.info.layers[cluster.layer];
      const Point at = world_position(all, cluster, row);
      const Quat& q = all.rotations[row];
      const Vec3& scale = all.scales[row];
      std::vector<double> values{at.x, at.y, at.z, q.x, q.y, q.z, q.w, scale.x, scale.y, scale.z};
      for (std::size_t i = 0; i < all.attributes.size(); ++i) {
        const std::size_t width = layout.info.attributes[i].components;
        values.insert(values.end(), &all.attributes[i][row * width],
                      &all.attributes[i][row * width] + width);
      }
      // Without a fingerprint, the reader only numbered them.
      const std::string id = layer.fingerprint == 0 ? "" : std::to_string(all.ids[row]);
      texts.resize(numbers);
      texts.insert(texts.end(), {layer.name, layer.assets[cluster.asset].name, id});
      sink({texts, values, row});
    });
  }

  const Recipe& recipe_;
  Layer& layer_;
  const From& from_;
  Path path_;
  std::string file_;
  const LoadOptions& options_;
  Warnings& warnings_;
  bool lists_assets_ = true;
  std::vector<Asset> on_offer_;  // Those that rows may name.
};

}  // namespace

Box reachable_ground(const Recipe& recipe, const Layer& layer) {
  constexpr std::int64_t kFarthest = std::int64_t{500'000}
                                     << kUnitBits;  // Records hold 2^32 units.
  const Box terrain = recipe.terrain.heights ? Box::of(frame_of(recipe.terrain).extent)
                                             : box_at({recipe.surfaces.begin()->second.position.x,
                                                       recipe.surfaces.begin()->second.position.z});
  const Box most =
      box_at((terrain.x0 + terrain.x1) / 2, (terrain.z0 + terrain.z1) / 2).grown(kFarthest);
  return grown_on(recipe, layer) == std::vector{std::string(kTerrainSurface)} ? terrain.cut_to(most)
                                                                              : most;
}

void load_from(Recipe& recipe, std::size_t layer, const Path& folder, const LoadOptions& options,
               Warnings& warnings) {
  FromLoader(recipe, layer, folder, options, warnings).load();
}

}  // namespace strew
