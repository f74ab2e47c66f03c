#pragma once

namespace gangq::gang::solvers::queues {

/// The model's fitted constants, all dimensionless. docs/methods/gang-queues.md shows each in its equation,
/// and bench_survey_fit rewrites the values here.
struct Corrections {
  // Policies that overtake.
  double seniority = 0.0809;
  double clumping = 1.47;
  double repeats = 0.105;
  double drift = 1.17;
  double drift_depth = 0.8;
  double drift_scatter = 2.27;
  // Strict FCFS.
  double front_regular = 0.23;
  double front_sizes = 0.216;
  double apart = 0.0726;
  double apart_bags = 0.0482;
  double apart_regular = 0.0215;
  double apart_lowest = 1.85;
  double apart_choice = 0.568;
  double chains = 0.292;
  double chains_single = 0.0407;
  // Shortest queues.
  double evenness = 1.58;
  double evenness_size = 2.05;
  double even_queues = 0.0972;
  double lowest_runs = 0.615;
  double lowest_wide = 0.807;
  double lowest_mean = 0.323;
  double lowest_size = 0.2;
  double calm = 0.526;
  double tip = 2.06;
  double tip_crowding = 2.17;
  double tip_backlog = 1.2;
  double tip_size = 0.16;
  double tip_scale = 3.26;
  double tip_choice = 0.234;
  // Bags, service times and routing.
  double variability = 0.395;
  double regularity = 0.476;
  double lockstep = 0.0753;
  double bunching = 1.13;
  double choice_line = 1.34;
  // Migration.
  double favoured = 2.2;
  double stuck_size = 0.376;
  double stuck_choice = 0.726;
  double divided = 1.4;
  double spill = 0.371;
  double aging = 1.58;
};

}  // namespace gangq::gang::solvers::queues
