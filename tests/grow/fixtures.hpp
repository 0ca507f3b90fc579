// What the tests of grown forests share.
#pragma once

#include <string>

#include "support/worlds.hpp"

namespace strew::test {

/// A species of the group "wood": spikes 12 m tall, with crowns of 5 m.
Layer species(const std::string& name, Habit habit = Habit::common);

/// One such species, named "trees", on level ground.
Recipe one_species(double side, Habit habit = Habit::common);

Grow& grow_of(Layer& layer);

/// Two small species, "birches" and "firs", on hills that hold several of the stand's squares.
/// Their rules, age and habits are random. "elders" are first parents, "logs" the fallen, and
/// "ferns" read the floor's light. It has the mask "m".
Recipe random_grown_recipe(std::uint64_t seed);

inline double age_of(const Item& tree) { return tree.attributes.at(0); }
inline double diameter_of(const Item& tree) { return tree.attributes.at(1); }

Items within(const Items& items, const Region& region);
double mean_of(const Items& items, const std::function<double(const Item&)>& value);

}  // namespace strew::test
