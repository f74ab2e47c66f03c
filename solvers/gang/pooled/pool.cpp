#include "gangq/solvers/gang/pooled/pool.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

namespace gangq::gang::solvers::pooled {

Counts Pool::sizes() const {
  std::vector<int> values;
  std::vector<double> weights;
  for (const Lot& lot : lots) {
    if (lot.size == 0) continue;
    values.push_back(lot.size);
    weights.push_back(lot.probability);
  }
  return Counts::weighted(values, weights);
}

double Pool::by_work(const std::vector<double>& by_lot) const {
  return expect([&](const Lot& lot) { return lot.work() * by_lot[&lot - lots.data()]; }) / work();
}

double Pool::service_cv() const {
  const double square = expect([](const Lot& lot) { return lot.work() * lot.mean * lot.relative_square(); });
  return std::sqrt(std::max(0.0, square * expect(&Lot::size) / (work() * work()) - 1));
}

Pool pool_of(const System& system, const Stream& stream) {
  constexpr std::size_t kMostLots = 256;
  const Bags& bags = stream.bags;
  Pool pool{stream.processors, bags.gangs, {}, system.bags().arrival_cv, std::min(stream.share, 1.0)};
  std::size_t count = 0;
  for (const GangClass& of : bags.classes) count += of.tasks.values.size();
  const auto leading_digits = [&](unsigned size) {
    const int dropped = count > kMostLots ? std::max<int>(0, std::bit_width(size) - 4) : 0;
    return size >> dropped << dropped;
  };
  for (const GangClass& of : bags.classes) {
    const std::vector<int>& sizes = of.tasks.values;
    for (std::size_t next = 0; next < sizes.size();) {
      double probability = 0;
      double tasks = 0;
      for (const unsigned key = leading_digits(sizes[next]);
           next < sizes.size() && leading_digits(sizes[next]) == key; ++next) {
        probability += of.tasks.probabilities[next];
        tasks += of.tasks.probabilities[next] * sizes[next];
      }
      // The mean makes up for the rounding of the size, so that the work is kept.
      const int size = static_cast<int>(std::lround(tasks / probability));
      pool.lots.push_back({size, of.probability * probability,
                           of.service.mean() * tasks / (probability * size), &of.service});
    }
  }
  return pool;
}

int unit_for(const Pool& pool, int most_per_gang, int most_per_cluster) {
  int unit = 0;
  for (const Lot& lot : pool.lots) unit = std::gcd(unit, lot.size);
  while (pool.largest() > most_per_gang * unit || pool.processors / unit > most_per_cluster) unit *= 2;
  return std::min(unit, pool.processors);
}

Pool coarsened(const Pool& pool, int unit) {
  Pool coarse{pool.processors / unit, pool.gangs};
  std::map<int, Lot> by_size;
  const auto add = [&](int size, double probability, const Lot& part) {
    if (probability == 0) return;
    size = std::min(size, coarse.processors);
    Lot& lot = by_size.try_emplace(size, Lot{size, 0, 0}).first->second;
    lot.probability += probability;
    lot.mean += (part.mean - lot.mean) * probability / lot.probability;
  };
  for (const Lot& lot : pool.lots) {
    const double up = static_cast<double>(lot.size % unit) / unit;
    add(lot.size / unit, lot.probability * (1 - up), lot);
    add(lot.size / unit + 1, lot.probability * up, lot);
  }
  for (const auto& [size, lot] : by_size) coarse.lots.push_back(lot);
  return coarse;
}

double Waits::mean(const Counts& gangs) const {
  double sum = 0;
  double up_to = 0;
  int position = 0;
  for (std::size_t i = 0; i < gangs.values.size(); ++i) {
    while (position < gangs.values[i]) up_to += by_position[position++];
    sum += gangs.probabilities[i] * up_to;
  }
  return sum / gangs.mean();
}

double Waits::mean_delayed(const Pool& pool) const {
  return std::transform_reduce(delayed.begin(), delayed.end(), pool.lots.begin(), 0.0, std::plus{},
                               [](double share, const Lot& lot) { return share * lot.probability; });
}

void Waits::spread_over(const Pool& pool, const std::vector<double>& by_lot) {
  const double before = mean(pool.gangs);
  double after = 0;
  for (std::size_t i = 0; i < by_lot.size(); ++i) after += pool.lots[i].probability * by_lot[i];
  for (double& wait : by_position) wait = after < before ? wait * after / before : wait + after - before;
  double longest = 0;  // Given that it waits.
  for (std::size_t i = 0; i < by_lot.size(); ++i) {
    extra[i] = by_lot[i] - after;
    if (by_lot[i] <= 0) continue;
    // A gang that waits longer than others of its place in the line also waits more often.
    const double odds = delayed[i] * std::sqrt(by_lot[i] / std::max(before, 1e-3 * by_lot[i]));
    delayed[i] = std::max(odds / (1 - delayed[i] + odds),
                          by_lot[i] / (by_lot[i] + 30 * std::max(before, pool.lots[i].mean)));
    longest = std::max(longest, by_lot[i] / delayed[i]);
  }
  // A wait that is short beside the spread of service times holds up the bag only if that gang is its
  // slowest.
  straggling = longest > 0 ? longest / (longest + pool.expect(&Lot::mean) * pool.service_cv()) : 0;
}

}  // namespace gangq::gang::solvers::pooled
