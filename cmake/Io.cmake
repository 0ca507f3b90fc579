# strew::io: recipes, rasters, glTF and every other file format.

find_package(nlohmann_json REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/FormatLibraries.cmake)
strew_find_format_libraries("${VCPKG_TOOLCHAIN}" missing)
if(missing)
  message(FATAL_ERROR "Strew's file formats need ${missing}. Install what docs/install.md lists, "
                      "or pass -DSTREW_BUILD_IO=OFF for strew::scatter alone.")
endif()

strew_library(io io world HOT io/raster io/raster/formats io/layout io/lods io/impostor io/instances)
# Users of an installed Strew need none of the libraries that are only headers.
target_link_libraries(strew_io
  PUBLIC strew::scatter strew::bake
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          fmt::fmt TBB::tbb strew::format_libraries ${CMAKE_DL_LIBS})
if(MINGW)
  target_link_options(strew_io INTERFACE LINKER:--wrap=_wopendir)  # See io/file/platform.cpp.
endif()

# PROJ and libgeotiff. Where they are shared, they are loaded when a map is first read, so that
# start-up does not pay for them. Static ones are linked.
find_path(STREW_PROJ_INCLUDE proj.h REQUIRED)
find_path(STREW_GEOTIFF_INCLUDE geotiff.h PATH_SUFFIXES geotiff libgeotiff REQUIRED)
find_library(STREW_GEOTIFF NAMES geotiff geotiff_i REQUIRED)
target_include_directories(strew_io SYSTEM PRIVATE ${STREW_PROJ_INCLUDE} ${STREW_GEOTIFF_INCLUDE})
file(REAL_PATH ${STREW_GEOTIFF} geotiff)
if(geotiff MATCHES "(libgeotiff\\.so\\.[0-9]+)")
  target_compile_definitions(strew_io PRIVATE STREW_GEOTIFF_LIBRARY="${CMAKE_MATCH_1}")
elseif(NOT STREW_BUNDLE)
  find_package(PROJ CONFIG REQUIRED)
  target_link_libraries(strew_io PRIVATE ${STREW_GEOTIFF} PROJ::proj TIFF::TIFF)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Viewer.cmake)

# Debian compiles stb and tinygltf. Elsewhere they are headers alone.
if(VCPKG_TOOLCHAIN OR STREW_BUNDLE)
  find_path(STREW_STB_HEADER stb_image.h REQUIRED)
  find_path(STREW_TINYGLTF_HEADER tiny_gltf.h REQUIRED)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/units/headers_alone.cpp CONTENT [[
#define STB_IMAGE_IMPLEMENTATION
#define TINYGLTF_IMPLEMENTATION
#define TINYGLTF_NO_INCLUDE_JSON
#include <nlohmann/json.hpp>
#include <stb_image.h>
#include <tiny_gltf.h>
]])
  target_sources(strew_io PRIVATE ${PROJECT_BINARY_DIR}/units/headers_alone.cpp)
  target_include_directories(strew_io SYSTEM PRIVATE ${STREW_STB_HEADER} ${STREW_TINYGLTF_HEADER})
  target_compile_definitions(strew_io PRIVATE TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE)
endif()
