// What a command is written with. It is a class with a member for each option, and a line that
// describes each as src/recipe/describe.hpp does a recipe's key:
//
//   visit("max_bones", rig_.max_bones, {"The most bones in all", "", between(2, 65535)});
//
// The member's type gives the option's, and its first value the default. It may be a bool, a
// number, a string, a Path, an enum, a tuple, Numbers, or a std::optional or std::vector of those.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "io/text/json.hpp"
#include "recipe/describe.hpp"
#include "strew/commands.hpp"
#include "strew/io.hpp"

namespace strew {
class FocusedLoader;
}

namespace strew::command {

using Path = std::filesystem::path;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;  ///< One value of several numbers, such as X,Z or X,Y,Z.
using Counts = std::vector<int>;      ///< The same, of whole numbers.

/// From UTF-8.
Path to_path(std::string_view text);

/// A file as a recipe, or its log, names it.
std::string path_from_recipe(const Path& recipe, const Path& file);

/// "max_bones" gives "--max-bones".
std::string flag_for(std::string_view name);

/// Throws a usage error.
[[noreturn]] void refuse(std::string place, std::string problem, std::string fix);

enum class Use {
  optional,
  required,
  list,      ///< Any number of values follow one flag.
  argument,  ///< Positional, and required.
  optional_argument
};

/// What an option has beyond a recipe's Key.
struct Usage {
  /// What help calls the value; empty takes a word from the type. "DIR" makes a Path a folder,
  /// and "LAYER" composes text as layers' names are.
  std::string_view placeholder;
  Use use = Use::optional;
  std::vector<std::size_t> counts;         ///< How many Numbers may hold; empty for any.
  std::string_view separators;             ///< Of a list in one word. Numbers and choices take ",".
  Names choices;                           ///< For an enum, in its order.
  std::vector<std::string_view> needs;     ///< It has no effect without one of these options.
  std::vector<std::string_view> excludes;  ///< It goes with none of these.
  /// For an option of a bare heightmap, which its help then says. Is set to its flag, if it is
  /// given.
  std::string* of_heightmap = nullptr;
};

/// The visitor that binds options to their members.
class OptionList {
 public:
  struct Entry {
    Option option;
    Key key;
    Usage usage;
    std::string fallback;  ///< The default: JSON in backticks, or words.
    bool integers = false;
    bool given = false;
  };

  template <class T>
  void operator()(std::string_view name, T& member, const Key& key, const Usage& usage = {}) {
    Entry& entry = entries_.emplace_back(Entry{{std::string(name)}, key, usage});
    entry.option.choices = usage.choices.empty() ? choices_of<std::string>(key) : usage.choices;
    read_type(entry, member, true);
    finish(entry);
    entry.option.set = [&entry, &member](const Option::Value& value) {
      accept(entry, value);
      assign(member, value, entry.option);
    };
  }

  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

 private:
  template <class T>
  static void read_type(Entry& entry, const T& value, bool is_default) {
    using enum Option::Type;
    Option& option = entry.option;
    Json fallback;
    if constexpr (Is<T, Numbers> || Is<T, Counts>) {
      option.type = numbers;
      entry.integers = Is<T, Counts>;
    } else if constexpr (kIsOptional<T> || kIsList<T>) {
      option.repeated = option.repeated || kIsList<T>;
      read_type(entry, typename T::value_type{}, false);
    } else if constexpr (Tuple<T>) {
      const auto parts = components_of(value);
      option.type = numbers;
      entry.integers = std::is_integral_v<std::decay_t<decltype(*parts.numbers[0])>>;
      describe_tuple(entry, parts.names, parts.numbers.size());
    } else if constexpr (std::is_enum_v<T>) {
      if constexpr (requires { names_of(value); }) {
        option.choices = option.choices.empty() ? choices_of<T>(entry.key) : option.choices;
      }
      option.type = text;
      fallback = option.choices.at(static_cast<std::size_t>(value));
    } else if constexpr (Is<T, std::string>) {
      option.type = entry.key.spelling == Spelling::path ? file : text;
      fallback = value.empty() ? Json() : Json(value);
    } else if constexpr (Is<T, Path>) {
      option.type = entry.usage.placeholder == "DIR" ? folder : file;
    } else if constexpr (!Is<T, bool>) {
      option.type = std::is_integral_v<T> ? whole : number;
      entry.integers = std::is_integral_v<T> && sizeof(T) < sizeof(std::uint64_t);
      fallback = value;
    }
    if (is_default && !fallback.is_null()) {
      entry.fallback = "`" + json_text(fallback) + "`";
    }
  }

