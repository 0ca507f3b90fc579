#include "strew/bake.hpp"
#include "support/errors.hpp"
#include "trails/images.hpp"

namespace strew::test {
namespace {

using namespace bake;

const TrailView kView{.size = 16, .resolution = 128};

// The texel that holds a point.
MapPoint texel_at(const DirectionField& field, MapPoint point) {
  const double texel = (field.window.x1 - field.window.x0) / field.image.columns;
  return direction_at(field.image, static_cast<int>((point.x - field.window.x0) / texel),
                      static_cast<int>((point.z - field.window.z0) / texel));
}

bool is_at_rest(const DirectionField& field) {
  return field.image.values ==
         filled(field.image.columns, field.image.rows, {0.5, 0.5, 0, 1}).values;
}

DirectionField baked(const std::vector<Actor>& actors, double time, const TrailView& view = kView) {
  TrailField field(view);
  for (const Actor& actor : actors) {
    field.add(actor);
  }
  return field.update(time);
}

// Drops one fully opaque brush, which pushes along its heading.
Actor one_drop(const std::string& name, double time, double heading) {
  return {.name = name,
          .brush = {.shape = BrushShape::directional, .hardness = 100},
          .path = {{time, {}, heading}}};
}

TEST(TrailField, EqualsBrushesLaidOneByOne) {
  const auto place = [](int actor, double time) {
    return actor == 0 ? MapPoint{-9 + 2.5 * time, 0.625} : MapPoint{1.25, 8.75 - 2.5 * time};
  };
  const DirectionField field = baked({{.name = "a", .path = {{0, place(0, 0)}, {9, place(0, 9)}}},
                                      {.name = "b", .path = {{0, place(1, 0)}, {9, place(1, 9)}}}},
                                     5.52);
  ASSERT_EQ(field.window, (Region{-8, -8, 8, 8}));
  double worst = 0;
  for (int i = 0; i < 128 * 128; ++i) {
    const int row = i / 128;
    const MapPoint texel{(i % 128 - 63.5) / 8, (row - 63.5) / 8};
    MapPoint sum;
    for (int drop = 2 * 11; drop < 2 * 111; ++drop) {
      const int period = drop / 2;
      const MapPoint centre = place(drop % 2, period / 20.0);
      const MapPoint out{texel.x - centre.x, texel.z - centre.z};
      if (std::abs(out.x) < 1 && std::abs(out.z) < 1) {
        const double alpha = falloff(1 - length(out) / 0.75) * (1 - (5.52 - period / 20.0) / 5);
        sum = {sum.x + alpha * (out.x / length(out) - sum.x),
               sum.z + alpha * (out.z / length(out) - sum.z)};
      }
    }
    const MapPoint found = direction_at(field.image, i % 128, row);
    worst = std::max(worst, length({found.x - sum.x, found.z - sum.z}));
  }
  EXPECT_LT(worst, 1e-3);
  EXPECT_GT(length(texel_at(field, {4.8, 0.9})), 0.9);
}

TEST(TrailField, FadesAsAskedAndEndsAtRest) {
  Actor actor = one_drop("a", 1, 0);
  const auto left_at = [&](Fade fade, double time) {
    actor.fade = fade;
    return texel_at(baked({actor}, time), {}).x;
  };
  EXPECT_NEAR(left_at(Fade::linear, 1), 1, 1e-6);
  EXPECT_NEAR(left_at(Fade::linear, 2), 0.8, 1e-6);
  EXPECT_NEAR(left_at(Fade::ease_in, 2), 0.96, 1e-6);
  EXPECT_NEAR(left_at(Fade::ease_out, 2), 0.64, 1e-6);
  actor.curve = {{0.1, 0}, {0.3, 1}, {0.5, 0.25}};
  EXPECT_NEAR(left_at(Fade::curve, 1.2), 0, 1e-6);
  EXPECT_NEAR(left_at(Fade::curve, 2), 0.5, 1e-6);
  EXPECT_NEAR(left_at(Fade::curve, 5.9), 0.25, 1e-6);
  EXPECT_TRUE(is_at_rest(baked({actor}, 6)));
  EXPECT_TRUE(is_at_rest(baked({actor}, 0.99)));
}

TEST(TrailField, NewerBrushesLieOverOlderOnes) {
  const Actor east = one_drop("east", 0, 0);
  const Actor north = one_drop("north", 1, 90);
  EXPECT_EQ(texel_at(baked({east, north}, 1), {}), (MapPoint{0, -1}));
  EXPECT_EQ(texel_at(baked({north, east}, 1), {}), (MapPoint{0, -1}));
  EXPECT_EQ(texel_at(baked({north, one_drop("west", 1, 180)}, 1), {}), (MapPoint{-1, 0}));

  TrailField late(kView);
  late.add(north);
  late.update(1);
  late.add(east);
  EXPECT_EQ(texel_at(late.update(1), {}), (MapPoint{0, -1}));
}

TEST(TrailField, DoesNotDependOnTheFrameRate) {
  const Actor walker{.name = "walker", .brush = {.shape = BrushShape::wake}};
  const auto place = [](double time) {
    return time < 3 ? MapPoint{-5 + 1.3 * time, 0.7 * time} : MapPoint{-1.1, 8.1 - 2 * time};
  };
  Actor timed = walker;
  timed.path = {{0, place(0)}, {3, place(3)}, {6, place(6)}};
  const TrailView view{.size = 16, .resolution = 64, .follow = "walker"};
  for (const int end : {4, 6}) {
    const DirectionField whole = baked({timed}, end, view);
    ASSERT_FALSE(is_at_rest(whole));
    for (const int rate : {1, 7, 30, 144}) {
      TrailField live(view);
      TrailField replayed(view);
      live.add(walker);
      replayed.add(timed);
      double time = 0;
      for (int frame = 0; frame <= end * rate; ++frame) {
        live.move("walker", {time, place(time)});
        live.update(time);
        replayed.update(7 - time);
        time += 1.0 / rate;
      }
      EXPECT_EQ(live.update(end).image.values, whole.image.values) << rate;
      EXPECT_EQ(live.update(end).window, whole.window);
      EXPECT_EQ(replayed.update(end).image.values, whole.image.values) << rate;
    }
  }
}

// Wide brushes are sampled at every update and narrow ones are kept, so both kinds are tried.
TEST(TrailField, AMovingWindowShowsTheSameTexelsAndLosesNone) {
  for (const double diameter : {1.5, 70.0}) {
    for (const double far : {0.0, 5e6}) {
      TrailView view{.size = 9, .resolution = 72, .centre = {far, -far}};
      TrailField field(view);
      field.add({.name = "a",
                 .rate = 5,
                 .diameter = diameter,
                 .path = {{0, {far - 5, -far - 1}}, {2, {far + 5, -far + 1}}}});
      const DirectionField before = field.update(2);
      view.centre = {far + 500, -far};
      field.set_view(view);
      EXPECT_TRUE(is_at_rest(field.update(2)));
      view.centre = {far + 1.3, -far - 0.53};
      field.set_view(view);
      const DirectionField after = field.update(2);
      ASSERT_EQ(after.window, (Region{far - 3.25, -far - 5, far + 5.75, -far + 4}));
      ASSERT_FALSE(is_at_rest(after));
      for (int i = 0; i < 62 * 68; ++i) {
        ASSERT_EQ(direction_at(after.image, i % 62, i / 62 + 4),
                  direction_at(before.image, i % 62 + 10, i / 62));
      }
    }
  }
}

TEST(TrailField, KeepsTrailsDroppedOutsideTheWindowThatFollowsAnActor) {
  const Actor runner{.name = "runner", .path = {{0, {100, 0}}, {1, {100, 0}}, {2, {3, 0}}}};
  const TrailView view{.size = 16, .resolution = 128, .follow = "runner", .tags = {"mark"}};
  Actor mark = one_drop("mark", 0, 0);
  mark.tags = {"other", "mark"};
  TrailField field(view);
  field.add(runner);
  field.add(mark);
  EXPECT_TRUE(is_at_rest(field.update(1)));
  EXPECT_EQ(field.update(2).window, (Region{-5, -8, 11, 8}));
  EXPECT_NEAR(texel_at(field.update(2), {}).x, 0.6, 1e-6);
  EXPECT_EQ(texel_at(field.update(2), {3, 0}), MapPoint{});  // The runner has no such tag.
  field.set_view({.size = 8, .resolution = 32});
  EXPECT_GT(length(texel_at(field.update(2), {3, 0})), 0.9);
  EXPECT_NEAR(texel_at(field.update(2), {}).x, 0.6, 1e-6);
}

TEST(TrailField, BrushesFaceTheWayThatTheActorGoes) {
  Actor actor{.name = "a", .brush = {.shape = BrushShape::directional}};
  actor.path = {{0, {0, -4}}, {1, {0, -4}}, {2, {0, 4}}, {3, {0, 4}}};
  EXPECT_LT(degrees_between(texel_at(baked({actor}, 0.5), {0, -4}), {0, 1}), 0.1);
  EXPECT_LT(degrees_between(texel_at(baked({actor}, 3), {0, 4}), {0, 1}), 0.1);
  actor.brush.hardness = 100;
  actor.path = {{0, {}, 350}, {1, {}, 100}};
  EXPECT_LT(degrees_between(texel_at(baked({actor}, 0.5), {}), {1, -1}), 0.1);
}

TEST(TrailField, APaintedBrushReachesItsCorners) {
  Actor actor = one_drop("a", 0, 0);
  actor.diameter = 8;
  actor.brush.image = std::make_shared<const Image>(filled(32, 32, {0.5, 1, 0}));
  EXPECT_EQ(texel_at(baked({actor}, 0), {3.7, 3.7}), (MapPoint{0, 1}));
  EXPECT_EQ(texel_at(baked({actor}, 0), {5, 0}), MapPoint{});
  actor.path[0].heading = 45;
  EXPECT_LT(degrees_between(texel_at(baked({actor}, 0), {5, 0}), {1, 1}), 0.1);
}

TEST(TrailField, AHugeBrushCostsOnlyItsPartOfTheWindow) {
  Actor actor = one_drop("a", 0, 0);
  actor.diameter = 10000;
  const DirectionField field =
      baked({actor}, 0, {.size = 0.1, .resolution = 100, .centre = {2000, 2000}});
  EXPECT_EQ(field.image.values, filled(100, 100, {1, 0.5, 0, 1}).values);
}

TEST(TrailField, AJumpLeavesAGap) {
  const DirectionField field =
      baked({{.name = "a", .path = {{0, {-4, 0}}, {.time = 1, .position{4, 0}, .jump = true}}}}, 1);
  EXPECT_EQ(texel_at(field, {}), MapPoint{});
  EXPECT_GT(length(texel_at(field, {-4, 0})), 0.5);
  EXPECT_GT(length(texel_at(field, {4, 0})), 0.5);
}

TEST(TrailField, ARemovedActorsTrailFadesAndItsNameIsFree) {
  TrailField field({.size = 16, .resolution = 128, .follow = "a"});
  field.add(one_drop("a", 0, 0));
  field.remove("a");
  field.add({.name = "a"});
  EXPECT_NEAR(texel_at(field.update(2.5), {}).x, 0.5, 1e-6);
  EXPECT_TRUE(is_at_rest(field.update(9)));
}

TEST(TrailField, RefusesWhatMakesNoSense) {
  TrailField field;
  field.add(one_drop("walker", 3, 0));
  const auto refused = [](std::string_view phrase, const auto& call) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {phrase}, call));
  };
  refused("another actor", [&] { field.add({.name = "walker"}); });
  refused("did you mean \"walker\"", [&] { field.move("waker", {}); });
  refused("goes back from 3 to 2", [&] { field.move("walker", {2}); });
  refused("position", [&] { field.move("walker", {4, {NAN, 0}}); });
  refused("alive at once", [&] { field.add({.name = "b", .rate = 1000, .lifetime = 1000}); });
  refused("no points", [&] { field.add({.name = "b", .fade = Fade::curve}); });
  refused("time", [&] { field.update(NAN); });
  refused("resolution", [&] { field.set_view({.resolution = 0}); });
  EXPECT_FALSE(is_at_rest(field.update(4)));
}

}  // namespace
}  // namespace strew::test
