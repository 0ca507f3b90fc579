#include "live/served.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "io/layout/formats.hpp"

namespace strew::test {
namespace {

Plants plants_of(const Layout& layout) {
  Plants plants;
  const Instances& all = layout.instances;
  for (const Cluster& cluster : all.clusters) {
    const LayerInfo& layer = layout.info.layers.at(cluster.layer);
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(all, cluster, i);
      plants.insert(fmt::format("{} {} {} {},{},{} {},{},{} {},{}", layer.name,
                                layer.assets.at(cluster.asset).name, all.ids[i], at.x, at.y, at.z,
                                all.rotations[i].x, all.rotations[i].y, all.rotations[i].z,
                                all.scales[i].x, all.scales[i].y));
    }
  }
  return plants;
}

bool is_stale(const Json& stale, const std::string& layer, const Region& cell) {
  return stale.is_null() || std::any_of(stale.begin(), stale.end(), [&](const Json& one) {
           const Json& at = one["region"];
           return one["layer"] == layer && at[0] < cell.x1 && at[2] > cell.x0 && at[1] < cell.z1 &&
                  at[3] > cell.z0;
         });
}

}  // namespace

Served::Served(const std::filesystem::path& source, Json options) {
  options["source"] = path_text(source);
  const auto ready = std::make_shared<std::promise<std::string>>();
  running_ = std::async(std::launch::async, [this, options, ready] {
    command::Host host{.print = [&](std::string_view text) { ready->set_value(std::string(text)); },
                       .tell = [](command::Severity, const Message&) {},
                       .json = true};
    host.idle = [this] {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      return !stopped_;
    };
    host.serve = [this](int /*port*/, command::Answer answer) {
      answer_ = std::move(answer);
      return command::Server{8000};
    };
    try {
      const command::Command view = command::find("view");
      command::set_options(view, options.dump());
      view.run(host);
    } catch (const Error&) {
      ready->set_exception(std::current_exception());
    }
  });
  const std::string url = Json::parse(ready->get_future().get())["url"];
  key_ = url.find("#key=") == std::string::npos ? "" : url.substr(url.find('=') + 1);
}

Served::~Served() {
  stopped_ = true;
  running_.wait();
}

command::Request Served::request(const std::string& method, const std::string& name) const {
  return {method,
          "/strew-view/" + name,
          {},
          {{"host", "127.0.0.1:8000"}, {"origin", "http://127.0.0.1:8000"}, {"strew-key", key_}}};
}

command::Response Served::get(const std::string& name,
                              std::map<std::string, std::string> query) const {
  command::Request asked = request("GET", name);
  asked.query = std::move(query);
  return send(asked);
}

command::Response Served::try_post(const std::string& name, const std::string& body) const {
  command::Request asked = request("POST", "api/" + name);
  asked.body = body;
  return send(asked);
}

Json Served::post(const std::string& name, const std::string& body) const {
  const command::Response response = try_post(name, body);
  EXPECT_EQ(response.status, 200) << name << " " << body << ": " << response.body;
  return Json::parse(response.body);
}

Json Served::state_after(const Json& earlier) const {
  return Json::parse(
      get("api/state", {{"run", earlier["run"]}, {"since", earlier["version"].dump()}}).body);
}

Json Served::await(const std::function<bool(const Json&)>& wanted) const {
  Json now = state();
  for (int tries = 0; tries < 5 && !wanted(now); ++tries) {
    now = state_after(now);
  }
  EXPECT_TRUE(wanted(now)) << now.dump();
  return now;
}

int Tab::update(Json state) {
  state_ = std::move(state);
  const Json manifest = served_.manifest();
  const Json& region = manifest["region"];
  auto held = std::exchange(cells_, {});
  int sent = 0;
  for (const Json& layer : manifest["layers"]) {
    const int size = layer["cell"];
    for (int z = 0; z * size < region[3]; ++z) {
      for (int x = 0; x * size < region[2]; ++x) {
        std::map<std::string, std::string> query{{"layer", layer["name"]},
                                                 {"size", std::to_string(size)},
                                                 {"x", std::to_string(x)},
                                                 {"z", std::to_string(z)}};
        auto& [tag, plants] = cells_[query] = held[query];
        const Region cell{1.0 * x * size, 1.0 * z * size, (x + 1.0) * size, (z + 1.0) * size};
        if (!tag.empty() && !is_stale(state_["stale"], layer["name"], cell)) {
          continue;
        }
        query["have"] = tag;
        const command::Response response = served_.get("api/cell", query);
        if (response.status != 204) {
          ++sent;
          tag = response.headers.at("Strew-Tag");
          plants = plants_of(decode_native_layout(bytes_of(response.body), "cell"));
        }
      }
    }
  }
  return sent;
}

Plants Tab::plants() const {
  Plants all;
  for (const auto& cell : cells_) {
    all.insert(cell.second.second.begin(), cell.second.second.end());
  }
  return all;
}

void Live::SetUp() {
  write_image(folder / "hills.png", {3, 3, 1, {0, 0.5F, 0, 0.25F, 1, 0.5F, 0, 0, 0.25F}},
              {SampleType::u16});
  write_image(folder / "mask.png", {2, 2, 1, {1, 1, 1, 1}});
  folder.write("wood.json", R"(// A wood.
{
  "terrain": { "heightmap": "hills.png", "size": [256, 256], "height_range": [0, 20] },
  "masks": { "all": { "image": "mask.png" } },
  "shapes": {
    "pond": { "circle": [60, 60], "radius": 20 }, // Deep.
    "lawn": { "box": [200, 200, 210, 210] }
  },
  "fields": { "east": "x / 256" },
  "layers": [
    { "name": "trees", "assets": ["builtin:pine", "builtin:broadleaf"], "spacing": 4,
      "density": 0.005, /* Thin. */ "mask": "all", "exclude": ["pond"] },
    { "name": "<b>röcks & stones", "assets": ["builtin:rock"], "density": 0.01, "avoid": { "trees": 3 } },
    { "name": "grass", "assets": ["builtin:grass"], "density": 1, "include": ["lawn"], "runtime": true }
  ]
}
)");
}

Plants Live::scattered() const {
  Warnings warnings;
  return plants_of(scatter(Scene(load_recipe(folder / "wood.json", {}, warnings))));
}

void Live::retype(const std::string& from, const std::string& to) const {
  std::string text = recipe();
  write_file(folder / "wood.json", bytes_of(text.replace(text.find(from), from.size(), to)));
}

std::size_t Live::log_lines() const {
  const std::string text = "\n" + files()["wood.edits.jsonl"];
  std::size_t lines = 0;
  for (std::size_t at = text.find("\n{"); at != std::string::npos; at = text.find("\n{", at + 1)) {
    ++lines;
  }
  return lines;
}

std::map<std::string, std::string> Live::files() const {
  std::map<std::string, std::string> all;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    all[path_text(entry.path().filename())] = read_text(entry.path());
  }
  return all;
}

Json Live::run(const std::string& name, Json options) const {
  options["recipe"] = path_text(folder / "wood.json");
  const command::Command found = command::find(name);
  command::set_options(found, options.dump());
  std::string report;
  found.run({.print = [&](std::string_view text) { report += text; },
             .tell = [](command::Severity, const Message&) {},
             .json = true});
  return Json::parse(report);
}

}  // namespace strew::test
