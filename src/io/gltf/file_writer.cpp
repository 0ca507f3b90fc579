#include "io/gltf/writing.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "io/file/files.hpp"
#include "strew/error.hpp"
#include "strew/scatter.hpp"

namespace strew::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's numbers are copied as they are");

constexpr std::uint64_t kLargestGlb = 0xFFFFFFFF;
constexpr std::uint64_t kJsonStart = 20;  // After the file's header and the chunk's.
constexpr std::uint64_t kChunkHeader = 8;
constexpr std::uint64_t kPiece = 1U << 20U;
constexpr std::array<std::uint8_t, 4> kZeros{};

void write_spaces(OutputFile& file, std::uint64_t from, std::uint64_t to) {
  const std::string spaces(std::min(kPiece / 16, to - from), ' ');
  for (; from < to; from += spaces.size()) {
    file.write_at(from, bytes_of(std::string_view(spaces).substr(0, to - from)));
  }
}

std::string words_of(std::initializer_list<std::uint64_t> values) {
  const std::vector<std::uint32_t> words(values.begin(), values.end());
  return std::string(text_of(bytes_of(std::span(words))));
}

void write_words(OutputFile& file, std::uint64_t offset,
                 std::initializer_list<std::uint64_t> values) {
  file.write_at(offset, bytes_of(words_of(values)));
}

// A file name as a relative URI (RFC 3986). tinygltf has a decoder, but no encoder.
std::string encode_uri(const fs::path& file) {
  std::string uri;
  for (const unsigned char c : path_text(file.filename())) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       c == '-' || c == '.' || c == '_' || c == '~';
    uri += plain ? fmt::format("{:c}", c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

fs::path bin_of(fs::path path) { return path.replace_extension(".bin"); }

fs::path unused_name(const fs::path& bin, std::string_view ending) {
  for (int number = 1;; ++number) {
    fs::path name = bin;
    name.replace_extension(resolve_path({}, fmt::format(".{}.{}", number, ending)));
    if (!is_taken(name)) {
      return name;
    }
  }
}

// Views of equal bytes are one view only if this is equal too.
std::string use_of(Target target, std::size_t stride, const Packing& packing) {
  return fmt::format("{} {} {} {}", static_cast<int>(target), stride, packing.count,
                     packing.filter == nullptr ? "" : packing.filter);
}

// Removes a file on leaving a scope, unless its name has been cleared.
struct Leftover {
  fs::path path;
  ~Leftover() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }
};

}  // namespace

std::string_view type_name(int components) {
  constexpr std::array<std::string_view, 5> kVectors{"", "SCALAR", "VEC2", "VEC3", "VEC4"};
  const std::string_view matrix = components == 9 ? "MAT3" : components == 16 ? "MAT4" : "";
  return components >= 0 && components <= 4 ? kVectors[components] : matrix;
}

std::string accessor_members(const Format& format, std::size_t count) {
  return fmt::format(R"("componentType":{},"type":"{}","count":{}{})",
                     static_cast<int>(format.component), type_name(format.components), count,
                     format.normalized ? R"(,"normalized":true)" : "");
}

std::string extent_members(Bytes elements) {
  // As doubles, so that a reader that keeps doubles finds the stored values exactly.
  constexpr double kLargest = std::numeric_limits<float>::max();
  std::array<double, 3> low{kLargest, kLargest, kLargest};
  std::array<double, 3> high{-kLargest, -kLargest, -kLargest};
  std::array<float, 3> element{};
  for (std::size_t offset = 0; offset < elements.size(); offset += sizeof(element)) {
    std::memcpy(element.data(), &elements[offset], sizeof(element));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], std::min<double>(element[axis], kLargest));
      high[axis] = std::max(high[axis], std::max<double>(element[axis], -kLargest));
    }
  }
  return fmt::format(R"(,"min":[{},{},{}],"max":[{},{},{}])", low[0], low[1], low[2], high[0],
                     high[1], high[2]);
}

std::string view_json(std::size_t buffer, std::uint64_t offset, std::uint64_t size, Target target,
                      std::size_t stride) {
  return fmt::format(
      R"({{"buffer":{},"byteOffset":{},"byteLength":{}{}{}}})", buffer, offset, size,
      target == Target::other ? "" : fmt::format(R"(,"target":{})", static_cast<int>(target)),
      stride == 0 ? "" : fmt::format(R"(,"byteStride":{})", stride));
}

