// A layout, matched to a scene and cut into batches of nearby instances, for the checks to share.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "math/box.hpp"
#include "math/vector.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/audit.hpp"

namespace strew {

/// One asset of one of the layout's layers.
struct AuditedAsset {
  std::optional<std::uint32_t> asset;  ///< The same in the recipe's layer, if it is there.
  /// At scale 1, what stands on the ground: the middle and the radius of its base.
  Vec3 foot;
  float footprint = 0;
  /// The footprint that rules made room for: less, if an edit put this in a smaller one's place.
  float room = 0;
  float crown = 0;                  ///< The same for its crown.
  std::optional<Bounds> bounds;     ///< Of the model, if the layout or the recipe has it.
  std::optional<Region> base;       ///< The rectangle on which it lies, if its layer rests.
  std::optional<Region> room_base;  ///< As `room`, for that.
  std::uint64_t triangles = 0;
  /// On its surface, to judge burial by: a few for every instance, and more for a suspect. None for
  /// a generated model, or for what the recipe lacks.
  std::vector<Vec3> few_samples, samples;
};

struct Member {
  std::int64_t x = 0, z = 0;  ///< Of its foot, in units.
  std::uint32_t index = 0;    ///< In the layout's columns.
  std::uint32_t cluster = 0;
  float room = 0;        ///< Its kind's, scaled.
  bool excused = false;  ///< It stands where a hand edit or a lock put it.
  float meant_lift = 0;  ///< By how much an artist made it float.
};

/// One of the layout's layers.
struct Group {
  std::optional<std::size_t> layer;  ///< The recipe's, whose rules it must keep.
  std::vector<AuditedAsset> kinds;
  std::vector<Member> members;
};

struct Batch {
  const Group* group = nullptr;
  std::span<const Member> members;
  Box box;  ///< Holds them.
};

/// A finding about an instance, kept small, since there may be millions.
struct Flaw {
  Fault fault = Fault::floating;
  float excess = 0;
  const Member* member = nullptr;
  const Member* other = nullptr;
  const char* phrase = "";     ///< Follows the excess, if there is one, in the finding's problem.
  const Step* rule = nullptr;  ///< Speaks in the phrase's place.
};

using Flaws = std::vector<Flaw>;

class Survey {
 public:
  Survey(const CompiledScene& compiled, const Layout& checked, const CheckOptions& how,
         const Box& piece, Warnings& warnings);

  const CompiledScene& scene;
  const Layout& layout;
  const CheckOptions& options;

  /// Members outside the piece are there only for others to overlap.
  [[nodiscard]] bool judges(const Member& member) const {
    return piece_.contains(member.x, member.z);
  }
  /// Of two that overlap, the later is blamed. The pieces on both sides of a seam agree on it.
  [[nodiscard]] bool is_earlier(const Member& a, const Member& b) const {
    return judges(a) && judges(b) ? a.index < b.index : std::pair(a.z, a.x) < std::pair(b.z, b.x);
  }

  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }

  [[nodiscard]] const Cluster& cluster_of(const Member& member) const {
    return layout.instances.clusters[member.cluster];
  }
  [[nodiscard]] const AuditedAsset& kind_of(const Member& member) const {
    return groups_[cluster_of(member).layer].kinds[cluster_of(member).asset];
  }
  /// Where a point of its model is in the world.
  [[nodiscard]] Point place(const Member& member, const Vec3& local) const;
  /// The larger of its horizontal factors.
  [[nodiscard]] float scale_of(const Member& member) const;
  [[nodiscard]] Subject subject_of(const Member& member) const;
  /// What it covers on the map, from its foot.
  [[nodiscard]] Outline outline_of(const Member& member) const;

  /// Runs jobs 0 to `count` on many threads, and adds what they find to `flaws`.
  void run(std::size_t count, const std::function<void(std::size_t, Workspace&, Flaws&)>& job,
           Flaws& flaws) const;

 private:
  void enrol(std::uint32_t cluster);
  void cut(const Group& group, std::span<Member> members);

  Box piece_;
  std::vector<Group> groups_;  // One for each of the layout's layers.
  std::vector<Batch> batches_;
};

/// The members of a batch that are on the terrain, and those that are not.
struct Judged {
  std::vector<const Member*> on_terrain, off_terrain;
  Box box;  ///< Holds those on the terrain.

  Judged(const Batch& batch, const Ground& ground, bool with_excused = false);
};

/// Gives the work a row for each member, with its pose, on the ground of the work's layer. The
/// factor is 0 where there is no ground.
void load_rows(const Survey& survey, const std::vector<const Member*>& members, const Work& work);

/// Floating and buried.
void check_standing(const Survey& survey, const Batch& batch, Workspace& space, Flaws& flaws);
/// The same for a layer that covers the whole of `ground`.
void check_clinging(const Survey& survey, const Batch& batch, const Ground& ground, Flaws& flaws);
void check_exclusion(const Survey& survey, const Batch& batch, Workspace& space, Flaws& flaws);
void check_overlaps(const Survey& survey, Flaws& flaws);

// Checks more instances than memory holds, a piece of the map at a time.

struct PieceSource {
  Box extent;  ///< Where the instances are, or nearly all of them.
  /// Roughly how many instances a box in the extent has.
  std::function<double(const Box&)> estimate;
  /// At least those whose origins are in the box.
  std::function<Layout(const Box&, const Control&)> read;
  std::int64_t grain = std::int64_t{1} << kUnitBits;  ///< Pieces meet at multiples of these units.
  double overhang = 0;  ///< Metres by which meshes may reach farther than the scene's footprints.
  double most_in_a_piece = 400'000;
};

/// As `check` of a layout that has all of the instances.
CheckReport check_in_pieces(const Scene& scene, const PieceSource& source,
                            const CheckOptions& options);

}  // namespace strew
