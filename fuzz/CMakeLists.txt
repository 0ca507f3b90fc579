# libFuzzer targets, built by run.py with Clang. Each compiles only the sources of its own parser
# under the sanitizers, and takes whatever else it calls from the ordinary build.

cmake_minimum_required(VERSION 3.22)
project(StrewFuzz LANGUAGES CXX)

set(root ${PROJECT_SOURCE_DIR}/..)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
  draco eigen3 fmt libdeflate libhwy libtiff-4 libxxhash OpenEXR stb tbb)
include(${root}/cmake/Targets.cmake)

# Adds the program fuzz_NAME from NAME.cpp and the given patterns under src/.
function(strew_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${root}/src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(fuzz_${name} ${name}.cpp ${sources})
  strew_configure(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE ${root}/include ${root}/src)
  target_compile_options(fuzz_${name} PRIVATE ${sanitizers} -gline-tables-only)
  target_compile_definitions(fuzz_${name} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE
    ${root}/build/libstrew_io.a ${root}/build/libstrew_bake.a ${root}/build/libstrew_scatter.a
    PkgConfig::libraries meshoptimizer)
endfunction()

strew_fuzzer(raster io/raster/stored.cpp io/raster/open.cpp io/raster/sidecars.cpp
                    io/raster/formats/*.cpp)
strew_fuzzer(recipe io/text/text.cpp io/text/json_parser.cpp io/text/json_value.cpp
                    io/recipe/parse.cpp)
strew_fuzzer(layout io/text/table.cpp io/layout/*_reader.cpp io/layout/info_json.cpp)
strew_fuzzer(gltf io/gltf/accessor.cpp io/gltf/check.cpp io/gltf/compression.cpp
                  io/gltf/container.cpp io/gltf/load_model.cpp io/gltf/model_builder.cpp
                  io/gltf/read_*.cpp io/gltf/scene.cpp io/gltf/uri.cpp)
