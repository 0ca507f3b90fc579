# strew::scatter: computation alone, which is what a game links.

find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
# Only a standard library that cannot read floats, such as Apple's, needs this.
find_package(FastFloat QUIET)

strew_library(scatter recipe builtin collide scene editor audit
              HOT base math ground pattern shape place place/rules surface field grow cluster given edit
                  runtime)
target_link_libraries(strew_scatter PRIVATE
  $<BUILD_INTERFACE:Eigen3::Eigen> fmt::fmt hwy::hwy TBB::tbb)
# In a file of its own, so that a new version recompiles no other.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/version.cpp CONTENT
     "namespace strew { const char* version() { return \"${PROJECT_VERSION}\"; } }\n")
target_sources(strew_scatter PRIVATE ${PROJECT_BINARY_DIR}/version.cpp)
