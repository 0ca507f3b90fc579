# strew::bake: wind, pivots, rigs, direction brushes and card lighting, all in memory.

find_package(Eigen3 REQUIRED)

file(GLOB_RECURSE bake_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/bake/*.cpp)
if(bake_sources)
  strew_library(bake bake)
  target_link_libraries(strew_bake PUBLIC strew::scatter PRIVATE Eigen3::Eigen fmt::fmt hwy::hwy TBB::tbb)
else()
  add_library(strew_bake INTERFACE)
  add_library(strew::bake ALIAS strew_bake)
endif()
