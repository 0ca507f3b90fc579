// attach: names a file in a recipe, for tools that write surfaces and layers.

#include <fmt/format.h>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/text/text.hpp"

namespace strew::command {
namespace {

class AttachCommand final : public Handler {
  enum class Role { surface, layer };

  void declare(OptionList& visit) override {
    visit("recipe", recipe_, {"The recipe, which keeps its comments and layout"},
          {.use = Use::argument});
    visit("file", file_, {"A model for a surface, or what a layer's \"from\" takes"},
          {.use = Use::argument});
    visit("kind", role_, {"What the file becomes"},
          {.use = Use::required, .choices = {"surface", "layer"}});
    visit("name", name_, {"Of the surface or the layer", "the file's"}, {"LAYER"});
    visit("keep_heights", keep_heights_,
          {"A layer's instances are where they are meant to be, however far from the ground"});
    declare_outside_files(visit);
  }

  void run() override {
    const char* role = role_ == Role::surface ? "surface" : "layer";
    const std::string name = name_.empty() ? composed(path_text(file_.stem())) : name_;
    const Recipe recipe = read_recipe(recipe_);
    const std::optional<std::string> known = file_of(recipe, name);
    if (known && !is_same_file(resolve_path(recipe_.parent_path(), *known), file_)) {
      refuse(path_text(recipe_), fmt::format("it has another {} named {}", role, excerpt(name)),
             "choose another name");
    }
    if (!known) {
      const std::string text = with_entry(name, !recipe.terrain.file.path.empty());
      check(text);
      poll();
      write_file(recipe_, bytes_of(text));
    }
    report({{"name", name}, {"added", !known}},
           fmt::format("{} {} the {} {}\n", printable(path_text(recipe_)),
                       known ? "already has" : "now has", role, excerpt(name)));
  }

  // The file that the entry of this name reads; nothing if there is no such entry.
  [[nodiscard]] std::optional<std::string> file_of(const Recipe& recipe,
                                                   const std::string& name) const {
    if (role_ == Role::surface) {
      const auto found = recipe.surfaces.find(name);
      return found == recipe.surfaces.end() ? std::nullopt : std::optional(found->second.mesh);
    }
    const auto found = std::ranges::find(recipe.layers, name, &Layer::name);
    if (found == recipe.layers.end()) {
      return std::nullopt;
    }
    return found->from ? found->from->file : "";
  }

  [[nodiscard]] std::string with_entry(const std::string& name, bool has_terrain) const {
    const JsonSource source{path_text(recipe_), ErrorKind::usage};
    const FileBytes old = read_file(recipe_);
    const Json keys = parse_json(decode_text(old.bytes, source.file, source.kind), source).json();
    const std::string file = path_from_recipe(recipe_, file_);
    const char* key = role_ == Role::surface ? "surfaces" : "layers";
    Json all = keys.value(key, Json());
    if (role_ == Role::layer) {
      all = all.is_object() ? Json::array({all}) : all;  // One item needs no brackets.
      const Json from = keep_heights_ ? Json{{"file", file}, {"space", "gltf"}} : Json(file);
      all.push_back({{"name", name}, {"from", from}});
    } else {
      // Beside a heightmap no layer grows on it, and each must then keep clear of it.
      all[name] = has_terrain ? Json{{"mesh", file}, {"blocks", true}} : Json{{"mesh", file}};
    }
    return with_json_changed(text_of(old.bytes), source, {key}, all);
  }

  void check(const std::string& text) const {
    const std::string place = path_text(recipe_);
    Recipe recipe = parse_recipe(decode_text(bytes_of(text), place, ErrorKind::usage), place,
                                 recipe_.parent_path());
    Warnings warnings;
    try {
      cancellably([&] {
        load_recipe_files(recipe, recipe_.parent_path(), {allow_outside_files_}, warnings);
      });
    } catch (const Error& error) {
      // The start of the place is a line of text that is never written.
      const Message& told = error.message();
      const std::string key = fmt::format("layers[{}].from: ", recipe.layers.size() - 1);
      const std::size_t start = told.place.find(key);
      if (role_ != Role::layer || start == std::string::npos) {
        throw;
      }
      throw Error(error.kind(), told.place.substr(start + key.size()),
                  "the layer was not added: " + told.problem, told.fix);
    }
    warn(warnings);
  }

  Path recipe_, file_;
  Role role_ = Role::surface;
  std::string name_;
  bool keep_heights_ = false;
};

}  // namespace

void add_attach_commands(Registry& registry) {
  add<AttachCommand>(registry, "attach", "Add a file to a recipe, as a surface or as a layer");
}

}  // namespace strew::command
