#include "gangq/solvers/gang/queues/load_curve.hpp"

#include <algorithm>
#include <cmath>

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kFullnessPower = 0.5;
constexpr int kRecentPoints = 6;
constexpr double kLeastRoomAbove = 1.1;

}  // namespace

double fullness_of(double tasks) { return -std::expm1(-kFullnessPower * std::log1p(tasks)); }
double tasks_at(double fullness) { return std::expm1(-std::log1p(-fullness) / kFullnessPower); }

void LoadCurve::add(double work, double fullness) {
  if (fullness == 0) return;
  // Of two points that cannot keep up, the lower says more.
  if (fullness == 1 && !points_.empty() && points_.back().fullness == 1)
    work = std::min(work, points_.back().work);
  std::erase_if(points_, [&](const Point& point) {
    return point.work < work ? point.fullness >= fullness : point.work == work || point.fullness <= fullness;
  });
  points_.insert(std::ranges::lower_bound(points_, work, {}, &Point::work), {work, fullness, ++serial_});
  fit();
}

void LoadCurve::doubt() {
  const auto last = std::ranges::find(points_, serial_, &Point::serial) - points_.begin();
  for (const auto next : {last + 1, last - 1}) {
    if (next >= 0 && next < std::ssize(points_) && points_[next].serial <= serial_ - kRecentPoints)
      points_.erase(points_.begin() + next);
  }
  fit();
}

// Steffen's spline is monotone where its knots are.
void LoadCurve::fit() {
  works_ = fullnesses_ = {0};
  for (const Point& point : points_) {
    works_.push_back(point.work);
    fullnesses_.push_back(point.fullness);
  }
  if (fullnesses_.back() < 1) {
    works_.push_back(std::max(most_, kLeastRoomAbove * works_.back()));
    fullnesses_.push_back(1);
  }
  spline_.reset(gsl_interp_alloc(works_.size() > 2 ? gsl_interp_steffen : gsl_interp_linear, works_.size()));
  gsl_interp_init(spline_.get(), fullnesses_.data(), works_.data(), works_.size());
}

double LoadCurve::work_at(double fullness) const {
  if (fullness >= 1) return fullness * works_.back();
  return gsl_interp_eval(spline_.get(), fullnesses_.data(), works_.data(), fullness, nullptr);
}

}  // namespace gangq::gang::solvers::queues
