// Between an Edit and one line of JSON, by the keys of edit/log_keys.hpp. EditLog checks the
// values.

#include "io/recipe/edits/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "edit/log.hpp"
#include "edit/log_keys.hpp"
#include "io/recipe/reading.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

// The first are in the order of Tool.
const std::vector<std::string> kOps{"paint",        "erase",  "reapply", "place",
                                    "delete",       "lock",   "unlock",  "replace_asset",
                                    "remove_asset", "rename", "settle"};

std::string op_of(const Stroke& stroke) { return kOps[static_cast<std::size_t>(stroke.tool)]; }
std::string op_of(const Records& /*tag*/) { return "place"; }
std::string op_of(const Deletion& /*tag*/) { return "delete"; }
std::string op_of(const Lock& /*tag*/) { return "lock"; }
std::string op_of(const Unlock& /*tag*/) { return "unlock"; }
std::string op_of(const Rename& /*tag*/) { return "rename"; }
std::string op_of(const Settlement& /*tag*/) { return "settle"; }
std::string op_of(const AssetChange& change) {
  return change.replacement ? "replace_asset" : "remove_asset";
}

// Reads the members of one object.
class EditReader {
 public:
  std::uint64_t fingerprint;

  EditReader(const JsonValue& object, const StampLoader& load_stamp, std::uint64_t layer = 0)
      : fingerprint(layer),
        object_(object),
        load_stamp_(load_stamp),
        left_(object.members().size()) {
    constexpr std::size_t kUsualKeys = 24;
    asked_.reserve(kUsualKeys);
  }

  template <class T>
  void operator()(std::string_view key, T& member) {
    asked_.push_back(key);
    if (const std::optional<JsonValue> given = object_.find(key)) {
      --left_;
      read(*given, member);
    }
  }

  template <class T>
  void operator()(std::string_view key, T& member, const T& usual) {
    member = usual;
    (*this)(key, member);
  }

  void need(std::string_view key, auto& member) {
    asked_.push_back(key);
    --left_;
    read(object_.at(key), member);
  }

  void spread(std::vector<EditedLayer>& layers) {
    std::vector<std::string> names;
    std::vector<std::uint64_t> fingerprints;
    std::vector<std::optional<JsonValue>> seeds;
    (*this)("layers", names);
    (*this)("fingerprints", fingerprints);
    (*this)("seeds", seeds);
    for (const auto& [key, size] :
         {std::pair("fingerprints", fingerprints.size()), {"seeds", seeds.size()}}) {
      if (size != 0 && size != names.size()) {
        object_.at(key).refuse("one for each layer");
      }
    }
    fingerprints.resize(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      layers.push_back({names[i], fingerprints[i]});
      if (!seeds.empty() && !seeds[i]->is(JsonType::null)) {
        layers.back().seed = seeds[i]->text();
      }
    }
  }

  void spread(PaintBrush& brush) {
    std::vector<std::optional<JsonValue>> points(1);
    object_.find("path") ? need("path", points) : need("at", points[0]);
    for (const std::optional<JsonValue>& point : points) {
      const std::vector<double> numbers = point->numbers(2, 3);
      const bool sphere = numbers.size() == 3;
      if (!brush.path.empty() && sphere != brush.sphere) {
        point->refuse("as many numbers as the path's first point has");
      }
      brush.sphere = sphere;
      brush.path.push_back({numbers.front(), sphere ? numbers[1] : 0, numbers.back()});
    }
  }

  void spread(std::shared_ptr<const Reapplied>& shared) {
    Reapplied settings;
    (*this)("set", settings);
    (*this)("density_adjust", settings.density_adjust);
    shared = std::make_shared<const Reapplied>(std::move(settings));
  }

  // Reads the keys of `value`, and throws for any member that has not been asked for.
  void finish(auto& value) {
    log_keys(*this, value);
    if (left_ > 0) {
      object_.allow_only({asked_.begin(), asked_.end()});
    }
  }

