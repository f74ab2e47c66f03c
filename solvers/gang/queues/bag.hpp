#pragma once
// From the waits of gangs to the response time of a bag.

#include <functional>
#include <vector>

#include "gangq/solvers/gang/queues/bands.hpp"
#include "gangq/solvers/gang/queues/waits.hpp"

namespace gangq::gang::solvers::queues {

/// How the gangs of a bag delay each other in an empty cluster.
struct Solitude {
  std::vector<double>
      serial;                 ///< Per gang count: from 0, where all run at once, to 1, where they take turns.
  std::vector<double> waits;  ///< Per group: the mean wait, in mean service times.
};

Solitude solitude_of(const Cluster& cluster, const Counts& gangs, const Rules& rules);

/// The largest of the gangs' delays plus service times, stretched by what they wait for each other.
class BagResponse {
 public:
  /// `delays` has one entry per band: all time in the system other than the service time.
  BagResponse(const Bags& bags, Counts gangs, std::vector<Band> bands, Waits delays, double common,
              const Solitude& solitude);

  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double task_weighted_mean() const { return task_weighted_mean_; }
  /// The mean of a bag's largest service time.
  [[nodiscard]] double largest_service() const { return largest_service_; }

  /// The distribution function of the response time.
  [[nodiscard]] std::function<double(double)> distribution() const;

 private:
  using Table = std::vector<double>;  ///< A distribution function at the middles of the time cells.
  struct GangTables {
    Table plain;
    Table task_weighted;
  };

  [[nodiscard]] GangTables gang_response(double delay_factor) const;

  Counts gangs_;
  std::vector<Band> bands_;
  Waits delays_;
  double common_;
  std::vector<double> edges_;
  std::vector<double> middles_;
  std::vector<Table> services_;  ///< Per band.
  std::vector<double> stretch_;  ///< Per gang count.
  double mean_ = 0;
  double task_weighted_mean_ = 0;
  double largest_service_ = 0;
};

}  // namespace gangq::gang::solvers::queues
