# Each file here is a program: bench/speed.cpp becomes bench_speed.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  gangq_configure(bench_${name})
  target_compile_options(bench_${name} PRIVATE $<$<CONFIG:Release>:-O1>)  # The library does the work.
  target_link_libraries(bench_${name} PRIVATE gangq::gangq fmt::fmt Boost::filesystem GSL::gsl TBB::tbb
                                              nlohmann_json::nlohmann_json)
endforeach()
