# For a self-contained package: every library is a static one under STREW_BUNDLE, which
# cmake/bundle filled. This stands in for FormatLibraries.cmake.

if(NOT EXISTS ${STREW_THREE_JS}/LICENSE)
  message(FATAL_ERROR "strew view would not work in this package: install npm, and try again")
endif()

# As flags, so that the precompiled headers see them too.
foreach(folder include include/Imath include/OpenEXR)
  string(APPEND CMAKE_CXX_FLAGS " -isystem \"${STREW_BUNDLE}/${folder}\"")
endforeach()

file(GLOB archives CONFIGURE_DEPENDS ${STREW_BUNDLE}/lib/*.a)
add_library(strew::format_libraries INTERFACE IMPORTED)
target_link_libraries(strew::format_libraries INTERFACE -Wl,--start-group ${archives} -Wl,--end-group)
target_compile_definitions(strew::format_libraries INTERFACE UTF8PROC_STATIC)
if(WIN32)
  target_link_libraries(strew::format_libraries INTERFACE ws2_32 ole32)
else()
  target_link_libraries(strew::format_libraries INTERFACE -pthread rt)
endif()

# The licences go into the wheel too.
function(strew_install_licences)
  install(DIRECTORY ${STREW_BUNDLE}/licences/ ${ARGN})
  install(FILES ${PROJECT_SOURCE_DIR}/cmake/package/NOTICE.txt ${ARGN})
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME strew.txt ${ARGN})
  install(FILES ${STREW_THREE_JS}/LICENSE RENAME three.js.txt ${ARGN})
  if(MINGW)
    install(FILES /usr/share/doc/mingw-w64-common/copyright RENAME mingw-w64.txt ${ARGN})
  endif()
endfunction()
strew_install_licences(DESTINATION licences COMPONENT runtime)
strew_install_licences(DESTINATION native/licences COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/package/README.txt DESTINATION . COMPONENT data)
