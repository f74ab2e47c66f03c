#include "gangq/solvers/gang/pooled/likeness.hpp"

#include <cmath>

#include "gangq/solvers/gang/pooled/emptying.hpp"
#include "gangq/solvers/gang/pooled/loss_system.hpp"
#include "gangq/solvers/gang/pooled/phases.hpp"
#include "gangq/solvers/gang/pooled/saturated_fcfs.hpp"
#include "gangq/solvers/queueing/erlang.hpp"
#include "systems.hpp"

namespace gangq::gang::test {
namespace {

using namespace solvers::pooled;

/// It refers to `service`.
Pool pool_with(int processors, const Counts& sizes, const Distribution& service) {
  Pool pool{processors};
  for (std::size_t i = 0; i < sizes.values.size(); ++i)
    pool.lots.push_back({sizes.values[i], sizes.probabilities[i], service.mean(), &service});
  return pool;
}

}  // namespace

TEST_CASE("The saturated starts of gangs that run one at a time have the moments of their service") {
  const Distribution service = Distribution::hyperexponential(2, 1.5);
  const auto chain = exact_chain(5, {{1, Counts::uniform(3, 5), service}}, Extent::tight, 99);
  const Gaps gaps = saturated_gaps(chain.value(), 1e-9).value();
  CHECK(gaps.mean == Approx(2).epsilon(1e-8));
  CHECK(gaps.square == Approx(service.moment(2)).epsilon(1e-7));
}

TEST_CASE("Lumping loses nothing where the rates are equal") {
  // Two digits that say nothing, each with all the sizes.
  std::vector<Stage> stages;
  for (int size = 1; size <= 8; ++size) {
    stages.push_back({size, 0.025, 0.025, 1, 0, 0});
    stages.push_back({size, 0.1, 0.1, 1, 0, 1});
  }
  CHECK(1 / saturated_gap(chain_of(16, stages, Extent::tight), 1e-8).value() ==
        Approx(2.9968334354).epsilon(1e-4));
}

TEST_CASE("The likeness has nearly the limit of the exact chain") {
  for (const Distribution& service : {Distribution::hyperexponential(1, 2), Distribution::erlang(1, 2)}) {
    const Counts sizes = Counts::uniform(1, 12);
    const auto chain = exact_chain(16, {{1, sizes, service}}, Extent::tight, 20'000);
    const double busy = sizes.mean() / saturated_gap(chain.value(), 1e-8).value();
    CHECK(16 - saturated_fcfs(pool_with(16, sizes, service), 1).waste == Approx(busy).epsilon(0.003));
  }
}

TEST_CASE("Fitted phases keep two moments of a long-tailed service") {
  for (const Distribution& service :
       {Distribution::lognormal(3, 2.5), Distribution::gamma(3, 2), Distribution::weibull(3, 1.25)}) {
    double mean = 0;
    double square = 0;
    for (const queueing::Phase& phase :
         fitted_phases(service, pool_with(8, Counts::fixed(4), service), 2, true)) {
      mean += phase.entry / phase.rate;
      square += 2 * phase.entry / (phase.rate * phase.rate);
    }
    CHECK(mean == Approx(1));
    CHECK(square == Approx(service.moment(2) / 9));
  }
}

TEST_CASE("A loss system of one size is Erlang's") {
  const Distribution service;
  const LossSystem loss(pool_with(32, Counts::fixed(3), service), 21, 1);
  CHECK(loss.blocking(3) == Approx(queueing::erlang_b(10, 7)));
  CHECK(loss.filling() == Approx(queueing::erlang_b(9, 7)));
}

TEST_CASE("Gangs that all start at once empty the cluster with their largest service time") {
  // With a geometric number of exponential times, E[H(n)] = -log(share).
  const Distribution service;
  const Emptying cycle(pool_with(1000, Counts::weighted({1, 1000}, {49, 1}), service), 1000);
  CHECK(cycle.cost([](double t) { return 0.98 * std::exp(-t); }, 0).wait ==
        Approx(std::log(50)).epsilon(0.005));
}

}  // namespace gangq::gang::test
