#include "gangq/solvers/gang/pooled/emptying.hpp"

#include <cmath>

#include "gangq/solvers/queueing/broken_line.hpp"

namespace gangq::gang::solvers::pooled {

namespace {

/// The probability of at most `count`, which need not be whole, under the Poisson law that has `none`.
double at_most(double count, double none) {
  double sum = none;
  if (count == 0 || none <= 0) return sum;
  const double mean = -std::log(none);
  for (int more = 1; more < count + 1; ++more) sum += (none *= mean / more) * std::min(1.0, count + 1 - more);
  return sum;
}

}  // namespace

Emptying::Emptying(const Pool& pool, double busy) : times_{0} {
  const int widest = pool.largest();
  double tasks = 0;
  double work = 0;
  double mean = 0;
  double longest = 0;
  for (const Lot& lot : pool.lots) {
    if (lot.size == widest) {
      share_ += lot.probability;
      own_ += (lot.mean - own_) * lot.probability / share_;
      continue;
    }
    tasks += lot.probability * lot.size;
    work += lot.probability * lot.work();
    mean += lot.probability * lot.mean;
    longest = std::max(longest, lot.mean * (30 * lot.relative_square() +
                                            lot.service->quantile(1 - 1e-9) / lot.service->mean()));
  }
  burst_ = std::max(1, static_cast<int>(std::lround(busy * (1 - share_) / tasks)));
  gap_ = work / (1 - share_) / busy;
  constexpr int kSteps = 160;
  const double scale = mean / (1 - share_) / 2;
  for (int step = 1; step <= kSteps; ++step)
    times_.push_back(scale * std::expm1(std::log1p(longest / scale) * step / kSteps));
}

Emptying::Cost Emptying::cost(const queueing::Function& running, double spared) const {
  std::vector<double> done;
  done.reserve(times_.size());
  for (const double time : times_) done.push_back(1 - running(time) / (1 - share_));
  const auto done_by = [&](double time) {
    return time < times_.back() ? queueing::on_line(times_, done, time) : 1;
  };

  // The cycle has a geometric number of narrower gangs, taken in growing strides. Over it: the moments of
  // the wait M and of the time Y = M + the time until the last start, and the covariance of Y with the count.
  std::vector<double> later(times_.size(), 1);  // The probability that the gangs after the burst are done.
  Cost cost;
  double mean = 0;
  double square = 0;
  double by_count = 0;
  double taken = 0;
  for (double low = 1, stride = 1; std::pow(1 - share_, low) > 1e-5; low += stride) {
    stride = std::min(1 + 2 * std::floor(low / 12), 1 + 2 * std::floor(0.15 / share_));
    const double count = low + (stride - 1) / 2;
    const double weight = std::pow(1 - share_, low) - std::pow(1 - share_, low + stride);
    const double after = std::max(0.0, count - burst_);
    double first = 0;
    double second = 0;
    for (std::size_t i = 1; i < times_.size(); ++i) {
      const double time = (times_[i - 1] + times_[i]) / 2;
      later[i] *= std::pow(done_by(time + gap_ * (taken + after - 1) / 2), after - taken);
      const double waits =
          1 - at_most(spared, later[i] * std::pow(done_by(time + gap_ * after), count - after));
      first += (times_[i] - times_[i - 1]) * waits;
      second += (times_[i] - times_[i - 1]) * waits * 2 * time;
    }
    taken = after;
    const double starting = gap_ * after;
    cost.wait += weight * first;
    mean += weight * (starting + first);
    square += weight * (starting * starting + 2 * starting * first + second);
    by_count += weight * (starting + first) * (count + 1);
  }
  // The variance of Y - gap (count + 1), where gap is the mean time per gang.
  const double gap = share_ * (mean + own_);
  cost.variance = square - mean * mean - 2 * gap * (by_count - mean / share_) +
                  gap * gap * (1 - share_) / (share_ * share_);
  return cost;
}

}  // namespace gangq::gang::solvers::pooled
