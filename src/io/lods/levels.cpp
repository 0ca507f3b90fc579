// Finds each level by trying a few methods, and keeping the one that looks most like the model.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "io/gltf/document.hpp"
#include "io/impostor/impostors.hpp"
#include "io/lods/draft.hpp"
#include "io/lods/levels.hpp"
#include "io/lods/likeness.hpp"
#include "math/portable_math.hpp"

namespace strew {
namespace lods {
namespace {

// Below the tenth that is promised, to allow for the sides that were not tried.
constexpr double kMostCoverGap = 0.085;
constexpr double kMostColorGap = 0.065;
// Normal maps are not drawn here, and add a difference of their own.
constexpr double kMostMappedColorGap = 0.05;
// The worst of 44 pairs of a side and a sun.
constexpr double kMostGlossGap = 0.12;

constexpr std::size_t kFewestTriangles = 12;
constexpr int kImpostorFrames = 16;

struct Trial {
  Method method;
  Model model;
  CoverGap cover;
  Difference difference;
  std::optional<int> lost_material;
  double score = std::numeric_limits<double>::infinity();  // Lower is better.

  [[nodiscard]] bool exists() const { return !model.primitives.empty(); }
  [[nodiscard]] bool keeps_color(double most_gap) const {
    return difference.color <= most_gap && difference.gloss <= kMostGlossGap;
  }
};

// Berries or flowers are too few to move a mean, and are missed all the same.
std::optional<int> lost_material(const Pieces& pieces, const Model& level) {
  constexpr double kTelling = 0.005;  // Of the area.
  std::map<int, double> areas;
  double whole = 0;
  for (const Piece& piece : pieces.all) {
    areas[pieces.model->primitives[piece.triangles[0].primitive].material] += piece.area;
    whole += piece.area;
  }
  for (const auto& [material, area] : areas) {
    if (material >= 0 && area > kTelling * whole &&
        std::ranges::count(level.primitives, material, &Primitive::material) == 0) {
      return material;
    }
  }
  return std::nullopt;
}

// A level shares the model's materials, so only vertex colours can put its colour right.
bool takes_tint(const Model& level) {
  return std::ranges::count(level.wind_attributes, "COLOR_0") == 0 &&
         std::ranges::all_of(level.primitives, [](const Primitive& primitive) {
           const VertexAttribute* colors = find_named(primitive.attributes, "COLOR_0");
           return colors != nullptr && colors->components >= 3;
         });
}

void tint_level(Model& level, Vec3 tint) {
  const std::array factors{tint.x, tint.y, tint.z};
  for (Primitive& primitive : level.primitives) {
    VertexAttribute& colors =
        *std::ranges::find(primitive.attributes, "COLOR_0", &VertexAttribute::name);
    for (std::size_t i = 0; i < colors.values.size(); ++i) {
      if (const std::size_t channel = i % colors.components; channel < factors.size()) {
        colors.values[i] = std::min(colors.values[i] * factors[channel], 1.0F);
      }
    }
  }
}

class LevelSearch {
 public:
  LevelSearch(const Model& model, const bake::Paints& paints, const LodOptions& options)
      : pieces_(find_pieces(model, {.wood = options.wood, .leaves = options.leaves})),
        paints_(paints),
        likeness_(model, paints) {
    if (!likeness_.shows()) {
      throw Error(ErrorKind::input, "", "nothing of it shows", "");
    }
    for (int i = 0; i < std::ssize(model.materials); ++i) {
      if (gltf::pbr_material(model, i).normal_map) {
        most_color_gap_ = kMostMappedColorGap;
      }
    }
  }

