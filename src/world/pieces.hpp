// Layouts and worlds that are larger than memory, a piece of the map at a time.
#pragma once

#include "io/layout/parts.hpp"
#include "strew/audit.hpp"
#include "strew/io.hpp"

namespace strew {

/// A part for each cell. The world and the warnings must outlive it.
LayoutParts parts_of(const World& world, Warnings& warnings);
LayoutParts parts_of(Layout layout);

/// About how many instances a box has.
double count_in(const LayoutParts& layout, const Box& box);

/// Those whose origins are in the box. One that has strayed from its part's box counts as at the
/// nearest place in that, so boxes that tile the map give each instance once.
Instances instances_in(const LayoutParts& layout, const Box& box);

/// As `check` of the whole layout. Pieces meet at multiples of `grain` metres.
CheckReport check_parts(const Scene& scene, const LayoutParts& layout, const CheckOptions& options,
                        int grain = 64);

}  // namespace strew
