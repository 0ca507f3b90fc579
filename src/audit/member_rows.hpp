// A layout's instances as rows that a layer's steps can judge.
#pragma once

#include "audit/survey.hpp"

namespace strew {

/// The members of a batch that are not excused, and those of them that are on the terrain.
struct Judged {
  std::vector<const Member*> on_terrain, off_terrain;
  Box box;  ///< Holds those on the terrain.

  Judged(const Batch& batch, const Ground& ground);
};

/// Gives the work a row for each member, with its pose, on the ground of the work's layer. The
/// factor is 0 where there is no ground.
void load_rows(const Survey& survey, const std::vector<const Member*>& members, const Work& work);

}  // namespace strew
