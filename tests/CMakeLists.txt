find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(gangq_test_main STATIC support/main.cpp)
  target_link_libraries(gangq_test_main PUBLIC Catch2::Catch2)
  target_compile_options(gangq_test_main PRIVATE -O0)
else()
  add_library(gangq_test_main INTERFACE)
  target_link_libraries(gangq_test_main INTERFACE Catch2::Catch2WithMain)
endif()

# One program for each folder of tests: tests/sim/gang becomes test_sim_gang.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(support|fuzz)/")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER "test_${folder}" program)
  list(APPEND programs ${program})
  list(APPEND ${program}_sources ${source})
endforeach()
list(REMOVE_DUPLICATES programs)

# A test that is tagged [long] repeats the same code for a statistical comparison, which shows the sanitizers nothing new.
if(GANGQ_SANITIZE)
  set(selection ~[long])
endif()

foreach(program IN LISTS programs)
  add_executable(${program} ${${program}_sources})
  gangq_configure(${program})
  target_compile_options(${program} PRIVATE -O0)  # Compiling a test takes longer than running it.
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${program} PRIVATE GANGQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                GANGQ_BINARY_DIR="${PROJECT_BINARY_DIR}")
  if(program STREQUAL test_models)
    target_precompile_headers(${program} PRIVATE ${GANGQ_STANDARD_HEADERS} <fmt/format.h> support/property.hpp)
  else()
    target_precompile_headers(${program} REUSE_FROM test_models)
  endif()
  target_link_libraries(${program} PRIVATE gangq::gangq gangq_test_main rapidcheck fmt::fmt)
  add_test(NAME ${program} COMMAND ${program} ${selection})
endforeach()
foreach(program test_cli test_plots)  # These run the command.
  add_dependencies(${program} gangq)
endforeach()
