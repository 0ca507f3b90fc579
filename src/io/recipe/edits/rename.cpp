// Renames a layer or an asset in a recipe's own text, and tells its log.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/lists.hpp"
#include "base/names.hpp"
#include "field/compile.hpp"
#include "io/recipe/edits/format.hpp"
#include "io/recipe/reading.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

using JsonPath = std::vector<JsonStep>;

JsonPath operator/(JsonPath path, JsonStep step) {
  path.push_back(std::move(step));
  return path;
}

// In a recipe, one item needs no brackets.
std::vector<JsonValue> listed(const std::optional<JsonValue>& json) {
  if (!json || json->is(JsonType::null)) {
    return {};
  }
  return json->is(JsonType::list) ? json->items() : std::vector{*json};
}

bool is_text(const std::optional<JsonValue>& json, const std::string& text) {
  return json && json->is(JsonType::text) && composed(json->text()) == composed(text);
}

bool is_model(const std::string& word) {
  const std::string ending = lower_case(path_text(resolve_path({}, word).extension()));
  return word.starts_with(kBuiltinPrefix) || ending == ".glb" || ending == ".gltf";
}

bool is_called(const Asset& asset, const std::string& word) {
  return asset_name(asset) == word ||
         (is_model(word) && resolve_path({}, asset.mesh).lexically_normal() ==
                                resolve_path({}, word).lexically_normal());
}

// A name in an expression: of a layer, or of one of its assets.
struct Mention {
  std::string layer;
  std::optional<std::string> asset;
};

// An expression that has `to` wherever it had `from`.
std::string with_name(const std::string& text, const Mention& from, const std::string& to) {
  const bool plain =
      to.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_") ==
      std::string::npos;
  const std::string quote = plain ? "" : to.find('\'') == std::string::npos ? "'" : "\"";
  std::string result;
  std::size_t copied = 0;
  field::Token before;
  field::Token last;
  std::string layer;
  bool in_list = false;
  for (field::Tokens tokens(text, ""); tokens.next().kind != field::Token::Kind::end;) {
    const field::Token token = tokens.take();
    const bool is_name = token.is_name() && !tokens.next().is("=");
    const bool is_layer =
        is_name &&
        ((last.is("(") && (before.is("nearest") || before.is("cover") || before.is("count"))) ||
         (last.is("=") && before.is("layer")));
    const bool is_asset = is_name && (in_list || (last.is("=") && before.is("assets")));
    layer = is_layer ? composed(token.text) : layer;
    in_list = token.is("[") || (in_list && !token.is("]"));
    if (layer == from.layer && (from.asset ? is_asset && token.text == *from.asset : is_layer)) {
      result.append(text, copied, token.offset - copied).append(quote).append(to).append(quote);
      copied =
          token.offset + token.text.size() + (token.kind == field::Token::Kind::quoted ? 2 : 0);
    }
    before = std::exchange(last, token);
  }
  return result + text.substr(copied);
}

