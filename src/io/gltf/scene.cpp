#include "io/gltf/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/names.hpp"
#include "io/gltf/units.hpp"
#include "io/gltf/writing.hpp"
#include "math/vector.hpp"

namespace strew::gltf {
namespace {

constexpr std::size_t kDeepestNode = 1000;
// glTF gives a node one parent. We bear with more, but each can double the size of the walk.
constexpr std::size_t kMostRepeats = 100000;

class Walker {
 public:
  explicit Walker(const Document& document)
      : document_(document), nodes_(document.model.nodes), open_(nodes_.size()) {}

  /// A root that lies under another is drawn once, in its place there.
  Walk from(const std::vector<int>& roots, const Transform& above = Transform::Identity()) {
    std::vector<bool> taken = descendants(roots);
    for (const int root : roots) {
      if (!taken[root]) {
        taken[root] = true;
        visit(root, above, std::nullopt, 0);
      }
    }
    // Only a cycle keeps a root from being reached.
    std::vector<bool> reached(nodes_.size());
    for (const PlacedNode& placed : walk_) {
      reached[placed.index] = true;
    }
    for (const int root : roots) {
      if (!reached[root]) {
        fail_cycle(nodes_[root]);
      }
    }
    return std::move(walk_);
  }

 private:
  [[noreturn]] void fail_cycle(const tinygltf::Node& node) const {
    document_.fail(document_.place_of(node), "it is part of a hierarchy that contains itself");
  }

  [[nodiscard]] std::vector<bool> descendants(std::vector<int> pending) const {
    std::vector<bool> below(nodes_.size());
    for (std::size_t i = 0; i < pending.size(); ++i) {
      for (const int child : nodes_[pending[i]].children) {
        if (!below[child]) {
          below[child] = true;
          pending.push_back(child);
        }
      }
    }
    return below;
  }

  void visit(int index, const Transform& above, std::optional<std::size_t> parent,
             std::size_t depth) {
    const tinygltf::Node& node = nodes_[index];
    if (open_[index]) {
      fail_cycle(node);
    }
    if (depth > kDeepestNode) {
      document_.fail(document_.place_of(node),
                     fmt::format("it is nested deeper than the limit of {}", kDeepestNode),
                     "flatten the hierarchy");
    }
    if (walk_.size() > nodes_.size() + kMostRepeats) {
      document_.fail(document_.place_of(node), "too many nodes have several parents");
    }
    const std::size_t place = walk_.size();
    const Transform world = compose(above, local_transform(node));
    walk_.push_back({index, &node, world, 0, parent});
    open_[index] = true;
    for (const int child : node.children) {
      visit(child, world, place, depth + 1);
    }
    open_[index] = false;
    walk_[place].end = walk_.size();
  }

  const Document& document_;
  const std::vector<tinygltf::Node>& nodes_;
  std::vector<bool> open_;  // The ancestors of the node in hand.
  Walk walk_;
};

}  // namespace

Walk scene_nodes(const Document& document) {
  const tinygltf::Model& model = document.model;
  return model.scenes.empty()
             ? all_nodes(document)
             : Walker(document).from(model.scenes[std::max(model.defaultScene, 0)].nodes);
}

Walk all_nodes(const Document& document) {
  std::vector<int> roots(document.model.nodes.size());
  std::iota(roots.begin(), roots.end(), 0);
  return Walker(document).from(roots);
}

Walk nodes_from(const Document& document, int root, const Transform& parent) {
  return Walker(document).from({root}, parent);
}

// The schema has checked the lengths here and below.
Trs stated_trs(const tinygltf::Node& node) {
  Trs trs;
  std::copy(node.translation.begin(), node.translation.end(), trs.translation.begin());
  std::copy(node.rotation.begin(), node.rotation.end(), trs.rotation.begin());
  std::copy(node.scale.begin(), node.scale.end(), trs.scale.begin());
  return trs;
}

Transform local_transform(const tinygltf::Node& node) {
  std::array<double, 16> matrix{};
  std::copy(node.matrix.begin(), node.matrix.end(), matrix.begin());
  return node.matrix.empty() ? to_transform(stated_trs(node)) : to_transform(matrix);
}

std::map<std::string, int> instance_attributes(const tinygltf::Node& node) {
  return indices_in(lookup(node.extensions, kInstancing, "attributes"));
}

std::size_t instance_count(const Document& document, const tinygltf::Node& node) {
  const auto attributes = instance_attributes(node);
  return attributes.empty() ? 1 : document.model.accessors[attributes.begin()->second].count;
}

std::vector<Trs> read_instances(const Document& document, const tinygltf::Node& node) {
  const auto attributes = instance_attributes(node);
  std::vector<Trs> instances(instance_count(document, node));
  const auto read_column = [&]<std::size_t N>(const char* name, std::array<double, N> Trs::*part) {
    const auto values = attributes.contains(name) ? read_floats(document, attributes.at(name), N)
                                                  : std::vector<float>();
    if (std::ranges::count_if(values, [](float value) { return !std::isfinite(value); }) > 0) {
      document.fail(document.place_of(node) + ", " + name, "it holds a value that is not a number");
    }
    for (std::size_t i = 0; i < values.size() / N; ++i) {
      std::copy_n(&values[i * N], N, (instances[i].*part).begin());
    }
  };
  read_column("TRANSLATION", &Trs::translation);
  read_column("ROTATION", &Trs::rotation);
  read_column("SCALE", &Trs::scale);
  return instances;
}

}  // namespace strew::gltf

