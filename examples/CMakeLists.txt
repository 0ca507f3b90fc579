# Each source file here is one program: examples/library/from_memory.cpp is from_memory.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  strew_configure(${name})
  target_link_libraries(${name} PRIVATE strew::strew)
endforeach()

add_test(NAME examples.from_memory COMMAND from_memory)
set_tests_properties(examples.from_memory PROPERTIES PASS_REGULAR_EXPRESSION "\n1000 in all")
