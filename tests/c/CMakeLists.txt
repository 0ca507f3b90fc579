# The C API from C99. Each test of the program is named by its argument.

add_executable(strew_c_tests api_test.c arguments_test.c commands_test.c hosts_test.c main.c)
add_executable(strew_c_example ${PROJECT_SOURCE_DIR}/bindings/c/scatter.c)
foreach(target strew_c_tests strew_c_example)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_link_libraries(${target} PRIVATE strew::c)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                           $<$<BOOL:${STREW_WARNINGS_AS_ERRORS}>:-Werror>)
    target_link_libraries(${target} PRIVATE m)
  endif()
endforeach()
add_dependencies(strew_c_tests strew_cli)

set(recipe ${CMAKE_CURRENT_SOURCE_DIR}/far.json)
add_test(NAME c.WriteCsv COMMAND strew_cli scatter ${recipe} -o far.csv)
set_tests_properties(c.WriteCsv PROPERTIES FIXTURES_SETUP c_csv)
foreach(test EqualsTheCsv RastersFromMemory ProgressAndCancel EditsAndUndo HostsStream
             CommandsRun RunTimeCalls NullsAreErrors SizesAreChecked BadValuesAreErrors)
  add_test(NAME c.${test} COMMAND strew_c_tests ${test} ${recipe})
endforeach()
set_tests_properties(c.EqualsTheCsv PROPERTIES FIXTURES_REQUIRED c_csv)
set_tests_properties(c.HostsStream
  PROPERTIES ENVIRONMENT STREW_CACHE=${CMAKE_CURRENT_BINARY_DIR}/bakes)
