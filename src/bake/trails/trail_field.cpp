// The moving field of trails, and bending a vertex by a field.

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>
#include "bake/trails/track.hpp"
#include "base/lists.hpp"
#include "base/names.hpp"
#include "math/portable_math.hpp"

namespace strew::bake {
namespace {

// Patches past these limits are not kept, but sampled again at every update.
constexpr std::int64_t kWidestKeptPatch = 512;
constexpr std::int64_t kMostKeptTexels = 40'000'000;  // 240 MB.

struct TrackedActor {
  Track track;
  std::uint64_t order = 0;
  bool shown = true;
  bool moved = false;
  bool removed = false;
};

struct Stamp {
  TrackedActor* member = nullptr;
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

// From (0, 0) at the window's first corner to (1, 1) at its last.
MapPoint share_of(const Region& window, MapPoint point) {
  return {(point.x - window.x0) / (window.x1 - window.x0),
          (point.z - window.z0) / (window.z1 - window.z0)};
}

double edge_weight(double share, double edge_fade) {
  return smoothstep(std::min(share, 1 - share) / std::max(edge_fade, 1e-6));
}

// Tips +Y toward the unit vector `toward`, about the horizontal axis across it.
Point tipped(Point vector, MapPoint toward, double cosine, double sine) {
  const double along = vector.x * toward.x + vector.z * toward.z;
  const double gained = along * (cosine - 1) + vector.y * sine;
  return {vector.x + toward.x * gained, vector.y * cosine - along * sine,
          vector.z + toward.z * gained};
}

}  // namespace

struct TrailField::State {
  TrailView view;
  std::vector<std::unique_ptr<TrackedActor>> members;
  std::map<std::string, TrackedActor*> by_name;
  std::uint64_t added = 0;
  std::vector<Stamp> stamps;  ///< From the bottom to the top.
  std::int64_t kept_texels = 0;
  double time = -kLatest;
  Canvas canvas;
  DirectionField field;

  [[nodiscard]] double texel() const { return view.size / view.resolution; }

  [[nodiscard]] TrackedActor& find(const std::string& place, const std::string& name) const {
    const auto found = by_name.find(name);
    if (found != by_name.end()) {
      return *found->second;
    }
    auto names = list_from<std::string>(by_name, [&](const auto& named) { return named.first; });
    throw Error(ErrorKind::usage, place, "no actor is called \"" + name + "\"",
                suggest_name(name, names));
  }

  template <class Test>
  void erase_stamps(const Test& test) {
    std::erase_if(stamps, [&](const Stamp& stamp) {
      const bool goes = test(stamp);
      if (goes && !stamp.patch.values.empty()) {
        kept_texels -= columns_in(stamp.patch.box) * rows_in(stamp.patch.box);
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
    field.window = {metres(box.x0), metres(box.z0), metres(box.x1), metres(box.z1)};
    return box;
  }

  void draw(Stamp& stamp, const TexelBox& window, const Patch& next) {
    const Track& track = stamp.member->track;
    const TexelBox box = stamp.patch.box;
    const TexelBox seen = box.cut_to(window);
    if (seen.empty() || !stamp.member->shown) {
      return;
    }
    if (stamp.patch.values.empty() && columns_in(box) <= kWidestKeptPatch &&
        kept_texels < kMostKeptTexels) {
      stamp.patch = make_patch(track, stamp.drop, texel(), box);
      kept_texels += columns_in(box) * rows_in(box);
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
  state_->members.push_back(std::make_unique<TrackedActor>(
      TrackedActor{Track(std::move(actor)), state_->added++, shown}));
  state_->by_name[name] = state_->members.back().get();
}

void TrailField::move(const std::string& name, const Waypoint& waypoint) {
  TrackedActor& member = state_->find("name", name);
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

DirectionField field_in(Space space, DirectionField field) {
  check_image("field", field.image, 3);
  field.window = region_in(space, field.window);
  if (space == Space::blender) {
    // Blender's Y is our -Z, and its V runs up the image: the picture stays.
    field.image = brush_in(space, std::move(field.image));
  } else if (space == Space::unity) {
    // Unity's X is our -X, and its V runs up the image: the picture makes a half turn.
    std::vector<float>& values = field.image.values;
    std::reverse(values.begin(), values.end());
    for (auto texel = values.begin(); texel != values.end(); texel += field.image.channels) {
      std::reverse(texel, texel + field.image.channels);
      *texel = 1 - *texel;
    }
  }
  return field;
}

MapPoint sample_field(const DirectionField& field, MapPoint point) {
  const Image& image = field.image;
  check_image("field", image, 3);
  const MapPoint share = share_of(field.window, point);
  if (!(share.x >= 0 && share.x <= 1 && share.z >= 0 && share.z <= 1)) {
    return {};
  }
  const double across = std::clamp(share.x * image.columns - 0.5, 0.0, image.columns - 1.0);
  const double down = std::clamp(share.z * image.rows - 0.5, 0.0, image.rows - 1.0);
  const int left = static_cast<int>(across);
  const int top = static_cast<int>(down);
  const auto filtered = [&](int channel) {
    const auto along = [&](int row) {
      const float* values =
          &image.values[static_cast<std::size_t>(row) * image.columns * image.channels + channel];
      const double first = values[left * image.channels];
      const double second = values[std::min(left + 1, image.columns - 1) * image.channels];
      return first + (across - left) * (second - first);
    };
    const double upper = along(top);
    return static_cast<float>(upper +
                              (down - top) * (along(std::min(top + 1, image.rows - 1)) - upper));
  };
  return decode_direction(filtered(0), filtered(1));
}

BendVertex bend(const DirectionField& field, BendVertex vertex, const BendSettings& settings) {
  const Point position = vertex.position;
  const Point pivot =
      vertex.pivot.value_or(Point{position.x, position.y - settings.pivot_drop, position.z});
  const MapPoint direction = sample_field(field, {pivot.x, pivot.z});
  const double push = length(direction);
  const double weight = settings.weight == BendWeight::sway
                            ? vertex.sway
                            : vertex.color.at(static_cast<std::size_t>(settings.weight) - 1);
  if (push == 0 || !(weight > 0)) {
    return vertex;
  }
  const MapPoint share = share_of(field.window, {pivot.x, pivot.z});
  const double angle = settings.max_angle * std::min(push, 1.0) * std::min(weight, 1.0) *
                       edge_weight(share.x, settings.edge_fade) *
                       edge_weight(share.z, settings.edge_fade);
  check_within("max_angle", angle, -360, 360);
  const MapPoint toward{direction.x / push, direction.z / push};
  const double cosine = portable::cos_degrees(angle);
  const double sine = portable::sin_degrees(angle);
  const Point arm = position - pivot;
  vertex.position = position + (tipped(arm, toward, cosine, sine) - arm);
  vertex.normal = to_vec3(tipped(to_point(vertex.normal), toward, cosine, sine));
  return vertex;
}

}  // namespace strew::bake
