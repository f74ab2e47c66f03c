#pragma once

namespace gangq::gang::solvers::queues {

/// The model's fitted constants, all dimensionless. docs/methods/gang-queues.md shows each in its equation,
/// and bench_survey_fit rewrites the values here.
struct Corrections {
  // Policies that overtake.
  double seniority = 0.0787;
  double outranked = 0.929;
  double clumping = -0.087;
  double clumping_few = 0.77;
  double repeats = 1.2;
  double drift = 0.935;
  double drift_depth = 0.793;
  double drift_scatter = 1.04;
  // Strict FCFS.
  double front_regular = 0.216;
  double front_sizes = 0.16;
  double apart = 0.0742;
  double apart_bags = 0.0528;
  double apart_regular = 0.0344;
  double apart_lowest = 1.81;
  double apart_choice = 0.3;
  double chains = 0.258;
  double chains_single = 0.101;
  double step_lowest = 2.07;
  // Shortest queues.
  double evenness = 1.28;
  double evenness_size = 1.52;
  double even_queues = 0.127;
  double lowest_runs = 0.75;
  double lowest_wide = 0.67;
  double lowest_mean = 0.3;
  double lowest_size = 0.3;
  double calm = 0.237;
  double tip = 0.16;
  double tip_crowding = 1.88;
  double tip_backlog = 1.45;
  double tip_size = 0.147;
  double tip_scale = 2.47;
  double tip_choice = 0.17;
  // Bags, service times and routing.
  double variability = 0.492;
  double regularity = 0.123;
  double lockstep = 0.105;
  double bunching = 0.339;
  double episodes = 0.18;
  double survivors = 0.875;
  double choice = 0.997;
  double choice_line = 1.09;
  // Migration.
  double starving = 15;
  double favoured = 2;
  double stuck_size = 0.6;
  double stuck_choice = 0.55;
  double divided = 1.3;
  double spill = 0.543;
  double aging = 1.7;
};

}  // namespace gangq::gang::solvers::queues
