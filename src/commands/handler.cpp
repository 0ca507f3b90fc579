// The table of commands, and all that follows from their descriptions.

#include "commands/handler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/lists.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "io/file/files.hpp"
#include "io/file/platform.hpp"

namespace strew::command {
namespace {

using Entry = OptionList::Entry;
using Type = Option::Type;

Registry registered() {
  Registry registry;
  for (const auto add_commands :
       {add_attach_commands, add_audit_commands, add_demo_commands, add_edit_commands,
        add_far_commands, add_inspect_commands, add_lod_commands, add_mask_commands,
        add_obstacle_commands, add_plant_commands, add_recipe_commands, add_scatter_commands,
        add_texture_commands, add_view_commands}) {
    add_commands(registry);
  }
  std::sort(registry.begin(), registry.end(),
            [](const Registration& a, const Registration& b) { return a.name < b.name; });
  return registry;
}

Command command_of(const Registration& row) {
  Command made{std::string(row.name), std::string(row.summary)};
  for (const Entry& entry : row.handler->bind_options().entries()) {
    Option& option = made.options.emplace_back(entry.option);
    // The handler holds the members, so it must live as long as any way to set one.
    option.set = [handler = row.handler, &entry](const Option::Value& value) {
      entry.option.set(value);
    };
  }
  made.run = [handler = row.handler](const Host& host) { return handler->execute(host); };
  return made;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  std::transform(upper.begin(), upper.end(), upper.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  return upper;
}

std::string without(std::string_view letters, std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [&](char letter) { return letters.find(letter) != std::string_view::npos; });
  return kept;
}

void check_number(const Entry& entry, double number) {
  const Limits& limits = entry.key.limits;
  if (!limits.allow(number)) {
    refuse(entry.option.flag, fmt::format("{} is out of range", number),
           "it must be " + (limits.text().empty() ? "finite" : limits.text()));
  }
  if (entry.integers &&
      (number != std::floor(number) || std::abs(number) > std::numeric_limits<int>::max())) {
    refuse(entry.option.flag, fmt::format("cannot use {}", number),
           "give a whole number below 2^31");
  }
}

void check_choice(const Option& option, const std::string& text) {
  const Names& choices = option.choices;
  if (!choices.empty() && std::find(choices.begin(), choices.end(), text) == choices.end()) {
    refuse(option.flag, "cannot use " + excerpt(text),
           fmt::format("give one of {}", fmt::join(choices, ", ")));
  }
}

Option::Value value_from(const JsonValue& json, Type type) {
  switch (type) {
    case Type::flag:
      return json.boolean();
    case Type::whole:
      return json.whole();
    case Type::number:
      return json.number();
    case Type::numbers:
      return json.is(JsonType::number) ? Numbers{json.number()}
                                       : json.numbers(1, std::numeric_limits<int>::max());
    default:
      return json.is(JsonType::number) ? std::to_string(json.whole()) : json.text();
  }
}

// One value needs no brackets, even where there may be several.
void set_from_json(const Option& option, const JsonValue& json) {
  std::vector<JsonValue> values{json};
  if (option.repeated && json.is(JsonType::list)) {
    std::vector<JsonValue> items = json.items();
    if (option.type != Type::numbers || items.empty() || items[0].is(JsonType::list)) {
      values = std::move(items);
    }
  }
  for (const JsonValue& value : values) {
    option.set(value_from(value, option.type));
  }
}

Json value_schema(const Entry& entry) {
  const Option& option = entry.option;
  if (option.type == Type::flag || option.type >= Type::text) {
    Json json{{"type", option.type == Type::flag ? "boolean" : "string"}};
    if (!option.choices.empty()) {
      json["enum"] = option.choices;
    }
    return json;
  }
  const Limits& limits = entry.key.limits;
  Json number{{"type", entry.integers || option.type == Type::whole ? "integer" : "number"}};
  if (std::isfinite(limits.least)) {
    number[limits.above_least ? "exclusiveMinimum" : "minimum"] = limits.least;
  }
  if (std::isfinite(limits.most)) {
    number["maximum"] = limits.most;
  }
  if (option.type != Type::numbers) {
    return number;
  }
  const std::vector<std::size_t>& counts = entry.usage.counts;
  Json list{{"type", "array"}, {"items", number}, {"minItems", counts.empty() ? 1 : counts[0]}};
  if (!counts.empty()) {
    list["maxItems"] = counts.back();
  }
  return list["minItems"] == 1 ? Json{{"anyOf", {number, list}}} : list;
}

Json option_schema(const Entry& entry) {
  Json json = value_schema(entry);
  if (entry.option.repeated) {
    json = {{"anyOf", {json, {{"type", "array"}, {"items", json}}}}};
  }
  json["description"] = entry.option.help;
  if (entry.fallback.starts_with('`')) {
    json["default"] = Json::parse(without("`", entry.fallback));
  }
  return json;
}

}  // namespace

Path to_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

std::string flag_for(std::string_view name) {
  std::string flag = "--" + std::string(name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

void refuse(std::string place, std::string problem, std::string fix) {
  throw Error(ErrorKind::usage, std::move(place), std::move(problem), std::move(fix));
}

// Options

void OptionList::describe_tuple(Entry& entry, std::string_view names, std::size_t size) {
  std::string& placeholder = entry.option.placeholder = upper_case(without("[] ", names));
  entry.usage.counts = {size};
  if (entry.key.spelling == Spelling::one_for_all) {
    entry.usage.counts = {1, size};
    placeholder.insert(placeholder.find(','), "[") += "]";
  }
}

void OptionList::finish(Entry& entry) {
  constexpr std::array kPlaceholders{"", "N", "N", "N,...", "NAME", "FILE", "DIR"};
  Option& option = entry.option;
  const Usage& usage = entry.usage;
  option.flag = usage.use >= Use::argument ? upper_case(option.name) : flag_for(option.name);
  option.required = usage.use == Use::required || usage.use == Use::argument;
  option.list = option.repeated && usage.use >= Use::list;
  const bool commas = option.type == Type::numbers || (option.repeated && !option.choices.empty());
  option.separators = usage.separators.empty() && commas ? "," : usage.separators;
  if (!usage.placeholder.empty() || option.placeholder.empty()) {
    option.placeholder = usage.placeholder.empty()
                             ? kPlaceholders.at(static_cast<std::size_t>(option.type))
                             : usage.placeholder;
  }
  if (!entry.key.fallback.empty() || option.required) {
    entry.fallback = entry.key.fallback;
  }
  // A recipe's keys are described in sentences of Markdown.
  option.help = without("`", entry.key.doc.substr(0, entry.key.doc.find_last_not_of('.') + 1));
  option.help.insert(0, usage.of_heightmap != nullptr ? "Heightmap: " : "");
  if (!entry.fallback.empty() && option.type != Type::flag) {
    option.help += " (default: " + without("`\"", entry.fallback) + ")";
  }
  option.help += option.repeated && !option.list ? "; may be repeated" : "";
}

void OptionList::accept(Entry& entry, const Option::Value& value) {
  const Option& option = entry.option;
  if (value.index() != static_cast<std::size_t>(std::min(option.type, Type::text))) {
    refuse(option.flag, "the value is of another type", "give one of the option's type");
  }
  if (const auto* whole = std::get_if<std::uint64_t>(&value)) {
    check_choice(option, std::to_string(*whole));
    check_number(entry, static_cast<double>(*whole));
  } else if (const auto* number = std::get_if<double>(&value)) {
    check_number(entry, *number);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    check_choice(option, *text);
    if (text->find('\0') != std::string::npos) {
      refuse(option.flag, "it holds a NUL character", "take that out");
    }
    if (text->empty() && option.type != Type::text) {
      refuse(option.flag, "it is empty", "give a path");
    }
  } else if (const auto* numbers = std::get_if<Numbers>(&value)) {
    const std::vector<std::size_t>& counts = entry.usage.counts;
    if (counts.empty() ? numbers->empty()
                       : std::find(counts.begin(), counts.end(), numbers->size()) == counts.end()) {
      refuse(option.flag, fmt::format("cannot use \"{}\"", fmt::join(*numbers, ",")),
             fmt::format("give {} numbers, as {}", fmt::join(counts, " or "), option.placeholder));
    }
    for (const double one : *numbers) {
      check_number(entry, one);
    }
  }
  entry.given = value != Option::Value(false);
  if (entry.given && entry.usage.of_heightmap != nullptr) {
    *entry.usage.of_heightmap = option.flag;
  }
}

// Coordinates

MapPoint Axes::map_point(const MapPoint& place) const {
  const Point position = point({place.x, place.z});
  return {position.x, position.z};
}

Point Axes::point(const Numbers& numbers) const {
  if (numbers.size() == 3) {
    return position_from(space, {numbers[0], numbers[1], numbers[2]});
  }
  return position_from(
      space, z_is_up() ? Point{numbers[0], numbers[1], 0} : Point{numbers[0], 0, numbers[1]});
}

std::optional<Region> Axes::region(const std::optional<Region>& area,
                                   const std::string& flag) const {
  if (area && (area->x0 >= area->x1 || area->z0 >= area->z1)) {
    refuse(flag, fmt::format("{},{},{},{} holds nothing", area->x0, area->z0, area->x1, area->z1),
           fmt::format("give X0,{0}0,X1,{0}1 with X0 below X1 and {0}0 below {0}1",
                       z_is_up() ? 'Y' : 'Z'));
  }
  return area ? std::optional(region_from(space, *area)) : std::nullopt;
}

Point Axes::turn(const Numbers& degrees) const {
  Point angles{0, degrees[0], 0};
  if (degrees.size() == 3) {
    angles = z_is_up() ? Point{degrees[0], degrees[2], degrees[1]}
                       : Point{degrees[0], degrees[1], degrees[2]};
  }
  // Each axis keeps or changes its sense as that part of a quaternion does.
  const Quat sense = rotation_from(space, {1, 1, 1, 0});
  return {angles.x * sense.x + 0, angles.y * sense.y + 0, angles.z * sense.z + 0};
}

Point Axes::scale(const Numbers& factors) const {
  if (factors.size() == 1) {
    return {factors[0], factors[0], factors[0]};
  }
  return z_is_up() ? Point{factors[0], factors[2], factors[1]}
                   : Point{factors[0], factors[1], factors[2]};
}

MapPoint Axes::shown(const MapPoint& place) const {
  const Point position = shown(Point{place.x, 0, place.z});
  return {position.x, z_is_up() ? position.y : position.z};
}

std::string Axes::text(const Region& area) const {
  const auto [x0, z0, x1, z1] = region_in(space, area);
  return fmt::format("x {:.10g} to {:.10g}, {} {:.10g} to {:.10g}", x0, x1, z_is_up() ? 'y' : 'z',
                     z0, z1);
}

Json Axes::json(const Point& position) const {
  const auto [x, y, z] = shown(position);
  return {x, y, z};
}

Json Axes::json(const Region& area) const {
  const auto [x0, z0, x1, z1] = region_in(space, area);
  return {x0, z0, x1, z1};
}

// A run

const OptionList& Handler::bind_options() {
  declare(option_list_);
  option_list_("threads", threads_, {"Threads to use", "every core", between(0, 1024)});
  return option_list_;
}

void Handler::declare_space(OptionList& visit) {
  visit("space", axes_.space, {"Take and print coordinates in this engine's axes and units"},
        {.choices = space_names()});
}

void Handler::declare_outside_files(OptionList& visit) {
  visit("allow_outside_files", allow_outside_files_,
        {"Let models use files from outside their own folders"});
}

void Handler::declare_max_instances(OptionList& visit) {
  visit("max_instances", max_instances_,
        {"Refuse a run estimated to place more", "`2e9`", {.least = 0}});
}

void Handler::check_together() const {
  const std::deque<Entry>& entries = option_list_.entries();
  const auto given = [&](std::string_view name) {
    return std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) {
      return entry.given && entry.option.name == name;
    });
  };
  if (host_->scene && !takes_scene()) {
    refuse("scene", "this command takes none", "leave it out, and name the files");
  }
  for (const Entry& entry : entries) {
    const std::string& flag = entry.option.flag;
    const bool from_host = (host_->scene || host_->edit) && &entry == &entries.front();
    if (entry.option.required && !entry.given && !from_host) {
      refuse(flag, "it is missing", "give it");
    }
    const std::vector<std::string_view>& needs = entry.usage.needs;
    if (entry.given && !needs.empty() && std::none_of(needs.begin(), needs.end(), given)) {
      Names flags(needs.size());
      std::transform(needs.begin(), needs.end(), flags.begin(), flag_for);
      refuse(flag, fmt::format("it needs {}", fmt::join(flags, " or ")),
             "add that, or leave this out");
    }
    for (const std::string_view other : entry.usage.excludes) {
      if (entry.given && given(other)) {
        refuse(flag_for(other), "it does not go with " + flag, "leave one of them out");
      }
    }
  }
}

Outcome Handler::execute(const Host& host) {
  host_ = &host;
  control_ = host.control;
  if (host.control.progress) {
    control_.progress = [this](double share) {
      return host_->control.progress(share_done_ = share);
    };
  }
  control_.threads = threads_.value_or(control_.threads);
  control_.max_instances = max_instances_.value_or(control_.max_instances);
  check_together();
  try {
    run();
  } catch (const Error& error) {
    for (const Entry& entry : option_list_.entries()) {
      if (error.kind() == ErrorKind::usage && !entry.option.positional() &&
          error.message().place == entry.option.name) {
        refuse(entry.option.flag, error.message().problem, error.message().fix);
      }
    }
    throw;
  }
  return outcome_;
}

void Handler::warn(const Warnings& warnings) const {
  for (const Message& warning : warnings) {
    host_->tell(Severity::warning, warning);
  }
}

void Handler::report(const Json& json, const std::string& text, JsonSpacing spacing) const {
  host_->print(host_->json ? json_text(json, spacing) + "\n" : text);
}

void Handler::poll(double share) const { report_progress(control_, share); }

void Handler::cancellably(const std::function<void()>& work) const {
  Control quiet{.threads = control_.threads};
  if (control_.progress) {
    quiet.progress = [this](double /*share*/) { return control_.progress(share_done_); };
  }
  with_control(quiet, [&](std::atomic<double>& /*share*/) { work(); });
}

Json warnings_json(const Warnings& warnings) {
  Json list = Json::array();
  for (const Message& warning : warnings) {
    list.push_back(warning.text());
  }
  return list;
}

Json paths_json(const std::vector<Path>& paths) {
  Json list = Json::array();
  for (const Path& path : paths) {
    list.push_back(path_text(path));
  }
  return list;
}

std::string table(const std::vector<Names>& rows, const std::vector<std::size_t>& widths) {
  std::size_t first = 0;
  for (const Names& row : rows) {
    first = std::max(first, printable(row[0]).size());
  }
  std::string text;
  for (const Names& row : rows) {
    text += fmt::format("{:{}}", printable(row[0]), first);
    for (std::size_t i = 1; i < row.size(); ++i) {
      text += fmt::format("  {:>{}}", printable(row[i]), widths.at(i - 1));
    }
    text += "\n";
  }
  return text;
}

// The public side

std::vector<Command> all() {
  return list_from<Command>(registered(), [&](const Registration& row) { return command_of(row); });
}

Command find(std::string_view name) {
  Names known;
  for (const Registration& row : registered()) {
    if (row.name == name) {
      return command_of(row);
    }
    known.emplace_back(row.name);
  }
  refuse("command", "there is no command " + excerpt(name), suggest_name(name, known));
}

void set_options(const Command& command, std::string_view json) {
  const JsonValue given = parse_json(json, {"options", ErrorKind::usage});
  Names known;
  for (const Option& option : command.options) {
    known.push_back(option.name);
  }
  given.allow_only(known);
  for (const Option& option : command.options) {
    if (const auto value = given.find(option.name); value && !value->is(JsonType::null)) {
      set_from_json(option, *value);
    }
  }
}

std::string schema() {
  Json json{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Strew commands"}};
  for (const Registration& row : registered()) {
    Json one{{"description", row.summary},   {"type", "object"},
             {"properties", Json::object()}, {"additionalProperties", false},
             {"required", Json::array()},    {"takesScene", row.handler->takes_scene()},
             {"positional", Json::array()}};
    for (const Entry& entry : row.handler->bind_options().entries()) {
      one["properties"][entry.option.name] = option_schema(entry);
      if (entry.option.required) {
        one["required"].push_back(entry.option.name);
      }
      if (entry.option.positional()) {
        one["positional"].push_back(entry.option.name);
      }
    }
    json["definitions"][std::string(row.name)] = std::move(one);
  }
  return json_text(json, JsonSpacing::indented) + "\n";
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    safe += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return safe;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  return suggest_name(word, known);
}

bool prepare_terminal() {
  platform::prepare_process();
  return platform::stderr_is_terminal();
}

}  // namespace strew::command
