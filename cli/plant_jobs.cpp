#include "plant_jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "console.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/io/models.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/rasters.hpp"

namespace strew::cli {
namespace {

using Path = std::filesystem::path;

struct PlantJob {
  Path input, output, preview, finest;
};

bool is_gltf(const Path& path) {
  return lower_extension(path) == ".glb" || lower_extension(path) == ".gltf";
}

// In order of name, without hidden files or those of an output folder that lies inside.
std::vector<Path> models_under(const Path& folder, const Path& output) {
  std::vector<Path> models;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    const Path& path = entry->path();
    if (is_same_file(path, output) || to_text(path.filename()).starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_gltf(path)) {
      models.push_back(path);
    }
  }
  if (failure || models.empty()) {
    throw Error(ErrorKind::input, to_text(folder),
                failure ? "cannot read it: " + failure.message() : "it holds no .glb or .gltf file",
                "give a model, or a folder of models");
  }
  std::sort(models.begin(), models.end());
  return models;
}

// "trees/oak_LOD1.glb", "trees/oak_LOD0.glb" and "trees/oak.glb" all give "trees/oak".
Path family_of(const Path& model) {
  std::string name = to_text(model.stem());
  while (bake::lod_in_name(name) >= 0) {
    name.pop_back();
  }
  if (name != to_text(model.stem())) {
    name.erase(name.find_last_of("lL"));
    name.erase(name.find_last_not_of("_-. ") + 1);
  }
  return model.parent_path() / to_path(name);
}

std::vector<PlantJob> folder_jobs(const Path& folder, const Path& output, const Path& previews) {
  if (is_gltf(output) || lower_extension(previews) == ".png") {
    throw Error(ErrorKind::usage, to_text(folder), "it is a folder, so its outputs are many files",
                "give -o, and any --preview, a folder");
  }
  if (is_same_file(folder, output)) {
    throw Error(ErrorKind::usage, to_text(output), "baking into it would overwrite the models",
                "give -o another folder");
  }
  const std::vector<Path> models = models_under(folder, output);
  const auto lod = [](const Path& model) { return bake::lod_in_name(to_text(model.stem())); };
  std::map<Path, Path> finest, sources;
  for (const Path& model : models) {
    Path& best = finest.emplace(family_of(model), model).first->second;
    best = lod(model) < lod(best) ? model : best;
  }
  std::vector<PlantJob> jobs;
  for (const Path& model : models) {
    Path relative = model.lexically_relative(folder);
    PlantJob job{model, output / relative.replace_extension(".glb")};
    job.preview = previews.empty() ? Path() : previews / relative.replace_extension(".png");
    job.finest = finest[family_of(model)] == model ? Path() : finest[family_of(model)];
    if (const auto [other, fresh] = sources.emplace(job.output, model); !fresh) {
      throw Error(ErrorKind::usage, to_text(model),
                  "it and " + to_text(other->second) + " would be baked to the same file",
                  "rename one of them");
    }
    jobs.push_back(job);
  }
  return jobs;
}

// A folder, one that is there or that ends with a slash, takes a file of the model's name.
Path file_for(const Path& model, const Path& given, const char* extension) {
  std::error_code ignored;
  const bool folder =
      !given.empty() && (!given.has_filename() || std::filesystem::is_directory(given, ignored));
  return folder ? given / model.filename().replace_extension(extension) : given;
}

PlantJob single_job(const Path& model, const Path& output, const Path& preview) {
  PlantJob job{model, file_for(model, output, ".glb"), file_for(model, preview, ".png")};
  if (!job.preview.empty() && lower_extension(job.preview) != ".png") {
    throw Error(ErrorKind::usage, to_text(job.preview), "a preview is a PNG file",
                "end its name with .png");
  }
  return job;
}

std::string summary_of(const BakedPlant& baked) {
  constexpr std::array<const char*, 5> kPlurals{"trunks", "branches", "fronds", "blades", "leaves"};
  std::map<bake::PartKind, std::size_t> counts;
  for (const bake::PlantPart& part : baked.plant.parts) {
    ++counts[part.kind];
  }
  const std::size_t parts = baked.plant.parts.size();
  std::string text = fmt::format("{} part{} (", parts, parts == 1 ? "" : "s");
  for (const auto& [kind, count] : counts) {
    text += fmt::format("{}{} {}", text.ends_with('(') ? "" : ", ", count,
                        count == 1 ? name_of(kind) : kPlurals.at(static_cast<std::size_t>(kind)));
  }
  return text +
         (baked.rig.bones.empty() ? ")" : fmt::format("), {} bones", baked.rig.bones.size()));
}

void write_vector(JsonWriter& json, std::string_view key, Vec3 v) {
  json.key(key).raw(
      fmt::format("[{}, {}, {}]", json_number(v.x), json_number(v.y), json_number(v.z)));
}

void write_report(JsonWriter& json, const PlantJob& job, const BakedPlant& baked) {
  json.begin_object().member("input", to_text(job.input)).key("outputs").begin_array();
  for (const Path& file : baked.files) {
    json.value(to_text(file));
  }
  json.end_array();
  if (!job.finest.empty()) {
    json.member("finest", to_text(job.finest));
  }
  if (baked.rig.bones.empty()) {
    json.member("reach", static_cast<float>(baked.model.sway));
  } else {
    json.member("bones", baked.rig.bones.size());
  }
  json.key("parts").begin_array();
  for (const bake::PlantPart& part : baked.plant.parts) {
    json.begin_object().member("kind", name_of(part.kind)).member("parent", part.parent);
    json.member("level", part.level).member("length", part.length).member("phase", part.phase);
    write_vector(json, "pivot", part.pivot);
    write_vector(json, "direction", part.direction);
    json.end_object();
  }
  json.end_array().end_object();
}

BakedPlant run_job(const PlantJob& job, const Arguments& arguments, const BakePlant& bake) {
  refuse_overwriting(job.output, model_files(job.input));
  refuse_overwriting(job.output, model_files(job.finest));
  const PlantFileOptions options{{arguments.texts("--wood"), arguments.texts("--leaves")},
                                 job.finest,
                                 arguments.has("--allow-outside-files")};
  Warnings warnings;
  BakedPlant baked = bake(job.input, job.output, options, warnings);
  print_warnings(warnings);
  if (!job.preview.empty()) {
    write_image(job.preview, bake::preview_plant(baked.model, baked.plant), {.srgb = true});
    baked.files.push_back(job.preview);
  }
  return baked;
}

}  // namespace

