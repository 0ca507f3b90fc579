#include <fmt/core.h>

#include <utility>

#include "edit/checks.hpp"

namespace strew {
namespace {

constexpr std::size_t kChunkSize = 512;

std::string place_in(const std::string& file, std::size_t index, const Edit& edit) {
  return edit.line > 0 && !file.empty() ? fmt::format("{}:{}", file, edit.line)
                                        : fmt::format("edit {}", index + 1);
}

}  // namespace

EditLog::EditLog(std::string file) : file_(std::move(file)) {}

const SharedEdit& EditLog::operator[](std::size_t index) const {
  return (*chunks_[index / kChunkSize])[index % kChunkSize];
}

std::string EditLog::place_of(std::size_t index) const {
  return place_in(file_, index, *(*this)[index]);
}

EditLog::Chunk& EditLog::own_last_chunk() {
  if (chunks_.back().use_count() > 1) {
    chunks_.back() = std::make_shared<Chunk>(*chunks_.back());
  }
  return *chunks_.back();
}

void EditLog::push_back(Edit edit) {
  try {
    check_edit(edit);
  } catch (const Error& error) {
    Message message = error.message();
    if (edit.line > 0) {
      message.place = place_in(file_, size_, edit) + ": " + message.place;
    }
    throw Error(error.kind(), std::move(message));
  }
  if (size_ == chunks_.size() * kChunkSize) {
    chunks_.push_back(std::make_shared<Chunk>());
  }
  own_last_chunk().push_back(std::make_shared<const Edit>(std::move(edit)));
  ++size_;
}

void EditLog::pop_back() {
  own_last_chunk().pop_back();
  if (--size_ % kChunkSize == 0) {
    chunks_.pop_back();
  }
}

}  // namespace strew
