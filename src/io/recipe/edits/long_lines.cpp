#include "io/recipe/edits/long_lines.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/from_chars.hpp"
#include "base/parallel.hpp"
#include "edit/layer_edits.hpp"
#include "edit/log.hpp"
#include "edit/log_keys.hpp"
#include "io/recipe/edits/format.hpp"

namespace strew {
namespace {

// Reads keys in their own order, with no blanks. Anything else makes it fail.
class RecordReader {
 public:
  std::uint64_t fingerprint;

  RecordReader(std::string_view text, std::uint64_t layer) : fingerprint(layer), rest_(text) {}

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  void skip(std::size_t bytes) { rest_.remove_prefix(bytes); }

  bool takes(char letter) {
    const bool found = rest_.starts_with(letter);
    skip(found ? 1 : 0);
    return found;
  }

  void expect(char letter) { failed_ = !takes(letter) || failed_; }

  bool takes_key(std::string_view key, char before = ',') {
    const std::size_t size = key.size() + 4;
    const bool found = rest_.size() > size && rest_[0] == before && rest_[1] == '"' &&
                       rest_[size - 2] == '"' && rest_[size - 1] == ':' &&
                       rest_.substr(2, key.size()) == key;
    skip(found ? size : 0);
    return found;
  }

  template <class T>
  void operator()(std::string_view key, T& member) {
    if (takes_key(key)) {
      read(member);
    }
  }

  template <class T>
  void operator()(std::string_view key, T& member, const T& usual) {
    member = usual;
    (*this)(key, member);
  }

  void need(std::string_view key, auto& member) {
    failed_ = !takes_key(key, key == "id" ? '{' : ',') || failed_;
    read(member);
  }

 private:
  template <class Number>
  void read_number(Number& value) {
    const auto [end, failure] = number_from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    failed_ = failed_ || failure != std::errc();
    skip(failed_ ? 0 : static_cast<std::size_t>(end - rest_.data()));
  }

  template <class T>
  void read(T& value) {
    if constexpr (kIsOptional<T>) {
      read(value.emplace());
    } else if constexpr (kIsList<T>) {
      expect('[');
      do {
        read(value.emplace_back());
      } while (!failed_ && takes(','));
      expect(']');
    } else if constexpr (Tuple<T>) {
      char before = '[';
      for (auto* number : components_of(value).numbers) {
        expect(std::exchange(before, ','));
        read(*number);
      }
      expect(']');
    } else if constexpr (std::is_floating_point_v<T>) {
      const std::size_t before = rest_.size();
      double number = 0;
      read_number(number);
      failed_ = failed_ || !(std::abs(number) < 3e38);
      // JSON's -0 is a whole number, which has no sign.
      value = static_cast<T>(failed_ || (number == 0 && before == rest_.size() + 2) ? 0 : number);
    } else if constexpr (Is<T, std::uint32_t>) {
      read_number(value);
    } else {
      expect('"');
      if constexpr (Is<T, std::string>) {
        value = rest_.substr(0, rest_.find('"'));
        failed_ = failed_ || std::ranges::any_of(value, [](unsigned char letter) {
                    return letter < ' ' || letter == '\\';
                  });
        skip(value.size());
      } else {
        read_number(value);
      }
      expect('"');
    }
  }

