#include "audit_text.hpp"

#include <fmt/core.h>

#include "console.hpp"

namespace strew::cli {

void convert_subject(std::optional<Subject>& subject, const Coordinates& coordinates) {
  if (subject) {
    subject->position = coordinates.shown(subject->position);
  }
}

std::string subject_text(const Subject& subject) {
  const auto& [x, y, z] = subject.position;
  return printable(fmt::format("{}{}{} {} at {:.2f},{:.2f},{:.2f}", subject.layer,
                               subject.asset.empty() ? "" : "/", subject.asset, subject.id, x, y,
                               z));
}

void write_subject(JsonWriter& json, const char* key, const std::optional<Subject>& subject) {
  if (!subject) {
    return;
  }
  json.key(key).begin_object().member("layer", subject->layer);
  if (!subject->asset.empty()) {
    json.member("asset", subject->asset);
  }
  const auto& [x, y, z] = subject->position;
  json.member("id", std::to_string(subject->id)).key("position").numbers({x, y, z}).end_object();
}

}  // namespace strew::cli
