/* StrewReader: one recipe or one built world, whose instances it gives as MultiMesh buffers. Once
 * it is open, any number of threads can call it. A method that returns text returns its error, or
 * "".
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "binding.h"

typedef struct Reader {
  strew_scene* scene;
  strew_runtime* runtime;
  strew_world* world;
  strew_layout* assets; /* It has no instances. */
} Reader;

/* What a caller wants of each layer. A buffer with colours has the tint, and then the phase. */
enum { kSkip, kTransforms, kWithColors };
enum { kTransformFloats = 12, kColorFloats = 8 };
/* Godot takes a MultiMesh's buffer in one step, which must fit in a frame's budget. */
enum { kMostRows = 1024 };

static void destroy(void* self) {
  Reader* reader = self;
  strew_layout_free(reader->assets);
  strew_world_free(reader->world);
  strew_runtime_free(reader->runtime);
  strew_scene_free(reader->scene);
  *reader = (Reader){0};
}

static void keep_warning(void* warnings, const strew_message* message) {
  append(warnings, text(message->text));
}

static strew_control warning_into(Variant* warnings) {
  return (strew_control){.size = sizeof(strew_control), .warning = keep_warning, .user = warnings};
}

/* Adds "error", "warnings" and, as JSON, "layout". */
static Variant opened(const Reader* reader, Variant result, Variant warnings, strew_error* error) {
  strew_info info = {.size = sizeof info};
  error = error ? error : strew_layout_info(reader->assets, &info);
  put(&result, "layout", text(error ? "" : info.json));
  put(&result, "warnings", warnings);
  put(&result, "error", outcome(error));
  return result;
}

/* A JSON list of the files that a recipe reads; empty if the recipe itself cannot be read. */
static Variant files_of(void* self, const Argument* arguments) {
  (void)self;
  strew_recipe* recipe = NULL;
  const strew_report* files = NULL;
  strew_error* error = strew_recipe_read(arguments[0].text, &recipe);
  error = error ? error : strew_recipe_files(recipe, &files);
  const Variant list = text(error ? "[]" : files->json);
  strew_error_free(error);
  strew_report_free(files);
  strew_recipe_free(recipe);
  return list;
}

/* The seed is in decimal, or empty for the recipe's own. The result also has "region". */
static Variant open_recipe(void* self, const Argument* arguments) {
  Reader* reader = self;
  destroy(reader);
  Variant result = empty(TYPE(DICTIONARY)), warnings = empty(TYPE(ARRAY));
  const strew_control control = warning_into(&warnings);
  strew_recipe* recipe = NULL;
  strew_region region = {0};
  strew_error* error = strew_recipe_read(arguments[0].text, &recipe);
  if (!error && arguments[1].text[0] != '\0') {
    error = strew_recipe_set_seed(recipe, strtoull(arguments[1].text, NULL, 10));
  }
  if (!error && arguments[2].truth) {
    error = strew_recipe_skip_built_lods(recipe);
  }
  error = error ? error : strew_scene_create(recipe, &control, &reader->scene);
  error = error ? error : strew_runtime_create(reader->scene, &reader->runtime);
  error = error ? error : strew_scene_region(reader->scene, &region);
  const strew_region outside = {region.x1 + 1, region.z1 + 1, region.x1 + 2, region.z1 + 2};
  const strew_scatter_options nowhere = {.size = sizeof nowhere, .region = &outside};
  error = error ? error : strew_scatter(reader->scene, &nowhere, NULL, &reader->assets);
  strew_recipe_free(recipe);
  const float rect[] = {(float)region.x0, (float)region.z0, (float)(region.x1 - region.x0),
                        (float)(region.z1 - region.z0)};
  put(&result, "region", variant_of(TYPE(RECT2), rect));
  return opened(reader, result, warnings, error);
}

static Variant open_world(void* self, const Argument* arguments) {
  Reader* reader = self;
  destroy(reader);
  Variant warnings = empty(TYPE(ARRAY));
  const strew_control control = warning_into(&warnings);
  strew_error* error = strew_world_read(arguments[0].text, &control, &reader->world);
  error = error ? error : strew_world_cell(reader->world, INT64_MAX, 0, &reader->assets);
  return opened(reader, empty(TYPE(DICTIONARY)), warnings, error);
}

typedef struct Columns {
  strew_array offsets, rotations, scales, ids;
  strew_array tints, phases; /* With no data if the layout has none. */
} Columns;

static strew_error* columns_of(const strew_layout* layout, Columns* columns) {
  const strew_array none = {.size = sizeof none};
  *columns = (Columns){none, none, none, none, none, none};
  strew_error_free(strew_layout_attribute(layout, "tint", &columns->tints));
  strew_error_free(strew_layout_attribute(layout, "phase", &columns->phases));
  const strew_space space = STREW_SPACE_GODOT;
  strew_error* error = strew_layout_column(layout, STREW_OFFSETS, space, &columns->offsets);
  error = error ? error : strew_layout_column(layout, STREW_ROTATIONS, space, &columns->rotations);
  error = error ? error : strew_layout_column(layout, STREW_SCALES, space, &columns->scales);
  return error ? error : strew_layout_column(layout, STREW_IDS, space, &columns->ids);
}

