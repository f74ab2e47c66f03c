#pragma once
// The rules of docs/models/volunteer.md, written plainly: products of credibilities, and a search through
// every task and worker for each decision. It shares only the random streams with the simulator.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>
#include <tuple>
#include <vector>

#include "gangq/sim/engine/random.hpp"
#include "gangq/sim/volunteer/batch.hpp"

namespace gangq::volunteer::reference {

struct History {
  std::vector<std::tuple<double, int, int>> starts;  ///< Time, task (-1 for a spot-check) and worker.
  std::vector<std::tuple<int, double, bool>> ends;   ///< Task, time and whether wrongly; sorted.
};

class Run {
 public:
  Run(const System& system, const sim::Pool& pool, const RunRequest& request)
      : rules_(system.tolerance),
        scheduler_(system.scheduler),
        law_(system.workers),
        pool_(pool),
        tasks_(system.tasks),
        workers_(law_.count),
        lies_(request, engine::Purpose::behaviour, 1),
        spots_(request, engine::Purpose::routing),
        ties_(request, engine::Purpose::ties) {}

  History history() {
    for (Worker& worker : workers_) worker.idle_since = releases_++;
    dispatch();
    std::vector<int> due;
    while (!std::ranges::all_of(tasks_, &Task::done)) {
      if (due.empty()) due = next_due();
      if (due.empty()) break;
      if (due.size() > 1) std::swap(due[ties_.below(due.size())], due.front());
      come_back(due.front());
      due.erase(due.begin());
      dispatch();
    }
    std::ranges::sort(history_.ends);
    return history_;
  }

 private:
  struct Result {
    int worker;
    bool wrong;
    bool dropped = false;
  };
  struct Task {
    std::vector<Result> results;
    bool done = false;
  };
  struct Worker {
    std::optional<double> finish;
    int task = -1;
    int idle_since = 0;
    int passed = 0;
    int k = 0;
    bool banned = false;
  };
  using Group = std::vector<int>;

  [[nodiscard]] long double credibility(int worker) const {
    const long double f = law_.saboteur_share;
    const int k = workers_[worker].k;
    if (k == 0) return std::max(0.5L, 1 - f);
    const long double formula = rules_.blacklist ? 1 - f / ((1 - f) * k * std::numbers::e) : 1 - f / k;
    return std::max({0.5L, 1 - f, formula});
  }

  [[nodiscard]] long double credibility(const Group& ours, const Group& theirs) const {
    long double true_ours = 1, false_ours = 1, true_theirs = theirs.empty() ? 0 : 1, false_theirs = 1;
    for (const int worker : ours) true_ours *= credibility(worker), false_ours *= 1 - credibility(worker);
    for (const int worker : theirs)
      true_theirs *= credibility(worker), false_theirs *= 1 - credibility(worker);
    return true_ours * false_theirs /
           (false_ours * false_theirs + true_ours * false_theirs + true_theirs * false_ours);
  }

  [[nodiscard]] bool wins(const Group& ours, const Group& theirs) const {
    if (rules_.scheme == Scheme::voting) return std::ssize(ours) >= rules_.matches;
    return std::ssize(ours) >= (rules_.spot_check == SpotCheck::voting ? 2 : 1) &&
           1 - credibility(ours, theirs) <= rules_.error * (1 + 1e-10);
  }

  [[nodiscard]] Group group(int task, bool wrong) const {
    Group members;
    for (const Result& result : tasks_[task].results) {
      if (result.wrong == wrong && !result.dropped) members.push_back(result.worker);
    }
    return members;
  }

  [[nodiscard]] Group running(int task) const {
    Group members;
    for (int w = 0; w < law_.count; ++w) {
      if (workers_[w].finish && workers_[w].task == task && !workers_[w].banned) members.push_back(w);
    }
    return members;
  }

  [[nodiscard]] bool covered(int task, const Group& extra = {}) const {
    for (const bool wrong : {false, true}) {
      Group ours = group(task, wrong);
      const Group theirs = group(task, !wrong);
      if (ours.empty() && !theirs.empty()) continue;
      for (const Group& more : {running(task), extra}) ours.append_range(more);
      if (wins(ours, theirs)) return true;
    }
    return false;
  }

  /// The idle workers who may take the task, best first.
  [[nodiscard]] Group candidates(int task) const {
    Group idle;
    for (int w = 0; w < law_.count && !tasks_[task].done; ++w) {
      const bool voted = std::ranges::count(tasks_[task].results, w, &Result::worker) > 0;
      if (!workers_[w].finish && !workers_[w].banned && !voted) idle.push_back(w);
    }
    const Policy policy = scheduler_.policy;
    std::ranges::sort(idle, {}, [&](int w) {
      long double rank = 0;
      if (policy == Policy::prr_av || policy == Policy::crr_av) rank = pool_.times[w];
      if (policy == Policy::prr_cr || policy == Policy::crr_cr) rank = -credibility(w);
      return std::pair(rank, workers_[w].idle_since);
    });
    return idle;
  }

  bool give(int task, int worker) {
    const bool direct = rules_.checks_by(SpotCheck::direct) && rules_.spot_rate > 0;
    workers_[worker].task = direct && spots_.chance(rules_.spot_rate) ? -1 : task;
    workers_[worker].finish = now_ + pool_.times[worker];
    history_.starts.emplace_back(now_, workers_[worker].task, worker);
    return workers_[worker].task == task;
  }

