// A heightmap or a mask: its size, range, holes and scale.

#include <fmt/core.h>

#include "console.hpp"
#include "inspect/inspect.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/rasters.hpp"
#include "terrain_options.hpp"

namespace strew::cli::raster_inspector {
namespace {

void write_range(JsonWriter& json, const std::optional<Range>& range) {
  if (range) {
    json.member("min", range->min).member("max", range->max);
  } else {
    json.key("min").null().key("max").null();
  }
}

MapPoint size_of(const RasterInfo& info) {
  return {info.sample_spacing->x * (info.columns - 1), info.sample_spacing->z * (info.rows - 1)};
}

void print_json(const RasterInfo& info, const Warnings& warnings) {
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("kind", "raster").member("format", info.format);
  json.member("columns", info.columns).member("rows", info.rows);
  json.member("sample_type", name_of(info.sample_type));
  write_range(json, info.range);
  json.member("holes", info.holes).key("channels").begin_array();
  for (const RasterChannel& channel : info.channels) {
    write_range(json.begin_object().member("name", channel.name), channel.range);
    json.end_object();
  }
  json.end_array();
  if (info.sample_spacing) {
    json.key("sample_spacing").numbers({info.sample_spacing->x, info.sample_spacing->z});
    json.key("size").numbers({size_of(info).x, size_of(info).z});
  }
  if (info.heights) {
    json.key("heights").numbers({info.heights->min, info.heights->max});
  }
  if (const auto& earth = info.georeference) {
    json.key("georeference").begin_object().member("crs", earth->crs);
    json.member("east", earth->east).member("east_step", earth->east_step);
    json.member("north", earth->north).member("north_step", earth->north_step).end_object();
  }
  json.key("warnings").begin_array();
  for (const Message& warning : warnings) {
    json.value(warning.text());
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

std::string range_text(const std::optional<Range>& range) {
  return range ? fmt::format("{:.7g} to {:.7g}", range->min, range->max) : "nothing but holes";
}

void print_text(const RasterInfo& info) {
  const auto line = [](std::string_view label, const std::string& text) {
    fmt::print("  {:<10} {}\n", printable(label), printable(text));
  };
  fmt::print("{}, {} by {} samples of {}\n", info.format, info.columns, info.rows,
             name_of(info.sample_type));
  for (const RasterChannel& channel : info.channels) {
    line(channel.name == "grey" ? "stored" : channel.name, range_text(channel.range));
  }
  line("holes", std::to_string(info.holes));
  line("heights", info.heights ? range_text(info.heights) + " m"
                               : "not given; as a terrain, it needs \"height_range\"");
  if (info.sample_spacing) {
    line("spacing",
         fmt::format("{:.6g} by {:.6g} m", info.sample_spacing->x, info.sample_spacing->z));
    line("size", fmt::format("{:.7g} by {:.7g} m", size_of(info).x, size_of(info).z));
  } else {
    line("spacing", R"(not given; 1 m without "size" or "sample_spacing")");
  }
  if (const auto& earth = info.georeference) {
    line("starts at", fmt::format("east {:.10g}, north {:.10g}{}", earth->east, earth->north,
                                  earth->crs.empty() ? "" : " in " + earth->crs));
  }
}

void print(const std::filesystem::path& path, const Arguments& arguments) {
  Warnings warnings;
  const RasterInfo info = inspect_raster(heightmap_file_from(arguments, path), {}, warnings);
  print_warnings(warnings);
  if (arguments.has("--json")) {
    print_json(info, warnings);
  } else {
    print_text(info);
  }
}

const InspectorRegistration registration({FileKind::raster, is_raster_file, print});

}  // namespace
}  // namespace strew::cli::raster_inspector
