// `from` and `canopy`: the rows of an InstanceTable are the candidates.

#include "given/from.hpp"

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>

#include "given/given_pose.hpp"
#include "place/outline.hpp"
#include "place/place.hpp"
#include "place/rules/steps.hpp"
#include "recipe/describe.hpp"

namespace strew {
namespace {

using SharedTable = std::shared_ptr<const InstanceTable>;

struct FoundRows : std::vector<InstanceTable::Row> {};
struct FoundRecords : Buffer<std::uint32_t> {};

// One word of each record, and the extra column that takes it.
struct WordColumn {
  std::size_t word, column;
};

class TableSource final : public CandidateSource {
 public:
  TableSource(const LayerDraft& draft, const std::string& key, std::vector<WordColumn> copied,
              std::optional<std::size_t> asset_column)
      : CandidateSource(traits_of(draft.layer, key)),
        table_(draft.layer.instances),
        copied_(std::move(copied)),
        asset_column_(asset_column),
        seed_(hash_text(draft.plan.seed, "from")),
        unit_(rank_unit(static_cast<double>(table_->size()) /
                        std::max(draft.plan.ground->extent().area(), 1.0))) {
    for (const std::string& name : table_->contents().assets) {
      const bool used = table_->largest()[assets_.size()].rows > 0;
      assets_.push_back(used ? given_asset(draft, name, key) : 0);
    }
  }

  [[nodiscard]] std::uint32_t asset(std::size_t listed) const { return assets_[listed]; }

  [[nodiscard]] double full_density() const override { return unit_; }

  // So that boxes are cut by the rows that they really hold.
  [[nodiscard]] double area_in(const Box& box) const override {
    return static_cast<double>(table_->count_in(box)) / unit_;
  }

  void generate(Work& work, float max_rank) const override {
    const InstanceTable& table = *table_;
    Candidates& rows = work.rows;
    auto& found = work.scratch.get<FoundRows>();
    table.find(work.box, found);
    rows.clear();
    rows.resize(found.size());
    const std::size_t words = table.contents().fields.words;
    std::uint32_t* records = work.scratch.get<FoundRecords>().reserve(found.size() * words);
    std::size_t count = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      // Records lie all over memory, so each is fetched ahead, and once.
      const std::uint32_t* later = table.record(found[std::min(i + 16, found.size() - 1)]);
      hwy::Prefetch(later);
      hwy::Prefetch(later + words - 1);
      const InstanceTable::Row row = found[i];
      const std::uint64_t id = table.id(row);
      if (const float rank = given_rank(mix64(seed_ ^ id), unit_); rank <= max_rank) {
        set_given_row(work, count, table.x(row), table.z(row), id, rank);
        std::copy_n(table.record(row), words, records + words * count++);
      }
    }
    rows.resize(count);
    for (const auto& [word, column] : copied_) {
      std::uint32_t* out = write_words(rows, column);
      for (std::size_t i = 0; i < count; ++i) {
        out[i] = records[words * i + word];
      }
      for (std::size_t i = 0; column == asset_column_ && i < count; ++i) {
        out[i] = out[i] == kLeftOut ? kLeftOut : assets_[out[i]];
      }
    }
  }

 private:
  static Traits traits_of(const Layer& layer, const std::string& key) {
    const std::string& file = layer.from ? layer.from->file : layer.canopy->file.path;
    const StepInputs::Local rows{
        layer.name, [table = layer.instances](const Box& box) { return table->digest_in(box); }};
    return {.arranged = Arranged{fmt::format("{} \"{}\"", key, file), key,
                                 fmt::format("\"{}\" has no {} in the region", file,
                                             layer.from ? "row" : "treetop"),
                                 layer.from ? "check the file, or choose another region"
                                            : R"(check the file, or lower "min_height")"},
            .keeps_order = true,
            .ids_travel = layer.instances->contents().fields.id != 0,
            .inputs = {.locals = {rows}}};
  }

