// What a run placed, for people and as JSON.
#pragma once

#include <string>

#include "coordinates.hpp"
#include "strew/scatter.hpp"

namespace strew::cli {

/// A line for each layer, and their total.
std::string report_table(const Report& report);

/// One object. Rules' counts are given only if `full`, as in ScatterOptions::full_report.
std::string report_json(const Report& report, const std::string& output,
                        const Coordinates& coordinates, bool full);

}  // namespace strew::cli