// Chooses what of a file is the model, and says what it decided and why.
namespace strew {
namespace gltf {
namespace {

constexpr std::size_t kMostListed = 40;
constexpr const char* kWindColors = "_WIND_COLOR";

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    list += (i == 0 ? "" : ", ") + json_string(names[i]);
  }
  return names.size() > kMostListed ? list + " and others" : list;
}

// What "node" calls a node that has no name of its own.
std::string number_of(const PlacedNode& placed) { return fmt::format("#{}", placed.index); }

std::string listed(const MeshNodes& nodes) {
  std::vector<std::string> names;
  for (const MeshNode& node : nodes) {
    names.push_back(node.placed.node->name.empty() ? number_of(node.placed)
                                                   : node.placed.node->name);
  }
  return listed(names);
}

// The places in a walk of the nodes with this name.
std::vector<std::size_t> find_named(const Walk& walk, const std::string& name) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < walk.size(); ++i) {
    if (walk[i].node->name == name || (name.starts_with('#') && number_of(walk[i]) == name)) {
      places.push_back(i);
      i = walk[i].end - 1;
    }
  }
  return places;
}

[[noreturn]] void refuse_name(const Document& document, const Walk& walk, const std::string& name) {
  std::vector<std::string> names;
  std::set<std::string> seen{""};
  for (const PlacedNode& placed : walk) {
    if (seen.insert(placed.node->name).second) {
      names.push_back(placed.node->name);
    }
  }
  std::string fix = names.empty() ? "leave \"node\" out, since none of its nodes has a name"
                                  : suggest_name(name, names);
  if (fix.ends_with('?')) {
    fix += " It has " + listed(names);
  }
  throw Error(ErrorKind::usage, document.name, "it has no node named " + json_string(name), fix);
}

// Vertex colours.

enum class Colors { tint, perhaps_data, data };