  /// Nothing if no method keeps the model's look; `why` then says what the best one lost.
  std::optional<Model> find(std::size_t budget, std::string& why) {
    why = fmt::format("its parts cannot be brought down to {} triangles", budget);
    std::vector<Trial> trials = try_all(budget, variations(method_));
    for (int round = 0; round < 2; ++round) {
      std::ranges::stable_sort(trials, {}, &Trial::score);
      for (std::size_t i = 0; i < std::min<std::size_t>(trials.size(), 3) && trials[i].exists();
           ++i) {
        if (passes(trials[i], budget, i == 0 ? &why : nullptr)) {
          why.clear();
          method_ = trials[i].method;
          return finished(std::move(trials[i].model));
        }
      }
      if (round == 0) {
        std::vector<Method> others = variations(trials[0].method);
        std::ranges::copy(variations({0, 0, 1, false}), std::back_inserter(others));
        std::erase_if(others, [&](const Method& method) {
          return std::ranges::count(trials, method, &Trial::method) > 0;
        });
        if (others.empty()) {
          break;
        }
        trials = try_all(budget, others);
      }
    }
    return std::nullopt;
  }

 private:
  // The method itself, and those that differ from it in one way that matters to this model.
  [[nodiscard]] std::vector<Method> variations(const Method& method) const {
    const auto has_choice = [&](bool wood) {
      return std::ranges::any_of(pieces_.all, [&](const Piece& piece) {
        return piece.wood == wood && piece.rank > 0 && !piece.is_card();
      });
    };
    std::vector all{method};
    const auto vary = [&](auto Method::*member, auto value) {
      if (method.*member != value) {
        all.emplace_back(method).*member = value;
      }
    };
    for (const float thinning : {0.0F, 0.5F, 1.0F}) {
      vary(&Method::thin_wood, has_choice(true) ? thinning : method.thin_wood);
      vary(&Method::thin_leaves, has_choice(false) ? thinning : method.thin_leaves);
    }
    if (pieces_.leaf_share > 0 && pieces_.leaf_share < 1) {
      vary(&Method::wood_bias, method.wood_bias / 2);
      vary(&Method::wood_bias, method.wood_bias * 2);
    }
    if (pieces_.wedges.size() > pieces_.points.size()) {
      vary(&Method::seams, !method.seams);
    }
    return all;
  }

  [[nodiscard]] std::vector<Trial> try_all(std::size_t budget,
                                           const std::vector<Method>& methods) const {
    std::vector<Trial> trials(methods.size());
    parallel_for(methods.size(),
                 [&](std::size_t i) { trials[i] = try_one(budget, methods[i], false); });
    return trials;
  }

  // Enlarges what is left until the sides that lose most and gain most are equally far off.
  [[nodiscard]] Trial try_one(std::size_t budget, const Method& method, bool thorough) const {
    Trial trial{method};
    const Draft draft = draft_level(pieces_, budget, method);
    double gain = 1;
    double response = 0.5;  // Of the cover to the gain.
    double last_gain = 1;
    double last_gap = 0;
    for (int step = 0; step < (thorough ? 4 : 3) && !draft.empty(); ++step) {
      check_cancelled();
      Model model = shape_level(pieces_, draft, static_cast<float>(gain));
      const CoverGap cover = likeness_.cover(bake::Rasteriser(model, paints_), thorough);
      const double gap = (cover.least + cover.most) / 2;
      if (!trial.exists() || cover.worst() < trial.cover.worst()) {
        trial.model = std::move(model);
        trial.cover = cover;
      }
      if (std::abs(gap) < (thorough ? 0.004 : 0.01)) {
        break;
      }
      if (gain != last_gain) {
        response = std::clamp((gap - last_gap) / (gain / last_gain - 1), 0.15, 1.2);
      }
      last_gap = gap;
      last_gain = std::exchange(gain, std::clamp(gain * (1 - gap / response), gain / 2, gain * 2));
    }
    if (trial.exists()) {
      trial.difference = likeness_.difference(bake::Rasteriser(trial.model, paints_));
      if (!trial.keeps_color(most_color_gap_) && takes_tint(trial.model)) {
        tint_level(trial.model, trial.difference.tint);
        trial.difference = likeness_.difference(bake::Rasteriser(trial.model, paints_));
      }
      trial.lost_material = lost_material(pieces_, trial.model);
      // UVs that serve a texture which an engine adds later cannot be seen here, so seams count.
      trial.score = trial.difference.picture * (method.seams ? 1 : 1.2) + trial.cover.worst() +
                    trial.difference.color + trial.difference.gloss / 2 +
                    (trial.lost_material ? 1 : 0);
    }
    return trial;
  }