// A recipe's file, as it was read and as it is changed.
class RecipeText {
 public:
  explicit RecipeText(const std::filesystem::path& path)
      : path_(path),
        source_{path_text(path), ErrorKind::usage},
        text_(text_of(read_file(path).bytes)),
        json_(read_json(path, ErrorKind::usage)),
        recipe_(read_recipe(path)) {}

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] Recipe changed_recipe() const {
    Recipe changed = parse_recipe(text_, source_.file, path_.parent_path());
    changed.origin.default_edits = recipe_.origin.default_edits;
    return changed;
  }
  [[nodiscard]] Bytes bytes() const { return bytes_of(text_); }

  void set_seed(std::size_t layer, const std::string& seed) {
    set(path_of_layer(layer) / "seed", seed);
  }

  void rename_layer(std::size_t layer, const std::string& to) {
    const std::string& from = recipe_.layers[layer].name;
    set(path_of_layer(layer) / "name", to);
    for_each_owner([&](const JsonValue& owner, const JsonPath& path) {
      if (const auto avoid = owner.find("avoid"); avoid && avoid->is(JsonType::object)) {
        for (const JsonValue& gap : avoid->members()) {
          if (composed(gap.key()) == from) {
            text_ = with_json_key(text_, source_, path / "avoid" / gap.key(), to);
          }
        }
      }
      const std::optional<JsonValue> around = owner.find("around");
      if (is_text(around, from)) {
        set(path / "around", to);
      } else if (around && around->is(JsonType::object) && is_text(around->find("layer"), from)) {
        set(path / "around" / "layer", to);
      }
      const std::optional<JsonValue> grow = owner.find("grow");
      if (grow && grow->is(JsonType::object) && is_text(grow->find("parents"), from)) {
        set(path / "grow" / "parents", to);
      }
    });
    rename_in_expressions(json_, {}, false, {from}, to);
  }

  // Gives it these keys, and returns the layers that have it from the same place: with a template
  // there may be several.
  std::vector<std::size_t> set_asset_keys(std::size_t layer, std::size_t asset, const Json& keys) {
    const auto [path, json] = place_of_assets(layer);
    if (json && listed(json)[asset].is(JsonType::object)) {
      for (const auto& [key, value] : keys.items()) {
        set(path / asset / key, value);
      }
    } else {
      Json whole{{"mesh", recipe_.layers[layer].assets[asset].mesh}};
      whole.update(keys);
      set(json ? path / asset : path, whole);
    }
    std::vector<std::size_t> sharers;
    for (std::size_t other = 0; other < listed(json_.find("layers")).size(); ++other) {
      if (place_of_assets(other).first == path) {
        sharers.push_back(other);
      }
    }
    return sharers;
  }

  // In the layers that stand around some assets of this one, and in expressions.
  void rename_parent_asset(std::size_t layer, const std::string& from, const std::string& to) {
    // One expression can name the assets of several layers, so each change builds on the last.
    rename_in_expressions(parse_json(decode_text(bytes(), source_.file), source_), {}, false,
                          {recipe_.layers[layer].name, from}, to);
    for_each_owner([&](const JsonValue& owner, const JsonPath& path) {
      const std::optional<JsonValue> around = owner.find("around");
      if (around && around->is(JsonType::object) &&
          is_text(around->find("layer"), recipe_.layers[layer].name)) {
        const std::vector<JsonValue> assets = listed(around->find("assets"));
        for (std::size_t i = 0; i < assets.size(); ++i) {
          if (is_text(assets[i], from)) {
            set(path / "around" / "assets" / i, to);
          }
        }
      }
    });
  }

 private:
  void set(const JsonPath& path, const Json& value) {
    text_ = with_json_value(text_, source_, path, value);
  }

  [[nodiscard]] JsonPath path_of_layer(std::size_t layer) const {
    if (layer >= listed(json_.find("layers")).size()) {
      const std::string& name = recipe_.layers[layer].name;
      throw Error(
          ErrorKind::usage, place_of(recipe_, join_keys("layers", layer)),
          fmt::format("\"{}\" comes from a biome, which other recipes may use", name),
          "in the biome's file, give it the new name and the old as its \"seed\", and edits "
          "follow it; if the biome's use has another name, run `strew settle RECIPE --carry "
          "OLD NEW`");
    }
    return {"layers", layer};
  }

  // Where a layer's assets are written, in itself or a template; no value if they are the default.
  [[nodiscard]] std::pair<JsonPath, std::optional<JsonValue>> place_of_assets(
      std::size_t layer) const {
    JsonPath path = path_of_layer(layer);
    const std::vector<JsonValue> templates = listed(json_.find("templates"));
    JsonValue owner = listed(json_.find("layers"))[layer];
    while (!owner.find("assets")) {
      const std::optional<JsonValue> inherit = owner.find("inherit");
      const auto parent = std::ranges::find_if(
          templates, [&](const JsonValue& one) { return is_text(inherit, one.at("name").text()); });
      if (parent == templates.end()) {
        break;
      }
      path = {"templates", static_cast<std::size_t>(parent - templates.begin())};
      owner = *parent;
    }
    const std::optional<JsonValue> assets = owner.find("assets");
    return listed(assets).empty()
               ? std::pair(path_of_layer(layer) / "assets", std::optional<JsonValue>())
               : std::pair(path / "assets", assets);
  }

  // Each layer, template and use of a biome.
  void for_each_owner(const std::function<void(const JsonValue&, const JsonPath&)>& visit) const {
    for (const char* list : {"layers", "templates"}) {
      const std::vector<JsonValue> owners = listed(json_.find(list));
      for (std::size_t i = 0; i < owners.size(); ++i) {
        visit(owners[i], {list, i});
      }
    }
    if (const auto biomes = json_.find("biomes"); biomes && biomes->is(JsonType::object)) {
      for (const JsonValue& use : biomes->members()) {
        if (use.is(JsonType::object)) {
          visit(use, {"biomes", use.key()});
        }
      }
    }
  }

  void rename_in_expressions(const JsonValue& json, const JsonPath& path, bool inside,
                             const Mention& from, const std::string& to) {
    static const std::set<std::string> keys{"fields", "field", "rules", "size",       "by",
                                            "toward", "lean",  "suits", "attributes", "age"};
    if (json.is(JsonType::object)) {
      for (const JsonValue& member : json.members()) {
        rename_in_expressions(member, path / member.key(), inside || keys.contains(member.key()),
                              from, to);
      }
    } else if (json.is(JsonType::list)) {
      const std::vector<JsonValue> items = json.items();
      for (std::size_t i = 0; i < items.size(); ++i) {
        rename_in_expressions(items[i], path / i, inside, from, to);
      }
    } else if (inside && json.is(JsonType::text) && json.text().find('(') != std::string::npos &&
               !recipe_.fields.contains(json.text()) && !recipe_.masks.contains(json.text())) {
      if (const std::string changed = with_name(json.text(), from, to); changed != json.text()) {
        set(path, changed);
      }
    }
  }

  std::filesystem::path path_;
  JsonSource source_;
  std::string text_;
  JsonValue json_;
  Recipe recipe_;
};

