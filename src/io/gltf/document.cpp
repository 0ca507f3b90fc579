// The adapter around tinygltf: it gets a mended copy of the JSON, and asks us for each file.
#include "io/gltf/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <functional>

#include "base/buffer.hpp"
#include "base/lists.hpp"
#include "io/file/files.hpp"
#include "io/gltf/mapped.hpp"
#include "io/text/text.hpp"
#include "strew/error.hpp"
#include "strew/io.hpp"

namespace strew {
namespace gltf {
namespace {

constexpr std::size_t kLongestJson = std::size_t{1} << 30U;
constexpr int kDeepestJson = 128;

using Data = std::vector<unsigned char>;

FileBytes copy_of(Bytes bytes) {
  Data copy = with_room_for<unsigned char>(bytes.size());
  copy.assign(bytes.begin(), bytes.end());
  return own_bytes(std::move(copy));
}

// A GLB's chunks, or all of a .gltf as its JSON. tinygltf's LoadBinary has no step between the
// container and the JSON, which must be mended first.
struct Chunks {
  Bytes json;
  std::optional<Bytes> binary;
};

Chunks chunks_of(Bytes file, const Document& document) {
  const auto word_at = [&](std::size_t offset) {
    std::uint32_t word = 0;
    if (offset + sizeof(word) <= file.size()) {
      std::memcpy(&word, &file[offset], sizeof(word));
    }
    return std::size_t{word};
  };
  if (word_at(0) != kGlbMagic) {
    return {file};
  }
  const std::string again = "copy or export the file again";
  const std::size_t length = word_at(8);
  if (file.size() < 20 || length > file.size()) {
    document.fail("", fmt::format("it is cut short after {} bytes", file.size()), again);
  }
  if (word_at(4) != 2) {
    document.fail("", "only glTF 2 can be read", "export the model as glTF 2.0");
  }
  Chunks chunks;
  for (std::size_t offset = 12; offset + 8 <= length; offset += 8 + word_at(offset)) {
    if (offset + 8 + word_at(offset) > length) {
      document.fail("", fmt::format("the chunk at byte {} runs past the file's end", offset),
                    again);
    }
    const Bytes data = file.subspan(offset + 8, word_at(offset));
    if (word_at(offset + 4) == kJsonChunk && chunks.json.empty()) {
      // Some exporters pad it with zeros where it should have spaces.
      chunks.json = data.first(text_of(data).find_last_not_of(std::string_view(" \0", 2)) + 1);
    } else if (word_at(offset + 4) == kBinaryChunk && !chunks.binary) {
      chunks.binary = data;
    }
  }
  return chunks;
}

// Both libraries copy JSON by recursion, and neither has a limit on its depth.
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

Json parse(Bytes bytes, const Document& document) {
  if (bytes.size() > kLongestJson) {
    document.fail("", "its JSON is longer than the limit of 1 GiB", "split it, or use instancing");
  }
  if (text_of(bytes).starts_with("version https://git-lfs")) {
    document.fail("", "it is a Git LFS pointer, not the model", "run git lfs pull");
  }
  // Before decoding, so that an FBX file is not told to become UTF-8.
  const std::string_view start = text_of(bytes);
  const std::size_t first =
      start.find_first_not_of(std::string_view(" \t\r\n\0\xEF\xBB\xBF\xFE\xFF", 10));
  if (first == std::string_view::npos || start[first] != '{') {
    document.fail("", "it is not a glTF file", "export the model as glTF 2.0 (.glb or .gltf)");
  }
  const std::string text = decode_text(bytes, document.name);
  if (is_too_deep(text)) {
    document.fail("", fmt::format("its JSON is nested deeper than the limit of {}", kDeepestJson));
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& failure) {
    // What follows the reason can quote megabytes of the file.
    std::string_view reason = failure.what();
    reason = reason.substr(reason.find(']') + 2);
    document.fail("", fmt::format("its JSON is damaged ({})", reason.substr(0, reason.find(';'))));
  }
}

// Gives the bytes of an item of "buffers" or "images", whose URI tinygltf has percent-decoded.
using Fetch = std::function<Data(bool is_buffer, std::size_t index, const std::string& decoded)>;

// Each URI gets a prefix that tells `fetch` whose it is. That also brings inline data there, of
// which tinygltf itself takes only seven media types. It would read a "+" as a space.
void tag_uris(Json& json) {
  for (const char* array : {"buffers", "images"}) {
    for (std::size_t i = 0; i < lookup(json, array).size(); ++i) {
      Json& item = json[array][i];
      std::string tagged = fmt::format("{}{}:", array[0], i);
      for (const char letter : item.value("uri", "")) {
        letter == '+' ? tagged += "%2B" : tagged += letter;
      }
      item["uri"] = std::move(tagged);
      if (array[0] == 'i' && item.contains("bufferView")) {
        item.erase("uri");
      }
    }
  }
}

// Newer versions of tinygltf ask for a file's size first, to hold it to a limit.
void allow_any_size(auto& callbacks) {
  if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
    callbacks.GetFileSizeInBytes = [](std::size_t* size, auto...) { return (*size = 1) > 0; };
  }
}

tinygltf::Model run_tinygltf(Json json, Fetch fetch, const Document& document) {
  tag_uris(json);
  const std::string text = std::exchange(json, {}).dump();
  tinygltf::FsCallbacks files{};
  files.user_data = &fetch;
  files.FileExists = [](const std::string& /*name*/, void* /*user*/) { return true; };
  files.ExpandFilePath = [](const std::string& name, void* /*user*/) { return name; };
  files.ReadWholeFile = [](Data* out, std::string* /*error*/, const std::string& name, void* user) {
    *out = (*static_cast<Fetch*>(user))(name[0] == 'b', std::stoull(name.substr(1, 20)),
                                        name.substr(name.find(':') + 1));
    return true;
  };
  files.WriteWholeFile = tinygltf::WriteWholeFile;
  allow_any_size(files);
  tinygltf::TinyGLTF loader;
  loader.SetFsCallbacks(files);
  // Images stay as their files' bytes, so that any format passes through unchanged.
  loader.SetImageLoader(
      [](tinygltf::Image* image, int /*index*/, std::string* /*error*/, std::string* /*warning*/,
         int /*width*/, int /*height*/, const unsigned char* bytes, int size, void* /*user*/) {
        image->image.assign(bytes, bytes + (image->bufferView < 0 ? std::max(size, 0) : 0));
        return true;
      },
      nullptr);
  tinygltf::Model model;
  std::string error;
  std::string warning;
  if (!loader.LoadASCIIFromString(&model, &error, &warning, text.data(),
                                  static_cast<unsigned>(text.size()), "")) {
    document.fail("", "it is not valid glTF: " + excerpt(trimmed(error)));
  }
  return model;
}

// The file names that a URI may stand for: some exporters do not escape a % in a name.
std::vector<std::string> names_in_uri(const std::string& decoded, const std::string& written) {
  constexpr std::string_view kScheme = "file://";
  const std::size_t start = written.starts_with(kScheme) ? kScheme.size() : 0;
  std::vector names{decoded.substr(start)};
  if (decoded != written) {
    names.push_back(written.substr(start));
  }
  return names;
}

// Finds what URIs name. Nothing is fetched from a network.
class Resources {
 public:
  Resources(const Document& document, const fs::path& path, bool allow_outside_files)
      : document_(document),
        folder_(path.has_parent_path() ? path.parent_path() : "."),
        allow_outside_files_(allow_outside_files) {}

