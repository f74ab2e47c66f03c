#include "gangq/solvers/gang/pooled/running_chain.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <unordered_map>

#include "gangq/solvers/gang/pooled/product_form.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

constexpr int kKeyBits = std::numeric_limits<std::uint64_t>::digits;

struct Occupancy {
  std::uint64_t key;
  int idle;
};

/// A new gang of `size` adds `step` to the key of the state.
struct Entry {
  int size;
  std::uint64_t step;
  double probability;
};

/// `entries` are in order of size. The states with fewer than `reach` idle processors are tight.
/// `service(state, move)` calls `move` with each state that service leads to, and the rate.
template <typename Service>
RunningChain assemble(const std::vector<Occupancy>& states, int reach, const std::vector<Entry>& entries,
                      const Service& service) {
  std::unordered_map<std::uint64_t, int> index(2 * states.size());
  for (const Occupancy& state : states) index.emplace(state.key, index.size());
  RunningChain chain{.largest = entries.back().size};
  for (int from = 0; from < std::ssize(states); ++from) {
    const Occupancy state = states[from];
    const auto too_large = std::ranges::upper_bound(entries, state.idle, {}, &Entry::size);
    double leave = 0;
    double blocked = 0;
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
      if (entry >= too_large) blocked += entry->probability;
      if (entry < too_large)
        chain.starts.push_back({from, index.at(state.key + entry->step), entry->probability});
    }
    service(state, [&](Occupancy next, double rate) {
      leave += rate;
      if (const auto to = index.find(next.key); to != index.end())
        chain.ends.push_back({from, to->second, rate});
      for (auto entry = too_large; entry != entries.end() && entry->size <= next.idle; ++entry) {
        chain.unblocks.push_back({from, index.at(next.key + entry->step), rate * entry->probability});
      }
    });
    chain.idle.push_back(state.idle);
    chain.tight += state.idle < reach ? 1 : 0;
    chain.leave.push_back(leave > 0 ? leave : 1);  // The empty state never blocks, so any rate will do.
    chain.blocked.push_back(blocked);
  }
  return chain;
}

/// One digit of a state's key: the processors that some stages hold, in multiples of `unit`.
struct Digit {
  std::vector<const Stage*> stages;
  int unit = 0;
  double tasks = 0;  ///< That pass through, per gang.
  double work = 0;
  std::uint64_t step = 1;
  std::uint64_t base = 1;
  std::vector<bool>
      sums;  ///< By value, where there are several stages: whether their sizes can add up to it.

  [[nodiscard]] bool can_be(int value) const { return value >= 0 && (sums.empty() || sums[value]); }
  void find_sums() {
    sums.assign(base, true);
    for (int value = 1; value < std::ssize(sums); ++value)
      sums[value] =
          std::ranges::any_of(stages, [&](const Stage* of) { return can_be(value - of->size / unit); });
  }
};

/// The states of the stages, to which it refers.
class Space {
 public:
  Space(int processors, const std::vector<Stage>& stages) : processors_(processors), stages_(stages) {
    std::map<std::pair<int, int>, Digit> by_place;
    for (const Stage& stage : stages) {
      // A gang that takes no time leaves idle all the processors that it waited for.
      nil_ = std::max(nil_, stage.holds() ? 0 : stage.size);
      largest_ = std::max(largest_, stage.size);
      if (!stage.holds()) continue;
      Digit& digit = by_place[{stage.left, stage.digit}];
      digit.stages.push_back(&stage);
      digit.tasks += stage.flow * stage.size;
      digit.work += stage.flow * stage.size * stage.mean;
      digit.unit = std::gcd(digit.unit, stage.size);
    }
    steps_.resize(stages.size());
    std::uint64_t step = 1;
    for (auto& [place, digit] : by_place) {
      digit.step = step;
      digit.base = processors / digit.unit + 1;
      overflows_ = step > std::numeric_limits<std::uint64_t>::max() / digit.base;
      if (overflows_) return;
      step *= digit.base;
      if (digit.stages.size() > 1) digit.find_sums();
      for (const Stage* stage : digit.stages)
        steps_[stage - stages.data()] = stage->size / digit.unit * digit.step;
      digits_.push_back(std::move(digit));
    }
  }

  [[nodiscard]] int reach() const { return largest_ + nil_; }

  /// Keys fall, so that a change of phase leads to a later state. None where there are more than `most`.
  [[nodiscard]] std::vector<Occupancy> states(Extent extent, std::size_t most) const {
    std::vector<Occupancy> found;
    const int below = extent == Extent::tight ? reach() : processors_ + 1;
    if (overflows_ || !enumerate(digits_.size(), {0, processors_}, below, most, found)) found.clear();
    return found;
  }