// Works out one rename: the recipe's new text, and the edit for its log.
class Renamer {
 public:
  // `loaded` is the recipe with its files and its log.
  Renamer(RecipeText& text, const Recipe& loaded, const Rename& asked)
      : text_(text), loaded_(loaded), asked_(asked), edit_{asked.kind, asked.from, asked.to} {
    auto counts = list_from<std::size_t>(loaded.layers,
                                         [&](const Layer& layer) { return layer.assets.size(); });
    if (loaded.edit_log) {
      edits_ = resolve_log(loaded, counts).edits;
    }
    if (asked.from.empty() || asked.to.empty() || asked.from == asked.to) {
      refuse("the new name is empty, or is the old one", "give OLD and then NEW");
    }
    asked.kind == Rename::Kind::layer ? rename_layer() : rename_asset();
  }

  std::vector<std::string> done;

  // Null if no edit has the old name.
  [[nodiscard]] const Rename* edit() const { return in_log_ ? &edit_ : nullptr; }

 private:
  [[noreturn]] void refuse(std::string problem, std::string fix) const {
    throw Error(ErrorKind::usage, loaded_.origin.file, std::move(problem), std::move(fix));
  }

  [[nodiscard]] bool log_has_layer(const std::string& name) const {
    return std::ranges::any_of(edits_, [&](const LoggedEdit& logged) {
      const std::vector<const EditedLayer*> named = layers_named(*logged.edit);
      for (std::uint32_t slot = 0; slot < named.size(); ++slot) {
        if (named[slot]->name == name && !logged.dropped_layers.contains(slot)) {
          return true;
        }
      }
      return false;
    });
  }

  [[nodiscard]] bool log_has_asset(const std::string& layer, const std::string& name) const {
    const auto is_it = [&](const Asset& asset) { return asset_name(asset) == name; };
    return std::ranges::any_of(edits_, [&](const LoggedEdit& logged) {
      const Edit& edit = *logged.edit;
      const auto* stroke = std::get_if<Stroke>(&edit.action);
      const auto* change = std::get_if<AssetChange>(&edit.action);
      return std::ranges::any_of(layers_named(edit),
                                 [&](auto* one) { return one->name == layer; }) &&
             ((stroke != nullptr && std::ranges::count(stroke->assets, name) > 0) ||
              (change != nullptr &&
               (change->asset == name || (change->replacement && is_it(*change->replacement)))) ||
              std::ranges::any_of(records_in(edit), [&](const Records& records) {
                return records.layer.name == layer && std::ranges::any_of(records.assets, is_it);
              }));
    });
  }

