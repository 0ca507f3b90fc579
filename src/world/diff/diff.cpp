#include "strew/io/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "base/parallel.hpp"
#include "edit/replay.hpp"
#include "io/text/text.hpp"
#include "world/diff/picture.hpp"
#include "world/diff/side.hpp"

namespace strew {
namespace {

using namespace world;

auto name_of(const Row& row) { return std::pair(row.layer, row.id); }

void sort_rows(Rows& rows) {
  const auto whole = [](const Row& row) {
    return std::tie(row.position.x, row.position.y, row.position.z, row.look);
  };
  std::sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) {
    return a.layer != b.layer ? a.layer < b.layer
           : a.id != b.id     ? a.id < b.id
                              : whole(a) < whole(b);
  });
}

void count(ChangeCounts& counts, Change change) {
  ++*std::array{&counts.added, &counts.removed, &counts.moved,
                &counts.changed}[static_cast<std::size_t>(change)];
}

Region around(const Region& a, const Region& b) {
  return {std::min(a.x0, b.x0), std::min(a.z0, b.z0), std::max(a.x1, b.x1), std::max(a.z1, b.z1)};
}

bool same_files(const WorldCell& a, const WorldCell& b) {
  return std::equal(a.files.begin(), a.files.end(), b.files.begin(), b.files.end(),
                    [](const WorldFile& one, const WorldFile& other) {
                      return one.hash == other.hash && one.name == other.name;
                    });
}

class Comparer {
 public:
  Comparer(Side& before, Side& after, const DiffOptions& options, Diff& diff)
      : before_(before), after_(after), options_(options), diff_(diff) {
    pair_layers();
    if (options.picture_width) {
      picture_.emplace(
          options.picture_region.value_or(around(before.info().region, after.info().region)),
          *options.picture_width);
    }
  }

  void run() {
    if (before_.world() && after_.world() &&
        before_.world()->cell_size == after_.world()->cell_size) {
      compare_cells();
    } else {
      gone_ = before_.take_rows(diff_.warnings);
      fresh_ = after_.take_rows(diff_.warnings);
    }
    report_progress(options_.control, 1);
    // What is left may have moved from one cell to another.
    Rows gone = std::move(gone_);
    Rows fresh = std::move(fresh_);
    sort_rows(gone);
    sort_rows(fresh);
    match(gone, fresh, true);
    for (auto& [place, cell] : cells_) {
      diff_.cells.push_back(std::move(cell));
    }
    if (picture_) {
      diff_.picture = picture_->draw(diff_);
    }
  }

 private:
  struct Pairing {
    const LayerInfo* before = nullptr;
    const LayerInfo* after = nullptr;
    bool unrelated = false;  // No instance on one side can be one on the other.
    bool reseeded = false;   // Likewise, but for those added by hand.
  };

  void require_ids(const Side& side, const LayerInfo* layer) const {
    if (layer != nullptr && !options_.by_place && !side.has_ids(*layer)) {
      throw Error(ErrorKind::usage, side.name(),
                  "the instances of " + excerpt(layer->name) + " have no ids to be matched by",
                  "write it with --ids, or match instances by their x and z with --by-place");
    }
  }

  void judge(Pairing& pairing, const std::string& name) {
    const auto [before, after] = std::pair(pairing.before, pairing.after);
    require_ids(before_, before);
    require_ids(after_, after);
    pairing.unrelated = before == nullptr || after == nullptr;
    pairing.reseeded = !pairing.unrelated && !options_.by_place && before->fingerprint != 0 &&
                       after->fingerprint != 0 && before->fingerprint != after->fingerprint;
    if (pairing.reseeded) {
      diff_.warnings.push_back(
          {after_.name(),
           excerpt(name) + " has another seed, spacing or grid size, so its pattern is all new",
           ""});
    }
  }

  void pair_layers() {
    std::map<std::string, std::uint32_t> numbers;
    for (const Side* side : {&before_, &after_}) {
      for (const LayerInfo& layer : side->info().layers) {
        const auto [entry, is_new] = numbers.emplace(layer.name, pairings_.size());
        if (is_new) {
          pairings_.emplace_back();
          diff_.layers.push_back({layer.name});
        }
        Pairing& pairing = pairings_[entry->second];
        (side == &before_ ? pairing.before : pairing.after) = &layer;
      }
    }
    for (std::size_t layer = 0; layer < pairings_.size(); ++layer) {
      judge(pairings_[layer], diff_.layers[layer].name);
    }
    for (Side* side : {&before_, &after_}) {
      std::vector<std::uint32_t> layers;
      for (const LayerInfo& layer : side->info().layers) {
        layers.push_back(numbers[layer.name]);
      }
      side->compare_with(side == &before_ ? after_ : before_, std::move(layers), options_.by_place);
    }
  }

  // One cell of both worlds.
  struct Job {
    const WorldCell* before = nullptr;
    const WorldCell* after = nullptr;
    Rows old_rows, new_rows;
    Warnings warnings;

    [[nodiscard]] bool is_same() const {
      return before != nullptr && after != nullptr && same_files(*before, *after);
    }
  };

  void read(Job& job) const {
    if (job.is_same() && !picture_) {
      for (const WorldFile& file : job.before->files) {
        verify_world_file(*before_.world(), file);
        verify_world_file(*after_.world(), file);
      }
      return;
    }
    job.old_rows = job.before != nullptr ? before_.rows_of(*job.before, job.warnings) : Rows();
    job.new_rows = job.after != nullptr ? after_.rows_of(*job.after, job.warnings) : Rows();
    sort_rows(job.old_rows);
    sort_rows(job.new_rows);
  }

