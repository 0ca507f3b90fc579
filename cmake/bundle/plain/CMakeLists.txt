# The library NAME, from the SOURCES and HEADERS under ROOT, compiled there with FLAGS.

cmake_minimum_required(VERSION 3.24)
project(Plain LANGUAGES C)

foreach(list SOURCES HEADERS FLAGS)
  separate_arguments(${list} UNIX_COMMAND "${${list}}")
endforeach()
list(TRANSFORM HEADERS PREPEND ${ROOT}/)
install(FILES ${HEADERS} TYPE INCLUDE)

if(SOURCES)
  list(TRANSFORM SOURCES PREPEND ${ROOT}/)
  list(TRANSFORM FLAGS REPLACE "^-I" "-I${ROOT}/")
  file(GLOB sources ${SOURCES})
  add_library(${NAME} ${sources})
  target_compile_options(${NAME} PRIVATE ${FLAGS})
  install(TARGETS ${NAME})
endif()
