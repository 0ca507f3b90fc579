# conda-forge's GCC with glibc 2.17, which scripts/package.py installs.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
get_filename_component(tools ${CMAKE_CURRENT_LIST_DIR}/../../build/bundle/linux-gcc ABSOLUTE)
set(CMAKE_C_COMPILER ${tools}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${tools}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_SYSROOT ${tools}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
set(linking "-static-libstdc++ -static-libgcc")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
