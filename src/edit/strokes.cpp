#include "edit/strokes.hpp"

#include <algorithm>

#include "edit/brush.hpp"
#include "math/portable_math.hpp"

namespace strew {
namespace {

// Sums of whole steps do not depend on their order, and the spare step covers rounding.
constexpr double kGrowthSteps = 1024;

bool touches(const PlannedStroke& planned, const Box& box) {
  const PaintBrush& brush = planned.stroke->brush;
  return brush.path.size() == 1 || !touched_part(brush, box).empty();
}

}  // namespace

StrokeSummary StrokeSummary::of(const Stroke& stroke) {
  const double adjust = stroke.settings ? stroke.settings->density_adjust.value_or(1) : 1;
  return {stroke.tool == Tool::paint ? static_cast<float>(stroke.coverage.value_or(1)) : 0,
          adjust > 1 ? static_cast<std::int64_t>(portable::log(adjust) * kGrowthSteps) + 2 : 0,
          stroke.ignore_rules};
}

void StrokeSummary::add(const StrokeSummary& other) {
  most_coverage = std::max(most_coverage, other.most_coverage);
  growth += other.growth;
  ignores_rules = ignores_rules || other.ignores_rules;
}

float StrokeSummary::gain(float base) const {
  const double exponent = std::min(static_cast<double>(growth) / kGrowthSteps, 200.0);
  const double grown = growth > 0 ? portable::exp(exponent) : 1;
  return static_cast<float>(std::min(std::max(base, most_coverage) * grown, kMostCoverage));
}

void StrokeIndex::add(const std::vector<PlannedStroke>& strokes) {
  if (strokes.empty()) {
    return;
  }
  std::vector<Tree::Entry> entries;
  entries.reserve(strokes.size());
  for (const PlannedStroke& planned : strokes) {
    entries.push_back(
        {{bounds_of(planned.stroke->brush), StrokeSummary::of(*planned.stroke)}, planned});
  }
  for (; !trees_.empty() && trees_.back()->entries().size() <= entries.size(); trees_.pop_back()) {
    entries.insert(entries.end(), trees_.back()->entries().begin(), trees_.back()->entries().end());
  }
  trees_.push_back(std::make_shared<const Tree>(std::move(entries)));
}

StrokeSummary StrokeIndex::summary(const Box& box) const {
  StrokeSummary total;
  for (const auto& tree : trees_) {
    tree->sum(box, total, [&](const PlannedStroke& planned) { return touches(planned, box); });
  }
  return total;
}

void StrokeIndex::find(const Box& box, std::vector<const PlannedStroke*>& found) const {
  found.clear();
  for (const auto& tree : trees_) {
    tree->for_each(box, [&](const PlannedStroke& planned) {
      if (touches(planned, box)) {
        found.push_back(&planned);
      }
    });
  }
  std::sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->order < b->order; });
}

}  // namespace strew
