// No late change loses an artist's work. Random edits are interleaved with renames, reseeds, new
// spacings, resculpts, removals and merges, on a recipe and a log that are files. Each edit has a
// plot of its own and leaves a promise, which plain geometry checks after every step.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "edit/editing.hpp"
#include "strew/io.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

constexpr int kPlots = 6;  // Along a side.
constexpr double kPlot = 14;

// A layer is known through its renames by its attribute "kind", which is its index here.
enum Sort { plain, aligned, oaks, firs, resting, on_deck, all_over, sorts };

constexpr const char* kWood = R"json({
  "terrain": {"heightmap": "ground.r32", "size": 84},
  "surfaces": {"deck": {"mesh": "deck.gltf", "position": [0, 70, 0], "scale": 84}},
  "layers": [
    {"name": "trees", "assets": ["builtin:pine", "builtin:palm"], "spacing": 3, "footprint": 0.3,
     "avoid": {"rocks": 0.3}},
    {"name": "rocks", "assets": "builtin:rock", "spacing": 3.5, "align": 1, "footprint": 0.5,
     "scale": [0.8, 1.4], "avoid": {"rocks": 2.4}},
    {"name": "oaks", "assets": "builtin:broadleaf", "spacing": 2.5, "compete": "wood"},
    {"name": "firs", "assets": "builtin:pine", "spacing": 2.5, "compete": "wood"},
    {"name": "logs", "assets": "builtin:log", "spacing": 3, "rest": {}, "scale": 0.5,
     "avoid": {"logs": 0.6}},
    {"name": "ferns", "assets": "builtin:fern", "spacing": 3, "on": "deck", "align": 0},
    {"name": "moss", "assets": "builtin:fern", "spacing": 3, "on": "deck", "cover": "whole",
     "avoid": {"trees": 2}}]})json";

struct Promise {
  enum Kind { erased, shrunk, deleted, placed, locked } kind;
  Sort sort;
  MapPoint at;
  std::uint64_t edit = 0;  // Its id.
  double lift = 0;
  Items held;
};

Sort sort_of(const Item& item) { return static_cast<Sort>(item.attributes.back()); }

class LateChanges : public testing::TestWithParam<int> {
 protected:
  LateChanges() {
    folder_.write("deck.gltf", kSquareGltf);
    nlohmann::json recipe = nlohmann::json::parse(kWood);
    for (int sort = 0; sort < sorts; ++sort) {
      recipe["layers"][sort]["attributes"] = {{"kind", std::to_string(sort)}};
      recipe["layers"][sort]["tint"] = {"#ff0000", "#ff0000"};
      recipe["layers"][sort]["density"] = sort == oaks || sort == firs ? 0.055 : 0.04;
      names_[sort] = recipe["layers"][sort]["name"];
    }
    folder_.write("wood.json", recipe.dump(1));
    folder_.write("wood.edits.jsonl", "");
    resculpt();
    for (int plot = 0; plot < kPlots * kPlots; ++plot) {
      const int row = plot / kPlots;
      plots_.insert(plots_.begin() + dice_.below(plot + 1),
                    {(plot % kPlots + 0.5) * kPlot, (row + 0.5) * kPlot});
    }
  }

  [[nodiscard]] Recipe load() const {
    Warnings warnings;
    return load_recipe(file_, {}, warnings);
  }

  void change(const std::function<void(nlohmann::json&)>& how) {
    nlohmann::json recipe = nlohmann::json::parse(read_text(file_));
    how(recipe);
    folder_.write("wood.json", recipe.dump(1));
  }

  void change_layer(Sort sort, const std::function<void(nlohmann::json&)>& how) {
    change([&](nlohmann::json& recipe) {
      for (nlohmann::json& layer : recipe["layers"]) {
        if (layer["name"] == names_[sort]) {
          how(layer);
        }
      }
    });
  }

  std::uint64_t save(const Editor& editor) {
    const Edit& edit = *editor.log()[editor.log().size() - 1];
    EditLogFile(read_recipe(file_), folder_.path()).append(edit);
    return edit.id;
  }

