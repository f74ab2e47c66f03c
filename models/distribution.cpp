#include "gangq/models/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/roots.hpp>

#include "gangq/models/overloaded.hpp"

namespace gangq {
namespace {

/// Double precision throughout, and infinity where a result overflows.
using MathPolicy =
    boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                  boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

void require(bool holds, const char* domain) {
  if (!holds) throw std::invalid_argument(domain);
}

template <typename Function>
double root_between(double low, double high, const Function& f) {
  const auto [a, b] = boost::math::tools::bisect(f, low, high, boost::math::tools::eps_tolerance<double>());
  return (a + b) / 2;
}

/// Sorts values, merges equal ones, drops those without weight and scales the weights to sum to 1.
template <typename Value>
std::pair<std::vector<Value>, std::vector<double>> normalise(const std::vector<Value>& values,
                                                             const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  require(values.size() == weights.size() && total > 0 && std::ranges::min(weights) >= 0,
          "each value needs a weight of at least 0, and one must be positive");
  std::map<Value, double> merged;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (weights[i] > 0) merged[values[i]] += weights[i];
  }
  std::pair<std::vector<Value>, std::vector<double>> law;
  for (const auto& [value, weight] : merged) {
    law.first.push_back(value);
    law.second.push_back(weight / total);
  }
  return law;
}

template <typename Law>
double discrete_moment(const Law& law, double order) {
  return std::inner_product(law.values.begin(), law.values.end(), law.probabilities.begin(), 0.0, std::plus(),
                            [&](double value, double p) { return p * std::pow(value, order); });
}

/// 1 - (min / x)^shape: the mass of the unbounded Pareto law below x.
double pareto_mass(const Distribution::BoundedPareto& d, double x) {
  return -std::expm1(d.shape * std::log(d.min / x));
}

}  // namespace

Distribution Distribution::exponential(double mean) {
  require(mean > 0, "a mean must be positive");
  return Distribution(Exponential{mean});
}

Distribution Distribution::deterministic(double value) { return empirical({value}, {1}); }

Distribution Distribution::uniform(double min, double max) {
  require(0 <= min && min <= max, "uniform needs 0 <= min <= max");
  return min == max ? deterministic(min) : Distribution(Uniform{min, max});
}

Distribution Distribution::erlang(double mean, int phases) {
  require(mean > 0 && phases >= 1, "erlang needs a positive mean and at least one phase");
  return phases == 1 ? exponential(mean) : Distribution(Gamma{static_cast<double>(phases), mean / phases});
}

Distribution Distribution::gamma(double mean, double cv) {
  require(mean > 0 && cv >= 0, "gamma needs a positive mean and cv >= 0");
  if (cv == 0) return deterministic(mean);
  return cv == 1 ? exponential(mean) : Distribution(Gamma{1 / (cv * cv), mean * cv * cv});
}

Distribution Distribution::hyperexponential(double mean, double cv) {
  require(mean > 0 && cv >= 1, "hyperexponential needs a positive mean and cv >= 1");
  const double p = (1 + std::sqrt((cv * cv - 1) / (cv * cv + 1))) / 2;
  return cv == 1 ? exponential(mean)
                 : Distribution(Hyperexponential{p, mean / (2 * p), mean / (2 * (1 - p))});
}

Distribution Distribution::lognormal(double mean, double cv) {
  require(mean > 0 && cv >= 0, "lognormal needs a positive mean and cv >= 0");
  const double variance = std::log1p(cv * cv);
  return cv == 0 ? deterministic(mean)
                 : Distribution(Lognormal{std::log(mean) - variance / 2, std::sqrt(variance)});
}

Distribution Distribution::weibull(double mean, double cv) {
  require(mean > 0 && cv >= 0, "weibull needs a positive mean and cv >= 0");
  if (cv == 0 || cv == 1) return gamma(mean, cv);
  // 1 + cv^2 = Gamma(1 + 2x) / Gamma(1 + x)^2, with x = 1 / shape.
  const auto log_gamma = [](double x) { return boost::math::lgamma(1 + x, MathPolicy()); };
  const double x = root_between(
      0, 100, [&](double t) { return log_gamma(2 * t) - 2 * log_gamma(t) - std::log1p(cv * cv); });
  return Distribution(Weibull{1 / x, mean / std::tgamma(1 + x)});
}

Distribution Distribution::bounded_pareto(double min, double max, double shape) {
  require(0 < min && min <= max && shape > 0, "bounded-pareto needs 0 < min <= max and a positive shape");
  return min == max ? deterministic(min) : Distribution(BoundedPareto{min, max, shape});
}

Distribution Distribution::empirical(const std::vector<double>& values, const std::vector<double>& weights) {
  auto [sorted, probabilities] = normalise(values, weights);
  require(sorted.front() >= 0, "a time cannot be negative");
  return Distribution(Discrete{std::move(sorted), std::move(probabilities)});
}

