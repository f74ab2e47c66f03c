gangq_layer(study USES models solvers sim validation plots
            LIBRARIES cereal::cereal nlohmann_json::nlohmann_json SQLite3::SQLite3 TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(gangq_study PRIVATE GANGQ_VERSION="${PROJECT_VERSION}")
# This layer uses all the others, so it stands for the whole library.
set_target_properties(gangq_study PROPERTIES EXPORT_NAME gangq)
add_library(gangq::gangq ALIAS gangq_study)
