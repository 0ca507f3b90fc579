// A job quarters a layer's squares until the pieces suit the budget. Any piece equals the whole, so
// where the cuts fall, which depends on the clock, changes no instance.

#include <algorithm>
#include <chrono>

#include "runtime/placer.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {
namespace {

// A piece with this many candidates is never cut: its margins would cost more than was saved.
constexpr double kSmallestPiece = 256;
constexpr std::int64_t kShortestSide = 64;  // Units.
// A piece is cut to this share of a call's time, and starts only if twice its forecast is left.
constexpr double kShareOfACall = 0.25;
constexpr double kCaution = 2;
constexpr double kFirstPace = 1;  // Microseconds a candidate: slower than any ordinary layer.

using Clock = std::chrono::steady_clock;

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

}  // namespace

class ScatterJob::State {
 public:
  explicit State(const Runtime& runtime)
      : runtime_(runtime),
        scene_(runtime.scene().compiled()),
        placer_(runtime.state_->cache),
        paces_(scene_.layers.size(), kFirstPace) {
    constexpr std::size_t kDeepestStack = 128;
    pieces_.reserve(kDeepestStack);
  }

  void start(std::size_t layer, const Region& region) {
    const Box area = area_to_place(scene_, layer, region);
    layer_ = layer;
    squares_.emplace(plan(), area);
    pieces_.clear();
    clear(scene_.info, placer_.batch);
    next_cluster_ = given_ = 0;
    expected_ = estimate_candidates(plan(), area);
    tried_ = 0;
    refill();
  }

  void resume(const Budget& budget, Instances& out) {
    if (budget.instances == 0 || !(budget.microseconds >= 0)) {
      throw Error(ErrorKind::usage, "budget", "it allows no work, so the job would never end",
                  "allow at least one instance, and no negative time");
    }
    const Clock::time_point start = Clock::now();
    const auto allowed = static_cast<double>(budget.instances);
    clear(scene_.info, out);
    const std::size_t room = most_instances(std::min(expected_, kCandidatesInASquare));
    make_room(scene_.info, std::min(budget.instances, room), out);
    give(budget.instances, out);
    double tried = 0;
    for (bool first = true; !pieces_.empty() && out.ids.size() < budget.instances; first = false) {
      const double pace = paces_[layer_];
      cut_next(std::min(allowed, kShareOfACall * budget.microseconds / pace));
      const double candidates = pieces_.back().candidates;
      const double forecast = pace * std::max(candidates, kSmallestPiece);
      if (!first && (tried + candidates > allowed ||
                     microseconds_since(start) + kCaution * forecast > budget.microseconds)) {
        break;
      }
      // Even a piece with next to no candidates takes some work.
      tried += std::max(candidates, kSmallestPiece / 4);
      place_next(budget.instances, out);
    }
  }

  [[nodiscard]] bool done() const {
    return pieces_.empty() && next_cluster_ == placer_.batch.clusters.size();
  }

  [[nodiscard]] double progress() const {
    return pieces_.empty() || tried_ >= expected_ ? 1 : tried_ / expected_;
  }

 private:
  [[nodiscard]] const LayerPlan& plan() const { return *scene_.layers[layer_]; }

  void refill() {
    if (pieces_.empty()) {
      if (const std::optional<Square> square = squares_->next()) {
        pieces_.push_back(*square);
      }
    }
  }

  // Quarters the next piece until it has at most `most` candidates, or is as small as any.
  void cut_next(double most) {
    while (pieces_.back().candidates > std::max(most, kSmallestPiece) &&
           pieces_.back().whole.x1 - pieces_.back().whole.x0 > kShortestSide) {
      const Square piece = pieces_.back();
      pieces_.pop_back();
      const std::int64_t half = (piece.whole.x1 - piece.whole.x0) / 2;
      for (const std::int64_t z : {piece.whole.z0 + half, piece.whole.z0}) {
        for (const std::int64_t x : {piece.whole.x0 + half, piece.whole.x0}) {
          const Box whole{x, z, x + half, z + half};
          if (const Box box = whole.cut_to(piece.box); !box.empty()) {
            pieces_.push_back({whole, box, piece.candidates * box.area() / piece.box.area()});
          }
        }
      }
    }
  }

  void place_next(std::size_t most, Instances& out) {
    const Clock::time_point start = Clock::now();
    const Square piece = pieces_.back();
    placer_.place(scene_, layer_, piece, placer_.batch);
    pieces_.pop_back();
    tried_ += piece.candidates;
    next_cluster_ = given_ = 0;
    give(most, out);
    refill();
    // Bad news counts at once and good news slowly. Bare ground says nothing of the next piece.
    const double measured = microseconds_since(start) / std::max(piece.candidates, kSmallestPiece);
    double& pace = paces_[layer_];
    if (measured > pace) {
      pace = measured;
    } else if (!placer_.batch.ids.empty()) {
      pace += (measured - pace) / 4;
    }
  }

  // Moves placed instances to `out` until it holds `most`.
  void give(std::size_t most, Instances& out) {
    const Instances& placed = placer_.batch;
    while (next_cluster_ < placed.clusters.size() && out.ids.size() < most) {
      const Cluster& cluster = placed.clusters[next_cluster_];
      const std::size_t count = std::min(cluster.count - given_, most - out.ids.size());
      add_part(scene_.info, placed, cluster, given_, count, out);
      given_ += count;
      if (given_ == cluster.count) {
        ++next_cluster_;
        given_ = 0;
      }
    }
  }

  Runtime runtime_;  // Keeps the scene and the cache alive.
  const CompiledScene& scene_;
  Placer placer_;
  std::vector<double> paces_;  // Microseconds a candidate, by layer.

  std::size_t layer_ = 0;
  std::optional<Squares> squares_;
  std::vector<Square> pieces_;    // The next is last. Empty only when all are placed.
  std::size_t next_cluster_ = 0;  // The first of the placer's batch that is not all given out.
  std::size_t given_ = 0;         // Of that cluster.
  double expected_ = 0, tried_ = 0;
};

ScatterJob::ScatterJob(const Runtime& runtime) : state_(std::make_unique<State>(runtime)) {}
ScatterJob::ScatterJob(ScatterJob&&) noexcept = default;
ScatterJob& ScatterJob::operator=(ScatterJob&&) noexcept = default;
ScatterJob::~ScatterJob() = default;

void ScatterJob::start(std::size_t layer, const Region& region) { state_->start(layer, region); }

void ScatterJob::resume(const Budget& budget, Instances& out) { state_->resume(budget, out); }

bool ScatterJob::done() const { return state_->done(); }

double ScatterJob::progress() const { return state_->progress(); }

}  // namespace strew
