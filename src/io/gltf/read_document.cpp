// From the bytes of a file to a checked Document.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "io/gltf/check.hpp"
#include "io/gltf/compression.hpp"
#include "io/gltf/container.hpp"
#include "io/gltf/document.hpp"
#include "io/gltf/uri.hpp"
#include "io/text/text.hpp"
#include "strew/error.hpp"

namespace strew::gltf {
namespace {

constexpr std::size_t kLongestJson = std::size_t{1} << 30U;
constexpr int kDeepestJson = 128;
constexpr const char* kNewerMeshopt = "KHR_meshopt_compression";

struct Chunks {
  Bytes json;
  std::optional<FileBytes> binary;
};

std::uint32_t word_at(Bytes bytes, std::size_t offset) {
  std::uint32_t word = 0;
  if (offset + sizeof(word) <= bytes.size()) {
    std::memcpy(&word, &bytes[offset], sizeof(word));
  }
  return word;
}

Chunks split_glb(const FileBytes& file, const Value& root) {
  const std::string again = "copy or export the file again";
  const std::size_t length = word_at(file.bytes, 8);
  if (file.bytes.size() < 20 || length > file.bytes.size()) {
    root.fail(fmt::format("it is cut short after {} bytes", file.bytes.size()), again);
  }
  if (word_at(file.bytes, 4) != 2) {
    root.fail("only glTF 2 can be read", "export the model as glTF 2.0");
  }
  Chunks chunks;
  for (std::size_t offset = 12; offset + 8 <= length;) {
    const std::size_t size = word_at(file.bytes, offset);
    const std::uint32_t type = word_at(file.bytes, offset + 4);
    if (offset + 8 + size > length) {
      root.fail(fmt::format("the chunk at byte {} runs past the file's end", offset), again);
    }
    const Bytes data = file.bytes.subspan(offset + 8, size);
    if (type == kJsonChunk && chunks.json.empty()) {
      chunks.json = data;
    } else if (type == kBinaryChunk && !chunks.binary) {
      chunks.binary = {data, file.owner};
    }
    offset += 8 + size;
  }
  return chunks;
}

// The JSON library copies and prints by recursion.
bool is_too_deep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= kDeepestJson; ++i) {
    const char letter = text[i];
    if (letter == '\\') {
      ++i;
    } else if (letter == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      depth += (letter == '[' || letter == '{' ? 1 : 0) - (letter == ']' || letter == '}' ? 1 : 0);
    }
  }
  return depth > kDeepestJson;
}

Json parse(Bytes bytes, const Value& root) {
  if (bytes.size() > kLongestJson) {
    root.fail("its JSON is longer than the limit of 1 GiB", "split it, or use instancing");
  }
  // Some exporters pad a GLB's JSON with zeros where it should have spaces.
  const Bytes unpadded = bytes.first(text_of(bytes).find_last_not_of('\0') + 1);
  const std::string text = decode_text(unpadded, root.place());
  if (text.starts_with("version https://git-lfs")) {
    root.fail("it is a Git LFS pointer, not the model", "run git lfs pull");
  }
  if (!trimmed(text).starts_with('{')) {
    root.fail("it is not a glTF file", "export the model as glTF 2.0 (.glb or .gltf)");
  }
  if (is_too_deep(text)) {
    root.fail(fmt::format("its JSON is nested deeper than the limit of {}", kDeepestJson));
  }
  try {
    return json_of(text);
  } catch (const Json::exception& failure) {
    // What follows the reason can quote megabytes of the file.
    std::string_view reason = failure.what();
    reason = reason.substr(reason.find(']') + 2);
    root.fail(fmt::format("its JSON is damaged ({})", reason.substr(0, reason.find(';'))));
  }
}

// Reads a buffer only when a view needs it, since meshopt's fallback buffers have no bytes.
class Buffers {
 public:
  Buffers(std::optional<FileBytes> chunk, const Surroundings& surroundings)
      : chunk_(std::move(chunk)), surroundings_(surroundings) {}

  /// `range` has "buffer", "byteOffset" and "byteLength".
  FileBytes slice(const Value& range) {
    const std::size_t index = range["buffer"].index_into("buffers");
    if (!read_.contains(index)) {
      read_[index] = read(range["buffer"].follow("buffers"), index);
    }
    const FileBytes& buffer = read_[index];
    const std::uint64_t offset = range["byteOffset"].whole(0);
    const std::uint64_t length = range["byteLength"].whole();
    if (offset + length > buffer.bytes.size()) {
      range.fail(fmt::format("it runs past the {} bytes of its buffer", buffer.bytes.size()));
    }
    return {buffer.bytes.subspan(offset, length), buffer.owner};
  }

 private:
  [[nodiscard]] FileBytes read(const Value& buffer, std::size_t index) const {
    const Value uri = buffer["uri"];
    if (!uri && (index != 0 || !chunk_)) {
      buffer.fail("it has no data");
    }
    const std::optional<FileBytes> data = uri ? read_uri(uri, surroundings_) : chunk_;
    if (!data) {
      uri.fail(fmt::format("cannot find {}", json_string(uri.text())), "put it beside the model");
    }
    if (data->bytes.size() < buffer["byteLength"].whole()) {
      buffer.fail(fmt::format("it is cut short: {} of its {} bytes are there", data->bytes.size(),
                              buffer["byteLength"].whole()),
                  "copy or export the model again, with its .bin file");
    }
    return *data;
  }

