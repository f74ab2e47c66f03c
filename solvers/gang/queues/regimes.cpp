#include "gangq/solvers/gang/queues/regimes.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/tools/minima.hpp>
#include <fmt/core.h>

#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kLightestLoad = 1e-7;
constexpr double kRateTolerance = 2e-4;
constexpr double kLargestRatio = 50;
constexpr double kCalmShare = 0.1;
constexpr int kRelapseBits = 8;
constexpr double kEnduringLimit = 20;

}  // namespace

Regimes::Regimes(const System& system, const Corrections& fitted)
    : system_(system), fitted_(fitted), free_(system) {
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
  }
}

// A processor takes about L moved tasks and is then closed until its oldest task leaves. So migration makes
// up a share of order L s / W of what it could add, where W is the wait of the tasks that are found waiting.
Regimes::State Regimes::congested(double unaided_rate) const {
  Prediction prediction = fixed_.value().at(unaided_rate, true, fitted_);
  if (prediction.destinations.empty()) return {unaided_rate, std::move(prediction)};
  const double share =
      fitted_.aging * system_.scheduler.aging_limit.value_or(0) / (prediction.oldest + kLightestLoad);
  return {std::lerp(unaided_rate, std::max(unaided_rate, free_limit_.rate), std::min(1.0, share)),
          std::move(prediction)};
}

// The rate from `low` up at which `ratio`, which grows and may be infinite, is 1.
double Regimes::reaching(const std::function<double(double)>& ratio, double low) const {
  const auto excess = [&](double rate) { return std::log(std::min(ratio(rate), kLargestRatio)); };
  return queueing::find_root(excess, std::max(low, kLightestLoad * capacity_), capacity_, kRateTolerance);
}

// The unaided rate at which the congested regime sustains least.
double Regimes::relapse(double most_unaided) const {
  const auto rate = [&](double share) { return congested(share * most_unaided).rate; };
  return most_unaided * boost::math::tools::brent_find_minima(rate, 0.3, 1.0, kRelapseBits).first;
}

// The response time that defines the backlog rate; 0 where not even an empty system has one.
double Regimes::slow_response() const {
  return system_.backlog_slowdown * free_.at(kLightestLoad * capacity_, false, fitted_).largest_service();
}

Limit Regimes::unhindered_limit() const {
  const double target = slow_response();
  const double rate =
      target > 0 ? reaching([&](double x) { return free_.at(x, true, fitted_).response() / target; }) : 0;
  const double below = std::max(rate * (1 - kRateTolerance), kLightestLoad * capacity_);
  const auto response = [&](bool backlogged) { return free_.at(below, backlogged, fitted_).response(); };
  return {.rate = rate,
          .cluster = free_.at(std::max(rate, below), true, fitted_).bottleneck,
          .calm_beyond = response(false) < kCalmShare * response(true)};
}

Limit Regimes::limit() const {
  if (!fixed_) return unhindered_limit();
  const double free = free_limit_.rate;
  if (free == 0) return free_limit_;
  const double target = slow_response();
  const double unaided =
      reaching([&](double rate) { return congested(rate).prediction.response() / target; });
  const State state = congested(unaided * (1 - kRateTolerance));
  const double rate = std::min(state.rate, free);
  return {.rate = rate,
          .cluster = state.prediction.bottleneck,
          .uncongested_rate = free,
          .relapse_rate = std::min(rate, congested(relapse(unaided * (1 - kRateTolerance))).rate)};
}

// By Little's law. A bag that enters meets the others only, so it sees the load of one bag fewer.
double Regimes::sustained_rate(double bags) const {
  const double others = std::max(kLightestLoad, 1 - 1 / bags);
  const double free =
      reaching([&](double rate) { return rate * free_.at(rate * others, true, fitted_).response() / bags; });
  if (!fixed_) return free;
  const double unaided =
      reaching([&](double rate) { return rate * congested(rate * others).prediction.response() / bags; });
  return std::min(free, congested(unaided * others * (1 - kRateTolerance)).rate / others);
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
  const double most = reaching([&](double unaided) {
    return congested(unaided).prediction.response() / (1e6 * outlook.prediction.response());
  });
  const double unaided = reaching(
      [&](double x) {
        const State state = congested(x);
        return state.prediction.destinations.empty() ? kLargestRatio : state.rate / rate;
      },
      relapse(most * (1 - kRateTolerance)));
  State state = congested(unaided);
  if (state.rate < rate * 0.99) state.prediction.destinations.clear();
  state.prediction.utilizations = outlook.prediction.utilizations;
  return {std::move(state.prediction),
          fmt::format("in the congested regime of the aging limit; rt is about {:.3g} until that sets in",
                      outlook.prediction.response())};
}

}  // namespace gangq::gang::solvers::queues
