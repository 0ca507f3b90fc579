// Checking a piece of the map at a time, and what commands do with layers that are never stored.

#include "audit/survey.hpp"
#include "folders.hpp"
#include "strew/editor.hpp"

namespace strew::test {
namespace {

// Built with no spacing and no avoidance, so that checking it against woodland() finds faults.
Recipe careless() {
  Recipe recipe = woodland();
  recipe.layers[1].spacing.reset();
  recipe.layers[1].avoid.clear();
  recipe.layers[1].exclude.clear();
  return recipe;
}

TEST(CheckInPieces, FindsWhatOneCheckOfTheWholeFinds) {
  const Scene strict(woodland());
  const Scene built(careless());
  const CheckOptions options{.instance_budget = 300, .list = 3};
  std::size_t reads = 0;
  const auto read = [&](const Box& box, const Control& /*control*/) {
    ++reads;
    return scatter(built, {.region = box.region()});
  };
  const CheckReport pieces = check_in_pieces(strict,
                                             {.extent = Box::of(built.info().region),
                                              .estimate = [](const Box& box) { return box.area(); },
                                              .read = read,
                                              .most_in_a_piece = 32 * 32},
                                             options);
  const CheckReport whole = check(strict, scatter(built), options);
  EXPECT_EQ(reads, 64);
  EXPECT_EQ(pieces.instances, whole.instances);
  for (const Fault fault : {Fault::excluded, Fault::over_budget}) {
    EXPECT_GT(whole.count(fault), 0);
    EXPECT_EQ(pieces.count(fault), whole.count(fault));
  }
  // Which of a pair is blamed can differ, and one that is blamed twice counts once.
  const auto overlapping = static_cast<double>(whole.count(Fault::overlapping));
  EXPECT_GT(overlapping, 400);
  EXPECT_NEAR(pieces.count(Fault::overlapping), overlapping, overlapping / 50);
  EXPECT_EQ(pieces.findings.size(), whole.findings.size());
}

TEST(CheckInPieces, BlamesOneOfAPairThatASeamDivides) {
  Editor editor(woodland());
  editor.add("trees", {127.75, 30});
  editor.add("trees", {128.25, 30});
  const Scene& scene = editor.scene();
  const CheckReport report = check_in_pieces(
      scene,
      {.extent = Box::of(scene.info().region),
       .estimate = [](const Box& box) { return box.area(); },
       .read = [&](const Box& box,
                   const Control&) { return scatter(scene, {.region = box.region()}); },
       .most_in_a_piece = 128 * 128},
      {.layers = {"trees"}, .strict = true});
  EXPECT_EQ(report.count(Fault::overlapping), 1);
}

TEST(CheckWorld, FindsWhatACheckOfItsLayoutFinds) {
  const TempFolder folder;
  const World world = build_world(Scene(careless()), folder.path(), {.cell_size = 50}).world;
  const Scene scene(woodland());
  for (const std::optional<Region>& region :
       {std::optional<Region>(), {Region{60, 99, 151, 170}}}) {
    const CheckReport report = check(scene, read_world(folder.path()), {.region = region});
    const CheckReport whole = check(scene, layout_of(world), {.region = region});
    EXPECT_GT(report.total(), 0);
    EXPECT_EQ(report.counts, whole.counts);
    EXPECT_EQ(report.instances, whole.instances);
  }
}

TEST(RuntimeLayers, AreCheckedOnlyWhenAskedFor) {
  Recipe recipe = woodland();
  recipe.layers[0].runtime = true;
  const Scene scene(recipe);
  const std::size_t all = scatter(scene).instances.ids.size();
  const std::size_t rocks = scatter(scene, {.layers = {"rocks"}}).instances.ids.size();
  const CheckReport report = check(scene);
  EXPECT_EQ(report.instances, all - rocks);
  EXPECT_EQ(report.warnings.size(), 1);
  EXPECT_EQ(check(scene, {.layers = {"rocks"}}).instances, rocks);
  EXPECT_EQ(check(scene, {.region = scene.info().region}).instances, all);
}

TEST(RuntimeLayers, GrowOnThroughALockThatDoesNotNameThem) {
  Recipe recipe = woodland();
  recipe.layers[2].runtime = true;
  const auto reeds = [](const Scene& scene) {
    return scatter(scene, {.layers = {"reeds"}}).instances.ids;
  };
  Editor editor(recipe);
  const auto locked_layers = [&] {
    return std::get<Lock>(editor.log()[editor.log().size() - 1]->action).layers.size();
  };
  editor.lock({190, 30, 230, 70});
  EXPECT_EQ(locked_layers(), 2);
  EXPECT_FALSE(reeds(editor.scene()).empty());
  EXPECT_EQ(reeds(editor.scene()), reeds(Scene(recipe)));
  editor.lock({190, 30, 230, 70}, {"reeds"});
  EXPECT_EQ(locked_layers(), 1);
}

}  // namespace
}  // namespace strew::test
