# The files that are built into strew::io: the viewer's page, three.js, and the examples.

# Defines `function`, which returns the files under `root` that match the patterns after it.
function(strew_embed function root)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${root} ${ARGN})
  list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  string(MAKE_C_IDENTIFIER ${function} name)
  set(output ${PROJECT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(OUTPUT ${output} DEPENDS ${script} ${paths} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DROOT=${root} "-DNAMES=${names}"
            -DOUTPUT=${output} -P ${script})
  target_sources(strew_io PRIVATE ${output})
endfunction()

strew_embed(example_files ${PROJECT_SOURCE_DIR}/examples valley/* alpine/* jungle/* meadow/* park/*)
strew_embed(viewer::page_files ${PROJECT_SOURCE_DIR}/bindings viewer/*.* viewer/edit/* shaders/*.glsl)
strew_embed(viewer::three_files ${STREW_THREE_JS}
  LICENSE build/three.core.js build/three.module.js examples/jsm/loaders/GLTFLoader.js
  examples/jsm/utils/BufferGeometryUtils.js examples/jsm/utils/SkeletonUtils.js
  examples/jsm/loaders/KTX2Loader.js examples/jsm/utils/WorkerPool.js examples/jsm/math/ColorSpaces.js
  examples/jsm/libs/ktx-parse.module.js examples/jsm/libs/zstddec.module.js examples/jsm/libs/basis/*
  examples/jsm/controls/OrbitControls.js examples/jsm/controls/TransformControls.js
  examples/jsm/libs/lil-gui.module.min.js)