// Games keep wind weights in the channels of COLOR_0, by which a glTF viewer multiplies the plant.
std::pair<Colors, const char*> judge_colors(const Model& model) {
  std::array<float, 4> least{1, 1, 1, 1};
  std::array<float, 4> most{};
  double vertices = 0;
  double lurid = 0;
  bool colored = true;  // Each material has a colour of its own.
  bool masked = false;
  for (const Primitive& primitive : model.primitives) {
    const VertexAttribute* colors = find_named(primitive.attributes, "COLOR_0");
    if (colors == nullptr || colors->components < 3 || colors->components > 4) {
      continue;
    }
    const PbrMaterial pbr = pbr_material(model, primitive.material);
    const auto [darkest, lightest] =
        std::ranges::minmax(std::span(pbr.material.base_color).first(3));
    colored = colored && (pbr.color_map || pbr.color_map_is_missing || lightest - darkest > 0.05F);
    masked = masked || pbr.material.alpha_mode == AlphaMode::mask;
    for (std::size_t i = 0; i < colors->values.size(); i += colors->components, ++vertices) {
      const float* color = &colors->values[i];
      for (int channel = 0; channel < colors->components; ++channel) {
        least[channel] = std::min(least[channel], color[channel]);
        most[channel] = std::max(most[channel], color[channel]);
      }
      lurid += std::max(color[0], color[2]) > 0.4F + 2 * color[1] ? 1 : 0;
    }
  }
  const auto ramps = [&](int channel) { return least[channel] <= 0.1F && most[channel] >= 0.5F; };
  const auto is_off = [&](int channel) { return most[channel] < 0.004F; };
  if (is_off(1) && (ramps(0) || ramps(2))) {
    return {Colors::data, "it runs from black to red or blue, and has no green"};
  }
  if (colored && ramps(1) && is_off(0) && is_off(2)) {
    return {Colors::data, "it runs from black to pure green, over a material that has a colour"};
  }
  if (masked && ramps(3) && std::min({least[0], least[1], least[2]}) > 0.99F) {
    return {Colors::data, "it is white with a rising alpha, which would cut the plant away"};
  }
  if (colored && (ramps(0) || ramps(2)) && lurid > vertices / 10) {
    return {Colors::perhaps_data,
            "much of it is pure red or blue, over a material that has a colour"};
  }
  return {Colors::tint, ""};
}

void set_colors_aside(Model& model) {
  for (Primitive& primitive : model.primitives) {
    const auto colors = std::ranges::find(primitive.attributes, "COLOR_0", &VertexAttribute::name);
    if (colors != primitive.attributes.end() &&
        find_named(primitive.attributes, kWindColors) == nullptr) {
      colors->name = kWindColors;
      // glTF allows no gap in the sets.
      if (find_named(primitive.attributes, "COLOR_1") != nullptr) {
        primitive.attributes.push_back(
            {"COLOR_0", 3, std::vector(3 * primitive.positions.size(), 1.0F)});
      }
    }
  }
}

class PlantLoader {
 public:
  PlantLoader(const std::filesystem::path& path, const ModelOptions& options, Warnings& warnings)
      : document_(
            std::make_shared<const Document>(read_document(path, options.allow_outside_files))),
        options_(options),
        warnings_(warnings),
        builder_(document_, warnings),
        walk_(scene_nodes(*document_)) {
    // Named nodes come from the default scene if they are all there.
    const auto is_absent = [&](const std::string& name) { return find_named(walk_, name).empty(); };
    if (std::ranges::any_of(options.node, is_absent)) {
      walk_ = all_nodes(*document_);
    }
    for (const std::string& name : options.node) {
      add_roots(name);
    }
  }

  /// With `divide` false, several plants stay one model and are a doubt.
  LoadedPlants load(const PlantKeys& keys, bool divide) {
    keys_ = keys;
    const MeshNodes nodes = measured(roots_);
    const bool asked = keys.variants.value_or(false);
    const bool looks = keys.variants.value_or(roots_.empty()) && !options_.in_place;
    const FilePlants found = looks ? find_plants(*document_, walk_, shown(nodes)) : FilePlants();
    const std::vector<std::string> names = unique_names(found.plants);
    if (!names.empty() && (asked || (divide && found.verdict == Several::yes))) {
      for (std::size_t i = 0; i < names.size(); ++i) {
        const std::vector<std::size_t>& roots = found.plants[i].roots;
        Model model = build(measured(roots), roots);
        model.decisions.insert(model.decisions.begin(),
                               {"variants", fmt::format("one of {}", names.size()),
                                asked ? "the asset says so" : found.reason});
        result_.plants.push_back(
            {names[i], node_names(roots), std::make_shared<const Model>(std::move(model))});
      }
      return result_;
    }
    if (found.verdict != Several::no) {
      result_.doubts.push_back(
          {document_->name,
           fmt::format("it seems to hold {} plants, since {}: {}", names.size(), found.reason,
                       listed(names)),
           R"(give the asset "variants": true to scatter each by itself, "variants": false to keep )"
           R"(them as one group, or a "node" to take one)"});
    }
    result_.plants.push_back(
        {"", options_.node, std::make_shared<const Model>(build(nodes, roots_))});
    return result_;
  }

