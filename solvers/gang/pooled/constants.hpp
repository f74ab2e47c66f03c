#pragma once

namespace gangq::gang::solvers::pooled {

/// The fitted constants of the pooled approximations, all dimensionless. bench/fit_pooled.cpp fits them, and
/// docs/methods/gang-pooled.md says where each enters.
struct Constants {
  struct Overtaking {
    double settling;  ///< How soon the waste falls as more gangs wait.
    double tilt;      ///< How much a long queue raises the power of size that the wait grows with.
  };

  double imbalance = 0.35;     ///< How far least-loaded routing falls short of one shared queue.
  double prefix_waste = 1.21;  ///< The waste of server-filling over that of the prefix model.
  double waste_decay = 0.48;   ///< The power of the queue length with which the waste falls.
  double pairing = 0.35;       ///< How much gangs over half the cluster slow that fall.
  double size_power = 0.93;    ///< The power of size that the wait grows with in a short queue.
  double room_tail = 0.72;     ///< The power of the variability of service in the wait for room.
  double scatter = 0.13;       ///< How far apart the gangs of a bag start under largest-first.
  Overtaking afcfs{2.13, 0.27};
  Overtaking lgfs{4.0, -0.18};
  Overtaking easy{0.73, -0.22};
};

}  // namespace gangq::gang::solvers::pooled