  template <class T>
  static void assign(T& member, const Option::Value& value, const Option& option) {
    if constexpr (Is<T, Numbers> || Is<T, bool>) {
      member = std::get<T>(value);
    } else if constexpr (Is<T, std::string>) {
      member = option.placeholder == "LAYER" ? composed(std::get<T>(value)) : std::get<T>(value);
    } else if constexpr (Is<T, Counts>) {
      member.assign(std::get<Numbers>(value).begin(), std::get<Numbers>(value).end());
    } else if constexpr (kIsOptional<T>) {
      assign(member.emplace(), value, option);
    } else if constexpr (kIsList<T>) {
      assign(member.emplace_back(), value, option);
    } else if constexpr (Tuple<T>) {
      const auto& given = std::get<Numbers>(value);
      std::size_t next = 0;
      for (auto* part : components_of(member).numbers) {
        *part = static_cast<std::decay_t<decltype(*part)>>(given[next++ % given.size()]);
      }
    } else if constexpr (std::is_enum_v<T>) {
      const Names& names = option.choices;
      member = static_cast<T>(std::find(names.begin(), names.end(), std::get<std::string>(value)) -
                              names.begin());
    } else if constexpr (Is<T, Path>) {
      member = to_path(std::get<std::string>(value));
    } else if constexpr (std::is_integral_v<T>) {
      member = static_cast<T>(std::get<std::uint64_t>(value));
    } else {
      member = static_cast<T>(std::get<double>(value));
    }
  }

  static void describe_tuple(Entry& entry, std::string_view names, std::size_t size);
  /// Fills in the flag, the placeholder and the help.
  static void finish(Entry& entry);
  /// Throws unless the description allows the value.
  static void accept(Entry& entry, const Option::Value& value);

  std::deque<Entry> entries_;
};

/// The axes and units in which a command takes and prints coordinates. A place on the map is the
/// engine's two level coordinates: X,Z, or X,Y where Z is up.
struct Axes {
  Space space = Space::gltf;

  // From what the user gave.

  [[nodiscard]] MapPoint map_point(const MapPoint& place) const;
  /// Three numbers, or two for a place on the map at height 0.
  [[nodiscard]] Point point(const Numbers& numbers) const;
  /// Throws at `flag` unless it is a low corner and a high one.
  [[nodiscard]] std::optional<Region> region(const std::optional<Region>& area,
                                             const std::string& flag = "--region") const;
  [[nodiscard]] double metres(double length) const { return length / units_per_metre(space); }
  /// Degrees about three axes, or one angle about the up axis, in the engine's sense of a turn.
  [[nodiscard]] Point turn(const Numbers& degrees) const;
  /// Three factors, or one for all axes.
  [[nodiscard]] Point scale(const Numbers& factors) const;

  // For reports.

  [[nodiscard]] Point shown(const Point& position) const { return position_in(space, position); }
  [[nodiscard]] MapPoint shown(const MapPoint& place) const;
  [[nodiscard]] double shown(double height) const { return height * units_per_metre(space); }
  [[nodiscard]] const char* unit() const { return space == Space::unreal ? "cm" : "m"; }
  /// "x 0 to 10, z 0 to 20".
  [[nodiscard]] std::string text(const Region& area) const;
  [[nodiscard]] Json json(const Point& position) const;
  [[nodiscard]] Json json(const Region& area) const;

  [[nodiscard]] bool z_is_up() const { return position_in(space, {0, 1, 0}).z != 0; }
};

/// One run of one command.
class Handler {
 public:
  Handler() = default;
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;
  virtual ~Handler() = default;

  /// Call it once.
  const OptionList& bind_options();
  /// Checks the options against each other, and runs.
  Outcome execute(const Host& host);
  /// Whether Host::scene can stand for its first option.
  [[nodiscard]] virtual bool takes_scene() const { return false; }

 protected:
  virtual void declare(OptionList& visit) = 0;
  /// A usage error at an option's name, such as "max_bones", comes out at its flag.
  virtual void run() = 0;

  // Options that many commands have.
  void declare_space(OptionList& visit);
  void declare_outside_files(OptionList& visit);
  void declare_max_instances(OptionList& visit);

  void warn(const Warnings& warnings) const;
  /// Says what a wait is for. Only the command line shows it.
  void note(const Message& message) const { host_->tell(Severity::note, message); }
  /// Prints whichever the host asks for. Pass users' text in `text` through printable().
  void report(const Json& json, const std::string& text,
              JsonSpacing spacing = JsonSpacing::indented) const;
  /// Reports progress, and throws if the run is cancelled. Call it before long work: until a
  /// command first reports progress, Ctrl-C simply ends the program.
  void poll(double share = 0) const;
  /// Runs `work` so that even its loops that take no Control keep to --threads and can be
  /// cancelled.
  void cancellably(const std::function<void()>& work) const;

  const Host* host_ = nullptr;
  Control control_;
  Axes axes_;
  bool allow_outside_files_ = false;
  Outcome outcome_ = Outcome::done;

 private:
  void check_together() const;

