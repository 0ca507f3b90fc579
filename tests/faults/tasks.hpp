// Everything that the CLI can be asked to do, on one small project.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "faults/child.hpp"
#include "support/paths.hpp"

namespace strew::test {

/// What a task leaves in out/, which says what may be found there after a fault.
enum class Output {
  nothing,
  files,     ///< All earlier or all new, though a kill can fall between two of them.
  separate,  ///< Files that do not depend on each other.
  layout,    ///< As `files`, but out/a.* never reads as anything but the earlier or the new.
  world,     ///< As `files`, but after a kill it may say that it is unfinished.
  page       ///< As `files`, but a kill can leave some missing.
};

struct Task {
  std::string command;  ///< As `strew --help` names it.
  std::string variant;
  Output output = Output::files;
  std::string rest;                 ///< Its arguments, between spaces.
  std::vector<std::string> before;  ///< Whole command lines that make the earlier output.
};

std::string name_of(const Task& task);
inline std::ostream& operator<<(std::ostream& out, const Task& task) {
  return out << name_of(task);
}

/// The layout formats are those that the CLI lists, so a new one is covered at once.
const std::vector<Task>& tasks();

Words words_of(const std::string& line);

/// The files that the tasks read.
void write_project(const TempFolder& folder);

}  // namespace strew::test
