#include "sim/gang/reference.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

namespace gangq::gang::sim::test {
namespace {

using Ids = std::vector<int>;

void demand(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}
bool among(const Ids& ids, int id) { return std::ranges::contains(ids, id); }

class Reference {
 public:
  Reference(const System& system, std::vector<Tape::Choices> choices)
      : system_(system), rows_(*system.replay()->jobs), choices_(std::move(choices)) {
    for (int c = 0; c < std::ssize(system.clusters); ++c) home_.insert(home_.end(), system.clusters[c], c);
    outcome_.histories.resize(rows_.size());
    outcome_.busy.resize(system.clusters.size());
    now_ = rows_.front().arrival;
  }

  Outcome run() {
    for (double next = now_; next != kNever; next = next_event()) {
      meter(next - now_);
      now_ = next;
      for (Ids due; !(due = ending(State::running)).empty();) finish(due.front());
      for (const int id : ending(State::reserved)) start(id);
      while (jobs_.size() < rows_.size() && rows_[jobs_.size()].arrival == now_) arrive();
      for (int c = 0; pooled() && c < std::ssize(system_.clusters); ++c) pass_pool(c);
      if (!pooled()) pass_queues();
      const Scheduler& scheduler = system_.scheduler;
      while (scheduler.migration != Migration::none && migrate(false, scheduler.local_overhead)) continue;
      while (scheduler.migration == Migration::grid && migrate(true, scheduler.grid_overhead)) continue;
    }
    outcome_.makespan = now_ - rows_.front().arrival;
    return outcome_;
  }

 private:
  enum class State { waiting, reserved, running };
  struct Job : TraceJob {
    int cluster = 0;
    State state = State::waiting;
    std::map<int, int> displaced;  // By processor, for each of its tasks.
    double done = 0;
    double since = 0;
    double until = 0;
  };
  /// What is on one processor.
  struct View {
    int length = 0;
    int priority_jobs = 0;
    int holder = -1;
    bool closed = false;
  };

  [[nodiscard]] bool pooled() const { return system_.dispatch.placement == Placement::pooled; }
  [[nodiscard]] bool policy(const char* name) const { return system_.scheduler.policy == name; }

  template <typename Test>
  [[nodiscard]] Ids where(const Test& test) const {
    Ids ids;
    for (const int id : present_) {
      if (test(jobs_[id])) ids.push_back(id);
    }
    return ids;
  }
  [[nodiscard]] Ids ending(State state) const {
    return where([&](const Job& job) { return job.state == state && job.until == now_; });
  }
  [[nodiscard]] double next_event() const {
    double next = jobs_.size() < rows_.size() ? rows_[jobs_.size()].arrival : kNever;
    for (const int id : present_)
      next = jobs_[id].state == State::waiting ? next : std::min(next, jobs_[id].until);
    return next;
  }

  [[nodiscard]] std::vector<View> views() const {
    std::vector<View> all(home_.size());
    for (const int id : present_) {
      for (const auto& [processor, times] : jobs_[id].displaced) {
        View& view = all[processor];
        ++view.length;
        view.priority_jobs += jobs_[id].priority ? 1 : 0;
        if (jobs_[id].state != State::waiting) view.holder = id;
        if (jobs_[id].state == State::waiting && times >= system_.scheduler.aging_limit.value_or(1 << 30))
          view.closed = true;
      }
    }
    return all;
  }

  template <typename Test>
  [[nodiscard]] int tasks_in(int cluster, const Test& test) const {
    int tasks = 0;
    for (const int id : present_) {
      if (!test(jobs_[id])) continue;
      if (pooled() && jobs_[id].cluster == cluster) tasks += jobs_[id].tasks;
      for (const auto& task : jobs_[id].displaced) tasks += !pooled() && home_[task.first] == cluster ? 1 : 0;
    }
    return tasks;
  }
  [[nodiscard]] int idle_in(int cluster) const {
    return system_.clusters[cluster] -
           tasks_in(cluster, [](const Job& job) { return job.state != State::waiting; });
  }
  static bool waits(const Job& job) { return job.state == State::waiting && !job.priority; }

