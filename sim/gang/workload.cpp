#include "gangq/sim/gang/workload.hpp"

#include <algorithm>
#include <cmath>

namespace gangq::gang::sim {

Census::Census(const System& system) : has_priority(system.priority.rate > 0) {
  if (system.replay() == nullptr) {
    sizes = system.bags().tasks().values;
    return;
  }
  std::vector<bool> occurs(system.processors() + 1);
  for (const TraceJob& job : *system.replay()->jobs) {
    has_priority = has_priority || job.priority;
    if (job.priority) continue;
    occurs.at(job.tasks) = true;
    trace_bags += job.continues_bag ? 0 : 1;
  }
  for (int size = 1; size < std::ssize(occurs); ++size) {
    if (occurs[size]) sizes.push_back(size);
  }
}

Workload::Workload(const System& system, const RunRequest& request, bool held) : owed_(request.preload) {
  using engine::Purpose;
  using engine::Stream;
  if (const Replay* replay = system.replay()) {
    trace_ = *replay->jobs;
    load_factor_ = replay->load_factor;
    next_time_ = trace_.empty() ? kNever : trace_.front().arrival / load_factor_;
    return;
  }
  const Bags& bags = system.bags();
  if (held) held_.emplace(owed_, bags.rate);
  std::vector<double> weights;
  for (const GangClass& of : bags.classes) {
    const auto index = static_cast<std::uint32_t>(2 * weights.size());
    weights.push_back(of.probability);
    classes_.push_back({engine::sample(of.tasks, Stream(request, Purpose::sizes, index + 2)),
                        engine::sample(of.service, Stream(request, Purpose::service, index))});
    if (system.priority.restart == Restart::resample) {
      classes_.back().resample = engine::sample(of.service, Stream(request, Purpose::service, index + 1));
    }
  }
  mixed_ = classes_.size() > 1;
  gap_ = engine::sample(bags.interarrival(), Stream(request, Purpose::arrivals));
  gangs_ = engine::sample(bags.gangs, Stream(request, Purpose::sizes, 0));
  class_ = engine::sample_index(weights, Stream(request, Purpose::sizes, 1));
  if (bags.profile) {
    period_ = bags.profile->period;
    shares_ = {0};
    for (const double factor : bags.profile->factors) shares_.push_back(shares_.back() + factor);
    const double total = shares_.back();
    for (double& share : shares_) share /= total;
  }
  if (owed_ == 0) advance_in_general();
}

double Workload::resample(const Gang& gang) { return classes_[gang.origin].resample.value()(); }

int Workload::gangs_in_trace_bag() const {
  std::size_t end = row_ + 1;
  while (end < trace_.size() && trace_[end].continues_bag) ++end;
  return static_cast<int>(end - row_);
}

void Workload::advance_in_general() {
  if (held_) held_->arrived();
  if (owed_ > 0) --owed_;
  if (owed_ > 0) return;
  if (!trace_.empty()) {
    next_time_ = row_ < trace_.size() ? trace_[row_].arrival / load_factor_ : kNever;
  } else if (held_) {
    next_time_ = held_->next_arrival(next_time_, gap_());
  } else {
    clock_ += gap_();
    plain_ = shares_.empty();
    next_time_ = plain_ ? clock_ : std::max(next_time_, under_profile(clock_));
  }
}

// The time by which the profile has brought as many arrivals as the mean rate would by `clock`.
double Workload::under_profile(double clock) const {
  const double periods = std::floor(clock / period_);
  const double share = clock / period_ - periods;
  const auto part = std::upper_bound(shares_.begin() + 1, shares_.end() - 1, share) - shares_.begin() - 1;
  const double within = (share - shares_[part]) / (shares_[part + 1] - shares_[part]);
  return (periods + (static_cast<double>(part) + within) / static_cast<double>(shares_.size() - 1)) * period_;
}

}  // namespace gangq::gang::sim
