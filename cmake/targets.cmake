set(GANGQ_STANDARD_HEADERS <algorithm> <chrono> <cmath> <filesystem> <fstream> <functional> <map> <memory> <mutex>
    <numeric> <optional> <random> <ranges> <set> <sstream> <string> <unordered_map> <variant> <vector>)
# A parent project that names no build type still gets a fast simulator.
set(GANGQ_FALLBACK_OPTIONS $<$<CONFIG:>:-O3> $<$<CONFIG:>:-DNDEBUG>)

# Gives `target` the project's language level, warnings and unity groups (one per folder).
function(gangq_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # Without contraction a seed gives the same numbers on processors with and without fused multiply-add.
  # Packing neighbouring statements into vectors makes the simulators' clocks wait for their statistics.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                         -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize $<$<BOOL:${GANGQ_WERROR}>:-Werror>)
  if(GANGQ_SANITIZE)
    # The checks of pointers are the slowest, and the address sanitizer finds most of what they do.
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all -UNDEBUG
                           -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GANGQ_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(NOT IS_ABSOLUTE ${source})
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Parsing the standard library is a third of the time to compile a folder, so it is done once.
file(CONFIGURE OUTPUT no_code.cpp CONTENT "")
add_library(gangq_standard_headers OBJECT ${PROJECT_BINARY_DIR}/no_code.cpp)
gangq_configure(gangq_standard_headers)
target_compile_options(gangq_standard_headers PRIVATE ${GANGQ_FALLBACK_OPTIONS})
target_precompile_headers(gangq_standard_headers PRIVATE ${GANGQ_STANDARD_HEADERS})

# Makes the current folder the library gangq::<name>, whose headers are "gangq/<name>/...".
function(gangq_layer name)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  add_library(gangq_${name} STATIC ${sources})
  add_library(gangq::${name} ALIAS gangq_${name})
  set_target_properties(gangq_${name} PROPERTIES EXPORT_NAME ${name})

  set(root ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${root}/gangq)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/gangq/${name} SYMBOLIC)
  target_include_directories(gangq_${name} PUBLIC $<BUILD_INTERFACE:${root}>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  list(TRANSFORM ARG_USES PREPEND gangq_)
  target_link_libraries(gangq_${name} PUBLIC ${ARG_USES} PRIVATE fmt::fmt ${ARG_LIBRARIES})
  target_compile_options(gangq_${name} PRIVATE ${GANGQ_FALLBACK_OPTIONS})
  gangq_configure(gangq_${name})
  target_precompile_headers(gangq_${name} REUSE_FROM gangq_standard_headers)
endfunction()
