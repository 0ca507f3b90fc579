#define XXH_STATIC_LINKING_ONLY  // Declares the hash's state, which then needs no allocation.

#include <fmt/format.h>
#include <xxhash.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <deque>
#include <limits>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "io/layout/formats.hpp"
#include "io/layout/parts.hpp"
#include "math/vector.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {

struct NativeChecksum::State {
  XXH64_state_t hash;
};

NativeChecksum::NativeChecksum() : state_(std::make_shared<State>()) {
  XXH64_reset(&state_->hash, 0);
}

void NativeChecksum::add(Bytes bytes) { XXH64_update(&state_->hash, bytes.data(), bytes.size()); }

std::uint64_t NativeChecksum::finish(const NativeHeader& header) {
  XXH64_update(&state_->hash, &header, offsetof(NativeHeader, checksum));
  return XXH64_digest(&state_->hash);
}

namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 19U;

class NativeSink : public Sink {
 public:
  explicit NativeSink(const std::filesystem::path& path, std::string* memory = nullptr)
      : file_(path, memory) {
    buffer_.reserve(kBufferBytes);
  }

  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
    info_ = info;
    const std::string json = json_text(layout_info_json(info));
    header_.info_size = json.size();
    put(bytes_of(json));
    pad();
  }

  void write(const Instances& batch) override {
    for (const Cluster& cluster : batch.clusters) {
      table_.push_back(
          {offset(), cluster.count, cluster.layer, cluster.asset, cluster.origin, cluster.bounds});
      for_each_native_column(batch, info_, [&](const auto& column, std::size_t width) {
        put(bytes_of(std::span(column).subspan(cluster.first * width, cluster.count * width)));
      });
      pad();
      header_.instances += cluster.count;
    }
  }

  void finish() override {
    header_.table_offset = offset();
    header_.clusters = table_.size();
    for (const NativeCluster& cluster : table_) {
      put(bytes_of(std::span(&cluster, 1)));
    }
    flush();
    header_.file_size = offset();
    header_.checksum = checksum_.finish(header_);
    file_.write_at(0, bytes_of(std::span(&header_, 1)));
    file_.commit();
  }

 private:
  [[nodiscard]] std::uint64_t offset() const { return flushed_ + buffer_.size(); }

  void put(Bytes bytes) {
    while (!bytes.empty()) {
      const Bytes piece = bytes.first(std::min(bytes.size(), kBufferBytes - buffer_.size()));
      buffer_.insert(buffer_.end(), piece.begin(), piece.end());
      bytes = bytes.subspan(piece.size());
      if (buffer_.size() == kBufferBytes) {
        flush();
      }
    }
  }

  void pad() {
    constexpr std::array<std::uint8_t, kNativeAlignment> kZeros{};
    put(Bytes(kZeros).first(native_padding(offset())));
  }

  void flush() {
    checksum_.add(buffer_);
    file_.write_at(flushed_, buffer_);
    flushed_ += buffer_.size();
    buffer_.clear();
  }

  OutputFile file_;
  LayoutInfo info_;
  NativeHeader header_;
  NativeChecksum checksum_;
  std::deque<NativeCluster> table_;
  std::vector<std::uint8_t> buffer_;
  std::uint64_t flushed_ = sizeof(NativeHeader);
};

}  // namespace

std::unique_ptr<Sink> open_native_layout(const std::filesystem::path& path) {
  return std::make_unique<NativeSink>(path);
}

std::string encode_native_layout(const Layout& layout) {
  std::string bytes;
  NativeSink sink({}, &bytes);
  replay(layout, sink);
  return bytes;
}

