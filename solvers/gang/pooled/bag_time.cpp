#include "gangq/solvers/gang/pooled/bag_time.hpp"

#include <cmath>
#include <map>

#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

constexpr std::size_t kTableSteps = 120;
constexpr std::size_t kMostCounts = 12;
constexpr int kMostAges = 256;

/// Times that resolve the whole of `law` in about `steps` intervals. A jump gets an interval of its own.
void add_knots(const Distribution& law, std::size_t steps, std::vector<double>& knots) {
  const auto* discrete = law.as<Distribution::Discrete>();
  const bool few = discrete != nullptr && discrete->values.size() <= steps;
  for (std::size_t i = 0; i < (few ? discrete->values.size() : steps); ++i) {
    // Odds from 10^-6 to 10^12, closest together near the median.
    const double log_odds = 2 * std::sinh(-2.6 + 5.9 * (i + 1) / steps);
    knots.push_back(few ? discrete->values[i] : law.quantile(1 / (1 + std::exp(-log_odds))));
    if (discrete != nullptr) knots.push_back(knots.back() * (1 - 1e-9));
  }
}

/// A few counts that stand for `gangs` and have its mean.
std::map<int, double> few_counts(const Counts& gangs) {
  std::map<int, double> few;
  const std::size_t stride = (gangs.values.size() - 1) / kMostCounts + 1;
  for (std::size_t i = 0; i < gangs.values.size(); ++i) {
    const int low = gangs.values[i - i % stride];
    const int high = gangs.values[std::min(i - i % stride + stride, gangs.values.size() - 1)];
    const double up = high > low ? static_cast<double>(gangs.values[i] - low) / (high - low) : 0;
    few[low] += gangs.probabilities[i] * (1 - up);
    if (up > 0) few[high] += gangs.probabilities[i] * up;
  }
  return few;
}

/// The ages of a bag's gangs as its last starts. A step of t between two starts is an age of -m log(1 - t/m),
/// since a gang of mean m outlives it with probability 1 - t/m: never, where gangs run one at a time.
std::vector<double> ages_at_last_start(const Waits& waits, int count, double mean, double stretch) {
  std::vector<double> ages{0};
  for (int j = count - 1; j > 0; --j) {
    const double step = (waits.by_position[j] - waits.by_position[j - 1]) / mean;
    if (step > 1 - 1e-9) break;
    ages.push_back(ages.back() - mean / stretch * std::log1p(-step));
  }
  return ages;
}

/// The mean of the largest `extra` among `count` gangs.
double largest_extra(const Pool& pool, const Waits& waits, int count) {
  std::multimap<double, double> sorted;
  for (std::size_t i = 0; i < pool.lots.size(); ++i) sorted.emplace(waits.extra[i], pool.lots[i].probability);
  double mean = 0;
  double below = 0;
  for (const auto& [extra, probability] : sorted) {
    mean += extra * (std::pow(below + probability, count) - std::pow(below, count));
    below += probability;
  }
  return mean;
}

}  // namespace

double quantile_of(const std::vector<Slice>& slices, double p) {
  double mean = 0;
  for (const Slice& slice : slices) mean += slice.weight * (slice.high + slice.delayed * slice.delay);
  const auto survival = [&](double t) {
    double sum = 0;
    for (const Slice& slice : slices) {
      const double width = slice.high - slice.low;
      const double before =
          std::clamp(t - slice.low, 0.0, width);  // The part of the slice that t has passed.
      double outlasts = t < slice.low ? 1 : width > 0 ? 1 - before / width : 0;
      if (t >= slice.low && slice.delay > 0) {
        const double over = width > 0 ? -std::expm1(-before / slice.delay) * slice.delay / width : 1;
        outlasts += slice.delayed * over * std::exp((slice.low + before - t) / slice.delay);
      }
      sum += slice.weight * outlasts;
    }
    return sum;
  };
  return queueing::quantile_of(survival, p, mean, 1e-6);
}

ServiceTable::ServiceTable(const std::vector<GangClass>& classes) {
  std::vector<double> knots{0};
  double tasks = 0;
  for (const GangClass& of : classes) {
    add_knots(of.service, std::clamp<std::size_t>(2 * kTableSteps / classes.size(), 2, kTableSteps), knots);
    tasks += of.probability * of.tasks.mean();
  }
  std::ranges::sort(knots);
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  times_ = {0};
  for (std::size_t i = 1; i < knots.size(); ++i)
    times_.insert(times_.end(), {(knots[i - 1] + knots[i]) / 2, knots[i]});
  done_.assign(times_.size(), 1);
  done_by_tasks_ = done_;
  for (const GangClass& of : classes) {
    const double task_share = of.probability * of.tasks.mean() / tasks;
    for (std::size_t i = 0; i < times_.size(); ++i) {
      const double survival = of.service.survival(times_[i]);
      done_[i] = std::max(0.0, done_[i] - of.probability * survival);
      done_by_tasks_[i] -= task_share * survival;
    }
  }
}

