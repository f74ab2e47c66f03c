#include "gangq/solvers/gang/stability/balance.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace gangq::gang::solvers {
namespace {

Balance balance_tiers(const Bags& bags, const std::vector<Stream>& streams, const Cost& cost,
                      const Drain& drain) {
  std::vector<int> sizes;
  std::map<int, double> drains;  // By cluster size, as is the first cluster.
  std::map<int, int> first;
  double drain_left = 0;
  for (const Stream& stream : streams) {
    const double drained = std::max(0.0, drain(stream));
    sizes.push_back(stream.processors);
    drains[stream.processors] += drained;
    first.try_emplace(stream.processors, stream.cluster);
    drain_left += drained;
  }
  const std::map<int, double> fitting = cost_of_fitting_bags(bags, sizes, cost);
  const double whole = fitting.rbegin()->second;
  Balance least{drain_left / whole};
  for (auto tier = fitting.begin(); std::next(tier) != fitting.end() && least.rate > 0; ++tier) {
    drain_left -= drains[tier->first];
    const double wide = whole - tier->second;
    if (wide > 0 && drain_left / wide < least.rate)
      least = {std::max(0.0, drain_left / wide), first[std::next(tier)->first]};
  }
  return least;
}

}  // namespace

std::map<int, double> cost_of_fitting_bags(const Bags& bags, const std::vector<int>& sizes,
                                           const Cost& cost) {
  std::map<int, double> costs;  // At first of the gangs that first fit each size, as are the probabilities.
  std::map<int, double> probabilities;
  for (const int size : sizes) costs[size] = 0;
  for (const GangClass& of : bags.classes) {
    for (std::size_t i = 0; i < of.tasks.values.size(); ++i) {
      const double p = of.probability * of.tasks.probabilities[i];
      const auto tier = costs.lower_bound(of.tasks.values[i]);
      probabilities[tier->first] += p;
      tier->second += p * cost(of.service, of.tasks.values[i], costs.rbegin()->first);
    }
  }
  double fits = 0;
  double cost_fits = 0;
  for (auto& [size, value] : costs) {
    fits += probabilities[size];
    cost_fits += std::exchange(value, 0);
    for (std::size_t i = 0; i < bags.gangs.values.size(); ++i) {
      const int g = bags.gangs.values[i];
      value += bags.gangs.probabilities[i] * g * cost_fits * std::pow(fits, g - 1);
    }
  }
  return costs;
}

double cost_per_bag(const Bags& bags, int processors, const Cost& cost) {
  double sum = 0;
  for (const GangClass& of : bags.classes) {
    for (std::size_t i = 0; i < of.tasks.values.size(); ++i) {
      sum += of.probability * of.tasks.probabilities[i] * cost(of.service, of.tasks.values[i], processors);
    }
  }
  return bags.gangs.mean() * sum;
}

Balance balance(const System& system, const std::vector<Stream>& streams, const Cost& cost,
                const Drain& drain) {
  if (!has_fixed_split(system)) return balance_tiers(system.bags(), streams, cost, drain);
  std::vector<double> rates;
  rates.reserve(streams.size());
  for (const Stream& stream : streams) {
    rates.push_back(std::max(0.0, drain(stream)) /
                    (stream.share * cost_per_bag(stream.bags, stream.processors, cost)));
  }
  return lowest(streams, rates);
}

Balance lowest(const std::vector<Stream>& streams, const std::vector<double>& rates) {
  const auto least = std::ranges::min_element(rates);
  if (rates.size() > 1 && std::ranges::max(rates) <= *least * (1 + 1e-9)) return {*least};
  return {*least, streams[least - rates.begin()].cluster};
}

}  // namespace gangq::gang::solvers
