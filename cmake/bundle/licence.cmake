# Run with cmake -P. Copies the licence files at the top of the sources in FROM to the folder TO.

file(GLOB files ${FROM}/L[Ii][Cc][Ee][Nn][Ss][Ee]* ${FROM}/COPYING* ${FROM}/NOTICE ${FROM}/PATENTS
                ${FROM}/README.ijg ${FROM}/third-party-programs.txt)
if(NOT files)
  message(FATAL_ERROR "${FROM} has no licence file")
endif()
file(COPY ${files} DESTINATION ${TO})