  void finish(const Job& job) {
    diff_.warnings.insert(diff_.warnings.end(), job.warnings.begin(), job.warnings.end());
    if (job.is_same() && !picture_) {
      for (std::size_t layer = 0; layer < job.before->layers.size(); ++layer) {
        count_unchanged(before_.number_of(layer), job.before->layers[layer]);
      }
    }
    match(job.old_rows, job.new_rows, false);
  }

  void compare_cells() {
    std::map<std::pair<std::int64_t, std::int64_t>, Job> cells;
    for (const WorldCell& cell : before_.world()->cells) {
      cells[{cell.z, cell.x}].before = &cell;
    }
    for (const WorldCell& cell : after_.world()->cells) {
      cells[{cell.z, cell.x}].after = &cell;
    }
    const std::size_t threads = thread_count(options_.control.threads);
    std::vector<Job> jobs(slot_count(threads));
    auto next = cells.begin();
    double done = 0;
    const auto start = [&](std::size_t slot) {
      if (next == cells.end()) {
        return false;
      }
      jobs[slot] = (next++)->second;
      return true;
    };
    run_in_order(threads,
                 {start, [&](std::size_t slot, std::size_t /*worker*/) { read(jobs[slot]); },
                  [&](std::size_t slot) {
                    finish(jobs[slot]);
                    report_progress(options_.control, ++done / static_cast<double>(cells.size()));
                  }});
  }

  // Both are sorted. Unless it is the `last` call, rows that find no partner are kept for that one.
  void match(const Rows& before, const Rows& after, bool last) {
    auto old_row = before.begin();
    auto new_row = after.begin();
    while (old_row != before.end() || new_row != after.end()) {
      const bool has_old = old_row != before.end() &&
                           (new_row == after.end() || name_of(*old_row) <= name_of(*new_row));
      const bool has_new = new_row != after.end() &&
                           (old_row == before.end() || name_of(*new_row) <= name_of(*old_row));
      const Row* was = has_old ? &*old_row++ : nullptr;
      const Row* now = has_new ? &*new_row++ : nullptr;
      const Row& row = has_new ? *now : *was;
      const bool unrelated =
          pairings_[row.layer].unrelated || (pairings_[row.layer].reseeded && !is_added_id(row.id));
      if (has_old && has_new && !unrelated) {
        compare(*was, *now);
      } else if (!last && !unrelated) {
        (has_new ? fresh_ : gone_).push_back(row);
      } else {
        if (has_old) {
          record(Change::removed, was, nullptr);
        }
        if (has_new) {
          record(Change::added, nullptr, now);
        }
      }
    }
  }

  void compare(const Row& was, const Row& now) {
    if (was.position != now.position) {
      record(Change::moved, &was, &now);
    } else if (was.look != now.look) {
      record(Change::changed, &was, &now);
    } else {
      count_unchanged(now.layer, 1);
      if (picture_) {
        picture_->add_unchanged(now.position);
      }
    }
  }

  void count_unchanged(std::uint32_t layer, std::uint64_t instances) {
    diff_.layers[layer].unchanged += instances;
    diff_.unchanged += instances;
  }

  void record(Change change, const Row* was, const Row* now) {
    const Row& row = now != nullptr ? *now : *was;
    const auto number = [&](double metres) {
      return static_cast<std::int64_t>(
          std::floor(std::clamp(metres, -1e15, 1e15) / diff_.cell_size));
    };
    const std::int64_t x = number(row.position.x);
    const std::int64_t z = number(row.position.z);
    CellDiff& cell = cells_.try_emplace({z, x}, CellDiff{x, z}).first->second;
    cell.layers.resize(diff_.layers.size());
    for (ChangeCounts* counts :
         {&diff_.counts, &diff_.layers[row.layer].counts, &cell.counts, &cell.layers[row.layer]}) {
      count(*counts, change);
    }
    if (diff_.instances.size() < options_.list) {
      const auto position = [](const Row* one) {
        return one != nullptr ? std::optional(one->position) : std::nullopt;
      };
      diff_.instances.push_back({change, row.layer,
                                 options_.by_place ? std::nullopt : std::optional(row.id),
                                 position(was), position(now)});
    }
    if (picture_) {
      picture_->add(change, row.position);
    }
  }

  Side& before_;
  Side& after_;
  const DiffOptions& options_;
  Diff& diff_;
  std::vector<Pairing> pairings_;  // One for each of the diff's layers.
  std::map<std::pair<std::int64_t, std::int64_t>, CellDiff> cells_;  // By z and x.
  Rows gone_, fresh_;
  std::optional<DiffPicture> picture_;
};

}  // namespace

Diff diff(const std::filesystem::path& before, const std::filesystem::path& after,
          const DiffOptions& options) {
  if (options.cell_size.value_or(1) < 1) {
    throw Error(ErrorKind::usage, "--cell",
                fmt::format("a cell cannot be {} m wide", *options.cell_size), "give 1 or more");
  }
  Diff result;
  Side first(before, result.warnings);
  Side second(after, result.warnings);
  const std::optional<World>& either = second.world() ? second.world() : first.world();
  result.cell_size = options.cell_size.value_or(either ? either->cell_size : World().cell_size);
  Comparer(first, second, options, result).run();
  return result;
}

}  // namespace strew
