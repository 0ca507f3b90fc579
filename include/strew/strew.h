/* Strew's C API, in C99. docs/api.md has examples.
 *
 * Errors. A function that can fail returns null on success, or else an error for you to free. It
 * then leaves null in any handle that it would have made.
 * Structs. Zero one, and set its `size` to its sizeof. A member left at zero takes its default, and
 * so does a null pointer to options. Later versions only add members at the end.
 * Text is UTF-8, paths too. Nothing that you pass in is used after the call returns.
 * What you pass in is in Strew's space: right-handed, +Y up, metres and degrees.
 * Threads may share a handle through const pointers. Handles may be freed in any order.
 */
#ifndef STREW_H
#define STREW_H

#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define STREW_API __attribute__((visibility("default")))
#elif defined(STREW_BUILDING_C)
#define STREW_API __declspec(dllexport)
#else
#define STREW_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The library's version, such as "1.0.0". */
STREW_API const char* strew_version(void);

/* Errors, warnings and progress. */

/** Kinds of message. Those that the command line also has equal its exit status. */
enum {
  STREW_WARNING = 0,
  STREW_ERROR_USAGE = 2,     /**< A bad argument or recipe. */
  STREW_ERROR_INPUT = 3,     /**< An input file is missing, damaged or past a limit. */
  STREW_ERROR_OUTPUT = 4,    /**< Output cannot be written. */
  STREW_ERROR_CANCELLED = 5, /**< The progress callback asked to stop. */
  STREW_ERROR_MEMORY = 6,
  STREW_ERROR_INTERNAL = 7 /**< A fault of Strew's, or an exception out of a callback. */
};

/** The library makes these, and no string is null. */
typedef struct strew_message {
  int32_t kind;
  const char* text;  /**< The three parts below, on one line. */
  const char* place; /**< A file, a line, a recipe key or an argument. */
  const char* problem;
  const char* fix;
} strew_message;

typedef const strew_message strew_error;

/** Like every function here that frees, it accepts null. */
STREW_API void strew_error_free(strew_error* error);

/** How a call runs. None of it affects results. Callbacks come one at a time, from any thread. */
typedef struct strew_control {
  size_t size;
  int32_t threads;      /**< Default: every core. */
  double max_instances; /**< A run estimated to place more is refused. Default: 2e9. */
  /** Told the share done, from 0 to 1, as it gains 1% or 0.1 s passes. Return 0 to cancel. */
  int32_t (*progress)(void* user, double share);
  /** The message lasts until it returns. */
  void (*warning)(void* user, const strew_message* message);
  void* user;
} strew_control;

/* Spaces. */

typedef int32_t strew_space;
enum {
  STREW_SPACE_GLTF,   /**< Strew's own: (x, y, z) in metres. */
  STREW_SPACE_UNREAL, /**< (x, z, y) in centimetres. */
  STREW_SPACE_UNITY,  /**< (-x, y, z) in metres. */
  STREW_SPACE_GODOT,  /**< As glTF's. */
  STREW_SPACE_BLENDER /**< (x, -z, y) in metres. */
};

/** Converts a position or an offset in place: from Strew's space into `space`, and back. */
STREW_API strew_error* strew_position_in(strew_space space, double position[3]);
STREW_API strew_error* strew_position_from(strew_space space, double position[3]);

/** A half-open rectangle of the map: [x0, x1) by [z0, z1). */
typedef struct strew_region {
  double x0, z0, x1, z1;
} strew_region;

typedef int32_t strew_type;
enum { STREW_U8 = 1, STREW_U16, STREW_U32, STREW_U64, STREW_F32, STREW_F64 };

/* Recipes. */

/** A recipe's settings. Its files are opened when a scene or an editor is made from it. */
typedef struct strew_recipe strew_recipe;

STREW_API strew_error* strew_recipe_read(const char* path, strew_recipe** recipe);
/** Paths in `text` are relative to `folder`, or if that is null to the current folder. */
STREW_API strew_error* strew_recipe_parse(const char* text, const char* folder,
                                          strew_recipe** recipe);
