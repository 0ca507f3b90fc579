// Instances at given places, as a file or a canopy has them. A record holds only the fields that
// its file has, and is never moved, so that a table takes less memory than its text.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "math/rtree.hpp"
#include "strew/layout.hpp"

namespace strew {

/// Where each field starts among a record's 32-bit words, or 0 if the table lacks it. Words 0 and 1
/// are x and z, in units from the corner of the table's extent.
struct RecordFields {
  std::size_t asset = 0;  ///< An index into the table's assets.
  std::size_t id = 0;     ///< Two words, the low one first.
  std::size_t y = 0;      ///< In units.
  // The rest are floats.
  std::size_t yaw = 0, height = 0;
  std::size_t scale = 0, scale_parts = 0;  ///< One factor, or three. It wins over `height`.
  std::size_t rotation = 0;                ///< Four; it wins over `yaw`.
  std::size_t attributes = 0;              ///< One after another.
  std::size_t words = 2;

  /// Makes room for a field, and returns its start.
  std::size_t add(std::size_t count) { return std::exchange(words, words + count); }
};

/// In each word of a field that a row leaves out. As a float it is NaN, and as a y out of range.
inline constexpr std::uint32_t kLeftOut = 0x7FFFFFFF;

/// Records, and where each came from: a line of its file, or the number of a feature.
struct RecordBlock {
  static constexpr unsigned kBits = 14;
  static constexpr std::size_t kMostRecords = std::size_t{1} << kBits;

  std::vector<std::uint32_t> words;
  std::size_t first_source = 0;
  std::vector<std::uint32_t> sources;  ///< From the first. Empty if they follow one another.
};

/// The id of a row that has none of its own, and stands alone at a place in units.
std::uint64_t id_of_place(std::int64_t x, std::int64_t z);

class InstanceTable {
 public:
  using Row = std::uint32_t;  ///< A block's number, and then a record's within it.

  struct Contents {
    Box extent;  ///< Holds every record, and is under 2^32 units wide.
    RecordFields fields;
    std::vector<std::string> assets;
    std::vector<AttributeInfo> attributes;
    std::vector<RecordBlock> blocks;
    std::function<std::string(std::size_t source)> place_of;  ///< For messages.
    bool y_is_certain = false;  ///< Its heights are meant, however far from the ground they are.
  };

  /// How many rows repeat an earlier one, and the first such pair.
  struct Repeats {
    std::size_t count = 0;
    Row first = 0, second = 0;
  };

  /// The most that the rows of one asset ask for.
  struct Largest {
    std::size_t rows = 0;
    float scale = 0, height = 0;
  };

  explicit InstanceTable(Contents contents);

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] std::size_t size() const { return order_.size(); }
  /// Rows that equal another in every field. They were left out.
  [[nodiscard]] const Repeats& copies() const { return copies_; }
  /// Other rows that share an id. They have the ids of their places instead.
  [[nodiscard]] const Repeats& clashes() const { return clashes_; }
  /// For each asset, and then for the rows that name none.
  [[nodiscard]] const std::vector<Largest>& largest() const { return largest_; }

  [[nodiscard]] const std::uint32_t* record(Row row) const {
    return &contents_.blocks[row >> RecordBlock::kBits]
                .words[row % RecordBlock::kMostRecords * contents_.fields.words];
  }
  [[nodiscard]] std::int64_t x(Row row) const { return contents_.extent.x0 + record(row)[0]; }
  [[nodiscard]] std::int64_t z(Row row) const { return contents_.extent.z0 + record(row)[1]; }
  [[nodiscard]] std::uint64_t id(Row row) const;
  [[nodiscard]] std::string place_of(Row row) const;

  /// Sets `found` to the rows in the box, in an order that neither the box nor the file's own order
  /// has a say in.
  void find(const Box& box, std::vector<Row>& found) const;
  [[nodiscard]] std::size_t count_in(const Box& box) const;
  [[nodiscard]] std::uint64_t digest_in(const Box& box) const;

 private:
  void sort_along_curve();
  void drop_copies();
  void drop_shared_ids();
  void name_twins();
  void measure();
  [[nodiscard]] std::optional<std::uint64_t> own_id(Row row) const;
  [[nodiscard]] std::uint64_t digest_of(Row row) const;
  /// Calls `visit(first, end)` for runs of `order_` that are the rows in the box.
  template <class Visit>
  void for_each_run(const Box& box, const Visit& visit) const;

  Contents contents_;
  std::vector<Row> order_;          // Along the Z-order curve, and by their words at one place.
  RTree<Box> leaves_;               // Each holds a run of `order_`.
  std::vector<std::size_t> twins_;  // The places in `order_` whose row is where the one before is.
  std::map<Row, std::uint64_t> twin_ids_;
  Repeats copies_, clashes_;
  std::vector<Largest> largest_;
};

}  // namespace strew
