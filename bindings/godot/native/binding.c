/* The extension's entry point, and the passing of values between Godot and our methods. */
#include "binding.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define ENTRY __declspec(dllexport)
#else
#define ENTRY __attribute__((visibility("default")))
#endif

#define ENGINE_FUNCTIONS(EACH)                                                          \
  EACH(ClassdbConstructObject, classdb_construct_object)                                \
  EACH(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)               \
  EACH(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)    \
  EACH(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)             \
  EACH(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                \
  EACH(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                   \
  EACH(GetVariantToTypeConstructor, get_variant_to_type_constructor)                    \
  EACH(ObjectSetInstance, object_set_instance)                                          \
  EACH(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                  \
  EACH(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)       \
  EACH(PackedFloat32ArrayOperatorIndex, packed_float32_array_operator_index)            \
  EACH(PackedFloat32ArrayOperatorIndexConst, packed_float32_array_operator_index_const) \
  EACH(PackedInt64ArrayOperatorIndex, packed_int64_array_operator_index)                \
  EACH(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                     \
  EACH(StringNewWithUtf8Chars, string_new_with_utf8_chars)                              \
  EACH(StringToUtf8Chars, string_to_utf8_chars)                                         \
  EACH(VariantCall, variant_call)                                                       \
  EACH(VariantCanConvertStrict, variant_can_convert_strict)                             \
  EACH(VariantConstruct, variant_construct)                                             \
  EACH(VariantDestroy, variant_destroy)                                                 \
  EACH(VariantGetPtrDestructor, variant_get_ptr_destructor)                             \
  EACH(VariantGetType, variant_get_type)                                                \
  EACH(VariantSetKeyed, variant_set_keyed)

static struct {
#define DECLARE(Type, name) GDExtensionInterface##Type name;
  ENGINE_FUNCTIONS(DECLARE)
} engine;

/* A String or a StringName. */
typedef struct Text {
  void* opaque;
} Text;

static GDExtensionClassLibraryPtr library;
static Text append_name, resize_name, size_name, parent_name;
static const Class* const kClasses[] = {&kReader, &kTrailField};

static Text name_of(const char* utf8) {
  Text name;
  engine.string_name_new_with_utf8_chars(&name, utf8);
  return name;
}

static void free_name(Text name) { engine.variant_get_ptr_destructor(TYPE(STRING_NAME))(&name); }

static void* inside(GDExtensionVariantType type, Variant* value) {
  return engine.variant_get_ptr_internal_getter(type)(value);
}

/* Calls a method of an array, with one argument or none. */
static Variant call_on(Variant* self, const Text* method, const Variant* argument) {
  Variant result;
  GDExtensionCallError error;
  const GDExtensionConstVariantPtr arguments[] = {argument};
  engine.variant_call(self, method, arguments, argument != NULL, &result, &error);
  return result;
}

Variant variant_of(GDExtensionVariantType type, const void* value) {
  Variant made;
  engine.get_variant_from_type_constructor(type)(&made, (void*)value);
  return made;
}

Variant integer(int64_t value) { return variant_of(TYPE(INT), &value); }

Variant text(const char* utf8) {
  Text string;
  engine.string_new_with_utf8_chars(&string, utf8);
  const Variant made = variant_of(TYPE(STRING), &string);
  engine.variant_get_ptr_destructor(TYPE(STRING))(&string);
  return made;
}

Variant empty(GDExtensionVariantType type) {
  Variant made;
  GDExtensionCallError error;
  engine.variant_construct(type, &made, NULL, 0, &error);
  return made;
}

Variant packed(GDExtensionVariantType type, size_t count, void** items) {
  Variant made = empty(type);
  const Variant size = integer((int64_t)count);
  call_on(&made, &resize_name, &size);
  void* array = inside(type, &made);
  if (type == TYPE(PACKED_FLOAT32_ARRAY)) {
    *items = engine.packed_float32_array_operator_index(array, 0);
  } else if (type == TYPE(PACKED_INT64_ARRAY)) {
    *items = engine.packed_int64_array_operator_index(array, 0);
  } else {
    *items = engine.packed_byte_array_operator_index(array, 0);
  }
  return made;
}

void append(Variant* array, Variant item) {
  call_on(array, &append_name, &item);
  engine.variant_destroy(&item);
}

void put(Variant* dictionary, const char* key, Variant value) {
  Variant name = text(key);
  GDExtensionBool valid;
  engine.variant_set_keyed(dictionary, &name, &value, &valid);
  engine.variant_destroy(&name);
  engine.variant_destroy(&value);
}

Variant outcome(strew_error* error) {
  const Variant made = text(error != NULL ? error->text : "");
  strew_error_free(error);
  return made;
}

static size_t arity(const Method* method) {
  size_t count = 0;
  while (method->arguments[count].name != NULL) {
    ++count;
  }
  return count;
}

static Argument argument_from(GDExtensionVariantType type, const void* value) {
  Argument made = {0};
  if (type == TYPE(STRING)) {
    const GDExtensionInt length = engine.string_to_utf8_chars(value, NULL, 0);
    char* utf8 = calloc((size_t)length + 1, 1);
    engine.string_to_utf8_chars(value, utf8, length);
    made.text = utf8;
  } else if (type == TYPE(PACKED_BYTE_ARRAY) || type == TYPE(PACKED_FLOAT32_ARRAY)) {
    Variant array = variant_of(type, value);
    Variant size = call_on(&array, &size_name, NULL);
    made.list.count = (size_t) * (int64_t*)inside(TYPE(INT), &size);
    if (made.list.count > 0 && type == TYPE(PACKED_BYTE_ARRAY)) {
      made.list.items = engine.packed_byte_array_operator_index_const(value, 0);
    } else if (made.list.count > 0) {
      made.list.items = engine.packed_float32_array_operator_index_const(value, 0);
    }
    engine.variant_destroy(&array);
  } else {
    memcpy(&made, value, type == TYPE(BOOL) ? sizeof made.truth : sizeof made.integer);
  }
  return made;
}

static Variant run(const Method* method, void* self, const GDExtensionConstTypePtr* values) {
  Argument arguments[kMostArguments] = {0};
  const size_t count = arity(method);
  for (size_t i = 0; i < count; ++i) {
    arguments[i] = argument_from(method->arguments[i].type, values[i]);
  }
  const Variant result = method->call(self, arguments);
  for (size_t i = 0; i < count; ++i) {
    if (method->arguments[i].type == TYPE(STRING)) {
      free((void*)arguments[i].text);
    }
  }
  return result;
}

/* From a script that knows the types. `result` already holds a value. */
static void typed_call(void* data, void* self, const GDExtensionConstTypePtr* values,
                       void* result) {
  const Method* method = data;
  Variant made = run(method, self, values);
  const GDExtensionPtrDestructor destroy = engine.variant_get_ptr_destructor(method->returns);
  if (destroy != NULL) {
    destroy(result);
  }
  engine.get_variant_to_type_constructor(method->returns)(result, &made);
  engine.variant_destroy(&made);
}

/* From anywhere else. */
static void checked_call(void* data, void* self, const GDExtensionConstVariantPtr* given,
                         GDExtensionInt count, void* result, GDExtensionCallError* error) {
  const Method* method = data;
  const int32_t wanted = (int32_t)arity(method);
  if (count != wanted) {
    *error = (GDExtensionCallError){count < wanted ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                                   : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                    0, wanted};
    return;
  }
  for (int32_t i = 0; i < wanted; ++i) {
    const GDExtensionVariantType type = method->arguments[i].type;
    if (!engine.variant_can_convert_strict(engine.variant_get_type(given[i]), type)) {
      *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)type};
      return;
    }
  }
  Variant values[kMostArguments]; /* Room enough for a value of any of our types. */
  GDExtensionConstTypePtr pointers[kMostArguments] = {0};
  for (int32_t i = 0; i < wanted; ++i) {
    engine.get_variant_to_type_constructor(method->arguments[i].type)(&values[i], (void*)given[i]);
    pointers[i] = &values[i];
  }
  const Variant made = run(method, self, pointers);
  memcpy(result, &made, sizeof made);
  for (int32_t i = 0; i < wanted; ++i) {
    const GDExtensionPtrDestructor destroy =
        engine.variant_get_ptr_destructor(method->arguments[i].type);
    if (destroy != NULL) {
      destroy(&values[i]);
    }
  }
}

static GDExtensionObjectPtr create(void* data, GDExtensionBool notify) {
  (void)notify;
  const Class* kind = data;
  const Text name = name_of(kind->name);
  GDExtensionObjectPtr object = engine.classdb_construct_object(&parent_name);
  engine.object_set_instance(object, &name, calloc(1, kind->size));
  free_name(name);
  return object;
}

static void release(void* data, void* self) {
  ((const Class*)data)->destroy(self);
  free(self);
}

static void register_method(const Text* owner, const Method* method) {
  enum { kUsageDefault = 6 };
  Text name = name_of(method->name), none = {0}, names[kMostArguments];
  GDExtensionPropertyInfo result = {method->returns, &none, &none, 0, &none, kUsageDefault};
  GDExtensionPropertyInfo arguments[kMostArguments];
  GDExtensionClassMethodArgumentMetadata metadata[kMostArguments] = {0};
  const size_t count = arity(method);
  for (size_t i = 0; i < count; ++i) {
    names[i] = name_of(method->arguments[i].name);
    arguments[i] = result;
    arguments[i].type = method->arguments[i].type;
    arguments[i].name = &names[i];
  }
  const GDExtensionClassMethodInfo info = {.name = &name,
                                           .method_userdata = (void*)method,
                                           .call_func = checked_call,
                                           .ptrcall_func = typed_call,
                                           .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
                                           .has_return_value = true,
                                           .return_value_info = &result,
                                           .argument_count = (uint32_t)count,
                                           .arguments_info = arguments,
                                           .arguments_metadata = metadata};
  engine.classdb_register_extension_class_method(library, owner, &info);
  for (size_t i = 0; i < count; ++i) {
    free_name(names[i]);
  }
  free_name(name);
}

static void start(void* data, GDExtensionInitializationLevel level) {
  (void)data;
  if (level != GDEXTENSION_INITIALIZATION_SCENE) {
    return;
  }
  append_name = name_of("append");
  resize_name = name_of("resize");
  size_name = name_of("size");
  parent_name = name_of("RefCounted");
  for (size_t i = 0; i < sizeof kClasses / sizeof kClasses[0]; ++i) {
    const Text name = name_of(kClasses[i]->name);
    const GDExtensionClassCreationInfo5 info = {.is_exposed = true,
                                                .create_instance_func = create,
                                                .free_instance_func = release,
                                                .class_userdata = (void*)kClasses[i]};
    engine.classdb_register_extension_class5(library, &name, &parent_name, &info);
    for (const Method* method = kClasses[i]->methods; method->name != NULL; ++method) {
      register_method(&name, method);
    }
    free_name(name);
  }
}

static void stop(void* data, GDExtensionInitializationLevel level) {
  (void)data;
  if (level != GDEXTENSION_INITIALIZATION_SCENE) {
    return;
  }
  for (size_t i = 0; i < sizeof kClasses / sizeof kClasses[0]; ++i) {
    const Text name = name_of(kClasses[i]->name);
    engine.classdb_unregister_extension_class(library, &name);
    free_name(name);
  }
  free_name(append_name);
  free_name(resize_name);
  free_name(size_name);
  free_name(parent_name);
}

ENTRY GDExtensionBool strew_godot_start(GDExtensionInterfaceGetProcAddress find,
                                        GDExtensionClassLibraryPtr own,
                                        GDExtensionInitialization* initialization) {
#define FIND(Type, name)                                                 \
  engine.name = (GDExtensionInterface##Type)(void (*)(void))find(#name); \
  if (engine.name == NULL) {                                             \
    return false;                                                        \
  }
  ENGINE_FUNCTIONS(FIND)
  library = own;
  *initialization =
      (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, start, stop};
  return true;
}
