# Each release has a folder of stored files and programs, which never changes.
# docs/compatibility.md has the rules.

foreach(release 1.0)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${release})
  set(name strew_compatibility_${release})

  # C is built with today's header, and as "stored" with the release's own.
  foreach(program client abi)
    foreach(header today stored)
      add_executable(${name}_${program}_${header} ${folder}/${program}.c)
      set_target_properties(${name}_${program}_${header} PROPERTIES C_STANDARD 99)
      target_link_libraries(${name}_${program}_${header} PRIVATE strew::c)
    endforeach()
    target_include_directories(${name}_${program}_stored BEFORE PRIVATE ${folder}/include)
  endforeach()

  add_executable(${name}_client_cpp ${folder}/client.cpp)
  target_link_libraries(${name}_client_cpp PRIVATE strew::strew)

  foreach(test Unedited Results Newer Cli C CAbi Cpp)
    add_test(NAME compatibility.${release}.${test}
             COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${release} ${test}
                     $<TARGET_FILE_DIR:strew_cli>)
  endforeach()
endforeach()
