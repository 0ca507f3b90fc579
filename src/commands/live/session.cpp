#include "commands/live/session.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/lists.hpp"
#include "edit/log.hpp"
#include "io/file/durable.hpp"
#include "io/layout/formats.hpp"

namespace strew::live {
namespace {

using command::refuse;

// Adds the line that a message points to, if that is in one of `files`.
Json error_json(const Message& error, const FileStamps& files) {
  constexpr std::size_t kLongestLine = 400;
  Json json = message_json(error);
  for (const auto& named : files) {
    const std::string start = path_text(named.first) + ":";
    if (!error.place.starts_with(start)) {
      continue;
    }
    const std::string rest = error.place.substr(start.size());
    const std::uint64_t line = parse_whole(rest.substr(0, rest.find(':'))).value_or(0);
    try {
      const std::string text = line > 0 ? read_text_file(named.first) : "";
      if (const auto lines = split_lines(text); line > 0 && line <= lines.size()) {
        json["source"] = lines[line - 1].substr(0, kLongestLine);
      }
    } catch (const Error&) {
      json["source"] = nullptr;  // It is not even text.
    }
    json["line"] = line > 0 ? Json(line) : Json();
  }
  return json;
}

// As a command reports one edit.
Json counts_json(const std::vector<Changes>& changes) {
  std::vector<LayerChanges> layers;
  for (const Changes& one : changes) {
    for (const LayerChanges& layer : one.layers) {
      auto sum = std::ranges::find(layers, layer.layer, &LayerChanges::layer);
      sum = sum != layers.end() ? sum : layers.insert(sum, {layer.layer});
      sum->added += layer.added;
      sum->removed += layer.removed;
      sum->changed += layer.changed;
    }
  }
  LayerChanges all;
  Json list = Json::array();
  for (const LayerChanges& layer : layers) {
    all = {"", all.added + layer.added, all.removed + layer.removed, all.changed + layer.changed};
    list.push_back({{"name", layer.layer},
                    {"added", layer.added},
                    {"removed", layer.removed},
                    {"changed", layer.changed}});
  }
  return {
      {"added", all.added}, {"removed", all.removed}, {"changed", all.changed}, {"layers", list}};
}

const Edit& last_edit_of(const Editor& editor) { return *editor.log()[editor.log().size() - 1]; }

std::string words_for(const Edit& edit) {
  constexpr std::array kStrokes{"a paint stroke", "an erase stroke", "a reapply stroke"};
  constexpr std::array kOthers{"",       "a hand edit", "a deletion", "a change of asset",
                               "a lock", "an unlock",   "a renaming", "a settlement"};
  const auto* stroke = std::get_if<Stroke>(&edit.action);
  return stroke != nullptr ? kStrokes.at(static_cast<std::size_t>(stroke->tool))
                           : kOthers.at(edit.action.index());
}

bool adds_to_its_layers(const Stroke& stroke, const Changes& changes) {
  return std::ranges::any_of(changes.layers, [&](const LayerChanges& layer) {
    return layer.added > 0 &&
           std::ranges::count(stroke.layers, layer.layer, &EditedLayer::name) > 0;
  });
}

// Whether the last edit is paint that added nothing, and would have if it had ignored the rules.
bool rules_are_in_the_way(Editor& editor, const Changes& changes) {
  const auto* made = std::get_if<Stroke>(&last_edit_of(editor).action);
  if (made == nullptr || made->tool != Tool::paint || made->ignore_rules ||
      adds_to_its_layers(*made, changes)) {
    return false;
  }
  Stroke trial = *made;
  trial.ignore_rules = true;
  const bool adds = adds_to_its_layers(trial, editor.apply(trial));
  editor.undo();
  return adds;
}

// Of the last edit. For paint, it names any shape that bars the middle of the stroke.
std::string why_none(const Editor& editor, const Changes& changes) {
  constexpr std::string_view kAdvice = " (see --ignore-rules)";  // The page offers that itself.
  std::string clause = changes.why_none;
  if (const std::size_t at = clause.find(kAdvice); at != std::string::npos) {
    clause.erase(at, kAdvice.size());
  }
  const auto* stroke = std::get_if<Stroke>(&last_edit_of(editor).action);
  if (stroke == nullptr || stroke->tool != Tool::paint || stroke->ignore_rules) {
    return clause;
  }
  const Point& middle = stroke->brush.path[stroke->brush.path.size() / 2];
  if (editor.scene().top_at({middle.x, middle.z})) {
    const Explanation found =
        explain(editor.scene(), {middle.x, middle.z}, {{stroke->layers[0].name}, 0});
    for (const RuleValue& rule : found.layers[0].rules) {
      if (rule.value == 0 && !rule.shape.empty() && rule.rule != "include") {
        return fmt::format("{}; the shape \"{}\" is in the way", clause, rule.shape);
      }
    }
  }
  return clause;
}

struct AskedEdit {
  std::vector<std::pair<std::string, Json>> steps;  // Each a command and its options.
  bool instead = false;

