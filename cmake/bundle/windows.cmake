# Debian's MinGW, with Wine to run what it builds.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# GCC does not align the stack for AVX on Windows.
set(compiling " -Wa,-muse-unaligned-vector-move")
# oneTBB guards its stack, for which MinGW has a library of its own.
set(linking "-static -fstack-protector")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