  OptionList option_list_;
  std::atomic<double> share_done_ = 0;  // As last reported.
  std::optional<int> threads_;
  std::optional<double> max_instances_;
};

/// A row of the table of commands.
struct Registration {
  std::string_view name, summary;
  std::shared_ptr<Handler> handler;
};
using Registry = std::vector<Registration>;

template <class CommandHandler>
void add(Registry& registry, std::string_view name, std::string_view summary) {
  registry.push_back({name, summary, std::make_shared<CommandHandler>()});
}

// Each file of commands has one of these, which handler.cpp calls.
void add_attach_commands(Registry& registry);
void add_audit_commands(Registry& registry);
void add_demo_commands(Registry& registry);
void add_edit_commands(Registry& registry);
void add_far_commands(Registry& registry);
void add_inspect_commands(Registry& registry);
void add_lod_commands(Registry& registry);
void add_mask_commands(Registry& registry);
void add_obstacle_commands(Registry& registry);
void add_plant_commands(Registry& registry);
void add_recipe_commands(Registry& registry);
void add_scatter_commands(Registry& registry);
void add_texture_commands(Registry& registry);
void add_view_commands(Registry& registry);

// For reports.

/// Lists of text.
Json warnings_json(const Warnings& warnings);
Json paths_json(const std::vector<Path>& paths);

/// Lines of cells, made printable. The first column is as wide as it must be, and the others are
/// aligned right in `widths`.
std::string table(const std::vector<Names>& rows, const std::vector<std::size_t>& widths);

// What the commands that read a recipe or a bare heightmap share, and what they lend each other.

/// Has the flags that stand in for a recipe's terrain keys.
class HeightmapHandler : public Handler {
 protected:
  /// With --space.
  void declare_heightmap(OptionList& visit);

  /// The settings that the flags give for the heightmap at `path`, which is not opened.
  [[nodiscard]] Terrain terrain_at(const Path& path) const;
  /// Throws a usage error if any of the flags was given, since `what` is no heightmap.
  void refuse_heightmap_flags(const std::string& what) const;
  /// The starting recipe for a heightmap. Warns of what was guessed.
  [[nodiscard]] Starter starter_for(const Path& path, const StarterOptions& options) const;

 private:
  Terrain terrain_;
  Names terrain_keys_;
  std::string heightmap_flag_;  // One that was given.
};

/// Runs a recipe, a bare heightmap's default recipe, or the host's scene.
class RecipeHandler : public HeightmapHandler {
 public:
  [[nodiscard]] bool takes_scene() const override { return true; }

 protected:
  /// Declares RECIPE, then the command's own options, then those that say how to load it.
  void declare(OptionList& visit) override;
  virtual void declare_own(OptionList& /*visit*/) {}
  void declare_loading(OptionList& visit);
  void declare_region(OptionList& visit);

  /// With its files loaded, by `loader` if there is one. Not for a host's scene.
  [[nodiscard]] Recipe load_recipe_or_heightmap(FocusedLoader* loader = nullptr) const;
  /// Plans a recipe, and passes on its warnings. `loader` is the one that loaded it.
  [[nodiscard]] Scene plan(Recipe recipe, FocusedLoader* loader = nullptr) const;
  /// The host's scene, or else the recipe loaded and planned, with any seed that `world` keeps.
  /// Given `within`, it may lack locked instances that cannot bear on that region.
  [[nodiscard]] Scene load_scene(const Path& world = {},
                                 const std::optional<Region>& within = {}) const;
  /// RECIPE and the files that it names, whether or not they exist. It loads none of them.
  [[nodiscard]] std::vector<Path> inputs() const;
  /// In Strew's space.
  [[nodiscard]] std::optional<Region> region() const { return axes_.region(region_); }

  Path recipe_;
  std::optional<std::uint64_t> seed_;
  std::optional<Region> region_;
  bool reports_edits_ =
      false;  ///< It stops for unsettled edits or lists them, so needs no warning.
};

/// Throws a usage error for a name such as "builtin:pine", which only a recipe can use.
void refuse_builtin(const Path& model);

/// Throws a usage error unless `path` ends in .png. `what` is such as "a preview".
void require_png(const Path& path, std::string_view what);

/// Masks on a Unity terrain are read in Unity's axes, so one must be written in them too.
void turn_as_masks_are(Image& image, const HeightmapFile& terrain);

/// Makes `sink`, which writes `path`, refuse at once a run that cannot fit a GLB, and not after
/// writing 4 GiB of it. The scene and the options must outlive the result.
std::unique_ptr<Sink> guard_glb_size(std::unique_ptr<Sink> sink, const Path& path,
                                     const Scene& scene, const ScatterOptions& options);

/// What build, merge and inspect say of a world.
Json world_json(const World& world, const Axes& axes);
std::string world_text(const World& world, const Axes& axes);

/// The asset that `text` means in a layer: one of its own, a stand-in, or the model at `mesh`,
/// which is relative to `folder`.
Asset replacement_asset(const Scene& scene, const std::string& layer, const std::string& text,
                        const std::string& mesh, const Path& folder, const LoadOptions& options,
                        Warnings& warnings);

}  // namespace strew::command
