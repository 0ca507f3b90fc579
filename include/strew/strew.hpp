// The whole C++ API, for programs that link strew::strew.
#pragma once

#include "strew/audit.hpp"
#include "strew/bake.hpp"
#include "strew/commands.hpp"
#include "strew/editor.hpp"
#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/io.hpp"
#include "strew/layer.hpp"
#include "strew/layout.hpp"
#include "strew/model.hpp"
#include "strew/recipe.hpp"
#include "strew/runtime.hpp"
#include "strew/scatter.hpp"
#include "strew/terrain.hpp"