  std::optional<FileBytes> chunk_;
  const Surroundings& surroundings_;
  std::map<std::size_t, FileBytes> read_;
};

void remove_extension(Json& object, const char* name) {
  const auto extensions = object.find("extensions");
  if (extensions != object.end() && extensions->is_object() && extensions->erase(name) > 0 &&
      extensions->empty()) {
    object.erase(extensions);
  }
}

void undeclare_extension(Document& document, const char* name) {
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    if (document.root()[list].size() > 0) {
      Json& names = document.json()[list];
      names.erase(std::remove(names.begin(), names.end(), Json(name)), names.end());
      if (names.empty()) {
        document.json().erase(list);
      }
    }
  }
}

void read_views(Document& document, Buffers buffers) {
  std::vector<FileBytes> views;
  for (const Value& view : document.root()["bufferViews"].items()) {
    const Value packed = view["extensions"][kMeshopt];
    views.push_back(packed ? decode_meshopt(packed, buffers.slice(packed).bytes)
                           : buffers.slice(view));
  }
  document.set_views(std::move(views));
  // Where the newer extension is optional, the views were read from its plain fallback.
  for (const char* extension : {kMeshopt, kNewerMeshopt}) {
    for (const char* array : {"bufferViews", "buffers"}) {
      for (std::size_t i = 0; i < document.root()[array].size(); ++i) {
        static_cast<void>(document.root()[array].at(i).keys());
        remove_extension(document.json()[array][i], extension);
      }
    }
    undeclare_extension(document, extension);
  }
}

// Moves the accessor that was added last to where `index` points, keeping the name and extras
// there.
void fill_accessor(Document& document, const Value& index) {
  Json& accessors = document.json()["accessors"];
  const Json added = std::move(accessors.back());
  accessors.erase(accessors.size() - 1);
  static_cast<void>(index.follow("accessors").keys());
  Json& accessor = accessors[index.whole()];
  accessor.erase("byteOffset");
  accessor.erase("sparse");
  // Compression rounds floats, so the bounds of the originals no longer hold.
  if (added["componentType"] == static_cast<int>(Component::f32) || added["type"] == "SCALAR") {
    accessor.erase("min");
    accessor.erase("max");
  }
  accessor.update(added);
}

void expand_draco(Document& document, Json& json) {
  const Value primitive(document, json);
  for (const DecodedAccessor& decoded : decode_draco(primitive)) {
    const bool indices = decoded.attribute.empty();
    const std::size_t added = add_accessor(document, decoded.bytes, decoded.format,
                                           indices ? Target::indices : Target::vertices);
    if (const Value index =
            indices ? primitive["indices"] : primitive["attributes"][decoded.attribute]) {
      fill_accessor(document, index);
    } else {
      json["indices"] = added;
    }
  }
  json.erase("mode");
  remove_extension(json, kDraco);
}

void expand_all_draco(Document& document) {
  const Value meshes = document.root()["meshes"];
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    const Value primitives = meshes.at(m)["primitives"];
    for (std::size_t p = 0; p < primitives.size(); ++p) {
      if (primitives.at(p)["extensions"][kDraco]) {
        expand_draco(document, document.json()["meshes"][m]["primitives"][p]);
      }
    }
  }
  undeclare_extension(document, kDraco);
}

void embed_images(Document& document, const Surroundings& surroundings) {
  for (std::size_t i = 0; i < document.root()["images"].size(); ++i) {
    const Value image = document.root()["images"].at(i);
    const bool embedded = static_cast<bool>(image["bufferView"]);
    const std::optional<FileBytes> file =
        embedded ? document.image(i) : read_uri(image["uri"], surroundings);
    const std::string type = file ? media_type(file->bytes) : "";
    if (type.empty()) {
      continue;
    }
    Json& json = document.json()["images"][i];
    json["mimeType"] = type;
    json.erase("uri");
    if (!embedded) {
      json["bufferView"] = document.add_view(*file);
    }
  }
}

// Returns the binary chunk, if there is one.
std::optional<FileBytes> read_json_into(Document& document, const std::filesystem::path& path) {
  const FileBytes file = read_file(path);
  const Chunks chunks = word_at(file.bytes, 0) == kGlbMagic ? split_glb(file, document.root())
                                                            : Chunks{file.bytes, std::nullopt};
  document.json() = parse(chunks.json, document.root());
  return chunks.binary;
}

}  // namespace

Document read_json_alone(const std::filesystem::path& path) {
  Document document(path_text(path));
  read_json_into(document, path);
  return document;
}

Document read_document(const std::filesystem::path& path, bool allow_outside_files) {
  Document document(path_text(path));
  const std::optional<FileBytes> chunk = read_json_into(document, path);
  check_readable(document);
  const Surroundings surroundings{path.has_parent_path() ? path.parent_path() : ".",
                                  allow_outside_files};
  read_views(document, Buffers(chunk, surroundings));
  expand_all_draco(document);
  check_references(document);
  embed_images(document, surroundings);
  return document;
}

}  // namespace strew::gltf
