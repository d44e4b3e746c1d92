add_test(NAME compare
         COMMAND ${SPATTER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                 ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(compare PROPERTIES LABELS python TIMEOUT 600 COST 100
                     ENVIRONMENT SPATTER_BENCH=$<TARGET_FILE:spatter_bench>)
