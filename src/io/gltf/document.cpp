#include "io/gltf/document.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/gltf/accessor.hpp"
#include "io/gltf/container.hpp"
#include "strew/scatter.hpp"

namespace strew::gltf {

Document::Document(std::string name) : name_(std::move(name)), json_(std::make_unique<Json>()) {
  (*json_)["asset"]["version"] = "2.0";
  (*json_)["asset"]["generator"] = std::string("Strew ") + version();
}

Document::Document(Document&& other) noexcept = default;
Document& Document::operator=(Document&& other) noexcept = default;
Document::~Document() = default;

std::size_t Document::add(const std::string& array, Json item) {
  const std::size_t index = root()[array].size();
  (*json_)[array].push_back(std::move(item));
  return index;
}

void Document::declare_extension(const std::string& extension, bool required) {
  const auto list_in = [&](const std::string& array) {
    const std::vector<Value> listed = root()[array].items();
    if (std::none_of(listed.begin(), listed.end(),
                     [&](const Value& name) { return name.text() == extension; })) {
      add(array, extension);
    }
  };
  list_in("extensionsUsed");
  if (required) {
    list_in("extensionsRequired");
  }
}

std::size_t Document::add_view(FileBytes bytes, Target target) {
  Json view;
  view["byteLength"] = bytes.bytes.size();
  if (target != Target::other) {
    view["target"] = static_cast<int>(target);
  }
  views_.push_back(std::move(bytes));
  return add("bufferViews", std::move(view));
}

std::optional<FileBytes> Document::image(std::size_t index) const {
  const Value view = root()["images"].at(index)["bufferView"];
  return view ? std::optional(views_[view.index_into("bufferViews")]) : std::nullopt;
}

void Document::save(const std::filesystem::path& path) const {
  Json json = *json_;
  std::uint64_t offset = 0;
  for (std::size_t i = 0; i < views_.size(); ++i) {
    Json& view = json["bufferViews"][i];
    view["buffer"] = 0;
    view["byteOffset"] = offset;
    view["byteLength"] = views_[i].bytes.size();
    offset += padded(views_[i].bytes.size());
  }
  // The one buffer keeps the name, extras and extensions of the first.
  Json buffer = root()["buffers"].size() > 0 ? json["buffers"][0] : Json::object();
  buffer.erase("uri");
  buffer.erase("byteLength");
  json.erase("buffers");
  const auto members_of = [](const Json& object) {
    const std::string text = json_text(object);
    return text.substr(1, text.size() - 2);
  };
  Spool members(path);
  members.append(members_of(json));

  Container file(path);
  file.keep_buffer_members(members_of(buffer));
  file.reserve_json(file.json_size({&members}, offset));
  file.check_room(offset + members.size());
  for (const FileBytes& view : views_) {
    file.append(view.bytes);
  }
  file.finish({&members});
}

std::size_t add_accessor(Document& document, Bytes bytes, const Format& format, Target target) {
  const std::size_t size = size_of(format.component) * format.components;
  const std::size_t stride = target == Target::vertices ? padded(size) : size;
  const std::size_t count = bytes.size() / size;
  std::vector<std::uint8_t> copy(count * stride);
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(&bytes[i * size], size, &copy[i * stride]);
  }
  const std::size_t view = document.add_view(own_bytes(std::move(copy)), target);
  if (stride != size) {
    document.json()["bufferViews"][view]["byteStride"] = stride;
  }
  const bool has_extent =
      target == Target::vertices && format.component == Component::f32 && format.components == 3;
  Json accessor = json_of("{" + accessor_members(format, count) +
                          (has_extent ? extent_members(bytes) : "") + "}");
  accessor["bufferView"] = view;
  return document.add("accessors", std::move(accessor));
}

}  // namespace strew::gltf
