#include "io/recipe/names.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "field/tokens.hpp"
#include "io/edits/format.hpp"
#include "io/text/json.hpp"
#include "scene/planner.hpp"

namespace strew {
namespace {

void compose_keys(auto& by_layer) {
  for (auto& [name, value] : std::exchange(by_layer, {})) {
    by_layer[composed(name)] = std::move(value);
  }
}

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; });
}

// An edit has a "layer", or "layers" that are names or, in a lock, objects with a "layer".
void add_spellings(const JsonValue& value, std::map<std::string, std::string>& typed) {
  if (value.is(JsonType::text) && composed(value.text()) != value.text()) {
    typed.emplace(composed(value.text()), value.text());
  } else if (value.is(JsonType::list)) {
    for (const JsonValue& item : value.items()) {
      add_spellings(item, typed);
    }
  } else if (value.is(JsonType::object)) {
    for (const char* key : {"layer", "layers"}) {
      if (const std::optional<JsonValue> named = value.find(key)) {
        add_spellings(*named, typed);
      }
    }
  }
}

}  // namespace

void compose_layer_names(Layer& layer) {
  layer.name = composed(layer.name);
  layer.inherit = composed(layer.inherit);
  compose_keys(layer.avoid);
  if (std::optional<Around>& around = layer.arrangement.around) {
    around->layer = composed(around->layer);
  }
  if (std::optional<Grow>& grow = layer.arrangement.grow) {
    grow->parents = composed(grow->parents);
  }
}

void compose_layer_names(Biome& biome) { compose_keys(biome.avoid); }

std::string with_composed_layers(const std::string& expression) {
  if (composed(expression) == expression) {
    return expression;
  }
  std::string result;
  std::size_t copied = 0;
  field::Token before;
  field::Token last;
  try {
    for (field::Tokens tokens(expression, ""); tokens.next().kind != field::Token::Kind::end;) {
      const field::Token token = tokens.take();
      if (token.is_name() && (last.is("(") || last.is("=")) &&
          (before.is("nearest") || before.is("cover") || before.is("count") ||
           before.is("layer"))) {
        const std::size_t start = token.text.data() - expression.data();
        result.append(expression, copied, start - copied).append(composed(token.text));
        copied = start + token.text.size();
      }
      before = std::exchange(last, token);
    }
  } catch (const Error&) {
    return expression;  // It is no expression, or its parser will say what is wrong.
  }
  return result.append(expression, copied);
}

void keep_logged_seeds(Recipe& recipe, const std::filesystem::path& log) {
  if (std::all_of(recipe.layers.begin(), recipe.layers.end(),
                  [](const Layer& layer) { return layer.seed || is_ascii(layer.name); })) {
    return;
  }
  std::map<std::string, std::string> typed;
  std::string text;
  try {
    text = read_text_file(log, kMostLogBytes);
    for (const std::string_view line : split_lines(text)) {
      if (holds_edit(line)) {
        add_spellings(parse_json(line, {.most_bytes = kMostLogBytes}), typed);
      }
    }
  } catch (const Error&) {
    return;  // There is no log, or loading it will say what is wrong.
  }
  // A companion's fingerprint holds its parent's seed, so every layer's counts.
  const auto matches = [&] {
    return std::count_if(recipe.layers.begin(), recipe.layers.end(), [&](const Layer& layer) {
      return text.find(std::to_string(fingerprint_of(recipe, layer))) != std::string::npos;
    });
  };
  for (Layer& layer : recipe.layers) {
    if (!layer.seed && !is_ascii(layer.name)) {
      const auto before = matches();
      layer.seed = typed.try_emplace(layer.name, decomposed(layer.name)).first->second;
      if (matches() <= before) {
        layer.seed.reset();
      }
    }
  }
}

}  // namespace strew
