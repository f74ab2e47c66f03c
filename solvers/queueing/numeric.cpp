#include "gangq/solvers/queueing/numeric.hpp"

#include <cmath>
#include <memory>

#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_roots.h>

namespace gangq::queueing {
namespace {

constexpr int kMostRootSteps = 200;
constexpr std::size_t kMostIntervals = 200;

/// `f` as GSL takes it. GSL would abort where a tolerance is out of reach; its best value serves instead.
gsl_function for_gsl(const Function& f) {
  [[maybe_unused]] static gsl_error_handler_t* const previous = gsl_set_error_handler_off();
  return {[](double x, void* function) { return (*static_cast<const Function*>(function))(x); },
          const_cast<Function*>(&f)};
}

}  // namespace

double find_root(const Function& f, double low, double high, double tolerance) {
  const double at_low = f(low);
  const double at_high = f(high);
  if (low >= high || at_low == 0 || at_high == 0 || (at_low < 0) == (at_high < 0)) {
    return std::abs(at_low) <= std::abs(at_high) ? low : high;
  }
  const Function with_ends = [&](double x) { return x == low ? at_low : x == high ? at_high : f(x); };
  gsl_function function = for_gsl(with_ends);
  const std::unique_ptr<gsl_root_fsolver, decltype(&gsl_root_fsolver_free)> solver(
      gsl_root_fsolver_alloc(gsl_root_fsolver_brent), gsl_root_fsolver_free);
  gsl_root_fsolver_set(solver.get(), &function, low, high);
  for (int step = 0; step < kMostRootSteps; ++step) {
    if (gsl_root_fsolver_iterate(solver.get()) != GSL_SUCCESS) break;
    if (gsl_root_test_interval(solver->x_lower, solver->x_upper, 0, tolerance) == GSL_SUCCESS) break;
  }
  return solver->root;
}

double integrate(const Function& f, double low, double high, double tolerance) {
  gsl_function function = for_gsl(f);
  const std::unique_ptr<gsl_integration_workspace, decltype(&gsl_integration_workspace_free)> workspace(
      gsl_integration_workspace_alloc(kMostIntervals), gsl_integration_workspace_free);
  double value = 0;
  double error = 0;
  if (std::isinf(high)) {
    gsl_integration_qagiu(&function, low, 0, tolerance, kMostIntervals, workspace.get(), &value, &error);
  } else {
    gsl_integration_qags(&function, low, high, 0, tolerance, kMostIntervals, workspace.get(), &value, &error);
  }
  return value;
}

double expectation(const Distribution& law, const Function& f, double tolerance) {
  double sum = 0;
  if (const auto* discrete = law.as<Distribution::Discrete>()) {
    for (std::size_t i = 0; i < discrete->values.size(); ++i) {
      sum += discrete->probabilities[i] * f(discrete->values[i]);
    }
    return sum;
  }
  if (const auto* mixture = law.as<Distribution::Hyperexponential>()) {
    return std::lerp(expectation(Distribution::exponential(mixture->second_mean), f, tolerance),
                     expectation(Distribution::exponential(mixture->first_mean), f, tolerance),
                     mixture->first_probability);
  }
  // Over the quantile p = 1 - exp(-e^x), which spreads both tails.
  const auto integrand = [&](double x) {
    const double hazard = std::exp(x);
    return f(law.quantile(-std::expm1(-hazard))) * hazard * std::exp(-hazard);
  };
  return integrate(integrand, -30, -3, tolerance) + integrate(integrand, -3, std::log(36), tolerance);
}

double quantile_of(const Function& survival, double p, double scale, double tolerance) {
  const auto excess = [&](double t) { return survival(t) - (1 - p); };
  if (excess(0) <= 0) return 0;
  double low = 0;
  double high = scale;
  while (std::isfinite(2 * high) && excess(high) > 0) {
    low = high;
    high *= 2;
  }
  return find_root(excess, low, high, tolerance);
}

}  // namespace gangq::queueing
