# How every library, program, test and fuzz target of the project is built.

# The families of kernels, in the order in which they run. Each has benchmarks/NAME.cpp,
# kernels/NAME/, and its loops in kernels/BACKEND/NAME/ on the backends that run it.
set(SPATTER_FAMILIES moves rows arrays chase)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

set(SPATTER_CXX_OPTIONS -Wall -Wextra -Wpedantic -Wshadow)
if(SPATTER_WERROR)
  list(APPEND SPATTER_CXX_OPTIONS -Werror)
endif()
if(SPATTER_SANITIZE)
  list(APPEND SPATTER_CXX_OPTIONS -fsanitize=address,undefined -fno-sanitize-recover=all
       -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(SPATTER_FUZZ)
  list(APPEND SPATTER_CXX_OPTIONS -fsanitize=fuzzer-no-link
       -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${SPATTER_CXX_OPTIONS}>")

# Most of a file's compile time goes to the same library headers, so a target's sources in one folder
# are compiled together. A source with options of its own stays apart.
function(spatter_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SPATTER_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# spatter_library(NAME SOURCES...): headers are included by their path from the project's root.
function(spatter_library name)
  add_library(${name} STATIC ${ARGN})
  spatter_unity(${name})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt)
endfunction()

# spatter_whole_library(NAME SOURCES...): for sources that register themselves, as BENCHMARK does.
# Nothing refers to them, so a linker would leave them in an archive. Programs link NAME; options
# and dependencies go on NAME_objects.
function(spatter_whole_library name)
  add_library(${name}_objects OBJECT ${ARGN})
  spatter_unity(${name}_objects)
  target_include_directories(${name}_objects PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_objects PUBLIC fmt::fmt)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${name}_objects $<TARGET_OBJECTS:${name}_objects>)
endfunction()

# spatter_family_sources(VARIABLE): the sources in this folder's subfolder for each family.
function(spatter_family_sources variable)
  set(sources "")
  foreach(family ${SPATTER_FAMILIES})
    file(GLOB found CONFIGURE_DEPENDS ${family}/*.cpp)
    list(APPEND sources ${found})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# spatter_program(NAME SOURCES...): runs as build/NAME, and is installed.
function(spatter_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS ${name})
endfunction()

# spatter_test(NAME SOURCES... LIBRARIES ...): a GoogleTest program whose cases CTest lists.
function(spatter_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  spatter_unity(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Test bodies are slow to optimise and gain nothing from it.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endfunction()

# spatter_fuzzer(NAME SOURCE LIBRARIES...): without SPATTER_FUZZ it is only compiled, so that it
# cannot rot.
function(spatter_fuzzer name source)
  if(SPATTER_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