  void meter(double time) {
    for (int c = 0; c < std::ssize(system_.clusters); ++c) {
      outcome_.busy[c] += time * tasks_in(c, [](const Job& job) { return job.state == State::running; });
      if (tasks_in(c, waits) > 0) outcome_.stranded += time * idle_in(c);
    }
    for (const int id : present_)
      outcome_.wait += !jobs_[id].priority && jobs_[id].state != State::running ? time : 0;
  }

  void start(int id) {
    Job& job = jobs_[id];
    job.state = State::running;
    job.since = now_;
    job.until = now_ + job.runtime - job.done;
    note(outcome_.histories[id], "start", now_);
  }

  void stop(int id, bool resume) {
    Job& job = jobs_[id];
    if (job.state == State::running) job.done += now_ - job.since;
    if (!resume) outcome_.lost += std::exchange(job.done, 0) * job.tasks;
    job.state = State::waiting;
    note(outcome_.histories[id], "stop", now_);
  }

  void finish(int id) {
    std::erase(present_, id);
    note(outcome_.histories[id], "finish", now_);
    if (!jobs_[id].priority) return;
    const Ids behind =
        where([&](const Job& job) { return job.priority && job.displaced == jobs_[id].displaced; });
    if (!behind.empty()) start(behind.front());
  }

  Ids next_choice(int id) {
    demand(!choices_.at(id).processors.empty(), "the gang should have migrated");
    Ids processors = choices_[id].processors.front();
    choices_[id].processors.pop_front();
    return processors;
  }

  /// Checks that `chosen` are `count` of `allowed`, and if asked the shortest of them.
  static void check_pick(const Ids& chosen, int count, const Ids& allowed, const std::vector<View>& view,
                         bool shortest, Ties ties) {
    demand(std::ssize(chosen) == count && std::ranges::adjacent_find(chosen) == chosen.end(),
           "one processor per task");
    const auto key = [&](int at) { return std::pair(view[at].length, ties == Ties::lowest ? at : 0); };
    for (const int taken : chosen) {
      demand(among(allowed, taken), "a processor that is not allowed");
      for (const int other : allowed) {
        demand(!shortest || key(taken) <= key(other) || among(chosen, other),
               "a shorter queue was passed over");
      }
    }
  }
  template <typename Test>
  [[nodiscard]] Ids processors(const Test& test) const {
    Ids ids;
    for (int processor = 0; processor < std::ssize(home_); ++processor) {
      if (test(processor)) ids.push_back(processor);
    }
    return ids;
  }

  [[nodiscard]] int route(int first, int end) const {
    int widest = 0;
    for (int row = first; row < end; ++row) widest = std::max(widest, rows_[row].tasks);
    const std::vector<int>& sizes = system_.clusters;
    const auto load = [&](int c) {
      return tasks_in(c, [](const Job&) { return true; }) / static_cast<double>(sizes[c]);
    };
    int best = -1;
    for (int c = 0; c < std::ssize(sizes); ++c) {
      switch (system_.dispatch.routing) {
        case Routing::by_gangs: best = best < 0 && system_.dispatch.up_to[c] >= end - first ? c : best; break;
        case Routing::least_loaded:
          best = sizes[c] >= widest && (best < 0 || load(c) < load(best)) ? c : best;
          break;
        case Routing::random: best = sizes[c] >= widest && c == choices_.at(first).cluster ? c : best; break;
      }
    }
    demand(best >= 0, "the bag went where it does not fit");
    return best;
  }

  void enter(int cluster, const Ids& at) {
    present_.push_back(static_cast<int>(jobs_.size()));
    jobs_.push_back({rows_[jobs_.size()], cluster});
    for (const int processor : at) jobs_.back().displaced[processor] = 0;
  }

  void arrive() {
    const auto first = static_cast<int>(jobs_.size());
    if (rows_[first].priority) return arrive_priority(first);
    int end = first + 1;
    while (end < std::ssize(rows_) && rows_[end].continues_bag) ++end;
    const int cluster = route(first, end);
    for (int id = first; id < end; ++id) {
      const Ids at = next_choice(id);
      check_pick(at, pooled() ? 0 : rows_[id].tasks, processors([&](int p) { return home_[p] == cluster; }),
                 views(), system_.dispatch.placement == Placement::shortest, system_.dispatch.ties);
      enter(cluster, at);
    }
  }