  void rename_layer() {
    const std::string& from = edit_.from = composed(asked_.from);
    const std::string& to = edit_.to = composed(asked_.to);
    const std::optional<std::size_t> old = find_layer(loaded_, from);
    in_log_ = log_has_layer(from);
    if (!old) {
      // The file was changed by hand. Only the log can show that the old name is no slip.
      const std::size_t layer =
          index_of_layer(loaded_.layers, in_log_ ? to : from, loaded_.origin.file);
      if (!loaded_.layers[layer].seed && !log_has_layer(to)) {
        text_.set_seed(layer, from);
        done.push_back(fmt::format(R"("{}" has the seed "{}", and so its old places)", to, from));
      }
      return;
    }
    if (find_layer(loaded_, to) || log_has_layer(to)) {
      refuse(fmt::format("{} has a layer \"{}\" already",
                         find_layer(loaded_, to) ? "the recipe" : "the log", to),
             "choose another name");
    }
    if (!text_.recipe().layers[*old].seed) {
      text_.set_seed(*old, loaded_.layers[*old].seed.value_or(from));
    }
    text_.rename_layer(*old, to);
    edit_.with_recipe = true;
    done.push_back(fmt::format(R"(the layer "{}" is now "{}")", from, to));
  }

  // Calls `visit(layer, asset)` once for each place in the file that has an asset called `word`.
  // It returns the layers that share that place.
  bool for_each_asset(
      const std::string& word,
      const std::function<std::vector<std::size_t>(std::size_t, std::size_t)>& visit) const {
    std::set<std::size_t> seen;
    const std::vector<Layer>& layers = text_.recipe().layers;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      const auto is_layer = [&](auto& one) { return composed(one.name) == layers[layer].name; };
      const bool wanted = !seen.contains(layer) &&
                          (asked_.layers.empty() || std::ranges::any_of(asked_.layers, is_layer));
      for (std::size_t asset = 0; wanted && asset < layers[layer].assets.size(); ++asset) {
        if (is_called(layers[layer].assets[asset], word)) {
          const std::vector<std::size_t> sharers = visit(layer, asset);
          seen.insert(sharers.begin(), sharers.end());
        }
      }
    }
    return !seen.empty();
  }

  std::vector<std::size_t> swap_model(std::size_t layer, std::size_t index) {
    const Layer& own = text_.recipe().layers[layer];
    const std::string name = asset_name(own.assets[index]);
    done.push_back(fmt::format(R"("{}" of "{}" is now drawn from {})", name, own.name, asked_.to));
    return text_.set_asset_keys(layer, index, {{"mesh", asked_.to}, {"name", name}});
  }

  std::vector<std::size_t> give_name(std::size_t layer, std::size_t index, const Json& keys) {
    std::vector<std::size_t> sharers = text_.set_asset_keys(layer, index, keys);
    for (const std::size_t sharer : sharers) {
      const std::string& name = loaded_.layers[sharer].name;
      text_.rename_parent_asset(sharer, edit_.from, edit_.to);
      edit_.layers.push_back(edited_layer_of(loaded_, sharer));
      in_log_ = in_log_ || log_has_asset(name, edit_.from);
      done.push_back(fmt::format(R"("{}" of "{}" is now "{}")", edit_.from, name, edit_.to));
    }
    return sharers;
  }

  void rename_asset() {
    for (const EditedLayer& layer : asked_.layers) {
      index_of_layer(loaded_.layers, composed(layer.name), loaded_.origin.file);
    }
    const std::vector<Layer>& layers = text_.recipe().layers;
    edit_.with_recipe = for_each_asset(asked_.from, [&](std::size_t layer, std::size_t index) {
      if (is_model(asked_.to)) {
        return swap_model(layer, index);
      }
      const Asset& asset = layers[layer].assets[index];
      edit_.from = asset_name(asset);
      if (log_has_asset(layers[layer].name, edit_.to)) {
        refuse(fmt::format("the log has an asset \"{}\" already", edit_.to), "choose another name");
      }
      return give_name(layer, index,
                       {{"name", edit_.to}, {"seed", asset.seed.value_or(edit_.from)}});
    });
    if (edit_.with_recipe) {
      return;
    }
    edit_.from = is_model(asked_.from) ? asset_name({.mesh = asked_.from}) : asked_.from;
    const bool finished = for_each_asset(asked_.to, [&](std::size_t layer, std::size_t index) {
      const Asset& asset = layers[layer].assets[index];
      edit_.to = asset_name(asset);
      if (!log_has_asset(layers[layer].name, edit_.from)) {
        return std::vector<std::size_t>{};
      }
      const bool has_edits = log_has_asset(layers[layer].name, edit_.to);
      return give_name(layer, index,
                       {{"seed", asset.seed.value_or(has_edits ? edit_.to : edit_.from)}});
    });
    if (!finished) {
      std::vector<std::string> names;
      for (const Layer& layer : layers) {
        std::ranges::transform(layer.assets, std::back_inserter(names), asset_name);
      }
      refuse(fmt::format("no layer has an asset \"{}\"", asked_.from),
             suggest_name(asked_.from, names));
    }
  }

  RecipeText& text_;
  const Recipe& loaded_;
  const Rename& asked_;
  Rename edit_;
  std::vector<LoggedEdit> edits_;
  bool in_log_ = false;
};

}  // namespace

