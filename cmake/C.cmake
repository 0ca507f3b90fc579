# strew::c: the C API, as a shared library that exports nothing else.

add_library(strew_c SHARED)
strew_add_sources(strew_c ${PROJECT_SOURCE_DIR}/src c)
add_library(strew::c ALIAS strew_c)
strew_configure(strew_c)
# Its users need no C++.
set_target_properties(strew_c PROPERTIES
  OUTPUT_NAME strew PDB_NAME strew_c SOVERSION 1
  DEFINE_SYMBOL STREW_BUILDING_C INTERFACE_COMPILE_FEATURES "")
target_include_directories(strew_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(strew_c PRIVATE strew::strew fmt::fmt nlohmann_json::nlohmann_json)

if(WIN32)
  set_target_properties(strew_c PROPERTIES PREFIX "")
endif()

# Hidden visibility alone would let the standard library's templates out. A DLL exports only what
# the header marks.
if(APPLE)
  target_link_options(strew_c PRIVATE "LINKER:-exported_symbol,_strew_*")
elseif(NOT WIN32)
  set(exports ${PROJECT_SOURCE_DIR}/src/c/exports.map)
  # Its threads outlive a call, so it must stay in memory after a host unloads it.
  target_link_options(strew_c PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
  set_property(TARGET strew_c APPEND PROPERTY LINK_DEPENDS ${exports})
endif()

# What setup.py puts into the Python package, with `cmake --install --component wheel`.
if(PROJECT_IS_TOP_LEVEL)
  set(in_wheel DESTINATION native COMPONENT wheel EXCLUDE_FROM_ALL)
  install(TARGETS strew_c strew_cli
          RUNTIME ${in_wheel} ARCHIVE DESTINATION lib COMPONENT unused EXCLUDE_FROM_ALL
          LIBRARY ${in_wheel} NAMELINK_SKIP)
endif()