  bool cover_one() {
    for (int task = 0; task < std::ssize(tasks_); ++task) {
      if (tasks_[task].done || covered(task)) continue;
      Group idle = candidates(task);
      if (rules_.scheme == Scheme::credibility)
        std::erase_if(idle, [&](int w) { return credibility(w) <= 0.5; });
      if (idle.empty()) continue;
      const auto covering = std::ranges::find_if(idle, [&](int w) { return covered(task, {w}); });
      give(task, covering != idle.end() ? *covering : idle.front());
      return true;
    }
    return false;
  }

  bool ring_one(bool concurrent) {
    for (int step = 0; step < std::ssize(tasks_); ++step) {
      const int task = static_cast<int>((cursor_ + step) % tasks_.size());
      const Group idle = candidates(task);
      if (idle.empty() || (!concurrent && !running(task).empty())) continue;
      if (give(task, idle.front())) cursor_ = task + 1;
      return true;
    }
    return false;
  }

  void dispatch() {
    const bool covers = scheduler_.policy == Policy::crr_av || scheduler_.policy == Policy::crr_cr;
    while ((covers && cover_one()) || ring_one(covers || scheduler_.concurrent_copies)) {
    }
  }

  std::vector<int> next_due() {
    now_ = HUGE_VAL;
    for (const Worker& worker : workers_) now_ = std::min(now_, worker.finish.value_or(HUGE_VAL));
    std::vector<int> due;
    for (int w = 0; w < law_.count; ++w) {
      if (workers_[w].finish == now_) due.push_back(w);
    }
    return due;
  }

  void come_back(int w) {
    Worker& worker = workers_[w];
    worker.finish.reset();
    worker.idle_since = releases_++;
    if (worker.banned || (worker.task >= 0 && tasks_[worker.task].done)) return;
    const bool wrong = pool_.saboteurs[w] && lies_.chance(law_.sabotage_rate);
    if (worker.task >= 0) {
      tasks_[worker.task].results.push_back({w, wrong});
    } else {
      wrong ? judge({}, {w}, {w}) : judge({w}, {}, {});
    }
    while (wave()) {
    }
  }

  bool wave() {
    Group winners, losers, exposed;
    for (int task = 0; task < std::ssize(tasks_); ++task) {
      for (const bool wrong : {false, true}) {
        if (tasks_[task].done || !wins(group(task, wrong), group(task, !wrong))) continue;
        tasks_[task].done = true;
        history_.ends.emplace_back(task, now_, wrong);
        std::ranges::copy(group(task, wrong), std::back_inserter(winners));
        std::ranges::copy(group(task, !wrong), std::back_inserter(losers));
        if (std::ssize(group(task, wrong)) > law_.saboteurs())
          std::ranges::copy(group(task, !wrong), std::back_inserter(exposed));
      }
    }
    if (rules_.checks_by(SpotCheck::voting)) judge(winners, losers, exposed);
    return !winners.empty();
  }

  /// The most checks that a quorum of workers have each passed.
  [[nodiscard]] int level() const {
    std::vector<double> times = pool_.times;
    std::ranges::sort(times);
    double fastest = 0, others = 0;
    for (int w = 0; w < law_.count; ++w) (w < law_.saboteurs() ? fastest : others) += 1 / times[w];
    std::vector<Worker> ranked = workers_;
    std::ranges::sort(ranked, std::greater(), &Worker::passed);
    return ranked[fastest > others ? law_.count / 2 : law_.saboteurs()].passed;
  }

  void judge(const Group& winners, const Group& losers, const Group& exposed) {
    for (const int w : winners) ++workers_[w].passed;
    for (const int w : losers) workers_[w].passed = 0;
    const int most = rules_.checks_by(SpotCheck::voting) ? level() : std::numeric_limits<int>::max();
    for (const int w : most < 2 ? exposed : losers) {
      workers_[w].k = 0;
      workers_[w].banned = rules_.blacklist;
      for (Task& task : tasks_) {
        for (Result& result : task.results) result.dropped |= result.worker == w;
      }
    }
    for (const int w : winners)
      workers_[w].k = std::max(workers_[w].k, std::min(most, workers_[w].passed / (1 + contested(w))));
    for (Worker& worker : workers_) worker.k = most < 2 ? 0 : worker.k;
  }

  [[nodiscard]] int contested(int worker) const {
    int count = 0;
    for (int task = 0; task < std::ssize(tasks_) && rules_.checks_by(SpotCheck::voting); ++task) {
      for (const bool wrong : {false, true}) {
        const Group ours = group(task, wrong);
        count += !tasks_[task].done && std::ranges::count(ours, worker) > 0 &&
                 ours.size() <= group(task, !wrong).size();
      }
    }
    return count;
  }

  Tolerance rules_;
  Scheduler scheduler_;
  Workers law_;
  const sim::Pool& pool_;
  std::vector<Task> tasks_;
  std::vector<Worker> workers_;
  engine::Stream lies_, spots_, ties_;
  double now_ = 0;
  int cursor_ = 0;
  int releases_ = 0;
  History history_;
};

}  // namespace gangq::volunteer::reference
