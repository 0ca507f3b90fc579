// The recipe's JSON Schema, in draft 7, which editors know best.

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/recipe/catalogue.hpp"
#include "io/text/json.hpp"
#include "strew/io/recipes.hpp"

namespace strew {
namespace {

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

}  // namespace strew
