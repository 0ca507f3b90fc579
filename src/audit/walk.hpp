// Walks a camera over a layout, and counts what each view draws.
#pragma once

#include <vector>

#include "strew/audit.hpp"

namespace strew {

/// Clusters without their instances, which a walk has no need of.
struct Scenery {
  LayoutInfo info;
  std::vector<Cluster> clusters;
};

/// Throws a usage error for options that no walk could honour.
void check_walk_options(const WalkOptions& walk);

/// The scene's own result, as far as the walk of `options` can see.
Scenery scenery_of(const Scene& scene, const std::vector<std::string>& layers,
                   const CheckOptions& options);

/// Fills `report.walk`, and counts and lists the stops that are over a budget.
void walk_over(const Scene& scene, Scenery scenery, const CheckOptions& options,
               CheckReport& report);

}  // namespace strew