double Distribution::moment(double order) const {
  const double k = order;
  const auto of_exponential = [k](double mean) {
    return k == 1 ? mean : std::tgamma(k + 1) * std::pow(mean, k);
  };
  return std::visit(
      Overloaded{[&](const Exponential& d) { return of_exponential(d.mean); },
                 [&](const Uniform& d) {
                   // (max^(k+1) - min^(k+1)) / ((k + 1)(max - min)), without cancellation.
                   const double width = (d.max - d.min) / d.max;
                   return std::pow(d.max, k) * -std::expm1((k + 1) * std::log1p(-width)) / ((k + 1) * width);
                 },
                 [&](const Gamma& d) {
                   if (k == 1) return d.shape * d.scale;
                   return std::pow(d.scale, k) / boost::math::tgamma_delta_ratio(d.shape, k, MathPolicy());
                 },
                 [&](const Hyperexponential& d) {
                   return std::lerp(of_exponential(d.second_mean), of_exponential(d.first_mean),
                                    d.first_probability);
                 },
                 [&](const Lognormal& d) { return std::exp(k * d.mu + k * k * d.sigma * d.sigma / 2); },
                 [&](const Weibull& d) { return std::pow(d.scale, k) * std::tgamma(1 + k / d.shape); },
                 [&](const BoundedPareto& d) {
                   const double span = std::log(d.max / d.min);
                   const double integral =
                       k == d.shape ? span : std::expm1((k - d.shape) * span) / (k - d.shape);
                   return d.shape * std::pow(d.min, k) * integral / pareto_mass(d, d.max);
                 },
                 [&](const Discrete& d) { return discrete_moment(d, k); }},
      form_);
}

double Distribution::cv() const {
  const double m = mean();
  return m == 0 ? 0 : std::sqrt(std::max(0.0, moment(2) / (m * m) - 1));
}

double Distribution::survival(double x) const {
  if (x < 0) return 1;
  if (std::isinf(x)) return 0;
  return std::visit(
      Overloaded{[&](const Exponential& d) { return std::exp(-x / d.mean); },
                 [&](const Uniform& d) { return std::clamp((d.max - x) / (d.max - d.min), 0.0, 1.0); },
                 [&](const Gamma& d) {
                   return x == 0 ? 1 : boost::math::gamma_q(d.shape, x / d.scale, MathPolicy());
                 },
                 [&](const Hyperexponential& d) {
                   return std::lerp(std::exp(-x / d.second_mean), std::exp(-x / d.first_mean),
                                    d.first_probability);
                 },
                 [&](const Lognormal& d) {
                   return std::erfc((std::log(x) - d.mu) / (d.sigma * std::numbers::sqrt2)) / 2;
                 },
                 [&](const Weibull& d) { return std::exp(-std::pow(x / d.scale, d.shape)); },
                 [&](const BoundedPareto& d) {
                   return 1 - pareto_mass(d, std::clamp(x, d.min, d.max)) / pareto_mass(d, d.max);
                 },
                 [&](const Discrete& d) {
                   const auto above = std::ranges::upper_bound(d.values, x) - d.values.begin();
                   return std::accumulate(d.probabilities.begin() + above, d.probabilities.end(), 0.0);
                 }},
      form_);
}

double Distribution::quantile(double p) const {
  require(0 < p && p < 1, "a quantile needs 0 < p < 1");
  const double e = -std::log1p(-p);  // The quantile of the exponential law with mean 1.
  return std::visit(
      Overloaded{[&](const Exponential& d) { return d.mean * e; },
                 [&](const Uniform& d) { return std::lerp(d.min, d.max, p); },
                 [&](const Gamma& d) { return d.scale * boost::math::gamma_p_inv(d.shape, p, MathPolicy()); },
                 [&](const Hyperexponential& d) {
                   return root_between(0, 2 * d.second_mean * e,
                                       [&](double x) { return 1 - survival(x) - p; });
                 },
                 [&](const Lognormal& d) {
                   return std::exp(d.mu - d.sigma * std::numbers::sqrt2 *
                                              boost::math::erfc_inv(2 * p, MathPolicy()));
                 },
                 [&](const Weibull& d) { return d.scale * std::pow(e, 1 / d.shape); },
                 [&](const BoundedPareto& d) {
                   return d.min * std::exp(-std::log1p(-p * pareto_mass(d, d.max)) / d.shape);
                 },
                 [&](const Discrete& d) {
                   std::size_t i = 0;
                   for (double below = d.probabilities[0]; below < p - 1e-12 && i + 1 < d.values.size();) {
                     below += d.probabilities[++i];
                   }
                   return d.values[i];
                 }},
      form_);
}

Counts Counts::uniform(int min, int max) {
  require(1 <= min && min <= max, "counts need 1 <= min <= max");
  const int count = max - min + 1;
  Counts counts{std::vector<int>(count), std::vector<double>(count, 1.0 / count)};
  std::ranges::iota(counts.values, min);
  return counts;
}

Counts Counts::weighted(const std::vector<int>& values, const std::vector<double>& weights) {
  auto [sorted, probabilities] = normalise(values, weights);
  require(sorted.front() >= 1, "a count must be at least 1");
  return {std::move(sorted), std::move(probabilities)};
}

double Counts::moment(int order) const { return discrete_moment(*this, order); }

}  // namespace gangq
