// Draws a plant's parts and channels without a GPU.

#include "bake/plant/anatomy.hpp"
#include "io/preview/canvas.hpp"
#include "strew/io.hpp"

namespace strew::bake {
using namespace plant;
namespace {

constexpr int kTitleHeight = 28;
constexpr int kKeyHeight = 32;
constexpr preview::Colour kPlantPaper{0.82F, 0.83F, 0.85F};
constexpr preview::Colour kPlantInk{0.05F, 0.05F, 0.05F};

enum class Panel { parts, levels, sway, flutter, phase, occlusion };
constexpr std::array<std::string_view, 6> kTitles{"PARTS",   "LEVELS", "SWAY",
                                                  "FLUTTER", "PHASE",  "OCCLUSION"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kEnds{
    {{}, {}, {"0 ground", "tip 1"}, {"0 still", "most 1"}, {"0", "1"}, {"0 dark", "open 1"}}};

Vec3 hue(float turn) {
  const auto channel = [&](float offset) {
    const float at = turn + offset - std::floor(turn + offset);
    return 0.2F + 0.8F * clamped_ratio(std::abs(6 * at - 3) - 1, 1);
  };
  return {channel(0), channel(2.0F / 3), channel(1.0F / 3)};
}

// From black through the channel's own colour to near white.
Vec3 ramp(Vec3 colour, float value) {
  return colour * clamped_ratio(value, 0.7F) +
         (Vec3{1, 1, 1} - colour) * (0.8F * clamped_ratio(value - 0.6F, 0.4F));
}

Vec3 colour_of(Panel panel, const PlantPart& part, const PlantVertex& vertex) {
  constexpr std::array<Vec3, kPlantLevels> kLevels{
      {{0.55F, 0.35F, 0.2F}, {0.95F, 0.65F, 0.15F}, {0.25F, 0.7F, 0.3F}, {0.3F, 0.5F, 0.95F}}};
  switch (panel) {
    case Panel::parts:
      return hue(static_cast<float>(vertex.part % 1024) * 0.618034F);
    case Panel::levels:
      return kLevels.at(part.level);
    case Panel::sway:
      return ramp({1, 0.1F, 0}, vertex.sway);
    case Panel::flutter:
      return ramp({0, 0.85F, 0.1F}, vertex.flutter);
    case Panel::phase:
      return ramp({0.1F, 0.3F, 1}, part.phase);
    case Panel::occlusion:
      break;
  }
  return Vec3{1, 1, 1} * vertex.occlusion;
}

preview::Colour as_colour(Vec3 rgb) { return {rgb.x, rgb.y, rgb.z}; }

// Under a panel: the levels' colours, or a channel's ramp from 0 to 1.
void draw_key(preview::Canvas& canvas, Panel panel, int left, int top, int size) {
  const int width = size - 24;
  if (panel == Panel::parts) {
    canvas.fill({left, top + 2, 5, 5}, kPlantInk);
    canvas.fill({left + 1, top + 3, 3, 3}, {1, 1, 1});
    canvas.write(left + 9, top + 1, "a pivot", 1, kPlantInk);
    canvas.write(left, top + 14, "a colour for each part", 1, kPlantInk);
    return;
  }
  for (int column = 0; column < width; ++column) {
    const float value = static_cast<float>(column) / static_cast<float>(width - 1);
    const PlantPart part{.level = column * kPlantLevels / width, .phase = value};
    canvas.fill({left + column, top, 1, 10},
                as_colour(colour_of(panel, part, {0, value, value, value})));
  }
  for (int level = 0; panel == Panel::levels && level < kPlantLevels; ++level) {
    canvas.write(left + level * width / kPlantLevels, top + 14,
                 level == 0 && size > 200 ? "0 rooted" : std::to_string(level), 1, kPlantInk);
  }
  const auto [low, high] = kEnds.at(static_cast<std::size_t>(panel));
  canvas.write(left, top + 14, low, 1, kPlantInk);
  canvas.write(left + width - preview::text_width(high), top + 14, high, 1, kPlantInk);
}

// One row of panels: the plant from one side, with its depths.
class PlantView {
 public:
  PlantView(preview::Canvas& canvas, const Model& model, const Plant& plant, int size, int panels,
            bool from_above)
      : canvas_(canvas),
        plant_(plant),
        size_(size),
        panels_(panels),
        top_(kTitleHeight + (from_above ? size : 0)),
        from_above_(from_above),
        depths_(static_cast<std::size_t>(size) * size, -kFar) {
    Bounds box{turned(plant.parts[0].pivot), turned(plant.parts[0].pivot)};
    for (const Primitive& primitive : model.primitives) {
      for (const Index index : primitive.indices) {
        box = hull(box, turned(primitive.positions[index]));
      }
    }
    const Vec3 extent = box.max - box.min;
    centre_ = (box.min + box.max) * 0.5F;
    zoom_ = 0.94F * size / std::max({extent.x, extent.y, 0.1F * extent.z});
  }

  void draw(const std::array<Vec3, 3>& corners, const std::array<PlantVertex, 3>& values) {
    const std::array<Vec3, 3> at{project(corners[0]), project(corners[1]), project(corners[2])};
    const Vec3 normal = area_normal(at);
    const Bounds box = hull(hull(Bounds{at[0], at[0]}, at[1]), at[2]);
    const auto pixel = [&](float x) { return static_cast<int>(std::clamp(x, 0.0F, size_ - 1.0F)); };
    const float shade =
        0.6F + 0.4F * std::abs(dot(normalized(normal), normalized(Vec3{0.4F, -0.5F, 1})));
    const Index part = std::max_element(values.begin(), values.end(), [](auto& a, auto& b) {
                         return a.sway < b.sway;
                       })->part;
    for (int row = pixel(box.min.y); normal.z != 0 && row <= pixel(box.max.y); ++row) {
      for (int column = pixel(box.min.x); column <= pixel(box.max.x); ++column) {
        const Vec3 centre{column + 0.5F, row + 0.5F, 0};
        std::array<float, 3> w{};
        for (std::size_t k = 0; k < 3; ++k) {
          w[k] = cross(at[(k + 1) % 3] - centre, at[(k + 2) % 3] - centre).z / normal.z;
        }
        const float depth = w[0] * at[0].z + w[1] * at[1].z + w[2] * at[2].z;
        float& nearest = depths_[static_cast<std::size_t>(row) * size_ + column];
        if (std::min({w[0], w[1], w[2]}) >= 0 && depth > nearest) {
          nearest = depth;
          const auto mix = [&](float PlantVertex::*field) {
            return w[0] * values[0].*field + w[1] * values[1].*field + w[2] * values[2].*field;
          };
          paint(column, row, shade,
                {part, mix(&PlantVertex::sway), mix(&PlantVertex::flutter),
                 mix(&PlantVertex::occlusion)});
        }
      }
    }
  }

  // Pivots show through whatever hides them, but for those of leaves, when there are many.
  void mark_pivots() {
    for (const PlantPart& part : plant_.parts) {
      if (part.kind != PartKind::leaf || plant_.parts.size() < 200) {
        const Vec3 at = project(part.pivot);
        const int column = static_cast<int>(at.x);
        const int row = top_ + static_cast<int>(at.y);
        canvas_.fill({column - 2, row - 2, 5, 5}, kPlantInk);
        canvas_.fill({column - 1, row - 1, 3, 3}, {1, 1, 1});
      }
    }
  }

 private:
  // Right, down and toward the eye. The side view is oblique, since cards often face an axis.
  [[nodiscard]] Vec3 turned(Vec3 p) const {
    const float forward = 0.5F * p.x + 0.866F * p.z;
    return from_above_ ? Vec3{p.x, p.z, p.y}
                       : Vec3{0.866F * p.x - 0.5F * p.z, 0.259F * forward - 0.966F * p.y,
                              0.966F * forward + 0.259F * p.y};
  }

  // Columns, rows and nearness.
  [[nodiscard]] Vec3 project(Vec3 position) const {
    return (turned(position) - centre_) * zoom_ + Vec3{size_ * 0.5F, size_ * 0.5F, 0};
  }

  void paint(int column, int row, float shade, const PlantVertex& value) {
    for (int i = 0; i < panels_; ++i) {
      const auto panel = static_cast<Panel>(i);
      canvas_.blend(i * size_ + column, top_ + row,
                    as_colour(colour_of(panel, plant_.parts[value.part], value) *
                              (panel <= Panel::levels ? shade : 1)));
    }
  }

  preview::Canvas& canvas_;
  const Plant& plant_;
  int size_, panels_, top_;
  bool from_above_;
  Vec3 centre_;
  float zoom_ = 1;
  std::vector<float> depths_;
};

}  // namespace

Image preview_plant(const Model& model, const Plant& plant, int panel_size) {
  check_baked_for(model, plant);
  const int size = std::clamp(panel_size, 128, 2048);
  const bool occluded = std::any_of(plant.vertices.begin(), plant.vertices.end(), [](auto& list) {
    return std::any_of(list.begin(), list.end(), [](auto& v) { return v.occlusion < 1; });
  });
  const int panels = occluded ? 6 : 5;
  preview::Canvas canvas(panels * size, kTitleHeight + 2 * size + kKeyHeight, kPlantPaper);
  for (int i = 0; i < panels; ++i) {
    canvas.write(i * size + 12, 8, kTitles.at(i), 2, kPlantInk);
    draw_key(canvas, static_cast<Panel>(i), i * size + 12, kTitleHeight + 2 * size + 4, size);
  }
  for (const bool from_above : {false, true}) {
    PlantView view(canvas, model, plant, size, panels, from_above);
    for_each_triangle(model, finest_level(model), [&](Index p, const Face& face) {
      const std::vector<PlantVertex>& values = plant.vertices[p];
      view.draw(corners_of(model.primitives[p].positions, face),
                {values[face[0]], values[face[1]], values[face[2]]});
    });
    view.mark_pivots();
  }
  return std::move(canvas).finish();
}

}  // namespace strew::bake
