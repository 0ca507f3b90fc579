// Every file of instances is read as a sheet: named columns, and rows of cells. This turns those
// into an InstanceTable, by the keys of a layer's `from`.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "given/instance_table.hpp"
#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {

struct Cells {
  std::span<const std::string_view> texts;
  std::span<const double> numbers;  ///< Of the first cells, which then need no text.
  std::size_t source = 0;           ///< What Sheet::place_of takes.
};

using RowSink = std::function<void(const Cells&)>;

/// Hands the rows of one piece of a file to a sink. Many threads call it at once.
using RowFeed = std::function<void(std::size_t piece, const RowSink&)>;

struct Sheet {
  enum class Kind {
    table,
    features,  ///< Its first columns are "$x", "$y" and "$z", of the geometry.
    scene      ///< Its poses are in Strew's space.
  };

  Kind kind = Kind::table;
  std::string file;
  std::vector<std::string> header;
  std::function<std::string(std::size_t source)> place_of;
  std::string crs;          ///< That the file names.
  bool semicolons = false;  ///< Where they part the fields, a comma is the usual decimal point.
  bool is_layout = false;   ///< Strew wrote it.
};

/// Whether a row names the two columns of a position.
bool names_a_position(const From& from, std::span<const std::string_view> row);

/// Which asset each value of the asset column stands for.
class AssetLookup {
 public:
  static constexpr std::uint32_t kUnknown = kLeftOut - 1;

  /// Throws if `from.assets` gives a name that is not among `names`.
  AssetLookup(const From& from, std::vector<std::string> names);

  /// An index into the names, kUnknown, or kLeftOut to let the weights choose.
  [[nodiscard]] std::uint32_t find(std::string_view value, bool by_wildcard = true) const;
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::uint32_t> exact_, folded_, prefixes_;
};

class SheetReader {
 public:
  SheetReader(const Recipe& recipe, const Layer& layer, Sheet sheet, AssetLookup assets);
  SheetReader(const SheetReader&) = delete;
  SheetReader& operator=(const SheetReader&) = delete;
  ~SheetReader();

  /// Takes the next pieces of the file. The first rows of all settle how it is read.
  void read(std::size_t pieces, const RowFeed& feed);

  /// Throws for rows that cannot be used, unless `from` allows them.
  std::shared_ptr<const InstanceTable> finish(Warnings& warnings);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace strew
