// How `explain` and `check` print an instance.
#pragma once

#include <optional>
#include <string>

#include "coordinates.hpp"
#include "io/text/json_writer.hpp"
#include "strew/audit.hpp"

namespace strew::cli {

/// Such as "trees/pine 1234 at 10.25,3.50,7.00".
std::string subject_text(const Subject& subject);

/// Adds the member `key`, if there is a subject.
void write_subject(JsonWriter& json, const char* key, const std::optional<Subject>& subject);

/// Puts its position into the space that is printed.
void convert_subject(std::optional<Subject>& subject, const Coordinates& coordinates);

}  // namespace strew::cli
