cmake_minimum_required(VERSION 4.4)
project(gangq_examples LANGUAGES CXX)

# An installed gangq, or with -DGANGQ_GIT_URL=... its sources.
if(GANGQ_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(gangq GIT_REPOSITORY ${GANGQ_GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(gangq)
else()
  find_package(gangq 0.1 REQUIRED)
endif()

foreach(program simulate custom_policy)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE gangq::gangq)
endforeach()