/* The top three rows of the instance's matrix. */
static void write_transform(const Columns* columns, size_t row, float* out) {
  const float* p = (const float*)columns->offsets.data + 3 * row;
  const float* q = (const float*)columns->rotations.data + 4 * row;
  const float* s = (const float*)columns->scales.data + 3 * row;
  const float x = q[0], y = q[1], z = q[2], w = q[3];
  const float turn[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                            {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                            {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      out[4 * i + j] = turn[i][j] * s[j];
    }
    out[4 * i + 3] = p[i];
  }
}

static void write_colors(const Columns* columns, size_t row, float* out) {
  const float plain[kColorFloats] = {1, 1, 1, 1};
  memcpy(out, plain, sizeof plain);
  if (columns->tints.components == 3) {
    memcpy(out, (const float*)columns->tints.data + 3 * row, 3 * sizeof(float));
  }
  if (columns->phases.components == 1) {
    out[4] = ((const float*)columns->phases.data)[row];
  }
}

/* [layer, asset, origin, bounds from the origin, buffer, ids, the greatest scale, the square of the
 * farthest that a metre of the model's height leans across the map] */
static Variant cluster_from(const strew_cluster* cluster, const Columns* columns, bool colors) {
  float origin[3], box[6];
  for (int i = 0; i < 3; ++i) {
    origin[i] = (float)cluster->origin[i];
    box[i] = (float)cluster->min[i];
    box[3 + i] = (float)(cluster->max[i] - cluster->min[i]);
  }
  Variant made = empty(TYPE(ARRAY));
  append(&made, integer(cluster->layer));
  append(&made, integer(cluster->asset));
  append(&made, variant_of(TYPE(VECTOR3), origin));
  append(&made, variant_of(TYPE(AABB), box));
  const size_t stride = kTransformFloats + (colors ? kColorFloats : 0);
  void* items = NULL;
  const Variant buffer = packed(TYPE(PACKED_FLOAT32_ARRAY), cluster->count * stride, &items);
  double squared_lean = 0;
  for (size_t i = 0; i < cluster->count; ++i) {
    float* out = (float*)items + i * stride;
    write_transform(columns, cluster->first + i, out);
    const double own = out[1] * out[1] + out[9] * out[9];
    squared_lean = own > squared_lean ? own : squared_lean;
    if (colors) {
      write_colors(columns, cluster->first + i, out + kTransformFloats);
    }
  }
  append(&made, buffer);
  const Variant ids = packed(TYPE(PACKED_INT64_ARRAY), cluster->count, &items);
  memcpy(items, (const uint64_t*)columns->ids.data + cluster->first,
         cluster->count * sizeof(uint64_t));
  append(&made, ids);
  const float* scales = (const float*)columns->scales.data + 3 * cluster->first;
  double largest = 0;
  for (size_t i = 0; i < 3 * cluster->count; ++i) {
    largest = fabs(scales[i]) > largest ? fabs(scales[i]) : largest;
  }
  append(&made, variant_of(TYPE(FLOAT), &largest));
  append(&made, variant_of(TYPE(FLOAT), &squared_lean));
  return made;
}

/* In equal parts if it is large. They share its bounds. */
static void append_parts(Variant* clusters, strew_cluster part, const Columns* columns,
                         bool colors) {
  size_t left = part.count;
  for (size_t parts = (left + kMostRows - 1) / kMostRows; parts > 0; --parts) {
    part.count = left / parts;
    append(clusters, cluster_from(&part, columns, colors));
    part.first += part.count;
    left -= part.count;
  }
}

/* {"clusters", "error"}. It frees the layout. */
static Variant clusters_of(strew_layout* layout, const Argument* wanted, strew_error* error) {
  Variant result = empty(TYPE(DICTIONARY)), clusters = empty(TYPE(ARRAY));
  Columns columns;
  /* The last row of a cluster says when all are done, without the JSON of strew_layout_info. */
  size_t done = 0;
  const uint8_t* forms = wanted->list.items;
  error = error ? error : columns_of(layout, &columns);
  for (size_t i = 0; !error && done < columns.ids.count; ++i) {
    strew_cluster cluster = {.size = sizeof cluster};
    error = strew_layout_cluster(layout, i, STREW_SPACE_GODOT, &cluster);
    done += cluster.count;
    const int form = cluster.layer < wanted->list.count ? forms[cluster.layer] : kSkip;
    if (!error && form != kSkip) {
      append_parts(&clusters, cluster, &columns, form == kWithColors);
    }
  }
  strew_layout_free(layout);
  put(&result, "clusters", clusters);
  put(&result, "error", outcome(error));
  return result;
}

static Variant place(void* self, const Argument* arguments) {
  const double x = (double)arguments[0].integer, z = (double)arguments[1].integer;
  const double side = (double)arguments[2].integer;
  const strew_region region = {x * side, z * side, (x + 1) * side, (z + 1) * side};
  strew_layout* layout = NULL;
  strew_error* error =
      strew_runtime_place(((Reader*)self)->runtime, arguments[3].text, &region, &layout);
  return clusters_of(layout, &arguments[4], error);
}

static Variant read_cell(void* self, const Argument* arguments) {
  strew_layout* layout = NULL;
  strew_error* error =
      strew_world_cell(((Reader*)self)->world, arguments[0].integer, arguments[1].integer, &layout);
  return clusters_of(layout, &arguments[2], error);
}

/* The rows of a buffer whose origins are within a distance of a point of the map, as an Array. A
 * script's loop over a few clusters would take most of a frame's budget. */
static Variant rows_within(void* self, const Argument* arguments) {
  (void)self;
  const float* buffer = arguments[0].list.items;
  const size_t stride = (size_t)arguments[1].integer;
  const size_t count = stride < kTransformFloats ? 0 : arguments[0].list.count / stride;
  const double reach = arguments[4].number;
  Variant rows = empty(TYPE(ARRAY));
  for (size_t row = 0; row < count && reach >= 0; ++row) {
    const double x = buffer[row * stride + 3] - arguments[2].number;
    const double z = buffer[row * stride + 11] - arguments[3].number;
    if (x * x + z * z <= reach * reach) {
      append(&rows, integer((int64_t)row));
    }
  }
  return rows;
}

static Variant height_at(void* self, const Argument* arguments) {
  double height = NAN;
  strew_error_free(strew_scene_height_at(((Reader*)self)->scene, arguments[0].number,
                                         arguments[1].number, &height));
  return variant_of(TYPE(FLOAT), &height);
}

static Variant write_assets(void* self, const Argument* arguments) {
  return outcome(strew_layout_write_assets(((Reader*)self)->assets, arguments[0].text));
}

static Variant write_ground(void* self, const Argument* arguments) {
  return outcome(strew_scene_write_ground(((Reader*)self)->scene, arguments[0].text));
}

/* Writes the model to one file, and its rig to another. */
static Variant write_rig(void* self, const Argument* arguments) {
  const char *model = arguments[2].text, *rig = arguments[3].text;
  const strew_rig_options options = {.size = sizeof options,
                                     .max_bones = (int32_t)arguments[4].integer,
                                     .damping_ratio = &arguments[5].number};
  strew_error* error =
      strew_layout_write_model(((Reader*)self)->assets, (uint32_t)arguments[0].integer,
                               (uint32_t)arguments[1].integer, model);
  return outcome(error ? error : strew_bake_rig(model, rig, NULL, &options, NULL));
}

static const Method kMethods[] = {
    {"files_of", files_of, TYPE(STRING), {{"recipe", TYPE(STRING)}}},
    {"open_recipe",
     open_recipe,
     TYPE(DICTIONARY),
     {{"path", TYPE(STRING)}, {"seed", TYPE(STRING)}, {"is_beside_world", TYPE(BOOL)}}},
    {"open_world", open_world, TYPE(DICTIONARY), {{"folder", TYPE(STRING)}}},
    {"place",
     place,
     TYPE(DICTIONARY),
     {{"x", TYPE(INT)},
      {"z", TYPE(INT)},
      {"side", TYPE(INT)},
      {"layer", TYPE(STRING)},
      {"wanted", TYPE(PACKED_BYTE_ARRAY)}}},
    {"read_cell",
     read_cell,
     TYPE(DICTIONARY),
     {{"x", TYPE(INT)}, {"z", TYPE(INT)}, {"wanted", TYPE(PACKED_BYTE_ARRAY)}}},
    {"rows_within",
     rows_within,
     TYPE(ARRAY),
     {{"buffer", TYPE(PACKED_FLOAT32_ARRAY)},
      {"stride", TYPE(INT)},
      {"x", TYPE(FLOAT)},
      {"z", TYPE(FLOAT)},
      {"reach", TYPE(FLOAT)}}},
    {"height_at", height_at, TYPE(FLOAT), {{"x", TYPE(FLOAT)}, {"z", TYPE(FLOAT)}}},
    {"write_assets", write_assets, TYPE(STRING), {{"path", TYPE(STRING)}}},
    {"write_ground", write_ground, TYPE(STRING), {{"path", TYPE(STRING)}}},
    {"write_rig",
     write_rig,
     TYPE(STRING),
     {{"layer", TYPE(INT)},
      {"asset", TYPE(INT)},
      {"model", TYPE(STRING)},
      {"rig", TYPE(STRING)},
      {"bones", TYPE(INT)},
      {"damping_ratio", TYPE(FLOAT)}}},
    {0}};

const Class kReader = {"StrewReader", sizeof(Reader), destroy, kMethods};
