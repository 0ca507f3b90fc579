# glTF: the decoders of compressed meshes.

find_package(meshoptimizer REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
target_link_libraries(strew_io PRIVATE meshoptimizer::meshoptimizer PkgConfig::draco)
