// The promises, over random recipes with random logs.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "edit/editing.hpp"
#include "editor/digest.hpp"
#include "strew/io.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

constexpr int kEdits = 12;

std::uint64_t bytes_of(const Scene& scene, int threads = 1) {
  ScatterOptions options;
  options.control.threads = threads;
  return hash_of(scatter(scene, options));
}

// Cut down, so that a test can scatter it after every edit.
Recipe small_recipe(std::uint64_t seed) {
  Recipe recipe = random_recipe(seed);
  for (Layer& layer : recipe.layers) {
    layer.density = std::min(layer.density.value_or(1), 0.12);
  }
  recipe.layers[0].coverage = std::array{1.0, 1.0, 0.5, 0.0}[seed % 4];
  if (seed % 3 == 0) {
    LayerFields& fields = recipe.layers[1].fields;
    fields.rules = {"1 - cover(layer0, spread = 2)"};
    fields.attributes["near"] = "nearest(layer0, 2)";
    recipe.layers[0].fields.size = "mix(0.5, 1, random())";
  }
  return recipe;
}

class RandomLog : public testing::TestWithParam<int> {
 protected:
  void edit_at_random() {
    while (editor_.log().size() < kEdits) {
      random_edit(dice_, editor_);
    }
  }

  Recipe recipe_ = small_recipe(GetParam());
  Dice dice_{1000U + GetParam()};
  Editor editor_{recipe_};
};

TEST_P(RandomLog, GivesTheSameBytesAfreshAndOnAnyThreads) {
  edit_at_random();
  const Scene afresh(with_edits(recipe_, editor_));
  EXPECT_EQ(bytes_of(afresh, 1), bytes_of(editor_.scene(), 3));
}

TEST_P(RandomLog, AnyPieceEqualsTheWhole) {
  edit_at_random();
  // Half of the time, the records are of another pattern.
  recipe_.seed += GetParam() % 2;
  const Scene scene(with_edits(recipe_, editor_));
  const Items whole = items_of(scatter(scene));
  const Region& extent = scene.info().region;
  for (int i = 0; i < 6; ++i) {
    const double x = dice_.between(extent.x0 - 5, extent.x1 - 5);
    const double z = dice_.between(extent.z0 - 5, extent.z1 - 5);
    ScatterOptions options;
    options.region = {x, z, x + dice_.between(6, 50), z + dice_.between(6, 50)};
    EXPECT_EQ(differences(items_of(scatter(scene, options)), inside(whole, *options.region)),
              Items{});
  }
  const auto same_name = [](const Item& a, const Item& b) {
    return a.layer == b.layer && a.id == b.id;
  };
  EXPECT_EQ(std::adjacent_find(whole.begin(), whole.end(), same_name), whole.end());
}

using World = std::map<std::pair<std::string, std::uint64_t>, std::vector<double>>;

std::vector<double> pose_of(const auto& one) {
  return {static_cast<double>(one.attributes.empty() ? 0 : one.attributes[0]),
          static_cast<double>(one.asset.back()),
          one.position.x,
          one.position.y,
          one.position.z,
          one.rotation.x,
          one.rotation.y,
          one.rotation.z,
          one.rotation.w,
          one.scale.x,
          one.scale.y,
          one.scale.z};
}

World world_of(const Items& items) {
  World world;
  for (const Item& item : items) {
    world[{item.layer, item.id}] = pose_of(item);
  }
  return world;
}

// As a plug-in would keep its own copy up to date.
void follow(World& world, const Changes& changes) {
  for (const Instance& one : changes.removed) {
    EXPECT_EQ(world.erase({one.layer, one.id}), 1U);
  }
  for (const Instance& one : changes.added) {
    EXPECT_TRUE(world.emplace(std::pair(one.layer, one.id), pose_of(one)).second);
  }
  for (const Instance& one : changes.changed) {
    EXPECT_NE(world.at({one.layer, one.id}), pose_of(one));
    world[{one.layer, one.id}] = pose_of(one);
  }
  EXPECT_EQ(changes.why_none.empty(), !changes.layers.empty());
}

TEST_P(RandomLog, EditsAreLocalAndFullyReportedAndUndoRestoresTheBytes) {
  Items before = items_of(editor_);
  World followed = world_of(before);
  std::vector<std::uint64_t> bytes{bytes_of(editor_.scene())};
  while (editor_.log().size() < kEdits) {
    const std::optional<MadeEdit> made = random_edit(dice_, editor_);
    if (!made) {
      continue;
    }
    Report report;
    const Layout layout = scatter(editor_.scene(), {}, &report);
    const Items after = items_of(layout);
    follow(followed, made->changes);
    ASSERT_TRUE(followed == world_of(after)) << "edit " << editor_.log().size();
    for (const LayerReport& layer : report.layers) {
      const Items changed = of_layer(differences(before, after), layer.name);
      if (const std::optional<Region>& at = made->place) {
        const double reach = layer.reach;
        EXPECT_EQ(inside(changed, {at->x0 - reach, at->z0 - reach, at->x1 + reach, at->z1 + reach}),
                  changed);
      }
    }
    before = after;
    bytes.push_back(hash_of(layout));
  }
  // This one knows the log but not the scenes that it passed through.
  Editor reopened(with_edits(recipe_, editor_));
  Editor& editor = GetParam() % 2 == 0 ? editor_ : reopened;
  for (bytes.pop_back(); !bytes.empty(); bytes.pop_back()) {
    follow(followed, editor.undo());
    EXPECT_EQ(bytes_of(editor.scene()), bytes.back());
  }
  EXPECT_TRUE(followed == world_of(scatter_items(recipe_)));
}

