# strew::bake: wind, pivots, rigs, direction brushes and card lighting, all in memory.

strew_library(bake bake HOT bake/plant bake/trails bake/impostor bake/ground)
target_link_libraries(strew_bake
  PUBLIC strew::scatter
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> fmt::fmt hwy::hwy)
