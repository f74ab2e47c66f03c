#include "gangq/solvers/queueing/numeric.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "gangq/solvers/queueing/broken_line.hpp"
#include "gangq/solvers/queueing/transform.hpp"
#include "support/test.hpp"

namespace gangq::queueing {

TEST_CASE("Roots, integrals and quantiles") {
  const auto square_less_two = [](double x) { return x * x - 2; };
  CHECK(find_root(square_less_two, 0, 5) == Approx(std::numbers::sqrt2).epsilon(1e-11));
  CHECK(find_root(square_less_two, 2, 5) == 2);
  CHECK(find_root(square_less_two, 1.5, 1.4) == 1.4);
  CHECK(integrate([](double x) { return x * std::exp(-x); }, 0, std::numeric_limits<double>::infinity()) ==
        Approx(1));
  const auto half_exponential = [](double t) { return std::exp(-t) / 2; };
  CHECK(quantile_of(half_exponential, 0.3, 1) == 0);
  CHECK(quantile_of(half_exponential, 0.99, 1e-6) == Approx(std::log(50)));
  CHECK(on_line({0, 1, 3}, {0, 2, 3}, 2) == 2.5);
  CHECK(on_line({0, 1, 3}, {0, 2, 3}, 5) == 4);
}

TEST_CASE("Expectations and transforms agree with the moments of every law") {
  for (const Distribution& law :
       {Distribution::exponential(2), Distribution::uniform(1, 4), Distribution::gamma(2, 1.5),
        Distribution::hyperexponential(2, 2), Distribution::lognormal(2, 1), Distribution::weibull(2, 0.5),
        Distribution::bounded_pareto(1, 50, 1.2), Distribution::empirical({0, 3}, {1, 2})}) {
    CAPTURE(law.form().index());
    CHECK(expectation(law, [](double x) { return x * x; }) == Approx(law.moment(2)).epsilon(1e-6));
    CHECK(discounted_mean(law, 0.7) ==
          Approx(expectation(law, [](double x) { return -std::expm1(-0.7 * x) / 0.7; })));
    CHECK(dispersion(law, 1e-3) == Approx(law.cv() * law.cv()).margin(0.05));
  }
}

TEST_CASE("A transform to the left of zero is finite only for light tails") {
  CHECK(discounted_mean(Distribution::exponential(2), -0.25) == Approx(4));
  CHECK(discounted_mean(Distribution::uniform(0, 1), -1) == Approx(std::numbers::e - 2));
  // For a Rayleigh law it is the integral of exp(t - t^2).
  CHECK(discounted_mean(Distribution::weibull(std::tgamma(1.5), std::sqrt(4 / std::numbers::pi - 1)), -1) ==
        Approx(std::exp(0.25) * std::tgamma(1.5) * std::erfc(-0.5)));
  CHECK(std::isinf(discounted_mean(Distribution::exponential(2), -0.5)));
  CHECK(std::isinf(discounted_mean(Distribution::lognormal(1, 0.1), -1e-9)));
  CHECK(std::isinf(discounted_mean(Distribution::weibull(1, 1.1), -1e-9)));
}

TEST_CASE("Only exponential, Erlang and hyperexponential laws have phases") {
  const std::vector<Phase> erlang = phases_of(Distribution::gamma(2, 0.5), 8);
  REQUIRE(erlang.size() == 4);
  CHECK(erlang.back().entry == 1);
  CHECK(erlang.back().rate == Approx(2));
  CHECK((erlang.front().last && !erlang.back().last));
  CHECK(phases_of(Distribution::hyperexponential(1, 2), 8).size() == 2);
  CHECK(phases_of(Distribution::erlang(1, 9), 8).empty());
  CHECK(phases_of(Distribution::gamma(1, 0.6), 8).empty());
  CHECK(phases_of(Distribution::deterministic(1), 8).empty());
}

}  // namespace gangq::queueing
