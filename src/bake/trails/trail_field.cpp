#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "bake/brush/checks.hpp"
#include "bake/trails/canvas.hpp"
#include "base/suggest.hpp"

namespace strew::bake {
namespace {

// Patches past these limits are not kept, but sampled again at every update.
constexpr std::int64_t kWidestKeptPatch = 512;
constexpr std::int64_t kMostKeptTexels = 40'000'000;  // 240 MB.

struct Member {
  Track track;
  std::uint64_t order = 0;
  bool shown = true;
  bool moved = false;
  bool removed = false;
};

struct Stamp {
  Member* member = nullptr;
  Drop drop;
  Patch patch;  ///< Its box is always set; its values only once it has been seen.
};

bool lies_under(const Stamp& a, const Stamp& b) {
  return std::tie(a.drop.time, a.member->order) < std::tie(b.drop.time, b.member->order);
}

bool shows(const TrailView& view, const Actor& actor) {
  return view.tags.empty() ||
         std::find_first_of(actor.tags.begin(), actor.tags.end(), view.tags.begin(),
                            view.tags.end()) != actor.tags.end();
}

}  // namespace

struct TrailField::State {
  TrailView view;
  std::vector<std::unique_ptr<Member>> members;
  std::map<std::string, Member*> by_name;
  std::uint64_t added = 0;
  std::vector<Stamp> stamps;  ///< From the bottom to the top.
  std::int64_t kept_texels = 0;
  double time = -kLatest;
  Canvas canvas;
  DirectionField field;

  [[nodiscard]] double texel() const { return view.size / view.resolution; }

  [[nodiscard]] Member& find(const std::string& place, const std::string& name) const {
    const auto found = by_name.find(name);
    if (found != by_name.end()) {
      return *found->second;
    }
    std::vector<std::string> names;
    names.reserve(by_name.size());
    for (const auto& named : by_name) {
      names.push_back(named.first);
    }
    throw Error(ErrorKind::usage, place, "no actor is called \"" + name + "\"",
                suggest_name(name, names));
  }

  template <class Test>
  void erase_stamps(const Test& test) {
    std::erase_if(stamps, [&](const Stamp& stamp) {
      const bool goes = test(stamp);
      if (goes && !stamp.patch.values.empty()) {
        kept_texels -= stamp.patch.box.columns() * stamp.patch.box.rows();
      }
      return goes;
    });
  }

  void rewind() {
    erase_stamps([](const Stamp&) { return true; });
    for (const auto& member : members) {
      member->track.rewind();
    }
  }

  // Brings the stamps to those that are alive at `time`.
  void advance() {
    erase_stamps(
        [&](const Stamp& stamp) { return stamp.member->track.has_faded(stamp.drop.time, time); });
    std::erase_if(members,
                  [&](const auto& one) { return one->removed && one->track.is_over(time); });
    const auto earlier = static_cast<std::ptrdiff_t>(stamps.size());
    std::vector<Drop> drops;
    for (const auto& member : members) {
      drops.clear();
      member->track.take_drops(time, drops);
      for (const Drop& drop : drops) {
        stamps.push_back({member.get(), drop, {box_of(member->track, drop, texel())}});
      }
      if (member->moved) {
        member->track.forget_before(time);
      }
    }
    std::sort(stamps.begin() + earlier, stamps.end(), lies_under);
    std::inplace_merge(stamps.begin(), stamps.begin() + earlier, stamps.end(), lies_under);
  }

  TexelBox place_window() {
    if (!view.follow.empty()) {
      view.centre = find("follow", view.follow).track.position_at(time).value_or(view.centre);
    }
    const auto first = [&](double centre) {
      return static_cast<std::int64_t>(std::floor(centre / texel() - 0.5 * view.resolution + 0.5));
    };
    const TexelBox box{first(view.centre.x), first(view.centre.z),
                       first(view.centre.x) + view.resolution,
                       first(view.centre.z) + view.resolution};
    const auto metres = [&](std::int64_t index) { return static_cast<double>(index) * texel(); };
    field.window = {metres(box.left), metres(box.top), metres(box.right), metres(box.bottom)};
    return box;
  }

  void draw(Stamp& stamp, const TexelBox& window, const Patch& next) {
    const Track& track = stamp.member->track;
    const TexelBox box = stamp.patch.box;
    const TexelBox seen = overlap(box, window);
    if (seen.empty() || !stamp.member->shown) {
      return;
    }
    if (stamp.patch.values.empty() && box.columns() <= kWidestKeptPatch &&
        kept_texels < kMostKeptTexels) {
      stamp.patch = make_patch(track, stamp.drop, texel(), box);
      kept_texels += box.columns() * box.rows();
    }
    const auto opacity = static_cast<float>(track.opacity(stamp.drop.time, time));
    if (stamp.patch.values.empty()) {
      canvas.lay(make_patch(track, stamp.drop, texel(), seen), opacity, next);
    } else {
      canvas.lay(stamp.patch, opacity, next);
    }
  }
};

TrailField::TrailField(const TrailView& view) : state_(std::make_unique<State>()) {
  set_view(view);
}

TrailField::TrailField(TrailField&& other) noexcept = default;
TrailField& TrailField::operator=(TrailField&& other) noexcept = default;
TrailField::~TrailField() = default;

void TrailField::add(Actor actor) {
  const std::string name = actor.name;
  if (name.empty() || state_->by_name.contains(name)) {
    throw Error(ErrorKind::usage, "name",
                name.empty() ? "the name is empty" : "another actor is called \"" + name + "\"",
                "give each actor a name of its own");
  }
  const bool shown = shows(state_->view, actor);
  state_->members.push_back(
      std::make_unique<Member>(Member{Track(std::move(actor)), state_->added++, shown}));
  state_->by_name[name] = state_->members.back().get();
}

void TrailField::move(const std::string& name, const Waypoint& waypoint) {
  Member& member = state_->find("name", name);
  if (member.track.extend(waypoint)) {
    state_->erase_stamps([&](const Stamp& stamp) { return stamp.member == &member; });
    member.track.rewind();
  }
  member.moved = true;
}

void TrailField::remove(const std::string& name) {
  state_->find("name", name).removed = true;
  state_->by_name.erase(name);
  if (state_->view.follow == name) {
    state_->view.follow.clear();
  }
}

void TrailField::set_view(const TrailView& view) {
  check_within("size", view.size, 0.1, 1e6);
  check_within("resolution", view.resolution, 1, kMostTexels);
  check_within("centre", view.centre.x, -kFarthest, kFarthest);
  check_within("centre", view.centre.z, -kFarthest, kFarthest);
  if (view.size != state_->view.size || view.resolution != state_->view.resolution) {
    state_->rewind();
  }
  state_->view = view;
  for (const auto& member : state_->members) {
    member->shown = shows(view, member->track.actor());
  }
}

const DirectionField& TrailField::update(double time) {
  check_within("time", time, -kLatest, kLatest);
  State& state = *state_;
  if (time < state.time) {
    state.rewind();
  }
  state.time = time;
  state.advance();
  const TexelBox window = state.place_window();
  Image& image = state.field.image;
  if (image.columns != state.view.resolution) {
    image = rest_image(state.view.resolution, state.view.resolution);
  }
  state.canvas.reset(window);
  std::vector<Stamp>& stamps = state.stamps;
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    state.draw(stamps[i], window, stamps[std::min(i + 2, stamps.size() - 1)].patch);
  }
  state.canvas.encode(image.values.data());
  return state.field;
}

}  // namespace strew::bake
