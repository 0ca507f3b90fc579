#include "given/instance_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "pattern/candidates.hpp"

namespace strew {
namespace {

using Row = InstanceTable::Row;

constexpr std::size_t kRowsInALeaf = 64;

// In the order of the file.
template <class Visit>
void for_each_record(const InstanceTable::Contents& contents, const Visit& visit) {
  for (std::size_t block = 0; block < contents.blocks.size(); ++block) {
    const std::vector<std::uint32_t>& words = contents.blocks[block].words;
    auto row = static_cast<Row>(block << RecordBlock::kBits);
    for (std::size_t at = 0; at < words.size(); at += contents.fields.words) {
      visit(row++, &words[at]);
    }
  }
}

void note_repeat(InstanceTable::Repeats& repeats, Row first, Row second) {
  if (repeats.count++ == 0 || second < repeats.second) {
    repeats = {repeats.count, first, second};
  }
}

// Square cells over some records, each of which is one stretch of the Z-order curve.
struct CurveCells {
  unsigned shift = 0;
  std::uint32_t x0 = 0, z0 = 0, side = 1;

  CurveCells(const InstanceTable::Contents& contents, std::size_t rows) {
    constexpr double kRowsInACell = 16;
    std::array<std::uint32_t, 2> low{~0U, ~0U};
    std::array<std::uint32_t, 2> high{};
    for_each_record(contents, [&](Row /*row*/, const std::uint32_t* words) {
      low = {std::min(low[0], words[0]), std::min(low[1], words[1])};
      high = {std::max(high[0], words[0]), std::max(high[1], words[1])};
    });
    const double widest = std::max(std::sqrt(static_cast<double>(rows) / kRowsInACell), 2.0);
    const auto span = [&] {
      return std::max((high[0] >> shift) - (low[0] >> shift),
                      (high[1] >> shift) - (low[1] >> shift));
    };
    while (span() >= widest) {
      ++shift;
    }
    x0 = low[0] >> shift;
    z0 = low[1] >> shift;
    side = span() + 1;
  }

  [[nodiscard]] std::size_t of(const std::uint32_t* words) const {
    return std::size_t{(words[1] >> shift) - z0} * side + ((words[0] >> shift) - x0);
  }