namespace {

bool is_finite(float value) { return std::isfinite(value); }
bool is_finite(const Vec3& v) { return is_finite(v.x) && is_finite(v.y) && is_finite(v.z); }
bool is_finite(const Quat& q) { return is_finite(Vec3{q.x, q.y, q.z}) && is_finite(q.w); }
bool is_finite(std::uint64_t /*id*/) { return true; }

// The checksum catches accidents. The other checks keep a file from another writer from leading
// us, or those who trust the layout, out of bounds.
class NativeReader {
 public:
  NativeReader(Bytes bytes, std::string file) : bytes_(bytes), file_(std::move(file)) {
    read_header();
    info_ = read_layout_info(
        parse_json(text_of(bytes_.subspan(sizeof header_, header_.info_size)), {file_}));
    next_block_ = sizeof header_ + header_.info_size;
    next_block_ += native_padding(next_block_);
    measure_instance();
    for (std::uint64_t i = 0; i < header_.clusters; ++i) {
      check_cluster(cluster_at(i));
    }
    require(instances_seen_ == header_.instances && next_block_ == header_.table_offset,
            "its clusters do not cover its instances");
  }

  [[nodiscard]] const LayoutInfo& info() const { return info_; }
  [[nodiscard]] std::size_t clusters() const { return header_.clusters; }

  // The clusters from `first` up to `end`.
  [[nodiscard]] Instances read(std::size_t first, std::size_t end) const {
    Instances instances;
    std::size_t count = 0;
    for (std::size_t i = first; i < end; ++i) {
      const NativeCluster cluster = cluster_at(i);
      instances.clusters.push_back(
          {cluster.layer, cluster.asset, count, cluster.count, cluster.origin, cluster.bounds});
      count += cluster.count;
    }
    instances.attributes.resize(info_.attributes.size());
    for_each_native_column(instances, info_,
                           [&](auto& column, std::size_t width) { column.resize(count * width); });
    for (std::size_t i = first; i < end; ++i) {
      const Cluster& cluster = instances.clusters[i - first];
      std::uint64_t offset = cluster_at(i).offset;
      for_each_native_column(instances, info_, [&](auto& column, std::size_t width) {
        const std::size_t size = cluster.count * width * sizeof(column[0]);
        std::memcpy(&column[cluster.first * width], bytes_.data() + offset, size);
        offset += size;
      });
    }
    for_each_native_column(instances, info_, [&](const auto& column, std::size_t) {
      require(std::all_of(column.begin(), column.end(), [](auto& v) { return is_finite(v); }),
              "an instance has a number that is not finite");
    });
    return instances;
  }

 private:
  void require(bool sound, std::string_view fault) const {
    if (!sound) {
      throw Error(ErrorKind::input, file_, fmt::format("the file is damaged: {}", fault),
                  "copy it again in binary mode, or scatter it again");
    }
  }

  template <class Record>
  [[nodiscard]] Record record_at(std::uint64_t offset) const {
    Record record;
    std::memcpy(&record, bytes_.data() + offset, sizeof record);
    return record;
  }

  void read_header() {
    if (!text_of(bytes_).starts_with("STREW")) {
      throw Error(ErrorKind::input, file_, "it is not a .strew layout",
                  "check that it is the right file, and not a Git LFS pointer");
    }
    require(bytes_.size() >= sizeof header_, "it ends inside its header");
    header_ = record_at<NativeHeader>(0);
    require(header_.magic == kNativeMagic, "its line ends have been converted");
    if (header_.version > kNativeVersion) {
      throw Error(ErrorKind::input, file_,
                  newer_version_problem("layout", header_.version, kNativeVersion),
                  kNewerVersionFix);
    }
    require(header_.file_size == bytes_.size(),
            fmt::format("it has {} bytes and should have {}", bytes_.size(), header_.file_size));
    NativeChecksum checksum;
    checksum.add(bytes_.subspan(sizeof header_));
    require(checksum.finish(header_) == header_.checksum, "its checksum does not match");

    const std::uint64_t table = header_.table_offset;
    require(header_.version > 0 && table >= sizeof header_ && table <= bytes_.size() &&
                table % kNativeAlignment == 0 && header_.info_size <= table - sizeof header_ &&
                (bytes_.size() - table) % sizeof(NativeCluster) == 0 &&
                (bytes_.size() - table) / sizeof(NativeCluster) == header_.clusters,
            "its header does not fit its size");
  }

  [[nodiscard]] NativeCluster cluster_at(std::uint64_t index) const {
    return record_at<NativeCluster>(header_.table_offset + index * sizeof(NativeCluster));
  }

