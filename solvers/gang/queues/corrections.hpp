#pragma once

namespace gangq::gang::solvers::queues {

/// The model's fitted constants, all dimensionless. docs/methods/gang-queues.md shows each in its equation,
/// and bench_survey_fit rewrites the values here.
struct Corrections {
  // Policies that overtake.
  double seniority = 0.0743;
  double clumping = 1.81;
  double repeats = 0.467;
  double drift = 1.13;
  double drift_depth = 0.931;
  double drift_scatter = 2.06;
  // Strict FCFS.
  double front_regular = 0.223;
  double front_sizes = 0.214;
  double apart = 0.0726;
  double apart_bags = 0.0495;
  double apart_regular = 0.0227;
  double apart_lowest = 1.84;
  double apart_choice = 0.534;
  double chains = 0.29;
  double chains_single = 0.0452;
  // Shortest queues.
  double evenness = 1.6;
  double evenness_size = 2.11;
  double even_queues = 0.182;
  double lowest_runs = 0.659;
  double lowest_wide = 0.795;
  double lowest_mean = 0.277;
  double lowest_size = 0.252;
  double calm = 0.453;
  double tip = 1.1;
  double tip_crowding = 1.98;
  double tip_backlog = 1.51;
  double tip_size = 0.124;
  double tip_scale = 2.95;
  double tip_choice = 0.239;
  // Bags, service times and routing.
  double variability = 0.412;
  double regularity = 0.241;
  double lockstep = 0.0838;
  double bunching = 0.84;
  double choice_line = 1.36;
  // Migration.
  double favoured = 1.67;
  double stuck_size = 0.511;
  double stuck_choice = 0.694;
  double divided = 1.33;
  double spill = 0.563;
  double aging = 1.59;
};

}  // namespace gangq::gang::solvers::queues