 private:
  void add_roots(const std::string& name) {
    const std::vector<std::size_t> places = find_named(walk_, name);
    if (places.size() > 1) {
      warnings_.push_back({document_->name,
                           fmt::format("{} nodes are named {}, and the first is used",
                                       places.size(), json_string(name)),
                           "give each its own name"});
    }
    if (!places.empty()) {
      roots_.push_back(places[0]);
      return;
    }
    // "Oak" stands for Oak_LOD0, Oak_LOD1 and UCX_Oak_01.
    const std::size_t before = roots_.size();
    for (std::size_t i = 0; i < walk_.size(); ++i) {
      const std::string& own = walk_[i].node->name;
      if (own.find(name) != std::string::npos && stem_of(own) == stem_of(name) && !name.empty()) {
        roots_.push_back(i);
      }
    }
    if (roots_.size() == before) {
      refuse_name(*document_, walk_, name);
    }
  }

  [[nodiscard]] NodeNames node_names(const std::vector<std::size_t>& roots) const {
    NodeNames names;
    for (const std::size_t root : roots) {
      const std::string& name = walk_[root].node->name;
      const bool is_own = !name.empty() && find_named(walk_, name) == std::vector{root};
      names.push_back(is_own ? name : number_of(walk_[root]));
    }
    return names;
  }

  static std::vector<std::string> unique_names(const std::vector<FilePlant>& plants) {
    std::vector<std::string> names;
    for (const FilePlant& plant : plants) {
      const bool is_own =
          !plant.name.empty() && std::ranges::count(plants, plant.name, &FilePlant::name) == 1;
      names.push_back(is_own ? plant.name
                             : fmt::format("{}_{}", plant.name.empty() ? "plant" : plant.name,
                                           names.size() + 1));
    }
    return names;
  }

  static MeshNodes shown(MeshNodes nodes) {
    std::erase_if(nodes, [](const MeshNode& node) { return node.hidden; });
    return nodes;
  }

  // The nodes under `roots`, with their boxes where there is a choice to make by them.
  MeshNodes measured(const std::vector<std::size_t>& roots) {
    MeshNodes nodes = mesh_nodes(*document_, walk_, roots);
    if (nodes.size() < 2 || options_.in_place) {
      return nodes;
    }
    Warnings unheard;
    ModelBuilder builder(document_, unheard);
    builder.check_size(placed(shown(nodes)));
    for (MeshNode& node : nodes) {
      builder.add_nodes({&node.placed, node.hidden ? 0U : 1U}, Transform::Identity());
      const Model alone = builder.take();
      node.box = bounds_of(alone);
      node.drawn = node.drawn && !alone.primitives.empty();
      if (!node.hidden && alone.primitives.empty()) {
        builder_.add_nodes({&node.placed, 1}, Transform::Identity());  // Warns of points and lines.
      }
    }
    return nodes;
  }

  static Walk placed(const MeshNodes& nodes) {
    Walk walk;
    std::ranges::transform(nodes, std::back_inserter(walk), &MeshNode::placed);
    return walk;
  }

  Model model_of(const MeshNodes& nodes, const Point& shift) {
    builder_.add_nodes(placed(nodes), to_transform(Trs{{shift.x, shift.y, shift.z}}));
    return builder_.take();
  }

  // Levels that are laid out in a row for show go back onto the finest.
  static Point offset_of(const MeshNodes& level, const MeshNodes& finest) {
    const auto middle = [](const MeshNodes& nodes) {
      const Bounds box = box_of(nodes);
      return Point{(box.min.x + box.max.x) / 2.0, 0, (box.min.z + box.max.z) / 2.0};
    };
    const Bounds box = box_of(finest);
    const double radius = std::max(box.max.x - box.min.x, box.max.z - box.min.z) / 2.0;
    const Point apart = middle(level) - middle(finest);
    Point moved =
        transform_point(level[0].placed.world, {}) - transform_point(finest[0].placed.world, {});
    moved.y = 0;
    return length(apart) <= radius ? Point() : length(apart - moved) <= radius ? moved : apart;
  }