  Sort any_sort(int first = 0) {
    for (;;) {
      const auto sort = static_cast<Sort>(first + dice_.below(sorts - first));
      if (!removed_[sort]) {
        return sort;
      }
    }
  }

  MapPoint next_plot() {
    const MapPoint plot = plots_.back();
    plots_.pop_back();
    return plot;
  }

  static Items of_sort(const Items& items, Sort sort) {
    return only(items, [sort](const Item& item) {
      return !item.attributes.empty() && sort_of(item) == sort;
    });
  }

  static Region lock_at(MapPoint plot) { return {plot.x - 4, plot.z - 4, plot.x + 4, plot.z + 4}; }

  // One edit of the given kind. A plot with no instance to take gets one added.
  std::vector<Promise> edit(int kind, Sort sort, MapPoint plot) {
    Editor editor(load());
    const Items before = items_of(editor);
    const Items near = within(of_sort(before, sort), plot, 3);
    const std::string& layer = names_[sort];
    Promise promise{Promise::placed, sort, plot};
    std::vector<Promise> made;
    if (kind == 0 || kind == 1) {
      Stroke stroke = kind == 0 ? disc(Tool::erase, plot, 5)
                                : reapplied(plot, 5, {.scale = Scale{{0.25, 0.25}}});
      stroke.layers = {{layer}};
      if (sort < on_deck && dice_.chance(0.3)) {
        stroke.brush = {{{plot.x, height_at(sort, plot), plot.z}}, true, 6};
      }
      editor.apply(stroke);
      promise.kind = kind == 0 ? Promise::erased : Promise::shrunk;
    } else if (kind == 2) {
      const bool all = dice_.chance(0.5);
      editor.lock(lock_at(plot), all ? std::vector<std::string>{} : std::vector{layer});
      EXPECT_EQ(differences(items_of(editor), before), Items{}) << "locking changed something";
      promise = {Promise::locked, sort, plot, 0, 0, inside(of_sort(before, sort), lock_at(plot))};
    } else if (kind == 3 && !near.empty()) {
      editor.remove(layer, {near[0].id});
      promise = {Promise::deleted, sort, {near[0].position.x, near[0].position.z}};
    } else if (kind == 4 && !near.empty()) {
      const Point& from = near[0].position;
      promise.lift = dice_.below(2) * 1.5;
      promise.at = {plot.x + (from.x < plot.x ? 3 : -3), plot.z};
      editor.edit(layer, {near[0].id},
                  {.move = Point{promise.at.x - from.x, promise.lift, plot.z - from.z},
                   .rotate = Point{0, 70, 0}});
      made.push_back({Promise::deleted, sort, {from.x, from.z}});
    } else {
      editor.add(layer, plot);
    }
    made.push_back(promise);
    const std::uint64_t id = save(editor);
    for (Promise& one : made) {
      one.edit = id;
    }
    return made;
  }

  void add_promises(const std::vector<Promise>& made) {
    promises_.insert(promises_.end(), made.begin(), made.end());
  }

  void resculpt() {
    slope_ = {dice_.between(-0.35, 0.35), dice_.between(-0.35, 0.35)};
    base_ = dice_.between(-10, 0);
    deck_ = dice_.between(70, 75);
    std::vector<float> heights;
    for (int row = 0; row < 22; ++row) {
      for (int column = 0; column < 22; ++column) {
        heights.push_back(static_cast<float>(height_at(plain, {4.0 * column, 4.0 * row})));
      }
    }
    folder_.write("ground.r32",
                  {reinterpret_cast<const char*>(heights.data()), 4 * heights.size()});
    change([&](nlohmann::json& recipe) { recipe["surfaces"]["deck"]["position"][1] = deck_; });
  }

  [[nodiscard]] double height_at(Sort sort, MapPoint at) const {
    return sort >= on_deck ? deck_ : base_ + slope_.x * at.x + slope_.z * at.z;
  }

