#pragma once
// The model as a curve of response time against rate. Migration with an aging limit has two such curves.

#include <functional>
#include <optional>
#include <string>

#include "gangq/solvers/gang/queues/prediction.hpp"
#include "gangq/solvers/gang/queues/queues.hpp"

namespace gangq::gang::solvers::queues {

class Regimes {
 public:
  Regimes(const System& system, const Corrections& fitted);

  struct Outlook {
    Prediction prediction;
    std::string note;  ///< Names the regime, where the other one is possible too.
  };
  /// The regime in which the system spends the long run.
  [[nodiscard]] Outlook at(double rate) const;
  [[nodiscard]] Limit limit() const;
  [[nodiscard]] double sustained_rate(double bags) const;

 private:
  /// A backlogged state, and the rate that it sustains.
  struct State {
    double rate = 0;
    Prediction prediction;
  };

  [[nodiscard]] double slow_response() const;
  [[nodiscard]] Limit unhindered_limit() const;
  [[nodiscard]] State congested(double unaided_rate) const;
  [[nodiscard]] double reaching(const std::function<double(double)>& ratio, double low = 0) const;
  [[nodiscard]] double relapse(double most_unaided) const;

  const System& system_;
  const Corrections& fitted_;
  MeanField free_;
  double tolerance_;                ///< Of the rates that are searched for.
  std::optional<MeanField> fixed_;  ///< Without migration, where there is an aging limit.
  Limit free_limit_;                ///< Without the aging limit, where there is one.
  double open_rate_ = 0;            ///< Up to it, the largest cluster takes in what the others cannot move.
  double capacity_;                 ///< No rate above it is stable.
};

}  // namespace gangq::gang::solvers::queues
