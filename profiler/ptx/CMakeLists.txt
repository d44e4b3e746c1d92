spatter_library(spatter_ptx
  addressing.cpp block_order.cpp block_runner.cpp compiler.cpp decoder.cpp device.cpp fields.cpp
  lexer.cpp linker.cpp memory.cpp operand_parser.cpp ops_async.cpp ops_atomic.cpp ops_collective.cpp
  ops_compare.cpp ops_convert.cpp ops_integer.cpp ops_matrix.cpp ops_memory.cpp ops_move.cpp
  ops_print.cpp ops_real.cpp origin.cpp parser.cpp real.cpp symbols.cpp syntax.cpp type.cpp
  variable_parser.cpp warp_runner.cpp)
target_link_libraries(spatter_ptx PUBLIC spatter_patterns)
# A kernel's arithmetic is rounded as its instructions say, and no two of them are fused.
target_compile_options(spatter_ptx PRIVATE -ffp-contract=off -frounding-math -fno-math-errno)
# What runs once for each kernel, or seldom, compiles in half the time this way.
set_source_files_properties(
  block_order.cpp compiler.cpp decoder.cpp device.cpp fields.cpp linker.cpp ops_print.cpp origin.cpp
  syntax.cpp variable_parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(lexer.cpp memory.cpp operand_parser.cpp ops_async.cpp parser.cpp
  symbols.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
# Its time goes to its own templates, not to headers.
set_target_properties(spatter_ptx PROPERTIES UNITY_BUILD OFF)