STREW_API void strew_recipe_free(strew_recipe* recipe);

STREW_API strew_error* strew_recipe_set_seed(strew_recipe* recipe, uint64_t seed);
/** Lets models use buffers and textures from outside their own folders. */
STREW_API strew_error* strew_recipe_allow_outside_files(strew_recipe* recipe, int32_t allow);

/** Samples, row after row. Column is +X and row is +Z. Floats that are not finite are holes. */
typedef struct strew_raster {
  size_t size;
  const void* samples;
  size_t bytes;    /**< How many can be read at `samples`. */
  strew_type type; /**< U8, U16, F32, or F64, which is rounded to F32. */
  int32_t columns, rows;
  size_t row_bytes; /**< From one row to the next. Default: no gap. */
} strew_raster;

/** Copies samples to take the place of the heightmap's file. Integers need a "height_range". */
STREW_API strew_error* strew_recipe_set_heights(strew_recipe* recipe, const strew_raster* heights);
/** The same for one of the recipe's "masks". 1 or the integer type's maximum weighs 1. */
STREW_API strew_error* strew_recipe_set_mask(strew_recipe* recipe, const char* name,
                                             const strew_raster* weights);

/* Scenes. */

/** A checked recipe with its files loaded. It never changes. */
typedef struct strew_scene strew_scene;

STREW_API strew_error* strew_scene_create(const strew_recipe* recipe, const strew_control* control,
                                          strew_scene** scene);
STREW_API void strew_scene_free(strew_scene* scene);

/** All that its layers can grow on. */
STREW_API strew_error* strew_scene_region(const strew_scene* scene, strew_region* region);
/** The height of the ground; NaN off the terrain or in a hole. */
STREW_API strew_error* strew_scene_height_at(const strew_scene* scene, double x, double z,
                                             double* height);

/* Layouts. */

/** Instances, as columns cut into clusters. All that it gives out lasts until it is freed. */
typedef struct strew_layout strew_layout;

typedef struct strew_scatter_options {
  size_t size;
  const strew_region* region; /**< Default: the whole terrain. */
  const char* const* layers;  /**< Default: all. */
  size_t layer_count;
} strew_scatter_options;

STREW_API strew_error* strew_scatter(const strew_scene* scene, const strew_scatter_options* options,
                                     const strew_control* control, strew_layout** layout);
/** Reads a layout's file, or all of a world's folder. */
STREW_API strew_error* strew_layout_read(const char* path, const strew_control* control,
                                         strew_layout** layout);
STREW_API void strew_layout_free(strew_layout* layout);

typedef struct strew_info {
  size_t size;
  size_t instances, clusters;
  const char* const* attributes; /**< The names of its further columns, such as "phase". */
  size_t attribute_count;
  /** Layers, assets, levels of detail and the region, as in a .strew file: see docs/formats.md. */
  const char* json;
} strew_info;

STREW_API strew_error* strew_layout_info(const strew_layout* layout, strew_info* info);

/** Nearby instances of one asset, in key order: any prefix is an evenly thinned cluster. */
typedef struct strew_cluster {
  size_t size;
  size_t first, count;   /**< Its rows of every column. */
  uint32_t layer, asset; /**< Indices into the layers, and into that layer's assets. */
  const char *layer_name, *asset_name, *mesh;
  double origin[3];
  double min[3], max[3]; /**< Around the whole meshes, relative to `origin`. */
  double cull[2];        /**< Fade from, gone at; infinite for never. */
} strew_cluster;

/** Lengths are in the axes and units of `space`. */
STREW_API strew_error* strew_layout_cluster(const strew_layout* layout, size_t index,
                                            strew_space space, strew_cluster* cluster);

