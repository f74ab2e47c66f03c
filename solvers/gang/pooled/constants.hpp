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
  double prefix_excess = 1.37;  ///< The waste and pauses of server-filling over those of the prefix model.
  double waste_decay = 0.36;    ///< The power of the queue length with which the waste falls.
  double pairing = 1.95;        ///< How much gangs over half the cluster slow that fall.
  double room_tail = 0.54;      ///< The power of the variability of service in the wait for room.
  double scatter = 0.19;        ///< How far apart the gangs of a bag start under largest-first.
  Overtaking afcfs{5.53, 0.72, -0.42};
  Overtaking lgfs{15.91, 0.71, 1.06};
  Overtaking easy{3.26, 0.46, 0.46};
};

}  // namespace gangq::gang::solvers::pooled
