#include "gltf/fixtures.hpp"

#include <map>
#include <stdexcept>

namespace strew::test {
namespace {

std::string word(std::size_t value) {
  return {static_cast<char>(value), static_cast<char>(value >> 8U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 24U)};
}

std::size_t word_at(const std::string& bytes, std::size_t offset) {
  std::uint32_t value = 0;
  std::memcpy(&value, &bytes.at(offset + 3) - 3, 4);
  return value;
}

void require(bool holds, const char* what) {
  if (!holds) {
    throw std::runtime_error(what);
  }
}

}  // namespace

RawGltf RawGltf::read(const std::filesystem::path& path) {
  const std::string bytes = read_text(path);
  RawGltf file;
  if (!bytes.starts_with("glTF")) {
    file.json = Json::parse(bytes);
    if (file.json.contains("buffers")) {
      file.bin = read_text(path.parent_path() / file.json["buffers"][0]["uri"].get<std::string>());
    }
  } else {
    const std::size_t end = 20 + word_at(bytes, 12);
    require(word_at(bytes, 8) == bytes.size() && end % 4 == 0, "wrong GLB lengths");
    require(bytes.find('\0', 20) >= end, "JSON padded with zeros");
    file.json = Json::parse(bytes.substr(20, end - 20));
    if (end < bytes.size()) {
      file.bin = bytes.substr(end + 8);
      require(word_at(bytes, end) == file.bin.size(), "wrong chunk length");
    }
  }
  require(file.bin.size() == file.json.value("/buffers/0/byteLength"_json_pointer, 0U),
          "wrong buffer length");
  return file;
}

std::string RawGltf::glb() const {
  std::string text = json.dump();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  return "glTF" + word(2) + word(28 + text.size() + bin.size()) + word(text.size()) + "JSON" +
         text + word(bin.size()) + std::string("BIN\0", 4) + bin;
}

std::filesystem::path RawGltf::write_pair(const TempFolder& folder, const std::string& stem) const {
  Json named = json;
  named["buffers"][0].emplace("uri", folder.write(stem + ".bin", bin).filename().string());
  return folder.write(stem + ".gltf", named.dump());
}

std::size_t RawGltf::add_view(std::string_view bytes) {
  json["bufferViews"].push_back(
      {{"buffer", 0}, {"byteOffset", bin.size()}, {"byteLength", bytes.size()}});
  bin += bytes;
  bin.resize((bin.size() + 3) / 4 * 4);
  json["buffers"][0]["byteLength"] = bin.size();
  return json["bufferViews"].size() - 1;
}

std::string RawGltf::view(std::size_t index) const {
  const Json& view = json.at("bufferViews").at(index);
  const std::size_t offset = view.value("byteOffset", 0U);
  const std::size_t length = view.at("byteLength");
  require(offset % 4 == 0 && offset + length <= bin.size(), "misplaced view");
  return bin.substr(offset, length);
}

std::size_t RawGltf::size_of(const std::string& type, int component) {
  const std::map<std::string, std::size_t> widths{
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  return widths.at(type) * (component <= 5121 ? 1 : component <= 5123 ? 2 : 4);
}

std::string RawGltf::accessor_bytes(std::size_t index) const {
  const Json& accessor = json.at("accessors").at(index);
  const std::string bytes = view(accessor.at("bufferView"));
  const std::size_t offset = accessor.value("byteOffset", 0U);
  const std::size_t length = accessor.at("count").get<std::size_t>() *
                             size_of(accessor.at("type"), accessor.at("componentType"));
  require(length > 0 && offset + length <= bytes.size(), "misplaced accessor");
  return bytes.substr(offset, length);
}

RawGltf leaf_file() {
  RawGltf file;
  file.json.update(Json::parse(R"({
    "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": "leaf", "mesh": 0}],
    "meshes": [{"primitives": [{"material": 0, "indices": 4,
      "attributes": {"POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3}}]}],
    "materials": [{"name": "green", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 33071}],
    "images": [{"bufferView": 5, "mimeType": "image/png"}]})"));
  file.add<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3");
  file.add<float>({0, 0, 1, 0, 0, 1, 0, 0, 1}, "VEC3");
  file.add<float>({1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1}, "VEC4");
  file.add<float>({0, 0, 1, 0, 0, 1}, "VEC2");
  file.add<std::uint16_t>({0, 1, 2}, "SCALAR", 5123);
  file.add_view(kPicture);
  return file;
}

}  // namespace strew::test
