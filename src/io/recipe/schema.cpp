// A recipe's keys as editors and readers see them: the JSON Schema and docs/recipe.md. Both are
// made from one catalogue, which is the keys' descriptions as plain data.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "io/text/json.hpp"
#include "recipe/recipe_keys.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

/// One way to write a value.
struct Form {
  enum class Kind { boolean, number, whole, text, tuple, list, map, object };

  Kind kind = Kind::boolean;
  Limits limits;                     ///< Of numbers, wholes and tuples.
  std::vector<std::string> choices;  ///< Of text.
  std::string_view name;             ///< What a tuple's numbers are called, or an object's topic.
  std::size_t size = 0;              ///< A tuple's length, or the most items of a list or a map.
  std::vector<Form> items;           ///< The forms of each item of a tuple, a list or a map.
};

struct CatalogueKey {
  std::string_view name;
  Key key;
  std::vector<Form> forms;
};

struct CatalogueTopic {
  Topic topic;
  std::vector<CatalogueKey> keys;
};

using Forms = std::vector<Form>;
Forms either(Forms first, const Forms& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The branches here mirror those of the parser.
class Cataloguer {
 public:
  template <class T>
  Forms forms_of(const T& value, const Key& key) {
    if constexpr (kIsOptional<T>) {
      return forms_of(typename T::value_type{}, key);
    } else if constexpr (kIsList<T>) {
      return either(Is<T, std::vector<Lod>> ? forms_of(LodSource{}, key) : Forms{},
                    {{.kind = Form::Kind::list,
                      .size = key.most_items,
                      .items = forms_of(typename T::value_type{}, key)}});
    } else if constexpr (kIsMap<T>) {
      return {{.kind = Form::Kind::map,
               .size = key.most_items,
               .items = forms_of(typename T::mapped_type{}, key)}};
    } else if constexpr (Tuple<T>) {
      const auto parts = components_of(value);
      const Forms number = forms_of(*parts.numbers[0], key);
      return either(
          takes_one_number<T>(key) ? number : Forms{},
          {{Form::Kind::tuple, key.limits, {}, parts.names, parts.numbers.size(), number}});
    } else if constexpr (Is<T, bool>) {
      return {Form{Form::Kind::boolean}};
    } else if constexpr (std::is_arithmetic_v<T>) {
      return either({{std::is_integral_v<T> ? Form::Kind::whole : Form::Kind::number, key.limits}},
                    key.spelling == Spelling::seed ? Forms{Form{Form::Kind::text}} : Forms{});
    } else if constexpr (std::is_enum_v<T> || Is<T, std::string>) {
      if (key.several) {
        return {Form{Form::Kind::text},
                {.kind = Form::Kind::list, .items = {Form{Form::Kind::text}}}};
      }
      return either(key.spelling == Spelling::seed ? Forms{Form{Form::Kind::number}} : Forms{},
                    {{.kind = Form::Kind::text, .choices = choices_of<T>(key)}});
    } else if constexpr (Is<T, Collision>) {
      return {
          Form{Form::Kind::boolean},
          {.kind = Form::Kind::text, .choices = {kCollisionWords.begin(), kCollisionWords.end()}}};
    } else if constexpr (Is<T, Scale>) {
      return either(forms_of(value.x, key), struct_forms(value, key));
    } else {
      return struct_forms(value, key);
    }
  }

  std::vector<CatalogueTopic> topics;

 private:
  template <class T>
  Forms struct_forms(const T& value, const Key& outer) {
    add_topic(value);
    Forms shorthand;
    const auto find = [&](std::string_view, const auto& member, Key key) {
      if (key.shorthand && shorthand.empty()) {
        key.limits = outer.limits;
        shorthand = forms_of(member, key);
      }
    };
    describe(find, value);
    return either(shorthand, {{.kind = Form::Kind::object, .name = topic_of(value).name}});
  }

  template <class T>
  void add_topic(const T& value) {
    const Topic topic = topic_of(value);
    if (std::any_of(topics.begin(), topics.end(),
                    [&](const CatalogueTopic& known) { return known.topic.name == topic.name; })) {
      return;
    }
    const std::size_t index = topics.size();
    topics.push_back({topic});
    const auto add = [&](std::string_view name, const auto& member, const Key& key) {
      Forms forms = forms_of(member, key);  // This may add topics, so it comes first.
      topics[index].keys.push_back({name, key, std::move(forms)});
    };
    describe(add, value);
  }
};

// Every struct, the recipe first and the others as they are first used.
std::vector<CatalogueTopic> recipe_catalogue() {
  Cataloguer cataloguer;
  cataloguer.forms_of(Recipe{}, {});
  return std::move(cataloguer.topics);
}

// The JSON Schema, in draft 7, which editors know best.

using Kind = Form::Kind;

Json forms_schema(const std::vector<Form>& forms);

Json number_schema(const char* type, const Limits& limits) {
  Json range = Json::object();
  if (std::isfinite(limits.least)) {
    range[limits.above_least ? "exclusiveMinimum" : "minimum"] = limits.least;
  }
  if (std::isfinite(limits.most)) {
    range["maximum"] = limits.most;
  }
  Json json{{"type", type}};
  json.update(limits.or_zero ? Json{{"anyOf", Json::array({{{"const", 0}}, range})}} : range);
  return json;
}

Json form_schema(const Form& form) {
  switch (form.kind) {
    case Kind::boolean:
      return {{"type", "boolean"}};
    case Kind::number:
    case Kind::whole:
      return number_schema(form.kind == Kind::whole ? "integer" : "number", form.limits);
    case Kind::text:
      return form.choices.empty() ? Json{{"type", "string"}}
                                  : Json{{"type", "string"}, {"enum", form.choices}};
    case Kind::object:
      return {{"$ref", "#/definitions/" + std::string(form.name)}};
    case Kind::tuple:
    case Kind::list:
    case Kind::map:
      break;
  }
  const bool map = form.kind == Kind::map;
  Json json{{"type", map ? "object" : "array"},
            {map ? "additionalProperties" : "items", forms_schema(form.items)}};
  if (form.kind == Kind::tuple) {
    json["minItems"] = form.size;
  }
  if (form.size != 0) {
    json[map ? "maxProperties" : "maxItems"] = form.size;
  }
  return json;
}

Json forms_schema(const std::vector<Form>& forms) {
  std::vector<Form> all = forms;
  for (const Form& form : forms) {
    if (form.kind == Kind::list) {  // One item needs no brackets.
      all.insert(all.end(), form.items.begin(), form.items.end());
    }
  }
  if (all.size() == 1 && all[0].kind != Kind::object) {  // Draft 7 ignores what is beside a $ref.
    return form_schema(all[0]);
  }
  Json json;
  for (const Form& form : all) {
    json["anyOf"].push_back(form_schema(form));
  }
  return json;
}

Json key_schema(const CatalogueKey& entry) {
  const std::string_view fallback = entry.key.fallback;
  std::string description(entry.key.doc);
  Json json;
  if (fallback.starts_with('`') && fallback.find('`', 1) == fallback.size() - 1) {
    json["default"] = parse_json(fallback.substr(1, fallback.size() - 2), {"default"}).json();
  } else if (!fallback.empty()) {
    description.append(" Default: ").append(fallback).append(".");
  }
  json["description"] = description;
  json.update(forms_schema(entry.forms));
  return json;
}

Json topic_schema(const CatalogueTopic& topic) {
  Json json{{"description", topic.topic.doc},
            {"type", "object"},
            {"properties", Json::object()},
            {"required", Json::array()},
            {"additionalProperties", false}};
  for (const CatalogueKey& entry : topic.keys) {
    json["properties"][std::string(entry.name)] = key_schema(entry);
    if (entry.key.required) {
      json["required"].push_back(entry.name);
    }
  }
  return json;
}

// The reference page.

constexpr std::string_view kIntroduction = R"(# The recipe

<!-- Made by `strew schema --markdown > docs/recipe.md`. Edit src/recipe/*_keys.hpp instead. -->

A recipe is a JSON file that says what to place on which terrain. `strew init HEIGHTMAP` writes one
to start from, and `strew schema` prints the JSON Schema with which editors complete and check it.

```jsonc
{
  "terrain": { "heightmap": "height.png", "size": [2048, 2048], "height_range": [0, 300] },
  "masks": { "forest": { "image": "splat.png", "channel": "g" } },
  "shapes": { "camp": { "circle": [900, 400], "radius": 30 } },
  "layers": [
    { "name": "rocks", "assets": ["builtin:rock"], "grid_size": 12, "align": 1 },
    {
      "name": "trees",
      "assets": [{ "mesh": "pine.glb", "weight": 3 }, { "mesh": "birch.glb", "tilt": 6 }],
      "density": 0.02,
      "spacing": 4,
      "slope": [0, 30],
      "height": { "range": [10, 250], "falloff": 20 },
      "mask": "forest",
      "exclude": ["camp"],
      "scale": [0.8, 1.3],
      "avoid": { "rocks": 0.5 }, // half a metre between footprints
    },
  ],
}
```

## Writing one

- Space is glTF's: right-handed, +Y up. Lengths are metres and angles are degrees.
- Comments and trailing commas are fine. An unknown or repeated key is an error.
- The file is UTF-8, with or without a byte order mark, and with any line ends.
- Layer names that look the same, with accents composed or decomposed, are the same name.
- Paths are relative to the recipe, with slashes or backslashes.
- One number stands for a range with both ends the same, and one item for a list of one.
  `null` is the same as leaving the key out.
- The value of a key in **bold** can stand for its whole object, as in `"terrain": "dem.tif"`.
- An asset that sets one of its layer's keys overrides it for its own instances.
)";

std::string forms_text(const std::vector<Form>& forms);

std::string heading(std::string_view topic) {
  std::string text(topic);
  text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string link(std::string_view topic) { return fmt::format("[{0}](#{0})", topic); }

void add_to_list(std::string& list, std::string_view separator, std::string_view item) {
  list.append(list.empty() ? "" : separator).append(item);
}

std::string form_text(const Form& form) {
  switch (form.kind) {
    case Kind::boolean:
      return "true or false";
    case Kind::number:
      return "number";
    case Kind::whole:
      return "whole number";
    case Kind::tuple:
      return fmt::format("`{}`", form.name);
    case Kind::list:
      return "list of " + forms_text(form.items);
    case Kind::map:
      return "name: " + forms_text(form.items);
    case Kind::object:
      return link(form.name);
    case Kind::text:
      break;
  }
  std::string choices;
  for (const std::string& choice : form.choices) {
    add_to_list(choices, ", ", fmt::format("`\"{}\"`", choice));
  }
  return choices.empty() ? "text" : choices;
}

std::string forms_text(const std::vector<Form>& forms) {
  std::string text;
  for (const Form& form : forms) {
    add_to_list(text, " or ", form_text(form));
  }
  return text;
}

std::string key_row(const CatalogueKey& entry) {
  const Key& key = entry.key;
  const std::string limits =
      key.most_items != 0 ? fmt::format("at most {}", key.most_items) : key.limits.text();
  return fmt::format("| {0}`{1}`{0} | {2} | {3} | {4} | {5} |\n", key.shorthand ? "**" : "",
                     entry.name, forms_text(entry.forms), limits,
                     key.required ? "required" : key.fallback, key.doc);
}

// The earlier topic that has this very key, as a layer has an asset's "scale".
const CatalogueTopic* first_owner(std::span<const CatalogueTopic> earlier,
                                  const CatalogueKey& entry) {
  for (const CatalogueTopic& topic : earlier) {
    if (std::any_of(topic.keys.begin(), topic.keys.end(), [&](const CatalogueKey& other) {
          return other.name == entry.name && other.key.doc == entry.key.doc;
        })) {
      return &topic;
    }
  }
  return nullptr;
}

std::string section(const CatalogueTopic& topic, std::span<const CatalogueTopic> earlier) {
  std::string rows;
  std::map<std::string_view, std::string> shared;
  for (const CatalogueKey& entry : topic.keys) {
    if (const CatalogueTopic* owner = first_owner(earlier, entry)) {
      add_to_list(shared[owner->topic.name], ", ", fmt::format("`{}`", entry.name));
    } else {
      rows += key_row(entry);
    }
  }
  std::string text = fmt::format("\n## {}\n\n{}\n", heading(topic.topic.name), topic.topic.doc);
  if (!rows.empty()) {
    text += "\n| Key | Value | Limits | Default | Meaning |\n|---|---|---|---|---|\n" + rows;
  }
  for (const auto& [owner, names] : shared) {
    text += fmt::format("\nAs in {}: {}.\n", link(owner), names);
  }
  return text;
}

}  // namespace

std::string recipe_schema() {
  const std::vector<CatalogueTopic> topics = recipe_catalogue();
  // Without the last two, VS Code marks comments and trailing commas as faults.
  Json json{{"$schema", "http://json-schema.org/draft-07/schema#"},
            {"title", "Strew recipe"},
            {"allowComments", true},
            {"allowTrailingCommas", true}};
  json.update(topic_schema(topics.front()));
  json["properties"]["$schema"] = {{"type", "string"}};
  for (const CatalogueTopic& topic : std::span(topics).subspan(1)) {
    json["definitions"][std::string(topic.topic.name)] = topic_schema(topic);
  }
  return json_text(json, JsonSpacing::indented) + "\n";
}

std::string recipe_reference() {
  std::string page(kIntroduction);
  page += fmt::format("- A recipe may be {} MiB long, with brackets {} deep.\n",
                      kMostTextBytes >> 20U, kMostJsonDepth);
  const std::vector<CatalogueTopic> topics = recipe_catalogue();
  for (std::size_t i = 0; i < topics.size(); ++i) {
    page += section(topics[i], std::span(topics).first(i));
  }
  return page;
}

}  // namespace strew
