# Each folder with C++ tests becomes one program: tests/place/ is strew_place_tests.

find_package(GTest REQUIRED)
include(GoogleTest)

strew_sources(support_sources ${CMAKE_CURRENT_SOURCE_DIR}/support)
add_library(strew_test_support STATIC ${support_sources})
strew_configure(strew_test_support)
strew_optimise_lightly(strew_test_support)
target_include_directories(strew_test_support
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(strew_test_support
  PUBLIC strew::strew fmt::fmt nlohmann_json::nlohmann_json GTest::gtest_main)
# One file alone knows these paths, so that the others compile alike in every checkout.
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "STREW_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";STREW_CLI=\"$<TARGET_FILE:strew_cli>\"")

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
  strew_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/${area})
  add_executable(strew_${area}_tests ${sources})
  strew_configure(strew_${area}_tests)
  strew_optimise_lightly(strew_${area}_tests)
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

add_subdirectory(c)
add_subdirectory(compatibility)
