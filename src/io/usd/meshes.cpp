#include "io/usd/meshes.hpp"

#include <fmt/core.h>

#include <map>

#include "io/engine/text.hpp"
#include "io/usd/syntax.hpp"

namespace strew::usd {
namespace {

using engine::Identifiers;
using engine::listed;
using engine::Look;
using engine::Part;
using engine::Texture;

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
void add_color(Network& network, const Look& look, const VertexAttribute* colors) {
  const Material& material = look.material;
  if (look.color_map) {
    network.add_map("color", *look.color_map, listed(material.base_color), true);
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
  if (look.color_map) {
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
  const Look& look = part.look;
  Network network(path, textures);
  add_color(network, look, engine::find_attribute(part.primitive, "COLOR_0"));
  if (look.surface_map) {
    network.add_map("roughness_metallic", *look.surface_map,
                    listed(std::array{1.0F, look.material.roughness, look.metallic, 1.0F}), false);
    network.connect("float", "roughness", "roughness_metallic", "g");
    network.connect("float", "metallic", "roughness_metallic", "b");
  } else {
    network.set("roughness", look.material.roughness);
    network.set("metallic", look.metallic);
  }
  if (look.normal_map) {
    // USD's validator takes no other scale, so the map's strength is lost.
    network.add_map("normal", *look.normal_map, "2, 2, 2, 1", false,
                    "float4 inputs:bias = (-1, -1, -1, 0)\n");
    network.connect("normal3f", "normal", "normal", "rgb");
  }
  if (look.occlusion_map) {
    network.add_map("occlusion", *look.occlusion_map, "1, 1, 1, 1", false);
    network.connect("float", "occlusion", "occlusion", "r");
  }
  if (look.emission_map) {
    network.add_map("emission", *look.emission_map, listed(look.emission) + ", 1", true);
    network.connect("color3f", "emissiveColor", "emission", "rgb");
  } else if (look.emission != std::array<float, 3>{}) {
    network.set("color3f", "emissiveColor", "(" + listed(look.emission) + ")");
  }
  return network.body();
}

// Display colours are what a viewport shows without materials, so they include the material's.
void put_colors(std::string& out, const Part& part) {
  const Material& material = part.look.material;
  const VertexAttribute* colors = engine::find_attribute(part.primitive, "COLOR_0");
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
  out += part.look.material.double_sided ? "uniform bool doubleSided = 1\n" : "";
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

}  // namespace

std::string mesh_prims(const std::string& parent, const engine::Parts& parts, bool collision,
                       const Textures& textures) {
  Identifiers mesh_names(Identifiers::Letters::ascii, {"Materials"});
  Identifiers material_names(Identifiers::Letters::ascii);
  std::map<std::pair<int, int>, std::string> paths;  // By material and width of vertex colours.
  std::string meshes;
  std::string materials;
  for (const Part& part : parts) {
    const VertexAttribute* colors = engine::find_attribute(part.primitive, "COLOR_0");
    std::string& material =
        paths[{part.primitive.material, colors != nullptr ? colors->components : 0}];
    if (material.empty()) {
      const std::string& given = part.look.material.name;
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

std::string asset_prim(const std::string& path, const AssetInfo& asset, const Textures& textures) {
  const std::string head = fmt::format("def Xform \"{}\"", path.substr(path.rfind('/') + 1));
  const std::string finest = mesh_prims(path, engine::parts_of(asset), asset.collision, textures);
  const std::vector<engine::Level> levels = engine::levels_of(asset);
  if (levels.empty()) {
    return prim(head, "", finest);
  }
  std::string variants = prim("\"LOD0\"", "", finest);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    variants += prim(fmt::format("\"LOD{}\"", i + 1), "",
                     mesh_prims(path, engine::parts_of(*levels[i].model, asset.name),
                                asset.collision, textures));
  }
  return prim(head, "variants = {\n  string LOD = \"LOD0\"\n}\nprepend variantSets = \"LOD\"\n",
              "variantSet \"LOD\" = {\n" + indented(variants) + "}\n");
}

}  // namespace strew::usd
