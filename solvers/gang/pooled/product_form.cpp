#include "gangq/solvers/gang/pooled/product_form.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gangq/solvers/gang/pooled/saturation.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::pooled {

namespace {

using Kinds = std::vector<ProductForm::Kind>;

/// The mean count of each kind among `t` gangs. A full cluster holds `full`; fewer are what is left of those
/// after a while.
std::vector<double> mean_counts(const Kinds& kinds, double t, double full) {
  std::vector<double> means(kinds.size());
  const auto excess = [&](double time) {
    double sum = 0;
    for (std::size_t i = 0; i < kinds.size(); ++i)
      sum += means[i] = std::max(t, full) * kinds[i].share * std::exp(-std::min(time / kinds[i].mean, 30.0));
    return std::log(sum / t);
  };
  const double longest = std::ranges::max(kinds, {}, &ProductForm::Kind::mean).mean;
  excess(t < full ? queueing::find_root(excess, 0, 1.01 * longest * std::log(full / t), 1e-6) : 0);
  return means;
}

}  // namespace

ProductForm::ProductForm(int processors, std::vector<Group> groups) : groups_(std::move(groups)) {
  Kinds kinds;
  for (const Group& group : groups_) kinds.append_range(group);
  std::vector<int> sizes;
  std::vector<double> shares;
  for (const Kind& kind : kinds) {
    sizes.push_back(kind.size);
    shares.push_back(kind.share);
  }
  const double all = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (Kind& kind : kinds) kind.share /= all;
  const double full = equal_rate_throughput(processors, Counts::weighted(sizes, shares));
  // The root of t has one spread for any n, so the nodes are even in it; towards 0, in its logarithm.
  constexpr double kStep = 0.6;
  for (int step = -5; step * kStep < std::sqrt(std::min<double>(processors, 3 * full)) + 3; ++step) {
    const double root = std::log1p(std::exp(step * kStep));
    Node node{mean_counts(kinds, root * root, full)};
    double finishes = 0;
    for (std::size_t i = 0; i < kinds.size(); ++i) finishes += node.means[i] / kinds[i].mean;
    node.weight = std::exp(-static_cast<long double>(root * root)) * -std::expm1(-root) * root / finishes;
    const double* means = node.means.data();
    for (const Group& group : groups_) {
      std::vector<long double>& totals = node.totals.emplace_back(processors + 1);
      totals[0] = 1;
      for (int total = 1; total <= processors; ++total) {  // Panjer's recursion.
        long double sum = 0;
        for (std::size_t i = 0; i < group.size(); ++i)
          sum += group[i].size <= total ? means[i] * group[i].size * totals[total - group[i].size] : 0;
        totals[total] = sum / total;
      }
      means += group.size();
    }
    nodes_.push_back(std::move(node));
  }
}

std::vector<double> ProductForm::counts(std::span<const int> totals) const {
  std::vector<long double> weights;
  weights.reserve(nodes_.size());
  long double sum = 0;
  for (const Node& node : nodes_) {
    long double weight = node.weight;
    for (std::size_t g = 0; g < groups_.size(); ++g) weight *= node.totals[g][totals[g]];
    sum += weights.emplace_back(weight);
  }
  std::vector<double> counts(nodes_.front().means.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (weights[i] < 1e-4 * sum) continue;
    std::size_t at = 0;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const std::vector<long double>& of = nodes_[i].totals[g];
      const long double factor = weights[i] / (sum * of[totals[g]]);
      for (const Kind& kind : groups_[g]) {
        if (kind.size <= totals[g])
          counts[at] += static_cast<double>(nodes_[i].means[at] * factor * of[totals[g] - kind.size]);
        ++at;
      }
    }
  }
  return counts;
}

}  // namespace gangq::gang::solvers::pooled