  void arrive_priority(int id) {
    const int cluster = choices_.at(id).cluster;
    const std::vector<View> view = views();
    const bool shortest = system_.priority.placement == PriorityPlacement::shortest;
    Ids allowed = processors([&](int p) { return home_[p] == cluster && view[p].priority_jobs == 0; });
    if (allowed.empty()) allowed = processors([&](int p) { return home_[p] == cluster; });
    const Ids at = next_choice(id);
    check_pick(at, 1, allowed, view, shortest, Ties::random);
    const bool starts = view[at[0]].priority_jobs == 0;
    const int victim = !starts ? -1 : pooled() ? choices_[id].victim : view[at[0]].holder;
    if (pooled() && victim >= 0) {
      demand(jobs_[victim].state == State::running && jobs_[victim].cluster == cluster,
             "no such gang runs here");
      demand(!shortest || idle_in(cluster) == 0, "an idle processor was passed over");
    }
    if (victim >= 0) stop(victim, system_.priority.restart == Restart::resume);
    enter(cluster, at);
    if (starts) start(id);
    demand(idle_in(cluster) >= 0, "a priority job found no processor");
  }

  [[nodiscard]] Ids in_policy_order(Ids ids) const {
    if (policy("lgfs") || policy("server-filling"))
      std::ranges::stable_sort(ids, {}, [&](int id) { return -jobs_[id].tasks; });
    if (policy("shortest-first"))
      std::ranges::stable_sort(ids, {}, [&](int id) { return jobs_[id].runtime; });
    return ids;
  }

  void pass_pool(int cluster) {
    if (policy("server-filling")) return fill_servers(cluster);
    int idle = idle_in(cluster);
    std::optional<double> shadow;
    int spare = 0;
    for (const int id :
         in_policy_order(where([&](const Job& job) { return waits(job) && job.cluster == cluster; }))) {
      const Job& job = jobs_[id];
      if (job.tasks > idle && policy("fcfs")) return;
      if (job.tasks > idle && policy("easy") && !shadow)
        std::tie(shadow, spare) = reserve(cluster, job.tasks - idle);
      const bool delays = shadow && now_ + job.estimate - job.done > *shadow;
      if (job.tasks > idle || (delays && job.tasks > spare)) continue;
      spare -= delays ? job.tasks : 0;
      idle -= job.tasks;
      start(id);
    }
  }

  [[nodiscard]] std::pair<double, int> reserve(int cluster, int needed) const {
    std::map<double, int> ends;
    for (const int id :
         where([&](const Job& job) { return job.state == State::running && job.cluster == cluster; })) {
      ends[jobs_[id].since + jobs_[id].estimate - jobs_[id].done] += jobs_[id].tasks;
    }
    for (const auto& [time, tasks] : ends) {
      if ((needed -= tasks) <= 0) return {time, -needed};
    }
    throw std::logic_error("the gang never fits");
  }

  void fill_servers(int cluster) {
    const Ids gangs = where([&](const Job& job) { return !job.priority && job.cluster == cluster; });
    Ids prefix;
    for (int asked = 0; asked < system_.clusters[cluster] && prefix.size() < gangs.size();) {
      prefix.push_back(gangs[prefix.size()]);
      asked += jobs_[prefix.back()].tasks;
    }
    int room = system_.clusters[cluster] -
               tasks_in(cluster, [](const Job& job) { return job.priority && job.state == State::running; });
    Ids chosen;
    for (const int id : in_policy_order(prefix)) {
      if ((room -= jobs_[id].tasks) >= 0) chosen.push_back(id);
    }
    for (const int id : gangs) {
      if (jobs_[id].state == State::running && !among(chosen, id)) stop(id, true);
      if (jobs_[id].state == State::waiting && among(chosen, id)) start(id);
    }
  }