  [[nodiscard]] std::vector<std::uint32_t> along_curve() const {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> coded(std::size_t{side} * side);
    for (std::uint32_t cell = 0; cell < coded.size(); ++cell) {
      coded[cell] = {morton_code(x0 + cell % side, z0 + cell / side), cell};
    }
    std::sort(coded.begin(), coded.end());
    std::vector<std::uint32_t> cells(coded.size());
    std::transform(coded.begin(), coded.end(), cells.begin(), [](auto one) { return one.second; });
    return cells;
  }
};

}  // namespace

std::uint64_t id_of_place(std::int64_t x, std::int64_t z) {
  return make_id(IdKind::derived, Digest(x, z).value());
}

InstanceTable::InstanceTable(Contents contents) : contents_(std::move(contents)) {
  sort_along_curve();
  drop_copies();
  drop_shared_ids();
  name_twins();
  measure();
}

// A counting sort into cells, and then a sort of each, so that no row needs a key for long.
void InstanceTable::sort_along_curve() {
  std::size_t rows = 0;
  for (const RecordBlock& block : contents_.blocks) {
    rows += block.words.size() / contents_.fields.words;
  }
  if (rows == 0) {
    return;
  }
  const CurveCells grid(contents_, rows);
  const std::vector<std::uint32_t> cells = grid.along_curve();
  std::vector<std::uint32_t> ends(cells.size());
  for_each_record(contents_, [&](Row, const std::uint32_t* words) { ++ends[grid.of(words)]; });
  for (std::uint32_t start = 0; const std::uint32_t cell : cells) {
    start += std::exchange(ends[cell], start);
  }
  order_.resize(rows);
  for_each_record(contents_, [&](Row row, const std::uint32_t* words) {
    order_[ends[grid.of(words)]++] = row;
  });

  // Records lie all over memory, so they are fetched in loops short enough for misses to overlap.
  const auto place_words = [&](Row row) {
    return std::uint64_t{record(row)[1]} << 32U | record(row)[0];
  };
  using Coded = std::pair<std::uint64_t, Row>;
  const auto before = [&](const Coded& a, const Coded& b) {
    if (a.first != b.first) {
      return a.first < b.first;
    }
    const std::uint32_t* own = record(a.second);
    const std::uint32_t* end = own + contents_.fields.words;
    const auto [mine, theirs] = std::mismatch(own, end, record(b.second));
    return mine != end ? *mine < *theirs : a.second < b.second;
  };
  std::vector<std::vector<std::size_t>> twins(grid.side);
  parallel_for(grid.side, [&](std::size_t part) {
    const auto start_of = [&](std::size_t cell) { return cell == 0 ? 0 : ends[cells[cell - 1]]; };
    const std::size_t first = start_of(part * grid.side);
    std::vector<Coded> coded(start_of((part + 1) * grid.side) - first);
    for (std::size_t i = 0; i < coded.size(); ++i) {
      coded[i] = {place_words(order_[first + i]), order_[first + i]};
    }
    for (Coded& one : coded) {
      one.first = morton_code(static_cast<std::uint32_t>(one.first),
                              static_cast<std::uint32_t>(one.first >> 32U));
    }
    for (std::size_t cell = part * grid.side; cell < (part + 1) * grid.side; ++cell) {
      std::sort(coded.data() + (start_of(cell) - first),
                coded.data() + (start_of(cell + 1) - first), before);
    }
    for (std::size_t i = 0; i < coded.size(); ++i) {
      order_[first + i] = coded[i].second;
      if (i > 0 && coded[i].first == coded[i - 1].first) {
        twins[part].push_back(first + i);
      }
    }
  });
  for (const std::vector<std::size_t>& some : twins) {
    twins_.insert(twins_.end(), some.begin(), some.end());
  }
}

void InstanceTable::drop_copies() {
  constexpr Row kDropped = ~Row{0};
  std::size_t kept = 0;
  for (std::size_t last = ~std::size_t{0}; const std::size_t at : std::exchange(twins_, {})) {
    kept = last == at - 1 && order_[last] == kDropped ? kept : at - 1;
    last = at;
    const std::uint32_t* words = record(order_[at]);
    if (std::equal(words, words + contents_.fields.words, record(order_[kept]))) {
      note_repeat(copies_, order_[kept], std::exchange(order_[at], kDropped));
    } else {
      twins_.push_back(at - copies_.count);
    }
  }
  std::erase(order_, kDropped);
}

// A bit for each hash of an id finds the few suspects, which spares a list of all the ids.
void InstanceTable::drop_shared_ids() {
  if (contents_.fields.id == 0) {
    return;
  }
  // Most files are in the order of their ids.
  bool rising = true;
  std::optional<std::uint64_t> last;
  for_each_record(contents_, [&](Row row, const std::uint32_t* /*words*/) {
    const std::optional<std::uint64_t> id = own_id(row);
    rising = rising && id > last;
    last = id;
  });
  if (rising) {
    return;
  }
  const std::size_t bits = std::bit_ceil(8 * order_.size() + 1);
  const auto bit_of = [&](std::uint64_t id) { return mix64(id) & (bits - 1); };
  std::vector<bool> twice(bits);
  {
    std::vector<bool> once(bits);
    for_each_record(contents_, [&](Row row, const std::uint32_t* /*words*/) {
      if (const std::optional<std::uint64_t> id = own_id(row)) {
        const std::size_t bit = bit_of(*id);
        (once[bit] ? twice : once)[bit] = true;
      }
    });
  }
  std::vector<std::pair<std::uint64_t, Row>> suspects;
  for_each_record(contents_, [&](Row row, const std::uint32_t* /*words*/) {
    if (const std::optional<std::uint64_t> id = own_id(row); id && twice[bit_of(*id)]) {
      suspects.emplace_back(*id, row);
    }
  });
  std::sort(suspects.begin(), suspects.end());
  for (std::size_t first = 0, end = 0; first < suspects.size(); first = end) {
    const std::uint32_t* words = record(suspects[first].second);
    const std::size_t before = clashes_.count;
    for (end = first + 1; end < suspects.size() && suspects[end].first == suspects[first].first;
         ++end) {
      if (!std::equal(words, words + contents_.fields.words, record(suspects[end].second))) {
        note_repeat(clashes_, suspects[first].second, suspects[end].second);
      }
    }
    for (std::size_t i = first; i < end && clashes_.count > before; ++i) {
      const Row row = suspects[i].second;
      std::fill_n(&contents_.blocks[row >> RecordBlock::kBits]
                       .words[row % RecordBlock::kMostRecords * contents_.fields.words +
                              contents_.fields.id],
                  2, kLeftOut);
    }
  }
}

// Rows at one place, such as a tree and its guard, are told apart by all that they say.
void InstanceTable::name_twins() {
  for (const std::size_t at : twins_) {
    for (const Row row : {order_[at - 1], order_[at]}) {
      if (!own_id(row) && !twin_ids_.contains(row)) {
        std::uint64_t hash = digest_of(row);
        // Two that differed only in ids that clash now say the same.
        if (const auto other = twin_ids_.find(order_[at - 1]);
            other != twin_ids_.end() && digest_of(other->first) == hash) {
          hash = mix64(other->second);
        }
        twin_ids_[row] = make_id(IdKind::derived, hash);
      }
    }
  }
}

void InstanceTable::measure() {
  const RecordFields& fields = contents_.fields;
  largest_.resize(contents_.assets.size() + 1);
  for_each_record(contents_, [&](Row /*row*/, const std::uint32_t* words) {
    const bool named = fields.asset != 0 && words[fields.asset] != kLeftOut;
    Largest& most = named ? largest_[words[fields.asset]] : largest_.back();
    ++most.rows;
    // std::max keeps its first argument beside a NaN.
    for (std::size_t i = 0; i < fields.scale_parts; ++i) {
      most.scale = std::max(most.scale, std::bit_cast<float>(words[fields.scale + i]));
    }
    if (fields.height != 0) {
      most.height = std::max(most.height, std::bit_cast<float>(words[fields.height]));
    }
  });
  constexpr std::size_t kLeavesInAPart = 256;
  std::vector<Box> boxes((order_.size() + kRowsInALeaf - 1) / kRowsInALeaf);
  parallel_for((boxes.size() + kLeavesInAPart - 1) / kLeavesInAPart, [&](std::size_t part) {
    for (std::size_t leaf = part * kLeavesInAPart;
         leaf < std::min((part + 1) * kLeavesInAPart, boxes.size()); ++leaf) {
      const std::size_t end = std::min((leaf + 1) * kRowsInALeaf, order_.size());
      Box all = box_at(x(order_[end - 1]), z(order_[end - 1]));
      for (std::size_t i = leaf * kRowsInALeaf; i < end; ++i) {
        const std::int64_t at_x = x(order_[i]);
        const std::int64_t at_z = z(order_[i]);
        all = {std::min(all.x0, at_x), std::min(all.z0, at_z), std::max(all.x1, at_x + 1),
               std::max(all.z1, at_z + 1)};
      }
      boxes[leaf] = all;
    }
  });
  leaves_ = RTree<Box>(std::move(boxes));
}

std::optional<std::uint64_t> InstanceTable::own_id(Row row) const {
  const std::uint32_t* words = record(row) + contents_.fields.id;
  if (contents_.fields.id == 0 || (words[0] == kLeftOut && words[1] == kLeftOut)) {
    return std::nullopt;
  }
  return std::uint64_t{words[1]} << 32U | words[0];
}

std::uint64_t InstanceTable::id(Row row) const {
  if (const std::optional<std::uint64_t> own = own_id(row)) {
    return *own;
  }
  const auto twin = twin_ids_.find(row);
  return twin != twin_ids_.end() ? twin->second : id_of_place(x(row), z(row));
}

std::string InstanceTable::place_of(Row row) const {
  const RecordBlock& block = contents_.blocks[row >> RecordBlock::kBits];
  const std::size_t index = row % RecordBlock::kMostRecords;
  return contents_.place_of(block.first_source +
                            (block.sources.empty() ? index : block.sources[index]));
}

// A field that is left out counts as one that the table lacks.
std::uint64_t InstanceTable::digest_of(Row row) const {
  const RecordFields& fields = contents_.fields;
  const std::uint32_t* words = record(row);
  Digest digest(x(row), z(row));
  if (fields.asset != 0 && words[fields.asset] != kLeftOut) {
    digest.add(std::string_view(contents_.assets[words[fields.asset]]));
  }
  const std::size_t values = fields.attributes == 0 ? 0 : fields.words - fields.attributes;
  for (std::uint64_t kind = 0;
       const auto& [start, count] : {std::pair<std::size_t, std::size_t>{fields.id, 2},
                                     {fields.y, 1},
                                     {fields.yaw, 1},
                                     {fields.height, 1},
                                     {fields.scale, fields.scale_parts},
                                     {fields.rotation, 4},
                                     {fields.attributes, values}}) {
    ++kind;
    for (std::size_t i = 0; start != 0 && i < count; ++i) {
      if (words[start + i] != kLeftOut) {
        digest.add(kind << 48U | i << 32U | words[start + i]);
      }
    }
  }
  return digest.value();
}

template <class Visit>
void InstanceTable::for_each_run(const Box& box, const Visit& visit) const {
  static_assert(RTree<Box>::kFan == 8);
  leaves_.walk(box, [&](std::size_t level, std::size_t index, const Box& bounds) {
    const std::size_t rows = kRowsInALeaf << (3 * level);
    const std::size_t end = std::min((index + 1) * rows, order_.size());
    if (bounds.cut_to(box) == bounds) {
      visit(index * rows, end);
      return false;
    }
    for (std::size_t i = index * rows; level == 0 && i < end; ++i) {
      if (box.contains(x(order_[i]), z(order_[i]))) {
        visit(i, i + 1);
      }
    }
    return true;
  });
}

void InstanceTable::find(const Box& box, std::vector<Row>& found) const {
  found.clear();
  for_each_run(box, [&](std::size_t first, std::size_t end) {
    found.insert(found.end(), order_.data() + first, order_.data() + end);
  });
}

std::size_t InstanceTable::count_in(const Box& box) const {
  std::size_t count = 0;
  for_each_run(box, [&](std::size_t first, std::size_t end) { count += end - first; });
  return count;
}

std::uint64_t InstanceTable::digest_in(const Box& box) const {
  Digest digest;
  for_each_run(box, [&](std::size_t first, std::size_t end) {
    for (const Row row : std::span(order_).subspan(first, end - first)) {
      digest.add(digest_of(row));
    }
  });
  return digest.value();
}

}  // namespace strew