std::vector<std::string> rename_in_recipe(const std::filesystem::path& recipe, const Rename& rename,
                                          const LoadOptions& options, bool dry_run,
                                          const Control& control) {
  if (rename.kind != Rename::Kind::layer && rename.kind != Rename::Kind::asset) {
    throw Error(ErrorKind::usage, path_text(recipe),
                "only layers and assets are renamed in a recipe",
                "rename it by hand, and carry its edits over");
  }
  const std::filesystem::path folder = recipe.parent_path();
  std::optional<EditLogFile> log;
  if (!dry_run) {
    log.emplace(read_recipe(recipe), folder);
  }
  RecipeText text(recipe);
  Recipe loaded = text.recipe();
  Warnings ignored;
  // A model's old file may be gone, so only the log is read before the change.
  keep_logged_seeds(loaded, edit_log_path(loaded, folder));
  load_edits(loaded, folder, options, ignored);
  Renamer renamer(text, loaded, rename);

  // Nothing is written unless the result can run.
  Recipe changed = text.changed_recipe();
  load_recipe_files(changed, folder, options, ignored);
  std::optional<Edit> edit;
  if (renamer.edit() != nullptr) {
    edit = Edit{*renamer.edit()};
    stamp_edit(*edit, History(*changed.edit_log).heads());
    auto longer = std::make_shared<EditLog>(*changed.edit_log);
    longer->push_back(*edit);
    changed.edit_log = std::move(longer);
    renamer.done.push_back(
        fmt::format("the edits in {} follow it", path_text(edit_log_path(changed, folder))));
  }
  static_cast<void>(Scene(std::move(changed), control));
  if (control.progress && !control.progress(1)) {
    throw Error(ErrorKind::cancelled, "", "cancelled", "");
  }
  // The recipe takes its room on the disk first, and its name last, so a failure changes neither.
  if (log) {
    OutputFile file(recipe);
    file.write(text.bytes());
    if (edit) {
      log->append(*edit);
    }
    file.commit();
  }
  return std::move(renamer.done);
}

void undo_rename_in_recipe(const std::filesystem::path& recipe, const Rename& rename) {
  RecipeText text(recipe);
  const Recipe& written = text.recipe();
  const auto has = [&](const std::string& name) {
    return std::ranges::any_of(written.layers, [&](const Layer& layer) {
      return rename.kind == Rename::Kind::layer
                 ? layer.name == name
                 : std::ranges::count(rename.layers, layer.name, &EditedLayer::name) > 0 &&
                       std::ranges::count(layer.assets, name, asset_name) > 0;
    });
  };
  if (rename.with_recipe && has(rename.to) && !has(rename.from)) {
    const Rename back{rename.kind, rename.to, rename.from, rename.layers};
    static_cast<void>(Renamer(text, written, back));
    write_file(recipe, text.bytes());
  }
}

}  // namespace strew
