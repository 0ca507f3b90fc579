// A layout's clusters as PointInstancers, under a prim for each layer.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/warning_sink.hpp"
#include "io/engine/text.hpp"
#include "io/text/text.hpp"
#include "io/usd/meshes.hpp"
#include "io/usd/syntax.hpp"
#include "io/usd/usd.hpp"

namespace strew::usd {
namespace {

using engine::Identifiers;

constexpr std::string_view kGenerated =
    "doc = \"Strew replaces this file. Keep your own work in a layer over it.\"\n";

// USD has no word of its own for this, so these are Omniverse's, Karma's and RenderMan's.
constexpr std::string_view kNoShadows =
    "bool primvars:doNotCastShadows = 1\n"
    "string primvars:karma:object:rendervisibility = \"-shadow\"\n"
    "int primvars:ri:attributes:visibility:transmission = 0\n";

std::string asset_path(const AssetInfo& asset) {
  const std::string& path = asset.engine.usd;
  const auto is_control = [](unsigned char code) { return code < 0x20 || code == 0x7F; };
  const auto is_c1_control = [](char first, char second) {
    return first == '\xC2' && static_cast<unsigned char>(second) < 0xA0;
  };
  if (std::any_of(path.begin(), path.end(), is_control) || valid_utf8(path) != path ||
      std::adjacent_find(path.begin(), path.end(), is_c1_control) != path.end() ||
      path.find("@@@") != std::string::npos || path.ends_with('@') || path.ends_with('\\')) {
    throw Error(ErrorKind::usage, "asset " + excerpt(asset.name),
                "its \"engine\" path for USD cannot name a layer",
                "give a file's path, without control characters or \"@@@\"");
  }
  return fmt::format("{0}{1}{0}", path.find('@') == std::string::npos ? "@" : "@@@", path);
}

void put_rotations(std::string& out, std::span<const Quat> rotations) {
  std::vector<float> numbers;
  for (const Quat& q : rotations) {
    numbers.insert(numbers.end(), {q.w, q.x, q.y, q.z});
  }
  put_array(out += "quatf[] orientationsf = ", numbers, 4);
  // For readers from before OpenUSD 24.03. A half has no use for more digits.
  for (float& number : numbers) {
    number = std::round(number * 1e4F) / 1e4F;
  }
  put_array(out += "\nquath[] orientations = ", numbers, 4);
  out += '\n';
}

class SceneWriter final : public WarningSink {
 public:
  SceneWriter(const std::filesystem::path& path, WriteOptions options, engine::SideFiles* shared)
      : path_(path), file_(path), options_(std::move(options)), shared_(shared) {}

  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
    info_ = info;
    put(layer_header("World", kGenerated) +
        "def Xform \"World\" (\n  kind = \"component\"\n)\n{\n");
    // Renderers give these primvars a meaning of their own.
    Identifiers primvars(Identifiers::Letters::ascii,
                         {"st", "displayColor", "displayOpacity", "normals", "points", "widths",
                          "velocities", "accelerations", "doNotCastShadows"});
    for (const AttributeInfo& attribute : info.attributes) {
      primvars_.push_back(primvars.add(attribute.name));
    }
    for (const LayerInfo& layer : info.layers) {
      Identifiers names(Identifiers::Letters::ascii);
      assets_.emplace_back();
      for (const AssetInfo& asset : layer.assets) {
        assets_.back().push_back(describe(layer, asset, names.add(asset.name)));
      }
    }
    put(library_.empty() ? "" : "  }\n");
    write_ground();
  }

  void write(const Instances& batch) override {
    for (const Cluster& cluster : batch.clusters) {
      enter_layer(cluster.layer);
      AssetText& asset = assets_.at(cluster.layer).at(cluster.asset);
      put(indented(prim(fmt::format("def PointInstancer \"{}_{}\"", asset.name, asset.clusters++),
                        "", instancer_body(batch, cluster, asset)),
                   2));
    }
  }

  void finish() override {
    put(layer_ ? "  }\n}\n" : "}\n");
    textures_.write_beside(path_);
    file_.commit();
  }

