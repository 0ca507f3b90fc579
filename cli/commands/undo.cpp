// strew undo: takes the last line off the log.

#include "edit_options.hpp"

namespace strew::cli::undo_command {
namespace {

const Registration registration({"undo", "Take back the last stroke, hand edit or lock",
                                 with_edit_options({}), undo_edit});

}  // namespace
}  // namespace strew::cli::undo_command
