// What an edit did, as layouts, so that it is read like any other instances.
#pragma once

#include "c/handles.hpp"
#include "strew/editor.hpp"

namespace strew::c {

/// Free it with strew_changes_free.
const strew_changes* make_changes(const Changes& changes, const strew_scene& before,
                                  const strew_scene& after);

}  // namespace strew::c
