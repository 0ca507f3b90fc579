#include "texture_options.hpp"

#include <algorithm>
#include <cmath>

namespace strew::cli {

Option texture_output_option() {
  return {"-o,--output", "FILE", "A .png or an .exr", Use::required};
}

Option bits_option() {
  return {"--bits", "N", "Of each channel: 8 (default) or 16 for PNG; 32 (default) or 16 for EXR"};
}

bool is_exr(const std::filesystem::path& path) { return lower_extension(path) == ".exr"; }

ImageOptions image_options_from(const Arguments& arguments) {
  const std::filesystem::path output = arguments.path("--output");
  if (is_exr(output)) {
    return {arguments.choice("--bits", {"32", "16"}) == 1 ? SampleType::f16 : SampleType::f32};
  }
  if (lower_extension(output) != ".png") {
    throw Error(ErrorKind::usage, arguments.text("--output"), "textures are written as PNG or EXR",
                "end the name with .png or .exr");
  }
  return {arguments.choice("--bits", {"8", "16"}) == 1 ? SampleType::u16 : SampleType::u8};
}

std::array<int, 2> flipbook_from(const Arguments& arguments) {
  if (!arguments.has("--flipbook")) {
    return {1, 1};
  }
  std::string text = arguments.text("--flipbook");
  std::replace(text.begin(), text.end(), 'x', ',');
  const std::vector<double> frames = parse_numbers("--flipbook", text, 2, 2);
  for (const double count : frames) {
    if (count < 1 || count > 256 || count != std::floor(count)) {
      throw Error(ErrorKind::usage, "--flipbook", "cannot use \"" + text + "\"",
                  "give the frames across and down, each from 1 to 256, such as 8,8");
    }
  }
  return {static_cast<int>(frames[0]), static_cast<int>(frames[1])};
}

void read_option(const Arguments& arguments, const std::string& name, double& number) {
  number = arguments.number(name).value_or(number);
}

std::filesystem::path with_suffix(const std::filesystem::path& path, const std::string& suffix) {
  return (path.parent_path() / path.stem())
      .concat(to_path(suffix).native())
      .concat(path.extension().native());
}

int run_naming_options(int (*run)(const Arguments&), const Arguments& arguments) {
  try {
    return run(arguments);
  } catch (const Error& error) {
    Message message = error.message();
    if (error.kind() != ErrorKind::usage || message.place.empty() ||
        message.place.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
      throw;
    }
    std::replace(message.place.begin(), message.place.end(), '_', '-');
    message.place = "--" + message.place;
    throw Error(ErrorKind::usage, message);
  }
}

}  // namespace strew::cli
