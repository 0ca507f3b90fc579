// Reads a recipe's log, line by line, and the files that it names.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <system_error>

#include "io/edits/format.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_routing.hpp"
#include "strew/io/edits.hpp"
#include "strew/io/models.hpp"
#include "strew/io/rasters.hpp"

namespace strew {
namespace {

namespace fs = std::filesystem;

bool is_conflict_marker(std::string_view line) {
  return line.starts_with("<<<<<<<") || line.starts_with("=======") ||
         line.starts_with(">>>>>>>") || line.starts_with("|||||||");
}

class LogLoader {
 public:
  LogLoader(const Recipe& recipe, const fs::path& folder, const LoadOptions& options,
            Warnings& warnings)
      : recipe_(recipe), router_(recipe), folder_(folder), options_(options), warnings_(warnings) {}

  EditLog load(const fs::path& path) {
    const std::string text = read_text_file(path, kMostLogBytes);
    JsonSource source{.file = path_text(path), .first_line = 0, .most_bytes = kMostLogBytes};
    const EditFileLoaders loaders{[&](Mask& stamp) { load_stamp(stamp); },
                                  [&](auto& layer, Asset& asset) { load_if_lost(layer, asset); }};
    EditLog log(source.file);
    for (const std::string_view line : split_lines(text)) {
      ++source.first_line;
      if (holds_edit(line)) {
        const bool unended = line.data() + line.size() == text.data() + text.size();
        Edit edit = read_edit(parse_line(line, source, unended), loaders);
        edit.line = source.first_line;
        try {
          log.push_back(std::move(edit));
        } catch (const Error& error) {
          throw Error(ErrorKind::input, error.message());
        }
      }
    }
    return log;
  }

 private:
  static JsonValue parse_line(std::string_view line, const JsonSource& source, bool unended) {
    if (is_conflict_marker(line)) {
      throw Error(ErrorKind::input, fmt::format("{}:{}", source.file, source.first_line),
                  "this is a merge-conflict marker",
                  "delete the marker lines, and keep the edits of both sides");
    }
    try {
      return parse_json(line, source);
    } catch (const Error& error) {
      const Message& message = error.message();
      throw Error(
          ErrorKind::input, message.place,
          (unended ? "the last line is cut short or damaged: " : "the line is damaged: ") +
              message.problem,
          unended ? "`strew undo` removes it" : "mend it, or delete it: a line is one edit");
    }
  }

  void load_stamp(Mask& stamp) {
    SharedRaster& weights = stamps_[{stamp.file.path, stamp.file.channel}];
    if (!weights) {
      load_mask(stamp, folder_, warnings_);
      weights = stamp.weights;
    }
    stamp.weights = weights;
  }

  // A model that cannot be loaded is no error here: the Scene warns of it, if anything needs it.
  void load_if_lost(const EditedLayer& layer, Asset& asset) {
    const std::optional<std::size_t> index = router_.find(layer);
    const auto same = [&](const Asset& own) { return asset_name(own) == asset_name(asset); };
    if (index && std::any_of(recipe_.layers[*index].assets.begin(),
                             recipe_.layers[*index].assets.end(), same)) {
      return;
    }
    const std::string key = recipe_json(Layer{.assets = {asset}});
    const auto [known, fresh] = assets_.try_emplace(key, asset);
    if (fresh) {
      try {
        load_asset(known->second, recipe_, folder_, options_, warnings_);
      } catch (const Error&) {
        known->second = asset;
      }
    }
    asset = known->second;
  }

  const Recipe& recipe_;
  Router router_;
  const fs::path& folder_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::map<std::pair<std::string, std::string>, SharedRaster> stamps_;  // By file and channel.
  std::map<std::string, Asset> assets_;                                 // By their settings.
};

}  // namespace

bool holds_edit(std::string_view line) {
  line = trimmed(line);
  return !line.empty() && !line.starts_with("//") && line != "\x1A";
}

fs::path edit_log_path(const Recipe& recipe, const fs::path& folder) {
  const std::string& name = recipe.edits.empty() ? recipe.origin.default_edits : recipe.edits;
  return name.empty() ? fs::path() : resolve_path(folder, name);
}

void require_named_log(const Recipe& recipe, const fs::path& path) {
  std::error_code ignored;
  if (!recipe.edits.empty() && !fs::exists(path, ignored)) {
    throw Error(ErrorKind::input, place_of(recipe, "edits"),
                fmt::format("the edit log {} is missing", path_text(path)),
                "put it back, or make an empty file of that name to start without its edits");
  }
}

void load_edits(Recipe& recipe, const fs::path& folder, const LoadOptions& options,
                Warnings& warnings) {
  const fs::path path = edit_log_path(recipe, folder);
  if (recipe.edit_log || path.empty()) {
    return;
  }
  require_named_log(recipe, path);
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored))) {
    recipe.edit_log =
        std::make_shared<const EditLog>(LogLoader(recipe, folder, options, warnings).load(path));
  }
}

void load_asset(Asset& asset, const Recipe& recipe, const fs::path& folder,
                const LoadOptions& options, Warnings& warnings) {
  Recipe alone{.terrain = recipe.terrain,
               .layers = {Layer{.name = "asset", .assets = {asset}, .density = 0}}};
  try {
    load_recipe_files(alone, folder, options, warnings);
  } catch (const Error& error) {
    throw Error(error.kind(), asset.mesh, error.message().problem, error.message().fix);
  }
  asset = alone.layers[0].assets[0];
}

std::vector<fs::path> edit_files(const Recipe& recipe, const fs::path& folder) {
  std::set<std::string> named;
  std::set<std::string> meshes;
  const auto add_asset = [&](const Asset& asset) {
    if (asset.model && !asset.mesh.empty() && !asset.mesh.starts_with(kBuiltinPrefix)) {
      meshes.insert(asset.mesh);
    }
  };
  const auto add_records = [&](const Records& records) {
    std::for_each(records.assets.begin(), records.assets.end(), add_asset);
  };
  for (std::size_t i = 0; recipe.edit_log && i < recipe.edit_log->size(); ++i) {
    const auto& action = (*recipe.edit_log)[i]->action;
    if (const auto* stroke = std::get_if<Stroke>(&action); stroke && stroke->brush.stamp) {
      named.insert(stroke->brush.stamp->mask.file.path);
    } else if (const auto* change = std::get_if<AssetChange>(&action);
               change && change->replacement) {
      add_asset(*change->replacement);
    } else if (const auto* records = std::get_if<Records>(&action)) {
      add_records(*records);
    } else if (const auto* lock = std::get_if<Lock>(&action)) {
      std::for_each(lock->layers.begin(), lock->layers.end(), add_records);
    }
  }
  named.insert(recipe.edits.empty() ? recipe.origin.default_edits : recipe.edits);
  named.erase("");
  std::vector<fs::path> files;
  files.reserve(named.size());
  for (const std::string& name : named) {
    files.push_back(resolve_path(folder, name));
  }
  for (const std::string& mesh : meshes) {
    const std::vector<fs::path> parts = model_files(resolve_path(folder, mesh));
    files.insert(files.end(), parts.begin(), parts.end());
  }
  return files;
}

}  // namespace strew
