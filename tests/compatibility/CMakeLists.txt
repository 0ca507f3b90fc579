# The two promises of docs/formats.md. Each release has a folder of the files that it stored,
# and of programs that follow its manual. A later release holds only what it added.

foreach(release 1.0 1.1)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${release})
  set(name strew_compatibility_${release})

  # C is built with today's header, and as "stored" with the release's own, which tests the ABI.
  foreach(header today stored)
    add_executable(${name}_client_${header} ${folder}/client.c)
    set_target_properties(${name}_client_${header} PROPERTIES C_STANDARD 99)
    target_link_libraries(${name}_client_${header} PRIVATE strew::c)
  endforeach()
  target_include_directories(${name}_client_stored BEFORE PRIVATE ${folder}/include)

  add_executable(${name}_client_cpp ${folder}/client.cpp)
  target_link_libraries(${name}_client_cpp PRIVATE strew::strew)

  foreach(test Results Newer Cli C CAbi Cpp)
    add_test(NAME compatibility.${release}.${test}
             COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${release} ${test}
                     $<TARGET_FILE_DIR:strew_cli>)
  endforeach()
endforeach()
