# strew::scatter: computation alone, which is what a game links.

find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
# Only a standard library that cannot read floats, such as Apple's, needs this.
find_package(FastFloat QUIET)

strew_library(scatter core recipe builtin ground pattern shape place surface field arrange cluster edit scene editor runtime audit)
target_link_libraries(strew_scatter PRIVATE fmt::fmt hwy::hwy TBB::tbb)
# On one file, so that a new version recompiles no other.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/core/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS STREW_VERSION="${PROJECT_VERSION}")
