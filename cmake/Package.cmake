# What cpack makes of an installation: an archive, and on Debian's kin a .deb. Both use this
# system's shared libraries; scripts/package.py makes the packages that need none.

set(CPACK_PACKAGE_NAME strew)
set(CPACK_PACKAGE_VENDOR "The Strew authors")
set(CPACK_PACKAGE_CONTACT "The Strew authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION "\
Strew places instances on terrain from a text recipe, with no engine and no
window, and bakes the data that makes them move. This package holds the command
line, the C and C++ libraries, shaders, and importers for engines.")
string(TOLOWER "strew-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}-system"
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package/BeforePacking.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(\\.git/|build|node_modules)")
set(CPACK_VERBATIM_VARIABLES ON)

if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(EXISTS /etc/debian_version)
  set(CPACK_GENERATOR TGZ DEB)
else()
  set(CPACK_GENERATOR TGZ)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgeotiff5)  # It is loaded on first use, and brings PROJ.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# What a C++ program links beside our static libraries.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libutf8proc-dev, libpng-dev, libdraco-dev, libtinygltf-dev, libfmt-dev, \
libhwy-dev, libmeshoptimizer-dev, libopenexr-dev, libstb-dev, libtbb-dev, libtiff-dev, \
libpugixml-dev, libpolyclipping-dev, libxxhash-dev, pkg-config")

include(CPack)