TEST_P(RandomLog, KeepsTheSpacingOfWhatIsScatteredOrLocked) {
  edit_at_random();
  recipe_.seed += GetParam() % 2;
  std::set<std::uint64_t> by_hand;
  std::set<std::uint64_t> locked;
  const auto note = [](const Records& records, std::set<std::uint64_t>& ids) {
    for (const InstanceRecord& record : records.instances) {
      ids.insert(record.name.id);
    }
  };
  for (std::size_t i = 0; i < editor_.log().size(); ++i) {
    if (const auto* records = std::get_if<Records>(&editor_.log()[i]->action)) {
      note(*records, by_hand);
    } else if (const auto* lock = std::get_if<Lock>(&editor_.log()[i]->action)) {
      for (const Records& layer : lock->layers) {
        note(layer, locked);
      }
    }
  }
  const Items items = scatter_items(with_edits(recipe_, editor_));
  for (const Layer& layer : recipe_.layers) {
    const Items own = of_layer(items, layer.name);
    const Items rest = only(own, [&](const Item& item) { return !by_hand.contains(item.id); });
    const double spacing = layer.spacing.value_or(0) - kPositionStep;
    EXPECT_GE(least_distance(rest), spacing);
    // A locked instance cannot make room for one that is placed beside the lock by hand.
    const Items free = only(rest, [&](const Item& item) { return !locked.contains(item.id); });
    for (const Item& item : only(own, [&](const Item& one) { return by_hand.contains(one.id); })) {
      EXPECT_EQ(within(free, {item.position.x, item.position.z}, spacing), Items{});
    }
  }
}

TEST_P(RandomLog, TheSameStrokeAgainChangesNothing) {
  edit_at_random();
  for (int i = 0; i < 6; ++i) {
    const Stroke stroke = random_stroke(dice_, editor_.scene());
    if (stroke.settings && stroke.settings->density_adjust) {
      continue;
    }
    editor_.apply(stroke);
    const std::uint64_t once = bytes_of(editor_.scene());
    EXPECT_TRUE(editor_.apply(stroke).layers.empty());
    EXPECT_EQ(bytes_of(editor_.scene()), once);
  }
}

TEST_P(RandomLog, LockingChangesNothing) {
  edit_at_random();
  const Region extent = editor_.scene().info().region;
  const Items before = items_of(editor_);
  for (int i = 0; i < 4; ++i) {
    const double x = dice_.between(extent.x0, extent.x1 - 20);
    const double z = dice_.between(extent.z0, extent.z1 - 20);
    editor_.lock({x, z, x + 20, z + 20},
                 i % 2 == 0 ? std::vector<std::string>{} : std::vector{recipe_.layers[i / 2].name});
    EXPECT_EQ(differences(items_of(editor_), before), Items{});
  }
}

TEST_P(RandomLog, SurvivesItsFile) {
  edit_at_random();
  Recipe written = recipe_;
  EditLog log;
  std::string text;
  for (std::size_t i = 0; i < editor_.log().size(); ++i) {
    const Edit& edit = *editor_.log()[i];
    const auto* stroke = std::get_if<Stroke>(&edit.action);
    if (stroke == nullptr || !stroke->brush.stamp) {
      log.push_back(edit);
      text += edit_json(edit) + "\n";
    }
  }
  const TempFolder folder;
  folder.write("log.jsonl", text);
  written.edits = "log.jsonl";
  Warnings warnings;
  load_edits(written, folder.path(), {}, warnings);
  recipe_.edit_log = std::make_shared<const EditLog>(log);
  EXPECT_EQ(bytes_of(Scene(written)), bytes_of(Scene(recipe_)));
}

TEST_P(RandomLog, ABoxChangesOnlyWithItsDigest) {
  recipe_.layers.resize(1);
  Editor editor(recipe_);
  const Region extent = editor.scene().info().region;
  const Region region{extent.x0 + 20, extent.z0 + 20, extent.x0 + 45, extent.z0 + 45};
  const auto digest = [&] {
    return EditDigests(CompiledScene::of(editor.scene())).of(0, Box::of(region));
  };
  EXPECT_EQ(digest(), 0U);
  while (editor.log().size() < kEdits) {
    const std::uint64_t old_digest = digest();
    const Items before = inside(items_of(editor), region);
    random_edit(dice_, editor);
    EXPECT_TRUE(digest() != old_digest || inside(items_of(editor), region) == before);
  }
  const std::uint64_t old_digest = digest();
  Stroke far = disc(Tool::erase, {extent.x1, extent.z1}, 10);
  far.layers = {{"layer0"}};
  editor.apply(far);
  EXPECT_EQ(digest(), old_digest);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomLog, testing::Range(0, 12));

}  // namespace
}  // namespace strew::test