  SharedTable table_;
  std::vector<WordColumn> copied_;
  std::optional<std::size_t> asset_column_;
  std::vector<std::uint32_t> assets_;  // The layer's index for each of the table's.
  std::uint64_t seed_;
  float unit_;
};

// The source writes their columns. An instance that is added by hand has no row to read.
void plan_row_attributes(LayerDraft& draft, std::vector<WordColumn>& copied) {
  const InstanceTable::Contents& table = draft.layer.instances->contents();
  const LayerFields& fields = draft.layer.fields;
  std::size_t word = table.fields.attributes;
  for (const AttributeInfo& attribute : table.attributes) {
    const std::string key = join_keys("from.attributes", attribute.name);
    const bool is_tint = attribute.name == "tint" && attribute.components == 3;
    if (is_tint ? fields.tint.has_value() : fields.attributes.contains(attribute.name)) {
      throw Error(ErrorKind::usage, draft.place(key), "the layer has such an attribute already",
                  "keep one of the two");
    }
    if (!is_tint) {
      check_attribute_name(attribute.name, draft.place(key));
    }
    const std::size_t first = draft.add_attribute(attribute);
    for (int part = 0; part < attribute.components; ++part) {
      copied.push_back({word++, first + part});
    }
    draft.add(
        make_step({.stage = Stage::attribute,
                   .kind = Kind::assign,
                   .name = "attribute " + attribute.name,
                   .key = key},
                  [first, attribute](Work& work) {
                    for (int part = 0; part < attribute.components; ++part) {
                      if (Column<float>& column = work.rows.extra(first + part); !column.live()) {
                        std::fill_n(work.rows.write(column), work.rows.count(), attribute.fallback);
                      }
                    }
                  }));
  }
}

// How the rows of a table meet the ground.
struct Footing {
  std::size_t groundless = 0, with_y = 0, far_off = 0;
  InstanceTable::Row first_groundless = ~0U, first_far_off = ~0U;
  double first_gap = 0;  // Metres above the ground.
};

void survey_footing(const InstanceTable& table, const Ground& ground, const Box& box,
                    Scratch& scratch, Footing& footing) {
  constexpr std::size_t kMostAtOnce = 16384;
  constexpr std::int64_t kWidest = std::int64_t{2048} << kUnitBits;
  constexpr double kFarOff = 2;  // Metres.
  const std::size_t count = table.count_in(box);
  const std::int64_t side = std::max(box.x1 - box.x0, box.z1 - box.z0);
  if (count == 0) {
    return;
  }
  if (side > 1 && (count > kMostAtOnce || side > kWidest)) {
    Box first = box;
    Box second = box;
    if (side == box.x1 - box.x0) {
      first.x1 = second.x0 = box.x0 + side / 2;
    } else {
      first.z1 = second.z0 = box.z0 + side / 2;
    }
    survey_footing(table, ground, first, scratch, footing);
    survey_footing(table, ground, second, scratch, footing);
    return;
  }
  auto& found = scratch.get<FoundRows>();
  table.find(box, found);
  auto& rows = scratch.get<Candidates>();
  rows.clear();
  rows.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    rows.x[i] = static_cast<std::int32_t>(table.x(found[i]) - box.x0);
    rows.z[i] = static_cast<std::int32_t>(table.z(found[i]) - box.z0);
  }
  reset_factors(rows);
  stand_rows(ground, box, rows, scratch);
  const std::size_t y_word = table.contents().fields.y;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t y = y_word == 0 ? kLeftOut : table.record(found[i])[y_word];
    const bool inside = ground.extent().contains(table.x(found[i]), table.z(found[i]));
    if (!inside || (rows.factor[i] == 0 && y == kLeftOut)) {
      ++footing.groundless;
      footing.first_groundless = std::min(footing.first_groundless, found[i]);
    } else if (rows.factor[i] > 0 && y != kLeftOut) {
      ++footing.with_y;
      const double gap = metres(std::int64_t{static_cast<std::int32_t>(y)} - rows.y[i]);
      footing.far_off += std::abs(gap) > kFarOff ? 1 : 0;
      if (std::abs(gap) > kFarOff && found[i] < footing.first_far_off) {
        footing.first_far_off = found[i];
        footing.first_gap = gap;
      }
    }
  }
}

}  // namespace

Message rows_outside(const std::string& first, std::size_t count) {
  return {first,
          count == 1 ? "it has no ground under it, and is left out"
                     : fmt::format("it has no ground under it, and is left out ({} in all)", count),
          R"(move it, or add "allow": "outside" to "from")"};
}

void check_rows_on_ground(const Layer& layer, const Ground& ground, Warnings& warnings) {
  if (!layer.from) {
    return;
  }
  const InstanceTable& table = *layer.instances;
  const bool asks_ground =
      std::ranges::count(layer.from->allow, RowFault::outside) == 0 &&
      (ground.may_have_holes() || table.count_in(ground.extent()) < table.size());
  const bool asks_y = table.contents().fields.y != 0 && !table.contents().y_is_certain;
  if (!asks_ground && !asks_y) {
    return;
  }
  Scratch scratch;
  Footing footing;
  survey_footing(table, ground, table.contents().extent, scratch, footing);
  if (asks_y && 2 * footing.far_off > footing.with_y) {
    throw Error(
        ErrorKind::usage, table.place_of(footing.first_far_off),
        fmt::format("it is {:.3g} m {} the ground, and {} of {} rows are over 2 m from it",
                    std::abs(footing.first_gap), footing.first_gap > 0 ? "above" : "under",
                    footing.far_off, footing.with_y),
        R"(in "from", add "columns": {"y": ""} to seat them on the ground, "space": "blender" or )"
        R"("unreal" if z is up, or "space": "gltf" to keep them as they are)");
  }
  if (asks_ground && footing.groundless > 0) {
    warnings.push_back(rows_outside(table.place_of(footing.first_groundless), footing.groundless));
  }
}

