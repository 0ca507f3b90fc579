# Writes strew_blender.zip and the folder strew_unreal, each with the reader in it, into the current
# folder: cmake -P pack.cmake

function(assemble host folder)
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/../${host}/strew_${host} DESTINATION ${folder}
       PATTERN __pycache__ EXCLUDE)
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/strew_reader DESTINATION ${folder}/strew_${host}
       PATTERN __pycache__ EXCLUDE)
endfunction()

set(out ${CMAKE_CURRENT_BINARY_DIR})
set(draft ${out}/strew_blender.draft)
assemble(unreal ${out})
assemble(blender ${draft})
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${out}/strew_blender.zip --format=zip strew_blender
                WORKING_DIRECTORY ${draft} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${draft})
