#include "coordinates.hpp"

#include <fmt/core.h>

#include "strew/error.hpp"

namespace strew::cli {

Option space_option() {
  return {"--space", "NAME",
          "Take and print coordinates in the axes and units of gltf (default), unreal, unity, "
          "godot or blender"};
}

Coordinates::Coordinates(const Arguments& arguments)
    : space_(static_cast<Space>(arguments.choice("--space", space_names()).value_or(0))) {}

MapPoint Coordinates::map_point(double first, double second) const {
  const Point place = point({first, second});
  return {place.x, place.z};
}

Point Coordinates::point(const std::vector<double>& numbers) const {
  if (numbers.size() == 3) {
    return position_from(space_, {numbers[0], numbers[1], numbers[2]});
  }
  return position_from(
      space_, z_is_up() ? Point{numbers[0], numbers[1], 0} : Point{numbers[0], 0, numbers[1]});
}

Region Coordinates::region(const std::string& name, const std::string& text) const {
  const std::vector<double> ends = parse_numbers(name, text, 4, 4);
  if (ends[0] >= ends[2] || ends[1] >= ends[3]) {
    throw Error(ErrorKind::usage, name, text + " holds nothing",
                fmt::format("give X0,{0}0,X1,{0}1 with X0 below X1 and {0}0 below {0}1",
                            z_is_up() ? 'Y' : 'Z'));
  }
  return strew::region_from(space_, {ends[0], ends[1], ends[2], ends[3]});
}

double Coordinates::metres(double length) const { return length / units_per_metre(space_); }

Point Coordinates::turn(const std::vector<double>& degrees) const {
  Point angles{0, degrees[0], 0};
  if (degrees.size() == 3) {
    angles = z_is_up() ? Point{degrees[0], degrees[2], degrees[1]}
                       : Point{degrees[0], degrees[1], degrees[2]};
  }
  // Each axis keeps or changes its sense as that part of a quaternion does.
  const Quat sense = rotation_from(space_, {1, 1, 1, 0});
  return {angles.x * sense.x + 0, angles.y * sense.y + 0, angles.z * sense.z + 0};
}

Point Coordinates::scale(const std::vector<double>& factors) const {
  if (factors.size() == 1) {
    return {factors[0], factors[0], factors[0]};
  }
  return z_is_up() ? Point{factors[0], factors[2], factors[1]}
                   : Point{factors[0], factors[1], factors[2]};
}

MapPoint Coordinates::shown(const MapPoint& place) const {
  const Point position = shown(Point{place.x, 0, place.z});
  return {position.x, z_is_up() ? position.y : position.z};
}

std::string Coordinates::text(const Region& area) const {
  const auto [x0, z0, x1, z1] = shown(area);
  return fmt::format("x {:.10g} to {:.10g}, {} {:.10g} to {:.10g}", x0, x1, z_is_up() ? 'y' : 'z',
                     z0, z1);
}

void Coordinates::write(JsonWriter& json, const char* key, const Point& position) const {
  const auto [x, y, z] = shown(position);
  json.key(key).numbers({x, y, z});
}

void Coordinates::write(JsonWriter& json, const char* key, const Region& area) const {
  const auto [x0, z0, x1, z1] = shown(area);
  json.key(key).numbers({x0, z0, x1, z1});
}

}  // namespace strew::cli
