// strew merge: joins the shards of a world.

#include "console.hpp"
#include "coordinates.hpp"
#include "world_report.hpp"

namespace strew::cli::merge_command {
namespace {

int run(const Arguments& arguments) {
  std::vector<std::filesystem::path> shards;
  for (const std::string& text : arguments.texts("SHARD_DIR")) {
    shards.push_back(to_path(text));
  }
  Job job("merging", arguments);
  const BuildReport report = merge_shards(shards, arguments.path("--output"), job.control());
  job.clear();
  print_build(report, arguments);
  return kDone;
}

const Registration registration({"merge",
                                 "Join the folders of strew build --shard into one world",
                                 {
                                     {"SHARD_DIR", "DIR", "Every shard's folder, in any order",
                                      Use::list},
                                     {"-o,--output", "DIR", "The world's folder", Use::required},
                                     {"--json", "", "Print the summary as JSON"},
                                     space_option(),
                                     threads_option(),
                                 },
                                 run});

}  // namespace
}  // namespace strew::cli::merge_command
