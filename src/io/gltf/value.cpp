#include "io/gltf/value.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/gltf/document.hpp"
#include "strew/error.hpp"

namespace strew::gltf {
namespace {

// Puts the way from `from` down to `target` in front of `path`, if there is one.
bool find_path(const Json& from, const Json* target, std::string& path) {
  if (&from == target) {
    return true;
  }
  if (!from.is_structured()) {
    return false;
  }
  std::size_t index = 0;
  for (auto item = from.begin(); item != from.end(); ++item, ++index) {
    if (find_path(*item, target, path)) {
      path.insert(0, from.is_array() ? fmt::format("[{}]", index) : "." + item.key());
      return true;
    }
  }
  return false;
}

}  // namespace

const Json& Value::json() const {
  if (json_ == nullptr) {
    fail("it is missing");
  }
  return *json_;
}

Value Value::operator[](std::string_view key) const {
  if (json_ != nullptr && !json_->is_object()) {
    fail("it must be an object");
  }
  return find(key);
}

Value Value::find(std::string_view key) const {
  if (json_ == nullptr) {
    return *this;
  }
  Value member(*document_, *json_);
  if (const auto found = json_->find(key); found != json_->end() && !found->is_null()) {
    member.json_ = &*found;
  } else {
    member.json_ = nullptr;
    member.parent_ = json_;
    member.key_ = key;
  }
  return member;
}

bool Value::is_object() const { return json_ != nullptr && json_->is_object(); }

std::vector<std::string> Value::keys() const {
  std::vector<std::string> names;
  if (json_ != nullptr) {
    if (!json_->is_object()) {
      fail("it must be an object");
    }
    for (auto member = json_->begin(); member != json_->end(); ++member) {
      names.push_back(member.key());
    }
  }
  return names;
}

std::size_t Value::size() const {
  if (json_ != nullptr && !json_->is_array()) {
    fail("it must be an array");
  }
  return json_ == nullptr ? 0 : json_->size();
}

Value Value::at(std::size_t index) const {
  if (index >= size()) {
    fail(fmt::format("it has no item {}", index));
  }
  return {*document_, (*json_)[index]};
}

std::vector<Value> Value::items() const {
  std::vector<Value> all;
  all.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) {
    all.push_back(at(i));
  }
  return all;
}

double Value::number(double fallback) const {
  if (json_ != nullptr && !json_->is_number()) {
    fail("it must be a number");
  }
  return json_ == nullptr ? fallback : json_->get<double>();
}

void Value::get(std::span<double> numbers) const {
  if (json_ != nullptr && size() != numbers.size()) {
    fail(fmt::format("it must hold {} numbers", numbers.size()));
  }
  for (std::size_t i = 0; i < size(); ++i) {
    numbers[i] = at(i).number(0);
  }
}

std::uint64_t Value::whole() const {
  const double value = json().is_number() ? json_->get<double>() : -1;
  if (value < 0 || value > 0x1p53 || value != std::floor(value)) {
    fail("it must be a whole number, 0 or more");
  }
  return static_cast<std::uint64_t>(value);
}

std::uint64_t Value::whole(std::uint64_t fallback) const {
  return json_ == nullptr ? fallback : whole();
}

bool Value::flag() const {
  if (json_ != nullptr && !json_->is_boolean()) {
    fail("it must be true or false");
  }
  return json_ != nullptr && json_->get<bool>();
}

bool Value::is_null() const { return json_ == nullptr || json_->is_null(); }

bool Value::is_text() const { return json_ != nullptr && json_->is_string(); }

std::string Value::text(std::string_view fallback) const {
  if (json_ != nullptr && !json_->is_string()) {
    fail("it must be a string");
  }
  return json_ == nullptr ? std::string(fallback) : json_->get<std::string>();
}

std::size_t Value::index_into(std::string_view array) const {
  const std::size_t count = document_->root()[array].size();
  if (whole() >= count) {
    fail(fmt::format("it refers to {}[{}], and the file has {}", array, whole(), count));
  }
  return whole();
}

Value Value::follow(std::string_view array) const {
  return document_->root()[array].at(index_into(array));
}

std::string Value::place() const {
  std::string path = json_ == nullptr ? "." + key_ : "";
  find_path(document_->json(), json_ == nullptr ? parent_ : json_, path);
  return path.empty() ? document_->name() : document_->name() + ": " + path.substr(1);
}

void Value::fail(const std::string& problem, const std::string& fix) const {
  throw Error(ErrorKind::input, place(), problem, fix);
}

Json json_of(std::string_view text) { return Json::parse(text); }

std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace strew::gltf