  /// Nothing if the item's URI names no ordinary file.
  [[nodiscard]] std::optional<FileBytes> read(const char* array, std::size_t index,
                                              const std::string& decoded) const {
    const std::string place = fmt::format("{}[{}].uri", array, index);
    if (decoded.starts_with("data:")) {
      return inline_data(decoded, place);
    }
    for (const std::string& name :
         names_in_uri(decoded, document_.json[array][index].value("uri", ""))) {
      if (auto bytes = named_file(name, place)) {
        return bytes;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] FileBytes inline_data(const std::string& uri, const std::string& place) const {
    const std::size_t comma = uri.find(',');
    std::string text = comma == std::string::npos ? "" : uri.substr(comma + 1);
    if (!uri.substr(0, comma).ends_with(";base64")) {
      return own_bytes(std::move(text));
    }
    // The decoder stops, in silence, at a line break or a letter of the URL-safe alphabet.
    std::erase_if(text, [](char c) { return c == ' ' || c == '\r' || c == '\n' || c == '='; });
    std::replace(text.begin(), text.end(), '-', '+');
    std::replace(text.begin(), text.end(), '_', '/');
    Data bytes;
    std::string type;
    if (!text.empty() &&
        !tinygltf::DecodeDataURI(&bytes, type, "data:application/octet-stream;base64," + text,
                                 text.size() * 3 / 4, true)) {
      document_.fail(place, "its data is not base64");
    }
    return own_bytes(std::move(bytes));
  }

  [[nodiscard]] std::optional<FileBytes> named_file(const std::string& name,
                                                    const std::string& place) const {
    const fs::path folder = real_path(folder_);
    const fs::path file = real_path(resolve_path(folder, name));
    if (file.empty() || folder.empty() || name.find('\0') != std::string::npos) {
      return std::nullopt;
    }
    // Links are followed only as far as the path exists, so what is read must exist under the very
    // name that was checked.
    if (!allow_outside_files_ &&
        std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first !=
            folder.end()) {
      document_.fail(place, fmt::format("{} leads outside the model's folder", json_string(name)),
                     "move that file into the folder or, if you trust the model, pass "
                     "--allow-outside-files");
    }
    if (!is_file(file) || real_path(file) != file) {
      return std::nullopt;
    }
    return read_file(file);
  }

  const Document& document_;
  fs::path folder_;
  bool allow_outside_files_;
};

// How far into a buffer its views reach, and which of them reaches farthest.
struct Reach {
  std::uint64_t end = 0;
  std::optional<std::size_t> view;
};

// The JSON without what tinygltf refuses though other readers take it; restore() puts back what
// Strew needs. It is not given the buffers' bytes, since it wants each file to be of exactly the
// stated length, and meshopt's fallback buffer has no bytes at all.
Json mended(Json json, std::vector<Reach>& reaches) {
  const char* meshopt = meshopt_extension(json);
  for (const char* unread : {"animations", "cameras", "extensions", "extras"}) {
    json.erase(unread);
  }
  for (std::size_t i = 0; i < lookup(json, "bufferViews").size(); ++i) {
    Json& view = json["bufferViews"][i];
    view.erase("byteStride");  // It takes only multiples of 4.
    if (const Json packed = lookup(view, "extensions", meshopt); packed.is_object()) {
      for (const char* key : {"buffer", "byteOffset", "byteLength"}) {
        view[key] = packed.value(key, std::uint64_t{0});
      }
    }
    const auto end =
        view.value("byteOffset", std::uint64_t{0}) + view["byteLength"].get<std::uint64_t>();
    if (Reach& reach = reaches[view["buffer"].get<std::size_t>()]; end >= reach.end) {
      reach = {end, i};
    }
  }
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    json["buffers"][i]["byteLength"] = 1;  // It takes no empty file.
  }
  for (Json& mesh : json["meshes"]) {
    for (Json& primitive : mesh["primitives"]) {
      primitive.erase("indices");  // It wants them in a view, and Draco's are not.
      primitive.emplace("attributes", Json::object());
    }
  }
  return json;
}

// Fits the views to buffers of one byte. Returns the views' offsets and lengths.
std::vector<std::pair<std::size_t, std::size_t>> shrink_views(Json& json) {
  std::vector<std::pair<std::size_t, std::size_t>> spans;
  for (std::size_t i = 0; i < lookup(json, "bufferViews").size(); ++i) {
    Json& view = json["bufferViews"][i];
    spans.emplace_back(view.value("byteOffset", std::size_t{0}),
                       view["byteLength"].get<std::size_t>());
    view.update({{"byteOffset", 0}, {"byteLength", 1}});
  }
  return spans;
}

void restore(Document& document, const std::vector<FileBytes>& buffers) {
  tinygltf::Model& model = document.model;
  for (std::size_t i = 0; i < model.bufferViews.size(); ++i) {
    tinygltf::BufferView& view = model.bufferViews[i];
    const FileBytes& buffer = buffers[view.buffer];
    document.views.push_back(
        {buffer.bytes.subspan(view.byteOffset, view.byteLength), buffer.owner});
    view.byteStride = document.json["bufferViews"][i].value("byteStride", 0U);
  }
  for (std::size_t m = 0; m < model.meshes.size(); ++m) {
    for (std::size_t p = 0; p < model.meshes[m].primitives.size(); ++p) {
      model.meshes[m].primitives[p].indices =
          document.json["meshes"][m]["primitives"][p].value("indices", -1);
    }
  }
}

void check_buffer(const Document& document, std::size_t index, const Reach& reach,
                  const std::optional<Bytes>& bytes) {
  const Json& buffer = document.json["buffers"][index];
  const std::string place = fmt::format("buffers[{}]", index);
  if (!bytes && buffer.contains("uri")) {
    document.fail(place + ".uri", "cannot find " + json_string(buffer.value("uri", "")),
                  "put it beside the model");
  }
  if (!bytes) {
    document.fail(place, "it has no data");
  }
  if (const auto stated = buffer.value("byteLength", std::uint64_t{0}); bytes->size() < stated) {
    document.fail(
        place, fmt::format("it is cut short: {} of its {} bytes are there", bytes->size(), stated),
        "copy or export the model again, with its .bin file");
  }
  if (bytes->size() < reach.end) {
    document.fail(fmt::format("bufferViews[{}]", *reach.view),
                  fmt::format("it runs past the {} bytes of its buffer", bytes->size()));
  }
}

void embed_images(Document& document) {
  for (std::size_t i = 0; i < document.model.images.size(); ++i) {
    tinygltf::Image& image = document.model.images[i];
    // What messages call it.
    const std::string uri = document.json["images"][i].value("uri", "");
    const std::string name = image.name.empty() ? fmt::format("images[{}]", i) : image.name;
    image.uri = uri.empty() || uri.starts_with("data:") ? name : uri.substr(0, 200);
    const FileBytes file =
        image.bufferView < 0 ? own_bytes(std::move(image.image)) : document.views[image.bufferView];
    if (const std::string type = media_type(file.bytes); !type.empty()) {
      image.bufferView = image.bufferView < 0 ? document.add_view(file) : image.bufferView;
      Json& json = document.json["images"][i];
      json.erase("uri");
      json.update({{"mimeType", type}, {"bufferView", image.bufferView}});
    }
  }
}

enum class Buffers { copied, mapped, mapped_without_images };

Document open_document(const fs::path& path, bool allow_outside_files, Buffers buffers) {
  refuse_foreign_format(path);
  Document document{path_text(path)};
  const FileBytes file = read_file(path);
  const Chunks chunks = chunks_of(file.bytes, document);
  document.json = parse(chunks.json, document);
  check_schema(document);
  const Resources resources(document, path, allow_outside_files);
  std::vector<Reach> reaches(lookup(document.json, "buffers").size());
  std::vector<FileBytes> held(reaches.size());
  const auto fetch = [&](bool is_buffer, std::size_t index, const std::string& uri) {
    if (!is_buffer && buffers == Buffers::mapped_without_images) {
      return Data();
    }
    if (!is_buffer) {
      const FileBytes image = resources.read("images", index, uri).value_or(FileBytes{});
      return Data(image.bytes.begin(), image.bytes.end());
    }
    if (!reaches[index].view) {
      return Data(1);
    }
    const auto own = uri.empty() ? std::nullopt : resources.read("buffers", index, uri);
    const auto chunk = uri.empty() && index == 0 ? chunks.binary : std::nullopt;
    check_buffer(document, index, reaches[index], own ? own->bytes : chunk);
    const FileBytes whole = own ? *own : FileBytes{*chunk, file.owner};
    const Bytes used = whole.bytes.first(reaches[index].end);
    held[index] = buffers == Buffers::copied ? copy_of(used) : whole;
    return Data(1);
  };
  Json plain = mended(document.json, reaches);
  const auto spans = shrink_views(plain);
  document.model = run_tinygltf(std::move(plain), fetch, document);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    tinygltf::BufferView& view = document.model.bufferViews[i];
    std::tie(view.byteOffset, view.byteLength) = spans[i];
  }
  restore(document, held);
  decompress(document);
  check_accessors(document);
  embed_images(document);
  return document;
}

}  // namespace

Document peek_document(const fs::path& path) {
  refuse_foreign_format(path);
  Document document{path_text(path)};
  document.json = parse(chunks_of(read_file(path).bytes, document).json, document);
  return document;
}

Document read_document(const fs::path& path, bool allow_outside_files) {
  return open_document(path, allow_outside_files, Buffers::copied);
}

Document map_document(const fs::path& path) { return open_document(path, false, Buffers::mapped); }

Document map_document_without_images(const fs::path& path) {
  return open_document(path, false, Buffers::mapped_without_images);
}

void Document::fail(const std::string& place, const std::string& problem,
                    const std::string& fix) const {
  throw Error(ErrorKind::input, place.empty() ? name : name + ": " + place, problem, fix);
}

std::string Document::place_of(const tinygltf::Node& node) const {
  return fmt::format("nodes[{}]", &node - model.nodes.data());
}

std::string Document::place_of(const tinygltf::Primitive& primitive) const {
  for (std::size_t m = 0; m < model.meshes.size(); ++m) {
    for (std::size_t p = 0; p < model.meshes[m].primitives.size(); ++p) {
      if (&model.meshes[m].primitives[p] == &primitive) {
        return fmt::format("meshes[{}].primitives[{}]", m, p);
      }
    }
  }
  return {};
}

std::optional<FileBytes> Document::image(int index) const {
  const int view = index < 0 ? -1 : model.images[index].bufferView;
  return view < 0 || views[view].bytes.empty() ? std::nullopt : std::optional(views[view]);
}

int Document::add(const char* array, Json item) {
  json[array].push_back(std::move(item));
  return static_cast<int>(json[array].size()) - 1;
}

int Document::add_view(FileBytes bytes, Target target, std::size_t stride) {
  model.bufferViews.emplace_back().byteStride = stride;
  views.push_back(std::move(bytes));
  return add("bufferViews",
             Json::parse(view_json(0, 0, views.back().bytes.size(), target, stride)));
}

int Document::add_accessor(Bytes bytes, const Format& format, Target target, int replaced) {
  assert(!bytes.empty());
  const std::size_t size = format.size();
  const std::size_t stride = target == Target::vertices ? padded(size) : size;
  const std::size_t count = bytes.size() / size;
  Data copy(count * stride);
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(&bytes[i * size], size, &copy[i * stride]);
  }
  const int view = add_view(own_bytes(std::move(copy)), target, stride == size ? 0 : stride);
  const int index = replaced < 0 ? add("accessors", Json::object()) : replaced;
  model.accessors.resize(json["accessors"].size());
  tinygltf::Accessor& accessor = model.accessors[index] = {};
  accessor.bufferView = view;
  accessor.componentType = static_cast<int>(format.component);
  accessor.normalized = format.normalized;
  accessor.count = count;
  // tinygltf numbers VEC2 to VEC4 by their components, and matrices by 32 and their side.
  accessor.type = format.components == 1   ? TINYGLTF_TYPE_SCALAR
                  : format.components <= 4 ? format.components
                  : format.components == 9 ? TINYGLTF_TYPE_MAT3
                                           : TINYGLTF_TYPE_MAT4;

