#pragma once

namespace gangq::gang::solvers::queues {

/// The model's fitted constants, all dimensionless. docs/methods/gang-queues.md shows each in its equation,
/// and bench_survey_fit rewrites the values here.
struct Corrections {
  // Policies that overtake.
  double seniority = 0.0791;
  double outranked = 0.963;
  double clumping = 1.64;
  double repeats = 0.53;
  double drift = 1.25;
  double drift_depth = 0.906;
  double drift_scatter = 2.42;
  // Strict FCFS.
  double front_regular = 0.211;
  double front_sizes = 0.213;
  double apart = 0.0712;
  double apart_bags = 0.0497;
  double apart_regular = 0.022;
  double apart_lowest = 1.84;
  double apart_choice = 0.469;
  double chains = 0.291;
  double chains_single = 0.041;
  // Shortest queues.
  double evenness = 1.61;
  double evenness_size = 2.31;
  double even_queues = 0.21;
  double lowest_runs = 0.715;
  double lowest_wide = 0.871;
  double lowest_mean = 0.247;
  double lowest_size = 0.267;
  double calm = 0.485;
  double tip = 2.69;
  double tip_crowding = 2.33;
  double tip_backlog = 1.08;
  double tip_size = 0.241;
  double tip_scale = 3.81;
  double tip_choice = 0.207;
  // Bags, service times and routing.
  double variability = 0.524;
  double regularity = 0.215;
  double lockstep = 0.147;
  double bunching = 0.522;
  double choice_line = 1.52;
  // Migration.
  double favoured = 2.31;
  double stuck_size = 0.36;
  double stuck_choice = 0.723;
  double divided = 1.39;
  double spill = 0.372;
  double aging = 1.41;
};

}  // namespace gangq::gang::solvers::queues
