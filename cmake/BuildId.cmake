# A script that writes OUTPUT, a C file with a hash of COMPILER and of the files that LIST names. Two builds with
# the same hash give a storm the same bits.
file(STRINGS ${LIST} sources)
set(hashes ${COMPILER})
foreach(source IN LISTS sources)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "#include \"src/output/lineage.h\"\nconst char BUILD_ID[] = \"${hash}\";\n")
