add_executable(measure_acceptance EXCLUDE_FROM_ALL measure_acceptance.cpp)
strew_configure(measure_acceptance)
target_include_directories(measure_acceptance PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(measure_acceptance PRIVATE strew::scatter fmt::fmt)
