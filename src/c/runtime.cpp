// What a game calls while it runs: fields, the placer and trails.

#include "strew/runtime.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "c/boundary.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"

using namespace strew;
using namespace strew::c;

struct strew_runtime {
  static constexpr auto kKind = Kind::runtime;
  Kind kind = kKind;
  strew_scene source;
  Runtime runtime{source.scene};
};

struct strew_job {
  static constexpr auto kKind = Kind::job;
  Kind kind = kKind;
  strew_scene source;
  Region region;
  ScatterJob job;
};

struct strew_trails {
  static constexpr auto kKind = Kind::trails;
  Kind kind = kKind;
  bake::TrailField field;
  bake::DirectionField last;
};

namespace {

Layout empty_layout(const strew_scene& source, const Region& region) {
  Layout layout{source.scene.info()};
  layout.info.region = region;
  return layout;
}

// A struct's member that is zero leaves the default.
template <class Number>
void take(Number& setting, Number given) {
  setting = given != 0 ? given : setting;
}

}  // namespace

strew_error* strew_scene_field(const strew_scene* scene, const char* expression,
                               const double* places, size_t count, float* values) {
  return guarded([&] {
    const Field field(handle(scene, "scene").scene, text_from(expression, "expression"));
    check_list(places, count, "places");
    check_list(values, count, "values");
    std::vector<MapPoint> points(count);
    for (std::size_t i = 0; i < count; ++i) {
      points[i] = {finite_number(places[2 * i], "x"), finite_number(places[2 * i + 1], "z")};
    }
    std::copy_n(field.at(points).begin(), count, values);
  });
}

strew_error* strew_runtime_create(const strew_scene* scene, strew_runtime** runtime) {
  return created(runtime, "runtime",
                 [&] { return new strew_runtime{.source = handle(scene, "scene")}; });
}

void strew_runtime_free(strew_runtime* runtime) { free_handle(runtime); }

strew_error* strew_runtime_place(const strew_runtime* runtime, const char* layer,
                                 const strew_region* region, strew_layout** layout) {
  return created(layout, "layout", [&] {
    const Runtime& placer = handle(runtime, "runtime").runtime;
    Layout made = empty_layout(runtime->source, region_of(region));
    placer.place(placer.layer(layer_from(layer)), made.info.region, made.instances);
    return new strew_layout(std::move(made), runtime->source);
  });
}

strew_error* strew_job_create(const strew_runtime* runtime, const char* layer,
                              const strew_region* region, strew_job** job) {
  return created(job, "job", [&] {
    const Runtime& placer = handle(runtime, "runtime").runtime;
    ScatterJob started(placer);
    started.start(placer.layer(layer_from(layer)), region_of(region));
    return new strew_job{strew_job::kKind, runtime->source, region_of(region), std::move(started)};
  });
}

void strew_job_free(strew_job* job) { free_handle(job); }

strew_error* strew_job_resume(strew_job* job, size_t instances, double microseconds,
                              strew_layout** layout, int32_t* done) {
  return created(layout, "layout", [&] {
    strew_job& held = handle(job, "job");
    std::int32_t& finished = required(done, "done");
    Budget budget;
    take(budget.instances, instances);
    take(budget.microseconds, finite_number(microseconds, "microseconds"));
    Layout made = empty_layout(held.source, held.region);
    held.job.resume(budget, made.instances);
    finished = held.job.done() ? 1 : 0;
    return new strew_layout(std::move(made), held.source);
  });
}

strew_error* strew_trails_create(const char* path, strew_trails** trails) {
  return created(trails, "trails", [&] {
    Trails file = path != nullptr ? load_trails(path_from(path, "path")) : Trails{};
    bake::TrailField field(file.view);
    for (bake::Actor& actor : file.actors) {
      field.add(std::move(actor));
    }
    return new strew_trails{.field = std::move(field)};
  });
}

void strew_trails_free(strew_trails* trails) { free_handle(trails); }

strew_error* strew_trails_set_view(strew_trails* trails, const strew_trail_view* view) {
  return guarded([&] {
    const strew_trail_view given = sized(view, "view");
    bake::TrailView wanted{.centre = {given.centre[0], given.centre[1]},
                           .follow = text_or_empty(given.follow)};
    take(wanted.size, given.side);
    take(wanted.resolution, given.resolution);
    handle(trails, "trails").field.set_view(wanted);
  });
}

strew_error* strew_trails_add(strew_trails* trails, const char* name, const strew_actor* actor) {
  return guarded([&] {
    const strew_actor given = sized(actor, "actor");
    bake::Actor wanted{.name = text_from(name, "name")};
    if (given.shape != nullptr) {
      const std::vector<std::string> shapes = bake::brush_shape_names();
      const auto found = std::find(shapes.begin(), shapes.end(), given.shape);
      if (found == shapes.end()) {
        refuse("shape", "there is no such brush", suggest_name(given.shape, shapes));
      }
      wanted.brush.shape = static_cast<bake::BrushShape>(found - shapes.begin());
    }
    take(wanted.diameter, given.diameter);
    take(wanted.lifetime, given.lifetime);
    take(wanted.rate, given.rate);
    handle(trails, "trails").field.add(std::move(wanted));
  });
}

strew_error* strew_trails_move(strew_trails* trails, const char* name, double time, double x,
                               double z, int32_t jump) {
  return guarded([&] {
    handle(trails, "trails").field.move(text_from(name, "name"), {time, {x, z}, {}, jump != 0});
  });
}

strew_error* strew_trails_remove(strew_trails* trails, const char* name) {
  return guarded([&] { handle(trails, "trails").field.remove(text_from(name, "name")); });
}

strew_error* strew_trails_update(strew_trails* trails, double time, strew_space space,
                                 strew_array* texels, strew_region* window) {
  return guarded([&] {
    bake::DirectionField& last = handle(trails, "trails").last;
    last = bake::field_in(space_from(space), trails->field.update(time));
    required(window, "window") = {last.window.x0, last.window.z0, last.window.x1, last.window.z1};
    give(texels, "texels",
         {0, last.image.values.data(), last.image.values.size() / 4, 4, STREW_F32});
  });
}
