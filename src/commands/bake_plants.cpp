// bake wind and bake rig, of one model or a folder of them.

#include <fmt/format.h>

#include <array>
#include <map>
#include <system_error>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "recipe/wind_keys.hpp"
#include "strew/io.hpp"

namespace strew::command {
namespace {

struct PlantJob {
  Path input, output, preview, finest;
};

bool is_gltf(const Path& path) {
  return extension_of(path) == ".glb" || extension_of(path) == ".gltf";
}

// In order of name, without hidden files or those of an output folder that lies inside.
std::vector<Path> models_under(const Path& folder, const Path& output) {
  std::vector<Path> models;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    const Path& path = entry->path();
    if (is_same_file(path, output) || path_text(path.filename()).starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_gltf(path)) {
      models.push_back(path);
    }
  }
  if (failure || models.empty()) {
    throw Error(ErrorKind::input, path_text(folder),
                failure ? "cannot read it: " + failure.message() : "it holds no .glb or .gltf file",
                "give a model, or a folder of models");
  }
  std::sort(models.begin(), models.end());
  return models;
}

// "trees/oak_LOD1.glb", "trees/oak_LOD0.glb" and "trees/oak.glb" all give "trees/oak".
Path family_of(const Path& model) {
  std::string name = path_text(model.stem());
  while (bake::lod_in_name(name) >= 0) {
    name.pop_back();
  }
  if (name != path_text(model.stem())) {
    name.erase(name.find_last_of("lL"));
    name.erase(name.find_last_not_of("_-. ") + 1);
  }
  return model.parent_path() / to_path(name);
}

std::vector<PlantJob> folder_jobs(const PlantJob& given) {
  if (is_gltf(given.output) || extension_of(given.preview) == ".png") {
    refuse(path_text(given.input), "it is a folder, so its outputs are many files",
           "give -o, and any --preview, a folder");
  }
  if (is_same_file(given.input, given.output)) {
    refuse(path_text(given.output), "baking into it would overwrite the models",
           "give -o another folder");
  }
  const std::vector<Path> models = models_under(given.input, given.output);
  const auto lod = [](const Path& model) { return bake::lod_in_name(path_text(model.stem())); };
  std::map<Path, Path> finest, sources;
  for (const Path& model : models) {
    Path& best = finest.emplace(family_of(model), model).first->second;
    best = lod(model) < lod(best) ? model : best;
  }
  std::vector<PlantJob> jobs;
  for (const Path& model : models) {
    Path relative = model.lexically_relative(given.input);
    PlantJob job{model, given.output / relative.replace_extension(".glb"), {}, given.finest};
    if (!given.preview.empty()) {
      job.preview = given.preview / relative.replace_extension(".png");
    }
    if (job.finest.empty() && finest[family_of(model)] != model) {
      job.finest = finest[family_of(model)];
    }
    if (const auto [other, fresh] = sources.emplace(job.output, model); !fresh) {
      refuse(path_text(model),
             "it and " + path_text(other->second) + " would be baked to the same file",
             "rename one of them");
    }
    jobs.push_back(job);
  }
  return jobs;
}

// A folder, one that is there or that ends with a slash, takes a file of the model's name.
PlantJob single_job(PlantJob job) {
  for (const auto& [path, extension] : {std::pair(&job.output, ".glb"), {&job.preview, ".png"}}) {
    if (!path->empty() && (!path->has_filename() || is_folder(*path))) {
      *path /= job.input.filename().replace_extension(extension);
    }
  }
  if (!job.preview.empty()) {
    require_png(job.preview, "a preview");
  }
  return job;
}

std::string plant_text(const BakedPlant& baked) {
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

Json plant_json(const PlantJob& job, const BakedPlant& baked) {
  const auto floats = [](Vec3 v) {
    return Json{json_float(v.x), json_float(v.y), json_float(v.z)};
  };
  Json json{{"input", path_text(job.input)}, {"outputs", paths_json(baked.files)}};
  if (!job.finest.empty()) {
    json["finest"] = path_text(job.finest);
  }
  if (baked.rig.bones.empty()) {
    json["reach"] = json_float(static_cast<float>(baked.model.sway));
  } else {
    json["bones"] = baked.rig.bones.size();
  }
  Json& parts = json["parts"] = Json::array();
  for (const bake::PlantPart& part : baked.plant.parts) {
    parts.push_back({{"kind", name_of(part.kind)},
                     {"parent", part.parent},
                     {"level", part.level},
                     {"length", json_float(part.length)},
                     {"phase", json_float(part.phase)},
                     {"pivot", floats(part.pivot)},
                     {"direction", floats(part.direction)}});
  }
  return json;
}

// In a folder, a model that fails does not stop the others, but the command fails in the end.
class PlantHandler : public Handler {
 protected:
  void declare(OptionList& visit) override {
    visit("input", given_.input, {"A .glb or .gltf plant, or a folder of them"},
          {"FILE|FOLDER", Use::argument});
    visit("output", given_.output, {"A .glb or .gltf file, or a folder"},
          {"FILE|FOLDER", Use::required});
    declare_own(visit);
    visit("finest", given_.finest,
          {"Take the parts and values of this, the plant's finest level of detail"});
    visit("preview", given_.preview, {"Draw the parts and the channels"}, {"FILE.png|FOLDER"});
    visit("unit_scale", unit_scale_, {"The length of one of the model's units", "", positive(1e6)},
          {"METRES"});
    declare_outside_files(visit);
  }
  virtual void declare_own(OptionList& visit) = 0;
  virtual BakedPlant bake_file(const PlantJob& job, PlantFileOptions options,
                               Warnings& warnings) = 0;

  double unit_scale_ = 1;

 private:
  void run() override {
    refuse_builtin(given_.input);
    const bool folder = is_folder(given_.input);
    const std::vector<PlantJob> jobs =
        folder ? folder_jobs(given_) : std::vector{single_job(given_)};
    Json plants = Json::array();
    std::vector<ErrorKind> failures;
    for (const PlantJob& job : jobs) {
      try {
        const BakedPlant baked = run_job(job);
        if (host_->json) {
          plants.push_back(plant_json(job, baked));
        } else {
          host_->print(printable(path_text(job.output)) + ": " + plant_text(baked) + "\n");
        }
      } catch (const Error& error) {
        if (!folder || error.kind() == ErrorKind::cancelled) {
          throw;
        }
        host_->tell(Severity::error, error.message());
        failures.push_back(error.kind());
      }
    }
    report({{"plants", plants}}, "");
    if (!failures.empty()) {
      throw Error(
          failures[0], path_text(given_.input),
          fmt::format("{} of its {} models could not be baked", failures.size(), jobs.size()),
          "see the errors above");
    }
  }

  BakedPlant run_job(const PlantJob& job) {
    refuse_overwriting(job.output, model_files(job.input));
    refuse_overwriting(job.output, model_files(job.finest));
    Warnings warnings;
    BakedPlant baked = bake_file(job, {{}, job.finest, allow_outside_files_}, warnings);
    warn(warnings);
    if (!job.preview.empty()) {
      write_image(job.preview, bake::preview_plant(baked.model, baked.plant), {.srgb = true});
      baked.files.push_back(job.preview);
    }
    return baked;
  }

  PlantJob given_;
};

class BakeWindCommand final : public PlantHandler {
  void declare_own(OptionList& visit) override { describe(visit, wind_); }

  BakedPlant bake_file(const PlantJob& job, PlantFileOptions options, Warnings& warnings) override {
    options.plant = {wind_.wood, wind_.leaves, wind_.occlusion, control_};
    return bake_wind_file(job.input, job.output, options,
                          {bake::wind_layout(wind_), wind_.pivot_space == "model", unit_scale_},
                          warnings);
  }

  WindSettings wind_;
};

class BakeRigCommand final : public PlantHandler {
  void declare_own(OptionList& visit) override {
    visit("max_bones", rig_.max_bones,
          {"The most bones in all, with the fixed root", "", between(2, 65535)});
    visit("max_chain", rig_.max_chain,
          {"The most bones along one stem or frond", "", between(1, 64)});
    visit("frequency", rig_.frequency, {"How fast a pushed frond swings", "", positive(100)},
          {"HERTZ"});
    visit("damping_ratio", rig_.damping_ratio,
          {"1 comes to rest without overshoot", "", positive(10)}, {"RATIO"});
    visit("wood", plant_.wood, {"Materials and nodes with this in their names are wood"});
    visit("leaves", plant_.leaves, {"Those with this in their names are leaves"});
  }

  BakedPlant bake_file(const PlantJob& job, PlantFileOptions options, Warnings& warnings) override {
    options.plant = plant_;
    options.plant.control = control_;
    rig_.unit_scale = unit_scale_;
    return bake_rig_file(job.input, job.output, options, rig_, warnings);
  }

  bake::RigOptions rig_;
  bake::PlantOptions plant_;
};

}  // namespace

void add_plant_commands(Registry& registry) {
  add<BakeWindCommand>(registry, "bake wind", "Add wind colours and pivots to a plant");
  add<BakeRigCommand>(registry, "bake rig", "Add a skin, with capsules and springs, to a plant");
}

}  // namespace strew::command