  [[nodiscard]] std::vector<Entry> entries() const {
    std::map<std::pair<int, std::uint64_t>, double> merged;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (stages_[i].entry != 0) merged[{stages_[i].size, steps_[i]}] += stages_[i].entry;
    }
    std::vector<Entry> list;
    list.reserve(merged.size());
    for (const auto& [move, probability] : merged) list.push_back({move.first, move.second, probability});
    return list;
  }

  /// Nothing where no stages are lumped.
  [[nodiscard]] std::optional<ProductForm> product_form() const {
    if (std::ranges::all_of(digits_, [](const Digit& digit) { return digit.stages.size() == 1; })) return {};
    std::vector<ProductForm::Group> groups;
    for (const Digit& digit : digits_) {
      groups.emplace_back();
      for (const Stage* stage : digit.stages)
        groups.back().push_back({stage->size, stage->flow * stage->mean, stage->mean});
    }
    return ProductForm(processors_, std::move(groups));
  }

  template <typename Move>
  void serve(Occupancy state, const std::optional<ProductForm>& form, const Move& move) const {
    if (state.key == 0) return;
    std::vector<int> totals(digits_.size());
    for (std::size_t d = 0; d < digits_.size(); ++d)
      totals[d] = static_cast<int>(state.key / digits_[d].step % digits_[d].base) * digits_[d].unit;
    const std::vector<double> counts = form ? form->counts(totals) : std::vector<double>(totals.size(), 1);
    const double* count = counts.data();
    for (std::size_t d = 0; d < digits_.size(); ++d) {
      // A digit frees its processors at one rate, whichever gangs hold them, so that no work is made or lost.
      double freed = 0;
      for (std::size_t i = 0; const Stage* stage : digits_[d].stages)
        freed += count[i++] * stage->size / stage->mean;
      for (const Stage* stage : digits_[d].stages) {
        const double rate =
            totals[d] > 0 ? *count / stage->mean * totals[d] * digits_[d].tasks / (digits_[d].work * freed)
                          : 0;
        ++count;
        if (rate == 0) continue;
        const std::size_t i = stage - stages_.data();
        const std::uint64_t without = state.key - steps_[i];
        move(stage->left == 0 ? Occupancy{without, state.idle + stage->size}
                              : Occupancy{without + steps_[i - 1], state.idle},
             rate);
      }
    }
  }

 private:
  /// Appends the states with fewer than `below` idle processors that differ from `state` in the first `free`
  /// digits. False once there are more than `most`.
  bool enumerate(std::size_t free, Occupancy state, int below, std::size_t most,
                 std::vector<Occupancy>& found) const {
    if (free == 0) {
      found.push_back(state);
      return found.size() <= most;
    }
    const Digit& digit = digits_[free - 1];
    for (int value = state.idle / digit.unit; value >= 0; --value) {
      const Occupancy next{state.key + value * digit.step, state.idle - value * digit.unit};
      if (free == 1 && next.idle >= below) break;
      if (digit.can_be(value) && !enumerate(free - 1, next, below, most, found)) return false;
    }
    return true;
  }

  int processors_;
  const std::vector<Stage>& stages_;
  std::vector<Digit> digits_;
  std::vector<std::uint64_t> steps_;  // By stage: what one of its gangs adds to the key.
  int largest_ = 0;
  int nil_ = 0;
  bool overflows_ = false;
};

}  // namespace

void add_stages(int size, double probability, const std::vector<queueing::Phase>& phases,
                std::vector<Stage>& stages) {
  double timed = 0;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const queueing::Phase& phase = phases[i];
    double flow = phase.entry;
    for (std::size_t j = i + 1; j < phases.size() && !phases[j].last; ++j) flow += phases[j].entry;
    stages.push_back({size, probability * phase.entry, probability * flow, 1 / phase.rate,
                      phase.last ? 0 : stages.back().left + 1, static_cast<int>(stages.size())});
    timed += phase.entry;
  }
  if (std::abs(1 - timed) > 1e-12) stages.push_back({size, probability * (1 - timed)});
}

bool has_few_states(int processors, const std::vector<Stage>& stages, Extent extent, int most_states) {
  return !Space(processors, stages).states(extent, most_states).empty();
}

RunningChain chain_of(int processors, const std::vector<Stage>& stages, Extent extent) {
  const Space space(processors, stages);
  std::vector<Occupancy> states = space.states(extent, std::numeric_limits<std::size_t>::max());
  std::ranges::stable_sort(states, {}, &Occupancy::idle);
  const std::optional<ProductForm> form = space.product_form();
  return assemble(states, space.reach(), space.entries(),
                  [&](Occupancy state, const auto& move) { space.serve(state, form, move); });
}

std::optional<RunningChain> exact_chain(int processors, const std::vector<GangClass>& classes, Extent extent,
                                        int most_states) {
  std::vector<Stage> stages;
  for (const GangClass& of : classes) {
    const std::vector<queueing::Phase> phases = queueing::phases_of(of.service, kKeyBits);
    if (phases.empty() || stages.size() + phases.size() * of.tasks.values.size() > kKeyBits)
      return std::nullopt;
    for (std::size_t i = 0; i < of.tasks.values.size(); ++i)
      add_stages(of.tasks.values[i], of.probability * of.tasks.probabilities[i], phases, stages);
  }
  if (!has_few_states(processors, stages, extent, most_states)) return std::nullopt;
  return chain_of(processors, stages, extent);
}

RunningChain lockstep_chain(int processors, const Counts& sizes) {
  std::vector<Occupancy> states;
  for (int busy = processors; busy >= 0; --busy)
    states.push_back({static_cast<std::uint64_t>(busy), processors - busy});
  std::vector<Entry> entries;
  entries.reserve(sizes.values.size());
  for (std::size_t i = 0; i < sizes.values.size(); ++i)
    entries.push_back({sizes.values[i], static_cast<std::uint64_t>(sizes.values[i]), sizes.probabilities[i]});
  return assemble(states, processors + 1, entries, [&](Occupancy state, const auto& move) {
    if (state.key > 0) move(Occupancy{0, processors}, 1);
  });
}

}  // namespace gangq::gang::solvers::pooled
