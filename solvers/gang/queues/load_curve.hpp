#pragma once

#include <memory>
#include <vector>

#include <gsl/gsl_interp.h>

namespace gangq::gang::solvers::queues {

/// Tasks per processor, on a scale that ends at 1 for an endless queue. Work is nearly linear in it.
double fullness_of(double tasks);
double tasks_at(double fullness);

/// A cluster's work per unit time against its fullness, interpolated between the points that were solved.
class LoadCurve {
 public:
  /// `most` is a guess at the work that it cannot keep up with.
  explicit LoadCurve(double most) : most_(most) { fit(); }

  /// Drops the points that contradict this one, since they belong to another mix of gangs.
  void add(double work, double fullness);
  /// Drops the neighbours of the last point if they are old, which may be so too.
  void doubt();
  /// Past a fullness of 1 it grows in proportion.
  [[nodiscard]] double work_at(double fullness) const;

 private:
  struct Point {
    double work = 0;
    double fullness = 0;
    int serial = 0;
  };

  void fit();

  double most_;
  int serial_ = 0;
  std::vector<Point> points_;
  // The knots of the spline: the points, between an empty cluster and an endless queue.
  std::vector<double> works_;
  std::vector<double> fullnesses_;
  std::unique_ptr<gsl_interp, decltype(&gsl_interp_free)> spline_{nullptr, gsl_interp_free};
};

}  // namespace gangq::gang::solvers::queues
