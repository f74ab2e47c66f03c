#include "gangq/solvers/gang/routing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace gangq::gang::solvers {
namespace {

/// The stream in which a bag has `gangs.values[i]` gangs with probability `arrivals[i]` per bag of the
/// system.
Stream stream_of(const System& system, int cluster, const std::vector<double>& arrivals) {
  Stream stream{cluster, system.clusters[cluster], std::accumulate(arrivals.begin(), arrivals.end(), 0.0)};
  if (stream.share == 0) return stream;
  const Bags& all = system.bags();
  stream.bags = {
      .rate = all.rate * stream.share,
      .arrival_cv = std::sqrt(1 + std::min(stream.share, 1.0) * (all.arrival_cv * all.arrival_cv - 1)),
      .profile = all.profile,
      .gangs = Counts::weighted(all.gangs.values, arrivals),
      .classes = {}};
  return stream;
}

std::vector<Stream> split_by_gangs(const System& system) {
  const Counts& gangs = system.bags().gangs;
  std::vector<Stream> streams;
  int taken = 0;
  for (int cluster = 0; cluster < std::ssize(system.clusters); ++cluster) {
    const int most = system.dispatch.up_to[cluster];
    std::vector<double> arrivals = gangs.probabilities;
    for (std::size_t i = 0; i < arrivals.size(); ++i) {
      if (gangs.values[i] <= taken || gangs.values[i] > most) arrivals[i] = 0;
    }
    taken = std::max(taken, most);
    Stream stream = stream_of(system, cluster, arrivals);
    if (stream.share == 0) continue;
    stream.bags.classes = system.bags().classes;
    streams.push_back(std::move(stream));
  }
  return streams;
}

/// `classes` with each size weighted by the entry of `factors` at the first key that is not below it.
std::vector<GangClass> reweighted(const std::vector<GangClass>& classes,
                                  const std::map<int, double>& factors) {
  std::vector<GangClass> result;
  double total = 0;
  for (const GangClass& of : classes) {
    GangClass part{0, {{}, {}}, of.service};
    for (std::size_t i = 0; i < of.tasks.values.size(); ++i) {
      const auto factor = factors.lower_bound(of.tasks.values[i]);
      if (factor == factors.end()) break;
      if (factor->second == 0) continue;
      part.tasks.values.push_back(of.tasks.values[i]);
      part.tasks.probabilities.push_back(of.tasks.probabilities[i] * factor->second);
      part.probability += part.tasks.probabilities.back();
    }
    if (part.probability == 0) continue;
    for (double& p : part.tasks.probabilities) p /= part.probability;
    part.probability *= of.probability;
    total += part.probability;
    result.push_back(std::move(part));
  }
  for (GangClass& of : result) of.probability /= total;
  return result;
}

/// Goes up the cluster sizes. With F the probability that a gang fits a size, a bag of g gangs first fits
/// it with probability F^g less the same for the size before, and is on offer from then until it is taken.
std::vector<Stream> split_by_fit(const System& system, const Takes& takes) {
  const Bags& bags = system.bags();
  const Counts tasks = bags.tasks();
  std::map<int, std::vector<int>> by_size;
  for (int c = 0; c < std::ssize(system.clusters); ++c) by_size[system.clusters[c]].push_back(c);

  std::vector<Stream> streams;
  std::vector<double> bags_on_offer(bags.gangs.values.size());
  std::map<int, double> gangs_on_offer;  // By the first cluster size that a gang fits.
  double room = system.processors();     // In the clusters from this size up.
  double fits = 0;
  std::size_t next = 0;
  for (const auto& [size, clusters] : by_size) {
    const double fitted = fits;
    while (next < tasks.values.size() && tasks.values[next] <= size) fits += tasks.probabilities[next++];
    if (next == tasks.values.size()) fits = 1;
    if (fits > fitted) {
      double mates_fit = 0;  // E[g F^(g-1)]: the gangs of a bag, each counted where all its mates fit.
      double mates_fitted = 0;
      for (std::size_t i = 0; i < bags_on_offer.size(); ++i) {
        const int g = bags.gangs.values[i];
        const double p = bags.gangs.probabilities[i];
        bags_on_offer[i] += p * (std::pow(fits, g) - std::pow(fitted, g));
        mates_fit += p * g * std::pow(fits, g - 1);
        mates_fitted += p * g * std::pow(fitted, g - 1);
      }
      for (auto& [smaller, count] : gangs_on_offer) count += mates_fit - mates_fitted;
      gangs_on_offer[size] = mates_fit;
    }
    const auto alike = static_cast<double>(clusters.size());
    const double take = takes.empty() ? alike * size / room : takes.at(size);
    room -= alike * size;
    std::vector<double> arrivals = bags_on_offer;
    for (double& p : arrivals) p *= take / alike;
    for (const int cluster : clusters) {
      Stream stream = stream_of(system, cluster, arrivals);
      if (stream.share == 0) continue;
      stream.bags.classes = reweighted(bags.classes, gangs_on_offer);
      stream.independent = gangs_on_offer.size() == 1 || bags.gangs.max() == 1;
      streams.push_back(std::move(stream));
    }
    for (double& p : bags_on_offer) p *= 1 - take;
    for (auto& [first, count] : gangs_on_offer) count *= 1 - take;
  }
  std::ranges::sort(streams, {}, &Stream::cluster);
  return streams;
}

}  // namespace

std::vector<Stream> split(const System& system, const Takes& takes) {
  return system.dispatch.routing == Routing::by_gangs ? split_by_gangs(system) : split_by_fit(system, takes);
}

bool has_fixed_split(const System& system) {
  return system.dispatch.routing != Routing::least_loaded || system.clusters.size() == 1;
}

bool has_separate_clusters(const System& system) {
  return has_fixed_split(system) && system.scheduler.migration != Migration::grid;
}

System alone(const System& system, const Stream& stream, int count) {
  System part = system;
  part.clusters.assign(count, stream.processors);
  part.workload = stream.bags;
  part.bags().rate *= count;
  part.dispatch.routing = Routing::random;
  part.dispatch.up_to = {};
  part.priority.rate = count * priority_rate_per_cluster(system);
  return part;
}

double priority_rate_per_cluster(const System& system) {
  return system.priority.rate / system.clusters.size();
}

double priority_load_per_cluster(const System& system) {
  return priority_rate_per_cluster(system) * system.priority.service.mean();
}

}  // namespace gangq::gang::solvers
