/* Godot's values and classes, from C. gdextension_interface.h comes from the engine itself:
 * `godot --headless --dump-gdextension-interface`. */
#ifndef STREW_GODOT_BINDING_H
#define STREW_GODOT_BINDING_H

#include <stdbool.h>
#include <strew/strew.h>

#include "gdextension_interface.h"

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

/* A function that takes one by value takes it over. All zeros is null. */
typedef struct Variant {
  uint64_t opaque[3];
} Variant;

/* From the engine's own form of the type: an int64_t, a double, or the floats of a vector. */
Variant variant_of(GDExtensionVariantType type, const void* value);
Variant integer(int64_t value);
Variant text(const char* utf8);
Variant empty(GDExtensionVariantType type);
/* A PackedFloat32Array, PackedInt64Array or PackedByteArray of at least one item, to be filled. */
Variant packed(GDExtensionVariantType type, size_t count, void** items);
void append(Variant* array, Variant item);
void put(Variant* dictionary, const char* key, Variant value);

/* An error's text, or "" for none. It frees the error. */
Variant outcome(strew_error* error);

/* A method's argument, of the type that it declares. It lasts until the method returns. */
typedef union Argument {
  int64_t integer;
  double number;
  bool truth;
  const char* text;
  struct {
    const void* items;
    size_t count;
  } list; /* A PackedByteArray or a PackedFloat32Array. */
} Argument;

enum { kMostArguments = 6 };

typedef struct Method {
  const char* name;
  Variant (*call)(void* self, const Argument* arguments);
  GDExtensionVariantType returns;
  struct {
    const char* name; /* Null after the last. */
    GDExtensionVariantType type;
  } arguments[kMostArguments + 1];
} Method;

/* A RefCounted whose `self` is `size` bytes, which start as zeros. */
typedef struct Class {
  const char* name;
  size_t size;
  void (*destroy)(void* self);
  const Method* methods; /* The last has no name. */
} Class;

extern const Class kReader, kTrailField;

#endif
