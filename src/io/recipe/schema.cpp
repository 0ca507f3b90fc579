// The recipe's JSON Schema, in draft 7, which editors know best.

#include <algorithm>
#include <cmath>

#include "io/recipe/catalogue.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/recipes.hpp"

namespace strew {
namespace {

using Kind = Form::Kind;

void write_forms(JsonWriter& json, const std::vector<Form>& forms);

void write_limits(JsonWriter& json, const Limits& limits) {
  if (limits.or_zero) {
    json.key("anyOf").begin_array().begin_object().member("const", 0).end_object().begin_object();
  }
  if (std::isfinite(limits.least)) {
    json.member(limits.above_least ? "exclusiveMinimum" : "minimum", limits.least);
  }
  if (std::isfinite(limits.most)) {
    json.member("maximum", limits.most);
  }
  if (limits.or_zero) {
    json.end_object().end_array();
  }
}

void write_choices(JsonWriter& json, const std::vector<std::string>& choices) {
  if (!choices.empty()) {
    json.key("enum").begin_array();
    for (const std::string& choice : choices) {
      json.value(choice);
    }
    json.end_array();
  }
}

void write_container(JsonWriter& json, const Form& form) {
  const bool map = form.kind == Kind::map;
  json.member("type", map ? "object" : "array");
  json.key(map ? "additionalProperties" : "items").begin_object();
  write_forms(json, form.items);
  json.end_object();
  if (form.kind == Kind::tuple) {
    json.member("minItems", form.size);
  }
  if (form.size != 0) {
    json.member(map ? "maxProperties" : "maxItems", form.size);
  }
}

void write_form(JsonWriter& json, const Form& form) {
  switch (form.kind) {
    case Kind::boolean:
      json.member("type", "boolean");
      break;
    case Kind::number:
    case Kind::whole:
      write_limits(json.member("type", form.kind == Kind::whole ? "integer" : "number"),
                   form.limits);
      break;
    case Kind::text:
      write_choices(json.member("type", "string"), form.choices);
      break;
    case Kind::tuple:
    case Kind::list:
    case Kind::map:
      write_container(json, form);
      break;
    case Kind::object:
      json.member("$ref", "#/definitions/" + std::string(form.name));
      break;
  }
}

// Adds members to the schema that is open.
void write_forms(JsonWriter& json, const std::vector<Form>& forms) {
  std::vector<Form> all = forms;
  for (const Form& form : forms) {
    if (form.kind == Kind::list) {  // One item needs no brackets.
      all.insert(all.end(), form.items.begin(), form.items.end());
    }
  }
  if (all.size() == 1 && all[0].kind != Kind::object) {  // Draft 7 ignores what is beside a $ref.
    write_form(json, all[0]);
    return;
  }
  json.key("anyOf").begin_array();
  for (const Form& form : all) {
    write_form(json.begin_object(), form);
    json.end_object();
  }
  json.end_array();
}

void write_key(JsonWriter& json, const CatalogueKey& entry) {
  const std::string_view fallback = entry.key.fallback;
  std::string description(entry.key.doc);
  json.key(entry.name).begin_object();
  if (fallback.starts_with('`') && fallback.find('`', 1) == fallback.size() - 1) {
    json.key("default").raw(fallback.substr(1, fallback.size() - 2));
  } else if (!fallback.empty()) {
    description.append(" Default: ").append(fallback).append(".");
  }
  write_forms(json.member("description", description), entry.forms);
  json.end_object();
}

void write_topic(JsonWriter& json, const CatalogueTopic& topic, bool is_root) {
  json.member("description", topic.topic.doc).member("type", "object");
  json.key("properties").begin_object();
  if (is_root) {
    json.key("$schema").begin_object().member("type", "string").end_object();
  }
  for (const CatalogueKey& entry : topic.keys) {
    write_key(json, entry);
  }
  json.end_object().key("required").begin_array();
  for (const CatalogueKey& entry : topic.keys) {
    if (entry.key.required) {
      json.value(entry.name);
    }
  }
  json.end_array().member("additionalProperties", false);
}

}  // namespace

std::string recipe_schema() {
  const std::vector<CatalogueTopic> topics = recipe_catalogue();
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("$schema", "http://json-schema.org/draft-07/schema#");
  json.member("title", "Strew recipe");
  // VS Code reads these two, and would otherwise mark comments and trailing commas as faults.
  json.member("allowComments", true).member("allowTrailingCommas", true);
  write_topic(json, topics.front(), true);
  json.key("definitions").begin_object();
  for (const CatalogueTopic& topic : std::span(topics).subspan(1)) {
    write_topic(json.key(topic.topic.name).begin_object(), topic, false);
    json.end_object();
  }
  return json.end_object().end_object().text() + "\n";
}

}  // namespace strew