typedef int32_t strew_column;
enum {
  STREW_POSITIONS,       /**< 3 doubles: in the world, and exact. */
  STREW_OFFSETS,         /**< 3 floats: from the cluster's origin. Exact in metres. */
  STREW_ROTATIONS,       /**< 4 floats: a quaternion x, y, z, w. */
  STREW_SCALES,          /**< 3 floats. */
  STREW_MATRICES,        /**< 16 doubles: the X, Y and Z axes, then the position, 4 numbers each. */
  STREW_OFFSET_MATRICES, /**< 16 floats: the same, with the offset in place of the position. */
  STREW_IDS,             /**< A uint64_t, unique within its layer. */
  STREW_KEYS,            /**< A float: the share of the wanted density at which it appears. */
  STREW_LAYERS,          /**< A uint32_t, as strew_cluster's `layer`. */
  STREW_ASSETS           /**< A uint32_t, as strew_cluster's `asset`. */
};

/** `count` rows of `components` numbers, with no gaps. */
typedef struct strew_array {
  size_t size;
  const void* data;
  size_t count;
  int32_t components;
  strew_type type;
} strew_array;

/** Ids, keys, and in Strew's space offsets, rotations and scales, are the layout's own memory. Any
 * other column is computed on first use, and kept. */
STREW_API strew_error* strew_layout_column(const strew_layout* layout, strew_column column,
                                           strew_space space, strew_array* array);
STREW_API strew_error* strew_layout_attribute(const strew_layout* layout, const char* name,
                                              strew_array* array);

/* Files. The extension picks the format, and a call that fails leaves an earlier file whole. */

typedef struct strew_write_options {
  size_t size;
  int32_t ids;       /**< Adds ids, in formats that do not always hold them. */
  int32_t nodes;     /**< glTF: a plain node an instance. */
  int32_t terrain;   /**< Adds the ground. A layout that was read from a file has none. */
  strew_space space; /**< Of a CSV. Every other format has a space of its own. */
} strew_write_options;

STREW_API strew_error* strew_layout_write(const strew_layout* layout, const char* path,
                                          const strew_write_options* options);

/** Streams to a file, in memory that does not grow with it. `instances` may be null. */
STREW_API strew_error* strew_scatter_to_file(const strew_scene* scene, const char* path,
                                             const strew_scatter_options* options,
                                             const strew_write_options* writing,
                                             const strew_control* control, uint64_t* instances);

typedef struct strew_build_options {
  size_t size;
  const char* format; /**< The cells' extension, without its dot. Default: the world's, or "glb". */
  int32_t cell_size;  /**< Metres. Default: the world's, or 256. */
  int32_t ignore_cache;
} strew_build_options;

typedef struct strew_build_report {
  size_t size;
  uint64_t instances, cells; /**< In the whole world. */
  uint64_t cells_covered;    /**< Empty ones too. */
  uint64_t cells_computed, files_written, files_removed;
} strew_build_report;

/** Writes a folder of cells, or brings one up to date. `report` may be null. */
STREW_API strew_error* strew_build_world(const strew_scene* scene, const char* folder,
                                         const strew_build_options* options,
                                         const strew_control* control, strew_build_report* report);

/* Commands. */

/** What a command printed. The library makes it. */
typedef struct strew_report {
  const char* json; /**< As `--json` prints it. */
  int32_t finding;  /**< A check failed, or a diff found changes. */
} strew_report;

/** Runs any command of docs/commands.md, such as "check", "select", "preview" or "bake trails".
 * `options` is a JSON object, such as {"at": [10, 20], "layer": ["trees"]}, or null for none.
 * A `scene` takes the place of the option "recipe". It and `report` may be null. */
STREW_API strew_error* strew_run(const char* command, const char* options, const strew_scene* scene,
                                 const strew_control* control, const strew_report** report);
STREW_API void strew_report_free(const strew_report* report);

/* Fields, and placing while a game runs. See docs/fields.md and docs/runtime.md. */

/** A field's name, or any expression, at `count` places of x and z; NaN where there is no ground.
 * One call for many places is much faster than many calls. */
