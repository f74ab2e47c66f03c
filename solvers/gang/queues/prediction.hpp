#pragma once
// The mean-field model of a whole system: routing, restarts and migration around the model of one cluster.

#include <functional>
#include <vector>

#include "gangq/models/gang/size_groups.hpp"
#include "gangq/solvers/gang/queues/bag.hpp"
#include "gangq/solvers/gang/queues/least_loaded.hpp"

namespace gangq::gang::solvers::queues {

/// The bags that are routed to one cluster, or to each of several that are alike.
struct Destination {
  double share = 0;  ///< Of all bags.
  double gangs = 0;  ///< The mean number in a bag.
  int block = 1;     ///< The tasks that count as one below.
  Counts tasks;
  std::vector<Band> bands;
  std::vector<double> waits;  ///< Per band: the mean time not running.
  BagResponse response;

  /// Interpolated between the bands.
  [[nodiscard]] double wait_of(int size) const;
};

struct Prediction {
  std::vector<Destination> destinations;  ///< Empty where some cluster cannot keep up.
  std::vector<double> utilizations;
  int bottleneck = 0;         ///< The cluster where bags take longest.
  double largest_waited = 0;  ///< Offer::waited in the largest cluster, whether or not the others keep up.
  double oldest = 0;          ///< The longest Offer::waited of any cluster.

  /// Infinite where some cluster cannot keep up.
  [[nodiscard]] double response() const;
  [[nodiscard]] double weighted_response() const;
  [[nodiscard]] double wait() const;
  [[nodiscard]] double wait(SizeGroup sizes) const;
  [[nodiscard]] double largest_service() const;
  /// P(response time > t).
  [[nodiscard]] std::function<double(double)> survival() const;
};

/// The model of one system, with migration unhindered by an aging limit.
class MeanField {
 public:
  explicit MeanField(System system);

  /// The system at the bag rate `rate`. Where `backlogged`, queues are taken to be long already.
  [[nodiscard]] Prediction at(double rate, bool backlogged, const Corrections& fitted) const;
  /// The same, sooner where `routing` has served other rates with these arguments.
  [[nodiscard]] Prediction at(double rate, bool backlogged, const Corrections& fitted,
                              LeastLoaded& routing) const;

 private:
  System system_;
  std::vector<Saturation> saturations_;
};

}  // namespace gangq::gang::solvers::queues
