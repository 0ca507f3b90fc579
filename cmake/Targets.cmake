# What every target of ours shares.

# Results must not depend on the compiler, so it may never fuse a multiply and an add.
set(STREW_EXACT_FLAGS -ffp-contract=off -fno-fast-math -fno-math-errno CACHE INTERNAL "")

# Compiles `unit` with `optimisation`, and in GCC's Release builds with the precompiled header of
# that `level`. CMake's own are one to a target, and GCC needs one for each level.
function(strew_precompile unit level optimisation)
  set(options ${optimisation})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release"
     AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    set(header ${Strew_BINARY_DIR}/units/${level}.hpp)
    list(APPEND options -fPIC -pthread)
    if(NOT TARGET strew_${level}_header)
      configure_file(${Strew_SOURCE_DIR}/cmake/precompiled.hpp ${header} COPYONLY)
      separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}")
      add_custom_command(OUTPUT ${header}.gch DEPENDS ${header} VERBATIM COMMAND
        ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CXX_COMPILER} ${flags} ${options} -std=c++20
        -Wpedantic -fvisibility=hidden ${STREW_EXACT_FLAGS}
        -x c++-header -c ${header} -o ${header}.gch)
      add_custom_target(strew_${level}_header DEPENDS ${header}.gch)
    endif()
    list(APPEND options -fpch-preprocess -include ${header})
    set_source_files_properties(${unit} PROPERTIES OBJECT_DEPENDS ${header}.gch)
  endif()
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

# Adds the C++ sources under `folders` of `root` to `target`, and `root` to its include path.
# A folder's files compile as one unit, which parses and instantiates the standard library once
# for all of them. A Highway kernel includes itself for each SIMD target, and so stands alone.
# Kernels and the folders after HOT get the build type's optimisation, and the rest at most -O1.
function(strew_add_sources target root)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" HOT)
  set(patterns ${arg_UNPARSED_ARGUMENTS} ${arg_HOT})
  list(TRANSFORM patterns REPLACE "(.+)" "${root}/\\1/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
  list(REMOVE_DUPLICATES sources)
  set(units "")
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    file(STRINGS ${root}/${source} kernel REGEX "hwy/foreach_target.h" LIMIT_COUNT 1)
    set(unit ${root}/${source})
    if(STREW_UNITY AND NOT kernel)
      string(MAKE_C_IDENTIFIER "${target}/${folder}" name)
      set(unit ${PROJECT_BINARY_DIR}/units/${name}.cpp)
      string(APPEND ${name} "#include \"${source}\"\n")
      list(APPEND units ${name})
    endif()
    target_sources(${target} PRIVATE ${unit})
    if(kernel OR folder IN_LIST arg_HOT)
      strew_precompile(${unit} hot "")
    elseif(NOT MSVC)
      strew_precompile(${unit} light $<$<CONFIG:Release>:-O1>)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(name IN LISTS units)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/units/${name}.cpp CONTENT "${${name}}")
  endforeach()
  foreach(level hot light)
    if(TARGET strew_${level}_header)
      add_dependencies(${target} strew_${level}_header)
    endif()
  endforeach()
  target_include_directories(${target} PRIVATE ${root})
endfunction()

function(strew_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden)
  if(TARGET FastFloat::fast_float)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float>)
  endif()
  if(MSVC)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
    target_compile_options(${target} PRIVATE /fp:precise /utf-8 /bigobj /W3
      $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  else()
    target_compile_options(${target} PRIVATE
      ${STREW_EXACT_FLAGS}
      # GCC spends an eighth of its time collecting garbage, unless it may hold a gigabyte.
      $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>
      -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
      # GCC 12 raises the first two in its own standard library and intrinsics, and the third
      # because it takes the files of a unit for headers.
      $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage>
      $<$<BOOL:${STREW_WARNINGS_AS_ERRORS}>:-Werror>)
    # It takes any reference that a function returns for one into a temporary argument.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      target_compile_options(${target} PRIVATE -Wno-dangling-reference)
    endif()
  endif()
endfunction()

# Adds the library strew::<name> from folders of src/, listed as for strew_add_sources.
function(strew_library name)
  add_library(strew_${name} STATIC)
  add_library(strew::${name} ALIAS strew_${name})
  strew_add_sources(strew_${name} ${PROJECT_SOURCE_DIR}/src ${ARGN})
  strew_configure(strew_${name})
  target_include_directories(strew_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()
