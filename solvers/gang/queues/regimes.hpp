#pragma once
// The model as a curve of response time against rate. Migration with an aging limit has two such curves.

#include <functional>
#include <optional>
#include <string>

#include "gangq/models/once.hpp"
#include "gangq/solvers/gang/queues/prediction.hpp"

namespace gangq::gang::solvers::queues {

struct Limit {
  double rate = 0;
  int cluster = 0;  ///< The bottleneck, from 0.
  /// Migration with an aging limit has two regimes, and `rate` holds for the congested one. This is the
  /// same limit before it congests,
  std::optional<double> uncongested_rate;
  /// and above this rate a backlog can persist.
  std::optional<double> relapse_rate;
  /// Whether shortest queues that start empty are still mostly short at this rate.
  bool calm_beyond = false;
};

/// It refers to `system`.
class Regimes {
 public:
  explicit Regimes(const System& system, const Corrections& fitted = {});

  [[nodiscard]] const System& system() const { return system_; }

  struct Outlook {
    Prediction prediction;
    std::string note;  ///< Names the regime, where the other one is possible too.
  };
  /// The regime in which the system spends the long run.
  [[nodiscard]] Outlook at(double rate) const;
  /// The bag rate at which rt reaches `backlog_slowdown` times the mean of a bag's largest service time.
  [[nodiscard]] Limit limit() const;
  /// The bag rate of the system when it always holds `bags` bags, at least 1.
  [[nodiscard]] double sustained_rate(double bags) const;

 private:
  /// A backlogged state, and the rate that it sustains.
  struct State {
    double rate = 0;
    Prediction prediction;
  };

  [[nodiscard]] double slow_response() const;
  [[nodiscard]] Limit unhindered_limit() const;
  [[nodiscard]] Limit congested_limit() const;
  [[nodiscard]] State congested(double unaided_rate, LeastLoaded& routing) const;
  [[nodiscard]] double reaching(const std::function<double(double)>& ratio, double low = 0) const;
  [[nodiscard]] double relapse(double most_unaided, LeastLoaded& routing) const;

  const System& system_;
  Corrections fitted_;
  MeanField free_;
  double tolerance_;                ///< Of the rates that are searched for.
  std::optional<MeanField> fixed_;  ///< Without migration, where there is an aging limit.
  Limit free_limit_;                ///< Without the aging limit, where there is one.
  Once<Limit> limit_;
  double open_rate_ = 0;  ///< Up to it, the largest cluster takes in what the others cannot move.
  double capacity_;       ///< No rate above it is stable.
};

}  // namespace gangq::gang::solvers::queues
