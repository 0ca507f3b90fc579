// Further stand-ins. As in models.cpp, recipe version 1 pins their heights and bases.
#pragma once

#include "strew/model.hpp"

namespace strew::sculpt {

Model palm();
Model banana();
Model flower();
Model log();    ///< Lies along Z.
Model fence();  ///< One post and 2.5 m of rails, along Z.

}  // namespace strew::sculpt
