#include "strew/error.hpp"

#include <utility>

namespace strew {

std::string Message::text() const {
  std::string line = place.empty() ? problem : place + ": " + problem;
  return fix.empty() ? line : line + "; " + fix;
}

Error::Error(ErrorKind kind, std::string place, std::string problem, std::string fix)
    : Error(kind, Message{std::move(place), std::move(problem), std::move(fix)}) {}

Error::Error(ErrorKind kind, Message message)
    : std::runtime_error(message.text()), kind_(kind), message_(std::move(message)) {}

}  // namespace strew
