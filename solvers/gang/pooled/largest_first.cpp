#include "gangq/solvers/gang/pooled/largest_first.hpp"

#include <cmath>
#include <map>
#include <tuple>

#include <Eigen/SparseLU>

namespace gangq::gang::solvers::pooled {
namespace {

struct Census {
  std::array<int, 2> running{};
  std::array<int, 2> waiting{};
  bool operator<(const Census& other) const {
    return std::tie(running, waiting) < std::tie(other.running, other.waiting);
  }
  [[nodiscard]] int line() const { return waiting[0] + waiting[1]; }
};

/// The states that can be reached while at most `longest` gangs wait, the empty one first, and the transpose
/// of their generator.
struct CensusChain {
  std::vector<Census> states{{}};
  std::vector<Eigen::Triplet<double>> rates;
};

std::optional<CensusChain> census_chain(int processors, const std::array<Lot, 2>& lots, double rate,
                                        int longest) {
  constexpr int kMostStates = 10'000;
  CensusChain chain;
  std::map<Census, int> index{{{}, 0}};
  for (int from = 0; from < std::ssize(chain.states); ++from) {
    if (std::ssize(chain.states) > kMostStates) return std::nullopt;
    const auto move = [&](Census next, double at) {
      for (const int i : {1, 0}) {
        const int idle = processors - next.running[0] * lots[0].size - next.running[1] * lots[1].size;
        const int started = std::min(next.waiting[i], idle / lots[i].size);
        next.running[i] += started;
        next.waiting[i] -= started;
      }
      if (next.line() > longest) return;
      const auto [to, is_new] = index.try_emplace(next, std::ssize(chain.states));
      if (is_new) chain.states.push_back(next);
      chain.rates.emplace_back(to->second, from, at);
      chain.rates.emplace_back(from, from, -at);
    };
    for (const int i : {0, 1}) {
      Census next = chain.states[from];
      ++next.waiting[i];
      move(next, rate * lots[i].probability);
      next = chain.states[from];
      if (const int running = next.running[i]--; running > 0) move(next, running / lots[i].mean);
    }
  }
  return chain;
}

/// The balance of the first state follows from the others, so its place fixes the scale.
Eigen::VectorXd stationary_law(CensusChain& chain) {
  const auto states = std::ssize(chain.states);
  std::erase_if(chain.rates, [](const Eigen::Triplet<double>& entry) { return entry.row() == 0; });
  chain.rates.emplace_back(0, 0, 1);
  Eigen::SparseMatrix<double> balance(states, states);
  balance.setFromTriplets(chain.rates.begin(), chain.rates.end());
  const Eigen::SparseLU<Eigen::SparseMatrix<double>> factors(balance);
  if (factors.info() != Eigen::Success) return Eigen::VectorXd::Constant(states, NAN);
  const Eigen::VectorXd weights = factors.solve(Eigen::VectorXd::Unit(states, 0));
  return weights / weights.sum();
}

}  // namespace

std::optional<std::array<double, 2>> largest_first_waits(int processors, const Lot& narrow, const Lot& wide,
                                                         double rate) {
  // With more gangs, the empty state that fixes the scale is too rare.
  constexpr int kMostRunning = 16;
  if (processors / narrow.size > kMostRunning) return std::nullopt;
  const std::array lots{narrow, wide};
  for (int longest = 24;; longest *= 2) {
    std::optional<CensusChain> chain = census_chain(processors, lots, rate, longest);
    if (!chain) return std::nullopt;
    const Eigen::VectorXd law = stationary_law(*chain);
    std::array<double, 2> waits{};
    double cut_off = 0;
    for (Eigen::Index at = 0; const Census& state : chain->states) {
      const double probability = law(at++);
      for (const int i : {0, 1}) waits[i] += probability * state.waiting[i] / (rate * lots[i].probability);
      if (state.line() == longest) cut_off += probability;
    }
    if (cut_off < 1e-9) return waits;
  }
}

}  // namespace gangq::gang::solvers::pooled