void check_groups_on_ground(const Layer& layer, const LayerPlan& plan, Warnings& warnings) {
  if (!layer.from || !layer.prefabs ||
      std::ranges::count(layer.from->allow, RowFault::outside) > 0) {
    return;
  }
  const InstanceTable& table = *layer.instances;
  const Box extent = plan.ground->extent();
  const std::int64_t reach = units_up(2 * outline_reach(plan));
  PlacedCache cache;
  Workspace space(cache);
  FoundRows all;
  table.find(extent, all);
  std::size_t count = 0;
  InstanceTable::Row first = ~0U;
  for (const InstanceTable::Row row : all) {
    const Box at = box_at(table.x(row), table.z(row));
    if (!plan.ground->may_have_holes() && at.grown(reach).cut_to(extent) == at.grown(reach)) {
      continue;
    }
    Work work = space.work(plan, at);
    plan.source->generate(work, static_cast<float>(plan.source->full_density()));
    reset_factors(work.rows);
    if (work.rows.count() == 0) {
      continue;
    }
    run_steps(work, plan.steps, [&](std::size_t step) {
      const bool taken = work.rows.factor[0] == 0;
      const Stage stage = plan.steps[step]->traits().stage;
      if (taken && stage == Stage::seat) {
        ++count;
        first = std::min(first, row);
      }
      return !taken && stage < Stage::seat;
    });
  }
  if (count > 0) {
    warnings.push_back(rows_outside(table.place_of(first), count));
    warnings.back().problem =
        "its group overhangs an edge or a hole, or the ground is too uneven for it, and is left "
        "out";
    warnings.back().problem += count > 1 ? fmt::format(" ({} in all)", count) : "";
  }
}

void plan_from(LayerDraft& draft) {
  const SharedTable& table = draft.layer.instances;
  if (!table || !(draft.layer.from || draft.layer.canopy)) {
    return;
  }
  LayerPlan& plan = draft.plan;
  const RecordFields& fields = table->contents().fields;
  std::vector<WordColumn> copied;
  // `parts` words serve `columns` columns.
  const auto column_of = [&](std::size_t word, std::size_t parts, std::size_t columns) {
    const std::size_t first = claim_columns(plan, word == 0 ? 0 : columns);
    for (std::size_t i = 0; word != 0 && i < columns; ++i) {
      copied.push_back({word + i % parts, first + i});
    }
    return word == 0 ? std::nullopt : std::optional(first);
  };
  GivenColumns given{.asset = column_of(fields.asset, 1, 1),
                     .y = column_of(fields.y, 1, 1),
                     .yaw = column_of(fields.yaw, 1, 1),
                     .height = column_of(fields.height, 1, 1),
                     .scale = column_of(fields.scale, fields.scale_parts, 3),
                     .rotation = column_of(fields.rotation, 4, 4),
                     .largest_scales = std::vector<double>(plan.assets.size())};
  plan_row_attributes(draft, copied);
  const auto source = std::make_shared<TableSource>(draft, draft.layer.from ? "from" : "canopy",
                                                    std::move(copied), given.asset);
  const auto allow = [&](std::size_t asset, const InstanceTable::Largest& most) {
    if (most.rows > 0) {
      double& scale = given.largest_scales[asset];
      scale = std::max({scale, double{most.scale},
                        scale_for_height(plan.assets[asset], most.height).value_or(0)});
    }
  };
  for (std::size_t listed = 0; listed + 1 < table->largest().size(); ++listed) {
    allow(source->asset(listed), table->largest()[listed]);
  }
  for (std::size_t asset = 0; asset < plan.assets.size(); ++asset) {
    allow(asset,
          plan.assets[asset].weight > 0 ? table->largest().back() : InstanceTable::Largest{});
  }
  draft.given = std::make_shared<const GivenColumns>(std::move(given));
  plan.source = make_spaced_source(source, draft.layer.spacing.value_or(0));
}

}  // namespace strew
