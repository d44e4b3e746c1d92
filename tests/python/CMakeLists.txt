file(GLOB module_tests CONFIGURE_DEPENDS test_*.py)
foreach(file ${module_tests})
  cmake_path(GET file STEM name)
  add_test(NAME python.${name}
           COMMAND ${SPATTER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(python.${name} PROPERTIES LABELS python TIMEOUT 600
                       ENVIRONMENT SPATTER_BUILD=${PROJECT_BINARY_DIR})
endforeach()
