#include <cmath>
#include <numbers>

#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/gang/pooled/saturation.hpp"
#include "gangq/solvers/gang/routing.hpp"
#include "systems.hpp"

namespace gangq::gang::test {

TEST_CASE("The limits of the bag-of-gangs study") {
  System system = pooled_study(2.6);
  CHECK(limit_of(system, "saturated-chain") == Approx(3.7498).epsilon(2e-5));
  system.priority.rate = 0.1;
  CHECK(limit_row(solvers::check(system), "saturated-chain").kind == Kind::upper_bound);
  system.dispatch.placement = Placement::shortest;
  system.scheduler.policy = "afcfs";
  const Assessment found = solvers::check(system);
  CHECK(*limit_row(found, "capacity").value == Approx(4.2578).epsilon(2e-5));
  CHECK(*limit_row(found, "routing").value == Approx(4.0571).epsilon(2e-5));
  CHECK(*limit_row(found, "packing").value == Approx(4.0571).epsilon(2e-5));
  CHECK(found.verdict.verdict == Stability::likely_stable);
  CHECK(found.verdict.limit == "backlog");
  CHECK(found.verdict.bottleneck == "cluster 2");
  CHECK(found.rows.front().method == "backlog");
  system.bags().rate = 3.9;
  CHECK(verdict_of(system) == Stability::overloaded);
  system.bags().rate = 4.1;
  CHECK(solvers::check(system).verdict.limit == "routing");
  CHECK(verdict_of(system) == Stability::unstable);
  system.scheduler.migration = Migration::grid;  // Work now crosses clusters, so that proof is gone.
  CHECK(verdict_of(system) != Stability::unstable);
}

TEST_CASE("The exact limit of pooled FCFS has the reference values") {
  const auto limit = [](int processors, const Counts& tasks) {
    return limit_of(pooled_system({processors}, tasks, 1), "saturated-chain");
  };
  CHECK(limit(2, Counts::uniform(1, 2)) == Approx(8.0 / 7).epsilon(1e-12));
  CHECK(limit(8, Counts::uniform(1, 8)) == Approx(1.3131845679).epsilon(1e-10));
  CHECK(limit(16, Counts::uniform(1, 8)) == Approx(2.9968334354).epsilon(1e-10));
  CHECK(limit(32, Counts::uniform(1, 8)) == Approx(6.5621714710).epsilon(1e-10));
  CHECK(limit(2048, Counts::weighted({1, 64}, {9, 1})) == Approx(276.7358460168).epsilon(1e-10));
  System unequal = pooled_system({2}, {}, 1);
  unequal.bags().classes = {{2.0 / 3, Counts::fixed(1)},
                            {1.0 / 3, Counts::fixed(2), Distribution::exponential(2)}};
  CHECK(limit_of(unequal, "saturated-chain") == Approx(0.9).epsilon(1e-10));
}

TEST_CASE("The closed form holds for as many sizes as processors") {
  // n sizes that are uniform up to P fit together with probability C(P, n) / P^n.
  for (const int processors : {100, 200, 100'000}) {
    double mean_inverse = 1;
    double fit = 1;
    for (int n = 2; n < 30; ++n) {
      fit *= (processors - n + 1.0) / n / processors;
      mean_inverse -= fit / (n * (n - 1));
    }
    CHECK(solvers::pooled::equal_rate_throughput(processors, Counts::uniform(1, processors)) ==
          Approx(1 / mean_inverse).epsilon(1e-9));
  }
}

TEST_CASE("The sparse chain agrees with the closed form, and gives way to bounds past its limit") {
  const auto chain =
      solvers::pooled::exact_chain(32, {{1, Counts::uniform(1, 8)}}, solvers::pooled::Extent::tight, 20'000);
  REQUIRE(chain.value().tight > 10'000);
  CHECK(1 / solvers::pooled::saturated_gap(*chain, 5e-10).value() == Approx(6.5621714710).epsilon(1e-9));

  const Assessment large =
      solvers::check(pooled_system({256}, Counts::uniform(1, 8), 1, Distribution::erlang(1, 2)));
  CHECK(limit_row(large, "saturated-chain").status == Status::unsupported);
  CHECK_THAT(limit_row(large, "saturated-chain").note, contains("20000 states"));
  CHECK(*limit_row(large, "drift").value == Approx(249 / 4.5));
  CHECK(large.verdict.verdict == Stability::stable);
}

TEST_CASE("Gangs with one constant service time run in rounds, which next-fit fills") {
  const auto limit = [](int processors, const Counts& tasks) {
    return limit_row(solvers::check(pooled_system({processors}, tasks, 0.1, Distribution::deterministic(2))),
                     "saturated-chain");
  };
  // After a gang of 2, or two of 1, a gang begins a round. A lone gang of 1 runs 1/3 of the time and lets
  // every other gang join it, so 5 gangs in 6 begin a round.
  CHECK(limit(2, Counts::uniform(1, 2)).kind == Kind::exact);
  CHECK(*limit(2, Counts::uniform(1, 2)).value == Approx(6.0 / 5 / 2).epsilon(1e-9));
  // Next-fit puts 3/2 uniform items in a bin.
  CHECK(*limit(200, Counts::uniform(1, 200)).value == Approx(1.5 / 2).epsilon(0.005));
}

TEST_CASE("A rate at or past a proved limit is unstable") {
  CHECK(verdict_of(pooled_system({14}, {}, 14)) == Stability::unstable);
  CHECK(verdict_of(pooled_system({14}, {}, 15)) == Stability::unstable);
  const Verdict fragmented = solvers::check(pooled_system({2}, Counts::uniform(1, 2), 1.2)).verdict;
  CHECK(fragmented.verdict == Stability::unstable);
  CHECK(fragmented.limit == "saturated-chain");
  CHECK(*fragmented.headroom == Approx(8.0 / 7 / 1.2 - 1));
  System clockwork = pooled_system({1}, {}, 1, Distribution::deterministic(1));
  clockwork.bags().arrival_cv = 0;
  CHECK(verdict_of(clockwork) != Stability::unstable);
}

TEST_CASE("Packing counts only the sets of gangs that fit together") {
  const auto packed = [](std::vector<int> clusters, const Counts& tasks) {
    System system = pooled_system(std::move(clusters), tasks, 1, {}, "afcfs");
    system.dispatch.routing = Routing::least_loaded;
    return limit_of(system, "packing");
  };
  CHECK(packed({16}, Counts::fixed(5)) == Approx(3));
  CHECK(packed({16, 14}, Counts::fixed(5)) == Approx(5));
  CHECK(packed({1'000'000}, Counts::weighted({400'000, 700'000}, {1, 1})) == Approx(1 / 0.75));
  // Decreasing first fit takes 5 + 5 and 4 + 4 + 4. Only 5 + 4 + 4 wastes nothing.
  CHECK(packed({13}, Counts::weighted({4, 5}, {2, 1})) == Approx(3));
}

TEST_CASE("A bag goes only to the clusters that hold its largest gang") {
  System system = pooled_system({2, 6}, Counts::weighted({1, 4}, {1, 1}), 1, {}, "afcfs");
  system.bags().gangs = Counts::fixed(2);
  const std::vector<solvers::Stream> streams = solvers::split(system);
  CHECK(streams[0].share == Approx(1.0 / 16));
  CHECK(streams[1].bags.tasks().mean() == Approx((5 - 2.0 / 16) / (2 * 15.0 / 16)));
  CHECK_FALSE(streams[1].independent);
  CHECK(limit_of(system, "routing") == Approx(6 / (5 - 2.0 / 16)));
  system.dispatch.routing = Routing::least_loaded;
  CHECK(limit_of(system, "routing") == Approx(6 / (5 - 2.0 / 4)));
}

TEST_CASE("Server-filling is proved to waste nothing where the sizes divide each other") {
  const Counts sizes = Counts::weighted({1, 2, 8}, {1, 1, 1});
  CHECK(limit_of(pooled_system({8}, sizes, 1, {}, "server-filling"), "drift") == Approx(8 / sizes.mean()));
  CHECK(limit_of(pooled_system({8}, sizes, 1, {}, "easy"), "drift") == Approx(1));
}

TEST_CASE("Restarts add work, and may make it infinite") {
  System system = pooled_system({4}, Counts::fixed(2), 0.1, Distribution::deterministic(1));
  system.priority = {
      .rate = 2, .service = Distribution::exponential(1e-9), .placement = PriorityPlacement::random};
  CHECK(limit_of(system, "restart") == Approx(2 / (std::numbers::e - 1)));
  CHECK(solvers::infinite_variance(system).empty());

  system.bags().classes[0].service = Distribution::exponential(0.6);
  CHECK_THAT(solvers::infinite_variance(system), contains("infinite variance"));
  system.bags().classes[0].service = Distribution::lognormal(1, 1);
  CHECK(verdict_of(system) == Stability::unstable);
  CHECK_THAT(solvers::check(system).verdict.reason, contains("infinite mean time"));

  system.priority.placement =
      PriorityPlacement::shortest;  // Only a warning: the hit rate now depends on the state.
  system.priority.rate = 0.1;
  CHECK(verdict_of(system) == Stability::likely_stable);
  CHECK_THAT(solvers::check(system).verdict.reason, contains("infinite"));
  system.priority.restart = Restart::resume;
  CHECK(solvers::infinite_variance(system).empty());
}

TEST_CASE("A new draw at each restart can save work, so a load above 1 is no proof") {
  System system = pooled_system({1}, {}, 1.1, Distribution::hyperexponential(1, 5));
  system.priority = {.rate = 2, .service = Distribution::exponential(1e-6), .restart = Restart::resample};
  CHECK(verdict_of(system) != Stability::unstable);
}

TEST_CASE("Priority jobs can swamp a cluster that gets no bags") {
  System system = pooled_system({1, 16}, Counts::fixed(4), 0.1);
  system.priority.rate = 2;
  CHECK(verdict_of(system) == Stability::unstable);
  CHECK(solvers::check(system).verdict.bottleneck == "cluster 1");
}

TEST_CASE("A policy without a model gets the upper bounds alone") {
  System system = pooled_system({8}, Counts::uniform(1, 4), 1, {}, "mine");
  const Assessment found = solvers::check(system);
  CHECK(found.verdict.verdict == Stability::likely_stable);
  CHECK(std::ranges::all_of(found.rows,
                            [](const Row& row) { return !row.value || row.kind == Kind::upper_bound; }));
  CHECK(solvers::solve(system, {}).front().status == Status::unsupported);
  system.bags().rate = 3.2;
  CHECK(verdict_of(system) == Stability::unstable);
}

TEST_CASE("A trace has a load and a headroom, and is never unstable") {
  const std::vector<TraceJob> jobs{{.arrival = 100, .runtime = 10, .tasks = 4},
                                   {.arrival = 120, .runtime = 10, .tasks = 2}};
  System system{.clusters = {4}, .workload = Replay{std::make_shared<const std::vector<TraceJob>>(jobs), 2}};
  const Assessment found = solvers::check(system);
  CHECK(value_of(found.rows, "offered_load") == Approx(1.5));
  CHECK(*found.verdict.headroom == Approx(-1.0 / 3));
  CHECK(found.verdict.verdict == Stability::feasible);
  CHECK(solvers::solve(system, {}).front().status == Status::unsupported);
}

}  // namespace gangq::gang::test
