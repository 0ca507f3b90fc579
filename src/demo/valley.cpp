// The demo's terrain.
//
// Water runs down a noisy bowl to a river. Each stream is then given the slope that the stream
// power law settles to, gentler the more land it drains, and finds its way again; spurs, gullies
// and ridges come of repeating that. Only arithmetic and square roots are used, so every machine
// makes the same valley.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <queue>

#include "base/parallel.hpp"
#include "demo/demo.hpp"
#include "demo/noise.hpp"
#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::demo {
namespace {

// valley.json has the same size and top.
constexpr float kSize = 1024;
constexpr float kTop = 400;
constexpr int kSamples = 513;
constexpr float kStep = kSize / (kSamples - 1);

using Grid = std::vector<float>;

float read(const Grid& grid, float x, float z) {
  const float u = std::clamp(x / kStep, 0.0F, kSamples - 1.001F);
  const float v = std::clamp(z / kStep, 0.0F, kSamples - 1.001F);
  const float* corner = &grid[static_cast<int>(v) * kSamples + static_cast<int>(u)];
  return mix(mix(corner[0], corner[1], u - std::floor(u)),
             mix(corner[kSamples], corner[kSamples + 1], u - std::floor(u)), v - std::floor(v));
}

// Between -1 and 1, like a sine whose period is 1.
float wave(float turns) {
  const float phase = 2 * (turns - std::floor(turns)) - 1;
  return -4 * phase * (1 - std::abs(phase));
}

// The river runs from the peaks at low z towards high z.
float valley_x(float z) { return 520 + 70 * wave(z / 900 + 0.1F); }
float river_x(float z) { return valley_x(z) + 26 * wave(z / 190) + 9 * wave(z / 83 + 0.3F); }

// Metres from the water's edge; negative in it.
float from_bank(float x, float z) {
  const float drift = river_x(z + 0.5F) - river_x(z - 0.5F);
  const float half_width = 6 * ramp(200, 800, z) + 2.5F - 14 * ramp(330, 220, z) +
                           2.5F * fractal(x, z, 45, 2, 13) * ramp(300, 500, z);
  return std::abs(x - river_x(z)) / std::sqrt(1 + drift * drift) - half_width;
}

// 0 on the valley floor, rising to about 1 at the ridges.
float upland(float x, float z) {
  const float floor_width = 10 + 85 * ramp(300, 800, z);
  const float sideways = std::abs(x - valley_x(z)) + 50 * fractal(x, z, 170, 2, 1) - floor_width;
  const float aside = std::max(sideways, 0.0F);
  const float beyond = std::max(370 - z, 0.0F);
  return std::sqrt(aside * aside + beyond * beyond) / 340;
}

float x_of(int sample) { return static_cast<float>(sample % kSamples) * kStep; }
float z_of(int sample) { return std::floor(static_cast<float>(sample) / kSamples) * kStep; }

// Calls `visit(neighbour, is_diagonal)`.
template <class Visit>
void for_neighbours(int sample, const Visit& visit) {
  const int column = sample % kSamples;
  const int row = sample / kSamples;
  for (int z = std::max(row - 1, 0); z <= std::min(row + 1, kSamples - 1); ++z) {
    for (int x = std::max(column - 1, 0); x <= std::min(column + 1, kSamples - 1); ++x) {
      visit(z * kSamples + x, x != column && z != row);
    }
  }
}

// Raises every pit until it spills towards an outlet.
void fill_pits(Grid& height, std::vector<bool> reached) {
  using Entry = std::pair<float, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> shore;
  for (int i = 0; i < std::ssize(height); ++i) {
    if (reached[i]) {
      shore.emplace(height[i], i);
    }
  }
  while (!shore.empty()) {
    const int lowest = shore.top().second;
    shore.pop();
    for_neighbours(lowest, [&](int next, bool /*is_diagonal*/) {
      if (!reached[next]) {
        reached[next] = true;
        height[next] =
            std::max(height[next], height[lowest] + 0.001F + 0.02F * chance(next, 0, 12));
        shore.emplace(height[next], next);
      }
    });
  }
}

// Each sample's way down: the steepest neighbour, chosen a little at random so that streams do not
// follow the grid. An outlet is its own.
std::vector<int> find_drains(const Grid& height, const std::vector<bool>& outlet, int round) {
  std::vector<int> drain(height.size());
  for (int i = 0; i < std::ssize(height); ++i) {
    drain[i] = i;
    float steepest = 0;
    const float diagonal = 1 / (2 - chance(i, round, 5));
    for_neighbours(i, [&](int next, bool is_diagonal) {
      const float fall = (height[i] - height[next]) * (is_diagonal ? diagonal : 1);
      if (fall > steepest && !outlet[i]) {
        steepest = fall;
        drain[i] = next;
      }
    });
  }
  return drain;
}

// Every sample, before the one that it drains to.
std::vector<int> downstream_order(const std::vector<int>& drain) {
  std::vector<int> waiting(drain.size());
  for (int i = 0; i < std::ssize(drain); ++i) {
    waiting[drain[i]] += drain[i] != i ? 1 : 0;
  }
  std::vector<int> order;
  for (int source = 0; source < std::ssize(drain); ++source) {
    for (int i = source; waiting[i] == 0; i = drain[i]) {
      order.push_back(i);
      waiting[i] = -1;
      --waiting[drain[i]];
    }
  }
  return order;
}

// Moves each sample by `share` of the way to its neighbours' mean.
void soften(Grid& grid, float share) {
  const Grid was = grid;
  for (int row = 0; row < kSamples; ++row) {
    const float* line = &was[row * kSamples];
    const float* before = row > 0 ? line - kSamples : line;
    const float* after = row < kSamples - 1 ? line + kSamples : line;
    for (int x = 0; x < kSamples; ++x) {
      const float beside = line[std::max(x - 1, 0)] + line[std::min(x + 1, kSamples - 1)];
      grid[row * kSamples + x] += share * ((beside + before[x] + after[x]) / 4 - line[x]);
    }
  }
}

struct Land {
  Grid height;
  Grid flow;    // Samples upstream, as a square root.
  Grid hollow;  // Metres below the surroundings.
};

// Moves `land` by `share` of the way to the slopes that its streams would settle to.
void erode(Land& land, const Grid& hardness, const std::vector<int>& drain, float share) {
  const std::vector<int> order = downstream_order(drain);
  Grid area(drain.size(), 1);
  for (const int i : order) {
    area[drain[i]] += drain[i] != i ? area[i] : 0;
  }
  Grid settled = land.height;
  for (auto next = order.rbegin(); next != order.rend(); ++next) {
    const int i = *next;
    const int apart = std::abs(drain[i] - i);
    const float run = apart == 0 ? 0 : apart == 1 || apart == kSamples ? kStep : 1.414F * kStep;
    const float flow = std::sqrt(area[i]);
    settled[i] = settled[drain[i]] + run * hardness[i] * (0.1F + 0.9F / (1 + flow / 22));
    land.height[i] = mix(land.height[i], settled[i], share);
    land.flow[i] = mix(land.flow[i], flow, share);
  }
}

Land make_land(const Control& control) {
  constexpr int kRounds = 14;
  Land land{Grid(kSamples * kSamples), Grid(kSamples * kSamples), {}};
  Grid hardness(land.height.size());  // The slope of a hillside that drains nothing.
  std::vector<bool> outlet(land.height.size());
  for (int i = 0; i < std::ssize(outlet); ++i) {
    const float x = x_of(i);
    const float z = z_of(i);
    const float up = upland(x, z);
    outlet[i] = from_bank(x, z) < 0;
    land.height[i] = 14 - 8 * z / kSize +
                     ramp(0, 40, from_bank(x, z)) * (70 * up + 22 * fractal(x, z, 130, 4, 2) + 30);
    hardness[i] =
        0.03F + 0.55F * ramp(0, 0.25F, up) + 0.85F * ramp(0.3F, 1, up) * ramp(950, 200, z);
    hardness[i] += 1.1F * ramp(230, 40, z) * ramp(330, 80, std::abs(x - 540));
    hardness[i] *= 1 + 0.3F * fractal(x, z, 90, 3, 3);
  }
  fill_pits(land.height, outlet);
  for (int round = 0; round < kRounds; ++round) {
    report_progress(control, static_cast<double>(round) / kRounds);
    erode(land, hardness, find_drains(land.height, outlet, round), 0.35F);
  }
  for (int round = 0; round < 3; ++round) {
    soften(land.height, 0.7F);
  }
  for (int i = 0; i < std::ssize(outlet); ++i) {
    const float crags = ridged(x_of(i), z_of(i), 60, 4, 4) - 0.5F;
    land.height[i] += 14 * crags * ramp(90, 220, land.height[i]);
    land.height[i] -= 1.2F * ramp(6, 0, from_bank(x_of(i), z_of(i)));
  }
  land.hollow = land.height;
  for (int round = 0; round < 30; ++round) {
    soften(land.hollow, 0.9F);
  }
  std::transform(land.hollow.begin(), land.hollow.end(), land.height.begin(), land.hollow.begin(),
                 std::minus<>());
  soften(land.flow, 0.8F);
  return land;
}

// What lies at one point. Shares are from 0 to 1.
struct Site {
  float height, bank, hollow;
  float cliff, snow, scree, forest, grove, meadow;
};

Site survey(const Land& land, float x, float z) {
  const float east = read(land.height, x + 1, z) - read(land.height, x - 1, z);
  const float south = read(land.height, x, z + 1) - read(land.height, x, z - 1);
  const float slope = std::sqrt(east * east + south * south) / 2;
  const float grain = fractal(x, z, 22, 3, 6);
  Site site{read(land.height, x, z), from_bank(x, z), read(land.hollow, x, z)};
  const float altitude = site.height + 25 * grain;
  const float dry = ramp(2, 7, site.bank);
  const float wooded = fractal(x, z, 130, 3, 7);
  const float up = upland(x, z);
  site.cliff = ramp(0.95F, 1.2F, slope + 0.2F * grain + 0.75F * ramp(110, 210, altitude));
  site.snow = ramp(185, 200, altitude + 10 * site.hollow) * ramp(1.9F, 1.45F, slope);
  site.scree = ramp(14, 34, read(land.flow, x, z)) * ramp(0.25F, 0.6F, slope);
  site.forest = ramp(0.04F, 0.2F, up + 0.2F * wooded) * ramp(-0.36F, -0.18F, wooded) *
                ramp(165, 115, altitude) * (1 - site.cliff) * (1 - site.scree) * dry;
  site.grove = ramp(0.12F, 0.3F, fractal(x, z, 60, 2, 8) + 0.35F * ramp(0.02F, 0.12F, up)) *
               ramp(0.42F, 0.2F, up) * dry;
  // Long grass is thick around the glade of valley.json, and grows in drifts elsewhere.
  const float from_glade = std::sqrt((x - 590) * (x - 590) + (z - 880) * (z - 880));
  const float glade = ramp(75, 5, from_glade - 20 * grain);
  const float drifts = 0.015F * ramp(0.1F, 0.5F, grain) * ramp(0.14F, 0.03F, up);
  site.meadow = std::max(glade * glade * glade, drifts) * ramp(1.5F, 4, site.bank);
  return site;
}

using Colour = std::array<float, 3>;

void paint(Colour& colour, const Colour& over, float share) {
  for (int channel = 0; channel < 3; ++channel) {
    colour[channel] = mix(colour[channel], over[channel], share);
  }
}

// In sRGB, out of 255.
Colour colour_of(const Site& site, float x, float z) {
  Colour colour{116, 143, 62};
  paint(colour, {156, 160, 76}, ramp(-0.2F, 0.5F, fractal(x, z, 45, 4, 9)));
  paint(colour, {138, 134, 86}, ramp(80, 160, site.height));
  paint(colour, {66, 88, 46}, 0.8F * std::max(site.forest, 0.5F * site.grove));
  paint(colour, {84, 112, 44}, std::sqrt(site.meadow));
  paint(colour, {150, 143, 128}, 0.8F * site.scree);
  Colour stone{104, 102, 104};
  paint(stone, {150, 141, 130}, ramp(-0.6F, 0.6F, fractal(x, z + 2 * site.height, 40, 4, 10)));
  paint(colour, stone, site.cliff);
  paint(colour, {40, 48, 50}, 0.35F * ramp(0, 3, site.hollow));
  paint(colour, {238, 242, 248}, site.snow);
  paint(colour, {180, 170, 140}, ramp(3.5F, 1.5F, site.bank + 3 * fractal(x, z, 25, 2, 11)));
  paint(colour, {120, 176, 180}, ramp(0.6F, -0.6F, site.bank));
  paint(colour, {58, 128, 168}, ramp(0, -5, site.bank));
  return colour;
}

// `pixel` gives each pixel's channels from its place in metres.
template <class Pixel>
Image draw(int side, int channels, const Pixel& pixel) {
  Image image{side, side, channels, {}};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const auto values = pixel(column * kSize / (side - 1), row * kSize / (side - 1));
      image.values.insert(image.values.end(), values.begin(), values.end());
    }
  }
  return image;
}

}  // namespace

