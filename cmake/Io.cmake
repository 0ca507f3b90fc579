# strew::io: recipes, rasters, glTF and every other file format.

find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

strew_library(io io)
target_link_libraries(strew_io
  PUBLIC strew::scatter strew::bake
  PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json PkgConfig::xxhash TBB::tbb)

# One file for each family of formats, with the libraries that it needs.
file(GLOB formats CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/io/*.cmake)
foreach(format IN LISTS formats)
  include(${format})
endforeach()
