#include "strew/scatter.hpp"

namespace strew {

const char* version() { return STREW_VERSION; }

}  // namespace strew
