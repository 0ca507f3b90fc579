// What is checked of a table of instances once its layer has a ground.
#pragma once

#include "given/instance_table.hpp"
#include "ground/ground.hpp"
#include "strew/error.hpp"
#include "strew/layer.hpp"

namespace strew {

struct LayerPlan;

/// The warning for rows that have no ground. `first` is the place of one.
Message rows_outside(const std::string& first, std::size_t count);

/// Warns of rows over holes, and throws if most of those that give a `y` are far from the ground.
void check_rows_on_ground(const Layer& layer, const Ground& ground, Warnings& warnings);

/// Warns of a file's prefabs that have ground under their origins, but not under all their
/// outlines.
void check_groups_on_ground(const Layer& layer, const LayerPlan& plan, Warnings& warnings);

}  // namespace strew
