#include "gangq/solvers/queueing/transform.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gangq/models/overloaded.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::queueing {
namespace {

constexpr double kDiverges = std::numeric_limits<double>::infinity();

double discounted(double time, double s) { return -std::expm1(-s * time) / s; }

double discounted_gamma(double shape, double scale, double s) {
  return s * scale <= -1 ? kDiverges : -std::expm1(-shape * std::log1p(s * scale)) / s;
}

/// The integral of exp(-s t) P(X > t), over log t up to the mean and then in pieces that double.
/// X lies between `start` and `end`.
double discounted_tail(const Function& log_survival, double s, double start, double mean, double end) {
  const auto log_integrand = [&](double t) { return log_survival(t) - s * t; };
  const double body = std::max(start, std::min(mean, 1 / std::abs(s)));
  double sum =
      discounted(start, s) + integrate([&](double x) { return std::exp(x + log_integrand(std::exp(x))); },
                                       std::log(start), std::log(body), 1e-12);
  for (double t = body; t < end && std::isfinite(sum); t *= 2) {
    const double next = std::min(2 * t, end);
    if (log_integrand((t + next) / 2) > 600) return kDiverges;
    const double piece = integrate([&](double u) { return std::exp(log_integrand(u)); }, t, next, 1e-12);
    sum += piece;
    if (piece < 1e-15 * sum && (s > 0 || std::isinf(end))) break;
  }
  return std::isfinite(sum) ? sum : kDiverges;
}

}  // namespace

double discounted_mean(const Distribution& law, double s) {
  if (s == 0) return law.mean();
  using D = Distribution;
  const auto log_survival = [&](double t) { return std::log(law.survival(t)); };
  const auto unbounded = [&](const Function& log_tail) {
    const double start = std::max(law.quantile(1e-12), 1e-12 * std::min(law.mean(), 1 / std::abs(s)));
    return discounted_tail(log_tail, s, start, law.mean(), kDiverges);
  };
  return std::visit(
      Overloaded{
          [&](const D::Exponential& d) { return discounted_gamma(1, d.mean, s); },
          [&](const D::Gamma& d) { return discounted_gamma(d.shape, d.scale, s); },
          [&](const D::Hyperexponential& d) {
            return d.first_probability * discounted_gamma(1, d.first_mean, s) +
                   (1 - d.first_probability) * discounted_gamma(1, d.second_mean, s);
          },
          [&](const D::Discrete&) { return expectation(law, [&](double t) { return discounted(t, s); }); },
          [&](const D::Uniform& d) {
            return discounted_tail(log_survival, s, std::max(d.min, 1e-12 * d.max), law.mean(), d.max);
          },
          [&](const D::BoundedPareto& d) {
            return discounted_tail(log_survival, s, d.min, law.mean(), d.max);
          },
          [&](const D::Lognormal&) { return s < 0 ? kDiverges : unbounded(log_survival); },
          [&](const D::Weibull& d) {
            if (s < 0 && d.shape < 1) return kDiverges;
            return unbounded([&](double t) { return -std::pow(t / d.scale, d.shape); });
          }},
      law.form());
}

double dispersion(const Distribution& law, double s) {
  const double mean = law.mean();
  const double scv = law.cv() * law.cv();
  if (law.is_exponential() || s * mean * (1 + scv) < 1e-4) return scv;
  // (1 + L) / (1 - L) - 2 / (s mean), where L is the Laplace transform at s.
  return std::max(0.0, 2 * (1 / discounted_mean(law, s) - 1 / mean) / s - 1);
}

std::vector<Phase> phases_of(const Distribution& law, int most) {
  std::vector<Phase> phases;
  if (law.is_exponential()) phases = {{1, 1 / law.mean()}};
  if (const auto* d = law.as<Distribution::Hyperexponential>()) {
    phases = {{d->first_probability, 1 / d->first_mean}, {1 - d->first_probability, 1 / d->second_mean}};
  }
  if (const auto* d = law.as<Distribution::Gamma>(); d && d->shape <= most) {
    const double whole = std::round(d->shape);
    if (std::abs(d->shape - whole) > 1e-12 * whole) return {};
    phases.assign(static_cast<std::size_t>(whole), {0, 1 / d->scale, false});
    phases.front().last = true;
    phases.back().entry = 1;
  }
  return std::ssize(phases) <= most ? phases : std::vector<Phase>{};
}

}  // namespace gangq::queueing
