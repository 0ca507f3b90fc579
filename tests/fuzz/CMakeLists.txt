# libFuzzer targets, which run.py runs. They need Clang, and the asan preset's flags.

find_package(ZLIB REQUIRED)

add_custom_target(fuzzers DEPENDS strew_cli)
foreach(name gltf layout raster recipe text)
  add_executable(fuzz_${name} ${name}.cpp)
  strew_configure(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE strew::strew fmt::fmt ZLIB::ZLIB)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
target_sources(fuzz_text PRIVATE ${PROJECT_SOURCE_DIR}/tests/damage/readers.cpp)
