#include "strew/io.hpp"  // This path is the one in the manual of 1.0.
