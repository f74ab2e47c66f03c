// Fits the constants of the mean-field model to the simulator, starting from those that are compiled in,
// and writes them into their header. docs/methods/gang-accuracy.md describes the systems.
// Usage: bench_survey_fit solvers/gang/queues/corrections.hpp CACHE [STEPS]

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <exception>
#include <regex>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gsl/gsl_linalg.h>

#include "gangq/models/files.hpp"
#include "gangq/solvers/gang/queues/prediction.hpp"
#include "gangq/solvers/gang/queues/queues.hpp"
#include "survey/truth.hpp"

namespace gangq::survey {
namespace {

namespace queues = gang::solvers::queues;

constexpr std::size_t kCount = sizeof(queues::Corrections) / sizeof(double);
using Constants = std::array<double, kCount>;

constexpr std::uint32_t kFittingSeed = 1;
constexpr std::uint32_t kFittingSystems = 400;
constexpr std::uint32_t kFittingClusters = 150;
constexpr double kStudyWeight = 30;
constexpr double kRateWeight = 5;   // An error in the backlog rate counts as this many in time.
constexpr double kLimitWeight = 3;  // About that of the errors at one rate.
constexpr double kOutlier = 0.22;   // Errors beyond this count only logarithmically.
constexpr double kFailure = 3;      // The error where the model finds no steady state.
constexpr double kNoise = 0.15;     // A simulated value with this half-width counts half.
constexpr double kShortWait = 0.1;  // Waits are compared after adding this.
constexpr double kStep = 3e-4;      // For derivatives.

/// The errors of one observation: in rt or the backlog rate, in wait, in wrt over rt, in utilisation,
/// in the waits of the smallest, the middle and the largest gangs, and in rt.p95 over rt.
using Errors = std::array<double, 8>;
constexpr Errors kWeights{1, 0.3, 0.5, 0.5, 0.15, 0.15, 0.15, 0.5};

struct Observation {
  gang::System system;
  double rate = 0;
  Values values;  ///< Empty where `rate` is the backlog rate.
  double weight = 1;
  std::array<bool, kCount> ignores{};  ///< Constants that were found not to matter.
  Errors errors{};
  queues::MeanField model{system};
};

Errors errors_of(const Observation& seen, const Constants& constants) {
  const auto fitted = std::bit_cast<queues::Corrections>(constants);
  if (seen.values.empty())
    return {kRateWeight * std::log(queues::Regimes(seen.system, fitted).limit().rate / seen.rate)};
  const queues::Prediction found = seen.model.at(seen.rate, false, fitted);
  if (found.destinations.empty()) return {kFailure};
  const double rt = std::log(found.response() / seen.values.at("rt"));
  const auto wait_error = [&](const std::string& metric, double wait) {
    return seen.values.contains(metric)
               ? std::log((wait + kShortWait) / (seen.values.at(metric) + kShortWait))
               : 0;
  };
  const auto size_error = [&](const gang::SizeGroup& sizes) {
    return wait_error("wait.size." + sizes.name(), found.wait(sizes));
  };
  const std::vector<gang::SizeGroup> sizes = gang::size_groups(seen.system.bags().tasks().values);
  return {rt,
          wait_error("wait", found.wait()),
          std::log(found.weighted_response() / seen.values.at("wrt")) - rt,
          8 * (found.utilizations[0] - seen.values.at("utilization.1")),
          size_error(sizes.front()),
          size_error(sizes[sizes.size() / 2]),
          size_error(sizes.back()),
          std::log(queueing::quantile_of(found.survival(), 0.95, found.response(), 1e-7) /
                   seen.values.at("rt.p95")) -
              rt};
}

/// A function with the derivatives of errors_of. For a backlog rate it needs no search for a root.
std::function<Errors(const Constants&)> local_errors(const Observation& seen, const Constants& at) {
  if (!seen.values.empty() || seen.system.scheduler.aging_limit) {
    return [&](const Constants& constants) { return errors_of(seen, constants); };
  }
  const auto log_rt = [&](double rate, const Constants& constants) {
    return std::log(seen.model.at(rate, true, std::bit_cast<queues::Corrections>(constants)).response());
  };
  const double rate = 0.995 * seen.rate * std::exp(seen.errors[0] / kRateWeight);
  const double slope = (log_rt(rate, at) - log_rt(rate * (1 - kStep), at)) / kStep;
  return [=](const Constants& constants) { return Errors{-kRateWeight * log_rt(rate, constants) / slope}; };
}

/// Sets each observation's errors, and returns their Cauchy loss.
double loss(std::vector<Observation>& observations, const Constants& constants) {
  double sum = 0;
  for (Observation& seen : observations) {
    seen.errors = errors_of(seen, constants);
    for (std::size_t e = 0; e < kWeights.size(); ++e) {
      const double size = std::abs(seen.errors[e]) < kFailure ? seen.errors[e] : kFailure;
      sum += seen.weight * kWeights[e] * std::log1p(std::pow(size / kOutlier, 2));
    }
  }
  return sum;
}

struct NormalEquations {
  std::array<double, kCount * kCount> matrix{};
  Constants descent{};

