// --space: the coordinates that a command takes and prints, in an engine's axes and units.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "io/text/json_writer.hpp"
#include "strew/geometry.hpp"

namespace strew::cli {

Option space_option();

/// A place on the map is the engine's two level coordinates: X,Z, or X,Y where Z is up.
class Coordinates {
 public:
  explicit Coordinates(const Arguments& arguments);

  [[nodiscard]] Space space() const { return space_; }

  // From what the user typed.

  [[nodiscard]] MapPoint map_point(double first, double second) const;
  /// Three numbers, or two for a place on the map at height 0.
  [[nodiscard]] Point point(const std::vector<double>& numbers) const;
  /// One value of the option `name`. Throws unless it is a low corner and a high one.
  [[nodiscard]] Region region(const std::string& name, const std::string& text) const;
  [[nodiscard]] double metres(double length) const;
  /// Degrees about three axes, or one angle about the up axis, in the engine's sense of a turn.
  [[nodiscard]] Point turn(const std::vector<double>& degrees) const;
  /// Three factors, or one for all axes.
  [[nodiscard]] Point scale(const std::vector<double>& factors) const;

  // For printing.

  [[nodiscard]] Point shown(const Point& position) const { return position_in(space_, position); }
  [[nodiscard]] MapPoint shown(const MapPoint& place) const;
  [[nodiscard]] Region shown(const Region& area) const { return region_in(space_, area); }
  [[nodiscard]] double shown(double height) const { return height * units_per_metre(space_); }
  [[nodiscard]] const char* unit() const { return space_ == Space::unreal ? "cm" : "m"; }
  /// "x 0 to 10, z 0 to 20".
  [[nodiscard]] std::string text(const Region& area) const;
  void write(JsonWriter& json, const char* key, const Point& position) const;
  void write(JsonWriter& json, const char* key, const Region& area) const;

 private:
  [[nodiscard]] bool z_is_up() const { return position_in(space_, {0, 1, 0}).z != 0; }

  Space space_;
};

}  // namespace strew::cli