  explicit AskedEdit(const JsonValue& request) {
    static const std::vector<std::string> commands{"paint", "erase", "reapply",
                                                   "edit",  "lock",  "unlock"};
    request.allow_only({"command", "options", "steps", "instead"});
    const std::optional<JsonValue> several = request.find("steps");
    for (const JsonValue& step : several ? several->items() : std::vector{request}) {
      steps.emplace_back(commands[step.at("command").choice(commands)], step.at("options").json());
    }
    if (steps.empty()) {
      request.fail("it asks for nothing", "give at least one step");
    }
    instead = request.find("instead") && request.at("instead").boolean();
  }

  // The same for a stroke that ignores the rules as for one that does not.
  [[nodiscard]] std::string gist() const {
    std::string text;
    for (auto [name, options] : steps) {
      options.erase("ignore_rules");
      text += name + nlohmann::json(options).dump();
    }
    return text;
  }
};

}  // namespace

Json run_for_page(std::string_view name, const Json& options, command::Host host,
                  Warnings& warnings) {
  command::Command found = command::find(name);
  std::erase_if(found.options, [&](const command::Option& option) {
    return option.type >= command::Option::Type::file || option.name == "replace_with" ||
           option.name == "dry_run";
  });
  command::set_options(found, json_text(options));
  std::string report;
  host.print = [&](std::string_view text) { report += text; };
  host.tell = [&](command::Severity /*severity*/, const Message& message) {
    warnings.push_back(message);
  };
  host.json = true;
  found.run(host);
  return Json::parse(report);
}

// Following the files

Session::Session(RecipeSource source, ViewChoices choices, const command::Host& host,
                 const Control& control)
    : choices_(std::move(choices)), host_(host), control_(control), recipe_(std::move(source)) {
  control_.progress = [this, first = control.progress](double share) {
    return started_ ? !closed_ : !first || first(share);
  };
  load();
  publish({});
  started_ = true;
  watcher_ = std::thread([this] { watch(); });
}

Session::~Session() {
  close();
  watcher_.join();
}

void Session::close() {
  closed_ = true;
  feed_.close();
}

// The systems' own notices miss network drives and files behind links, so it looks.
void Session::watch() {
  constexpr std::chrono::milliseconds kGlance{20};
  constexpr std::chrono::milliseconds kLongestPause{500};
  constexpr int kPauseToWork = 20;
  FileStamps before;
  for (Clock::duration pause = kGlance; !closed_;) {
    std::this_thread::sleep_for(pause);
    const std::lock_guard lock(mutex_);
    const Clock::time_point start = Clock::now();
    FileStamps now = recipe_.stamps_now();
    pause =
        std::clamp<Clock::duration>(kPauseToWork * (Clock::now() - start), kGlance, kLongestPause);
    // A save is over once the files stand still. An error may be mended by a file that is not
    // known.
    if (now == before && (now != recipe_.stamps() || (error_ && start >= next_try_))) {
      reload();
    }
    before = std::move(now);
  }
}

void Session::load(const std::optional<std::string>& text) {
  Warnings warnings;
  Recipe recipe = recipe_.load(warnings, text);
  if (editor_) {
    editor_->reload(std::move(recipe));
  } else {
    editor_.emplace(std::move(recipe), EditorOptions{control_, false});
  }
  const Scene& scene = editor_->scene();
  world_ = std::make_shared<const Snapshot>(
      scene, std::make_shared<const Manifest>(scene, recipe_, choices_,
                                              world_ ? world_->manifest().get() : nullptr));
  manifest_is_for_ = json_text(layout_info_json(scene.info()));
  load_warnings_ = std::move(warnings);
  error_.reset();
}

void Session::reload() {
  const Clock::time_point start = Clock::now();
  const std::shared_ptr<const Snapshot> good = world_;
  Message fault{path_text(recipe_.source().path)};
  try {
    load();
    publish({});
    return;
  } catch (const Error& error) {
    fault = error.message();
  } catch (const std::exception& error) {
    fault.problem = fmt::format("cannot load it: {}", error.what());
  }
  world_ = good;
  next_try_ = Clock::now() +
              std::max<Clock::duration>(std::chrono::seconds(1), 10 * (Clock::now() - start));
  if (!closed_ && (!error_ || error_->text() != fault.text())) {
    host_.tell(command::Severity::error, fault);
    error_ = std::move(fault);
    publish(Stale(std::in_place));
  }
}

Session::LogEnd Session::log_end() const {
  const EditLog& log = editor_->log();
  return {log.size(), log.empty() ? 0 : id_of(last_edit_of(*editor_))};
}

// Others have added to the log, or taken from it.
void Session::forget_impossible_deeds() {
  const EditLog& log = editor_->log();
  std::erase_if(done_, [&](const Deed& deed) {
    const auto [size, id] = deed.end;
    return !deed.edits.empty() && (size > log.size() || id_of(*log[size - 1]) != id);
  });
  for (Deed& deed : done_) {
    deed.end = deed.end.first > log.size() ? log_end() : deed.end;
  }
  if (!undone_.empty() && undone_.back().end != log_end()) {
    undone_.clear();
  }
}

void Session::publish(Stale stale) {
  if (!error_) {
    forget_impossible_deeds();
  }
  Warnings warnings = load_warnings_;
  extend(warnings, world_->scene().warnings());
  extend(warnings, world_->manifest()->layers.warnings);
  for (const Message& warning : warnings) {
    // Its place moves with every line that is added above it.
    if (std::ranges::count(told_, warning.problem, &Message::problem) == 0) {
      host_.tell(command::Severity::warning, warning);
    }
  }
  Json locks = Json::array();
  for (const Region& region : world_->locks()) {
    locks.push_back(command::Axes{}.json(region));
  }
  const bool editable = choices_.edit && !error_;
  feed_.publish(world_,
                {{"scene", world_->manifest()->tag},
                 {"error", error_ ? error_json(*error_, recipe_.stamps()) : Json()},
                 {"warnings", messages_json(warnings)},
                 {"locks", locks},
                 {"can_undo", editable && (!editor_->log().empty() || !done_.empty())},
                 {"can_redo", editable && !undone_.empty()}},
                std::move(stale));
  told_ = std::move(warnings);
}

// Changing them

Json Session::transact(const std::function<Json(EditLogFile&)>& change) {
  const std::lock_guard lock(mutex_);
  const auto catch_up = [&] {
    if (recipe_.stamps_now() != recipe_.stamps()) {
      reload();
    }
    if (error_) {
      throw Error(ErrorKind::input, error_->place,
                  fmt::format("nothing can be edited until this is mended: {}", error_->problem),
                  error_->fix);
    }
    return edit_log_path(recipe_.recipe(), recipe_.folder());
  };
  std::optional<EditLogFile> file;
  for (fs::path held, wanted; (wanted = catch_up()) != held; held = wanted) {
    file.reset();
    file.emplace(recipe_.recipe(), recipe_.folder());
  }
  const LogEnd end = log_end();
  const std::string text = recipe_.text();
  const FileStamps stamps = recipe_.stamps();
  try {
    Json answer = change(*file);
    answer["version"] = feed_.version();
    return answer;
  } catch (...) {
    file.reset();
    if (log_end() != end || recipe_.text() != text || recipe_.stamps() != stamps) {
      reload();
    }
    throw;
  }
}

Stale Session::save_log(EditLogFile& file, std::size_t removed, const std::vector<Edit>& added,
                        const std::vector<Changes>& changes) {
  const Scene& scene = editor_->scene();
  std::shared_ptr<const Manifest> manifest = world_->manifest();
  Stale stale(std::in_place);
  for (const Changes& one : changes) {
    extend(*stale, one.layers);
  }
  // An edit can bring back a layer or an asset that the recipe has lost, or let one go.
  std::string info = json_text(layout_info_json(scene.info()));
  if (info != manifest_is_for_) {
    manifest = std::make_shared<const Manifest>(scene, recipe_, choices_, manifest.get());
    stale.reset();
  }
  file.replace_last(removed, added);
  recipe_.wrote_log(editor_->log());
  manifest_is_for_ = std::move(info);
  world_ = std::make_shared<const Snapshot>(scene, std::move(manifest));
  return stale;
}

Json Session::edit(const JsonValue& request) {
  const AskedEdit asked(request);
  return transact([&](EditLogFile& file) {
    Editor& editor = *editor_;
    const bool replaces = asked.instead && !done_.empty() && done_.back().end == log_end() &&
                          done_.back().in_vain == asked.gist();
    const std::size_t removed = replaces ? done_.back().edits.size() : 0;
    std::vector<Changes> changes;
    while (changes.size() < removed) {
      changes.push_back(editor.undo());
    }
    Deed deed;
    const command::Host host{.control = control_, .edit = [&](const auto& change) {
                               return changes.emplace_back(change(editor));
                             }};
    Warnings warnings;
    Json report = Json::object();
    Json ids = Json::array();
    for (const auto& [name, options] : asked.steps) {
      report = run_for_page(name, options, host, warnings);
      ids.insert(ids.end(), report["new_ids"].begin(), report["new_ids"].end());
      deed.edits.push_back(last_edit_of(editor));
    }
    Json answer = counts_json(changes);
    answer.update({{"new_ids", ids},
                   {"warnings", messages_json(warnings)},
                   {"rules_in_the_way", rules_are_in_the_way(editor, changes.back())}});
    if (answer["layers"].empty()) {
      answer["why_none"] = why_none(editor, changes.back());
      deed.in_vain = asked.gist();
    }
    Stale stale = save_log(file, removed, deed.edits, changes);
    deed.end = log_end();
    done_.resize(done_.size() - (replaces ? 1 : 0));
    done_.push_back(std::move(deed));
    undone_.clear();
    publish(std::move(stale));
    return answer;
  });
}

void Session::save_recipe(const std::string& before, const std::string& after) {
  const fs::path& path = recipe_.source().path;
  load(after);
  write_durably(path, {bytes_of(after)}, [&] {
    // A text editor takes no lock, and the load took time.
    if (text_of(read_file(path).bytes) != before) {
      throw Error(ErrorKind::output, path_text(path), "another program has just saved it",
                  "try again");
    }
  });
  recipe_.wrote_recipe();
}

Json Session::set_keys(const JsonValue& request) {
  request.allow_only({"set"});
  Deed deed;
  std::vector<KeySetting> seen;
  for (const JsonValue& item : request.at("set").items()) {
    item.allow_only({"path", "value", "was"});
    deed.keys_after.push_back(
        {list_from<std::string>(item.at("path").items(),
                                [](const JsonValue& key) { return key.text(); }),
         item.at("value").json()});
    if (const std::optional<JsonValue> was = item.find("was")) {
      seen.push_back({deed.keys_after.back().path, was->json()});
    }
  }
  return transact([&](EditLogFile& /*file*/) {
    deed.text_before = recipe_.text();
    RecipeKeys keys(deed.text_before, path_text(recipe_.source().path));
    for (const auto& [path, was] : seen) {
      if (const Json now = keys.value_at(path); !now.is_null() && now != was) {
        throw Error(ErrorKind::input, path_text(recipe_.source().path),
                    fmt::format("{} has been changed elsewhere, and is left as it is",
                                fmt::join(path, ".")),
                    "");
      }
    }
    for (const KeySetting& setting : deed.keys_after) {
      deed.keys_before.insert(deed.keys_before.begin(),
                              {setting.path, keys.value_at(setting.path)});
      keys.set(setting);
    }
    deed.text_after = keys.text();
    if (deed.text_after != deed.text_before) {
      save_recipe(deed.text_before, deed.text_after);
      deed.end = log_end();
      done_.push_back(std::move(deed));
      undone_.clear();
      publish({});
    }
    return Json::object();
  });
}

// Whatever else has been typed into the recipe since is kept.
void Session::swap_keys(std::vector<Deed>& deeds) {
  Deed& deed = deeds.back();
  const std::string text = recipe_.text();
  const std::string name = path_text(recipe_.source().path);
  RecipeKeys keys(text == deed.text_after ? deed.text_before : text, name);
  if (text != deed.text_after) {
    const RecipeKeys left(deed.text_after, name);
    for (const KeySetting& setting : deed.keys_before) {
      if (keys.value_at(setting.path) != left.value_at(setting.path)) {
        const std::string what = fmt::format("{}", fmt::join(setting.path, "."));
        deeds.pop_back();
        publish(Stale(std::in_place));
        refuse(name, fmt::format("{} has been changed since, and is left as it is", what), "");
      }
    }
    std::ranges::for_each(deed.keys_before, [&](const KeySetting& setting) { keys.set(setting); });
  }
  save_recipe(text, keys.text());
  deed.text_before = text;
  deed.text_after = keys.text();
  std::swap(deed.keys_before, deed.keys_after);
}

Json Session::undo() {
  return transact([&](EditLogFile& file) {
    if (done_.empty() || done_.back().end.first != editor_->log().size()) {
      if (editor_->log().empty()) {
        refuse(path_text(recipe_.source().path), "there is no edit to undo", "");
      }
      // It was made by another program, or before the viewer started.
      if (std::holds_alternative<Rename>(last_edit_of(*editor_).action)) {
        refuse(editor_->log().place_of(editor_->log().size() - 1), "the last edit is a renaming",
               "take it back with `strew undo`");
      }
      done_.push_back({log_end(), {last_edit_of(*editor_)}});
    }
    return turn_over(file, done_, undone_);
  });
}

Json Session::redo() {
  return transact([&](EditLogFile& file) {
    if (undone_.empty()) {
      refuse(path_text(recipe_.source().path), "there is nothing to redo", "");
    }
    return turn_over(file, undone_, done_);
  });
}

Json Session::turn_over(EditLogFile& file, std::vector<Deed>& from, std::vector<Deed>& to) {
  const bool undoes = &from == &done_;
  const std::vector<Edit>& edits = from.back().edits;
  std::vector<Changes> changes;
  std::vector<Edit> added;
  for (const Edit& edit : edits) {
    changes.push_back(undoes ? editor_->undo() : editor_->redo(edit));
    if (!undoes) {
      added.push_back(last_edit_of(*editor_));
    }
  }
  Json answer = counts_json(changes);
  answer["what"] = edits.empty() ? "a change to the recipe" : words_for(edits.back());
  Stale stale;
  if (edits.empty()) {
    swap_keys(from);
  } else {
    stale = save_log(file, undoes ? edits.size() : 0, added, changes);
  }
  to.push_back(std::move(from.back()));
  from.pop_back();
  to.back().end = log_end();
  publish(std::move(stale));
  return answer;
}

}  // namespace strew::live
