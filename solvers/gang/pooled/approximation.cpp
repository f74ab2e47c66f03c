#include "gangq/solvers/gang/pooled/approximation.hpp"

#include <cmath>
#include <limits>
#include <map>

#include <fmt/core.h>

#include "gangq/models/percentile_name.hpp"
#include "gangq/solvers/gang/levelling.hpp"
#include "gangq/solvers/gang/rows.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

constexpr const char* kMethod = "pooled-diffusion";

void append(std::vector<Slice>& mixture, const std::vector<Slice>& slices, double weight) {
  for (Slice slice : slices) {
    slice.weight *= weight;
    mixture.push_back(slice);
  }
}

/// The mean wait of the gangs of a size: that of the lots nearest to it.
double wait_of_size(const Cluster::State& state, double mean, int size) {
  const std::vector<Lot>& lots = state.pool.lots;
  const auto distance = [&](const Lot& lot) { return std::abs(lot.size - size); };
  const auto nearest = std::ranges::min_element(lots, {}, distance);
  return std::max(0.0, mean + state.waits.extra[nearest - lots.begin()]);
}

}  // namespace

Approximation::Approximation(const System& system, const Throughputs& exact, const Constants& constants)
    : system_(system), streams_(split(system)) {
  form_groups(exact, constants);
  if (!has_fixed_split(system)) {
    balance_loads(exact, constants);
    share_queues();
  }
  for (Group& group : groups_) {
    if (system.bags().profile && group.limit() > 0) group.fluid.emplace(group.cluster, group.sharing);
  }
}

void Approximation::form_groups(const Throughputs& exact, const Constants& constants) {
  std::map<int, std::size_t> by_size;
  for (const Stream& stream : streams_) {
    const int key = system_.dispatch.routing == Routing::by_gangs ? stream.cluster : stream.processors;
    const auto [entry, is_new] = by_size.try_emplace(key, groups_.size());
    if (is_new) {
      const auto known = exact.find(stream.processors);
      const Cluster cluster(system_, stream,
                            known == exact.end() ? std::nullopt : std::optional(known->second), constants);
      groups_.push_back({&stream, {}, cluster, ServiceTable(stream.bags.classes), stream.share});
    }
    groups_[entry->second].members.push_back(stream.cluster);
  }
}

/// Least-loaded routing is taken as the random split that loads the clusters as evenly as the fit allows.
void Approximation::balance_loads(const Throughputs& exact, const Constants& constants) {
  std::map<int, double> capacities;
  for (const int size : system_.clusters) capacities[size] = 1;
  for (const Group& group : groups_)
    capacities[group.stream->processors] = std::max(group.cluster.capacity(), 1e-9);
  if (system_.bags().tasks().max() <= std::ranges::min(system_.clusters)) {
    double total = 0;
    for (const int size : system_.clusters) total += capacities[size];
    for (Group& group : groups_) group.share = capacities[group.stream->processors] / total;
    return;
  }
  groups_.clear();
  streams_ = split(
      system_, levelled(system_, 1, [&](int size, double load) { return load * capacities[size]; }).takes);
  form_groups(exact, constants);
}

/// A cluster shares its queue with those that are as loaded as it is, as far as its bags fit them.
void Approximation::share_queues() {
  for (Group& group : groups_) {
    const Counts sizes = group.stream->bags.tasks();
    const double mean = sizes.mean();
    double capacity = 0;
    for (const Group& other : groups_) {
      double fits = 0;
      for (std::size_t i = 0; i < sizes.values.size() && sizes.values[i] <= other.stream->processors; ++i) {
        fits += sizes.probabilities[i] * sizes.values[i] / mean;
      }
      const double alike = std::min(group.limit() / other.limit(), other.limit() / group.limit());
      capacity += other.members.size() * other.cluster.capacity() * fits * std::pow(alike, 8);
    }
    group.sharing = group.limit() > 0 ? std::max(1.0, capacity / group.cluster.capacity()) : 1;
  }
}

std::optional<Cluster::State> Approximation::state(const Group& group, double rate) const {
  const double share = rate / group.limit();
  return group.cluster.at(
      group.fluid ? group.fluid->steady_equivalent(*system_.bags().profile, share) : share, group.sharing);
}

Balance Approximation::backlog() const {
  std::vector<double> limits(system_.clusters.size());
  for (const Group& group : groups_) {
    for (const int member : group.members) limits[member] = group.limit();
  }
  std::vector<double> rates;
  rates.reserve(streams_.size());
  for (const Stream& stream : streams_) rates.push_back(limits[stream.cluster]);
  Balance found = lowest(streams_, rates);
  if (found.rate == 0) return found;

  const double target =
      system_.backlog_slowdown * ServiceTable(system_.bags().classes).largest(system_.bags().gangs);
  const auto overshoot = [&](double share) {
    double response = 0;
    for (const Group& group : groups_) {
      const auto steady = state(group, share * found.rate);
      if (!steady) return std::numeric_limits<double>::infinity();
      response +=
          group.members.size() * group.share * bag_time(steady->pool, group.table, steady->waits).mean;
    }
    return response / target;
  };
  // Near the limit rt is inversely proportional to the slack, so two steps find it.
  constexpr double kNear = 0.02;
  double slack = kNear * overshoot(1 - kNear);
  if (slack < kNear) slack *= overshoot(1 - std::max(slack, 1e-12));
  if (slack >= kNear) {
    const auto spare = [&](double share) {
      return (share == 0 ? system_.backlog_slowdown : 1 / overshoot(share)) - 1;
    };
    slack = 1 - queueing::find_root(spare, 0, 1 - kNear, 2e-3);
  }
  found.rate *= 1 - slack;
  return found;
}

std::vector<Row> Approximation::rows(double rate, const std::vector<double>& percentiles) const {
  MeanTimes means(system_);
  std::vector<Slice> responses;
  std::vector<Slice> waits;
  std::vector<double> busy(system_.clusters.size(), priority_load_per_cluster(system_));
  for (const Group& group : groups_) {
    const auto steady = state(group, rate);
    if (!steady) {
      return {no_value(
          "rt", Kind::approximation, kMethod, Status::unsupported,
          fmt::format("cluster {} is expected not to keep up with this rate", group.members.front() + 1))};
    }
    const Pool& pool = steady->pool;
    const BagTime time = bag_time(pool, group.table, steady->waits);
    const double share = group.members.size() * group.share;
    const double mean = steady->waits.mean(pool.gangs);
    means.add(group.stream->bags, share, time.mean, time.weighted,
              [&](int size) { return wait_of_size(*steady, mean, size); });
    append(responses, time.slices, share);
    append(waits, wait_slices(pool, steady->waits), share * pool.gangs.mean() / system_.bags().gangs.mean());
    for (const int member : group.members)
      busy[member] += rate * group.share * pool.gangs.mean() * pool.work();
  }
  std::vector<Row> rows = means.rows(Kind::approximation, kMethod);
  for (const auto& [metric, slices] : {std::pair{"rt", &responses}, std::pair{"wait", &waits}}) {
    for (const double percent : percentiles) {
      const std::string name = percentile_name(metric, percent);
      rows.push_back(system_.bags().profile
                         ? no_value(name, Kind::approximation, kMethod, Status::unsupported,
                                    "only means are approximated under bags.profile")
                         : Row{name, Kind::approximation, kMethod, quantile_of(*slices, percent / 100)});
    }
  }
  add_utilizations(system_, busy, Kind::approximation, kMethod, rows);
  return rows;
}

}  // namespace gangq::gang::solvers::pooled
