# Keeps Strew out of the way of a project that adds it with add_subdirectory or FetchContent.

# The parent builds only what it links. This would hide install rules too.
if(NOT STREW_INSTALL AND NOT STREW_BUILD_TESTS)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

# CMake gives a parent that has no version that of its first subproject.
if(parent_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()
