# The golden tests without the file formats: the least that scripts/prove.py must build to show
# that another compiler or processor gives the same results.

cmake_minimum_required(VERSION 3.22)
project(StrewGolden LANGUAGES C CXX)

get_filename_component(tests ${PROJECT_SOURCE_DIR} DIRECTORY)
if(PROJECT_IS_TOP_LEVEL)
  set(STREW_BUILD_IO OFF CACHE BOOL "")
  set(STREW_GOLDEN ON)
  add_subdirectory(${tests}/.. strew)
endif()
find_package(fmt REQUIRED)

# From source, since the installed one is built for this processor.
set(googletest /usr/src/googletest/googletest CACHE PATH "GoogleTest's sources")
add_library(googletest STATIC ${googletest}/src/gtest-all.cc)
target_include_directories(googletest SYSTEM PUBLIC ${googletest}/include PRIVATE ${googletest})
target_compile_options(googletest PRIVATE -O0)

file(GLOB goldens CONFIGURE_DEPENDS ${tests}/*/golden_test.cpp)
add_executable(golden main.cpp ${goldens}
  ${tests}/base/parallel_test.cpp ${tests}/field/host_arithmetic_test.cpp
  ${tests}/arrange/fixtures.cpp ${tests}/edit/editing.cpp ${tests}/field/fixtures.cpp
  ${tests}/grow/fixtures.cpp ${tests}/surface/meshes.cpp ${tests}/support/host_arithmetic.cpp
  ${tests}/support/world_checks.cpp ${tests}/support/worlds.cpp)
strew_configure(golden)
target_compile_options(golden PRIVATE -O0)
target_include_directories(golden PRIVATE ${tests} ${tests}/../src)
target_link_libraries(golden PRIVATE strew::bake fmt::fmt googletest)
target_precompile_headers(golden PRIVATE <algorithm> <cmath> <functional> <map> <random> <variant>
                                        <fmt/format.h> <gtest/gtest.h>)

# For the build of a self-contained package, which adds this folder.
foreach(target scalar sse4 avx2 avx512)
  add_test(NAME Golden.${target} COMMAND golden --gtest_brief=1)
  set_tests_properties(Golden.${target} PROPERTIES ENVIRONMENT STREW_SIMD=${target}
                       SKIP_REGULAR_EXPRESSION "this CPU has no")
endforeach()