STREW_API strew_error* strew_scene_field(const strew_scene* scene, const char* expression,
                                         const double* places, size_t count, float* values);

/** Places any part of any layer on the caller's thread, exactly as strew_scatter would. */
typedef struct strew_runtime strew_runtime;

STREW_API strew_error* strew_runtime_create(const strew_scene* scene, strew_runtime** runtime);
STREW_API void strew_runtime_free(strew_runtime* runtime);
STREW_API strew_error* strew_runtime_place(const strew_runtime* runtime, const char* layer,
                                           const strew_region* region, strew_layout** layout);

/** The same, a little at a time. For one thread at a time. */
typedef struct strew_job strew_job;

STREW_API strew_error* strew_job_create(const strew_runtime* runtime, const char* layer,
                                        const strew_region* region, strew_job** job);
STREW_API void strew_job_free(strew_job* job);
/** Gives the next instances, which may be none, within both limits; 0 is no limit. */
STREW_API strew_error* strew_job_resume(strew_job* job, size_t instances, double microseconds,
                                        strew_layout** layout, int32_t* done);

/* For a host that streams and draws by itself, as the Godot add-on does. */

/** A JSON list of the absolute paths that a scene of this recipe reads, whether or not they exist.
 * Watch them to follow its saves, and ship them with it. */
STREW_API strew_error* strew_recipe_files(const strew_recipe* recipe, const strew_report** report);
/** For use beside a built world: only "runtime" layers bake their "lods": "auto". */
STREW_API strew_error* strew_recipe_skip_built_lods(strew_recipe* recipe);

/** A built world's manifest and models. Its cells stay on disk. */
typedef struct strew_world strew_world;

STREW_API strew_error* strew_world_read(const char* folder, const strew_control* control,
                                        strew_world** world);
STREW_API void strew_world_free(strew_world* world);
/** Verifies and reads a cell, with all the world's layers. One that it does not list is empty. */
STREW_API strew_error* strew_world_cell(const strew_world* world, int64_t x, int64_t z,
                                        strew_layout** layout);

/** Writes a glTF file with each asset and its levels once, as a world's assets.glb has them. */
STREW_API strew_error* strew_layout_write_assets(const strew_layout* layout, const char* path);
/** Writes one asset's finest model as it is placed, with its wind, as strew_bake_rig takes it. */
STREW_API strew_error* strew_layout_write_model(const strew_layout* layout, uint32_t layer,
                                                uint32_t asset, const char* path);
/** Writes the terrain and the surfaces alone, in a format that holds scenes. */
STREW_API strew_error* strew_scene_write_ground(const strew_scene* scene, const char* path);

/* Trails, frame by frame. docs/trails.md has the defaults. Times are seconds. */

/** Actors, and the direction field that they leave. For one thread at a time. */
typedef struct strew_trails strew_trails;

/** A square window on the world. */
typedef struct strew_trail_view {
  size_t size;
  double side;        /**< Metres. */
  int32_t resolution; /**< Texels along a side. */
  double centre[2];
  const char* follow; /**< An actor to keep at the centre instead. */
} strew_trail_view;

/** With the actors and the window of a trails file, or with none if `path` is null. */
STREW_API strew_error* strew_trails_create(const char* path, strew_trails** trails);
STREW_API void strew_trails_free(strew_trails* trails);
STREW_API strew_error* strew_trails_set_view(strew_trails* trails, const strew_trail_view* view);

typedef struct strew_actor {
  size_t size;
  const char* shape; /**< Of its brush, as in strew_brush_options. */
  double diameter, lifetime, rate;
} strew_actor;

STREW_API strew_error* strew_trails_add(strew_trails* trails, const char* name,
                                        const strew_actor* actor);
/** Extends an actor's path. With `jump`, it leaves no trail on the way. */
STREW_API strew_error* strew_trails_move(strew_trails* trails, const char* name, double time,
                                         double x, double z, int32_t jump);
