# Writes strew_blender.zip and the folder strew_unreal, each with the reader in it, into the current
# folder: cmake -P pack.cmake
#
# The zip has the Python package too. With -DNATIVE=FOLDER, which holds self-contained libraries and
# their licences, it needs no installed Strew.

set(bindings ${CMAKE_CURRENT_LIST_DIR}/..)

function(assemble host folder)
  file(COPY ${bindings}/${host}/strew_${host} DESTINATION ${folder} PATTERN __pycache__ EXCLUDE)
  file(COPY ${bindings}/reader/strew_reader DESTINATION ${folder}/strew_${host}
       PATTERN __pycache__ EXCLUDE)
endfunction()

function(fill_in file mark value)
  file(READ ${file} text)
  string(REPLACE "${mark}" "${value}" text "${text}")
  file(WRITE ${file} "${text}")
endfunction()

set(out ${CMAKE_CURRENT_BINARY_DIR})
assemble(unreal ${out})

set(draft ${out}/strew_blender.draft)
set(add_on ${draft}/strew_blender)
assemble(blender ${draft})
file(COPY ${bindings}/python/strew ${bindings}/../LICENSE DESTINATION ${add_on}
     REGEX "/(__pycache__|native|farm.py|__main__.py)$" EXCLUDE)
if(NATIVE)
  file(COPY ${NATIVE}/ DESTINATION ${add_on}/strew/native)
endif()
file(STRINGS ${bindings}/../CMakeLists.txt project REGEX "^project")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${project}")
string(REPLACE "." ", " numbers ${version})
fill_in(${add_on}/blender_manifest.toml "version = \"0.0.0\"" "version = \"${version}\"")
fill_in(${add_on}/__init__.py "(0, 0, 0)" "(${numbers})")
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${out}/strew_blender.zip --format=zip strew_blender
                WORKING_DIRECTORY ${draft} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${draft})
