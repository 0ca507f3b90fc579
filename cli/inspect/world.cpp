// A world's cells and instances, by layer.

#include "inspect/inspect.hpp"
#include "world_report.hpp"

namespace strew::cli::world_inspector {
namespace {

void print(const std::filesystem::path& path, const Arguments& arguments) {
  const World world = read_world(path);
  for (const WorldFile& file : world.assets) {
    verify_world_file(world, file);
  }
  for (const WorldCell& cell : world.cells) {
    for (const WorldFile& file : cell.files) {
      verify_world_file(world, file);
    }
  }
  print_world(world, arguments);
}

const InspectorRegistration registration({FileKind::world, is_world, print});

}  // namespace
}  // namespace strew::cli::world_inspector
