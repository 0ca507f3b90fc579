#define XXH_STATIC_LINKING_ONLY  // Declares the hash's state, which then needs no allocation.
#include <xxhash.h>

#include <cstddef>
#include <deque>
#include <nlohmann/json.hpp>

#include "io/layout/info_json.hpp"
#include "io/layout/native.hpp"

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
  explicit NativeSink(const std::filesystem::path& path) : file_(path) {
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

}  // namespace strew