  void measure_instance() {
    Instances none;
    none.attributes.resize(info_.attributes.size());
    for_each_native_column(none, info_, [&](auto& column, std::size_t width) {
      instance_bytes_ += sizeof(column[0]) * width;
    });
    require(header_.instances <= (header_.table_offset - next_block_) / instance_bytes_,
            "it counts more instances than it holds");
  }

  void check_cluster(const NativeCluster& cluster) {
    const std::vector<LayerInfo>& layers = info_.layers;
    require(cluster.layer < layers.size() && cluster.asset < layers[cluster.layer].assets.size(),
            "a cluster names a layer or an asset that it lacks");
    require(cluster.offset == next_block_ && cluster.count > 0 &&
                cluster.count <= header_.instances - instances_seen_ &&
                cluster.count * instance_bytes_ <= header_.table_offset - next_block_,
            "a cluster is out of place");
    require(std::isfinite(cluster.origin.x + cluster.origin.y + cluster.origin.z) &&
                is_finite(cluster.bounds.min) && is_finite(cluster.bounds.max),
            "a cluster has a number that is not finite");
    next_block_ += cluster.count * instance_bytes_;
    next_block_ += native_padding(next_block_);
    instances_seen_ += cluster.count;
  }

  Bytes bytes_;
  std::string file_;
  NativeHeader header_;
  LayoutInfo info_;
  std::uint64_t instance_bytes_ = 0;
  std::uint64_t next_block_ = 0;
  std::size_t instances_seen_ = 0;
};

}  // namespace

Layout decode_native_layout(Bytes bytes, const std::string& file) {
  const NativeReader reader(bytes, file);
  return {reader.info(), reader.read(0, reader.clusters())};
}

LayoutParts open_native_parts(const FileBytes& file, const std::string& name) {
  const NativeReader reader(file.bytes, name);
  LayoutParts parts{reader.info()};
  parts.read = [reader, file](std::size_t part) { return reader.read(part, part + 1); };
  for (std::size_t i = 0; i < reader.clusters(); ++i) {
    check_cancelled();
    const Instances part = parts.read(i);
    parts.add(part.clusters[0], part.positions);
  }
  return parts;
}

void LayoutParts::replay(Sink& sink) const {
  Estimate estimate{.clusters = static_cast<double>(parts.size())};
  for (const Part& part : parts) {
    estimate.instances += static_cast<double>(part.count);
  }
  sink.begin(info, estimate);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    check_cancelled();
    sink.write(read(part));
  }
  sink.finish();
}

void LayoutParts::add(const Cluster& cluster, std::span<const Vec3> positions) {
  Bounds origins{positions[0], positions[0]};
  for (const Vec3& position : positions) {
    origins = hull(origins, position);
  }
  const Point low = cluster.origin + to_point(origins.min);
  const Point high = cluster.origin + to_point(origins.max);
  // With some to spare, for rounding.
  parts.push_back({Box::of({low.x, low.z, high.x, high.z}).grown(2), positions.size()});
  const Vec3 before = origins.min - cluster.bounds.min;
  const Vec3 after = cluster.bounds.max - origins.max;
  overhang = std::max<double>(overhang, std::max({before.x, before.z, after.x, after.z}));
}

