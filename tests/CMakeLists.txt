# Each folder with C++ tests becomes one program: tests/place/ is strew_place_tests.

find_package(GTest REQUIRED)
include(GoogleTest)

add_library(strew_test_support STATIC)
strew_add_sources(strew_test_support ${CMAKE_CURRENT_SOURCE_DIR} support)
strew_configure(strew_test_support)
target_include_directories(strew_test_support
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(strew_test_support
  PUBLIC strew::strew fmt::fmt nlohmann_json::nlohmann_json GTest::gtest_main)
# One file alone knows these paths, so that the others compile alike in every checkout.
file(GENERATE OUTPUT paths.cpp CONTENT "
extern const char kSourceFolder[] = \"${PROJECT_SOURCE_DIR}\";
extern const char kCliPath[] = \"$<TARGET_FILE:strew_cli>\";\n")
target_sources(strew_test_support PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/paths.cpp)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(strew_tripwire MODULE faults/tripwire.c)
  set_target_properties(strew_tripwire PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:strew_cli>)
  target_link_libraries(strew_tripwire PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(strew_test_support strew_tripwire)
else()
  list(REMOVE_ITEM areas faults)
endif()
foreach(area IN LISTS areas)
  add_executable(strew_${area}_tests)
  strew_add_sources(strew_${area}_tests ${CMAKE_CURRENT_SOURCE_DIR} ${area})
  strew_configure(strew_${area}_tests)
  target_link_libraries(strew_${area}_tests PRIVATE strew_test_support)
  add_dependencies(strew_${area}_tests strew_cli)
  gtest_discover_tests(strew_${area}_tests TEST_PREFIX ${area}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endforeach()

# Tests whose names start with Golden pin results, and must hold on every SIMD target.
set(simd_targets scalar sse4 avx2 avx512)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  set(simd_targets scalar neon)
endif()
foreach(target IN LISTS simd_targets)
  foreach(area IN LISTS areas)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${area}/golden_test.cpp)
      add_test(NAME ${area}.Golden.${target} COMMAND strew_${area}_tests --gtest_filter=*Golden*)
      set_tests_properties(${area}.Golden.${target} PROPERTIES ENVIRONMENT STREW_SIMD=${target}
                           SKIP_REGULAR_EXPRESSION "this CPU has no")
    endif()
  endforeach()
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/DocExamples.cmake)
strew_extract_doc_examples(strew_docs_tests ${CMAKE_CURRENT_SOURCE_DIR}/docs/examples_test.cpp)

# These read the glTF reader's own header.
target_link_libraries(strew_gltf_tests PRIVATE Eigen3::Eigen)
target_link_libraries(strew_wind_tests PRIVATE Eigen3::Eigen)

add_subdirectory(c)
add_subdirectory(compatibility)
if(STREW_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
