#pragma once

#ifdef __MINGW32__
#include <cxxabi.h>
#endif

namespace strew {

/// This thread's own T, which lasts as long as the thread. Use it for a type with a destructor:
/// MinGW frees a thread_local object's memory before it destroys the object.
template <class T>
T& per_thread() {
#ifdef __MINGW32__
  thread_local T* const object = [] {
    T* made = new T;
    abi::__cxa_thread_atexit([](void* ended) { delete static_cast<T*>(ended); }, made, nullptr);
    return made;
  }();
  return *object;
#else
  thread_local T object;
  return object;
#endif
}

}  // namespace strew
