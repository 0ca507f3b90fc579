# Each source file here is one program: benchmarks/pattern.cpp is strew_bench_pattern.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(strew_bench_${name} ${source})
  strew_configure(strew_bench_${name})
  target_include_directories(strew_bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(strew_bench_${name} PRIVATE strew::strew fmt::fmt)
endforeach()

add_executable(measure_acceptance EXCLUDE_FROM_ALL ../scripts/measure_acceptance.cpp)
strew_configure(measure_acceptance)
target_include_directories(measure_acceptance PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(measure_acceptance PRIVATE strew::scatter fmt::fmt)
