# cpack runs this on the tree that it is about to pack.

set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
if(EXISTS ${root}/bin AND NOT EXISTS ${root}/share/doc/strew/LICENSE.three.js)
  message(FATAL_ERROR "strew view would not work in this package: install npm, and configure again")
endif()

# Debian's zsh reads site-functions under /usr/local alone, and its man pages are compressed.
if(CPACK_GENERATOR STREQUAL "DEB" AND EXISTS ${root}/share/zsh)
  file(RENAME ${root}/share/zsh/site-functions ${root}/share/zsh/vendor-completions)
  execute_process(COMMAND gzip -9n ${root}/share/man/man1/strew.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