std::vector<Option> with_plant_options(std::vector<Option> own) {
  own.insert(own.begin(),
             {{"IN", "FILE|FOLDER", "A .glb or .gltf plant, or a folder of them", Use::required},
              {"-o,--output", "FILE|FOLDER", "A .glb or .gltf file, or a folder", Use::required}});
  own.insert(
      own.end(),
      {{"--wood", "NAME", "Materials and nodes with this in their names are wood", Use::repeated},
       {"--leaves", "NAME", "Those with this in their names are leaves", Use::repeated},
       {"--finest", "FILE",
        "Take the parts and values of this, the plant's finest level of detail"},
       {"--preview", "FILE.png|FOLDER", "Draw the parts and the channels"},
       {"--unit-scale", "METRES", "The length of one of the model's units (default 1)"},
       outside_files_option(),
       {"--json", "", "Print every part as JSON"}});
  return own;
}

void refuse_builtin(const Path& model) {
  if (to_text(model).starts_with("builtin:")) {
    throw Error(
        ErrorKind::usage, to_text(model), "a built-in model is not a file",
        R"(in a recipe, "wind": true bakes it, and `strew scatter --assets` writes it out)");
  }
}

double unit_scale(const Arguments& arguments) {
  const double metres = arguments.number("--unit-scale").value_or(1);
  if (metres <= 0) {
    throw Error(ErrorKind::usage, "--unit-scale", "it is not above 0", "give 0.01 for centimetres");
  }
  return metres;
}

int bake_plants(const Arguments& arguments, const BakePlant& bake) {
  const PlantJob given{arguments.path("IN"), arguments.path("--output"),
                       to_path(arguments.text("--preview"))};
  refuse_builtin(given.input);
  std::error_code ignored;
  const bool folder = std::filesystem::is_directory(given.input, ignored);
  std::vector<PlantJob> jobs =
      folder ? folder_jobs(given.input, given.output, given.preview)
             : std::vector{single_job(given.input, given.output, given.preview)};
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().key("plants").begin_array();
  std::vector<ErrorKind> failures;
  for (PlantJob& job : jobs) {
    job.finest = arguments.has("--finest") ? arguments.path("--finest") : job.finest;
    try {
      const BakedPlant baked = run_job(job, arguments, bake);
      if (arguments.has("--json")) {
        write_report(json, job, baked);
      } else {
        fmt::print("{}: {}\n", printable(to_text(job.output)), summary_of(baked));
      }
    } catch (const Error& error) {
      if (!folder) {
        throw;
      }
      print_error(error.what());
      failures.push_back(error.kind());
    }
  }
  if (arguments.has("--json")) {
    fmt::print("{}\n", json.end_array().end_object().text());
  }
  if (!failures.empty()) {
    throw Error(failures[0], to_text(given.input),
                fmt::format("{} of its {} models could not be baked", failures.size(), jobs.size()),
                "see the errors above");
  }
  return kDone;
}

}  // namespace strew::cli
