// A layout as OpenUSD text: models as Mesh prims with UsdPreviewSurface materials, and clusters as
// PointInstancers under a prim for each layer. OpenUSD itself is too large a library to ask for.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/engine/parts.hpp"
#include "io/layout/formats.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"

namespace strew::usd {
namespace {

using engine::Identifiers;
using engine::listed;
using engine::Part;
using engine::PbrMaterial;
using engine::Texture;

// The formats that USD's own specification lists, of those that glTF has.
constexpr engine::TextureHost kHost{"USD", "image/png image/jpeg image/avif"};

// Syntax.

// What ends a primvar's line when it has a value for each vertex or instance.
constexpr std::string_view kEachPoint = " (interpolation = \"vertex\")\n";

// Each line moved right by `depth` steps.
std::string indented(std::string_view lines, int depth = 1) {
  std::string out;
  out.reserve(lines.size());
  while (!lines.empty()) {
    const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
    out.append(static_cast<std::size_t>(depth) * 2, ' ').append(lines.substr(0, length));
    lines.remove_prefix(length);
  }
  return out;
}

// A user's text as a string.
std::string literal(std::string_view text) { return engine::quoted(text, "\\x"); }

// The start of a layer in Strew's space. `more` is further lines of its metadata.
std::string layer_header(std::string_view default_prim, std::string_view more = {}) {
  return fmt::format(
      "#usda 1.0\n(\n  defaultPrim = \"{}\"\n  metersPerUnit = 1\n  upAxis = \"Y\"\n{})\n\n",
      default_prim, indented(more));
}

// Such as "float[]" or "float3[]".
std::string float_array_type(int components) {
  return components == 1 ? "float[]" : fmt::format("float{}[]", components);
}

// Adds "[a, b]" for a width of 1, and "[(a, b), (c, d)]" for a width of 2.
void put_array(std::string& out, std::span<const float> values, int width) {
  out += '[';
  if (width == 1) {
    engine::put(out, values);
  } else {
    for (std::size_t i = 0; i < values.size(); i += width) {
      out += i == 0 ? "(" : ", (";
      engine::put(out, values.subspan(i, width));
      out += ')';
    }
  }
  out += ']';
}

void put_array(std::string& out, std::span<const Vec3> vectors) {
  static_assert(sizeof(Vec3) == 3 * sizeof(float));
  put_array(out, {reinterpret_cast<const float*>(vectors.data()), vectors.size() * 3}, 3);
}

// A line that gives a prim's extent.
std::string extent_line(const Bounds& bounds) {
  return fmt::format("float3[] extent = [({}), ({})]\n", engine::listed(bounds.min),
                     engine::listed(bounds.max));
}

// `head`, with any lines of `metadata` in brackets, and then the lines of `body` in braces.
std::string prim(std::string_view head, std::string_view metadata, std::string_view body) {
  std::string out(head);
  if (!metadata.empty()) {
    out.append(" (\n").append(indented(metadata)).append(")");
  }
  out.append("\n{\n").append(indented(body)).append("}\n");
  return out;
}

// A line of metadata that shows a user's name where it could not be the identifier; else nothing.
std::string display_name(std::string_view name, std::string_view identifier) {
  return name == identifier || name.empty() ? "" : "displayName = " + literal(name) + "\n";
}

// Meshes and materials.

// Where a layer's textures go, and the way from the layer to their folder.
struct Textures {
  SideFiles& files;
  std::string folder;
};

std::string shader(std::string_view name, std::string_view id, const std::string& body) {
  return prim(fmt::format("def Shader \"{}\"", name), "",
              fmt::format("uniform token info:id = \"{}\"\n{}", id, body));
}

std::string primvar_reader(std::string_view name, std::string_view type) {
  return shader(name, fmt::format("UsdPrimvarReader_{}", type),
                fmt::format("string inputs:varname = \"{}\"\n{} outputs:result\n", name, type));
}

// The shaders of one material.
class Network {
 public:
  Network(std::string path, const Textures& textures)
      : path_(std::move(path)), textures_(textures) {}

