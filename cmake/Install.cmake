# What cmake --install installs. No file names the prefix, so the whole tree can be moved.
# Its components: runtime (the CLI and the C library), development, and data.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(STREW_DATA_DIR ${CMAKE_INSTALL_DATADIR}/strew)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/strew)
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/strew)
set(staged ${PROJECT_BINARY_DIR}/package)

# Installs targets as one component of find_package(Strew).
function(strew_install_targets component)
  foreach(target IN LISTS ARGN)
    string(REGEX REPLACE "^strew_" "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${ARGN} EXPORT strew-${component}-targets
          RUNTIME COMPONENT runtime
          LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
          ARCHIVE COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT strew-${component}-targets NAMESPACE strew:: DESTINATION ${config_dir}
          COMPONENT development)
endfunction()

# The C++ libraries are static, so all that they link is under Requires, not Requires.private.
function(strew_install_pkg_config name description requires libraries)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_prefix ${folder} ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH to_headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/package/strew.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT development)
endfunction()

# Installs what the CLI prints when it is given the words after `file`.
function(strew_install_printed file)
  get_filename_component(name ${file} NAME)
  get_filename_component(folder ${file} DIRECTORY)
  add_custom_command(OUTPUT ${staged}/${name} DEPENDS strew_cli VERBATIM
                     COMMAND strew_cli ${ARGN} > ${staged}/${name})
  target_sources(strew_manuals PRIVATE ${staged}/${name})
  install(FILES ${staged}/${name} DESTINATION ${folder} COMPONENT runtime)
endfunction()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/package/strew-config.cmake.in
  ${staged}/strew-config.cmake INSTALL_DESTINATION ${config_dir} PATH_VARS STREW_DATA_DIR
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${staged}/strew-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/strew-config.cmake ${staged}/strew-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/FormatLibraries.cmake
        DESTINATION ${config_dir} COMPONENT development)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
install(FILES LICENSE DESTINATION ${doc_dir} RENAME copyright COMPONENT runtime)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${doc_dir} COMPONENT data)
install(DIRECTORY docs examples DESTINATION ${doc_dir} USE_SOURCE_PERMISSIONS COMPONENT data
        PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY bindings/c bindings/godot bindings/shaders bindings/unity
        DESTINATION ${STREW_DATA_DIR} COMPONENT data)

# The C++ libraries suit only the compiler and the libraries that they were built with, so a
# self-contained package leaves them out.
if(NOT STREW_BUNDLE)
  strew_install_targets(scatter strew_scatter)
  strew_install_pkg_config(strew-scatter "Strew's placement alone, for C++20"
                           "fmt libhwy tbb" -lstrew_scatter)
endif()
# Builds all that is installed.
add_custom_target(strew_installables ALL)
add_dependencies(strew_installables strew_scatter)

# The importers for Blender and Unreal each get a copy of the reader that they share.
file(GLOB_RECURSE importer_sources CONFIGURE_DEPENDS
     bindings/blender/*.py bindings/blender/*.toml bindings/python/*.py bindings/reader/*.py
     bindings/unreal/*.py)
set(pack ${PROJECT_SOURCE_DIR}/bindings/reader/pack.cmake)
add_custom_command(OUTPUT ${staged}/strew_blender.zip DEPENDS ${pack} ${importer_sources}
                   COMMAND ${CMAKE_COMMAND} -E rm -rf strew_unreal
                   COMMAND ${CMAKE_COMMAND} -P ${pack} WORKING_DIRECTORY ${staged} VERBATIM)
add_custom_target(strew_importers DEPENDS ${staged}/strew_blender.zip)
add_dependencies(strew_installables strew_importers)
install(FILES ${staged}/strew_blender.zip DESTINATION ${STREW_DATA_DIR}/blender COMPONENT data)
install(DIRECTORY ${staged}/strew_unreal DESTINATION ${STREW_DATA_DIR}/unreal COMPONENT data)

if(NOT STREW_BUILD_IO)
  return()
endif()

if(NOT STREW_BUNDLE)
  strew_install_targets(bake strew_bake)
  strew_install_targets(io strew_io strew_commands strew)
endif()
strew_install_targets(c strew_c)
strew_install_targets(cli strew_cli)
add_dependencies(strew_installables strew_c strew_cli)
if(NOT VCPKG_TOOLCHAIN AND NOT STREW_BUNDLE)
  list(JOIN STREW_FORMAT_MODULES " " modules)
  string(REPLACE ">=" " >= " modules "${modules}")
  strew_install_pkg_config(strew "Strew's placement, baker and file formats, for C++20"
    "strew-scatter libtiff-4 ${modules}"
    "-lstrew_commands -lstrew_io -lstrew_bake -ldraco -lmeshoptimizer -lpolyclipping -ltinygltf")
endif()
strew_install_pkg_config(strew-c "Strew's C API" "" -lstrew)

# three.js is inside the CLI and the libraries.
install(FILES ${STREW_THREE_JS}/LICENSE DESTINATION ${doc_dir} RENAME LICENSE.three.js
        COMPONENT runtime OPTIONAL)
if(NOT EXISTS ${STREW_THREE_JS}/LICENSE)
  install(CODE [[message(WARNING "strew view will not work: install npm, and configure again")]]
          COMPONENT runtime)
endif()

if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set(share ${CMAKE_INSTALL_DATADIR})
  add_custom_target(strew_manuals)
  add_dependencies(strew_installables strew_manuals)
  strew_install_printed(${CMAKE_INSTALL_MANDIR}/man1/strew.1 manual)
  strew_install_printed(${share}/bash-completion/completions/strew completions bash)
  strew_install_printed(${share}/zsh/site-functions/_strew completions zsh)
  strew_install_printed(${share}/fish/vendor_completions.d/strew.fish completions fish)
endif()
