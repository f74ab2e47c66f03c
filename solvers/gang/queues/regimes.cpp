#include "gangq/solvers/gang/queues/regimes.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/tools/minima.hpp>
#include <fmt/core.h>

#include "gangq/solvers/gang/queues/migration.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kLightestLoad = 1e-7;
constexpr double kRateTolerance = 2e-4;
constexpr double kBalancedTolerance = 2e-3;  // Under least-loaded routing, whose split is no more precise.
constexpr double kLargestRatio = 50;
constexpr double kCalmShare = 0.1;
constexpr int kRelapseBits = 8;
constexpr double kEnduringLimit = 20;

}  // namespace

Regimes::Regimes(const System& system, const Corrections& fitted)
    : system_(system),
      fitted_(fitted),
      free_(system),
      tolerance_(has_fixed_split(system) ? kRateTolerance : kBalancedTolerance) {
  double work = 0;
  for (const GangClass& of : system.bags().classes)
    work += of.probability * of.tasks.mean() * of.service.mean();
  capacity_ = system.processors() / (work * system.bags().gangs.mean());
  if (system.scheduler.migration != Migration::none && system.scheduler.aging_limit) {
    System fixed = system;
    fixed.scheduler.migration = Migration::none;
    // A gang whose processors are all idle needs no target, so it overtakes even where all are closed.
    if (fixed.scheduler.policy == "fcfs") fixed.scheduler.policy = "afcfs";
    fixed_.emplace(std::move(fixed));
    free_limit_ = unhindered_limit();
    if (is_grid(system)) {
      const double closing = fitted.aging * system.scheduler.aging_limit.value_or(0) + kLightestLoad;
      LeastLoaded routing;
      const auto closed = [&](double rate) {
        return fixed_.value().at(rate, true, fitted, routing).largest_waited / closing + kLightestLoad;
      };
      open_rate_ = std::min(free_limit_.rate, reaching(closed));
    }
  }
}

// A processor takes about L moved tasks and is then closed until its oldest task leaves. So migration makes
// up a share of order L s / W of what it could add, where W is the wait of the tasks that are found waiting.
Regimes::State Regimes::congested(double unaided_rate, LeastLoaded& routing) const {
  Prediction prediction = fixed_.value().at(unaided_rate, true, fitted_, routing);
  if (prediction.destinations.empty()) return {unaided_rate, std::move(prediction)};
  const double share =
      fitted_.aging * system_.scheduler.aging_limit.value_or(0) / (prediction.oldest + kLightestLoad);
  const double aided =
      std::lerp(unaided_rate, std::max(unaided_rate, free_limit_.rate), std::min(1.0, share));
  return {std::max(aided, open_rate_), std::move(prediction)};
}

// The rate from `low` up at which `ratio`, which grows and may be infinite, is 1.
double Regimes::reaching(const std::function<double(double)>& ratio, double low) const {
  const auto excess = [&](double rate) { return std::log(std::min(ratio(rate), kLargestRatio)); };
  return queueing::find_root(excess, std::max(low, kLightestLoad * capacity_), capacity_, tolerance_);
}

// The unaided rate at which the congested regime sustains least.
double Regimes::relapse(double most_unaided, LeastLoaded& routing) const {
  const auto rate = [&](double share) { return congested(share * most_unaided, routing).rate; };
  return most_unaided * boost::math::tools::brent_find_minima(rate, 0.3, 1.0, kRelapseBits).first;
}

// The response time that defines the backlog rate; 0 where not even an empty system has one.
double Regimes::slow_response() const {
  return system_.backlog_slowdown * free_.at(kLightestLoad * capacity_, false, fitted_).largest_service();
}

Limit Regimes::unhindered_limit() const {
  const double target = slow_response();
  if (target == 0) return {.cluster = free_.at(kLightestLoad * capacity_, false, fitted_).bottleneck};
  Limit limit;
  State below;  // The last state that the search found short of the target.
  LeastLoaded routing;
  limit.rate = reaching([&](double rate) {
    Prediction prediction = free_.at(rate, true, fitted_, routing);
    const double ratio = prediction.response() / target;
    limit.cluster = prediction.bottleneck;
    if (ratio < 1) below = {rate, std::move(prediction)};
    return ratio;
  });
  limit.calm_beyond =
      system_.dispatch.placement == Placement::shortest && system_.scheduler.migration == Migration::none &&
      below.rate > 0 &&
      free_.at(below.rate, false, fitted_).response() < kCalmShare * below.prediction.response();
  return limit;
}

Limit Regimes::limit() const {
  return limit_.get([&] { return fixed_ ? congested_limit() : unhindered_limit(); });
}

Limit Regimes::congested_limit() const {
  const double free = free_limit_.rate;
  if (free == 0) return free_limit_;
  const double target = slow_response();
  LeastLoaded routing;
  const double unaided =
      reaching([&](double rate) { return congested(rate, routing).prediction.response() / target; });
  const State state = congested(unaided * (1 - tolerance_), routing);
  const double rate = std::min(state.rate, free);
  return {
      .rate = rate,
      .cluster = state.prediction.bottleneck,
      .uncongested_rate = free,
      .relapse_rate = std::min(rate, congested(relapse(unaided * (1 - tolerance_), routing), routing).rate)};
}

// By Little's law. A bag that enters meets the others only, so it sees the load of one bag fewer.
double Regimes::sustained_rate(double bags) const {
  const double others = std::max(kLightestLoad, 1 - 1 / bags);
  const double free =
      reaching([&](double rate) { return rate * free_.at(rate * others, true, fitted_).response() / bags; });
  if (!fixed_) return free;
  LeastLoaded routing;
  const double unaided = reaching(
      [&](double rate) { return rate * congested(rate * others, routing).prediction.response() / bags; });
  return std::min(free, congested(unaided * others * (1 - tolerance_), routing).rate / others);
}

Regimes::Outlook Regimes::at(double rate) const {
  Outlook outlook{free_.at(rate, false, fitted_)};
  if (!fixed_ || outlook.prediction.destinations.empty()) return outlook;
  const Limit limits = limit();
  const double relapse_rate = limits.relapse_rate.value_or(rate);
  if (rate <= relapse_rate) return outlook;
  const double aging_limit = system_.scheduler.aging_limit.value_or(0);
  const double lasting = std::lerp(relapse_rate, limits.uncongested_rate.value_or(rate),
                                   aging_limit / (aging_limit + kEnduringLimit));
  if (rate <= lasting) {
    outlook.note = fmt::format(
        "holds until a backlog forms: above a rate of {:.3g} the aging limit lets one persist", relapse_rate);
    return outlook;
  }
  LeastLoaded routing;
  const double most = reaching([&](double unaided) {
    return congested(unaided, routing).prediction.response() / (1e6 * outlook.prediction.response());
  });
  const double unaided = reaching(
      [&](double x) {
        const State state = congested(x, routing);
        return state.prediction.destinations.empty() ? kLargestRatio : state.rate / rate;
      },
      relapse(most * (1 - tolerance_), routing));
  State state = congested(unaided, routing);
  if (state.rate < rate * 0.99) state.prediction.destinations.clear();
  // Where migration adds nothing, as for one-task gangs, closing processors takes nothing away.
  if (state.prediction.response() < outlook.prediction.response()) return outlook;
  state.prediction.utilizations = outlook.prediction.utilizations;
  return {std::move(state.prediction),
          fmt::format("in the congested regime of the aging limit; rt is about {:.3g} until that sets in",
                      outlook.prediction.response())};
}

}  // namespace gangq::gang::solvers::queues
