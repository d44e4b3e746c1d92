spatter_wants(TRACER)
if(SPATTER_TRACER)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libdw QUIET IMPORTED_TARGET libdw)
  if(libdw_FOUND)
    set(SPATTER_HAS_TRACER ON)
  endif()
endif()
spatter_settle(TRACER "libdw (libdw-dev, or elfutils)")
if(NOT SPATTER_HAS_TRACER)
  return()
endif()

# The runtime goes into C and Fortran programs, so it may need nothing but the C library.
add_library(spatter_trace_hooks OBJECT runtime/hooks.cpp)
target_include_directories(spatter_trace_hooks PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(spatter_trace_hooks PRIVATE
  -O2 -g0 -fPIC -fno-builtin -fno-exceptions -fno-lto -fno-rtti -fno-sanitize=all
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mcx16>)
add_custom_command(OUTPUT hooks.o
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:spatter_trace_hooks> hooks.o
  DEPENDS spatter_trace_hooks $<TARGET_OBJECTS:spatter_trace_hooks>)
add_custom_target(spatter_trace_runtime DEPENDS hooks.o)
configure_file(runtime/gcc.specs gcc.specs COPYONLY)

# Preloaded into a program's usual build. It too may bring no C++ library with it.
add_library(spatter_trace_sampler MODULE runtime/sampler.cpp)
set_target_properties(spatter_trace_sampler PROPERTIES PREFIX "" OUTPUT_NAME sampler)
target_include_directories(spatter_trace_sampler PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(spatter_trace_sampler PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all)
target_link_options(spatter_trace_sampler PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,now)
target_link_libraries(spatter_trace_sampler PRIVATE ${CMAKE_DL_LIBS} pthread rt)
install(TARGETS spatter_trace_sampler DESTINATION ${CMAKE_INSTALL_LIBDIR}/spatter_trace)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hooks.o runtime/gcc.specs
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/spatter_trace)
file(RELATIVE_PATH runtime_from_programs
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/spatter_trace)

# These run once, on little data, and take far longer to optimise than they ever run.
file(GLOB cold_sources CONFIGURE_DEPENDS log/shared_memory.cpp output/selection.cpp output/tables.cpp
     program/*.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -O0)
file(GLOB hot_sources CONFIGURE_DEPENDS log/frames.cpp log/places.cpp log/trace.cpp loops/*.cpp
     native/*.cpp output/deck.cpp)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

spatter_program(spatter_trace ${cold_sources} ${hot_sources})
add_dependencies(spatter_trace spatter_trace_runtime spatter_trace_sampler)
target_compile_definitions(spatter_trace PRIVATE SPATTER_TRACE_RUNTIME="${runtime_from_programs}")
target_link_libraries(spatter_trace PRIVATE spatter_flags spatter_patterns spatter_platform PkgConfig::libdw)