namespace {

Json collider_json(const Collider& collider) {
  const auto point_json = [](const Vec3& at) {
    return Json{json_float(at.x), json_float(at.y), json_float(at.z)};
  };
  if (collider.shape != CollisionShape::hull) {
    return {{"shape", collider.shape == CollisionShape::capsule ? "capsule" : "cylinder"},
            {"from", point_json(collider.from)},
            {"to", point_json(collider.to)},
            {"radius", json_float(collider.radius)}};
  }
  Json json{{"shape", "hull"}, {"points", Json::array()}, {"triangles", collider.triangles}};
  for (const Vec3& point : collider.points) {
    json["points"].push_back(point_json(point));
  }
  return json;
}

Json asset_json(const AssetInfo& asset) {
  const auto& [min, max] = asset.bounds;
  Json json{{"name", asset.name},
            {"mesh", asset.mesh},
            {"bounds", {min.x, min.y, min.z, max.x, max.y, max.z}},
            {"footprint", asset.footprint}};
  if (asset.cull) {
    json["cull"] = {asset.cull->min, asset.cull->max};
  }
  for (const LodInfo& lod : asset.lods) {
    json["lods"].push_back({{"mesh", lod.mesh}, {"distance", lod.distance}});
    if (lod.impostor) {
      json["lods"].back()["impostor"] = true;
    }
  }
  if (asset.lightmap_resolution > 0) {
    json["lightmap_resolution"] = asset.lightmap_resolution;
  }
  auto write = [&](std::string_view name, const std::string& path, const Key& /*key*/) {
    if (!path.empty()) {
      json["engine"][std::string(name)] = path;
    }
  };
  describe(write, asset.engine);
  if (asset.collision) {
    json["collision"] = true;
  }
  for (const Collider& collider : asset.colliders) {
    json["colliders"].push_back(collider_json(collider));
  }
  if (!asset.shadows) {
    json["shadows"] = false;
  }
  return json;
}

Json layer_json(const LayerInfo& layer) {
  Json json{{"name", layer.name}, {"fingerprint", std::to_string(layer.fingerprint)}};
  if (layer.runtime) {
    json["runtime"] = true;
  }
  if (layer.gameplay) {
    json["gameplay"] = true;
  }
  json["assets"] = Json::array();
  for (const AssetInfo& asset : layer.assets) {
    json["assets"].push_back(asset_json(asset));
  }
  json["attributes"] = layer.attributes;
  return json;
}

float as_float(const JsonValue& json, double number) {
  if (std::abs(number) > std::numeric_limits<float>::max()) {
    json.refuse("numbers that a float can hold");
  }
  return static_cast<float>(number);
}

bool flag(const JsonValue& json, std::string_view key, bool fallback) {
  const auto given = json.find(key);
  return given ? given->boolean() : fallback;
}

Collider read_collider(const JsonValue& json) {
  const auto read_point = [](const JsonValue& point) {
    const std::vector<double> at = point.numbers(3, 3);
    return Vec3{as_float(point, at[0]), as_float(point, at[1]), as_float(point, at[2])};
  };
  constexpr std::array kShapes{CollisionShape::capsule, CollisionShape::cylinder,
                               CollisionShape::hull};
  Collider collider{kShapes.at(json.at("shape").choice({"capsule", "cylinder", "hull"}))};
  if (collider.shape != CollisionShape::hull) {
    const JsonValue radius = json.at("radius");
    collider.from = read_point(json.at("from"));
    collider.to = read_point(json.at("to"));
    collider.radius = as_float(radius, radius.number());
    if (collider.radius <= 0) {
      radius.refuse("a length above 0");
    }
    return collider;
  }
  for (const JsonValue& point : json.at("points").items()) {
    collider.points.push_back(read_point(point));
  }
  const JsonValue triangles = json.at("triangles");
  for (const JsonValue& corner : triangles.items()) {
    if (corner.whole() >= collider.points.size()) {
      corner.refuse("the index of a point");
    }
    collider.triangles.push_back(static_cast<std::uint32_t>(corner.whole()));
  }
  if (collider.triangles.empty() || collider.triangles.size() % 3 != 0) {
    triangles.refuse("three indices for each triangle");
  }
  return collider;
}

AssetInfo read_asset(const JsonValue& json) {
  AssetInfo asset{.name = json.at("name").text(), .mesh = json.at("mesh").text()};
  const JsonValue bounds = json.at("bounds");
  const auto corner = [&, numbers = bounds.numbers(6, 6)](std::size_t first) {
    return Vec3{as_float(bounds, numbers[first]), as_float(bounds, numbers[first + 1]),
                as_float(bounds, numbers[first + 2])};
  };
  asset.bounds = {corner(0), corner(3)};
  asset.footprint = json.at("footprint").number();
  if (const auto cull = json.find("cull")) {
    const std::vector<double> distances = cull->numbers(2, 2);
    asset.cull = {distances[0], distances[1]};
  }
  if (const auto lods = json.find("lods")) {
    for (const JsonValue& lod : lods->items()) {
      const std::optional<JsonValue> impostor = lod.find("impostor");
      asset.lods.push_back({.mesh = lod.at("mesh").text(),
                            .distance = lod.at("distance").number(),
                            .impostor = impostor && impostor->boolean()});
    }
  }
  if (const auto resolution = json.find("lightmap_resolution")) {
    if (!kTexelLimits.allow(static_cast<double>(resolution->whole()))) {
      resolution->refuse("a number of texels " + kTexelLimits.text());
    }
    asset.lightmap_resolution = static_cast<int>(resolution->whole());
  }
  if (const auto engine = json.find("engine")) {
    auto read = [&](std::string_view name, std::string& path, const Key& /*key*/) {
      const auto given = engine->find(name);
      path = given ? given->text() : "";
    };
    describe(read, asset.engine);
  }
  asset.collision = flag(json, "collision", false);
  if (const auto colliders = json.find("colliders")) {
    for (const JsonValue& collider : colliders->items()) {
      asset.colliders.push_back(read_collider(collider));
    }
  }
  asset.shadows = flag(json, "shadows", true);
  return asset;
}

LayerInfo read_layer(const JsonValue& json, std::size_t attribute_count) {
  LayerInfo layer{.name = composed(json.at("name").text()),
                  .fingerprint = json.at("fingerprint").whole()};
  layer.runtime = flag(json, "runtime", false);
  layer.gameplay = flag(json, "gameplay", false);
  for (const JsonValue& asset : json.at("assets").items()) {
    layer.assets.push_back(read_asset(asset));
  }
  for (const JsonValue& attribute : json.at("attributes").items()) {
    if (attribute.whole() >= attribute_count) {
      attribute.refuse("the index of an attribute");
    }
    layer.attributes.push_back(static_cast<std::uint32_t>(attribute.whole()));
  }
  return layer;
}

AttributeInfo read_attribute(const JsonValue& json) {
  const JsonValue components = json.at("components");
  if (components.integer() < 1 || components.integer() > 4) {
    components.refuse("1 to 4");
  }
  const JsonValue fallback = json.at("fallback");
  return {json.at("name").text(), static_cast<int>(components.integer()),
          as_float(fallback, fallback.number())};
}

}  // namespace

