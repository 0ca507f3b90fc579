// One frame of a 512 by 512 trail field with 100 actors, against copying what its brushes cover.

#include "strew/bake.hpp"

#include <cmath>
#include <cstring>

#include "timing.hpp"

namespace {

using namespace strew;

constexpr int kActors = 100;
constexpr int kResolution = 512;
constexpr double kFrameRate = 60;
constexpr int kTimedFrames = 121;

// The copy's texels are two floats: a direction and no more.
constexpr std::size_t kTexelBytes = 2 * sizeof(float);

// Everyone walks a circle at 1.4 m/s, wholly inside the window.
MapPoint position_of(int actor, double time, double size) {
  const double radius = 2 + actor % 3;
  const double room = size - 12;
  const int row = actor / 10;
  const double angle = actor + 1.4 * time / radius;
  return {room * (actor % 10 / 9.0 - 0.5) + radius * std::cos(angle),
          room * (row / 9.0 - 0.5) + radius * std::sin(angle)};
}

struct Span {
  std::uint32_t first = 0, bytes = 0;
};

// The rows of texels within each live brush's circle.
std::vector<Span> covered_spans(double time, double size) {
  const bake::Actor actor;
  const double radius = 0.5 * actor.diameter * kResolution / size;
  std::vector<Span> spans;
  for (int age = static_cast<int>(actor.rate * actor.lifetime) - 1; age >= 0; --age) {
    for (int i = 0; i < kActors; ++i) {
      const MapPoint centre = position_of(i, time - age / actor.rate, size);
      const double x = (centre.x / size + 0.5) * kResolution - 0.5;
      const double z = (centre.z / size + 0.5) * kResolution - 0.5;
      for (int row = static_cast<int>(std::ceil(z - radius)); row < z + radius; ++row) {
        const double half = std::sqrt(std::max(radius * radius - (row - z) * (row - z), 0.0));
        const double left = std::ceil(x - half);
        spans.push_back({static_cast<std::uint32_t>((row * kResolution + left) * kTexelBytes),
                         static_cast<std::uint32_t>((std::ceil(x + half) - left) * kTexelBytes)});
      }
    }
  }
  return spans;
}

bool measure(double size) {
  bake::TrailField field({.size = size, .resolution = kResolution});
  std::vector<std::string> names;
  for (int i = 0; i < kActors; ++i) {
    names.push_back(std::to_string(i));
    field.add({.name = names.back()});
  }
  double time = 0;
  const auto move_all = [&] {
    time += 1 / kFrameRate;
    for (int i = 0; i < kActors; ++i) {
      field.move(names[i], {time, position_of(i, time, size)});
    }
  };
  while (time < 6) {
    move_all();
  }
  field.update(time);
  // Brushes drop on every third frame, so three frames are timed together.
  const auto three_frames = [&] {
    for (int frame = 0; frame < 3; ++frame) {
      move_all();
      field.update(time);
    }
  };
  const double update = bench::median_seconds(kTimedFrames, three_frames) / 3;

  const std::vector<Span> spans = covered_spans(time, size);
  const std::vector<char> source(kTexelBytes * kResolution, 1);
  std::vector<char> target(kTexelBytes * kResolution * kResolution);
  const double copy = bench::median_seconds(kTimedFrames, [&] {
    for (const Span& span : spans) {
      std::memcpy(&target[span.first], source.data(), span.bytes);
    }
  });
  std::size_t covered = 0;
  for (const Span& span : spans) {
    covered += span.bytes / kTexelBytes;
  }
  const auto distinct = std::count(target.begin(), target.end(), 1) / kTexelBytes;
  fmt::print("{:g} m window: update {:.2f} ms, copy {:.2f} ms of {} texels ({} distinct)\n", size,
             update * 1e3, copy * 1e3, covered, distinct);
  return bench::at_most(fmt::format("trail field over {:g} m, update / copy", size), update / copy,
                        10);
}

}  // namespace

int main() {
  const bool near = measure(32);
  const bool far = measure(64);
  return near && far ? 0 : 1;
}
