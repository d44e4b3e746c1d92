# The launcher finds the package by a path relative to itself, so an installed tree can be moved.
set(package ${CMAKE_CURRENT_SOURCE_DIR}/spatter_compare)

file(CREATE_LINK ${package} ${CMAKE_CURRENT_BINARY_DIR}/spatter_compare SYMBOLIC)
file(RELATIVE_PATH package_parent ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
configure_file(launcher.sh ${PROJECT_BINARY_DIR}/spatter_compare @ONLY)

file(RELATIVE_PATH package_parent ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_DATADIR}/spatter_bench)
configure_file(launcher.sh installed/spatter_compare @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/installed/spatter_compare TYPE BIN)
install(DIRECTORY ${package} DESTINATION ${CMAKE_INSTALL_DATADIR}/spatter_bench
        PATTERN __pycache__ EXCLUDE)