  bool passes(Trial& trial, std::size_t budget, std::string* why) const {
    if (trial.lost_material) {
      if (why != nullptr) {
        *why = fmt::format("with {} triangles nothing of its material {} would be left", budget,
                           json_string(trial.model.materials[*trial.lost_material].name));
      }
      return false;
    }
    trial.cover = likeness_.cover(bake::Rasteriser(trial.model, paints_), true);
    if (trial.cover.worst() > kMostCoverGap &&
        trial.cover.most - trial.cover.least < 2.2 * kMostCoverGap) {
      trial = try_one(budget, trial.method, true);
    }
    const bool covers = trial.cover.worst() <= kMostCoverGap;
    const Difference& difference = trial.difference;
    if (why != nullptr) {
      *why = fmt::format(
          "with {} triangles its {} would change by {:.0f}%", budget,
          covers ? "colour" : "cover from one side",
          100 * (covers ? std::max(difference.color, difference.gloss) : trial.cover.worst()));
    }
    return covers && trial.keeps_color(most_color_gap_);
  }

  // Shading changes too, where the outline does not. So no level is trusted while the model is over
  // 400 pixels large, and errors rise as the triangles' sides do.
  Model finished(Model level) {
    const double measured = likeness_.outline_error(bake::Rasteriser(level, paints_));
    level.lod_error = error_ = std::max({measured, 1.4 * error_, pieces_.size / 400.0});
    return level;
  }

