#include "io/usd/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/engine/text.hpp"

namespace strew::usd {

std::string literal(std::string_view text) { return engine::quoted(text, "\\x"); }

std::string layer_header(std::string_view default_prim, std::string_view more) {
  return fmt::format(
      "#usda 1.0\n(\n  defaultPrim = \"{}\"\n  metersPerUnit = 1\n  upAxis = \"Y\"\n{})\n\n",
      default_prim, indented(more));
}

std::string float_array_type(int components) {
  return components == 1 ? "float[]" : fmt::format("float{}[]", components);
}

void put_array(std::string& out, std::span<const float> values, int width) {
  out += '[';
  if (width == 1) {
    engine::put(out, values);
  } else {
    for (std::size_t i = 0; i < values.size(); i += width) {
      out += i == 0 ? "(" : ", (";
      engine::put(out, values.subspan(i, width));
      out += ')';
    }
  }
  out += ']';
}

void put_array(std::string& out, std::span<const Vec3> vectors) {
  static_assert(sizeof(Vec3) == 3 * sizeof(float));
  put_array(out, {reinterpret_cast<const float*>(vectors.data()), vectors.size() * 3}, 3);
}

std::string extent_line(const Bounds& bounds) {
  return fmt::format("float3[] extent = [({}), ({})]\n", engine::listed(bounds.min),
                     engine::listed(bounds.max));
}

std::string indented(std::string_view lines, int depth) {
  std::string out;
  out.reserve(lines.size());
  while (!lines.empty()) {
    const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
    out.append(static_cast<std::size_t>(depth) * 2, ' ').append(lines.substr(0, length));
    lines.remove_prefix(length);
  }
  return out;
}

std::string prim(std::string_view head, std::string_view metadata, std::string_view body) {
  std::string out(head);
  if (!metadata.empty()) {
    out.append(" (\n").append(indented(metadata)).append(")");
  }
  out.append("\n{\n").append(indented(body)).append("}\n");
  return out;
}

std::string display_name(std::string_view name, std::string_view identifier) {
  return name == identifier || name.empty() ? "" : "displayName = " + literal(name) + "\n";
}

}  // namespace strew::usd