/** Its trail stays until it has faded. */
STREW_API strew_error* strew_trails_remove(strew_trails* trails, const char* name);
/** The field at `time` as RGBA floats, row after row, which last until the next update. */
STREW_API strew_error* strew_trails_update(strew_trails* trails, double time, strew_space space,
                                           strew_array* texels, strew_region* window);

/* Painting and hand edits. docs/painting.md says what each does. */

/** A scene that changes. An edit that fails changes nothing. For one thread at a time. */
typedef struct strew_editor strew_editor;

/** It keeps this control's `threads` and `max_instances`; each edit takes its own callbacks. */
STREW_API strew_error* strew_editor_create(const strew_recipe* recipe, const strew_control* control,
                                           strew_editor** editor);
STREW_API void strew_editor_free(strew_editor* editor);

/** The world with every edit so far. Later edits leave it as it is. */
STREW_API strew_error* strew_editor_scene(const strew_editor* editor, strew_scene** scene);
/** Brings the recipe's edit log up to date. Nothing else that an editor does writes a file. */
STREW_API strew_error* strew_editor_save(strew_editor* editor);

/** What an edit did, to other layers too. The library makes it, and frees its layouts with it.
 * Each edit gives one unless its `changes` is null. Take `removed` away first. */
typedef struct strew_changes {
  const strew_layout *added, *removed, *changed;
  const char* why_none; /**< A clause if nothing changed, else empty. */
} strew_changes;

STREW_API void strew_changes_free(const strew_changes* changes);

enum { STREW_PAINT, STREW_ERASE, STREW_REAPPLY };

typedef struct strew_stroke {
  size_t size;
  int32_t tool;
  const char* const* layers;
  size_t layer_count;
  const double* path; /**< x, y and z of each point. One makes a disc, and more make a line. */
  size_t point_count;
  int32_t sphere; /**< Distances count height too; otherwise y is ignored. */
  double radius, falloff;
  const double* pressure; /**< From 0 to 1. Default: 1. */
  const double* coverage; /**< The target. Default: 1 to paint, and 0 to erase. */
  int32_t ignore_rules;
  const char* const* assets; /**< Default: all. */
  size_t asset_count;
  const char* const* surfaces; /**< Default: all. */
  size_t surface_count;
  const char *stamp, *stamp_channel; /**< An image, relative to the recipe, that shapes it. */
  double stamp_angle;
  const char* const* settings; /**< To reapply: each is KEY=JSON, such as "scale=[2, 3]". */
  size_t setting_count;
  const double* density_adjust;
} strew_stroke;

STREW_API strew_error* strew_editor_apply(strew_editor* editor, const strew_stroke* stroke,
                                          const strew_control* control,
                                          const strew_changes** changes);

/** Each pointer is to x, y and z. With nothing set, an edit pins its instances. */
typedef struct strew_hand_edit {
  size_t size;
  const double* move;   /**< Slides over the ground by x and z, and lifts by y. */
  const double* rotate; /**< About the world's X, then Y, then Z. */
  const double* scale;  /**< Multiplies the scale. */
  int32_t snap;         /**< Then stands it on the ground. */
  int32_t duplicate;    /**< Does all this to a copy. */
} strew_hand_edit;

STREW_API strew_error* strew_editor_edit(strew_editor* editor, const char* layer,
                                         const uint64_t* ids, size_t count,
                                         const strew_hand_edit* how, const strew_control* control,
                                         const strew_changes** changes);
STREW_API strew_error* strew_editor_remove(strew_editor* editor, const char* layer,
                                           const uint64_t* ids, size_t count,
                                           const strew_control* control,
                                           const strew_changes** changes);
/** With a null `asset` the layer's weights choose. `how` may give its rotation and scale. */
STREW_API strew_error* strew_editor_add(strew_editor* editor, const char* layer, double x, double z,
                                        const char* asset, const strew_hand_edit* how,
                                        const strew_control* control,
                                        const strew_changes** changes);