  [[nodiscard]] Warnings warnings() const override {
    return engine::left_out_maps(info_, options_, &EngineAssets::usd);
  }

 private:
  // What the instancers of an asset share.
  struct AssetText {
    std::string name;  // An identifier.
    std::string properties, prototype;
    std::size_t clusters = 0;
  };

  void put(std::string_view text) { file_.write(bytes_of(text)); }

  Textures own_textures() { return {textures_, "./" + textures_.folder()}; }

  // What a prototype refers to. A file of its own keeps its meshes in a class, which is not drawn.
  std::string reference_to(const AssetInfo& asset) {
    if (!asset.engine.usd.empty()) {
      return asset_path(asset);
    }
    if (shared_ != nullptr) {
      const auto make = [&] {
        return std::vector{shared_->add_text(
            layer_header("Asset", kGenerated) + asset_prim("/Asset", asset, {*shared_, "."}),
            "usda")};
      };
      return fmt::format("@./{}/{}@", shared_->folder(),
                         shared_->once(engine::mesh_key(asset), make).front());
    }
    put(library_.empty() ? "  class \"Assets\"\n  {\n" : "");
    std::string& path = library_[engine::mesh_key(asset)];
    if (path.empty()) {
      path = "/World/Assets/" + library_names_.add(asset.name);
      put(indented(asset_prim(path, asset, own_textures()), 2));
    }
    return "<" + path + ">";
  }

  AssetText describe(const LayerInfo& layer, const AssetInfo& asset, const std::string& name) {
    std::string properties = fmt::format(
        "rel prototypes = <Prototypes/{}>\n"
        "custom string strew:layer = {}\ncustom string strew:asset = {}\n",
        name, literal(layer.name), literal(asset.name));
    if (asset.cull) {
      properties +=
          fmt::format("custom double2 strew:cull = ({}, {})\n", asset.cull->min, asset.cull->max);
    }
    std::string distances;
    for (const engine::Level& level : engine::levels_of(asset)) {
      distances += fmt::format("{}{}", distances.empty() ? "" : ", ", level.distance);
    }
    properties += distances.empty() ? "" : "custom double[] strew:lods = [" + distances + "]\n";
    properties += asset.collision ? "custom bool strew:collision = 1\n" : "";
    properties += asset.shadows ? "" : "custom bool strew:shadows = 0\n" + std::string(kNoShadows);
    // Without a type, it takes that of the layer's default prim. Instances share what is under it.
    const std::string prototype =
        prim(fmt::format("def \"{}\"", name),
             fmt::format("instanceable = true\nprepend references = {}\n{}", reference_to(asset),
                         display_name(asset.name, name)),
             asset.shadows ? "" : kNoShadows);
    return {name, properties, prim("def Scope \"Prototypes\"", "", prototype)};
  }

  void write_ground() {
    engine::for_each_ground(options_, info_.region, [&](const engine::GroundMesh& ground) {
      // USD's matrices act on rows, so each of its rows is one of our columns.
      std::string rows;
      for (std::size_t i = 0; i < ground.matrix.size(); i += 4) {
        const double* row = &ground.matrix[i];
        rows +=
            fmt::format("{}({}, {}, {}, {})", i == 0 ? "" : ", ", row[0], row[1], row[2], row[3]);
      }
      const std::string name = children_.add("ground_" + ground.name);
      put(indented(prim(fmt::format("def Xform \"{}\"", name), display_name(ground.name, name),
                        "matrix4d xformOp:transform = (" + rows +
                            ")\nuniform token[] xformOpOrder = [\"xformOp:transform\"]\n" +
                            mesh_prims("/World/" + name, ground.parts, false, own_textures()))));
    });
  }

  // A prim cannot be opened twice, so a layer that comes back after another gets a new one.
  void enter_layer(std::uint32_t index) {
    if (layer_ == index) {
      return;
    }
    put(layer_ ? "  }\n" : "");
    layer_ = index;
    const LayerInfo& layer = info_.layers.at(index);
    const std::string name = children_.add(layer.name);
    std::string text =
        indented(prim(fmt::format("def Xform \"{}\"", name), display_name(layer.name, name),
                      fmt::format("custom uint64 strew:fingerprint = {}\n{}", layer.fingerprint,
                                  layer.gameplay ? "custom bool strew:gameplay = 1\n" : "")));
    put(text.erase(text.rfind("  }")));
  }

