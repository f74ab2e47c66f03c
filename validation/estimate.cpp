#include "gangq/validation/estimate.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gangq/validation/steady_state.hpp"
#include "gangq/validation/terminating.hpp"

namespace gangq::validation {
namespace {

constexpr const char* kReplications = "replications";
constexpr const char* kPaired = "paired";

void set_interval(Row& row, const Interval& interval) {
  if (!std::isfinite(interval.low) || !std::isfinite(interval.high)) return;
  row.low = interval.low;
  row.high = interval.high;
}

std::string caveat(const Row& row, const Measure& measure, std::int64_t runs) {
  if (!row.high) return runs == 1 ? "one run gives no interval" : "too few observations for an interval";
  if (measure.form == Measure::Form::event_share && measure.value == 0 && *row.high > 0)
    return "none was seen";
  return "";
}

std::vector<Curve> diagnostics(const Finding& finding, const Simulation::Traits& traits, double confidence) {
  std::vector<Curve> curves;
  if (traits.horizon == Simulation::Horizon::steady_state) {
    Curve& course = curves.emplace_back(finding.pool.course().curve("empty start"));
    course.mark = static_cast<double>(finding.pool.requests().front().warmup);
    course.mark_label = "end of warm-up";
  }
  curves.append_range(finding.curves);
  if (finding.has_intervals && traits.infinite_variance.empty())
    curves.push_back(finding.pool.interval_curve(confidence));
  std::erase_if(curves, [](const Curve& curve) { return curve.x.size() < 2; });
  return curves;
}

Estimate without_value(const Simulation::Traits& traits, Status status, std::string why) {
  return {.rows = {no_value(traits.main_metric, Kind::simulation, kReplications, status, std::move(why))}};
}

Estimate summarise(const Finding& finding, const Simulation::Traits& traits, const RunSettings& settings) {
  Estimate result;
  if (finding.status == Status::unstable) {
    result = without_value(traits, Status::unstable, finding.note);
  } else if (!finding.pool.main()) {
    result = without_value(traits, Status::unsupported, "no run measured " + traits.main_metric);
  }
  result.requests = finding.pool.requests();
  result.curves = diagnostics(finding, traits, settings.confidence);

  std::vector<Measure> measures = finding.pool.measures(settings);
  std::stable_partition(measures.begin(), measures.end(),
                        [&](const Measure& one) { return one.metric == traits.main_metric; });
  for (Measure& measure : measures) {
    Row& row = result.rows.emplace_back(Row{.metric = measure.metric,
                                            .kind = Kind::simulation,
                                            .method = kReplications,
                                            .value = measure.value,
                                            .status = finding.status,
                                            .note = finding.note});
    if (!traits.infinite_variance.empty() && measure.form == Measure::Form::ratio) {
      row.status = Status::not_converged;
      row.note = "no interval for a mean, as the variance may be infinite: " + traits.infinite_variance;
    } else if (finding.has_intervals) {
      set_interval(row, measure.interval(1 - settings.confidence));
      if (row.note.empty()) row.note = caveat(row, measure, finding.pool.size());
      result.measures.push_back(std::move(measure));
    }
  }
  return result;
}

/// The interval of other / baseline. Run i of both used the same random numbers, so their errors
/// partly cancel; a run without a partner adds its whole error.
Interval paired_quotient(const Measure& baseline, const Measure& other, double risk) {
  const double quotient = other.value / baseline.value;
  Scatter scatter{other.scatter.errors, std::min(baseline.scatter.freedom, other.scatter.freedom)};
  scatter.errors.resize(std::max(scatter.errors.size(), baseline.scatter.errors.size()));
  for (std::size_t run = 0; run < baseline.scatter.errors.size(); ++run)
    scatter.errors[run] -= quotient * baseline.scatter.errors[run];
  for (double& error : scatter.errors) error /= baseline.value;
  const auto [less, more] = scatter.around(0, risk);
  if (quotient <= 0) return {quotient + less, quotient + more};
  return {quotient * std::exp(less / quotient), quotient * std::exp(more / quotient)};
}

}  // namespace

Estimate estimate(const Simulation::Traits& traits, const RunSettings& settings, const Runner& runner) {
  Experiment experiment(traits, settings, runner);
  try {
    const bool endless = traits.horizon == Simulation::Horizon::steady_state;
    return summarise(endless ? run_steady_state(experiment) : run_terminating(experiment), traits, settings);
  } catch (const Overload& overload) {
    return without_value(traits, Status::unstable,
                         fmt::format("overloaded in simulation: {}", overload.what()));
  }
}

Row reduction(const std::string& metric, const Estimate& baseline, const Estimate& other,
              const RunSettings& settings) {
  const std::string name = "d_" + metric;
  const Row* before = find_row(baseline.rows, metric, true);
  const Row* after = find_row(other.rows, metric, true);
  if (before == nullptr || after == nullptr) {
    const std::vector<Row>& rows = (before == nullptr ? baseline : other).rows;
    const bool unstable = !rows.empty() && rows.front().status == Status::unstable;
    return no_value(name, Kind::simulation, kPaired, unstable ? Status::unstable : Status::unsupported,
                    fmt::format("{} has no {}", before == nullptr ? "the baseline" : "this point", metric));
  }
  if (before->value == 0)
    return no_value(name, Kind::simulation, kPaired, Status::unsupported,
                    "the baseline's " + metric + " is 0");

  const Row& worse = before->status > after->status ? *before : *after;
  Row row{.metric = name,
          .kind = Kind::simulation,
          .method = kPaired,
          .value = 1 - after->value.value_or(0) / before->value.value_or(1),
          .status = worse.status,
          .note = (&worse == before ? "at the baseline, " : "") + worse.note};
  const Measure* first = find_measure(baseline.measures, metric);
  const Measure* second = find_measure(other.measures, metric);
  if (first != nullptr && second != nullptr) {
    const auto [low, high] = paired_quotient(*first, *second, 1 - settings.confidence);
    set_interval(row, {1 - high, 1 - low});
  }
  return row;
}

}  // namespace gangq::validation