  const bool floats = format.component == Component::f32;
  Json& stored = json["accessors"][index];
  stored.erase("byteOffset");
  stored.erase("sparse");
  // Compression rounds floats and reorders indices, so the originals' bounds no longer hold.
  if (floats || format.components == 1) {
    stored.erase("min");
    stored.erase("max");
  }
  const bool has_extent = target == Target::vertices && floats && format.components == 3;
  stored.update(
      Json::parse(fmt::format(R"({{"bufferView":{},{}{}}})", view, accessor_members(format, count),
                              has_extent ? extent_members(bytes) : "")));
  return index;
}

void Document::save(const fs::path& path) const {
  Json out = json;
  std::uint64_t offset = 0;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const std::size_t size = views[i].bytes.size();
    out["bufferViews"][i].update({{"buffer", 0}, {"byteOffset", offset}, {"byteLength", size}});
    offset += padded(size);
  }
  // The one buffer keeps the name, extras and extensions of the first.
  Json buffer = lookup(json, "buffers").empty() ? Json::object() : json["buffers"][0];
  buffer.erase("uri");
  buffer.erase("byteLength");
  out.erase("buffers");
  const auto members_of = [](const Json& object) {
    const std::string text = verbatim(object);
    return text.substr(1, text.size() - 2);
  };
  Spool members(path);
  members.append(members_of(out));

  Container file(path);
  file.keep_buffer_members(members_of(buffer));
  file.reserve_json(file.json_size({&members}, offset));
  file.check_room(offset + members.size());
  for (const FileBytes& view : views) {
    file.append(view.bytes);
  }
  file.finish({&members});
}

