// strew lock and unlock.

#include "edit_options.hpp"
#include "recipe_options.hpp"

namespace strew::cli::lock_command {
namespace {

int lock(const Arguments& arguments) {
  const Region region = region_from(arguments).value();
  return make_edit(arguments,
                   [&](Editor& editor) { return editor.lock(region, arguments.texts("--layer")); });
}

int unlock(const Arguments& arguments) {
  const std::optional<Region> region = region_from(arguments);
  return make_edit(
      arguments, [&](Editor& editor) { return editor.unlock(region, arguments.texts("--layer")); });
}

const Registration lock_registration(
    {"lock", "Hold an area as it stands, whatever the recipe later says",
     with_edit_options({
         {"--region", "X0,Z0,X1,Z1", "The area", Use::required},
         {"--layer", "NAME", "Only this layer; may be repeated", Use::repeated},
     }),
     lock});

const Registration unlock_registration(
    {"unlock", "Give a locked area back to the recipe",
     with_edit_options({
         {"--region", "X0,Z0,X1,Z1", "The area (default: everywhere)"},
         {"--layer", "NAME", "Only this layer; may be repeated", Use::repeated},
     }),
     unlock});

}  // namespace
}  // namespace strew::cli::lock_command
