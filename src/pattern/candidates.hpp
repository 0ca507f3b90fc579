// The candidates of one layer in one box, as named columns. Steps add columns and drop rows until
// what is left are the instances.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "base/buffer.hpp"
#include "math/box.hpp"

namespace strew {

/// The top two of an id's 63 bits. The rest of a lattice id is the round (5 bits), then the cell's
/// z and x modulo 2^28.
enum class IdKind : std::uint64_t { lattice = 0, by_hand = 1, derived = 2, surface = 3 };

constexpr std::uint64_t make_id(IdKind kind, std::uint64_t rest) {
  constexpr unsigned kKindShift = 61;
  return static_cast<std::uint64_t>(kind) << kKindShift |
         (rest & ((std::uint64_t{1} << kKindShift) - 1));
}

constexpr IdKind kind_of(std::uint64_t id) { return static_cast<IdKind>(id >> 61U & 3U); }

/// Where to look for the candidate that has an id.
struct Home {
  Box box;         ///< Empty if there can be no such candidate.
  float rank = 0;  ///< Its rank is no higher.
};

class AnyColumn : public RawBuffer {
 public:
  /// Whether a step has written it for the present box.
  [[nodiscard]] bool live() const { return live_; }

 private:
  friend class Candidates;
  bool live_ = false;
};

template <class T>
class Column : public AnyColumn {
  static_assert(sizeof(T) == 4);

 public:
  [[nodiscard]] T* data() const { return static_cast<T*>(bytes()); }
  T& operator[](std::size_t index) const { return data()[index]; }
};

class Candidates {
 public:
  // From the pattern.
  Column<std::int32_t> x, z;  ///< Units from the box's corner.
  Column<std::uint32_t> id_low, id_high;
  Column<float> rank;  ///< The density at which it appears.

  /// Wanted density over the layer's. A candidate stays while rank / factor is under the layer's.
  Column<float> factor;
  Column<float> least_factor;  ///< Optional: filters cannot lower `factor` below it.

  /// Optional: how many units a hand edit has moved it. Its random() is still that of its old
  /// place.
  Column<std::int32_t> moved_x, moved_z;

  // From the ground.
  Column<std::int32_t> y;  ///< Units from world zero.
  Column<float> gradient_x, gradient_z;
  Column<std::uint32_t> surface, triangle;  ///< Optional: see surface::Footing.
  /// Optional: 1 where the face looks down. Its normal is then (-gradient_x, -1, -gradient_z).
  Column<std::uint32_t> underside;

  // Optional requests to the pose steps.
  Column<float> size;            ///< Multiplies the scale.
  Column<float> heading;         ///< Degrees added to the yaw.
  Column<float> lean_x, lean_z;  ///< A further lean toward this vector, of its length in degrees.

  // The pose.
  Column<std::uint32_t> noise;  ///< The hash from which all of its random numbers come.
  Column<std::uint32_t> asset;
  Column<std::uint32_t> style;  ///< An index into the layer's styles; the asset's own by default.
  Column<float> scale_x, scale_y, scale_z;
  Column<float> footprint;  ///< The scaled radius, in metres.
  Column<float> rotation_x, rotation_y, rotation_z, rotation_w;

  Candidates() = default;
  Candidates(const Candidates&) = delete;
  Candidates& operator=(const Candidates&) = delete;
  ~Candidates() = default;

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::uint64_t id(std::size_t row) const {
    return std::uint64_t{id_high[row]} << 32U | id_low[row];
  }
  [[nodiscard]] Points points(const Box& box) const { return {box, x.data(), z.data(), count_}; }

  /// A further column, for attributes and for what one step hands to another.
  Column<float>& extra(std::size_t index);

  /// Leaves no rows, and only the pattern's columns live.
  void clear();
  /// New rows have no particular value in any live column.
  void resize(std::size_t count);

  /// Makes a column live and returns it for writing. If it was live, it keeps its values.
  template <class T>
  T* write(Column<T>& column) {
    column.live_ = true;
    column.reserve_bytes(count_ * sizeof(T));
    return column.data();
  }

  static void forget(AnyColumn& column) { column.live_ = false; }

  /// Drops, in order, the rows for which `flags`, a Buffer's data, is 0.
  void keep(const std::int32_t* flags);
  /// Drops the rows whose rank / factor is above `limit`.
  void keep_up_to(float limit);
  /// Moves the positions from `from`'s corner to `to`'s, and drops those outside `to`.
  void keep_inside(const Box& from, const Box& to);

 private:
  template <class Visit>
  void for_each_live(const Visit& visit);

  std::size_t count_ = 0;
  std::deque<Column<float>> extras_;
  Buffer<std::int32_t> flags_;
  RawBuffer marks_;
};

}  // namespace strew
