#include "io/recipe/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/names.hpp"
#include "field/compile.hpp"
#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "recipe/recipe_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

// Makes messages about the key `to` of `recipe`, and those inside it, point at `from` of `source`.
void borrow(Recipe& recipe, const std::string& to, const Recipe& source, const std::string& from) {
  std::map<std::string, std::string> places{{to, place_of(source, from)}};
  for (const auto* known : {&source.origin.positions, &source.origin.borrowed}) {
    for (auto key = known->upper_bound(from); key != known->end() && key->first.starts_with(from);
         ++key) {
      if (const char next = key->first[from.size()]; next == '.' || next == '[') {
        places[to + key->first.substr(from.size())] = place_of(source, key->first);
      }
    }
  }
  recipe.origin.borrowed.merge(places);
}

// Gives each layer the keys that it leaves out and its template has.
class Inheritance {
 public:
  Inheritance(Recipe& recipe, const JsonValue& json) : recipe_(recipe) {
    for (const char* list : {"templates", "layers"}) {
      const std::optional<JsonValue> given = json.find(list);
      if (!given || given->is(JsonType::null)) {
        continue;
      }
      const auto items = given->is(JsonType::list) ? given->items() : std::vector{*given};
      for (std::size_t i = 0; i < items.size(); ++i) {
        for (const JsonValue& member : items[i].members()) {
          given_.insert(join_keys(join_keys(list, i), member.key()));
        }
      }
    }
  }

  void apply() {
    for (std::size_t i = 0; i < recipe_.templates.size(); ++i) {
      const std::string& name = recipe_.templates[i].name;
      if (std::find(names_.begin(), names_.end(), name) != names_.end()) {
        refuse_key(recipe_, join_keys("templates", i) + ".name",
                   fmt::format("there is already a template named \"{}\"", name),
                   "give each template its own name");
      }
      names_.push_back(name);
    }
    for (std::size_t i = 0; i < recipe_.templates.size(); ++i) {
      complete(recipe_.templates[i], join_keys("templates", i), 0);
    }
    for (std::size_t i = 0; i < recipe_.layers.size(); ++i) {
      complete(recipe_.layers[i], join_keys("layers", i), 0);
    }
    check_key_limits(recipe_);
    recipe_.templates.clear();
  }

 private:
  void complete(Layer& layer, const std::string& path, std::size_t depth) {
    if (layer.inherit.empty()) {
      return;
    }
    const std::size_t index =
        std::find(names_.begin(), names_.end(), layer.inherit) - names_.begin();
    if (index == names_.size()) {
      refuse_key(recipe_, path + ".inherit",
                 fmt::format("there is no template named \"{}\"", layer.inherit),
                 suggest_name(layer.inherit, names_));
    }
    if (depth > names_.size()) {
      refuse_key(recipe_, path + ".inherit", "templates inherit from each other in a cycle",
                 "remove one \"inherit\"");
    }
    const std::string from = join_keys("templates", index);
    complete(recipe_.templates[index], from, depth + 1);
    copy_keys(recipe_.templates[index], from, layer, path);
    layer.inherit.clear();
  }

  void copy_keys(const Layer& source, const std::string& from, Layer& layer,
                 const std::string& to) {
    std::map<std::string_view, const void*> members;
    const auto list = [&](std::string_view name, const auto& member, const Key&) {
      members[name] = &member;
    };
    describe(list, source);
    const auto copy = [&]<class T>(std::string_view name, T& member, const Key&) {
      if (given_.contains(join_keys(from, name)) && given_.insert(join_keys(to, name)).second) {
        member = *static_cast<const T*>(members.at(name));
        borrow(recipe_, join_keys(to, name), recipe_, join_keys(from, name));
      }
    };
    describe(copy, layer);
  }

  Recipe& recipe_;
  std::set<std::string> given_;  // The paths of the keys that are written or inherited.
  std::vector<std::string> names_;
};

// Calls `visit(text, key, path)` for every string in a value.
template <class T, class Visit>
void for_each_text(T& value, const Key& key, const std::string& path, const Visit& visit) {
  if constexpr (kIsOptional<T>) {
    if (value) {
      for_each_text(*value, key, path, visit);
    }
  } else if constexpr (kIsList<T>) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      for_each_text(value[i], key, join_keys(path, i), visit);
    }
  } else if constexpr (kIsMap<T>) {
    for (auto& named : value) {
      for_each_text(named.second, key, join_keys(path, named.first), visit);
    }
  } else if constexpr (Is<T, std::string>) {
    visit(value, key, path);
  } else if constexpr (std::is_class_v<T> && !Tuple<T> && !Is<T, Collision>) {
    const auto inner = [&](std::string_view name, auto& member, const Key& own) {
      for_each_text(member, own, join_keys(path, name), visit);
    };
    describe(inner, value);
  }
}

