# Heightmaps, masks and pictures.

find_package(TIFF 4.5 REQUIRED)
# Debian's CMake package for OpenEXR fails unless Imath's Python module is installed too.
pkg_check_modules(rasters REQUIRED IMPORTED_TARGET libdeflate OpenEXR>=3 stb)

target_link_libraries(strew_io PRIVATE PkgConfig::rasters TIFF::TIFF)