std::map<std::string, int> indices_in(const tinygltf::Value& object) {
  std::map<std::string, int> indices;
  for (const auto& [name, index] : object.Get<tinygltf::Value::Object>()) {
    indices[name] = index_or(index);
  }
  return indices;
}

}  // namespace gltf

std::vector<std::filesystem::path> model_files(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files{path};
  try {
    // As images, which may be missing, the URIs are decoded and nothing is loaded.
    const gltf::Document document = gltf::peek_document(path);
    Json uris{{"asset", {{"version", "2.0"}}}};
    for (const char* array : {"buffers", "images"}) {
      for (const Json& item : gltf::lookup(document.json, array)) {
        const Json& uri = gltf::lookup(item, "uri");
        if (uri.is_string() && !uri.get_ref<const std::string&>().starts_with("data:")) {
          uris["images"].push_back({{"uri", uri}});
        }
      }
    }
    const auto note = [&](bool /*is_buffer*/, std::size_t index, const std::string& decoded) {
      for (const std::string& name : gltf::names_in_uri(decoded, uris["images"][index]["uri"])) {
        files.push_back(resolve_path(path.parent_path(), name));
      }
      return gltf::Data();
    };
    gltf::run_tinygltf(uris, note, document);
  } catch (const Error&) {
    return {path};  // load_model reports the fault.
  }
  return files;
}

}  // namespace strew
