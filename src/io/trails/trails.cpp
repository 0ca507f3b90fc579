// Reads a trails file, and writes where its textures lie. The baker checks each limit, and its
// errors are moved here to the key that broke one.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "bake/trails/track.hpp"
#include "base/names.hpp"
#include "io/text/json.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void read_number(const JsonValue& object, std::string_view key, double& number) {
  if (const auto value = object.find(key)) {
    number = value->number();
  }
}

// One tag, or a list of them.
std::vector<JsonValue> tags_in(const JsonValue& object) {
  const auto tags = object.find("tags");
  if (!tags) {
    return {};
  }
  return tags->is(JsonType::text) ? std::vector{*tags} : tags->items();
}

// Runs `call`, and moves any error to the value of `object` that it names, such as "path[3]".
template <class Call>
void with_places_in(const JsonValue& object, const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    const Message& message = error.message();
    const std::size_t bracket = message.place.find('[');
    const std::string key = message.place.substr(0, bracket);
    std::optional<JsonValue> value = object.find(key);
    const auto brush = object.find("brush");
    if (!value && brush && brush->is(JsonType::object)) {
      value = brush->find(key);
    }
    if (value && bracket != std::string::npos && value->is(JsonType::list)) {
      value = value->items().at(std::stoul(message.place.substr(bracket + 1)));
    }
    value.value_or(object).fail(message.problem, message.fix);
  }
}

void read_fade(const JsonValue& fade, bake::Actor& actor) {
  if (!fade.is(JsonType::list)) {
    actor.fade = static_cast<bake::Fade>(fade.choice({"linear", "ease_in", "ease_out"}));
    return;
  }
  actor.fade = bake::Fade::curve;
  for (const JsonValue& point : fade.items()) {
    const std::vector<double> numbers = point.numbers(2, 2);
    actor.curve.push_back({numbers[0], numbers[1]});
  }
}

bake::Waypoint read_waypoint(const JsonValue& item, std::optional<double> frame_time) {
  const std::size_t needed = frame_time ? 2 : 3;
  if (!item.is(JsonType::list) || item.items().size() < needed ||
      item.items().size() > needed + 1) {
    item.refuse(frame_time ? "[x, z], [x, z, heading] or null"
                           : "[time, x, z], [time, x, z, heading] or null");
  }
  const std::vector<double> numbers = item.numbers(needed, needed + 1);
  return {frame_time.value_or(numbers[0]),
          {numbers[needed - 2], numbers[needed - 1]},
          numbers.size() > needed ? std::optional(numbers.back()) : std::nullopt};
}

// The time of each frame, for an actor that is given by frames.
struct FrameClock {
  double start = 0, fps = 0;
};

// A null lifts the actor off the ground until the next waypoint.
std::vector<bake::Waypoint> read_path(const JsonValue& list, std::optional<FrameClock> clock) {
  // Tries each waypoint as it comes, so that an error points at its line.
  bake::TrailField trial;
  trial.add({.name = "actor"});
  std::vector<bake::Waypoint> path;
  bool lifted = false;
  double frame = 0;
  for (const JsonValue& item : list.items()) {
    const auto time = clock ? std::optional(clock->start + frame++ / clock->fps) : std::nullopt;
    if (item.is(JsonType::null)) {
      lifted = true;
      continue;
    }
    path.push_back(read_waypoint(item, time));
    path.back().jump = std::exchange(lifted, false);
    try {
      trial.move("actor", path.back());
    } catch (const Error& error) {
      item.fail(error.message().problem, error.message().fix);
    }
  }
  if (path.empty() || path.front().time == path.back().time) {
    list.fail("it takes no time, so it leaves no trail",
              "give two or more points at different times; repeat one to stand still");
  }
  return path;
}

std::vector<bake::Waypoint> read_movement(const JsonValue& actor) {
  const auto path = actor.find("path");
  const auto frames = actor.find("frames");
  if (path.has_value() == frames.has_value()) {
    actor.fail(path ? "it has both a path and frames" : "it has no path",
               R"(give either "path": [[time, x, z], ...] or "frames": [[x, z], ...] with "fps")");
  }
  if (path) {
    for (const char* key : {"fps", "start"}) {
      if (const auto unused = actor.find(key)) {
        unused->fail("a path holds its own times", R"(remove it, or give "frames" instead)");
      }
    }
    return read_path(*path, std::nullopt);
  }
  FrameClock clock{0, actor.at("fps").number()};
  read_number(actor, "start", clock.start);
  with_places_in(actor, [&] { bake::check_within("fps", clock.fps, 0.001, 1e5); });
  return read_path(*frames, clock);
}

