// Names the instance that a rule made a candidate give way to.
#pragma once

#include <optional>

#include "editor/finder.hpp"
#include "strew/audit.hpp"

namespace strew {

/// A candidate as a rule saw it.
struct Blocked {
  std::int64_t x = 0, z = 0;
  std::uint64_t id = 0;
  float rank = 0, footprint = 0;
};

/// A row of `box`, with whatever it has so far of an asset and a height.
Subject subject_of(const LayerView& layer, const Box& box, const Candidates& rows, std::size_t row);

/// Nothing if the rule is not one that yields to instances. The rows of `space` are left alone.
std::optional<Subject> find_blocker(const LayerView& layer, const Step& rule,
                                    const Blocked& blocked, Workspace& space);

}  // namespace strew
