// Commands by name, and the three bakes that also take structs.

#include "strew/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "c/boundary.hpp"

namespace strew::c {
namespace {

// A command whose messages say "max_bones" where the command line's say "--max-bones".
class CommandCall {
 public:
  explicit CommandCall(std::string_view name) : command_(command::find(name)) {}

  void set_all(const char* json) const {
    naming_options([&] { command::set_options(command_, json); });
  }

  // A struct's member that is zero or null leaves its option at the default.
  void set(std::string_view name, const char* text) const {
    put_if(text != nullptr, name, text_or_empty(text));
  }
  void set(std::string_view name, double number) const { put_if(number != 0, name, number); }
  void set(std::string_view name, const double* number) const {
    put_if(number != nullptr, name, optional_of(number).value_or(0));
  }
  void set(std::string_view name, std::int32_t number) const {
    set(name, number != 0 ? &number : nullptr);
  }
  void set(std::string_view name, const std::int32_t* number) const {
    if (number != nullptr && *number < 0) {
      refuse(name, fmt::format("it is {}", *number), "give a number that is not negative");
    }
    put_if(number != nullptr, name, static_cast<std::uint64_t>(optional_of(number).value_or(0)));
  }
  void set(std::string_view name, const char* const* texts, std::size_t count) const {
    for (const char* text : list_of(texts, count, name)) {
      set(name, &required(text, name));
    }
  }
  void flag(std::string_view name, std::int32_t on) const { put_if(on != 0, name, true); }

  void set_plant(const char* input, const char* output, const strew_plant_options* options) const {
    const strew_plant_options plant = sized(options, "plant");
    set("input", &required(input, "input"));
    set("output", &required(output, "output"));
    set("wood", plant.wood, plant.wood_count);
    set("leaves", plant.leaves, plant.leaves_count);
    set("finest", plant.finest);
    set("unit_scale", plant.unit_scale);
    flag("allow_outside_files", plant.allow_outside_files);
  }

  std::unique_ptr<OwnedReport> run(const strew_control* control,
                                   const strew_scene* scene = nullptr) const {
    const Caller caller(control);
    auto report = std::make_unique<OwnedReport>();
    command::Host host{.print = [&](std::string_view text) { report->text += text; },
                       .tell =
                           [&](command::Severity severity, const Message& said) {
                             if (severity != command::Severity::note) {
                               caller.warn({renamed(said)});
                             }
                           },
                       .json = true,
                       .control = caller.control()};
    if (scene != nullptr) {
      host.scene = handle(scene, "scene").scene;
      host.scene_files = scene->inputs;
    }
    naming_options([&] { report->finding = command_.run(host) == command::Outcome::finding; });
    report->json = report->text.c_str();
    return report;
  }

 private:
  void put_if(bool given, std::string_view name, const command::Option::Value& value) const {
    for (const command::Option& option : command_.options) {
      if (given && option.name == name) {
        naming_options([&] { option.set(value); });
      }
    }
  }

  void naming_options(const std::function<void()>& body) const {
    try {
      body();
    } catch (const Error& error) {
      throw Error(error.kind(), renamed(error.message()));
    }
  }

  [[nodiscard]] Message renamed(Message message) const {
    for (const command::Option& option : command_.options) {
      const std::string& flag = option.flag;
      message.place = message.place == flag ? option.name : message.place;
      for (std::string* text : {&message.place, &message.problem, &message.fix}) {
        for (std::size_t at = 0; !option.positional() && (at = text->find(flag, at)) != text->npos;
             ++at) {
          // The end of the word: "--stamp" also starts "--stamp-angle".
          const std::size_t end = text->find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at);
          if (std::min(end, text->size()) == at + flag.size()) {
            text->replace(at, flag.size(), option.name);
          }
        }
      }
    }
    return message;
  }

  command::Command command_;
};

}  // namespace
}  // namespace strew::c

using namespace strew::c;

strew_error* strew_run(const char* command, const char* options, const strew_scene* scene,
                       const strew_control* control, const strew_report** report) {
  const strew_report* unwanted = nullptr;
  strew_error* error = created(report != nullptr ? report : &unwanted, "report", [&] {
    const CommandCall call(text_from(command, "command"));
    call.set_all(options != nullptr ? options : "{}");
    return call.run(control, scene).release();
  });
  strew_report_free(unwanted);
  return error;
}

void strew_report_free(const strew_report* report) {
  delete static_cast<const OwnedReport*>(report);
}

strew_error* strew_bake_wind(const char* input, const char* output,
                             const strew_plant_options* plant, const strew_wind_options* options,
                             const strew_control* control) {
  return guarded([&] {
    const strew_wind_options wind = sized(options, "options");
    const CommandCall call("bake wind");
    call.set_plant(input, output, plant);
    call.set("preset", wind.preset);
    call.set("into", wind.into);
    call.set("uv", wind.uv);
    call.set("pivots", wind.pivots, wind.pivot_count);
    call.set("pivot_space", wind.pivot_space);
    call.flag("occlusion", wind.occlusion);
    call.flag("force", wind.force);
    call.run(control);
  });
}

strew_error* strew_bake_rig(const char* input, const char* output, const strew_plant_options* plant,
                            const strew_rig_options* options, const strew_control* control) {
  return guarded([&] {
    const strew_rig_options rig = sized(options, "options");
    const CommandCall call("bake rig");
    call.set_plant(input, output, plant);
    call.set("max_bones", rig.max_bones);
    call.set("max_chain", rig.max_chain);
    call.set("frequency", rig.frequency);
    call.set("damping_ratio", rig.damping_ratio);
    call.run(control);
  });
}

strew_error* strew_bake_brush(const char* output, const strew_brush_options* options) {
  return guarded([&] {
    const strew_brush_options brush = sized(options, "options");
    const CommandCall call("bake brush");
    call.set("output", &required(output, "output"));
    call.set("shape", brush.shape);
    try {
      call.set("size", brush.brush_size);
    } catch (const strew::Error& error) {
      refuse("brush_size", error.message().problem, error.message().fix);
    }
    call.set("bits", brush.bits);
    call.set("radius", brush.radius);
    call.set("hardness", brush.hardness);
    call.set("rotation", brush.rotation);
    call.set("strength", brush.strength);
    call.set("space", strew::space_names()[static_cast<int>(space_from(brush.space))].c_str());
    call.run(nullptr);
  });
}
