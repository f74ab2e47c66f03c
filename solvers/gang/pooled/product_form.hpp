#pragma once
// Which gangs run in a saturated cluster, given only the processors that each group of them holds.

#include <span>
#include <vector>

namespace gangq::gang::solvers::pooled {

/// A set of n gangs weighs (n - 1)! times the product of share^count / count! over its kinds. That is exact
/// for equal exponential rates. The factorial is the integral of t^(n - 1) exp(-t), so given t the counts are
/// independent and Poisson.
class ProductForm {
 public:
  struct Kind {
    int size;
    double share;  ///< Of the running gangs, up to a factor.
    double mean;
  };
  using Group = std::vector<Kind>;

  ProductForm(int processors, std::vector<Group> groups);

  /// The mean number of each kind, group by group, where the groups hold these totals. Each total is a sum
  /// of the group's sizes.
  [[nodiscard]] std::vector<double> counts(std::span<const int> totals) const;

 private:
  struct Node {
    std::vector<double> means;  ///< Of the count of each kind.
    long double weight;
    std::vector<std::vector<long double>> totals;  ///< By group: the probability of each total, given t.
  };

  std::vector<Group> groups_;
  std::vector<Node> nodes_;
};

}  // namespace gangq::gang::solvers::pooled
