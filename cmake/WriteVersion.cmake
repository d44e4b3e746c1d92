# cmake -DROOT=... -DVERSION=... -DOUTPUT=... -P: writes the source of version(). Every build runs
# this, and the file is touched only when the commit has changed.

# A release that is unpacked inside another repository must not take that one's commit.
if(EXISTS ${ROOT}/.git)
  execute_process(COMMAND git -C ${ROOT} describe --always --exclude=* --dirty=.dirty
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT "${commit}" STREQUAL "")
  string(APPEND VERSION +g${commit})
endif()
configure_file(${ROOT}/text/version.cpp.in ${OUTPUT} @ONLY)
