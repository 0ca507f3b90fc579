find_package(CLI11 REQUIRED)

strew_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(strew_cli ${sources})
set_target_properties(strew_cli PROPERTIES OUTPUT_NAME strew)
strew_configure(strew_cli)
strew_optimise_lightly(strew_cli)
# Of src/ it may use only the JSON writer, core/from_chars.hpp and core/platform.hpp.
target_include_directories(strew_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(strew_cli PRIVATE strew::strew CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