  /// `scale` is four numbers; `more` is further lines.
  void add_map(std::string_view name, const Texture& map, const std::string& scale, bool srgb,
               std::string_view more = {}) {
    constexpr std::array kWraps{"repeat", "clamp", "mirror"};
    if (!reads_uv_) {
      add_reader("st", "float2");
      reads_uv_ = true;
    }
    shaders_ +=
        shader(name, "UsdUVTexture",
               fmt::format("asset inputs:file = @{}/{}@\n"
                           "float2 inputs:st.connect = <{}/st.outputs:result>\n"
                           "token inputs:sourceColorSpace = \"{}\"\n"
                           "token inputs:wrapS = \"{}\"\ntoken inputs:wrapT = \"{}\"\n"
                           "float4 inputs:scale = ({})\n{}"
                           "float3 outputs:rgb\nfloat outputs:r\nfloat outputs:g\nfloat outputs:b\n"
                           "float outputs:a\n",
                           textures_.folder, textures_.files.add_image(map.image), path_,
                           srgb ? "sRGB" : "raw", kWraps.at(static_cast<std::size_t>(map.wrap[0])),
                           kWraps.at(static_cast<std::size_t>(map.wrap[1])), scale, more));
  }

  void add_reader(std::string_view primvar, std::string_view type) {
    shaders_ += primvar_reader(primvar, type);
  }

  void set(std::string_view type, std::string_view input, const std::string& value) {
    inputs_ += fmt::format("{} inputs:{} = {}\n", type, input, value);
  }
  void set(std::string_view input, float value) { set("float", input, listed({&value, 1})); }

  void connect(std::string_view type, std::string_view input, std::string_view from,
               std::string_view output) {
    inputs_ += fmt::format("{} inputs:{}.connect = <{}/{}.outputs:{}>\n", type, input, path_, from,
                           output);
  }

  [[nodiscard]] std::string body() const {
    return "token outputs:surface.connect = <" + path_ + "/surface.outputs:surface>\n" +
           shader("surface", "UsdPreviewSurface", inputs_ + "token outputs:surface\n") + shaders_;
  }