  Pieces pieces_;
  const bake::Paints& paints_;
  Likeness likeness_;
  Method method_;
  double most_color_gap_ = kMostColorGap;
  double error_ = 0;
};

// An atlas serves once a texel of it is no more than a pixel.
double impostor_error(const Model& model, ImpostorKind kind, int size) {
  const int texels = size / kImpostorFrames;
  // Cards stand still as the camera goes round, which shows more than their texels do.
  return 2.0 * bake::extent_of(model).radius /
         (kind == ImpostorKind::cards ? std::min(texels, 32) : texels);
}

// A heavy model takes larger steps, so that its last level is light too.
std::size_t next_budget(std::size_t triangles, int levels_left) {
  constexpr double kLight = 400;
  const auto count = static_cast<double>(triangles);
  const double step = portable::exp(portable::log(kLight / count) / levels_left);
  return static_cast<std::size_t>(count * std::clamp(step, 0.2, 0.5));
}

void add_meshes(BakedLods& baked, const Model& model, const LodOptions& options,
                std::atomic<double>& done) {
  std::size_t triangles = triangle_count(model);
  const bake::Paints paints = read_paints(model, true);
  std::optional<LevelSearch> search;
  for (int level = 0; level < options.levels; ++level) {
    if (triangles < 2 * kFewestTriangles) {
      baked.limit = fmt::format("it has only {} triangles", triangles);
      return;
    }
    if (!search) {
      search.emplace(model, paints, options);
    }
    const std::size_t budget = next_budget(triangles, options.levels - level);
    std::optional<Model> found = search->find(budget, baked.limit);
    if (!found && budget < triangles / 2) {
      found = search->find(triangles / 2, baked.limit);
    }
    if (!found) {
      return;
    }
    triangles = triangle_count(*found);
    baked.levels.push_back(as_level_of(model, std::move(*found)));
    done = 0.7 * (level + 1) / options.levels;
  }
}

Model without_atlas(Model cards) {
  auto document = std::make_shared<gltf::Document>(*cards.source->document);
  document->json["materials"][0].erase("extensions");
  document->model.materials[0].extensions.clear();
  cards.source =
      std::make_shared<const ModelSource>(ModelSource{document, cards.source->materials});
  return cards;
}

void add_impostor(BakedLods& baked, const Model& model, const LodOptions& options) {
  constexpr int kUsualSize = 1024;
  constexpr int kLightSize = 512;
  constexpr std::size_t kLightMesh = 100;
  // A flat model changes too fast between an atlas's lowest views, and its level card does better.
  const bake::Extent extent = bake::extent_of(model);
  const ImpostorKind kind =
      5 * extent.half_height < extent.half_width ? ImpostorKind::cards : options.impostor;
  const auto serving_before = [&](int size) {
    const double error = impostor_error(model, kind, size);
    return std::ranges::count_if(
        baked.levels, [&](const SharedModel& level) { return 1.2 * level->lod_error <= error; });
  };
  const auto triangles_of = [&](std::ptrdiff_t level) {
    return triangle_count(level > 0 ? *baked.levels[level - 1] : model);
  };
  // A mesh that costs little may as well serve until the model is a few pixels high.
  const int size = options.impostor_size.value_or(
      triangles_of(serving_before(kUsualSize)) <= kLightMesh ? kLightSize : kUsualSize);
  const std::ptrdiff_t meshes = serving_before(size);
  const bool cards = kind == ImpostorKind::cards;
  if (triangles_of(meshes) < (cards ? 2 : 1) * static_cast<std::size_t>(bake::kCardTriangles)) {
    return;
  }
  Model last = impostor_model(model, read_paints(model), {.size = size, .frames = kImpostorFrames});
  last.impostor = !cards;
  last.lod_error = impostor_error(model, kind, size);
  last.fit = model.fit;
  if (meshes < std::ssize(baked.levels)) {
    baked.levels.resize(meshes);
    baked.limit.clear();
  }
  baked.levels.push_back(
      std::make_shared<const Model>(cards ? without_atlas(std::move(last)) : std::move(last)));
}

// A fault of the model's is a reason, and no failure.
void or_say_why(std::string& why, const auto& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input) {
      throw;
    }
    why = error.message().problem;
  }
}

}  // namespace

std::size_t triangle_count(const Model& model) {
  std::size_t corners = 0;
  for (const Primitive& primitive : model.primitives) {
    corners += primitive.indices.size();
  }
  return corners / 3;
}

SharedModel as_level_of(const Model& model, Model level) {
  level.materials = model.materials;
  level.source = model.source;
  level.wind_attributes = model.wind_attributes;
  level.wind_pivots = model.wind_pivots;
  level.fit = model.fit;
  return std::make_shared<const Model>(std::move(level));
}

BakedLods make_levels(const Model& model, const LodOptions& options, std::atomic<double>& done) {
  if (options.levels < 1 || options.levels > kMostMeshes) {
    throw Error(ErrorKind::usage, "levels", fmt::format("{} is out of range", options.levels),
                fmt::format("give 1 to {}", kMostMeshes));
  }
  if (const int size = options.impostor_size.value_or(256);
      size < 256 || size > 4096 || (size & (size - 1)) != 0) {
    throw Error(ErrorKind::usage, "impostor_size",
                fmt::format("an atlas cannot be {} texels wide", size),
                "give 256, 512, 1024, 2048 or 4096");
  }
  gltf::check_model(model, "to simplify");
  BakedLods baked;
  or_say_why(baked.limit, [&] { add_meshes(baked, model, options, done); });
  if (options.impostor != ImpostorKind::none) {
    or_say_why(baked.no_impostor, [&] { add_impostor(baked, model, options); });
  }
  return baked;
}

}  // namespace lods

BakedLods bake_lods(const Model& model, const LodOptions& options) {
  BakedLods baked;
  with_control(options.control,
               [&](std::atomic<double>& done) { baked = lods::make_levels(model, options, done); });
  return baked;
}

}  // namespace strew
