// `clumps`: gathers a layer into patches, which are the cells of cellular noise with ragged edges.

#include "base/hash.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

// Builds the fields of one layer's clumps.
class ClumpFields {
 public:
  ClumpFields(field::Compiler& compiler, const Layer& layer, const Clumps& clumps)
      : compiler_(compiler),
        clumps_(clumps),
        spacing_(number(clumps.spacing)),
        seed_(number(
            static_cast<double>(hash_text(0, layer.seed.value_or(layer.name)) % 10'000'000))) {}

  field::Value weight() {
    constexpr double kRaggedness = 0.7;
    const Range radius = clumps_.radius.value_or(Range{clumps_.spacing / 5, clumps_.spacing / 2});
    const field::Value noise = compiler_.call(
        "noise", {number((radius.min + radius.max) / 2), number(2), number(0.5), seed_});
    const field::Value distance = times(compiler_.call("cells", {spacing_, seed_}), spacing_);
    const field::Value ragged =
        times(distance, graph().operation(Op::add, number(1), times(number(kRaggedness), noise)));
    const field::Value outward =
        graph().operation(Op::divide, ragged, draw_within(radius, kRadius));
    const field::Value exists = graph().operation(Op::less, draw(kExists), number(clumps_.share));
    return times(exists, compiler_.call("below", {outward, number(1), number(clumps_.softness)}));
  }
  field::Value size() { return draw_within(clumps_.size, kSize); }
  field::Value tint() { return draw(kTint); }

 private:
  using Op = field::Op;

  // A cell has one random value. Factors far apart read different digits of it.
  static constexpr double kExists = 1, kRadius = 13, kSize = 173, kTint = 2309;

  field::Graph& graph() { return compiler_.graph(); }
  field::Value number(double value) { return graph().number(value); }
  field::Value times(field::Value a, field::Value b) {
    return graph().operation(Op::multiply, a, b);
  }

  // From 0 to 1, and the same all over a cell.
  field::Value draw(double factor) {
    const field::Value scaled =
        times(compiler_.call("cell_value", {spacing_, seed_}), number(factor));
    const field::Value fraction =
        graph().operation(Op::subtract, scaled, graph().operation(Op::floor, scaled));
    return compiler_.call("clamp", {fraction, number(0), number(1)});
  }
  field::Value draw_within(const Range& range, double factor) {
    return compiler_.call("mix", {number(range.min), number(range.max), draw(factor)});
  }

  field::Compiler& compiler_;
  const Clumps& clumps_;
  field::Value spacing_, seed_;
};

}  // namespace

void plan_clumps(LayerDraft& draft) {
  const Layer& layer = draft.layer;
  if (!layer.arrangement.clumps) {
    return;
  }
  const Clumps& clumps = *layer.arrangement.clumps;
  field::Compiler own = draft.compiler();
  draft.add(make_field_rule("clumps", "clumps",
                            own.finish(ClumpFields(own, layer, clumps).weight(), {0, 1})));
  draft.tint_by = [&](field::Compiler& compiler) {
    return ClumpFields(compiler, layer, clumps).tint();
  };
  if (clumps.size != Range{1, 1}) {
    draft.size_factors.emplace_back(
        [&](field::Compiler& compiler) { return ClumpFields(compiler, layer, clumps).size(); });
  }
}

}  // namespace strew
