#include "io/gltf/document.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <map>
#include <numeric>
#include <tuple>

#include "base/lists.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"

namespace strew::gltf {
namespace {

// Names.

using Words = std::vector<std::string>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> known) {
  return std::find(known.begin(), known.end(), word) != known.end();
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_foliage_word(const std::string& word) {
  return is_among(word, {"leaf", "leafs", "leaves", "foliage", "canopy", "crown", "needles",
                         "frond", "fronds", "branch", "branches", "twig", "twigs"});
}

// Of a part of a plant, and not of a whole one.
bool is_part_word(const std::string& word) {
  return is_foliage_word(word) ||
         is_among(word, {"trunk", "bark", "stem", "stems", "stalk", "root", "roots", "blade",
                         "blades", "petal", "petals", "card", "cards", "plane", "quad", "part"});
}

// Without the ".001" by which Blender tells copies apart.
std::string_view without_copy_number(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos && is_digits(name.substr(dot + 1)) ? name.substr(0, dot)
                                                                          : name;
}

// In lower case: "SM_OakTreeLOD1" has sm, oak, tree, lod and 1.
Words words_of(std::string_view name) {
  const auto kind = [&](std::size_t i) {
    const auto c = static_cast<unsigned char>(i < name.size() ? name[i] : ' ');
    return c >= '0' && c <= '9'                  ? '0'
           : c >= 'A' && c <= 'Z'                ? 'A'
           : (c >= 'a' && c <= 'z') || c >= 0x80 ? 'a'
                                                 : ' ';
  };
  Words words;
  for (std::size_t i = 0, start = 0; i < name.size(); ++i) {
    start = kind(i) == ' ' ? i + 1 : start;
    const bool goes_on = kind(i) == 'A'
                             ? kind(i + 1) == 'a' || (kind(i + 1) == 'A' && kind(i + 2) != 'a')
                             : kind(i + 1) == kind(i);
    if (kind(i) != ' ' && !goes_on) {
      words.push_back(lower_case(name.substr(start, i + 1 - start)));
      start = i + 1;
    }
  }
  return words;
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

struct NameRole {
  Words stem;
  int level = kUnnumbered;
  bool collision = false;   // Only that.
  bool also_solid = false;  // Drawn too.
  bool hidden = false;
};

NameRole role_of(const std::string& whole_name) {
  const std::string_view name = without_copy_number(whole_name);
  Words words = words_of(name);
  NameRole role;
  // Unreal's shapes are UCX_NAME_01 and so on.
  if (words.size() > 1 && is_among(words[0], {"ucx", "ubx", "usp", "ucp", "mcdcx"})) {
    role.collision = true;
    words.erase(words.begin());
    words.resize(words.size() - (words.size() > 1 && is_digits(words.back()) ? 1 : 0));
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool last = i + 1 == words.size();
    const bool negated = i > 0 && is_among(words[i - 1], {"no", "with", "without"});
    if (word == "lod" && !last && is_digits(words[i + 1]) && words[i + 1].size() <= 3) {
      role.level = std::stoi(words[++i]);
    } else if (is_among(word, {"billboard", "billboards", "impostor", "imposter"}) && !negated) {
      role.level = role.level == kUnnumbered ? kBillboard : role.level;
    } else if (is_among(word, {"colonly", "convcolonly", "collider", "colliders", "collision",
                               "collisions"}) &&
               !negated) {
      role.collision = true;
    } else if (last && i > 0 && is_among(word, {"noimp", "occonly", "navmesh"})) {  // Godot's.
      role.hidden = true;
    } else if (last && (word == "convcol" || lower_case(name).ends_with("-col"))) {
      role.also_solid = true;
    } else {
      role.stem.push_back(word);
    }
  }
  return role;
}

// The stem without the words for parts, so that "Oak_trunk" and "Oak_leaves" agree.
std::string plant_key(const std::string& name) {
  Words words = role_of(name).stem;
  std::erase_if(words, is_part_word);
  return joined(words);
}

// Roles.

const std::string& name_of(const Document& document, const tinygltf::Node& node) {
  return node.name.empty() && node.mesh >= 0 ? document.model.meshes[node.mesh].name : node.name;
}

// What every node of a walk is, with what it inherits. `levels` has those of MSFT_lod, by node.
MeshNodes classify(const Document& document, const Walk& walk, const MeshNode& above,
                   const std::map<int, int>& levels, std::span<const std::size_t> shown) {
  MeshNodes all;
  for (const PlacedNode& placed : walk) {
    MeshNode node = placed.parent ? all[*placed.parent] : above;
    const NameRole role = role_of(name_of(document, *placed.node));
    const tinygltf::Value& visible =
        lookup(placed.node->extensions, "KHR_node_visibility", "visible");
    node.placed = placed;
    node.place = all.size();
    node.stem = role.stem.empty() ? node.stem : joined(role.stem);
    node.level = levels.contains(placed.index) ? levels.at(placed.index)
                 : role.level == kUnnumbered   ? node.level
                                               : role.level;
    node.drawn = node.drawn && !role.collision;
    node.solid = !node.drawn || role.also_solid;
    node.hidden = (node.hidden || role.hidden || (visible.IsBool() && !visible.Get<bool>())) &&
                  std::find(shown.begin(), shown.end(), node.place) == shown.end();
    all.push_back(std::move(node));
  }
  return all;
}

std::vector<int> coarser_nodes(const tinygltf::Node& node) {
  return list_from<int>(lookup(node.extensions, "MSFT_lod", "ids").Get<tinygltf::Value::Array>(),
                        [&](const auto& id) { return index_or(id); });
}

// Shapes.

float height_of(const Bounds& box) { return box.max.y - box.min.y; }
Vec3 centre_of(const Bounds& box) { return (box.min + box.max) * 0.5F; }

// Seen from above.
bool covers_centre(const Bounds& box, const Bounds& other) {
  const Vec3 centre = centre_of(other);
  return centre.x >= box.min.x && centre.x <= box.max.x && centre.z >= box.min.z &&
         centre.z <= box.max.z;
}

float distance_across(const Bounds& a, const Bounds& b) {
  const Vec3 apart = centre_of(a) - centre_of(b);
  return length(Vec3{apart.x, 0, apart.z});
}

// Whether `box` is tall and wide enough to stand in for `part`, wherever it stands.
bool can_stand_for(const Bounds& box, const Bounds& part) {
  const auto width = [](const Bounds& b) { return std::max(b.max.x - b.min.x, b.max.z - b.min.z); };
  const float slack = std::max(height_of(part), height_of(box)) / 5;
  return box.min.y <= part.min.y + slack && box.max.y >= part.max.y - slack &&
         width(box) >= width(part) / 2;
}

MeshNodes those(MeshNodes nodes, const auto& wanted) {
  std::erase_if(nodes, [&](const MeshNode& node) { return !wanted(node); });
  return nodes;
}

bool has_stem(const MeshNodes& nodes, const std::string& stem) {
  return std::ranges::any_of(nodes, [&](const MeshNode& node) { return node.stem == stem; });
}

// Plants.

// Some branches at the hierarchy's first fork.
struct Branches {
  std::vector<std::size_t> roots;  // The lowest first.
  std::string name;
  Bounds box;
  std::set<int> meshes, materials;

  void take(const Branches& other) {
    const bool lower = other.box.min.y < box.min.y;
    roots.insert(lower ? roots.begin() : roots.end(), other.roots.begin(), other.roots.end());
    name = lower ? other.name : name;
    box = hull(box, other.box);
    meshes.insert(other.meshes.begin(), other.meshes.end());
    materials.insert(other.materials.begin(), other.materials.end());
  }
};

using Division = std::vector<Branches>;

// One for each branch. Groups such as "LOD0", which only mark a role, are no branches.
Division first_fork(const Document& document, const Walk& walk, const MeshNodes& finest) {
  std::vector<std::vector<std::size_t>> paths;
  for (const MeshNode& node : finest) {
    std::vector<std::size_t> path{node.place};
    for (auto at = walk[node.place].parent; at; at = walk[*at].parent) {
      if (const std::string& name = walk[*at].node->name; name.empty() || !stem_of(name).empty()) {
        path.insert(path.begin(), *at);
      }
    }
    paths.push_back(std::move(path));
  }
  std::size_t depth = 0;
  while (std::ranges::all_of(paths,
                             [&](const auto& path) { return path[depth] == paths[0][depth]; })) {
    if (std::ranges::any_of(paths, [&](const auto& path) { return path.size() == depth + 1; })) {
      return {};  // All grows from one mesh.
    }
    ++depth;
  }
  Division branches;
  for (std::size_t i = 0; i < finest.size(); ++i) {
    const std::size_t root = paths[i][depth];
    if (branches.empty() || branches.back().roots[0] != root) {
      branches.push_back({{root}, name_of(document, *walk[root].node), finest[i].box});
    }
    const int mesh = finest[i].placed.node->mesh;
    branches.back().take({.box = finest[i].box, .meshes = {mesh}});
    for (const tinygltf::Primitive& primitive : document.model.meshes[mesh].primitives) {
      branches.back().materials.insert(primitive.material);
    }
  }
  return branches;
}

// Joins each to every other that it `belongs` with, as they were before any joining.
Division merged(const Division& parts, const auto& belongs) {
  Division joins;
  std::vector<bool> taken(parts.size());
  for (std::size_t first = 0; first < parts.size(); ++first) {
    if (taken[first]) {
      continue;
    }
    joins.push_back(parts[first]);
    for (std::vector members{first}; !members.empty();) {
      const Branches& member = parts[members.back()];
      members.pop_back();
      for (std::size_t i = first + 1; i < parts.size(); ++i) {
        if (!taken[i] && belongs(member, parts[i])) {
          taken[i] = true;
          joins.back().take(parts[i]);
          members.push_back(i);
        }
      }
    }
  }
  return joins;
}

bool hangs(const Branches& part, const Bounds& whole) {
  return part.box.min.y > std::max(whole.min.y, 0.0F) + height_of(part.box) / 5;
}

// What does not reach the ground joins the nearest that does.
Division grounded(Division parts, const Bounds& whole) {
  const auto hanging = std::stable_partition(
      parts.begin(), parts.end(), [&](const Branches& part) { return !hangs(part, whole); });
  for (auto part = hanging; part != parts.end(); ++part) {
    std::ranges::min_element(parts.begin(), hanging, {}, [&](const Branches& other) {
      return distance_across(other.box, part->box);
    })->take(*part);
  }
  parts.erase(hanging, parts.end());
  return parts;
}

// What the names share, if they differ only in a last letter or number, as fern_a and fern_b do.
Words series_of(const Division& parts) {
  Words shared;
  std::set<std::string> endings;
  for (const Branches& part : parts) {
    Words words = words_of(plant_key(part.name));
    if (words.size() < 2 || !(words.back().size() == 1 || is_digits(words.back())) ||
        !endings.insert(words.back()).second) {
      return {};
    }
    words.pop_back();
    if (!shared.empty() && words != shared) {
      return {};
    }
    shared = words;
  }
  // A modelling program's own names say nothing.
  const bool generic =
      !shared.empty() && is_among(shared.back(), {"object", "mesh", "node", "cube", "cylinder",
                                                  "sphere", "surface", "group", "primitive"});
  return generic ? Words() : shared;
}

bool any_pair(const Division& parts, const auto& holds) {
  return merged(parts, holds).size() < parts.size();
}

std::tuple<Division, Several, const char*> divide(const Division& branches, const Bounds& whole) {
  const auto is_part = [](const Branches& part) {
    return std::ranges::any_of(role_of(part.name).stem, is_part_word);
  };
  const auto one_over_other = [](const Branches& a, const Branches& b) {
    return covers_centre(a.box, b.box) || covers_centre(b.box, a.box);
  };
  const Division named = merged(branches, [&](const Branches& a, const Branches& b) {
    const std::string key =
        one_over_other(a, b) && (is_part(a) || is_part(b)) ? plant_key(a.name) : "";
    return !key.empty() && key == plant_key(b.name);
  });
  const auto under_one_crown = [&](const Branches& a, const Branches& b) {
    return (hangs(a, whole) || hangs(b, whole)) && one_over_other(a, b);
  };
  const Division by_name = grounded(merged(named, under_one_crown), whole);
  const Division by_place = grounded(merged(branches, one_over_other), whole);
  // Blades and cards are often numbered too, but then each is one node, named as a part.
  const bool all_parts = std::ranges::all_of(
      by_name, [&](const Branches& part) { return part.roots.size() == 1 && is_part(part); });
  if (const Words series = series_of(by_name);
      by_name.size() > 1 && !series.empty() && !all_parts) {
    if (is_among(series.back(), {"var", "variant", "variation"})) {
      return {by_name, Several::yes, "they are named as variants"};
    }
    const auto copies = [](const Branches& a, const Branches& b) { return a.meshes == b.meshes; };
    if (!any_pair(by_name, one_over_other) && !any_pair(by_name, copies)) {
      return {by_name, Several::yes,
              "they stand apart, and their names differ only in a last letter or number"};
    }
    // An exporter that cuts one plant up by its materials numbers the pieces too.
    if (any_pair(by_name,
                 [](const Branches& a, const Branches& b) { return a.materials == b.materials; })) {
      return {by_name, Several::perhaps,
              "each reaches the ground, and their names differ only in a last letter or number"};
    }
  }
  const auto tall = std::ranges::count_if(
      by_place, [&](const Branches& part) { return height_of(part.box) >= height_of(whole) / 5; });
  return {by_place.size() > 1 ? by_place : by_name,
          tall > 1 && !all_parts ? Several::perhaps : Several::no, "they stand side by side"};
}

// As it is written, but for an ending that marks a level of detail or, `of_parts`, one of them.
std::string plant_name(std::string name, bool of_parts) {
  const auto cut_at = [&](const std::string& word) {
    name = name.substr(0, lower_case(name).rfind(word));
    name.resize(name.find_last_not_of("_-. ") + 1);
  };
  if (role_of(name).level != kUnnumbered) {
    cut_at("lod");
  }
  if (const Words words = words_of(name);
      of_parts && !words.empty() && is_part_word(words.back())) {
    cut_at(words.back());
  }
  return name;
}

}  // namespace

std::string stem_of(const std::string& name) { return joined(role_of(name).stem); }

Bounds box_of(const MeshNodes& nodes) {
  return std::accumulate(
      nodes.begin(), nodes.end(), nodes.front().box,
      [](const Bounds& box, const MeshNode& node) { return hull(box, node.box); });
}

MeshNodes mesh_nodes(const Document& document, const Walk& walk,
                     std::span<const std::size_t> roots) {
  std::map<int, int> levels;
  for (const PlacedNode& placed : walk) {
    for (int level = 0; const int id : coarser_nodes(*placed.node)) {
      levels.emplace(placed.index, 0);
      levels[id] = ++level;
    }
  }
  MeshNodes nodes = those(classify(document, walk, {}, levels, roots), [&](const MeshNode& node) {
    return roots.empty() || std::ranges::any_of(roots, [&](std::size_t root) {
             return node.place >= root && node.place < walk[root].end;
           });
  });
  // MSFT_lod's coarser nodes lie outside the scene, and stand in the finest's place.
  std::set<int> present;
  std::ranges::transform(nodes, std::inserter(present, present.end()),
                         [](const MeshNode& node) { return node.placed.index; });
  for (const MeshNode& finest : levels.empty() ? MeshNodes() : nodes) {
    const auto parent = finest.placed.parent;
    for (const int id : coarser_nodes(*finest.placed.node)) {
      const Walk under =
          present.insert(id).second
              ? nodes_from(document, id, parent ? walk[*parent].world : Transform::Identity())
              : Walk();
      for (MeshNode& node : classify(document, under, finest, levels, {})) {
        node.place = finest.place;
        nodes.push_back(std::move(node));
      }
    }
  }
  std::erase_if(nodes, [](const MeshNode& node) { return node.placed.node->mesh < 0; });
  // "_col" may mean a colour, so it marks a shape only beside the mesh whose name it extends.
  for (MeshNode& node : nodes) {
    if (node.stem.ends_with(" col") && has_stem(nodes, node.stem.substr(0, node.stem.size() - 4))) {
      std::tie(node.drawn, node.solid) = std::pair(false, true);
    }
  }
  return nodes;
}

void settle_billboards(MeshNodes& nodes) {
  const MeshNodes others =
      those(nodes, [](const MeshNode& node) { return node.level != kBillboard; });
  const MeshNodes cards =
      those(nodes, [](const MeshNode& node) { return node.level == kBillboard; });
  if (others.empty() || cards.empty()) {
    return;
  }
  const bool whole = height_of(box_of(cards)) >= 0.7F * height_of(box_of(others));
  for (MeshNode& node : nodes) {
    if (node.level == kBillboard &&
        (!whole || std::ranges::any_of(words_of(node.stem), is_foliage_word))) {
      node.level = kUnnumbered;
    }
  }
}

std::vector<MeshNodes> levels_of(MeshNodes nodes) {
  std::erase_if(nodes, [](const MeshNode& node) { return !node.drawn; });
  settle_billboards(nodes);
  std::set<int> numbers;
  std::ranges::transform(nodes, std::inserter(numbers, numbers.end()), &MeshNode::level);
  numbers.erase(kUnnumbered);
  const MeshNodes unnumbered =
      those(nodes, [](const MeshNode& node) { return node.level == kUnnumbered; });
  std::vector<MeshNodes> levels;
  for (const int number : numbers) {
    const MeshNodes own = those(nodes, [&](const MeshNode& node) { return node.level == number; });
    const MeshNodes& finest = levels.empty() ? unnumbered : levels.front();
    const bool new_name = number > 0 && std::ranges::any_of(own, [&](const MeshNode& node) {
                            return !has_stem(finest, node.stem);
                          });
    const Bounds box = box_of(own);
    // A node without a number, such as a trunk, stays in each level that has nothing in its place.
    MeshNodes level = those(nodes, [&](const MeshNode& node) {
      const bool replaced = node.level != kUnnumbered || number == kBillboard ||
                            has_stem(own, node.stem) || (new_name && can_stand_for(box, node.box));
      return node.level == number || !replaced;
    });
    if (levels.empty() && number > 0 && level.size() < own.size() + unnumbered.size()) {
      levels.push_back(unnumbered);
    }
    levels.push_back(std::move(level));
  }
  return levels.empty() ? std::vector<MeshNodes>{unnumbered} : levels;
}

FilePlants find_plants(const Document& document, const Walk& walk, const MeshNodes& nodes) {
  constexpr std::size_t kMostBranches = 1000;  // More are leaves, and would take long to compare.
  int finest = kBillboard;
  for (const MeshNode& node : nodes) {
    finest = node.drawn ? std::clamp(node.level, 0, finest) : finest;
  }
  const auto is_finest = [&](const MeshNode& node) { return node.drawn && node.level <= finest; };
  const MeshNodes bodies = those(nodes, is_finest);
  const Division branches = bodies.size() > 1 ? first_fork(document, walk, bodies) : Division();
  if (branches.size() < 2 || branches.size() > kMostBranches) {
    return {};
  }
  const auto [division, verdict, reason] = divide(branches, box_of(bodies));
  FilePlants found{{}, verdict, reason};
  for (const Branches& part : division) {
    found.plants.push_back({plant_name(part.name, part.roots.size() > 1), part.roots});
  }
  // Each coarser level and shape goes to the plant that holds it, that it is named after, or that
  // is nearest.
  for (const MeshNode& node : those(nodes, std::not_fn(is_finest))) {
    const auto holds = [&](const Branches& part) {
      return std::ranges::any_of(part.roots, [&](std::size_t root) {
        return node.place >= root && node.place < walk[root].end;
      });
    };
    const std::string key = plant_key(node.stem);
    const auto owner = std::ranges::min_element(division, {}, [&](const Branches& part) {
      return std::tuple(!holds(part), plant_key(part.name) != key,
                        distance_across(part.box, node.box));
    });
    if (!holds(*owner)) {
      found.plants[owner - division.begin()].roots.push_back(node.place);
    }
  }
  return found.plants.size() > 1 ? found : FilePlants();
}

}  // namespace strew::gltf
