#include "gangq/solvers/gang/fit/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "gangq/models/errors.hpp"

namespace gangq::gang::solvers {
namespace {

/// `counts` cut down to a list that a person can edit. The largest value and the commonest stay, since they
/// decide how jobs pack, and the smallest, so that its rows have the trace's names. Each other value goes to
/// the nearest of those.
std::map<int, std::size_t> shortened(const std::map<int, std::size_t>& counts) {
  constexpr std::size_t kMostValues = 12;
  if (counts.size() <= kMostValues) return counts;
  std::vector<std::pair<int, std::size_t>> commonest(counts.begin(), std::prev(counts.end()));
  std::ranges::stable_sort(commonest, std::greater(), &std::pair<int, std::size_t>::second);
  std::map<int, std::size_t> kept{{counts.begin()->first, 0}, {counts.rbegin()->first, 0}};
  for (std::size_t place = 0; kept.size() < kMostValues; ++place) kept[commonest[place].first] = 0;
  for (const auto& [value, count] : counts) {
    auto nearest = kept.lower_bound(value);
    if (nearest != kept.begin() && value - std::prev(nearest)->first < nearest->first - value) --nearest;
    nearest->second += count;
  }
  return kept;
}

FittedClass fit_class(SizeGroup group, const std::map<int, std::vector<double>>& runtimes_by_size) {
  FittedClass fitted{.group = group};
  std::vector<double> runtimes;
  for (auto entry = runtimes_by_size.find(group.least); entry != runtimes_by_size.upper_bound(group.most);
       ++entry) {
    const auto& [size, times] = *entry;
    fitted.sizes[size] = times.size();
    fitted.work += size * std::reduce(times.begin(), times.end());
    runtimes.append_range(times);
  }
  fitted.jobs = runtimes.size();
  fitted.sizes = shortened(fitted.sizes);
  // The model draws size and runtime apart, which would change the load where they go together.
  double tasks = 0;
  for (const auto& [size, count] : fitted.sizes) tasks += static_cast<double>(size) * count;
  const double work_apart = tasks / fitted.jobs * std::reduce(runtimes.begin(), runtimes.end());
  fitted.service = fit_service(std::move(runtimes), work_apart > 0 ? fitted.work / work_apart : 1);
  return fitted;
}

}  // namespace

FittedWorkload fit_workload(std::span<const TraceJob> jobs, std::optional<double> clock) {
  constexpr double kWeek = 7 * 86400;
  constexpr double kMondayToEpoch = 3 * 86400;  // 1970 began on a Thursday.
  const double shift = clock ? std::fmod(std::fmod(*clock + kMondayToEpoch, kWeek) + kWeek, kWeek) : 0;
  FittedWorkload fitted;
  std::vector<double> arrivals;
  std::vector<double> priority_runtimes;
  std::map<int, std::vector<double>> runtimes_by_size;
  double work = 0;
  double work_by_runtime = 0;
  int gangs = 0;
  for (std::size_t place = 0; place < jobs.size(); ++place) {
    const TraceJob& job = jobs[place];
    (job.priority ? priority_runtimes : runtimes_by_size[job.tasks]).push_back(job.runtime);
    if (job.priority) continue;
    work += job.tasks * job.runtime;
    work_by_runtime += job.tasks * job.runtime * job.runtime;
    if (++gangs == 1) arrivals.push_back(job.arrival + shift);
    if (place + 1 == jobs.size() || !jobs[place + 1].continues_bag) ++fitted.gangs[std::exchange(gangs, 0)];
  }
  if (arrivals.empty() || arrivals.back() - arrivals.front() < 1e-6) {
    throw InputError("no arrival rate can be fitted: the trace needs jobs that arrive at different times");
  }
  if (work == 0) throw InputError("no runtimes can be fitted: every job of the trace has a runtime of 0");

  fitted.span = arrivals.back() - arrivals.front();
  // A burst builds a queue if it comes within the time for which a typical busy processor stays busy.
  fitted.arrivals = fit_arrivals(arrivals, work_by_runtime / work);
  fitted.gangs = shortened(fitted.gangs);
  std::vector<int> sizes;
  sizes.reserve(runtimes_by_size.size());
  for (const auto& [size, runtimes] : runtimes_by_size) sizes.push_back(size);
  for (const SizeGroup group : size_groups(sizes))
    fitted.classes.push_back(fit_class(group, runtimes_by_size));
  if (!priority_runtimes.empty()) {
    fitted.priority_rate = priority_runtimes.size() / (jobs.back().arrival - jobs.front().arrival);
    fitted.priority_service = fit_service(std::move(priority_runtimes));
  }
  return fitted;
}

std::int64_t peak_demand(std::span<const TraceJob> jobs) {
  std::vector<std::pair<double, std::int32_t>> changes;
  changes.reserve(2 * jobs.size());
  std::int64_t peak = 0;
  for (const TraceJob& job : jobs) {
    const double start = job.arrival + std::max(job.recorded_wait, 0.0);
    changes.emplace_back(start, job.tasks);
    changes.emplace_back(start + job.runtime, -job.tasks);
    peak = std::max<std::int64_t>(peak, job.tasks);
  }
  std::ranges::sort(changes);
  std::int64_t held = 0;
  for (const auto& [time, change] : changes) peak = std::max(peak, held += change);
  return peak;
}

}  // namespace gangq::gang::solvers
