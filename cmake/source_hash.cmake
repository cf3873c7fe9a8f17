# Writes a C file that defines a hash of the library's sources. It is the same on any system, and in any folder.
#
#   cmake -Droot=FOLDER -Doutput=FILE.c -P source_hash.cmake
file(GLOB_RECURSE sources ${root}/src/* ${root}/include/*)
list(FILTER sources INCLUDE REGEX "\\.(c|cpp|h|glsl|inc|in)$")
set(hash "")
foreach(source IN LISTS sources)
    file(READ ${source} text)
    string(REPLACE "\r" "" text "${text}")
    string(SHA256 hash "${hash}${text}")
endforeach()
string(SUBSTRING ${hash} 0 8 hash)
file(WRITE ${output} "#include <stdint.h>\n\nconst uint32_t source_hash = 0x${hash};\n")