// Centres the window on the trails.
void fit_view(const std::vector<bake::Actor>& actors, bool has_size, bake::TrailView& view) {
  Region box{kInfinity, kInfinity, -kInfinity, -kInfinity};
  for (const bake::Actor& actor : actors) {
    // A painted brush's corners reach farthest.
    const double reach = actor.diameter * (actor.brush.image ? 0.75 : actor.brush.radius);
    for (const bake::Waypoint& waypoint : actor.path) {
      const MapPoint at = waypoint.position;
      box = {std::min(box.x0, at.x - reach), std::min(box.z0, at.z - reach),
             std::max(box.x1, at.x + reach), std::max(box.z1, at.z + reach)};
    }
  }
  view.centre = {(box.x0 + box.x1) / 2, (box.z0 + box.z1) / 2};
  if (!has_size) {
    // Leaves room for bending to fade at the edges.
    const double inner_share = 1 - 2 * bake::BendSettings().edge_fade;
    view.size = std::ceil(std::max(box.x1 - box.x0, box.z1 - box.z0) / inner_share);
  }
}

class TrailsReader {
 public:
  explicit TrailsReader(const std::filesystem::path& path) : folder_(path.parent_path()) {
    trails_.files = {path};
    trails_.times = {kInfinity, -kInfinity};
  }

  Trails read(const JsonValue& root) {
    if (const auto version = root.find("version"); version && version->integer() > 1) {
      version->fail(newer_version_problem("trails file", version->integer(), 1), kNewerVersionFix);
    } else if (version && version->integer() < 1) {
      version->fail("there is no such version", "write 1");
    }
    root.allow_only({"version", "window", "actors"});
    for (const JsonValue& actor : root.at("actors").items()) {
      read_actor(actor);
    }
    if (trails_.actors.empty()) {
      root.at("actors").fail("there is none", "add an actor with a path");
    }
    const JsonValue window = root.find("window").value_or(parse_json("{}", {}));
    read_window(window);
    if (!window.find("centre") && !window.find("follow")) {
      fit_view(trails_.actors, window.find("size").has_value(), trails_.view);
    }
    with_places_in(root.find("window").value_or(root), [&] { trial_.set_view(trails_.view); });
    return std::move(trails_);
  }

 private:
  std::shared_ptr<const Image> read_painted(const JsonValue& value) {
    const std::filesystem::path path = resolve_path(folder_, value.file_path());
    std::shared_ptr<const Image>& image = painted_[path];
    if (!image) {
      try {
        image = std::make_shared<const Image>(read_image(path));
      } catch (const Error& error) {
        throw Error(error.kind(), value.place() + ": " + error.message().place,
                    error.message().problem, error.message().fix);
      }
      trails_.files.push_back(path);
    }
    return image;
  }

  bake::Brush read_brush(const JsonValue& value) {
    bake::Brush brush;
    const auto shape = value.is(JsonType::object) ? value.find("shape") : value;
    if (shape) {
      brush.shape = static_cast<bake::BrushShape>(shape->choice(bake::brush_shape_names()));
    }
    if (!value.is(JsonType::object)) {
      return brush;
    }
    value.allow_only({"shape", "radius", "hardness", "rotation", "strength", "image"});
    read_number(value, "radius", brush.radius);
    read_number(value, "hardness", brush.hardness);
    read_number(value, "rotation", brush.rotation);
    read_number(value, "strength", brush.strength);
    if (const auto image = value.find("image")) {
      for (const char* key : {"shape", "radius", "hardness"}) {
        if (const auto unused = value.find(key)) {
          unused->fail("an image holds its own shape", R"(remove either this or "image")");
        }
      }
      brush.image = read_painted(*image);
    }
    return brush;
  }