  [[nodiscard]] std::string instancer_body(const Instances& batch, const Cluster& cluster,
                                           const AssetText& asset) const {
    const auto own = [&](const auto& column, std::size_t width = 1) {
      return std::span(column).subspan(cluster.first * width, cluster.count * width);
    };
    std::string out = fmt::format(
        "double3 xformOp:translate = ({}, {}, {})\n"
        "uniform token[] xformOpOrder = [\"xformOp:translate\"]\n{}{}int[] protoIndices = [0",
        cluster.origin.x, cluster.origin.y, cluster.origin.z, extent_line(cluster.bounds),
        asset.properties);
    for (std::size_t i = 1; i < cluster.count; ++i) {
      out += ", 0";
    }
    out += "]\nint64[] ids = [";
    for (std::size_t i = 0; i < cluster.count; ++i) {
      out.append(i == 0 ? "" : ", ").append(std::to_string(batch.ids[cluster.first + i]));
    }
    put_array(out += "]\npoint3f[] positions = ", own(batch.positions));
    put_array(out += "\nfloat3[] scales = ", own(batch.scales));
    put_rotations(out += '\n', own(batch.rotations));
    for (const std::uint32_t index : info_.layers[cluster.layer].attributes) {
      const AttributeInfo& attribute = info_.attributes.at(index);
      const bool is_color = attribute.name == engine::kTint && attribute.components == 3;
      out += fmt::format(
          "{} primvars:{} = ", is_color ? "color3f[]" : float_array_type(attribute.components),
          primvars_[index]);
      put_array(out, own(batch.attributes.at(index), attribute.components), attribute.components);
      out += " (\n  interpolation = \"vertex\"\n" +
             indented(display_name(attribute.name, primvars_[index])) + ")\n";
    }
    return out += asset.prototype;
  }

  std::filesystem::path path_;
  OutputFile file_;
  WriteOptions options_;
  engine::SideFiles* shared_;
  engine::SideFiles textures_;
  LayoutInfo info_;
  std::vector<std::string> primvars_;           // By attribute.
  std::vector<std::vector<AssetText>> assets_;  // By layer and asset.
  std::map<std::string, std::string> library_;  // The paths under "Assets", by mesh_key.
  Identifiers library_names_{Identifiers::Letters::ascii};
  Identifiers children_{Identifiers::Letters::ascii, {"Assets"}};
  std::optional<std::uint32_t> layer_;  // Whose prim is open.
};

}  // namespace

std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 engine::SideFiles* shared) {
  return std::make_unique<SceneWriter>(path, options, shared);
}

std::string cells_text(const World& world) {
  std::string cells;
  for (const WorldCell& cell : world.cells) {
    std::string name = fmt::format("cell_{}_{}", cell.x, cell.z);
    std::replace(name.begin(), name.end(), '-', 'n');
    // The hint gives a cell its box while it is unloaded. Whole metres are exact as floats.
    cells +=
        prim(fmt::format("def Xform \"{}\"", name),
             fmt::format("kind = \"component\"\nprepend apiSchemas = [\"GeomModelAPI\"]\n"
                         "prepend payload = @./{}@\n",
                         cell.files.front().name),
             fmt::format("float3[] extentsHint = [({}, {}, {}), ({}, {}, {})]\n",
                         std::floor(cell.min.x), std::floor(cell.min.y), std::floor(cell.min.z),
                         std::ceil(cell.max.x), std::ceil(cell.max.y), std::ceil(cell.max.z)));
  }
  return layer_header("World", kGenerated) +
         prim("def Xform \"World\"", "kind = \"assembly\"\n", cells);
}

std::string root_text(const std::string& cells) {
  return layer_header("World", fmt::format("subLayers = [@./{}@]\n", cells)) +
         prim("over \"World\"", "", "");
}

}  // namespace strew::usd
