#include "gangq/models/gang/system.hpp"

#include <numeric>

namespace gangq::gang {

Distribution Bags::interarrival() const {
  return arrival_cv > 1 ? Distribution::hyperexponential(1 / rate, arrival_cv)
                        : Distribution::gamma(1 / rate, arrival_cv);
}

Counts Bags::tasks() const {
  if (classes.size() == 1) return classes.front().tasks;
  std::vector<int> sizes;
  std::vector<double> weights;
  for (const GangClass& of : classes) {
    sizes.append_range(of.tasks.values);
    for (const double p : of.tasks.probabilities) weights.push_back(p * of.probability);
  }
  return Counts::weighted(sizes, weights);
}

double Bags::mean_service() const {
  double mean = 0;
  for (const GangClass& of : classes) mean += of.probability * of.service.mean();
  return mean;
}

int System::processors() const { return std::accumulate(clusters.begin(), clusters.end(), 0); }

}  // namespace gangq::gang
