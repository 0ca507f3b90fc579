# Run with cmake -P. Writes OUTPUT, a source file whose FUNCTION (see src/io/file/embedded.hpp)
# returns the files that NAMES lists under ROOT.

# Some compilers take no longer string.
set(piece_bytes 16000)
set(text "#include \"io/file/embedded.hpp\"\nusing namespace std::literals;\n")
string(APPEND text "std::vector<strew::EmbeddedFile> strew::${FUNCTION}() {\nreturn {\n")
foreach(name IN LISTS NAMES)
  string(APPEND text "{\"${name}\", {\n")
  file(SIZE ${ROOT}/${name} size)
  foreach(offset RANGE 0 ${size} ${piece_bytes})
    file(READ ${ROOT}/${name} piece OFFSET ${offset} LIMIT ${piece_bytes} HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" piece "${piece}")
    string(APPEND text "\"${piece}\"sv,\n")
  endforeach()
  string(APPEND text "}},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}};\n}\n")