  // Layers that other layers refer to are renamed only by the command, which mends the references.
  void rename() {
    const int way = dice_.below(4);
    const Sort sort = any_sort(way < 2 ? plain : oaks);
    const std::string old = names_[sort];
    const std::string name = fmt::format("name {}", ++renames_);
    const Items before = run();
    if (way == 0) {
      rename_in_recipe(file_, {Rename::Kind::layer, old, name}, {});
    } else if (way == 1) {
      rename_in_recipe(file_, {Rename::Kind::asset, std::exchange(pine_, name), name}, {});
    } else {
      change_layer(sort, [&](nlohmann::json& layer) {
        layer["name"] = name;
        if (sort == resting) {
          layer["avoid"] = {{name, 0.6}};
        }
        if (way == 2 && !layer.contains("seed")) {
          layer["seed"] = old;
        }
      });
    }
    names_[sort] = way == 1 ? old : name;
    if (way == 2) {
      former_[old] = sort;
    }
    if (way == 3) {
      if (!stops(old)) {
        return;
      }
      rename_in_recipe(file_, {Rename::Kind::layer, old, name}, {});
    } else if (way == 2 && stops("")) {
      carry_from_former_names();  // Its seed is older than the name that the edits have.
    }
    const auto poses = [](const Items& items) {
      std::vector<std::array<double, 7>> all;
      for (const Item& one : items) {
        all.push_back({one.attributes.empty() ? -1 : one.attributes.back(), one.position.x,
                       one.position.y, one.position.z, one.rotation.y, one.scale.x, one.footprint});
      }
      std::sort(all.begin(), all.end());
      return all;
    };
    EXPECT_TRUE(way == 3 || poses(run()) == poses(before)) << "renaming moved something";
  }

  // Edits follow a layer that was renamed by hand while its seed or fingerprint shows it to be the
  // same. After that the run may stop, but only for such a name.
  void carry_from_former_names() {
    for (int left = renames_; left > 0 && stops("no longer a layer"); --left) {
      Editor editor(load());
      const std::string problem = editor.unsettled()[0].message.problem;
      const std::size_t quote = problem.find('"') + 1;
      const std::string old = problem.substr(quote, problem.rfind('"') - quote);
      editor.carry(old, names_[former_.at(old)]);
      save(editor);
    }
  }

  // Whether the run stops. If it does, it names the log, and `name`.
  bool stops(const std::string& name) {
    try {
      scatter(Scene(load()), {.region = Region{0, 0, 1, 1}});
    } catch (const Error& error) {
      EXPECT_TRUE(error.message().place.starts_with((folder_ / "wood.edits.jsonl:").string()))
          << error.what();
      EXPECT_NE(error.message().problem.find(name), std::string::npos) << error.what();
      return true;
    }
    return false;
  }

  // The promises that a removal breaks go only if the run stops and lists their edits.
  void remove_layer() {
    const Sort sort = any_sort(oaks);
    change([&](nlohmann::json& recipe) {
      auto& layers = recipe["layers"];
      layers.erase(std::find_if(layers.begin(), layers.end(),
                                [&](auto& layer) { return layer["name"] == names_[sort]; }));
      // A surface that nothing uses is refused.
      if (sort >= on_deck) {
        layers.push_back({{"name", names_[sort] + " gone"}, {"on", "deck"}, {"density", 0}});
      }
    });
    removed_[sort] = true;
    if (stops("no longer a layer")) {
      Editor editor(load());
      for (const UnsettledEdit& unsettled : editor.unsettled()) {
        std::erase_if(promises_, [&](const Promise& one) {
          return one.edit == editor.log()[unsettled.edit]->id;
        });
      }
      editor.drop();
      save(editor);
    }
  }

