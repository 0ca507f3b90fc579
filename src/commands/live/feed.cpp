#include "commands/live/feed.hpp"

#include <chrono>
#include <utility>

namespace strew::live {

void Feed::publish(std::shared_ptr<const Snapshot> world, Json status, Stale stale) {
  constexpr std::size_t kRemembered = 256;
  const std::lock_guard lock(mutex_);
  world_ = std::move(world);
  status_ = std::move(status);
  ++version_;
  stale_.push_back(std::move(stale));
  if (stale_.size() > kRemembered) {
    stale_.pop_front();
  }
  changed_.notify_all();
}

std::shared_ptr<const Snapshot> Feed::world() const {
  const std::lock_guard lock(mutex_);
  return world_;
}

std::uint64_t Feed::version() const {
  const std::lock_guard lock(mutex_);
  return version_;
}

Json Feed::stale_since(std::optional<std::uint64_t> seen) const {
  if (!seen || *seen > version_ || version_ - *seen > stale_.size()) {
    return nullptr;
  }
  Json list = Json::array();
  for (std::size_t i = stale_.size() - (version_ - *seen); i < stale_.size(); ++i) {
    const Stale& stale = stale_[i];
    if (!stale) {
      return nullptr;
    }
    for (const LayerChanges& layer : *stale) {
      list.push_back({{"layer", layer.layer}, {"region", command::Axes{}.json(layer.region)}});
    }
  }
  return list;
}

Json Feed::await(std::optional<std::uint64_t> seen) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(20), [&] { return closed_ || seen != version_; });
  Json json = status_;
  json.update({{"version", version_}, {"stale", stale_since(seen)}});
  return json;
}

void Feed::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

Json message_json(const Message& message) {
  return {{"place", message.place},
          {"problem", message.problem},
          {"fix", message.fix},
          {"text", message.text()}};
}

Json messages_json(const Warnings& warnings) {
  Json list = Json::array();
  for (const Message& warning : warnings) {
    list.push_back(message_json(warning));
  }
  return list;
}

}  // namespace strew::live
