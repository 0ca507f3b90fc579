/* StrewTrailField: actors, and the direction field that they leave. For one thread at a time. A
 * method that returns text returns its error, or "". */
#include <string.h>

#include "binding.h"

static void destroy(void* self) { strew_trails_free(*(strew_trails**)self); }

/* Null if it cannot be made, which the call that takes it then reports. */
static strew_trails* trails_of(void* self) {
  strew_trails** trails = self;
  if (*trails == NULL) {
    strew_error_free(strew_trails_create(NULL, trails));
  }
  return *trails;
}

static Variant set_view(void* self, const Argument* arguments) {
  const strew_trail_view view = {.size = sizeof view,
                                 .side = arguments[0].number,
                                 .resolution = (int32_t)arguments[1].integer,
                                 .centre = {arguments[2].number, arguments[3].number}};
  return outcome(strew_trails_set_view(trails_of(self), &view));
}

static Variant add(void* self, const Argument* arguments) {
  const strew_actor actor = {
      .size = sizeof actor, .diameter = arguments[1].number, .lifetime = arguments[2].number};
  return outcome(strew_trails_add(trails_of(self), arguments[0].text, &actor));
}

static Variant move(void* self, const Argument* arguments) {
  return outcome(strew_trails_move(trails_of(self), arguments[0].text, arguments[1].number,
                                   arguments[2].number, arguments[3].number, arguments[4].truth));
}

static Variant take_out(void* self, const Argument* arguments) {
  return outcome(strew_trails_remove(trails_of(self), arguments[0].text));
}

/* {"error"}, and if that is empty "texels" as RGBA floats and "window" as x0, z0, x1, z1. */
static Variant update(void* self, const Argument* arguments) {
  Variant result = empty(TYPE(DICTIONARY));
  strew_array texels = {.size = sizeof texels};
  strew_region at;
  strew_error* error =
      strew_trails_update(trails_of(self), arguments[0].number, STREW_SPACE_GODOT, &texels, &at);
  if (!error) {
    const size_t size = texels.count * 4 * sizeof(float);
    const float window[] = {(float)at.x0, (float)at.z0, (float)at.x1, (float)at.z1};
    void* bytes = NULL;
    const Variant copy = packed(TYPE(PACKED_BYTE_ARRAY), size, &bytes);
    memcpy(bytes, texels.data, size);
    put(&result, "texels", copy);
    put(&result, "window", variant_of(TYPE(VECTOR4), window));
  }
  put(&result, "error", outcome(error));
  return result;
}

static const Method kMethods[] = {
    {"set_view",
     set_view,
     TYPE(STRING),
     {{"side", TYPE(FLOAT)}, {"resolution", TYPE(INT)}, {"x", TYPE(FLOAT)}, {"z", TYPE(FLOAT)}}},
    {"add",
     add,
     TYPE(STRING),
     {{"actor", TYPE(STRING)}, {"diameter", TYPE(FLOAT)}, {"lifetime", TYPE(FLOAT)}}},
    {"move",
     move,
     TYPE(STRING),
     {{"actor", TYPE(STRING)},
      {"time", TYPE(FLOAT)},
      {"x", TYPE(FLOAT)},
      {"z", TYPE(FLOAT)},
      {"jump", TYPE(BOOL)}}},
    {"remove", take_out, TYPE(STRING), {{"actor", TYPE(STRING)}}},
    {"update", update, TYPE(DICTIONARY), {{"time", TYPE(FLOAT)}}},
    {0}};

const Class kTrailField = {"StrewTrailField", sizeof(strew_trails*), destroy, kMethods};
