#include "gangq/solvers/gang/queues/bands.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gangq::gang::solvers::queues {
namespace {

constexpr std::size_t kMostBands = 12;
constexpr double kBinsPerFold = 32;  // Sizes within 3% of each other are merged first.

void absorb(Band& band, const Band& other) {
  band.probability += other.probability;
  const double share = other.probability / band.probability;
  band.tasks = std::lerp(band.tasks, other.tasks, share);
  band.work = std::lerp(band.work, other.work, share);
  band.classes.resize(other.classes.size());
  for (std::size_t c = 0; c < band.classes.size(); ++c) {
    band.classes[c] = std::lerp(band.classes[c], other.classes[c], share);
  }
}

/// Rare sizes count for more than their share, because a few large gangs can make most of the wait.
double merging_cost(const Band& small, const Band& large) {
  const double weight = 1 / (1 / small.probability + 1 / large.probability);
  return std::sqrt(weight) * (large.tasks - small.tasks) * (large.tasks - small.tasks) / large.tasks;
}

}  // namespace

double Band::survival(const Bags& bags, double time) const {
  double sum = 0;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    if (classes[c] > 0) sum += classes[c] * bags.classes[c].service.survival(time);
  }
  return sum;
}

std::vector<Band> bands_of(const Bags& bags) {
  std::map<std::pair<long, std::size_t>, Band> bins;
  for (std::size_t c = 0; c < bags.classes.size(); ++c) {
    const GangClass& of = bags.classes[c];
    const double service = of.service.mean();
    Band one{.classes = std::vector<double>(bags.classes.size())};
    one.classes[c] = 1;
    for (std::size_t i = 0; i < of.tasks.values.size(); ++i) {
      one.probability = of.probability * of.tasks.probabilities[i];
      one.tasks = of.tasks.values[i];
      one.work = one.tasks * service;
      if (one.probability > 0) absorb(bins[{std::lround(kBinsPerFold * std::log(one.tasks)), c}], one);
    }
  }
  std::vector<Band> bands;
  bands.reserve(bins.size());
  for (auto& [key, band] : bins) bands.push_back(std::move(band));
  std::ranges::stable_sort(bands, {}, &Band::tasks);
  while (bands.size() > kMostBands) {
    std::size_t best = 1;
    for (std::size_t g = 2; g < bands.size(); ++g) {
      if (merging_cost(bands[g - 1], bands[g]) < merging_cost(bands[best - 1], bands[best])) best = g;
    }
    absorb(bands[best - 1], bands[best]);
    bands.erase(bands.begin() + best);
  }
  return bands;
}

Counts coarsened(const Counts& counts) {
  Counts result{{}, {}};
  for (const Band& band : bands_of({.classes = {{.tasks = counts}}})) {
    result.values.push_back(static_cast<int>(std::lround(band.tasks)));
    result.probabilities.push_back(band.probability);
  }
  return result;
}

}  // namespace gangq::gang::solvers::queues
