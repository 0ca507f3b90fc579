#include "io/gltf/file_writer.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "strew/scatter.hpp"

namespace strew::gltf {
namespace {

std::string view_json(std::size_t buffer, std::uint64_t offset, std::uint64_t size, Target target,
                      std::size_t stride) {
  return fmt::format(
      R"({{"buffer":{},"byteOffset":{},"byteLength":{}{}{}}})", buffer, offset, size,
      target == Target::other ? "" : fmt::format(R"(,"target":{})", static_cast<int>(target)),
      stride == 0 ? "" : fmt::format(R"(,"byteStride":{})", stride));
}

}  // namespace

FileWriter::FileWriter(const std::filesystem::path& path, SharedFiles* shared)
    : path_(path), shared_(shared), container_(path), roots_(path) {}

void FileWriter::reserve_json(double bytes) {
  container_.reserve_json(bytes > 0 ? static_cast<std::uint64_t>(std::min(bytes, 0x1p30)) : 0);
}

void FileWriter::check_room(std::uint64_t bytes) const {
  for (const auto& [name, items] : lists_) {
    bytes += items.text.size();
  }
  container_.check_room(bytes + roots_.size());
}

FileWriter::List& FileWriter::list(std::string_view array) {
  const auto found = lists_.find(array);
  return found != lists_.end() ? found->second
                               : lists_.emplace(array, List{Spool(path_)}).first->second;
}

std::size_t FileWriter::add(std::string_view array, std::string_view item) {
  List& items = list(array);
  items.text.append(items.count == 0 ? fmt::format(R"(,"{}":[)", array) : ",");
  items.text.append(item);
  return items.count++;
}

std::size_t FileWriter::add_once(std::string_view array, const std::string& item,
                                 const std::string& identity) {
  const auto [place, is_new] = list(array).known.try_emplace(identity.empty() ? item : identity);
  if (is_new) {
    place->second = add(array, item);
  }
  return place->second;
}

std::size_t FileWriter::add_root(std::string_view node) {
  const std::size_t index = add("nodes", node);
  roots_.append(fmt::format("{}{}", roots_.size() == 0 ? R"("nodes":[)" : ",", index));
  return index;
}

std::size_t FileWriter::add_view(Bytes bytes, Target target, std::size_t stride) {
  return add("bufferViews", view_json(0, container_.append(bytes), bytes.size(), target, stride));
}

std::size_t FileWriter::add_view_of(const std::string& buffer, std::uint64_t offset,
                                    std::uint64_t size, Target target, std::size_t stride) {
  return add_once("bufferViews",
                  view_json(container_.refer_to(buffer), offset, size, target, stride));
}

std::size_t FileWriter::add_view_once(Bytes bytes, Target target, std::size_t stride) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  const auto [place, is_new] = known_views_.try_emplace(
      {hash.low64, hash.high64, static_cast<std::uint64_t>(target), stride});
  if (is_new) {
    place->second = add_view(bytes, target, stride);
  }
  return place->second;
}

void FileWriter::declare_extension(const std::string& extension, bool required) {
  add_once("extensionsUsed", json_string(extension));
  if (required) {
    add_once("extensionsRequired", json_string(extension));
  }
}

void FileWriter::finish(std::string_view extras) {
  Spool head(path_);
  head.append(fmt::format(R"("asset":{{"version":"2.0","generator":"Strew {}"}},)", version()));
  if (!extras.empty()) {
    head.append(fmt::format(R"("extras":{},)", extras));
  }
  head.append(R"("scene":0,"scenes":[{)");
  roots_.append(roots_.size() == 0 ? "}]" : "]}]");
  Container::Members members{&head, &roots_};
  for (auto& [name, items] : lists_) {
    items.text.append("]");
    members.push_back(&items.text);
  }
  container_.finish(members);
}

}  // namespace strew::gltf
