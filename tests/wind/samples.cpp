#include "wind/samples.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "strew/io.hpp"
#include "support/paths.hpp"
#include "wind/synthetic.hpp"

namespace strew::test {

const std::vector<Sample>& samples() {
  static const std::vector<Sample> all = [] {
    std::vector<Sample> found{{"tree", synthetic::tree().model},
                              {"palm", synthetic::palm().model},
                              {"welded fern", synthetic::fern({}, 0).model}};
    for (const std::string& name : builtin_model_names()) {
      found.push_back({"builtin:" + name, *builtin_model(name)});
    }
    std::set<std::filesystem::path> files;
    std::error_code absent;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(data_path("meshes"), absent)) {
      if (entry.path().extension().string().starts_with(".gl")) {
        files.insert(entry.path());
      }
    }
    for (const std::filesystem::path& file : files) {
      Warnings ignored;
      found.push_back({file.lexically_relative(data_path("meshes")).generic_string(),
                       *load_model(file, {}, ignored)});
    }
    for (Sample& sample : found) {
      sample.plant = bake::find_parts(sample.model);
    }
    return found;
  }();
  return all;
}

const Sample& real(const std::string& name) {
  const auto found = std::find_if(samples().begin(), samples().end(),
                                  [&](const Sample& sample) { return sample.name == name; });
  return found != samples().end() ? *found : throw std::out_of_range(name);
}

void each_vertex(const Model& model, const std::function<void(std::size_t, std::size_t)>& visit) {
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    for (std::size_t i = 0; i < model.primitives[p].positions.size(); ++i) {
      visit(p, i);
    }
  }
}

}  // namespace strew::test
