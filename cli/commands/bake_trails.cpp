// strew bake trails: a trail field at one time, or as a frame sequence or a flipbook.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "console.hpp"
#include "strew/io/file_set.hpp"
#include "strew/io/overwriting.hpp"
#include "texture_options.hpp"

namespace strew::cli::bake_trails_command {
namespace {

constexpr std::uint64_t kLargestImage = 8192;
constexpr double kMostFrames = 100000;
constexpr double kTimeSlack = 1e-6;  // Seconds; forgives rounding in sums of times.

void override_view(const Arguments& arguments, Trails& trails) {
  bake::TrailView& view = trails.view;
  read_option(arguments, "--size", view.size);
  view.resolution =
      static_cast<int>(arguments.whole("--resolution", 1, kLargestImage).value_or(view.resolution));
  if (const std::vector<double> centre = arguments.numbers("--centre", 2, 2); !centre.empty()) {
    if (arguments.has("--follow")) {
      throw Error(ErrorKind::usage, "--follow", "the window has a centre too",
                  "keep one of --centre and --follow");
    }
    view.centre = Coordinates(arguments).map_point(centre[0], centre[1]);
    view.follow.clear();
  }
  view.follow = arguments.text("--follow", view.follow);
  if (arguments.has("--tags")) {
    view.tags.clear();
    for (const std::string& list : arguments.texts("--tags")) {
      for (std::size_t start = 0; start <= list.size(); start += view.tags.back().size() + 1) {
        view.tags.push_back(list.substr(start, list.find(',', start) - start));
      }
    }
  }
  check_names(trails);
}

void check_time(const Arguments& arguments, const std::string& option, double time, Range times) {
  if (time < times.min - kTimeSlack || time > times.max + kTimeSlack) {
    throw Error(ErrorKind::usage, option,
                fmt::format("{:.12g} s is outside {}", time, arguments.text("TRAILS")),
                fmt::format("stay between its first waypoint at {:.12g} s and {:.12g} s, when its "
                            "last brush has faded",
                            times.min, times.max));
  }
}

// `cells` is the number of frames in a flipbook.
std::vector<double> frame_times(const Arguments& arguments, Range whole, int cells) {
  const bool animated = arguments.has("--fps") || arguments.has("--flipbook");
  const bool has_span = arguments.has("--from") || arguments.has("--to");
  if (arguments.has("--time") ? animated || has_span : !animated) {
    throw Error(ErrorKind::usage, "--time",
                arguments.has("--time") ? "it gives one frame alone" : "no time was chosen",
                fmt::format("give either --time T, from {:.12g} to {:.12g}, or --fps or --flipbook",
                            whole.min, whole.max));
  }
  if (const auto time = arguments.number("--time")) {
    check_time(arguments, "--time", *time, whole);
    return {*time};
  }
  const double from = arguments.number("--from").value_or(whole.min);
  const double to = arguments.number("--to").value_or(whole.max);
  check_time(arguments, "--from", from, whole);
  check_time(arguments, "--to", to, whole);
  if (to < from) {
    throw Error(ErrorKind::usage, "--to", "it is earlier than --from", "swap them");
  }
  const std::optional<double> fps = arguments.number("--fps");
  const double frames =
      arguments.has("--flipbook") ? cells : std::floor((to - from + kTimeSlack) * *fps) + 1;
  if ((fps && *fps <= 0) || frames > kMostFrames) {
    throw Error(ErrorKind::usage, "--fps", fmt::format("cannot use {}", arguments.text("--fps")),
                fmt::format("give a rate above 0 that makes at most {} frames", kMostFrames));
  }
  std::vector<double> times;
  times.reserve(static_cast<std::size_t>(frames));
  for (int frame = 0; frame < frames; ++frame) {
    times.push_back(from + (fps ? frame / *fps : (to - from) * frame / std::max(frames - 1, 1.0)));
  }
  if (times.back() > to + 2 * kTimeSlack) {
    throw Error(ErrorKind::usage, "--flipbook",
                fmt::format("its last frame would be at {:.12g} s, after the end at {:.12g} s",
                            times.back(), to),
                "use fewer frames, or leave out --fps to spread them evenly");
  }
  return times;
}

Image blank_flipbook(const FieldWindows& windows) {
  const int columns = windows.columns * windows.flipbook_columns;
  const int rows = windows.rows * windows.flipbook_rows;
  if (std::cmp_greater(std::max(columns, rows), kLargestImage)) {
    throw Error(ErrorKind::usage, "--flipbook",
                fmt::format("it would be {} by {} texels, and the most is {} a side", columns, rows,
                            kLargestImage),
                "lower --resolution, or use fewer frames");
  }
  return {columns, rows, 4, std::vector<float>(std::size_t{4} * columns * rows)};
}

void paste(const Image& frame, std::size_t cell, Image& flipbook) {
  const std::size_t across = flipbook.columns / frame.columns;
  const std::size_t length = std::size_t{4} * frame.columns;
  for (int row = 0; row < frame.rows; ++row) {
    const std::size_t flipbook_row = cell / across * frame.rows + row;
    std::copy_n(&frame.values[row * length], length,
                &flipbook.values[(flipbook_row * across + cell % across) * length]);
  }
}

bool is_at_rest(const Image& image) {
  for (std::size_t i = 0; i < image.values.size(); i += 4) {
    if (bake::decode_direction(image.values[i], image.values[i + 1]) != MapPoint{}) {
      return false;
    }
  }
  return true;
}

void warn_of_small_brushes(const Trails& trails) {
  const double texel = trails.view.size / trails.view.resolution;
  const auto smallest = std::min_element(
      trails.actors.begin(), trails.actors.end(),
      [](const bake::Actor& a, const bake::Actor& b) { return a.diameter < b.diameter; });
  if (smallest->diameter < 2 * texel) {
    print_warnings({{smallest->name,
                     fmt::format("texels {:.3g} m wide cannot show a brush of {:g} m", texel,
                                 smallest->diameter),
                     "raise --resolution, or lower --size"}});
  }
}

int run(const Arguments& arguments) {
  const ImageOptions format = image_options_from(arguments);
  const std::filesystem::path output = arguments.path("--output");
  Trails trails = load_trails(arguments.path("TRAILS"));
  override_view(arguments, trails);
  bake::TrailField field(trails.view);
  const std::array<int, 2> cells = flipbook_from(arguments);
  FieldWindows windows{Coordinates(arguments).space(), trails.view.resolution,
                       trails.view.resolution, cells[0], cells[1]};
  const bool is_sequence = arguments.has("--fps") && !arguments.has("--flipbook");
  for (const double time : frame_times(arguments, trails.times, cells[0] * cells[1])) {
    const std::string number = is_sequence ? fmt::format("_{:04}", windows.frames.size()) : "";
    windows.frames.push_back({with_suffix(output, number), time});
    refuse_overwriting(windows.frames.back().image, trails.files);
  }
  refuse_overwriting(window_path(output), trails.files);
  Image sheet = blank_flipbook(windows);
  warn_of_small_brushes(trails);
  for (bake::Actor& actor : trails.actors) {
    field.add(std::move(actor));
  }

  Job job("baking", arguments);
  FileSet files;
  bool empty = true;
  for (std::size_t i = 0; i < windows.frames.size(); ++i) {
    if (!job.control().progress(static_cast<double>(i) /
                                static_cast<double>(windows.frames.size()))) {
      throw Error(ErrorKind::cancelled, "", "cancelled", "");
    }
    FieldFrame& frame = windows.frames[i];
    const bake::DirectionField baked = bake::field_in(windows.space, field.update(*frame.time));
    frame.window = baked.window;
    empty = empty && is_at_rest(baked.image);
    paste(baked.image, is_sequence ? 0 : i, sheet);
    if (is_sequence || i + 1 == windows.frames.size()) {
      files.add_image(frame.image, sheet, format);
    }
  }
  files.add_text(window_path(output), windows_json(windows));
  files.commit();
  job.clear();
  if (empty) {
    print_warnings({{arguments.text("--output"),
                     "it is all at rest, as no trail that is drawn lies in the window then",
                     "check the time, the tags, and the window's place and size"}});
  }
  if (arguments.has("--json")) {
    fmt::print("{}", windows_json(windows));
  }
  return kDone;
}

const Registration kBakeTrails(
    {"bake trails",
     "Draw the trails of moving actors as a direction field",
     {{"TRAILS", "FILE", "A JSON file of actors and their paths", Use::required},
      texture_output_option(),
      {"--time", "SECONDS", "Write one frame"},
      {"--fps", "N", "Write a sequence at this rate: FILE_0000, FILE_0001 and so on"},
      {"--flipbook", "COLUMNS,ROWS", "Write frames in one image, at --fps or else spread evenly"},
      {"--from", "SECONDS", "Where they start; default: at the first waypoint"},
      {"--to", "SECONDS", "Where they end; default: when the last brush has faded"},
      {"--size", "METRES", "A side of the window, in place of the file's"},
      {"--resolution", "N", "Texels along a side, in place of the file's"},
      {"--centre", "X,Z", "Fix the window here"},
      {"--follow", "ACTOR", "Keep this actor at the window's centre"},
      {"--tags", "TAG,...", "Draw only the actors that have one of these", Use::repeated},
      bits_option(),
      space_option(),
      {"--json", "", "Print what is written beside the output, in FILE.window.json"}},
     [](const Arguments& arguments) { return run_naming_options(run, arguments); }});

}  // namespace
}  // namespace strew::cli::bake_trails_command
