// Crossed cards. They overlap, and a plain material has one alpha test for all mips, so their alpha
// is fitted to the model's cover.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "bake/impostor/impostor.hpp"
#include "bake/impostor/texels.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::bake {
namespace {

constexpr int kSides = 6;
// Between two cards the outline is 87% as wide as straight on. This shares out the error.
constexpr float kWiden = 1.05F;
constexpr float kBorder = 1.03F;
// In half widths, each upright card stands this far to its front. A path tracer culls no faces, and
// would shade the wrong one of two that coincided.
constexpr float kApart = 0.002F;
constexpr std::size_t kFittedMips = 4;

using Gains = std::array<double, kFittedMips>;

struct Card {
  View view;  // Of the model.
  int left = 0, top = 0;
  Vec3 centre, right, up;
  float half_width = 0, half_height = 0;  // Of its whole picture.
  float used_x = 0, used_y = 0;           // The shares of that which the card shows.
  std::vector<Pixel> pixels;
  Channel cover;
  Channel merit;               // Texels that have least are the first to be cut away.
  std::vector<Channel> alpha;  // By mip.
};

// From the extent's centre to where the cards cross: the middle of what shows in the model's lowest
// quarter. A trunk that stood anywhere else would show once on each card.
Vec3 crossing_of(const Rasteriser& model, const Extent& extent) {
  constexpr int kColumns = 256;
  Vec3 offset;
  for (const Vec3 toward : {Vec3{0, 0, 1}, Vec3{1, 0, 0}}) {
    const View view{extent.centre - kUp * (0.75F * extent.half_height),
                    toward,
                    extent.half_width,
                    extent.half_height / 4,
                    kColumns,
                    32};
    double cover = 1e-9;
    double moment = 0;
    int i = 0;
    for (const Pixel& pixel : model.draw(view)) {
      cover += pixel.cover;
      moment += pixel.cover * ((2 * (i++ % kColumns) + 1.0) / kColumns - 1);
    }
    offset = offset + view.right() * static_cast<float>(extent.half_width * moment / cover);
  }
  return offset;
}

// Readers take the extent's centre from the cards' box. So the level card is a square about that
// centre which holds the upright ones.
float level_half_width(const Extent& extent, Vec3 crossing) {
  float most = 0;
  for (int side = 0; side < kSides / 2; ++side) {
    const View view{.toward = direction_at(60.0 * side, 0)};
    const Vec3 shift = view.toward * dot(crossing, view.toward);
    const Vec3 arm = view.right() * (extent.half_width * kWiden);
    most =
        std::max({most, std::abs(shift.x) + std::abs(arm.x), std::abs(shift.z) + std::abs(arm.z)});
  }
  return most + kApart * extent.half_width;
}

// The six sides fill the top half and the bottom left quarter, and the view from above the rest.
Card draw_card(const Rasteriser& model, const Extent& extent, Vec3 crossing, int size, int index) {
  const bool level = index == kSides;
  const float own_width = level ? level_half_width(extent, crossing) : extent.half_width;
  const float own_height = level ? own_width : extent.half_height;
  // Texels are square, or a GPU would choose the mip by their shorter side.
  const float tall = level ? 1 : 2;
  const float width = std::max(own_width, own_height / tall) * kBorder;
  const Vec3 toward = level ? kUp : direction_at(60.0 * index, 0);
  const View view{extent.centre + toward * dot(crossing, toward),
                  toward,
                  width,
                  width * tall,
                  size / (level ? 2 : 4),
                  size / 2,
                  kBakeSamples};
  Card card{view,
            index % 4 * size / 4,
            index / 4 * size / 2,
            view.centre + toward * (level ? 0 : kApart * extent.half_width),
            view.right(),
            view.up(),
            level ? width : width * kWiden,
            view.half_height,
            own_width / width,
            own_height / view.half_height,
            model.draw(view)};
  card.cover = {view.columns, view.rows};
  double weights = 0;
  double depths = 0;
  for (std::size_t i = 0; i < card.pixels.size(); ++i) {
    const Pixel& pixel = card.pixels[i];
    card.cover.values.push_back(pixel.cover);
    const int x = 2 * (static_cast<int>(i) % view.columns) + 1 - view.columns;
    const int y = 2 * (static_cast<int>(i) / view.columns) + 1 - view.rows;
    weights += static_cast<double>(pixel.cover) * (x * x + y * y);
    depths += static_cast<double>(pixel.cover) * (x * x + y * y) * pixel.depth;
  }
  if (level && weights > 0) {  // It lies where the model is widest.
    card.centre.y += static_cast<float>(depths / weights);
  }
  pad(card.pixels, view.columns, view.rows);
  return card;
}

// A thin trunk is worth as much as a crown. What lies far from the card is worth little, since
// another card shows it in a truer place. `behind` is the picture on the card's other side, if any.
Channel merit_of(const Card& card, const Card* behind) {
  const Channel& cover = card.cover;
  Channel merit{cover.columns, cover.rows};
  for (int y = 0; y < cover.rows; ++y) {
    for (int x = 0; x < cover.columns; ++x) {
      float most = 0.3F;
      for (int j = std::max(y - 1, 0); j <= std::min(y + 1, cover.rows - 1); ++j) {
        for (int i = std::max(x - 1, 0); i <= std::min(x + 1, cover.columns - 1); ++i) {
          most = std::max(most, cover.at(i, j));
        }
      }
      const int row = y * cover.columns;
      const float away = behind == nullptr
                             ? 0
                             : std::max({-card.pixels[row + x].depth,
                                         -behind->pixels[row + cover.columns - 1 - x].depth, 0.0F});
      merit.values.push_back(cover.at(x, y) / most /
                             (1 + 4 * away / (card.half_width * card.used_x)));
    }
  }
  return merit;
}

// Whether each texel is among the `share` of them that have the highest values above 0.
std::vector<bool> highest(const Channel& channel, double share) {
  const std::vector<float>& values = channel.values;
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto count = std::min<std::ptrdiff_t>(
      std::llround(share * static_cast<double>(values.size())), std::ssize(values));
  std::nth_element(order.begin(), order.begin() + count, order.end(), [&](auto a, auto b) {
    // Equal values go in a scattered order, so that none of the plant is lost first.
    return values[a] != values[b] ? values[a] > values[b] : a * 0x9E3779B1U < b * 0x9E3779B1U;
  });
  std::vector<bool> chosen(values.size());
  for (const std::uint32_t i : std::span(order).first(count)) {
    chosen[i] = values[i] > 0;
  }
  return chosen;
}

// Alpha of which `gains` times the cover passes the test in each box-filtered mip. A texel may take
// any value on its own side of the test, and that freedom steers the mips.
std::vector<Channel> steered_alpha(const Card& card, const Gains& gains) {
  const std::vector<float>& cover = card.cover.values;
  const double share =
      std::accumulate(cover.begin(), cover.end(), 0.0) / static_cast<double>(cover.size());
  std::vector<std::vector<bool>> passes{highest(card.merit, gains[0] * share)};
  std::vector<Channel> mips{{card.cover.columns, card.cover.rows}};
  for (const bool pass : passes[0]) {
    mips[0].values.push_back(pass ? 2 * kCardCutoff : 0);
  }
  while (mips.back().columns > 4) {
    const double gain = gains[std::min(mips.size(), kFittedMips - 1)];
    mips.push_back(mips.back().halved());
    passes.push_back(highest(mips.back(), gain * share));
  }
  for (int round = 0; round < 6; ++round) {
    // Each mip hands what it lacks down to the next finer one.
    std::vector<float> lacking;
    for (std::size_t mip = mips.size(); mip-- > 0;) {
      Channel& channel = mips[mip];
      std::vector<float> own(channel.values.size());
      for (int y = 0, i = 0; y < channel.rows; ++y) {
        for (int x = 0; x < channel.columns; ++x, ++i) {
          const float handed = lacking.empty() ? 0 : lacking[y / 2 * (channel.columns / 2) + x / 2];
          const float wanted = channel.values[i] + handed;
          const float value = passes[mip][i] ? std::clamp(wanted, 1.5F * kCardCutoff, 1.0F)
                                             : std::clamp(wanted, 0.0F, 0.8F * kCardCutoff);
          own[i] = value - std::exchange(channel.values[i], value);
        }
      }
      lacking = std::move(own);
    }
    for (std::size_t mip = 1; mip < mips.size(); ++mip) {
      mips[mip] = mips[mip - 1].halved();
    }
  }
  return mips;
}

// The area that the cards hide, with their alpha filtered.
double cards_cover(std::span<const Card> cards, std::size_t mip, const View& view) {
  const Vec3 right = view.right() * view.half_width;
  const Vec3 up = view.up() * view.half_height;
  int hidden = 0;
  for (int y = 0; y < view.rows; ++y) {
    for (int x = 0; x < view.columns; ++x) {
      const Vec3 point = view.centre + right * ((2 * x + 1.0F) / view.columns - 1) +
                         up * ((2 * y + 1.0F) / view.rows - 1);
      hidden += std::ranges::any_of(cards, [&](const Card& card) {
        const float facing = dot(view.toward, card.view.toward);
        if (facing < 1e-3F) {
          return false;
        }
        const Vec3 from = point - card.centre;
        const Vec3 hit = from - view.toward * (dot(from, card.view.toward) / facing);
        const float u = dot(hit, card.right) / card.half_width;
        const float v = dot(hit, card.up) / card.half_height;
        return std::abs(u) < card.used_x && std::abs(v) < card.used_y &&
               card.alpha[std::min(mip, card.alpha.size() - 1)].sample(
                   0.5F + 0.5F * u, 0.5F - 0.5F * v) >= kCardCutoff;
      });
    }
  }
  return 4.0 * view.half_width * view.half_height * hidden / (view.columns * view.rows);
}

// Fits the alpha of `fitted`, which are among `cards`, to what the model hides from `directions`.
void fit_alpha(const Rasteriser& model, const Extent& extent, std::span<const Card> cards,
               std::span<Card> fitted, const std::vector<Vec3>& directions, int threads) {
  const auto total = [&](int size, const auto& cover_of) {
    std::vector<double> covers(directions.size());
    parallel_for(covers.size(), {.threads = threads}, [&](std::size_t i, std::size_t /*worker*/) {
      const StandardArithmetic arithmetic;
      const Vec3 toward = directions[i];
      const float tall =
          extent.half_height * length(Vec3{toward.x, 0, toward.z}) + extent.half_width * toward.y;
      covers[i] = cover_of(
          View{extent.centre, toward, extent.half_width * kWiden, tall * kWiden, size, size});
    });
    return std::accumulate(covers.begin(), covers.end(), 0.0);
  };
  const double wanted = total(255, [&](const View& view) { return model.cover(view); });
  Gains gains;
  gains.fill(1);
  const auto steer = [&] {
    parallel_for(fitted.size(), {.threads = threads}, [&](std::size_t i, std::size_t /*worker*/) {
      const StandardArithmetic arithmetic;
      fitted[i].alpha = steered_alpha(fitted[i], gains);
    });
  };
  steer();
  for (int round = 0; round < 4 && wanted > 0; ++round) {
    for (std::size_t mip = 0; mip < kFittedMips; ++mip) {
      const double got = total(mip == 0 ? 71 : 47,
                               [&](const View& view) { return cards_cover(cards, mip, view); });
      gains[mip] = std::clamp(gains[mip] * wanted / std::max(got, wanted / 2), 0.2, 4.0);
    }
    steer();
  }
}

void add_card(Cards& cards, const Card& card) {
  const View& view = card.view;
  Primitive& mesh = cards.mesh;
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  const auto size = static_cast<float>(cards.color.columns);
  for (const auto& [right, up] : {std::pair(-1.0F, -1.0F), {1, -1}, {1, 1}, {-1, 1}}) {
    const float x = right * card.used_x;
    const float y = up * card.used_y;
    mesh.positions.push_back(card.centre + card.right * (x * card.half_width) +
                             card.up * (y * card.half_height));
    mesh.normals.push_back(view.toward);
    std::vector<float>& tangents = mesh.attributes[0].values;
    tangents.insert(tangents.end(), {card.right.x, card.right.y, card.right.z, 1});
    std::vector<float>& uvs = mesh.attributes[1].values;
    uvs.insert(uvs.end(), {(card.left + (0.5F + 0.5F * x) * view.columns) / size,
                           (card.top + (0.5F - 0.5F * y) * view.rows) / size});
  }
  for (const std::uint32_t corner : {0, 1, 2, 0, 2, 3}) {
    mesh.indices.push_back(first + corner);
  }
  for (int y = 0; y < view.rows; ++y) {
    for (int x = 0; x < view.columns; ++x) {
      const Pixel& pixel = card.pixels[y * view.columns + x];
      const Vec3 n = pixel.normal;
      const Vec3 local =
          normalized(Vec3{dot(n, card.right), dot(n, card.up), dot(n, view.toward)}, {0, 0, 1});
      set_texel(cards.color, card.left + x, card.top + y, srgb_texel(pixel.color),
                card.alpha[0].at(x, y));
      set_texel(cards.normal, card.left + x, card.top + y, local * 0.5F + Vec3{0.5F, 0.5F, 0.5F});
    }
  }
}

}  // namespace

