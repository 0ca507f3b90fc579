// Small worlds, and ways to spoil their layouts.
#pragma once

#include "strew/audit.hpp"
#include "support/worlds.hpp"

namespace strew::test {

/// "trees", 3 m apart on hills, which keep out of "camp" (12 m round 50,50) and 1 m from "rocks".
Recipe camp_site();

const Cluster& cluster_of(const Layout& layout, std::size_t index);
Point position_of(const Layout& layout, std::size_t index);
/// The index of the layer's instance that is nearest to a point.
std::size_t nearest_in(const Layout& layout, const std::string& layer, MapPoint at);
void lift(Layout& layout, std::size_t index, double metres);
/// Moves it over the ground, keeping its height above that.
void slide(Layout& layout, std::size_t index, MapPoint to, const Terrain& terrain);

/// One line for each finding, for the messages of failed tests.
std::string text_of(const CheckReport& report);
/// Whether a finding of that kind names the instance, as either party.
bool blames(const CheckReport& report, Fault fault, const Layout& layout, std::size_t index);

}  // namespace strew::test
