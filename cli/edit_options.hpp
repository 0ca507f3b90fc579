// What the commands that paint and edit share: brushes, ids, and making one change to a log.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "command.hpp"
#include "strew/editor.hpp"
#include "strew/io/edits.hpp"

namespace strew::cli {

/// `options`, then --path, --radius, --falloff, --pressure and the stamp's. Each command declares
/// its own --at.
std::vector<Option> with_brush_options(std::vector<Option> options);

/// The brush at one value of the option `name`, such as --at.
PaintBrush brush_at(const Arguments& arguments, const std::string& name, const std::string& value);
PaintBrush brush_along_path(const Arguments& arguments);

/// RECIPE, the command's `own` options, --dry-run and the others that make_edit reads.
std::vector<Option> with_edit_options(std::vector<Option> own);

/// The same with --layer, --asset and a brush.
std::vector<Option> with_stroke_options(const std::vector<Option>& own);

/// Holds the log, loads the recipe, lets `change` make one edit, appends it and prints what it did.
int make_edit(const Arguments& arguments, const std::function<Changes(Editor&)>& change);

/// make_edit for a stroke, whose layers, assets and brush are still to be read.
int make_stroke(const Arguments& arguments, Stroke stroke);

int undo_edit(const Arguments& arguments);

/// A file that was named from the current folder, as the log names it: from the recipe's.
std::string path_for_log(const Arguments& arguments, const std::filesystem::path& file);

/// parse_ids of a file, or of standard input for "-".
std::vector<ListedId> read_ids(const std::string& file);

}  // namespace strew::cli