Cards bake_cards(const Rasteriser& model, const Extent& extent, int size, const Control& control) {
  const StandardArithmetic arithmetic;
  const Vec3 crossing = crossing_of(model, extent);
  std::vector<Card> drawn(kSides + 1);
  parallel_for(drawn.size(), control, [&](std::size_t i, std::size_t /*worker*/) {
    const StandardArithmetic workers;
    drawn[i] = draw_card(model, extent, crossing, size, static_cast<int>(i));
  });
  for (int i = 0; i <= kSides; ++i) {
    drawn[i].merit = merit_of(drawn[i], i < kSides ? &drawn[(i + kSides / 2) % kSides] : nullptr);
  }
  const std::span all(drawn);
  fit_alpha(model, extent, all.last(1), all.last(1), {kUp}, control.threads);
  std::vector<Vec3> low;
  for (int i = 0; i < 12; ++i) {
    low.push_back(direction_at(35.0 * i, 10.0 * (i % 3)));
  }
  fit_alpha(model, extent, all, all.first(kSides), low, control.threads);
  Cards cards{{.material = 0, .attributes = {{"TANGENT", 4}, {"TEXCOORD_0", 2}}},
              blank_image(size, 4),
              blank_image(size, 3)};
  for (const Card& card : drawn) {
    add_card(cards, card);
  }
  return cards;
}

}  // namespace strew::bake
