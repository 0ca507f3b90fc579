// Chooses what of a file is the model, and says when the choice looks wrong.
#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.hpp"
#include "io/gltf/scene.hpp"
#include "math/bounds.hpp"
#include "strew/io/models.hpp"

namespace strew {
namespace gltf {
namespace {

constexpr std::size_t kMostListed = 40;

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    list += (i == 0 ? "" : ", ") + json_string(names[i]);
  }
  return names.size() > kMostListed ? list + " and others" : list;
}

// The places in a walk of the nodes with this name.
std::vector<std::size_t> find_named(const Walk& walk, const std::string& name) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < walk.size(); ++i) {
    if (walk[i].node->name == name) {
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

// The named node, from the default scene if it is there, and all under it.
Walk named_nodes(const Document& document, const std::string& name, Warnings& warnings) {
  Walk walk = scene_nodes(document);
  if (find_named(walk, name).empty()) {
    walk = all_nodes(document);
  }
  const std::vector<std::size_t> places = find_named(walk, name);
  if (places.empty()) {
    refuse_name(document, walk, name);
  }
  if (places.size() > 1) {
    warnings.push_back({document.name,
                        fmt::format("{} nodes are named {}, and the first is used", places.size(),
                                    json_string(name)),
                        "give each its own name"});
  }
  return {walk.data() + places[0], walk.data() + walk[places[0]].end};
}

struct Part {
  std::string name;
  Bounds box;
};

// The branches at the first fork of the hierarchy. `starts` is from ModelBuilder::add_nodes.
std::vector<Part> top_parts(const Model& model, const Walk& walk,
                            const std::vector<std::size_t>& starts) {
  std::vector<std::size_t> branches;
  for (std::size_t from = 0, to = walk.size();; from = branches[0] + 1, to = walk[from - 1].end) {
    branches.clear();
    for (std::size_t i = from; i < to && branches.size() <= kMostListed; i = walk[i].end) {
      if (starts[walk[i].end] > starts[i]) {
        branches.push_back(i);
      }
    }
    if (branches.size() != 1 || walk[branches[0]].node->mesh >= 0) {
      break;
    }
  }
  std::vector<Part> parts;
  for (const std::size_t branch : branches) {
    const Vec3 first = model.primitives[starts[branch]].positions.front();
    Part part{walk[branch].node->name, {first, first}};
    for (std::size_t i = starts[branch]; i < starts[walk[branch].end]; ++i) {
      for (const Vec3& p : model.primitives[i].positions) {
        part.box = hull(part.box, p);
      }
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

bool covers_centre(const Bounds& box, const Bounds& other) {
  const float x = (other.min.x + other.max.x) / 2;
  const float z = (other.min.z + other.max.z) / 2;
  return x >= box.min.x && x <= box.max.x && z >= box.min.z && z <= box.max.z;
}

// True if two sizeable parts stand on the ground with nothing, such as a crown, over both.
bool stand_side_by_side(const std::vector<Part>& parts, const Bounds& whole) {
  const float height = whole.max.y - whole.min.y;
  const auto stands = [&](const Bounds& box) {
    return box.min.y - whole.min.y <= height / 5 && box.max.y - box.min.y >= height / 5;
  };
  for (const Part& a : parts) {
    for (const Part& b : parts) {
      const auto joins = [&](const Part& c) {
        return covers_centre(c.box, a.box) && covers_centre(c.box, b.box);
      };
      if (stands(a.box) && stands(b.box) && std::none_of(parts.begin(), parts.end(), joins)) {
        return true;
      }
    }
  }
  return false;
}

void warn_of_several(const Model& model, const std::vector<Part>& parts, Warnings& warnings) {
  std::vector<std::string> names;
  for (const Part& part : parts) {
    if (!part.name.empty()) {
      names.push_back(part.name);
    }
  }
  const auto has_level = [&](std::string_view level) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return name.ends_with(level); });
  };
  const char* what = stand_side_by_side(parts, bounds_of(model)) ? "models side by side"
                     : has_level("LOD0") && has_level("LOD1")    ? "levels of detail"
                                                                 : nullptr;
  if (what != nullptr) {
    warnings.push_back(
        {model.source->document->name,
         fmt::format("it seems to hold several {}, and each instance will show them all", what),
         names.empty() ? "export each to its own file"
                       : "choose one with \"node\": " + listed(names)});
  }
}

}  // namespace
}  // namespace gltf

SharedModel load_model(const std::filesystem::path& path, const ModelOptions& options,
                       Warnings& warnings) {
  const auto document = std::make_shared<const gltf::Document>(
      gltf::read_document(path, options.allow_outside_files));
  const bool whole = options.node.empty();
  const gltf::Walk nodes = whole ? gltf::scene_nodes(*document)
                                 : gltf::named_nodes(*document, options.node.front(), warnings);
  Transform shift = Transform::Identity();
  if (!whole && !options.in_place) {
    shift.translation() << -nodes.front().world(0, 3), 0, -nodes.front().world(2, 3);
  }
  gltf::ModelBuilder builder(document, warnings);
  const std::vector<std::size_t> starts = builder.add_nodes(nodes, shift);
  auto model = std::make_shared<const Model>(builder.take());
  if (model->primitives.empty()) {
    document->fail(
        "",
        whole ? "its scene has no triangles"
              : fmt::format("its node {} has no triangles", json_string(options.node.front())),
        "use a model with faces, not only points, lines or empty nodes");
  }
  if (whole && !options.in_place) {
    gltf::warn_of_several(*model, gltf::top_parts(*model, nodes, starts), warnings);
  }
  return model;
}

}  // namespace strew
