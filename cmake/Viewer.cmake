# The web viewer: its page and three.js are built into strew::io.

# Defines `function`, which returns the files under `root` that match the patterns after it.
function(strew_embed function root)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${root} ${ARGN})
  list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  add_custom_command(OUTPUT ${output} DEPENDS ${script} ${paths} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DROOT=${root} "-DNAMES=${names}"
            -DOUTPUT=${output} -P ${script})
  target_sources(strew_io PRIVATE ${output})
endfunction()

strew_embed(page_files ${PROJECT_SOURCE_DIR}/bindings viewer/* shaders/*.glsl)
strew_embed(three_files ${STREW_THREE_JS}
  LICENSE build/three.core.js build/three.module.js examples/jsm/loaders/GLTFLoader.js
  examples/jsm/utils/BufferGeometryUtils.js examples/jsm/utils/SkeletonUtils.js
  examples/jsm/loaders/KTX2Loader.js examples/jsm/utils/WorkerPool.js examples/jsm/math/ColorSpaces.js
  examples/jsm/libs/ktx-parse.module.js examples/jsm/libs/zstddec.module.js examples/jsm/libs/basis/*)