double ServiceTable::integral(const std::function<double(std::size_t)>& at) const {
  double sum = 0;
  double left = at(0);
  for (std::size_t i = 2; i < times_.size(); i += 2) {
    const double right = at(i);
    sum += (times_[i] - times_[i - 2]) * (left + 4 * at(i - 1) + right) / 6;
    left = right;
  }
  return sum;
}

double ServiceTable::last_finish(const std::vector<double>& ages) const {
  std::vector<double> all_done = done_;
  const std::size_t stride = (ages.size() - 1) / kMostAges + 1;
  for (std::size_t gang = 1; gang < ages.size(); gang += stride) {
    const std::size_t alike = std::min(stride, ages.size() - gang);
    std::size_t next = 1;
    for (std::size_t i = 0; i < times_.size(); ++i) {
      const double time = times_[i] + ages[gang + alike / 2];
      while (next < times_.size() && times_[next] <= time) ++next;
      if (next == times_.size()) break;
      const double done = std::lerp(done_[next - 1], done_[next],
                                    (time - times_[next - 1]) / (times_[next] - times_[next - 1]));
      all_done[i] *= alike == 1 ? done : std::pow(done, alike);
    }
  }
  return integral([&](std::size_t i) { return 1 - all_done[i]; });
}

double ServiceTable::largest(int count, bool by_tasks) const {
  const std::vector<double>& one = by_tasks ? done_by_tasks_ : done_;
  return integral([&](std::size_t i) { return 1 - one[i] * std::pow(done_[i], count - 1); });
}

double ServiceTable::largest(const Counts& gangs) const {
  double mean = 0;
  for (const auto& [count, probability] : few_counts(gangs)) mean += probability * largest(count);
  return mean;
}

std::vector<Slice> ServiceTable::slices(int count) const {
  std::vector<Slice> slices;
  double below = 0;
  for (std::size_t i = 0; i < times_.size(); ++i) {
    const double done = std::pow(done_[i], count);
    if (done > below) slices.push_back({done - below, times_[i > 0 ? i - 1 : 0], times_[i]});
    below = done;
  }
  return slices;
}

BagTime bag_time(const Pool& pool, const ServiceTable& table, const Waits& waits) {
  const double running = pool.expect(&Lot::mean);
  const double stretch = running / table.largest(1);
  const double size = pool.expect(&Lot::size);
  const double wait = waits.mean(pool.gangs);
  double delay = 0;  // The mean of an exponential delay that has the waits' first two moments.
  double extra_by_tasks = 0;
  for (std::size_t i = 0; i < pool.lots.size(); ++i) {
    const Lot& lot = pool.lots[i];
    const double own = wait + waits.extra[i];
    if (wait > 0 && own > 0 && waits.delayed[i] > 0)
      delay += lot.probability * own / wait * own / waits.delayed[i];
    extra_by_tasks += lot.probability * lot.size / size * waits.extra[i];
  }
  BagTime time;
  for (const auto& [count, probability] : few_counts(pool.gangs)) {
    const double largest = stretch * table.largest(count);
    const double straggler =
        waits.straggling * largest_extra(pool, waits, count) + waits.scatter * wait * std::log(count);
    const double ahead = waits.by_position[0] + straggler;
    const double own = waits.by_position[count - 1] - waits.by_position[0] +
                       stretch * table.last_finish(ages_at_last_start(waits, count, running, stretch));
    time.mean += probability * (ahead + own);
    // Weighting by tasks makes one gang of the bag larger, which holds up the gangs behind it.
    const double longer = stretch * table.largest(count, true) - largest;
    time.weighted += probability * count / pool.gangs.mean() *
                     (ahead + own + longer + extra_by_tasks * (count + 1) / (2 * count));
    const double mean_delay =
        ahead > 0 ? std::max(delay * ahead / std::max(wait + straggler, ahead), ahead) : 0;
    for (const Slice& slice : table.slices(count)) {
      const double scale = stretch * own / largest;
      time.slices.push_back({probability * slice.weight, scale * slice.low, scale * slice.high,
                             ahead > 0 ? ahead / mean_delay : 0, mean_delay});
    }
  }
  return time;
}

std::vector<Slice> wait_slices(const Pool& pool, const Waits& waits) {
  const double mean = waits.mean(pool.gangs);
  std::vector<Slice> slices;
  for (std::size_t i = 0; i < pool.lots.size(); ++i) {
    const double delayed = waits.delayed[i];
    slices.push_back({pool.lots[i].probability, 0, 0, delayed,
                      delayed > 0 ? std::max(0.0, mean + waits.extra[i]) / delayed : 0});
  }
  return slices;
}

}  // namespace gangq::gang::solvers::pooled
