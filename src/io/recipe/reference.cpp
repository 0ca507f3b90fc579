// docs/recipe.md.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/recipe/catalogue.hpp"
#include "io/text/json.hpp"
#include "strew/io/recipes.hpp"

namespace strew {
namespace {

using Kind = Form::Kind;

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
  return fmt::format("| `{}` | {} | {} | {} | {}{} |\n", entry.name, forms_text(entry.forms),
                     limits, key.required ? "required" : key.fallback, key.doc,
                     key.shorthand ? " Its value alone can stand for the whole object." : "");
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
    text += fmt::format("\nAs in a {}: {}.\n", link(owner), names);
  }
  return text;
}

}  // namespace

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