// One use of a biome's file. What the file defines gets the use's name before its own; any other
// name that it mentions is left to mean the recipe's.
class BiomeUse {
 public:
  static constexpr const char* kOwnField = "biome";

  BiomeUse(Recipe& recipe, const std::string& name, const Biome& use, const fs::path& folder)
      : recipe_(recipe),
        use_(use),
        prefix_(composed(name) + "."),
        path_(join_keys("biomes", name)) {
    const fs::path file = resolve_path(folder, use.file);
    const JsonValue json = read_file(file);
    json.allow_only({"$schema", "version", "layers", "templates", "fields", "masks", "shapes"});
    biome_ = read_keys(json, path_text(file));
    Inheritance(biome_, json).apply();
    if (biome_.layers.empty()) {
      refuse_key(biome_, "layers", "the biome has none", "add one, as in a recipe");
    }
    if (!biome_.fields.emplace(kOwnField, "1").second) {
      refuse_key(biome_, join_keys("fields", kOwnField), "that name is the biome's own weight",
                 "choose another name");
    }
    for (const Layer& layer : biome_.layers) {
      layers_.insert(layer.name);
    }
    recipe_.origin.biome_files.push_back(use.file);
  }

  void add() {
    add_all("masks", biome_.masks, recipe_.masks, {});
    add_all("shapes", biome_.shapes, recipe_.shapes, {});
    add_all("fields", biome_.fields, recipe_.fields, expression_key(""));
    const std::string weight = prefix_ + kOwnField;
    recipe_.fields[weight] = use_.field.empty() ? "1" : use_.field;
    recipe_.origin.borrowed[join_keys("fields", weight)] = place_of(recipe_, path_ + ".field");
    for (std::size_t i = 0; i < biome_.layers.size(); ++i) {
      const std::string path = join_keys("layers", recipe_.layers.size());
      borrow(recipe_, path, biome_, join_keys("layers", i));
      Layer layer = biome_.layers[i];
      rename_references(layer, path, join_keys("layers", i));
      if (!use_.field.empty()) {
        layer.fields.rules.push_back(weight);
      }
      for (std::size_t j = 0; j < use_.exclude.size(); ++j) {
        borrow(recipe_, join_keys(path + ".exclude", layer.exclude.size()), recipe_,
               join_keys(path_ + ".exclude", j));
        layer.exclude.push_back(use_.exclude[j]);
      }
      for (const auto& [name, avoidance] : use_.avoid) {
        borrow(recipe_, join_keys(path + ".avoid", name), recipe_,
               join_keys(path_ + ".avoid", name));
        Avoidance& own = layer.avoid[name];
        own = {std::max(own.gap, avoidance.gap), own.from ? own.from : avoidance.from};
      }
      recipe_.layers.push_back(std::move(layer));
    }
  }

 private:
  [[nodiscard]] JsonValue read_file(const fs::path& file) const {
    try {
      return read_json(file, ErrorKind::usage);
    } catch (const Error& error) {
      const auto& [place, problem, fix] = error.message();
      throw Error(error.kind(), place_of(recipe_, path_ + ".file") + ": " + place, problem, fix);
    }
  }

  template <class T>
  void add_all(std::string_view list, const std::map<std::string, T>& own,
               std::map<std::string, T>& all, const Key& key) {
    for (const auto& [name, value] : own) {
      const std::string path = join_keys(list, prefix_ + name);
      const auto [added, fresh] = all.emplace(prefix_ + name, value);
      if (!fresh) {
        refuse_key(recipe_, path, "a biome has one that is given this name too", "rename it");
      }
      borrow(recipe_, path, biome_, join_keys(list, name));
      defining_ = list == "fields" ? name : "";
      adapt_texts(added->second, key, path);
    }
    defining_.clear();
  }

  template <class Names>
  [[nodiscard]] std::string renamed(const std::string& name, const Names& own) const {
    return own.contains(name) ? prefix_ + name : name;
  }

