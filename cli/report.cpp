#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "console.hpp"
#include "io/text/json_writer.hpp"

namespace strew::cli {
namespace {

LayerReport total_of(const Report& report) {
  LayerReport total{"total"};
  for (const LayerReport& layer : report.layers) {
    total.instances += layer.instances;
    total.clusters += layer.clusters;
  }
  return total;
}

void write_layer(JsonWriter& json, const LayerReport& layer, bool full) {
  json.begin_object().member("name", layer.name);
  json.member("instances", layer.instances).member("clusters", layer.clusters);
  json.member("density_asked", layer.density_asked)
      .member("density_reached", layer.density_reached);
  json.member("density_limit", layer.density_limit).member("reach", layer.reach);
  if (full) {
    json.member("candidates", layer.candidates).key("rules").begin_array();
    for (const RuleReport& rule : layer.rules) {
      json.begin_object().member("rule", rule.rule).member("reason", rule.reason);
      json.member("taken", rule.taken).end_object();
    }
    json.end_array();
  }
  json.end_object();
}

}  // namespace

std::string report_table(const Report& report) {
  const LayerReport total = total_of(report);
  std::size_t width = total.name.size();
  for (const LayerReport& layer : report.layers) {
    width = std::max(width, printable(layer.name).size());
  }
  const auto counts = [&](const std::string& name, const auto& instances, const auto& clusters) {
    return fmt::format("{:{}}  {:>11}  {:>8}", printable(name), width, instances, clusters);
  };
  std::string table = counts("layer", "instances", "clusters") + "  density asked    reached\n";
  for (const LayerReport& layer : report.layers) {
    table += counts(layer.name, layer.instances, layer.clusters);
    table += fmt::format("  {:>13.3g}  {:>9.3g}\n", layer.density_asked, layer.density_reached);
  }
  return report.layers.size() > 1
             ? table + counts(total.name, total.instances, total.clusters) + "\n"
             : table;
}

std::string report_json(const Report& report, const std::string& output,
                        const Coordinates& coordinates, bool full) {
  const LayerReport total = total_of(report);

  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("output", output);
  coordinates.write(json, "region", report.region);
  json.member("instances", total.instances).member("clusters", total.clusters);
  json.key("layers").begin_array();
  for (const LayerReport& layer : report.layers) {
    write_layer(json, layer, full);
  }
  json.end_array().key("warnings").begin_array();
  for (const Message& warning : report.warnings) {
    json.value(warning.text());
  }
  return json.end_array().end_object().text() + "\n";
}

}  // namespace strew::cli
