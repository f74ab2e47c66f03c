gangq_layer(solvers USES models LIBRARIES ${GANGQ_GLPK})
target_link_libraries(gangq_solvers PUBLIC Eigen3::Eigen GSL::gsl)  # Some headers include them.