void write_valley(const fs::path& folder, const Control& control) {
  const std::array files{folder / "height.png", folder / "masks.png", folder / "colour.png"};
  if (std::ranges::all_of(files, is_taken)) {
    return;
  }
  const Land land = make_land(control);
  const auto height = [&](float x, float z) { return std::array{read(land.height, x, z) / kTop}; };
  const auto masks = [&](float x, float z) {
    const Site site = survey(land, x, z);
    const float stony = std::max({site.scree, 0.5F * ramp(5, 0, std::abs(site.bank)), 0.04F});
    return std::array{site.forest, site.grove, site.meadow, stony * (1 - site.snow)};
  };
  const auto colour = [&](float x, float z) {
    const Colour code = colour_of(survey(land, x, z), x, z);
    return std::array{code[0] / 255, code[1] / 255, code[2] / 255};
  };
  const auto write_missing = [](const fs::path& file, const Image& image, const ImageOptions& how) {
    if (!is_taken(file)) {
      write_image(file, image, how);
    }
  };
  write_missing(files[0], draw(kSamples, 1, height), {SampleType::u16});
  write_missing(files[1], draw(kSamples, 4, masks), {});
  write_missing(files[2], draw(1025, 3, colour), {.srgb = true});
}

}  // namespace strew::demo