 private:
  std::string path_;
  const Textures& textures_;
  std::string inputs_, shaders_;
  bool reads_uv_ = false;
};

// A preview surface cannot multiply two inputs, so a colour map wins over vertex colours.
void add_color(Network& network, const PbrMaterial& pbr, const VertexAttribute* colors) {
  const Material& material = pbr.material;
  if (pbr.color_map) {
    network.add_map("color", *pbr.color_map, listed(material.base_color), true);
    network.connect("color3f", "diffuseColor", "color", "rgb");
  } else {
    network.set("color3f", "diffuseColor",
                "(" + listed(std::span(material.base_color).first(3)) + ")");
    if (colors != nullptr) {
      network.add_reader("displayColor", "float3");
      network.connect("color3f", "diffuseColor", "displayColor", "result");
    }
  }
  if (material.alpha_mode == AlphaMode::opaque) {
    return;
  }
  if (pbr.color_map) {
    network.connect("float", "opacity", "color", "a");
  } else if (colors != nullptr && colors->components == 4) {
    network.add_reader("displayOpacity", "float");
    network.connect("float", "opacity", "displayOpacity", "result");
  } else {
    network.set("opacity", material.base_color[3]);
  }
  if (material.alpha_mode == AlphaMode::mask) {
    network.set("opacityThreshold", material.alpha_cutoff);
  } else {
    // Or else the clear parts of a leaf card would shine like glass.
    network.set("token", "opacityMode", "\"presence\"");
  }
}

std::string material_body(const std::string& path, const Part& part, const Textures& textures) {
  const PbrMaterial& pbr = part.pbr;
  Network network(path, textures);
  add_color(network, pbr, find_named(part.primitive.attributes, "COLOR_0"));
  if (pbr.surface_map) {
    network.add_map("roughness_metallic", *pbr.surface_map,
                    listed(std::array{1.0F, pbr.material.roughness, pbr.metallic, 1.0F}), false);
    network.connect("float", "roughness", "roughness_metallic", "g");
    network.connect("float", "metallic", "roughness_metallic", "b");
  } else {
    network.set("roughness", pbr.material.roughness);
    network.set("metallic", pbr.metallic);
  }
  if (pbr.normal_map) {
    // USD's validator takes no other scale, so the map's strength is lost.
    network.add_map("normal", *pbr.normal_map, "2, 2, 2, 1", false,
                    "float4 inputs:bias = (-1, -1, -1, 0)\n");
    network.connect("normal3f", "normal", "normal", "rgb");
  }
  if (pbr.occlusion_map) {
    network.add_map("occlusion", *pbr.occlusion_map, "1, 1, 1, 1", false);
    network.connect("float", "occlusion", "occlusion", "r");
  }
  if (pbr.emission_map) {
    network.add_map("emission", *pbr.emission_map, listed(pbr.emission) + ", 1", true);
    network.connect("color3f", "emissiveColor", "emission", "rgb");
  } else if (pbr.emission != std::array<float, 3>{}) {
    network.set("color3f", "emissiveColor", "(" + listed(pbr.emission) + ")");
  }
  return network.body();
}

// Display colours are what a viewport shows without materials, so they include the material's.
void put_colors(std::string& out, const Part& part) {
  const Material& material = part.pbr.material;
  const VertexAttribute* colors = find_named(part.primitive.attributes, "COLOR_0");
  std::vector<float> rgb;
  std::vector<float> alpha;
  for (std::size_t i = 0; i < (colors != nullptr ? part.primitive.positions.size() : 1); ++i) {
    const std::array<float, 4> color = engine::color_at(colors, i);
    for (std::size_t channel = 0; channel < 4; ++channel) {
      (channel < 3 ? rgb : alpha).push_back(color[channel] * material.base_color[channel]);
    }
  }
  const std::string_view end = colors != nullptr ? kEachPoint : "\n";
  put_array(out += "color3f[] primvars:displayColor = ", rgb, 3);
  out += end;
  if (material.alpha_mode != AlphaMode::opaque) {
    put_array(out += "float[] primvars:displayOpacity = ", alpha, 1);
    out += end;
  }
}

std::string mesh_body(const Part& part) {
  const Primitive& primitive = part.primitive;
  std::string out = "uniform token subdivisionScheme = \"none\"\n";
  out += part.pbr.material.double_sided ? "uniform bool doubleSided = 1\n" : "";
  out += extent_line(bounds_of(Model{{{.positions = primitive.positions}}}));
  out += "int[] faceVertexCounts = [3";
  for (std::size_t i = 3; i < primitive.indices.size(); i += 3) {
    out += ", 3";
  }
  out += "]\nint[] faceVertexIndices = [";
  for (std::size_t i = 0; i < primitive.indices.size(); ++i) {
    out.append(i == 0 ? "" : ", ").append(std::to_string(primitive.indices[i]));
  }
  put_array(out += "]\npoint3f[] points = ", primitive.positions);
  put_array(out += "\nnormal3f[] normals = ", primitive.normals);
  out += kEachPoint;
  put_colors(out, part);
  if (!part.uv.empty()) {
    std::vector<float> st = part.uv;
    for (std::size_t i = 1; i < st.size(); i += 2) {
      st[i] = 1 - st[i];
    }
    put_array(out += "texCoord2f[] primvars:st = ", st, 2);
    out += kEachPoint;
  }
  Identifiers names(Identifiers::Letters::ascii, {"st", "displayColor", "displayOpacity"});
  for (const VertexAttribute& attribute : primitive.attributes) {
    if (attribute.name != "COLOR_0" && attribute.name != "TEXCOORD_0" &&
        attribute.name != "TANGENT") {
      out += fmt::format("{} primvars:{} = ", float_array_type(attribute.components),
                         names.add(attribute.name));
      put_array(out, attribute.values, attribute.components);
      out += kEachPoint;
    }
  }
  return out;
}

// The children by which the prim at the path `parent` draws `parts`.
std::string mesh_prims(const std::string& parent, const engine::Parts& parts, bool collision,
                       const Textures& textures) {
  Identifiers mesh_names(Identifiers::Letters::ascii, {"Materials", "Collision"});
  Identifiers material_names(Identifiers::Letters::ascii);
  std::map<std::pair<int, int>, std::string> paths;  // By material and width of vertex colours.
  std::string meshes;
  std::string materials;
  for (const Part& part : parts) {
    const VertexAttribute* colors = find_named(part.primitive.attributes, "COLOR_0");
    std::string& material =
        paths[{part.primitive.material, colors != nullptr ? colors->components : 0}];
    if (material.empty()) {
      const std::string& given = part.pbr.material.name;
      const std::string name = material_names.add(given.empty() ? "material" : given);
      material = fmt::format("{}/Materials/{}", parent, name);
      materials += prim(fmt::format("def Material \"{}\"", name), display_name(given, name),
                        material_body(material, part, textures));
    }
    const bool solid = collision && engine::is_solid(part, parts);
    const std::string& node = part.primitive.node;
    const std::string name = mesh_names.add(node.empty() ? "mesh" : node);
    meshes += prim(fmt::format("def Mesh \"{}\"", name),
                   fmt::format("prepend apiSchemas = [\"MaterialBindingAPI\"{}]\n{}",
                               solid ? ", \"PhysicsCollisionAPI\"" : "", display_name(node, name)),
                   fmt::format("rel material:binding = <{}>\n{}", material, mesh_body(part)));
  }
  return meshes + prim("def Scope \"Materials\"", "", materials);
}

// Guides, which renderers leave out.
std::string collider_prims(const Model& shape, const std::string& name) {
  Identifiers names(Identifiers::Letters::ascii);
  std::string meshes;
  for (const Part& part : engine::parts_of(shape, name, {})) {
    meshes += prim(fmt::format("def Mesh \"{}\"", names.add(part.primitive.node)),
                   "prepend apiSchemas = [\"PhysicsCollisionAPI\"]\n",
                   "uniform token purpose = \"guide\"\n" + mesh_body(part));
  }
  return meshes;
}

// A capsule or a cylinder, which USD centres on the origin, along Y.
std::string rod_prim(const Collider& rod, std::size_t index) {
  const bool capsule = rod.shape == CollisionShape::capsule;
  const float height = length(rod.to - rod.from);
  const Vec3 reach{rod.radius, height / 2 + (capsule ? rod.radius : 0), rod.radius};
  const Vec3 axis = normalized(rod.to - rod.from);
  // The shortest turn from +Y to the axis is about their cross product.
  const float size = std::sqrt(2 + 2 * axis.y);
  const std::array<float, 4> turn = size > 1e-3F
                                        ? std::array{size / 2, axis.z / size, 0.0F, -axis.x / size}
                                        : std::array{1.0F, 0.0F, 0.0F, 0.0F};
  return prim(
      fmt::format("def {} \"Shape{}\"", capsule ? "Capsule" : "Cylinder", index),
      "prepend apiSchemas = [\"PhysicsCollisionAPI\"]\n",
      fmt::format("uniform token purpose = \"guide\"\nuniform token axis = \"Y\"\n"
                  "double height = {}\ndouble radius = {}\n{}"
                  "double3 xformOp:translate = ({})\nquatf xformOp:orient = ({})\n"
                  "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n",
                  height, rod.radius, extent_line({reach * -1, reach}),
                  listed((rod.from + rod.to) * 0.5F), listed(turn)));
}

std::string hull_prim(const Collider& hull, std::size_t index, const std::string& name) {
  const Model model{{{.positions = hull.points, .indices = hull.triangles}}};
  return prim(
      fmt::format("def Mesh \"Shape{}\"", index),
      "prepend apiSchemas = [\"PhysicsCollisionAPI\", \"PhysicsMeshCollisionAPI\"]\n",
      "uniform token purpose = \"guide\"\nuniform token physics:approximation = \"convexHull\"\n" +
          mesh_body(engine::parts_of(model, name, {}).at(0)));
}

// Empty for an asset that has no shape.
std::string collision_scope(const AssetInfo& asset) {
  std::string shapes;
  for (std::size_t i = 0; asset.collision && i < asset.colliders.size(); ++i) {
    const Collider& collider = asset.colliders[i];
    shapes += collider.shape == CollisionShape::hull ? hull_prim(collider, i, asset.name)
                                                     : rod_prim(collider, i);
  }
  if (const Model* triangles = engine::collision_shape(asset);
      triangles != nullptr && shapes.empty()) {
    shapes = collider_prims(*triangles, asset.name);
  }
  return shapes.empty() ? "" : prim("def Scope \"Collision\"", "", shapes);
}

// An Xform at `path` that draws an asset, with a variant for each of its levels.
std::string asset_prim(const std::string& path, const AssetInfo& asset, const Textures& textures) {
  const std::string head = fmt::format("def Xform \"{}\"", path.substr(path.rfind('/') + 1));
  const std::string collider = collision_scope(asset);
  const bool solid = asset.collision && collider.empty();
  const std::string finest = mesh_prims(path, engine::parts_of(asset, kHost), solid, textures);
  const std::vector<engine::Level> levels = engine::levels_of(asset);
  if (levels.empty()) {
    return prim(head, "", finest + collider);
  }
  std::string variants = prim("\"LOD0\"", "", finest);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    variants += prim(
        fmt::format("\"LOD{}\"", i + 1), "",
        mesh_prims(path, engine::parts_of(*levels[i].model, asset.name, kHost), solid, textures));
  }
  return prim(head, "variants = {\n  string LOD = \"LOD0\"\n}\nprepend variantSets = \"LOD\"\n",
              collider + "variantSet \"LOD\" = {\n" + indented(variants) + "}\n");
}

// Scenes.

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

class SceneWriter final : public Sink {
 public:
  SceneWriter(const std::filesystem::path& path, WriteOptions options, SideFiles* shared)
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

  [[nodiscard]] Warnings left_out() const override {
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
        return std::vector{shared_->add(own_bytes(layer_header("Asset", kGenerated) +
                                                  asset_prim("/Asset", asset, {*shared_, "."})),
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
    engine::for_each_ground(options_, info_.region, kHost, [&](const engine::GroundMesh& ground) {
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
  SideFiles* shared_;
  SideFiles textures_;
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
                                 SideFiles* shared) {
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