  void read_actor(const JsonValue& value) {
    value.allow_only({"name", "tags", "brush", "rate", "diameter", "lifetime", "fade", "path",
                      "frames", "fps", "start"});
    bake::Actor actor;
    const auto name = value.find("name");
    actor.name = name ? name->text() : value.key_path();
    for (const JsonValue& tag : tags_in(value)) {
      actor.tags.push_back(tag.text());
    }
    if (const auto brush = value.find("brush")) {
      actor.brush = read_brush(*brush);
    }
    read_number(value, "rate", actor.rate);
    read_number(value, "diameter", actor.diameter);
    read_number(value, "lifetime", actor.lifetime);
    if (const auto fade = value.find("fade")) {
      read_fade(*fade, actor);
    }
    with_places_in(value, [&] { trial_.add(actor); });
    actor.path = read_movement(value);
    trails_.times = {std::min(trails_.times.min, actor.path.front().time),
                     std::max(trails_.times.max, actor.path.back().time + actor.lifetime)};
    trails_.actors.push_back(std::move(actor));
  }

  void read_window(const JsonValue& window) {
    window.allow_only({"size", "resolution", "centre", "follow", "tags"});
    bake::TrailView& view = trails_.view;
    read_number(window, "size", view.size);
    if (const auto resolution = window.find("resolution")) {
      const auto texels = static_cast<double>(resolution->integer());
      with_places_in(window,
                     [&] { bake::check_within("resolution", texels, 1, bake::kMostTexels); });
      view.resolution = static_cast<int>(texels);
    }
    if (const auto centre = window.find("centre")) {
      const std::vector<double> numbers = centre->numbers(2, 2);
      view.centre = {numbers[0], numbers[1]};
    }
    if (const auto follow = window.find("follow")) {
      if (window.find("centre")) {
        follow->fail("the window has a centre too", R"(keep one of "centre" and "follow")");
      }
      view.follow = follow->text();
    }
    for (const JsonValue& tag : tags_in(window)) {
      view.tags.push_back(tag.text());
    }
    with_places_in(window, [&] { check_names(trails_); });
  }

  std::filesystem::path folder_;
  Trails trails_;
  bake::TrailField trial_;  // Is given each actor, to have it checked.
  std::map<std::filesystem::path, std::shared_ptr<const Image>> painted_;
};

}  // namespace

void check_names(const Trails& trails) {
  std::vector<std::string> names;
  std::vector<std::string> tags;
  for (const bake::Actor& actor : trails.actors) {
    names.push_back(actor.name);
    tags.insert(tags.end(), actor.tags.begin(), actor.tags.end());
  }
  std::sort(tags.begin(), tags.end());
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  const std::string& follow = trails.view.follow;
  if (!follow.empty() && std::find(names.begin(), names.end(), follow) == names.end()) {
    throw Error(ErrorKind::usage, "follow", "no actor is called " + excerpt(follow),
                suggest_name(follow, names));
  }
  for (const std::string& tag : trails.view.tags) {
    if (!std::binary_search(tags.begin(), tags.end(), tag)) {
      throw Error(ErrorKind::usage, "tags", "no actor has the tag " + excerpt(tag),
                  suggest_name(tag, tags));
    }
  }
}

Trails load_trails(const std::filesystem::path& path) {
  return TrailsReader(path).read(read_json(path, ErrorKind::usage));
}

std::string windows_json(const FieldWindows& windows) {
  Json json{{"version", 1},
            {"space", space_names()[static_cast<std::size_t>(windows.space)]},
            {"units", windows.space == Space::unreal ? "cm" : "m"},
            {"resolution", {windows.columns, windows.rows}}};
  if (windows.flipbook_columns * windows.flipbook_rows > 1) {
    json["flipbook"] = {windows.flipbook_columns, windows.flipbook_rows};
  }
  Json frames = Json::array();
  for (const FieldFrame& frame : windows.frames) {
    frames.push_back({{"image", path_text(frame.image.filename())}});
    if (frame.time) {
      frames.back()["time"] = *frame.time;
    }
    frames.back()["window"] = {frame.window.x0, frame.window.z0, frame.window.x1, frame.window.z1};
  }
  if (frames.size() == 1) {
    json.update(frames.front());
  }
  json["frames"] = frames;
  return json_text(json, JsonSpacing::indented) + "\n";
}

std::filesystem::path window_path(const std::filesystem::path& image) {
  return std::filesystem::path(image).replace_extension(".window.json");
}

}  // namespace strew