 private:
  template <class T>
  void read(const JsonValue& json, T& value) const {
    if constexpr (Is<T, std::optional<JsonValue>>) {
      value = json;
    } else if constexpr (kIsOptional<T>) {
      read(json, value.emplace());
    } else if constexpr (kIsShared<T>) {
      auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
      read(json, *made);
      value = std::move(made);
    } else if constexpr (kIsList<T>) {
      value.clear();  // One item needs no brackets.
      for (const JsonValue& item : json.is(JsonType::list) ? json.items() : std::vector{json}) {
        read(item, value.emplace_back());
      }
    } else if constexpr (Tuple<T>) {
      const auto [numbers, names] = components_of(value);
      const bool one_for_both = Is<T, Range> && json.is(JsonType::number);
      const std::vector<JsonValue> items = one_for_both ? std::vector{json, json} : json.items();
      if (items.size() != numbers.size()) {
        json.refuse(names);
      }
      for (std::size_t i = 0; i < items.size(); ++i) {
        read(items[i], *numbers[i]);
      }
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(json.choice(choices_of<T>({})));
    } else if constexpr (Is<T, bool>) {
      value = json.boolean();
    } else if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(std::clamp(json.number(), -3e38, 3e38));
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(std::min<std::uint64_t>(json.whole(), std::numeric_limits<T>::max()));
    } else if constexpr (Is<T, std::string>) {
      value = json.key() == "image" ? json.file_path() : json.text();
    } else if constexpr (Is<T, Scale> || Is<T, Band> || Is<T, Asset>) {
      value = read_setting<T>(json);
    } else {
      EditReader(json, load_stamp_, fingerprint).finish(value);
    }
    if constexpr (Is<T, Stamp>) {
      load_stamp_(value.mask, json.place());
    }
  }

  void read(const JsonValue& json, std::vector<AttributeInfo>& attributes) const {
    for (const JsonValue& attribute : json.members()) {
      read(attribute, attributes.emplace_back(AttributeInfo{attribute.key()}).components);
    }
  }

  const JsonValue& object_;
  const StampLoader& load_stamp_;
  std::vector<std::string_view> asked_;
  std::size_t left_;
};

// Appends to its text as it goes. A lock holds up to a million records, which as a tree of Json
// values would take five times the memory.
class EditWriter {
 public:
  std::uint64_t fingerprint = 0;
  std::string text = "{";

  template <class T>
  void operator()(std::string_view key, const T& member) {
    if constexpr (kIsOptional<T> || kIsShared<T>) {
      if (member) {
        need(key, *member);
      }
    } else if constexpr (kIsList<T>) {
      if (!member.empty()) {
        need(key, member);
      }
    } else {
      (*this)(key, member, T{});
    }
  }

  template <class T>
  void operator()(std::string_view key, const T& member, const T& usual) {
    if (member != usual) {
      need(key, member);
    }
  }

  // Our own keys need no escapes.
  void need(std::string_view key, const auto& member) {
    text.append(text.back() == '{' ? "\"" : ",\"").append(key).append("\":");
    write(member);
  }

  void spread(const std::vector<EditedLayer>& layers) {
    std::vector<std::string> names;
    std::vector<std::uint64_t> fingerprints;
    std::vector<std::optional<std::string>> seeds;
    for (const EditedLayer& layer : layers) {
      names.push_back(layer.name);
      seeds.push_back(layer.seed);
      fingerprints.push_back(layer.fingerprint);
    }
    (*this)("layers", names);
    (*this)("fingerprints", fingerprints);
    if (std::any_of(seeds.begin(), seeds.end(),
                    [](const auto& seed) { return seed.has_value(); })) {
      need("seeds", seeds);
    }
  }

  void spread(const PaintBrush& brush) {
    std::vector<std::vector<double>> points;
    for (const auto& [x, y, z] : brush.path) {
      points.push_back(brush.sphere ? std::vector{x, y, z} : std::vector{x, z});
    }
    points.size() == 1 ? need("at", points[0]) : need("path", points);
    if (brush.stamp && brush.stamp->mask.file.path.empty()) {
      throw Error(ErrorKind::usage, "stamp", "it has no file, so a log cannot refer to it",
                  "save the image, and give its path in the mask's `file`");
    }
  }

