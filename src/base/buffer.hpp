// Working memory that is reused from one box to the next, since fresh pages cost more than the
// arithmetic done in them.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace strew {

/// Aligned bytes that only grow. A kernel may read and write a whole vector past the end.
class RawBuffer {
 public:
  /// Keeps what the buffer holds. New bytes have no particular value.
  void reserve_bytes(std::size_t size) {
    if (size > capacity_ || !bytes_) {
      grow(size);
    }
  }
  [[nodiscard]] void* bytes() const { return bytes_.get(); }

  void swap(RawBuffer& other) noexcept {
    bytes_.swap(other.bytes_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  struct Free {
    void operator()(void* bytes) const;
  };
  void grow(std::size_t size);

  std::unique_ptr<void, Free> bytes_;
  std::size_t capacity_ = 0;
};

template <class T>
class Buffer : public RawBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T* reserve(std::size_t count) {
    reserve_bytes(count * sizeof(T));
    return data();
  }
  [[nodiscard]] T* data() const { return static_cast<T*>(bytes()); }
  T& operator[](std::size_t index) const { return data()[index]; }
};

/// One thread's working memory: one value of each type that is asked for.
class Scratch {
 public:
  template <class T>
  T& get() {
    for (const auto& [tag, value] : values_) {
      if (tag == &tag_of<T>) {
        return *static_cast<T*>(value.get());
      }
    }
    return *static_cast<T*>(values_.emplace_back(&tag_of<T>, std::make_shared<T>()).second.get());
  }

 private:
  // Its address stands for the type. It is not const, since linkers may fold equal constants.
  template <class T>
  static inline char tag_of = 0;

  std::vector<std::pair<const void*, std::shared_ptr<void>>> values_;
};

// Large arrays, whose first touch costs more in page faults than filling them does.

/// Hints that this memory is about to be filled, and so is worth huge pages.
void prefer_huge_pages(void* start, std::size_t size) noexcept;

/// An empty vector with room for `count` values, all of which the caller means to add.
template <class T>
std::vector<T> with_room_for(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
  return values;
}

}  // namespace strew