  // Two branches of two edits each. The second pair may be of one plot and layer.
  void merge() {
    const std::string base = read_text(log_);
    const bool clash = dice_.chance(0.7);
    const Sort sort = any_sort();
    const MapPoint plot = next_plot();
    const std::array<std::array<int, 2>, 5> kinds{{{3, 4}, {0, 2}, {3, 2}, {4, 2}, {5, 2}}};
    const std::array<int, 2> kind = kinds[dice_.below(5)];
    std::array<std::string, 2> lines;
    std::array<std::vector<Promise>, 2> at_stake;
    for (int side = 0; side < 2; ++side) {
      folder_.write("wood.edits.jsonl", base);
      add_promises(edit(dice_.below(2), any_sort(), next_plot()));
      at_stake[side] = edit(kind[side], sort, side == 0 || clash ? plot : next_plot());
      lines[side] = read_text(log_).substr(base.size());
    }
    const int winner = dice_.below(2);
    std::array<Items, 2> results;
    std::array<bool, 2> stopped{};
    for (int first = 0; first < 2; ++first) {
      folder_.write("wood.edits.jsonl", base + lines[first] + lines[1 - first]);
      stopped[first] = stops("in conflict");
      if (stopped[first]) {
        Editor editor(load());
        const UnsettledEdit conflict = editor.unsettled().at(0);
        editor.keep({editor.log()[conflict.edit]->id == at_stake[winner][0].edit
                         ? conflict.edit
                         : conflict.against.value()});
        save(editor);
      }
      results[first] = run();
    }
    EXPECT_EQ(stopped[0], stopped[1]);
    EXPECT_TRUE(clash || !stopped[0]);
    EXPECT_EQ(differences(results[0], results[1]), Items{});
    add_promises(at_stake[winner]);
    add_promises(stopped[0] ? std::vector<Promise>{} : at_stake[1 - winner]);
  }

  [[nodiscard]] Items run() const { return scatter_items(load()); }

  // On a plane, a base that is on the ground touches it with its highest point.
  void expect_seated(const Item& item, Sort sort, double lift) const {
    double gap = -HUGE_VAL;
    for (int step = 0; step < 64; ++step) {
      const double radius = item.footprint / item.scale.x;
      const Point rim = place_point(
          item, {radius * std::cos(step * 0.098175), 0, radius * std::sin(step * 0.098175)});
      gap = std::max(gap, rim.y - height_at(sort, {rim.x, rim.z}));
    }
    EXPECT_NEAR(gap, lift, 0.02) << item;
    if (sort == aligned || sort == resting) {
      const Point top = place_point(item, {0, 1 / item.scale.y, 0});
      const double upright = std::sqrt(1 + slope_.x * slope_.x + slope_.z * slope_.z);
      EXPECT_NEAR(top.x - item.position.x, -slope_.x / upright, 0.01) << item;
      EXPECT_NEAR(top.z - item.position.z, -slope_.z / upright, 0.01) << item;
    }
    EXPECT_TRUE(removed_[sort] || item.attributes[0] == (red_ ? 1 : 0)) << item;
  }

  void expect_kept(const Promise& promise, const Items& all) const {
    SCOPED_TRACE(fmt::format("promise {} of layer {} at {},{}", int{promise.kind},
                             int{promise.sort}, promise.at.x, promise.at.z));
    // A layer that only a lock keeps has no attributes.
    const Items items = removed_[promise.sort]
                            ? only(all, [](const Item& one) { return one.attributes.empty(); })
                            : of_layer(all, names_[promise.sort]);
    if (promise.kind == Promise::erased || promise.kind == Promise::deleted) {
      EXPECT_FALSE(removed_[promise.sort]);
      EXPECT_EQ(within(items, promise.at, promise.kind == Promise::erased ? 4.9 : 0.7), Items{});
    } else if (promise.kind == Promise::shrunk) {
      EXPECT_FALSE(removed_[promise.sort]);
      for (const Item& item : within(items, promise.at, 4.9)) {
        EXPECT_EQ(item.scale.y, 0.25F);
      }
    } else if (promise.kind == Promise::placed) {
      const Items there = within(items, promise.at, 0.001);
      ASSERT_EQ(there.size(), 1U);
      expect_seated(there[0], promise.sort, promise.lift);
    } else {
      const Items there = inside(items, lock_at(promise.at));
      EXPECT_TRUE(removed_[promise.sort] || there.size() == promise.held.size());
      for (const Item& held : promise.held) {
        const Items same =
            only(within(there, {held.position.x, held.position.z}, 0), [&](const Item& one) {
              return one.scale == held.scale && one.footprint == held.footprint;
            });
        ASSERT_EQ(same.size(), 1U) << held;
        expect_seated(same[0], promise.sort, 0);
      }
    }
  }

