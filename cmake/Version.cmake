# Sets SPATTER_VERSION. The number stands in spatter_compare, which also installs without CMake.

set(version_file ${CMAKE_CURRENT_LIST_DIR}/../compare/spatter_compare/__init__.py)
file(STRINGS ${version_file} version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" SPATTER_VERSION "${version_line}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_file})