  void pass_queues() {
    std::vector<bool> free;
    for (const View& view : views()) free.push_back(view.holder < 0);
    for (const int id : in_policy_order(where(waits))) {
      bool starts = true;
      for (const auto& task : jobs_[id].displaced) starts = starts && free[task.first];
      if (starts) start(id);
      for (const auto& task : jobs_[id].displaced)
        free[task.first] = free[task.first] && !starts && !policy("fcfs");
    }
  }

  /// The moves of a candidate whose moving tasks all find targets, and otherwise -1.
  [[nodiscard]] int moves_of(const Job& job, const std::vector<View>& view, std::vector<int> targets,
                             bool grid) const {
    int moves = 0;
    for (const auto& [processor, times] : job.displaced) {
      moves += view[processor].holder >= 0 ? 1 : 0;
      if (view[processor].holder >= 0 || !view[processor].closed) --targets[grid ? 0 : home_[processor]];
    }
    return moves < job.tasks && std::ranges::min(targets) >= 0 ? moves : -1;
  }

  bool migrate(bool grid, double overhead) {
    const std::vector<View> view = views();
    Ids targets = processors([&](int p) { return view[p].holder < 0 && !view[p].closed; });
    std::vector<int> counts(system_.clusters.size());
    for (const int processor : targets) ++counts[grid ? 0 : home_[processor]];
    int best = -1;
    int fewest = 1 << 30;
    for (const int id : in_policy_order(where(waits))) {
      const int moves = moves_of(jobs_[id], view, counts, grid);
      if (moves >= 0 && moves < fewest) std::tie(best, fewest) = std::pair(id, moves);
    }
    if (best < 0) return false;
    std::erase_if(targets, [&](int p) { return jobs_[best].displaced.contains(p); });
    move(best, view, targets);
    jobs_[best].state = State::reserved;
    jobs_[best].until = now_ + overhead;
    outcome_.moves += fewest;
    note(outcome_.histories[best], "migrate", now_);
    return true;
  }

  void move(int id, const std::vector<View>& view, const Ids& targets) {
    Job& job = jobs_[id];
    Ids chosen = next_choice(id);
    std::vector<int> moving(system_.clusters.size());
    std::erase_if(job.displaced, [&](const auto& task) {
      if (view[task.first].holder < 0)
        demand(std::erase(chosen, task.first) == 1, "a task left an idle processor");
      moving[home_[task.first]] += view[task.first].holder >= 0 ? 1 : 0;
      return view[task.first].holder >= 0;
    });
    // In each cluster, its own tasks take the best of the chosen. The rest went abroad.
    std::ranges::stable_sort(chosen, {}, [&](int p) { return view[p].length; });
    Ids abroad = chosen;
    Ids left = targets;
    for (int c = 0; c < std::ssize(moving); ++c) {
      const Ids here = processors([&](int p) { return home_[p] == c && among(targets, p); });
      const int count = std::min<int>(moving[c], here.size());
      Ids own;
      for (const int p : chosen) {
        if (home_[p] == c && std::ssize(own) < count) own.push_back(p);
      }
      check_pick(own, count, here, view, true, system_.dispatch.ties);
      for (Ids* rest : {&abroad, &left}) std::erase_if(*rest, [&](int p) { return among(own, p); });
    }
    const auto stayed = static_cast<int>(job.displaced.size() + chosen.size() - abroad.size());
    check_pick(abroad, job.tasks - stayed, left, view, true, system_.dispatch.ties);
    for (const int processor : chosen) {
      for (const int other : where(waits)) {
        if (jobs_[other].displaced.contains(processor)) ++jobs_[other].displaced[processor];
      }
      job.displaced[processor] = 0;
    }
  }

  const System& system_;
  const std::vector<TraceJob>& rows_;
  std::vector<Tape::Choices> choices_;
  std::vector<int> home_;  // Each processor's cluster.
  std::vector<Job> jobs_;
  Ids present_;
  double now_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome reference_schedule(const System& system, std::vector<Tape::Choices> choices) {
  return Reference(system, std::move(choices)).run();
}

}  // namespace gangq::gang::sim::test