  void rename_references(Layer& layer, const std::string& path, const std::string& from) {
    const std::optional<std::string> seed = std::exchange(layer.seed, std::nullopt);
    // The values of a "where" may be numbers, like expressions, but name nothing.
    auto where = layer.from ? std::exchange(layer.from->where, {}) : From{}.where;
    adapt_texts(layer, {}, path);
    if (layer.from) {
      layer.from->where = std::move(where);
    }
    layer.name = layer.name.empty() ? "" : prefix_ + layer.name;
    layer.seed = seed ? std::optional(prefix_ + *seed) : std::nullopt;
    layer.mask = renamed(layer.mask, biome_.masks);
    for (std::vector<ShapeUse>* uses : {&layer.include, &layer.exclude}) {
      for (ShapeUse& use : *uses) {
        use.shape = renamed(use.shape, biome_.shapes);
      }
    }
    for (const auto& [name, gap] : std::exchange(layer.avoid, {})) {
      layer.avoid[renamed(name, layers_)] = gap;
      borrow(recipe_, join_keys(path + ".avoid", renamed(name, layers_)), biome_,
             join_keys(from + ".avoid", name));
    }
    if (std::optional<Along>& along = layer.arrangement.along) {
      along->shape = renamed(along->shape, biome_.shapes);
    }
    if (std::optional<Around>& around = layer.arrangement.around) {
      around->layer = renamed(around->layer, layers_);
    }
    if (std::optional<Grow>& grow = layer.arrangement.grow) {
      grow->parents = renamed(grow->parents, layers_);
    }
  }

  // Paths become relative to the recipe, and expressions take the new names.
  template <class T>
  void adapt_texts(T& value, const Key& outer, const std::string& owner) {
    for_each_text(value, outer, owner, [&](std::string& text, const Key& key, const auto& path) {
      if (key.spelling == Spelling::path && !text.empty() && !text.starts_with(kBuiltinPrefix) &&
          !platform::is_absolute(resolve_path({}, text))) {
        text.insert(0, use_.file.substr(0, use_.file.find_last_of("/\\") + 1));
      } else if (key.spelling == Spelling::seed && !text.empty() && !Is<T, Shape>) {
        const std::string place = place_of(recipe_, path);
        if (std::string expression = with_new_names(text, place); expression != text) {
          // Columns in messages count in the new text.
          recipe_.origin.borrowed[path] = fmt::format("{}, read as \"{}\"", place, expression);
          text = std::move(expression);
        }
      }
    });
  }

  // Whether the biome defines `name`, as the argument of `function`, or as a value for none.
  [[nodiscard]] bool defines(const std::string& name, std::string_view function) const {
    const auto is_one_of = [&](std::initializer_list<std::string_view> functions) {
      return std::find(functions.begin(), functions.end(), function) != functions.end();
    };
    if (is_one_of({"nearest", "cover", "count", "layer"})) {
      return layers_.contains(name);
    }
    if (is_one_of({"floor_light", "group"})) {
      return false;  // Biomes share their groups.
    }
    if (is_one_of({"distance", "inside", "toward", "shape"})) {
      return biome_.shapes.contains(name);
    }
    return biome_.masks.contains(name) ||
           (!is_one_of({"image", "mask"}) && biome_.fields.contains(name) && name != defining_);
  }

  [[nodiscard]] std::string with_new_names(const std::string& text,
                                           const std::string& place) const {
    if (defines(text, "")) {
      return prefix_ + text;
    }
    std::string result;
    std::size_t copied = 0;
    field::Token before;
    field::Token last;
    for (field::Tokens tokens(text, place); tokens.next().kind != field::Token::Kind::end;) {
      const field::Token token = tokens.take();
      const std::string name(token.text);
      if (token.is_name() && !tokens.next().is("(") && !tokens.next().is("=") &&
          defines(name, last.is("(") || last.is("=") ? before.text : "")) {
        const char quote = (prefix_ + name).find('\'') == std::string::npos ? '\'' : '"';
        result += fmt::format("{0}{1}{2}{3}{1}", text.substr(copied, token.offset - copied), quote,
                              prefix_, name);
        copied = token.offset + name.size() + (token.kind == field::Token::Kind::quoted ? 2 : 0);
      }
      before = std::exchange(last, token);
    }
    return result + text.substr(copied);
  }

  Recipe& recipe_;
  const Biome& use_;
  std::string prefix_, path_;
  Recipe biome_;
  std::set<std::string> layers_;
  std::string defining_;  // The field whose expression is being renamed, which cannot mean itself.
};

}  // namespace

void expand_recipe(Recipe& recipe, const JsonValue& json, const fs::path& folder) {
  Inheritance(recipe, json).apply();
  for (const auto& [name, use] : std::exchange(recipe.biomes, {})) {
    BiomeUse(recipe, name, use, folder).add();
  }
}

}  // namespace strew