  // A rival that has no edit of its own loses nothing under the other's strokes.
  void expect_rivals_untouched(const Items& all) const {
    Recipe bare = load();
    bare.edit_log = nullptr;
    const Items unedited = scatter_items(bare);
    for (const Promise& promise : promises_) {
      const Sort rival = promise.sort == oaks ? firs : oaks;
      const auto is_rivals = [&](const Promise& one) { return one.sort == rival; };
      if (promise.kind <= Promise::shrunk && (promise.sort == oaks || promise.sort == firs) &&
          std::ranges::none_of(promises_, is_rivals) && !merged_) {
        const auto near = [&](const Items& items) {
          Items found = within(of_layer(items, names_[rival]), promise.at, 4);
          std::ranges::for_each(found, [](Item& item) { item.id = 0; });
          return found;
        };
        EXPECT_TRUE(std::ranges::is_permutation(near(all), near(unedited)));
      }
    }
  }

  void step(int kind) {
    if (kind < 7) {
      add_promises(edit(dice_.below(6), any_sort(), next_plot()));
    } else if (kind < 10) {
      rename();
    } else if (kind == 10) {
      change([&](nlohmann::json& recipe) { recipe["seed"] = dice_.below(1000); });
      carry_from_former_names();
    } else if (kind == 11) {
      const Sort sort = any_sort();
      const double spacing = dice_.between(2.4, 3.4);
      for (const Sort one :
           sort == oaks || sort == firs ? std::vector{oaks, firs} : std::vector{sort}) {
        change_layer(one, [&](nlohmann::json& layer) { layer["spacing"] = spacing; });
      }
      carry_from_former_names();
    } else if (kind == 12) {
      resculpt();
    } else if (kind == 13) {
      red_ = !red_;
      change([&](nlohmann::json& recipe) {
        for (nlohmann::json& layer : recipe["layers"]) {
          layer["tint"] = std::vector<std::string>(2, red_ ? "#ff0000" : "#00ff00");
        }
      });
    } else if (kind == 14 && std::ranges::count(removed_, true) < 2) {
      remove_layer();
    } else {
      merge();
      merged_ = true;
    }
  }

  Dice dice_{500U + GetParam()};
  TempFolder folder_;
  std::filesystem::path file_ = folder_ / "wood.json", log_ = folder_ / "wood.edits.jsonl";
  std::array<std::string, sorts> names_;
  std::map<std::string, Sort> former_;  // Names that were changed by hand.
  std::array<bool, sorts> removed_{};
  std::string pine_ = "pine";
  std::vector<MapPoint> plots_;
  std::vector<Promise> promises_;
  MapPoint slope_;
  double base_ = 0, deck_ = 0;
  int renames_ = 0;
  bool red_ = true, merged_ = false;
};

TEST_P(LateChanges, EveryEditHasItsEffectOrTheRunStopsAndNamesIt) {
  for (int count = 0; count < 30 && plots_.size() >= 4 && !HasFailure(); ++count) {
    const int kind = dice_.below(17);
    SCOPED_TRACE(fmt::format("step {} of kind {}", count, kind));
    step(kind);
    const Items all = run();
    for (const Promise& promise : promises_) {
      expect_kept(promise, all);
    }
    expect_rivals_untouched(all);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, LateChanges, testing::Range(0, 6));

}  // namespace
}  // namespace strew::test
