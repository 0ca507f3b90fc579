// A layout's layers, assets and attributes as JSON, for the formats that store them.
#pragma once

#include "io/text/json.hpp"
#include "strew/layout.hpp"

namespace strew {

/// One object with all of `info` but the models.
Json layout_info_json(const LayoutInfo& info);

/// Ignores keys that it does not know, so that later versions can add some.
LayoutInfo read_layout_info(const JsonValue& json);

}  // namespace strew