std::string verbatim(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Container::Container(const fs::path& path, std::string* memory)
    : path_(path), binary_(extension_of(path) == ".glb"), data_path_(path), memory_(memory) {
  if (!binary_ && extension_of(path) != ".gltf") {
    throw Error(ErrorKind::usage, path_text(path), "this is not the name of a glTF file",
                "end it with .glb or .gltf");
  }
  if (!binary_) {
    // Either name may be unusable, which is better heard now than after the work.
    const OutputFile json_trial(path);
    const OutputFile bin_trial(bin_of(path));
    data_path_ = is_taken(bin_of(path)) ? unused_name(bin_of(path), "new.bin") : bin_of(path);
  }
  data_ = std::make_unique<OutputFile>(data_path_, memory);
  reserve_json(0);
}

void Container::reserve_json(std::uint64_t bytes) {
  json_room_ = padded(std::min(bytes, kLargestGlb));
  start_ = binary_ ? kJsonStart + json_room_ + kChunkHeader : 0;
}

std::size_t Container::refer_to(const std::string& buffer) {
  auto found = std::find(other_buffers_.begin(), other_buffers_.end(), buffer);
  if (found == other_buffers_.end()) {
    found = other_buffers_.insert(found, buffer);
  }
  return 1 + static_cast<std::size_t>(found - other_buffers_.begin());
}

std::pair<std::size_t, std::uint64_t> Container::reserve_unpacked(std::uint64_t bytes) {
  return {refer_to(""), std::exchange(unpacked_size_, unpacked_size_ + padded(bytes))};
}

void Container::check_room(std::uint64_t bytes) const {
  if (binary_ && kJsonStart + kChunkHeader + size_ + bytes > kLargestGlb) {
    throw Error(ErrorKind::output, path_text(path_),
                "it would pass 4 GiB, the most that a GLB holds",
                "write a .gltf or a .strew file, which have no limit, or a part with --region");
  }
}

std::uint64_t Container::append(Bytes bytes) {
  // The system takes whole, aligned blocks in about half the time.
  constexpr std::uint64_t kBlock = kPiece / 4;
  check_room(padded(bytes.size()));
  const std::uint64_t offset = size_;
  const std::size_t padding = padded(bytes.size()) - bytes.size();
  const bool small =
      memory_ != nullptr || (binary_ && json_room_ <= kPiece / 2 && held_.size() == size_ &&
                             size_ + bytes.size() <= 4 * kPiece);
  held_.reserve(4 * kPiece);  // Pages that are never touched cost nothing, unlike growing.
  if (const std::size_t rest = kBlock - (start_ + size_) % kBlock; !small && bytes.size() >= rest) {
    hold(bytes.first(rest));
    write_held();
    const Bytes blocks = bytes.subspan(rest, (bytes.size() - rest) / kBlock * kBlock);
    data_->write_at(start_ + size_, blocks);
    size_ += blocks.size();
    bytes = bytes.subspan(rest + blocks.size());
  }
  hold(bytes);
  hold(std::span(kZeros).first(padding));
  return offset;
}

void Container::hold(Bytes bytes) {
  held_ += text_of(bytes);
  size_ += bytes.size();
}

void Container::write_held() {
  data_->write_at(start_ + size_ - held_.size(), bytes_of(held_));
  held_.clear();
}

std::string Container::json_end(std::uint64_t buffer_size, const std::string& uri) const {
  if (buffer_size == 0) {
    return "}";
  }
  std::string others;
  for (const std::string& buffer : other_buffers_) {
    others += buffer.empty()
                  ? fmt::format(R"(,{{"byteLength":{},"extensions":{{"{}":{{"fallback":true}}}}}})",
                                unpacked_size_, kMeshopt)
                  : "," + buffer;
  }
  return fmt::format(R"(,"buffers":[{{"byteLength":{}{}{}}}{}]}})", buffer_size,
                     uri.empty() ? "" : R"(,"uri":")" + uri + '"',
                     buffer_members_.empty() ? "" : "," + buffer_members_, others);
}

std::uint64_t Container::json_size(const Members& members, std::uint64_t buffer_size) const {
  std::uint64_t size = 1 + json_end(buffer_size, "").size();
  for (const Spool* text : members) {
    size += text->size();
  }
  return padded(size);
}

// Returns where the text ends.
std::uint64_t Container::write_json(OutputFile& file, std::uint64_t offset, const Members& members,
                                    const std::string& uri) const {
  file.write_at(offset++, bytes_of("{"));
  for (const Spool* text : members) {
    text->copy_to(file, offset);
    offset += text->size();
  }
  const std::string end = json_end(size_, uri);
  file.write_at(offset, bytes_of(end));
  return offset + end.size();
}

void Container::finish(const Members& members) {
  // The other buffers are numbered from 1, and a buffer cannot be empty.
  if (size_ == 0 && !other_buffers_.empty()) {
    append(kZeros);
  }
  if (binary_) {
    finish_glb(members);
  } else {
    finish_pair(members);
  }
}

// In one write, which costs the system half as much as many at odd offsets.
void Container::finish_held_glb(const Members& members) {
  std::string head(kJsonStart, '\0');
  head += '{';
  for (const Spool* text : members) {
    head += text->tail();
  }
  head += json_end(size_, "");
  head.resize(kJsonStart + json_room_, ' ');
  if (size_ > 0) {
    head += words_of({size_, kBinaryChunk});
  }
  head.replace(0, kJsonStart,
               words_of({kGlbMagic, 2, head.size() + size_, json_room_, kJsonChunk}));
  data_->write_at(0, bytes_of(held_.insert(0, head)));
  data_->commit();
}