/** `replacement` is another asset of the layer, or else a mesh as the recipe would name it. */
STREW_API strew_error* strew_editor_replace_asset(strew_editor* editor, const char* layer,
                                                  const char* asset, const char* replacement,
                                                  const strew_control* control,
                                                  const strew_changes** changes);
STREW_API strew_error* strew_editor_remove_asset(strew_editor* editor, const char* layer,
                                                 const char* asset, const strew_control* control,
                                                 const strew_changes** changes);
/** Holds instances as they stand. A lock needs a region. */
STREW_API strew_error* strew_editor_lock(strew_editor* editor, const strew_scatter_options* where,
                                         const strew_control* control,
                                         const strew_changes** changes);
STREW_API strew_error* strew_editor_unlock(strew_editor* editor, const strew_scatter_options* where,
                                           const strew_control* control,
                                           const strew_changes** changes);
/** Takes back the last edit, even one that the log was loaded with. */
STREW_API strew_error* strew_editor_undo(strew_editor* editor, const strew_control* control,
                                         const strew_changes** changes);
/** Puts back what undo took, unless another edit has come since. */
STREW_API strew_error* strew_editor_redo(strew_editor* editor, const strew_control* control,
                                         const strew_changes** changes);

/* Baking. These run `strew bake wind`, `rig` and `brush`, as strew_run can. */

typedef struct strew_plant_options {
  size_t size;
  const char* const* wood; /**< Materials or nodes whose names hold one of these are wood. */
  size_t wood_count;
  const char* const* leaves;
  size_t leaves_count;
  const char* finest; /**< The file of the finest level of detail, if this is another. */
  double unit_scale;  /**< Default: 1. */
  int32_t allow_outside_files;
} strew_plant_options;

typedef struct strew_wind_options {
  size_t size;
  const char* preset;        /**< "strew", "crysis", "unity-tree" or "unity-grass". */
  const char* into;          /**< "color1", "color0" or "uv". */
  const int32_t* uv;         /**< Default: 2. */
  const char* const* pivots; /**< Any of "uv", "color" and "painter", or "none". */
  size_t pivot_count;
  const char* pivot_space; /**< "mesh" or "model". */
  int32_t occlusion;
  int32_t force; /**< Overwrites colours or UV sets that are in the way. */
} strew_wind_options;

/** Copies a glTF model with wind data added. */
STREW_API strew_error* strew_bake_wind(const char* input, const char* output,
                                       const strew_plant_options* plant,
                                       const strew_wind_options* options,
                                       const strew_control* control);

typedef struct strew_rig_options {
  size_t size;
  int32_t max_bones, max_chain; /**< Defaults: 64 and 4. */
  double frequency;             /**< Hertz. Default: 1.5. */
  const double* damping_ratio;  /**< Default: 0.4. */
} strew_rig_options;

/** Copies a glTF model with a skin, capsules and springs added. */
STREW_API strew_error* strew_bake_rig(const char* input, const char* output,
                                      const strew_plant_options* plant,
                                      const strew_rig_options* options,
                                      const strew_control* control);

typedef struct strew_brush_options {
  size_t size;
  const char* shape;       /**< "radial", "inward", "swirl", "directional", "ring" or "wake". */
  int32_t brush_size;      /**< Texels across. Default: 256. */
  int32_t bits;            /**< 8 or 16 for PNG; 32 or 16 for EXR. Default: the first. */
  double radius, hardness; /**< Defaults: 0.5 of the width, and 2.333. */
  double rotation;
  const double* strength; /**< From -1 to 1. Default: 1. */
  strew_space space;      /**< Whose axes red and green follow. */
} strew_brush_options;

/** Writes a direction brush as a .png or an .exr. */
STREW_API strew_error* strew_bake_brush(const char* output, const strew_brush_options* options);

#ifdef __cplusplus
}
#endif

#endif
