// strew paint, erase and reapply: one stroke each.

#include "edit_options.hpp"
#include "io/text/json_writer.hpp"

namespace strew::cli::paint_command {
namespace {

int paint(const Arguments& arguments) {
  return make_stroke(arguments, {.tool = Tool::paint,
                                 .coverage = arguments.number("--coverage"),
                                 .ignore_rules = arguments.has("--ignore-rules")});
}

int erase(const Arguments& arguments) {
  return make_stroke(arguments, {.tool = Tool::erase, .coverage = arguments.number("--coverage")});
}

// A shell takes quotes away, so a mask's name needs none, and a range needs no brackets.
std::string as_json(const std::string& key, const std::string& value) {
  if (key == "mask" && !value.starts_with('"')) {
    return json_string(value);
  }
  const bool bare_list =
      value.find(',') != std::string::npos && value.find_first_of("[{\"") == std::string::npos;
  return bare_list ? "[" + value + "]" : value;
}

int reapply(const Arguments& arguments) {
  Reapplied settings{.density_adjust = arguments.number("--density-adjust")};
  for (const std::string& setting : arguments.texts("--set")) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorKind::usage, "--set " + setting, "it has no value",
                  "write KEY=VALUE, such as scale=[2,3]");
    }
    const std::string key = setting.substr(0, equals);
    set_reapplied_key(settings, key, as_json(key, setting.substr(equals + 1)), "--set " + setting);
  }
  return make_stroke(
      arguments, {.tool = Tool::reapply, .settings = std::make_shared<const Reapplied>(settings)});
}

const Registration paint_registration(
    {"paint", "Raise a layer's coverage under a brush",
     with_stroke_options({
         {"--coverage", "C", "The target, which multiplies the density (default: 1)"},
         {"--ignore-rules", "", "Let what is painted pass slope, height, masks and shapes"},
     }),
     paint});

const Registration erase_registration(
    {"erase", "Lower a layer's coverage under a brush",
     with_stroke_options({{"--coverage", "C", "The target: above 0 it thins (default: 0)"}}),
     erase});

const Registration reapply_registration(
    {"reapply", "Change some settings of the instances under a brush",
     with_stroke_options({
         {"--set", "KEY=VALUE",
          "scale, yaw, tilt, align, align_max or y_offset; slope, height or mask, which only "
          "remove; may be repeated",
          Use::repeated},
         {"--density-adjust", "FACTOR", "2 doubles the instances, and 0.5 halves them"},
     }),
     reapply});

}  // namespace
}  // namespace strew::cli::paint_command
