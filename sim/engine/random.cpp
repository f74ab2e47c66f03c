#include "gangq/sim/engine/random.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include <boost/random/discrete_distribution.hpp>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/lognormal_distribution.hpp>
#include <boost/random/weibull_distribution.hpp>

#include "gangq/models/overloaded.hpp"

namespace gangq::engine {
namespace {

template <typename Value, typename Draw>
Sampler<Value> sampler_of(Stream stream, Draw draw) {
  return Sampler<Value>([stream, draw = std::move(draw)](std::span<Value> block) mutable {
    Stream local = stream;  // Stays in registers.
    for (Value& value : block) value = draw(local);
    stream = local;
  });
}

template <typename Value>
Sampler<Value> sample_values(const std::vector<Value>& values, const std::vector<double>& weights,
                             Stream stream) {
  if (values.size() == 1) return sampler_of<Value>(stream, [only = values[0]](Stream&) { return only; });
  if (std::ranges::min(weights) == std::ranges::max(weights)) {
    return sampler_of<Value>(stream, [values](Stream& s) { return values[s.below(values.size())]; });
  }
  return sampler_of<Value>(stream, [values, pick = boost::random::discrete_distribution<int>(weights)](
                                       Stream& s) { return values[pick(s)]; });
}

}  // namespace

Stream::Stream(const RunRequest& request, Purpose purpose, std::uint32_t index) {
  std::seed_seq seeds{static_cast<std::uint32_t>(request.seed),
                      static_cast<std::uint32_t>(request.seed >> 32), request.replication,
                      static_cast<std::uint32_t>(purpose), index};
  generator_.seed(seeds);
}

Sampler<double> sample(const Distribution& distribution, Stream stream) {
  using D = Distribution;
  namespace law = boost::random;
  const auto by = [&](auto draw) { return sampler_of<double>(stream, draw); };
  return std::visit(
      Overloaded{
          [&](D::Exponential d) {
            return by([d](Stream& s) { return d.mean * law::exponential_distribution<>()(s); });
          },
          [&](D::Uniform d) { return by([d](Stream& s) { return d.min + (d.max - d.min) * s.unit(); }); },
          [&](D::Gamma d) { return by(law::gamma_distribution<>(d.shape, d.scale)); },
          [&](D::Hyperexponential d) {
            return by([d](Stream& s) {
              const double mean = s.chance(d.first_probability) ? d.first_mean : d.second_mean;
              return mean * law::exponential_distribution<>()(s);
            });
          },
          [&](D::Lognormal d) { return by(law::lognormal_distribution<>(d.mu, d.sigma)); },
          [&](D::Weibull d) { return by(law::weibull_distribution<>(d.shape, d.scale)); },
          [&](D::BoundedPareto d) {
            const double mass = -std::expm1(d.shape * std::log(d.min / d.max));
            return by(
                [d, mass](Stream& s) { return d.min * std::exp(-std::log1p(-mass * s.unit()) / d.shape); });
          },
          [&](const D::Discrete& d) { return sample_values(d.values, d.probabilities, stream); }},
      distribution.form());
}

Sampler<int> sample(const Counts& counts, Stream stream) {
  return sample_values(counts.values, counts.probabilities, stream);
}

Sampler<int> sample_index(const std::vector<double>& weights, Stream stream) {
  std::vector<int> indices(weights.size());
  std::ranges::iota(indices, 0);
  return sample_values(indices, weights, stream);
}

}  // namespace gangq::engine
