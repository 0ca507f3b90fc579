// Runs `view` on a thread of its own, and asks it what a page would, without a socket.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <thread>

#include "io/text/json.hpp"
#include "strew/commands.hpp"
#include "support/paths.hpp"

namespace strew::test {

/// All that a layout says of each instance, as text.
using Plants = std::set<std::string>;

class Served {
 public:
  Served(const std::filesystem::path& source, Json options);
  Served(Served&&) = delete;
  ~Served();

  /// `name` is relative to the page's folder. These have the page's own headers.
  [[nodiscard]] command::Request request(const std::string& method, const std::string& name) const;
  [[nodiscard]] command::Response send(const command::Request& request) const {
    return answer_(request);
  }
  [[nodiscard]] command::Response get(const std::string& name,
                                      std::map<std::string, std::string> query = {}) const;
  [[nodiscard]] command::Response try_post(const std::string& name, const std::string& body) const;
  /// Fails the test unless it succeeds.
  Json post(const std::string& name, const std::string& body = "{}") const;

  [[nodiscard]] Json manifest() const { return Json::parse(get("scene.json").body); }
  [[nodiscard]] Json state() const { return Json::parse(get("api/state").body); }
  /// Waits for the version after `earlier`.
  [[nodiscard]] Json state_after(const Json& earlier) const;
  /// Waits until the state is as wanted.
  Json await(const std::function<bool(const Json&)>& wanted) const;

 private:
  command::Answer answer_;
  std::string key_;
  std::atomic<bool> stopped_ = false;
  std::future<void> running_;
};

/// Holds every cell as a page does, and asks again only for those that the server calls stale.
class Tab {
 public:
  explicit Tab(const Served& served) : served_(served) { update(served.state()); }

  /// Returns how many cells came with a body.
  int catch_up() { return update(served_.state_after(state_)); }
  [[nodiscard]] Plants plants() const;
  [[nodiscard]] std::size_t cells() const { return cells_.size(); }
  [[nodiscard]] const Json& state() const { return state_; }

 private:
  int update(Json state);

  const Served& served_;
  Json state_;
  std::map<std::map<std::string, std::string>, std::pair<std::string, Plants>> cells_;
};

/// A hilly 256 m square with a pond, trees, rocks that avoid them, and run-time grass.
class Live : public testing::Test {
 protected:
  void SetUp() override;

  /// What the files give when they are loaded afresh.
  [[nodiscard]] Plants scattered() const;
  [[nodiscard]] std::string recipe() const { return read_text(folder / "wood.json"); }
  /// Saves the recipe with one piece of it replaced.
  void retype(const std::string& from, const std::string& to) const;
  [[nodiscard]] std::size_t log_lines() const;
  /// Every file's bytes, by its name.
  [[nodiscard]] std::map<std::string, std::string> files() const;
  /// Runs a command on the recipe, as another program would, and returns its report.
  Json run(const std::string& name, Json options) const;

  TempFolder folder;
};

}  // namespace strew::test
