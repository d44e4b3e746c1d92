# cpack, in the build folder, makes a .tar.gz and a .deb of the programs, the abc package, the manual
# and the examples.

# They lie as in the checkout, so that the links among them hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC COMPONENT manual)
install(DIRECTORY docs examples TYPE DOC COMPONENT manual PATTERN __pycache__ EXCLUDE)
foreach(linked .github/workflows/nightly.yml compare/spatter_compare/report/paper_data/README.md
        scripts/matrices.py)
  cmake_path(GET linked PARENT_PATH folder)
  install(FILES ${linked} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder} COMPONENT manual)
endforeach()

set(CPACK_GENERATOR TGZ)
find_program(SPATTER_SHLIBDEPS dpkg-shlibdeps)
if(SPATTER_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Benchmarks of sparse memory access")
set(CPACK_PACKAGE_CONTACT "The spatter_bench maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_NAME spatter-bench)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3, python3-matplotlib, python3-scipy")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libbenchmark-tools, pocl-opencl-icd | opencl-icd")
include(CPack)
