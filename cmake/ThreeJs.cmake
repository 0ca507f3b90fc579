# Finds three.js, which the viewer needs. Where npm has not installed it, our own build has npm fetch
# the version that package-lock.json pins. A parent project's build downloads nothing.

set(STREW_THREE_JS ${PROJECT_SOURCE_DIR}/node_modules/three CACHE PATH
    "npm's three package; without it, strew view says how to get it")

function(strew_fetch_three_js)
  file(READ ${PROJECT_SOURCE_DIR}/package-lock.json lock)
  string(JSON version GET "${lock}" packages node_modules/three version)
  string(JSON integrity GET "${lock}" packages node_modules/three integrity)
  set(folder ${PROJECT_BINARY_DIR}/three-${version})
  if(NOT EXISTS ${folder}/package)
    find_program(STREW_NPM NAMES npm.cmd npm)
    file(MAKE_DIRECTORY ${folder})
    execute_process(COMMAND ${STREW_NPM} pack --json --fetch-retries=0 three@${version}
                    WORKING_DIRECTORY ${folder} OUTPUT_VARIABLE answer)
    string(JSON fetched ERROR_VARIABLE ignored GET "${answer}" 0 integrity)
    if(NOT fetched STREQUAL integrity)
      message(WARNING "This build will have no 'strew view', since npm is missing or could not "
                      "fetch three.js ${version}. Mend that, and configure again.")
      return()
    endif()
    file(ARCHIVE_EXTRACT INPUT ${folder}/three-${version}.tgz DESTINATION ${folder}/unpacking)
    file(RENAME ${folder}/unpacking/package ${folder}/package)
  endif()
  set(STREW_THREE_JS ${folder}/package PARENT_SCOPE)
endfunction()

if(PROJECT_IS_TOP_LEVEL AND NOT EXISTS ${STREW_THREE_JS}/LICENSE)
  strew_fetch_three_js()
endif()
