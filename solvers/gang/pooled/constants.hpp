#pragma once

namespace gangq::gang::solvers::pooled {

/// The fitted constants of the pooled approximations, all dimensionless. bench/fit_pooled.cpp fits them, and
/// docs/methods/gang-pooled.md says where each enters.
struct Constants {
  struct Overtaking {
    double settling;  ///< How soon the waste falls as more gangs wait.
    double blocking;  ///< The power of the probability of finding no room that a size's wait grows with.
    double tilt;      ///< How much the order of the policy favours wide gangs.
  };

  double imbalance = 0.35;      ///< How far least-loaded routing falls short of one shared queue.
  double prefix_excess = 1.21;  ///< The waste and pauses of server-filling over those of the prefix model.
  double waste_decay = 0.48;    ///< The power of the queue length with which the waste falls.
  double pairing = 0.35;        ///< How much gangs over half the cluster slow that fall.
  double room_tail = 0.72;      ///< The power of the variability of service in the wait for room.
  double scatter = 0.13;        ///< How far apart the gangs of a bag start under largest-first.
  Overtaking afcfs{2.13, 0.83, -0.3};
  Overtaking lgfs{4.0, 0.94, 1.1};
  Overtaking easy{0.73, 0.37, 0.37};
};

}  // namespace gangq::gang::solvers::pooled