  void add(Observation& seen, const Constants& at) {
    if (!(std::abs(seen.errors[0]) < kFailure)) return;
    const bool ages = seen.values.empty() && seen.system.scheduler.aging_limit;
    const auto local = local_errors(seen, at);
    const Errors base = local(at);
    std::array<Errors, kCount> slopes{};
    // The last constant is that of the aging limit; searching for the others there is slow and adds little.
    for (std::size_t c = ages ? kCount - 1 : 0; c < kCount; ++c) {
      if (seen.ignores[c]) continue;
      Constants moved = at;
      const double step = ages ? 100 * kStep : kStep;
      moved[c] += step;
      std::ranges::transform(local(moved), base, slopes[c].begin(), [&](double after, double before) {
        return std::isfinite(after - before) ? (after - before) / step : 0;
      });
      seen.ignores[c] = std::ranges::all_of(slopes[c], [](double slope) { return std::abs(slope) < 3e-3; });
    }
    for (std::size_t e = 0; e < kWeights.size(); ++e) {
      const double weight =
          seen.weight * kWeights[e] / (kOutlier * kOutlier + seen.errors[e] * seen.errors[e]);
      for (std::size_t c = 0; c < kCount; ++c) {
        descent[c] -= weight * slopes[c][e] * seen.errors[e];
        for (std::size_t d = 0; d < kCount; ++d)
          matrix[c * kCount + d] += weight * slopes[c][e] * slopes[d][e];
      }
    }
  }

  [[nodiscard]] Constants step_from(const Constants& at, double damping) const {
    NormalEquations damped = *this;
    for (std::size_t c = 0; c < kCount; ++c) damped.matrix[c * (kCount + 1)] += damping;
    gsl_matrix_view left = gsl_matrix_view_array(damped.matrix.data(), kCount, kCount);
    gsl_vector_view right = gsl_vector_view_array(damped.descent.data(), kCount);
    gsl_linalg_cholesky_decomp1(&left.matrix);
    gsl_linalg_cholesky_svx(&left.matrix, &right.vector);
    Constants next{};
    std::ranges::transform(at, damped.descent, next.begin(), std::plus{});
    return next;
  }
};

std::vector<Observation> observe(Truth& truth) {
  std::vector<Observation> observations;
  const auto at = [&](const Specimen& specimen, double rate, double weight) {
    const Values values = truth.at(specimen, rate);
    if (!values.contains("rt")) return;
    observations.push_back(
        {specimen.system, rate, values, weight / (1 + std::pow(values.at("error") / kNoise, 2))});
  };
  const auto backlog = [&](Specimen& specimen) {
    const Truth::Backlog limit = truth.backlog(specimen);
    specimen.system.backlog_slowdown = limit.slowdown;
    observations.push_back({specimen.system, limit.rate, {}, kLimitWeight});
    return limit.rate;
  };
  for (std::uint32_t index = 0; index < kFittingSystems; ++index) {
    Specimen specimen = Sampler(kFittingSeed, index).draw();
    if (!queues::unsupported(specimen.system).empty()) continue;
    const double limit = backlog(specimen);
    for (const double load : {specimen.load, 0.7 + specimen.load / 4}) at(specimen, load * limit, 1);
  }
  // The survey has too few systems for the constants of fcfs and of lowest ties.
  for (std::uint32_t index = 0; index < kFittingClusters; ++index) {
    const auto cluster = [&](const std::string& dispatch, const char* policy) {
      Specimen specimen = Sampler(kFittingSeed, kFittingSystems + index).draw_cluster(dispatch, policy);
      backlog(specimen);
    };
    const std::string shortest = "placement = \"shortest\"";
    const std::string lowest = shortest + "\nties = \"lowest\"";
    cluster(shortest, "fcfs");
    cluster(lowest, "fcfs");
    index % 2 == 0 ? cluster("placement = \"random\"", "fcfs")
                   : cluster(lowest, index % 4 == 1 ? "afcfs" : "lgfs");
  }
  for (const double rate : {2.65, 2.85}) {
    for (const char* policy : {"afcfs", "lgfs"}) at(study_system(policy, "none", 0.1), rate, kStudyWeight);
    at(study_system("afcfs", "grid", 0.1), rate, kStudyWeight);
  }
  return observations;
}

void write_constants(const std::string& header, const Constants& constants) {
  const std::regex member(R"((double \w+ = )[^;]+)");
  std::string rest = read_file(header, 1U << 20U);
  std::string text;
  for (const double value : constants) {
    std::smatch match;
    if (!std::regex_search(rest, match, member)) throw std::runtime_error(header + " has too few constants");
    text += fmt::format("{}{}{:.3g}", match.prefix().str(), match.str(1), value);
    rest = match.suffix();
  }
  write_file(header, text + rest);
}

// Levenberg-Marquardt on reweighted least squares.
void fit(const std::string& header, Truth truth, int steps) {
  std::vector<Observation> observations = observe(truth);
  auto constants = std::bit_cast<Constants>(queues::Corrections{});
  double least = loss(observations, constants);
  fmt::print("{} observations, loss {:.1f}\n", observations.size(), least);
  double damping = 10;
  for (int step = 0; step < steps; ++step) {
    NormalEquations equations;
    for (Observation& seen : observations) equations.add(seen, constants);
    for (;; damping *= 8) {
      if (damping > 1e4) return;
      const Constants next = equations.step_from(constants, damping);
      if (const double found = loss(observations, next); found < least) {
        least = found;
        constants = next;
        break;
      }
    }
    damping /= 2;
    write_constants(header, constants);
    fmt::print("loss {:.1f}\n", least);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace gangq::survey

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: bench_survey_fit HEADER CACHE [STEPS]");
  gangq::survey::fit(argv[1], gangq::survey::Truth(argv[2]), argc > 3 ? std::stoi(argv[3]) : 5);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
