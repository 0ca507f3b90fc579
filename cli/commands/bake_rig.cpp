// strew bake rig: adds a skeleton with bodies and springs to a plant.

#include "plant_jobs.hpp"

namespace strew::cli::bake_rig_command {
namespace {

int run(const Arguments& arguments) {
  bake::RigOptions rig;
  rig.max_bones =
      static_cast<int>(arguments.whole("--max-bones", 2, 65535).value_or(rig.max_bones));
  rig.max_chain = static_cast<int>(arguments.whole("--max-chain", 1, 64).value_or(rig.max_chain));
  rig.unit_scale = unit_scale(arguments);
  rig.frequency = arguments.number("--frequency").value_or(rig.frequency);
  rig.damping_ratio = arguments.number("--damping-ratio").value_or(rig.damping_ratio);
  return bake_plants(arguments, [&](const auto& input, const auto& output,
                                    const PlantFileOptions& options, Warnings& warnings) {
    return bake_rig_file(input, output, options, rig, warnings);
  });
}

const Registration registration(
    {"bake rig", "Add a skin, with capsules and springs, to a plant",
     with_plant_options(
         {{"--max-bones", "N", "The most bones in all, with the fixed root (default 64)"},
          {"--max-chain", "N", "The most bones along one stem or frond (default 4)"},
          {"--frequency", "HERTZ", "How fast a pushed frond swings (default 1.5)"},
          {"--damping-ratio", "RATIO", "1 comes to rest without overshoot (default 0.4)"}}),
     run});

}  // namespace
}  // namespace strew::cli::bake_rig_command
