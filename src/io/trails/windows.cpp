#include "io/file/files.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/trails.hpp"

namespace strew {
namespace {

void write_frame(JsonWriter& json, const FieldFrame& frame) {
  json.member("image", path_text(frame.image.filename()));
  if (frame.time) {
    json.member("time", *frame.time);
  }
  json.key("window").numbers({frame.window.x0, frame.window.z0, frame.window.x1, frame.window.z1});
}

}  // namespace

std::string windows_json(const FieldWindows& windows) {
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("version", 1);
  json.member("space", space_names()[static_cast<std::size_t>(windows.space)]);
  json.member("units", windows.space == Space::unreal ? "cm" : "m");
  json.key("resolution").numbers({1.0 * windows.columns, 1.0 * windows.rows});
  if (windows.flipbook_columns * windows.flipbook_rows > 1) {
    json.key("flipbook").numbers({1.0 * windows.flipbook_columns, 1.0 * windows.flipbook_rows});
  }
  if (windows.frames.size() == 1) {
    write_frame(json, windows.frames.front());
  }
  json.key("frames").begin_array();
  for (const FieldFrame& frame : windows.frames) {
    write_frame(json.begin_object(), frame);
    json.end_object();
  }
  return json.end_array().end_object().text() + "\n";
}

std::filesystem::path window_path(const std::filesystem::path& image) {
  return std::filesystem::path(image).replace_extension(".window.json");
}

void write_windows(const std::filesystem::path& path, const FieldWindows& windows) {
  write_file(path, bytes_of(windows_json(windows)));
}

}  // namespace strew
