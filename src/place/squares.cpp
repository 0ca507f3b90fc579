#include "place/squares.hpp"

#include "place/place.hpp"

namespace strew {
namespace {

constexpr std::int64_t round_down(std::int64_t value, int bits) {
  return floor_div(value, std::int64_t{1} << bits) * (std::int64_t{1} << bits);
}

}  // namespace

Squares::Squares(const LayerPlan& layer, const Box& area, double most_candidates)
    : layer_(layer),
      area_(area.cut_to(layer.ground->extent())),
      most_candidates_(most_candidates),
      root_x_(round_down(area_.x0, kLargestBits)),
      root_z_(round_down(area_.z0, kLargestBits)) {}

std::optional<Square> Squares::next() {
  constexpr std::int64_t kLargest = std::int64_t{1} << kLargestBits;
  constexpr std::int64_t kSmallest = std::int64_t{1} << kUnitBits;
  constexpr std::int64_t kWide = 2048 * kSmallest;
  while (!area_.empty() && (pending_count_ > 0 || root_z_ < area_.z1)) {
    if (pending_count_ == 0) {
      pending_[pending_count_++] = {root_x_, root_z_, root_x_ + kLargest, root_z_ + kLargest};
      root_x_ += kLargest;
      if (root_x_ >= area_.x1) {
        root_x_ = round_down(area_.x0, kLargestBits);
        root_z_ += kLargest;
      }
    }
    const Box whole = pending_[--pending_count_];
    const Box box = whole.cut_to(area_);
    if (box.empty()) {
      continue;
    }
    const Outlook outlook = outlook_of(layer_, whole);
    const double density = peak_density(layer_, outlook);
    if (density == 0 && outlook.added == 0) {
      continue;
    }
    const std::int64_t half = (whole.x1 - whole.x0) / 2;
    // Margins cost a sparse layer nothing, so its squares can hold fewer and be shared by threads.
    const double most = 2 * half > kWide ? most_candidates_ / 16 : most_candidates_;
    if (density * layer_.source->area_in(whole) <= most || half < kSmallest) {
      return Square{whole, box,
                    density * layer_.source->area_in(box) + static_cast<double>(outlook.added)};
    }
    for (const std::int64_t z : {whole.z0 + half, whole.z0}) {
      for (const std::int64_t x : {whole.x0 + half, whole.x0}) {
        pending_[pending_count_++] = {x, z, x + half, z + half};
      }
    }
  }
  return std::nullopt;
}

double estimate_candidates(const LayerPlan& layer, const Box& area) {
  const Box wanted = area.cut_to(layer.ground->extent());
  if (wanted.empty()) {
    return 0;
  }
  const double most =
      peak_density(layer, outlook_of(layer, wanted)) * layer.source->area_in(wanted);
  Squares squares(layer, wanted, std::max(kCandidatesInASquare, most / 1024));
  double sum = 0;
  while (const auto square = squares.next()) {
    sum += square->candidates;
  }
  return sum;
}

}  // namespace strew
