#include "gangq/solvers/gang/pooled/saturation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include <gsl/gsl_fft_real.h>

#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/gang/pooled/running_chain.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// E[1 / N] from the renewal sequence u of the sizes: b h(b) = the sum over k of k p(k) u(b - k), where h(b)
/// is E[1 / n] over the n at which the sizes add up to b.
double mean_inverse_by_recursion(int processors, const Counts& sizes) {
  std::vector<double> renewal(processors + 1);
  renewal[0] = 1;
  double mean = 0;
  for (int busy = 1; busy <= processors; ++busy) {
    double weighted = 0;
    double blocked = 0;
    for (std::size_t i = 0; i < sizes.values.size(); ++i) {
      const int size = sizes.values[i];
      const double last = size <= busy ? sizes.probabilities[i] * renewal[busy - size] : 0;
      renewal[busy] += last;
      weighted += size * last;
      if (size > processors - busy) blocked += sizes.probabilities[i];
    }
    mean += blocked * weighted / busy;
  }
  return mean;
}

/// E[1 / N] as the coefficient of z^P in -T(z) log((1 - z) T(z)), where T generates P(size > i). It is a
/// contour integral on a circle so small that the coefficients which alias it have faded by 10^-13.
double mean_inverse_by_contour(int processors, const Counts& sizes) {
  const std::size_t points = std::bit_ceil(4U * processors);
  const double log_radius = -30.0 / points;
  std::vector<double> tail(points);
  double above = 0;
  for (std::size_t i = sizes.values.size(); i-- > 0;) {
    above += sizes.probabilities[i];
    for (int j = i > 0 ? sizes.values[i - 1] : 0; j < sizes.values[i]; ++j)
      tail[j] = above * std::exp(j * log_radius);
  }
  gsl_fft_real_radix2_transform(tail.data(), 1, points);
  const double turn = 2 * std::numbers::pi / points;
  double sum = 0;
  for (std::size_t j = 0; j <= points / 2; ++j) {
    const bool real = j == 0 || j == points / 2;
    const std::complex<double> t(tail[j], real ? 0 : tail[points - j]);
    const std::complex<double> rest = (1.0 - std::polar(std::exp(log_radius), -turn * j)) * t;
    const std::complex<double> log_rest(std::log(std::norm(rest)) / 2, std::arg(rest));
    sum -= (real ? 1 : 2) * (t * log_rest * std::polar(1.0, turn * (j * processors % points))).real();
  }
  return sum / points * std::exp(-processors * log_radius);
}

bool is_constant(const std::vector<GangClass>& classes) {
  return std::ranges::all_of(classes, [&](const GangClass& of) {
    const auto* law = of.service.as<Distribution::Discrete>();
    return law != nullptr && law->values.size() == 1 && of.service.mean() == classes.front().service.mean();
  });
}

/// A chain takes its states from `spare_states`; one that has too many takes the time of some.
std::optional<double> fcfs_throughput(int processors, const Bags& bags, int& spare_states) {
  const Counts sizes = bags.tasks();
  const double mean = bags.mean_service();
  const int together = processors / sizes.max();
  if (together == processors / sizes.min()) return together / mean;
  const auto has_equal_rate = [&](const GangClass& of) {
    return of.service.is_exponential() && of.service.mean() == bags.classes.front().service.mean();
  };
  if (std::ranges::all_of(bags.classes, has_equal_rate))
    return equal_rate_throughput(processors, sizes) / mean;
  // A state of the rounds has a move for each size.
  const auto rounds = processors * (1 + std::ssize(sizes.values) / 16);
  const bool in_step = is_constant(bags.classes) && rounds <= spare_states;
  const auto chain = in_step ? lockstep_chain(processors, sizes)
                             : exact_chain(processors, bags.classes, Extent::tight, spare_states);
  spare_states -= in_step ? static_cast<int>(rounds) : chain ? chain->tight : spare_states / 16;
  const auto gap = chain ? saturated_gap(*chain, 5e-10) : std::nullopt;
  return gap ? std::optional(1 / (*gap * (in_step ? mean : 1))) : std::nullopt;
}

}  // namespace

double equal_rate_throughput(int processors, const Counts& sizes) {
  constexpr std::size_t kFewSizes = 128;
  return 1 / (sizes.values.size() <= kFewSizes ? mean_inverse_by_recursion(processors, sizes)
                                               : mean_inverse_by_contour(processors, sizes));
}

int least_busy(int processors, const Counts& sizes, bool largest_first) {
  int divisor = 0;
  int least = processors;
  for (auto size = sizes.values.rbegin(); size != sizes.values.rend(); ++size) {
    divisor = std::gcd(divisor, *size);
    const int blocked = largest_first ? *size : sizes.max();
    least = std::min(least, std::max(*size, ((processors - blocked) / divisor + 1) * divisor));
  }
  return least;
}

Throughputs fcfs_throughputs(const std::vector<Stream>& streams) {
  std::map<int, const Bags*> unlike;
  for (const Stream& stream : streams) unlike.emplace(stream.processors, &stream.bags);
  int spare_states = kMostSaturatedStates;
  Throughputs throughputs;
  for (const auto& [processors, bags] : unlike) {
    if (const auto found = fcfs_throughput(processors, *bags, spare_states)) throughputs[processors] = *found;
  }
  return throughputs;
}

}  // namespace gangq::gang::solvers::pooled
