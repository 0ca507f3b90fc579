# What every target of ours shares.

# Sets `out` to the C++ sources under the given folders.
function(strew_sources out)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Results must not depend on the compiler, so it may never fuse a multiply and an add.
function(strew_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden)
  if(TARGET FastFloat::fast_float)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float>)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /utf-8 /bigobj /W3
      $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  else()
    target_compile_options(${target} PRIVATE
      -ffp-contract=off -fno-fast-math -fno-math-errno
      -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
      # GCC 12 raises these in its own standard library and intrinsics.
      $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
      $<$<BOOL:${STREW_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
endfunction()

# Adds the library strew::<name> from folders of src/.
function(strew_library name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/src/")
  strew_sources(sources ${ARGN})
  add_library(strew_${name} STATIC ${sources})
  add_library(strew::${name} ALIAS strew_${name})
  strew_configure(strew_${name})
  target_include_directories(strew_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

# For code that is never the bottleneck: it compiles in half the time.
function(strew_optimise_lightly target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()
