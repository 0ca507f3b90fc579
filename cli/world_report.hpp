// What build, merge and inspect say of a world.
#pragma once

#include "command.hpp"
#include "strew/io/worlds.hpp"

namespace strew::cli {

/// Prints to stdout: a table, or with "--json" one object.
void print_world(const World& world, const Arguments& arguments);

/// The same with the work that was done, and the warnings on stderr.
void print_build(const BuildReport& report, const Arguments& arguments);

}  // namespace strew::cli
