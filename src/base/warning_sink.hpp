// A sink whose format cannot hold all that it is given.
#pragma once

#include "strew/error.hpp"
#include "strew/layout.hpp"

namespace strew {

class WarningSink : public Sink {
 public:
  /// What it leaves out. Known once it has begun.
  [[nodiscard]] virtual Warnings warnings() const = 0;
};

/// Those of any other sink are none.
inline void add_warnings_of(const Sink& sink, Warnings& warnings) {
  if (const auto* own = dynamic_cast<const WarningSink*>(&sink)) {
    const Warnings more = own->warnings();
    warnings.insert(warnings.end(), more.begin(), more.end());
  }
}

}  // namespace strew