  Model build(const MeshNodes& all, const std::vector<std::size_t>& roots) {
    MeshNodes nodes = shown(all);
    // A piece of a level is taken whole, and so is a choice of nothing but collision shapes.
    const bool whole = options_.in_place || std::ranges::none_of(nodes, &MeshNode::drawn);
    const std::vector<MeshNodes> levels = whole ? std::vector<MeshNodes>{nodes} : levels_of(nodes);
    Point shift;
    if (!roots.empty() && !options_.in_place) {
      shift = {-walk_[roots[0]].world(0, 3), 0, -walk_[roots[0]].world(2, 3)};
    }
    Model model = model_of(levels[0], shift);
    if (model.primitives.empty()) {
      document_->fail("",
                      roots.empty()
                          ? "its scene has no triangles that show"
                          : fmt::format("its node {} has no triangles", listed(node_names(roots))),
                      "use a model with faces, not only points, lines or empty nodes");
    }
    model.exporter_unit = exporter_unit(*document_);
    const bool tinted = is_tinted(model);
    if (!tinted) {
      set_colors_aside(model);
    }
    for (std::size_t i = 1; i < levels.size(); ++i) {
      Model coarser = model_of(levels[i], shift - offset_of(levels[i], levels[0]));
      if (!tinted) {
        set_colors_aside(coarser);
      }
      model.lods.push_back(std::make_shared<const Model>(std::move(coarser)));
      model.decisions.push_back({"levels", fmt::format("level {} is {}", i, listed(levels[i])),
                                 "the file marks that as a coarser level of detail"});
    }
    std::erase_if(nodes, [](const MeshNode& node) { return !node.solid; });
    if (!whole && !nodes.empty()) {
      add_collision(model, nodes, shift);
    }
    MeshNodes hidden;
    std::ranges::copy_if(all, std::back_inserter(hidden), &MeshNode::hidden);
    if (!hidden.empty()) {
      model.decisions.push_back({"hidden", listed(hidden) + " left out", "the file hides that"});
    }
    return model;
  }

  void add_collision(Model& model, const MeshNodes& nodes, const Point& shift) {
    Model shape;
    for (Primitive& part : model_of(nodes, shift).primitives) {
      shape.primitives.push_back({.node = part.node,
                                  .positions = std::move(part.positions),
                                  .indices = std::move(part.indices)});
    }
    if (!shape.primitives.empty()) {
      model.collision = std::make_shared<const Model>(std::move(shape));
      model.decisions.push_back(
          {"collision", listed(nodes), "engines take that name for a collision shape"});
    }
  }

  bool is_tinted(Model& model) {
    // Our own bake says what COLOR_0 holds, and was put there on purpose.
    if (options_.in_place || std::ranges::count(model.wind_attributes, "COLOR_0") > 0) {
      return keys_.vertex_colors.value_or(true);
    }
    if (keys_.vertex_colors) {
      return *keys_.vertex_colors;
    }
    const auto [colors, reason] = judge_colors(model);
    if (colors == Colors::perhaps_data) {
      result_.doubts.push_back(
          {document_->name, fmt::format("its COLOR_0 may be a game's wind data, since {}", reason),
           R"(give the asset "vertex_colors": false if it is, or "vertex_colors": true if it is a tint)"});
    } else if (colors == Colors::data) {
      model.decisions.push_back(
          {"colors", fmt::format("COLOR_0 is wind data, kept as {}", kWindColors), reason});
      builder_.warn(
          fmt::format("its COLOR_0 is taken for a game's wind data and kept as {}, since {}",
                      kWindColors, reason),
          R"(give the asset "vertex_colors": false to agree, or true to leave it in COLOR_0)");
    }
    return colors != Colors::data;
  }

  std::shared_ptr<const Document> document_;
  const ModelOptions& options_;
  Warnings& warnings_;
  ModelBuilder builder_;
  Walk walk_;
  std::vector<std::size_t> roots_;  // The places of the named nodes; none for the whole scene.
  PlantKeys keys_;
  LoadedPlants result_;
};

}  // namespace

LoadedPlants load_plants(const std::filesystem::path& path, const ModelOptions& options,
                         const PlantKeys& keys, Warnings& warnings) {
  return PlantLoader(path, options, warnings).load(keys, true);
}

}  // namespace gltf

SharedModel load_model(const std::filesystem::path& path, const ModelOptions& options,
                       Warnings& warnings) {
  const gltf::LoadedPlants loaded = gltf::PlantLoader(path, options, warnings).load({}, false);
  warnings.insert(warnings.end(), loaded.doubts.begin(), loaded.doubts.end());
  return loaded.plants.front().model;
}

}  // namespace strew
