#include "gangq/validation/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

namespace gangq::validation {
namespace {

/// A failure needs this much stronger evidence than a lack of agreement does.
constexpr double kFailureOdds = 5;
/// Events that were never seen may come in clusters this much larger than their interval assumes.
constexpr double kUnseenClusters = 10;

struct Judgement {
  Outcome outcome;
  std::string note;
};

/// One solver's value, and what the simulation has on the same metric.
struct Claim {
  const Evidence& point;
  const Row& theory;
  double value;
  const Measure* measure;  ///< Null where the simulation has no interval to offer.

  [[nodiscard]] const Row& main_row() const { return point.simulation.rows.front(); }
  [[nodiscard]] double main_size() const { return std::abs(main_row().value.value_or(0)); }
  [[nodiscard]] bool on_main_metric() const { return theory.metric == main_row().metric; }
  [[nodiscard]] const RunSettings& run() const { return point.settings.run; }

  [[nodiscard]] Interval with_rounding(const Interval& interval) const {
    // A difference of times, such as a wait of 0, is rounded at the scale of the main metric.
    const double slack = kRounding * std::max(std::abs(value), 1e-3 * main_size());
    return {interval.low - slack, interval.high + slack};
  }
  /// Whether the claim could be true if the true value lay in `interval`.
  [[nodiscard]] bool fits(const Interval& interval) const {
    const auto [low, high] = with_rounding(interval);
    return (theory.kind == Kind::lower_bound || low <= value) &&
           (theory.kind == Kind::upper_bound || value <= high);
  }
};

/// Why nothing can be concluded at this point, or "".
std::string obstacle(const Claim& claim) {
  const Row& main = claim.main_row();
  if (main.status != Status::ok) return fmt::format("the simulation is {}", name_of(main.status));
  if (claim.theory.status != Status::ok)
    return fmt::format("the solver's value is {}", name_of(claim.theory.status));
  const Measure* measure = find_measure(claim.point.simulation.measures, main.metric);
  if (measure == nullptr || claim.measure == nullptr || !main.high) return "the simulation has no interval";
  if (measure->relative_half_width(claim.run().confidence) > claim.run().precision)
    return "the simulation is less precise than run.precision";
  return "";
}

/// The values that the simulation cannot rule out, allowing for what its runs may have missed.
Interval conceivable(const Claim& claim, double risk) {
  const Measure& measure = *claim.measure;
  Interval interval = measure.interval(risk);
  // Far out, the error of a positive mean is nearer to a factor than to a difference.
  if (measure.value > 0) interval.high += std::pow(interval.high - measure.value, 2) / (2 * measure.value);
  if (measure.form == Measure::Form::event_share) {
    if (measure.value == 0) interval.high *= kUnseenClusters;
  } else if (measure.usual) {
    const double slack =
        claim.run().precision * (measure.usual == 0 ? claim.main_size() : std::abs(*measure.usual));
    interval = {interval.low - slack, interval.high + slack};
  }
  return interval;
}

/// Exact values and bounds. `risk` is this comparison's share of the risk of the whole study.
Judgement judge_proof(const Claim& claim, double risk) {
  const Measure& measure = *claim.measure;
  const bool exact = claim.theory.kind == Kind::exact;
  if (!claim.fits(conceivable(claim, risk / kFailureOdds)))
    return {Outcome::fail,
            exact ? "the simulation rules this value out" : "the simulation breaks this bound"};
  if (!claim.fits(measure.interval(risk)))
    return {Outcome::inconclusive, "the simulation disagrees, but chance may explain it"};

  const auto [low, high] = measure.interval(1 - claim.run().confidence);
  const bool equal = claim.with_rounding({measure.value, measure.value}).contains(claim.value);
  const bool clear = !exact && claim.fits({low, low}) && claim.fits({high, high});
  if (equal || clear || measure.relative_half_width(claim.run().confidence) <= claim.run().precision)
    return {Outcome::pass, ""};
  return {Outcome::inconclusive, "consistent, but this metric is less precise than run.precision"};
}

/// The range of (theory - simulation) / simulation, which is unbounded if the simulation may be 0.
Interval error_range(const Claim& claim) {
  const auto [low, high] = claim.measure->interval(1 - claim.run().confidence);
  if (low <= 0 && high >= 0) {
    const bool positive = claim.value > 0 && claim.measure->value >= 0 && high > 0;
    return {positive ? claim.value / high - 1 : kUnbounded.low, kUnbounded.high};
  }
  const double first = claim.value / high - 1;
  const double second = claim.value / low - 1;
  return {std::min(first, second), std::max(first, second)};
}

Judgement judge_approximation(const Claim& claim) {
  const double tolerance = claim.point.settings.tolerance;
  if (claim.measure->usual == 0 || claim.measure->value == 0) {
    // A relative error means nothing here.
    if (claim.with_rounding({claim.measure->value, claim.measure->value}).contains(claim.value))
      return {Outcome::pass, ""};
    if (claim.value / (1 + tolerance) > conceivable(claim, 1 - claim.run().confidence).high)
      return {Outcome::fail, "the simulation finds next to none"};
    return {Outcome::inconclusive, "the simulation saw too little of this metric"};
  }
  const auto [low, high] = error_range(claim);
  if (low >= -tolerance && high <= tolerance) return {Outcome::pass, ""};
  if (low > tolerance || high < -tolerance)
    return {Outcome::fail, fmt::format("the error is over {:.3g}%", 100 * tolerance)};
  return {Outcome::inconclusive, fmt::format("the error may be on either side of {:.3g}%", 100 * tolerance)};
}

Comparison judge(const Claim& claim, double risk) {
  const Row& theory = claim.theory;
  Comparison comparison{claim.point.point, theory.metric, theory.method, theory.kind};
  const Row* simulated = find_row(claim.point.simulation.rows, theory.metric, true);
  const double measured = simulated == nullptr ? NAN : simulated->value.value_or(NAN);
  const double error = claim.value == measured ? 0 : claim.value / measured - 1;
  if (std::isfinite(error)) comparison.error = error;
  if (comparison.error && claim.measure != nullptr) {
    if (const auto [low, high] = error_range(claim); std::isfinite(low) && std::isfinite(high)) {
      comparison.low = low;
      comparison.high = high;
    }
  }
  comparison.note = obstacle(claim);
  if (!comparison.note.empty()) return comparison;
  const Judgement judgement =
      theory.kind == Kind::approximation ? judge_approximation(claim) : judge_proof(claim, risk);
  comparison.outcome = judgement.outcome;
  comparison.note = judgement.note;
  return comparison;
}

std::vector<Claim> claims_of(std::span<const Evidence> points) {
  std::vector<Claim> claims;
  for (const Evidence& point : points) {
    const std::vector<Row>& simulated = point.simulation.rows;
    for (const Row& theory : point.theory) {
      if (!theory.value || !std::ranges::contains(simulated, theory.metric, &Row::metric)) continue;
      claims.push_back(
          {point, theory, *theory.value, find_measure(point.simulation.measures, theory.metric)});
    }
  }
  return claims;
}

}  // namespace

// Bonferroni's correction, with half of the risk kept for the main metric so that it loses least power.
std::vector<Comparison> compare(std::span<const Evidence> points) {
  const std::vector<Claim> claims = claims_of(points);
  std::array<double, 2> proofs{};  // On other metrics, and on the main one.
  for (const Claim& claim : claims)
    proofs[claim.on_main_metric()] += claim.theory.kind != Kind::approximation;
  const double families = proofs[0] > 0 && proofs[1] > 0 ? 2 : 1;

  std::vector<Comparison> comparisons;
  comparisons.reserve(claims.size());
  for (const Claim& claim : claims) {
    const double family = std::max(1.0, proofs[claim.on_main_metric()]);
    comparisons.push_back(judge(claim, (1 - claim.run().confidence) / families / family));
  }
  return comparisons;
}

}  // namespace gangq::validation