  void spread(const std::shared_ptr<const Reapplied>& settings) {
    (*this)("set", settings);
    (*this)("density_adjust", settings ? settings->density_adjust : std::nullopt);
  }

 private:
  template <class T>
  void write(const T& value) {
    if constexpr (kIsList<T>) {
      write_list(value);
    } else if constexpr (Tuple<T>) {
      write_list(components_of(value).numbers);
    } else if constexpr (kIsOptional<T>) {
      value ? write(*value) : void(text += "null");
    } else if constexpr (std::is_enum_v<T>) {
      text += json_string(names_of(value).at(static_cast<std::size_t>(value)));
    } else if constexpr (std::is_pointer_v<T>) {
      write(*value);
    } else if constexpr (Is<T, std::uint64_t>) {
      text += fmt::format("\"{}\"", value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      text += fmt::to_string(value);
    } else if constexpr (Is<T, std::string>) {
      text += json_string(value);
    } else if constexpr (Is<T, Scale> || Is<T, Band> || Is<T, Asset>) {
      text += setting_json(value);
    } else {
      text += '{';
      log_keys(*this, value);
      text += '}';
    }
  }

  void write(const std::vector<AttributeInfo>& attributes) {
    text += '{';
    for (const AttributeInfo& attribute : attributes) {
      text += fmt::format("{}{}:{}", text.back() == '{' ? "" : ",", json_string(attribute.name),
                          attribute.components);
    }
    text += '}';
  }

  void write_list(const auto& items) {
    text += '[';
    for (const auto& item : items) {
      text += text.back() == '[' ? "" : ",";
      write(item);
      if constexpr (Is<std::remove_cvref_t<decltype(item)>, InstanceRecord>) {
        check_cancelled();
      }
    }
    text += ']';
  }
};

}  // namespace

Edit read_edit(const JsonValue& json, const StampLoader& load_stamp) {
  EditReader reader(json, load_stamp);
  int version = 1;
  reader("version", version);
  if (version > kEditLogVersion) {
    json.at("version").fail(newer_version_problem("edit", version, kEditLogVersion),
                            kNewerVersionFix);
  }
  const std::size_t index = json.at("op").choice(kOps);
  std::string op;
  reader.need("op", op);
  // In the order of kOps.
  static const std::array<Edit, 11> kBlanks{{{Stroke{Tool::paint}},
                                             {Stroke{Tool::erase}},
                                             {Stroke{Tool::reapply}},
                                             {Records{}},
                                             {Deletion{}},
                                             {Lock{}},
                                             {Unlock{}},
                                             {AssetChange{}},
                                             {AssetChange{}},
                                             {Rename{}},
                                             {Settlement{}}}};
  Edit edit = kBlanks[index];
  reader("id", edit.id);
  reader("after", edit.after);
  std::visit(
      [&](auto& action) {
        reader.finish(action);
        if (op_of(action) != op) {
          json.fail("\"with\" goes with replace_asset, and only with that", "mend the \"op\"");
        }
      },
      edit.action);
  for (EditedLayer* layer : layers_named(edit)) {
    layer->name = composed(layer->name);
  }
  return edit;
}

std::string edit_json(const Edit& edit) {
  EditWriter writer;
  writer.need("version", kEditLogVersion);
  std::visit(
      [&](const auto& action) {
        writer.need("op", op_of(action));
        log_keys(writer, action);
      },
      edit.action);
  writer("id", edit.id);
  writer("after", edit.after);
  return std::move(writer.text += '}');
}

void set_reapplied_key(Reapplied& settings, std::string_view key, std::string_view json,
                       const std::string& place) {
  try {
    const std::string object = fmt::format("{{{}: {}\n}}", json_string(key), json);
    EditReader(parse_json(object, {place, ErrorKind::usage}), {}).finish(settings);
  } catch (const Error& error) {
    throw Error(ErrorKind::usage, place, error.message().problem, error.message().fix);
  }
}

}  // namespace strew