  std::string_view rest_;
  bool failed_ = false;
};

// The digits before the point of a number with no exponent, and then `ending`.
std::optional<double> rough_number(std::string_view& text, char ending) {
  const bool negative = text.starts_with('-');
  std::size_t at = negative ? 1 : 0;
  double whole = 0;
  const auto is_digit = [&] { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  for (; is_digit(); ++at) {
    whole = 10 * whole + (text[at] - '0');
  }
  if (at < text.size() && text[at] == '.') {
    for (++at; is_digit();) {
      ++at;
    }
  }
  if (at == text.size() || text[at] != ending) {
    return std::nullopt;
  }
  text.remove_prefix(at + 1);
  return negative ? -whole : whole;
}

// Passes over records that a filter leaves out, and reads no more of them than tells that.
class Skimmer {
 public:
  explicit Skimmer(RecordFilter& filter) : filter_(filter) {}

  bool skips(RecordReader& reader) {
    RecordReader head = reader;
    std::uint64_t id = 0;
    std::uint32_t asset = 0;
    head.need("id", id);
    head("asset", asset);
    if (head.failed() || is_added_id(id) || !head.takes_key("at") || !head.takes('[') ||
        assets_.insert(asset).second) {
      return false;
    }
    std::string_view text = head.rest();
    const std::optional<double> x = rough_number(text, ',');
    const std::optional<double> z = rough_number(text, ']');
    const Region& area = filter_.area;
    if (!x || !z ||
        (*x + 1 >= area.x0 && *x - 1 <= area.x1 && *z + 1 >= area.z0 && *z - 1 <= area.z1)) {
      return false;
    }
    const std::size_t end = text.find('}');
    const std::optional<double> scale = largest_scale(text.substr(0, end));
    if (end == std::string_view::npos || !scale) {
      return false;
    }
    filter_.left_out = true;
    filter_.largest_scale = std::max(filter_.largest_scale, *scale);
    reader.skip(reader.rest().size() - text.size() + end + 1);
    return true;
  }

 private:
  // Or a little more.
  static std::optional<double> largest_scale(std::string_view record) {
    constexpr std::string_view kKey = R"(cale":[)";
    const std::size_t start = record.find(kKey);
    if (start == std::string_view::npos) {
      return 1;
    }
    record.remove_prefix(start + kKey.size());
    double largest = 0;
    for (const char ending : {',', ',', ']'}) {
      const std::optional<double> factor = rough_number(record, ending);
      if (!factor) {
        return std::nullopt;
      }
      largest = std::max(largest, *factor + 1);
    }
    return largest;
  }

  RecordFilter& filter_;
  std::set<std::uint32_t> assets_;
};

bool read_records(std::string_view text, RecordFilter* filter, Records& records) {
  constexpr std::size_t kRecordsBetweenChecks = 4096;
  std::optional<Skimmer> skimmer;
  if (filter != nullptr) {
    skimmer.emplace(*filter);
  } else {
    records.instances.reserve(static_cast<std::size_t>(std::ranges::count(text, '{')));
  }
  RecordReader reader(text, records.layer.fingerprint);
  for (std::size_t count = 0; !reader.failed() && !reader.rest().empty(); ++count) {
    if (count % kRecordsBetweenChecks == 0) {
      check_cancelled();
    }
    if (count > 0) {
      reader.expect(',');
    }
    if (!skimmer || !skimmer->skips(reader)) {
      log_keys(reader, records.instances.emplace_back());
      reader.expect('}');
    }
  }
  return !reader.failed();
}

// Takes what is in each list of instances out of the line, and returns the rest.
std::string without_instances(std::string_view line, std::vector<std::string_view>& lists) {
  constexpr std::string_view kStart = R"("instances":[)";
  std::string rest;
  for (std::size_t start = 0; (start = line.find(kStart)) != std::string_view::npos;) {
    rest += line.substr(0, start + kStart.size());
    line.remove_prefix(start + kStart.size());
    lists.push_back(line.substr(0, line.starts_with(']') ? 0 : line.find("}]") + 1));
    line.remove_prefix(lists.back().size());
  }
  return rest.append(line);
}

}  // namespace

std::optional<Edit> read_long_lock(std::string_view line, const JsonSource& source,
                                   RecordFilter* filter) {
  if (line.substr(0, 64).find(R"("op":"lock")") == line.npos) {
    return std::nullopt;
  }
  std::vector<std::string_view> lists;
  const std::string rest = without_instances(line, lists);
  Edit edit;
  try {
    edit =
        read_edit(parse_json(rest, source), [](Mask& /*stamp*/, const std::string& /*place*/) {});
  } catch (const Error&) {
    return std::nullopt;  // Its place in the whole line is found by reading that.
  }
  const std::span<Records> layers = records_in(edit);
  // A comment could hide a list.
  if (layers.size() != lists.size() || rest.find("/*") != rest.npos ||
      rest.find("//") != rest.npos) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (!layers[i].instances.empty() || !read_records(lists[i], filter, layers[i])) {
      return std::nullopt;
    }
  }
  return edit;
}

}  // namespace strew
