#include "gangq/validation/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace gangq::validation {
namespace {

/// A backlog that climbs steadily to this is overload. One that leaps there may rise to the ceiling.
constexpr double kBacklogLimit = 20'000;
constexpr std::int64_t kBacklogCeiling = 1'000'000;
/// A large system can settle far above the limit. It is overloaded only at this many times its scale.
constexpr double kLeastOverload = 500;
constexpr std::int64_t kMostRuns = 100'000;
/// Added runs aim at this share of the precision, so that the stop seldom depends on their luck.
constexpr double kAim = 0.85;
/// Without a finite variance no interval will come, so the runs get this share of the budget.
constexpr double kShareWithoutVariance = 0.1;

void check_laws(const RunRequest& request, const Replication& run) {
  for (const Law& law : run.laws) {
    if (std::abs(law.left - law.right) <= 1e-6 * std::abs(law.left) + 1e-9) continue;
    throw std::logic_error(fmt::format("the simulator broke {}: {} against {} (seed {}, replication {})",
                                       law.name, law.left, law.right, request.seed, request.replication));
  }
}

/// Whether the backlog was on average at least half of what a straight climb to the limit gives.
bool climbed(const RunRequest& request, const Replication& run) {
  double found = 0;
  double straight = 0;
  for (const Stretch& stretch : run.course) {
    found += stretch.backlog;
    straight += static_cast<double>(request.backlog_limit) * static_cast<double>(stretch.end) /
                static_cast<double>(run.arrivals);
  }
  return found >= straight / 2;
}

}  // namespace

Experiment::Experiment(const Simulation::Traits& traits, const RunSettings& settings, const Runner& runner)
    : traits_(traits), settings_(settings), runner_(runner), left_(settings.budget) {
  if (!traits.infinite_variance.empty()) left_ = std::llround(std::ceil(left() * kShareWithoutVariance));
}

Pool Experiment::explore(const Plan& plan) {
  Pool pool(traits_);
  make(pool, plan, std::exchange(next_explorer_, next_explorer_ + plan.runs));
  return pool;
}

void Experiment::make(Pool& pool, const Plan& plan, std::int64_t first) {
  const std::int64_t wanted = traits_.deterministic ? 1 : plan.runs;
  while (pool.size() < wanted) {
    std::vector<RunRequest> requests;
    for (std::int64_t index = pool.size(); index < wanted && requests.size() < Pool::kGroups; ++index) {
      requests.push_back({settings_.seed, static_cast<std::uint32_t>(first + index), plan.warmup, plan.length,
                          plan.preload, backlog_limit(plan.preload)});
    }
    std::vector<Replication> runs = run(requests);
    if (traits_.horizon == Simulation::Horizon::steady_state) resolve_overflows(requests, runs);
    for (std::size_t at = 0; at < runs.size(); ++at) pool.add(requests[at], runs[at]);
  }
}

std::vector<Replication> Experiment::run(std::span<const RunRequest> requests) {
  std::vector<Replication> runs = runner_(requests);
  for (std::size_t at = 0; at < runs.size(); ++at) {
    check_laws(requests[at], runs[at]);
    left_ -= runs[at].arrivals;
  }
  return runs;
}

std::int64_t Experiment::backlog_limit(std::int64_t preload) const {
  if (traits_.horizon != Simulation::Horizon::steady_state) return std::numeric_limits<std::int64_t>::max();
  return 2 * preload + std::llround(std::min(kBacklogLimit + 16 * traits_.scale + traits_.period, 2e7));
}

// One long job can pile up a backlog that then drains, so a lone or sudden overflow is run again with more
// room.
void Experiment::resolve_overflows(std::vector<RunRequest>& requests, std::vector<Replication>& runs) {
  const auto unfinished = [](const Replication& run) { return run.ending != Replication::Ending::complete; };
  for (std::size_t at = 0; at < runs.size(); ++at) {
    while (unfinished(runs[at])) {
      const std::size_t overflows = std::ranges::count_if(runs, unfinished);
      const bool high = static_cast<double>(requests[at].backlog_limit) >= kLeastOverload * traits_.scale;
      const bool steady = high && 2 * overflows > runs.size() && climbed(requests[at], runs[at]);
      if (steady || requests[at].backlog_limit >= kBacklogCeiling) throw Overload(runs[at].note);
      requests[at].backlog_limit = std::min(4 * requests[at].backlog_limit, kBacklogCeiling);
      runs[at] = std::move(run({&requests[at], 1}).front());
    }
  }
}

std::optional<double> Experiment::shortfall(const Pool& pool) const {
  const std::optional<Measure> main = pool.main();
  if (!main || !traits_.infinite_variance.empty()) return std::nullopt;
  const double excess = main->relative_half_width(settings_.confidence) / settings_.precision;
  return excess > 1 ? std::optional(std::pow(excess / kAim, 2)) : std::nullopt;
}

std::int64_t Experiment::next_size(const Pool& pool, double shortfall) const {
  const auto size = static_cast<double>(pool.size());
  const double affordable = size + std::floor(std::max(0.0, left()) / pool.cost_per_run());
  return std::llround(std::min({std::ceil(size * std::min(shortfall, 4.0)), affordable, double{kMostRuns}}));
}

Finding Experiment::conclude_short(Pool pool) const {
  if (pool.use_control() && !shortfall(pool))
    return {std::move(pool), Status::ok, "run.budget ended, so means are corrected by a control variate"};
  const std::optional<Measure> main = pool.main();
  const double reached = main ? main->relative_half_width(settings_.confidence) : kUnbounded.high;
  const bool spent = pool.size() < kMostRuns;
  std::string note = fmt::format("{} before {} reached run.precision",
                                 spent ? "run.budget ended" : "the most runs were made", traits_.main_metric);
  if (std::isfinite(reached)) {
    note += fmt::format(": it is known to {:.3g}%", 100 * reached);
    const double enough = static_cast<double>(settings_.budget) * shortfall(pool).value_or(1);
    if (spent) note += fmt::format(", and needs a budget of about {:.1e}", enough);
  }
  return {std::move(pool), Status::not_converged, note};
}

}  // namespace gangq::validation