Json layout_info_json(const LayoutInfo& info) {
  const Region& region = info.region;
  Json json{{"layers", Json::array()},
            {"attributes", Json::array()},
            {"region", {region.x0, region.z0, region.x1, region.z1}}};
  for (const LayerInfo& layer : info.layers) {
    json["layers"].push_back(layer_json(layer));
  }
  for (const AttributeInfo& attribute : info.attributes) {
    json["attributes"].push_back({{"name", attribute.name},
                                  {"components", attribute.components},
                                  {"fallback", attribute.fallback}});
  }
  if (const auto& earth = info.georeference) {
    json["georeference"] = {{"crs", earth->crs},
                            {"east", earth->east},
                            {"north", earth->north},
                            {"east_step", earth->east_step},
                            {"north_step", earth->north_step}};
    if (earth->east_per_row != 0 || earth->north_per_column != 0) {
      json["georeference"]["east_per_row"] = earth->east_per_row;
      json["georeference"]["north_per_column"] = earth->north_per_column;
    }
  }
  return json;
}

LayoutInfo read_layout_info(const JsonValue& json) {
  LayoutInfo info;
  for (const JsonValue& attribute : json.at("attributes").items()) {
    info.attributes.push_back(read_attribute(attribute));
  }
  for (const JsonValue& layer : json.at("layers").items()) {
    info.layers.push_back(read_layer(layer, info.attributes.size()));
  }
  const std::vector<double> region = json.at("region").numbers(4, 4);
  info.region = {region[0], region[1], region[2], region[3]};
  if (const auto earth = json.find("georeference")) {
    info.georeference = {earth->at("crs").text(), earth->at("east").number(),
                         earth->at("north").number(), earth->at("east_step").number(),
                         earth->at("north_step").number()};
    if (earth->find("east_per_row")) {
      info.georeference->east_per_row = earth->at("east_per_row").number();
      info.georeference->north_per_column = earth->at("north_per_column").number();
    }
  }
  return info;
}

}  // namespace strew
