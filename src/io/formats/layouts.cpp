// The table of layout formats.

#include "strew/io.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/file/files.hpp"
#include "io/gltf/layouts.hpp"
#include "io/layout/formats.hpp"
#include "io/layout/parts.hpp"

namespace strew {
namespace {

struct LayoutFormat {
  std::string_view extension;
  std::unique_ptr<Sink> (*open)(const fs::path&, const WriteOptions&);
  Layout (*read)(const fs::path&, Warnings&);  // Null if it is only written.
  bool is_gltf = false;
  bool takes_terrain = false;
};

std::unique_ptr<Sink> open_gltf(const fs::path& path, const WriteOptions& options) {
  return gltf::open_layout(path, options, nullptr);
}

std::unique_ptr<Sink> open_csv(const fs::path& path, const WriteOptions& options) {
  return open_csv_layout(path, options.space);
}

Layout read_csv(const fs::path& path, Warnings& warnings) {
  return decode_csv_layout(read_file(path).bytes, path_text(path), warnings);
}

std::unique_ptr<Sink> open_native(const fs::path& path, const WriteOptions& /*options*/) {
  return open_native_layout(path);
}

Layout read_native(const fs::path& path, Warnings& /*warnings*/) {
  return decode_native_layout(read_file(path).bytes, path_text(path));
}

std::unique_ptr<Sink> open_usd(const fs::path& path, const WriteOptions& options) {
  return usd::open_scene(path, options, nullptr);
}

std::unique_ptr<Sink> open_godot(const fs::path& path, const WriteOptions& options) {
  return godot::open_scene(path, options, nullptr);
}

constexpr std::array kFormats{
    LayoutFormat{".glb", open_gltf, gltf::read_layout, true, true},
    LayoutFormat{".gltf", open_gltf, gltf::read_layout, true, true},
    LayoutFormat{".csv", open_csv, read_csv},
    LayoutFormat{".strew", open_native, read_native},
    LayoutFormat{".usda", open_usd, nullptr, false, true},
    LayoutFormat{".tscn", open_godot, nullptr, false, true},
};

const LayoutFormat* find_format(const fs::path& path) {
  const std::string extension = extension_of(path);
  for (const LayoutFormat& format : kFormats) {
    if (format.extension == extension) {
      return &format;
    }
  }
  return nullptr;
}

// The extensions of the formats for which `suits` holds.
template <class Suits>
std::string extensions(const Suits& suits) {
  std::string list;
  for (const LayoutFormat& format : kFormats) {
    if (suits(format)) {
      list.append(list.empty() ? "" : ", ").append(format.extension);
    }
  }
  return list;
}

const LayoutFormat& output_format(const fs::path& path, const WriteOptions& options) {
  const auto suits = [&](const LayoutFormat& format) {
    return (format.is_gltf || !(options.nodes || options.compress)) &&
           (format.takes_terrain || (!options.terrain && options.surfaces.empty()));
  };
  const LayoutFormat* format = find_format(path);
  if (format == nullptr || !suits(*format)) {
    const std::string problem =
        format == nullptr
            ? "its extension names no layout format"
            : fmt::format("a {} file cannot hold {}", format->extension,
                          options.nodes && !format->is_gltf      ? "plain nodes"
                          : options.compress && !format->is_gltf ? "compressed instances"
                                                                 : "the terrain");
    throw Error(ErrorKind::usage, path_text(path), problem,
                "end its name with one of " + extensions(suits));
  }
  return *format;
}

}  // namespace

bool is_layout_path(const fs::path& path) { return find_format(path) != nullptr; }

bool holds_layout(const fs::path& path) {
  const LayoutFormat* format = find_format(path);
  return format != nullptr && (format->read != gltf::read_layout || gltf::holds_layout(path));
}

void check_layout_output(const fs::path& path, const WriteOptions& options) {
  output_format(path, options);
}

std::unique_ptr<Sink> open_layout(const fs::path& path, const WriteOptions& options) {
  return output_format(path, options).open(path, options);
}

void write_assets(const fs::path& path, const LayoutInfo& info) {
  check_layout_output(path, {.nodes = true});
  gltf::write_assets(path, info, nullptr);
}

std::optional<LayoutParts> open_layout_parts(const fs::path& path, Warnings& warnings) {
  const LayoutFormat* format = find_format(path);
  if (format != nullptr && format->read == read_native) {
    return open_native_parts(read_file(path), path_text(path));
  }
  return format != nullptr && format->is_gltf ? gltf::open_parts(path, warnings) : std::nullopt;
}

Layout read_layout(const fs::path& path, Warnings& warnings) {
  const auto readable = [](const LayoutFormat& format) { return format.read != nullptr; };
  const LayoutFormat* format = find_format(path);
  if (format == nullptr || !readable(*format)) {
    throw Error(ErrorKind::input, path_text(path), "it is not a layout that Strew reads",
                "give one of " + extensions(readable));
  }
  return format->read(path, warnings);
}

}  // namespace strew