void Container::finish_glb(const Members& members) {
  const std::uint64_t needed = json_size(members, size_);
  check_room(needed);
  if (held_.size() == size_) {
    reserve_json(needed);
    const auto in_memory = [](const Spool* text) { return text->tail().size() == text->size(); };
    if (std::all_of(members.begin(), members.end(), in_memory)) {
      finish_held_glb(members);
      return;
    }
  }
  write_held();
  // Unused room is filled with spaces where that wastes little and saves copying much.
  const bool worth_keeping = unpacked_size_ == 0 && json_room_ > needed && size_ > 16 * kPiece &&
                             json_room_ - needed < size_ / 8 && start_ + size_ <= kLargestGlb;
  if (json_room_ != needed && !worth_keeping) {
    const std::uint64_t old_start = start_;
    reserve_json(needed);
    auto moved = std::make_unique<OutputFile>(path_);
    copy_range(*data_, old_start, size_, *moved, start_);
    data_ = std::move(moved);
  }
  const std::uint64_t json_end = kJsonStart + json_room_;
  write_words(*data_, 0,
              {kGlbMagic, 2, size_ == 0 ? json_end : start_ + size_, json_room_, kJsonChunk});
  write_spaces(*data_, write_json(*data_, kJsonStart, members, ""), json_end);
  if (size_ > 0) {
    write_words(*data_, json_end, {size_, kBinaryChunk});
  }
  data_->commit();
}

// Two files cannot be replaced in one step. So the new buffer first takes a spare name, and the
// .gltf points there while the old buffer is replaced: at every moment it names a buffer of its
// own.
void Container::finish_pair(const Members& members) {
  write_held();
  const fs::path bin = bin_of(path_);
  OutputFile json(path_);
  write_json(json, 0, members, encode_uri(bin));
  if (size_ == 0) {
    json.commit();
    return;
  }
  if (data_path_ == bin) {
    data_->commit();
    json.commit();
    return;
  }
  OutputFile interim(path_);
  write_json(interim, 0, members, encode_uri(data_path_));
  data_->commit();
  Leftover spare{data_path_};
  const Leftover twin{unused_name(bin, "part")};
  try {
    std::error_code no_links;
    fs::create_hard_link(data_path_, twin.path, no_links);
    if (no_links) {
      fs::copy_file(data_path_, twin.path);
    }
    interim.commit();
    spare.path.clear();
    replace_file(twin.path, bin);
  } catch (const fs::filesystem_error& failure) {
    throw Error(ErrorKind::output, path_text(bin), "cannot write it: " + failure.code().message(),
                "check the folder's permissions and free space");
  }
  json.commit();
  spare.path = data_path_;
}

FileWriter::FileWriter(const std::filesystem::path& path, SharedFiles* shared, std::string* memory)
    : path_(path), shared_(shared), container_(path, memory), roots_(path) {
  refuse_foreign_buffer(path);
}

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

std::size_t FileWriter::add_view_at(std::size_t buffer, std::uint64_t offset, std::uint64_t size,
                                    Target target, std::size_t stride, const Packing& packing) {
  if (packing.mode == nullptr) {
    return add("bufferViews", view_json(buffer, offset, size, target, stride));
  }
  declare_extension(kMeshopt, true);
  const std::uint64_t whole = packing.count * packing.stride;
  const auto [unpacked, start] = container_.reserve_unpacked(whole);
  std::string json = view_json(unpacked, start, whole, target, stride);
  json.pop_back();
  json += fmt::format(
      R"(,"extensions":{{"{}":{{"buffer":{},"byteOffset":{},"byteLength":{},"byteStride":{},"count":{},"mode":"{}"{}}}}}}})",
      kMeshopt, buffer, offset, size, packing.stride, packing.count, packing.mode,
      packing.filter == nullptr ? "" : fmt::format(R"(,"filter":"{}")", packing.filter));
  return add("bufferViews", json);
}

std::size_t FileWriter::add_view(Bytes bytes, Target target, std::size_t stride,
                                 const Packing& packing) {
  return add_view_at(0, container_.append(bytes), bytes.size(), target, stride, packing);
}

std::size_t FileWriter::add_view_of(const std::string& buffer, std::uint64_t offset,
                                    std::uint64_t size, Target target, std::size_t stride,
                                    const Packing& packing) {
  const std::size_t index = container_.refer_to(buffer);
  const auto [place, is_new] = known_views_.try_emplace(
      fmt::format("{} {} {} {}", index, offset, size, use_of(target, stride, packing)));
  if (is_new) {
    place->second = add_view_at(index, offset, size, target, stride, packing);
  }
  return place->second;
}

std::size_t FileWriter::add_view_once(Bytes bytes, Target target, std::size_t stride,
                                      const Packing& packing) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  const auto [place, is_new] = known_views_.try_emplace(
      fmt::format("{}:{} {}", hash.low64, hash.high64, use_of(target, stride, packing)));
  if (is_new) {
    place->second = add_view(bytes, target, stride, packing);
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
