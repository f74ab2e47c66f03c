#include "gangq/sim/volunteer/log.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gangq/sim/volunteer/batch.hpp"

namespace gangq::volunteer::sim {
namespace {

/// Writes a row for each task, and the Gantt chart of the first workers.
class Logger final : public Observer {
 public:
  Logger(const System& system, const Pool& pool, const LogRequest& wanted)
      : pool_(pool), wanted_(wanted), running_(system.workers.count), bar_of_(kLanes) {
    schedule_.columns = {"id", "arrival", "start", "finish", "copies", "results", "wrong"};
    const double empty = std::nan("");
    for (int id = 1; id <= system.tasks; ++id)
      schedule_.cells.insert(schedule_.cells.end(), {1.0 * id, 0, empty, empty, 0, 0, empty});
    schedule_.gantt = {.lane_label = "worker", .lanes = std::min(system.workers.count, kLanes)};
  }

  void started(double now, TaskId task, WorkerId worker) override {
    running_[worker] = task;
    if (task != kNoTask) {
      cell(task, kStart) = now;
      ++cell(task, kCopies);
    }
    if (worker >= kLanes) return;
    std::vector<Gantt::Bar>& bars = schedule_.gantt.bars;
    const double finish = now + pool_.times[worker];
    const auto [from, to] = wanted_.window.value_or(std::pair(0.0, finish));
    bar_of_[worker].reset();
    if (finish <= from || now >= to) return;
    if (bars.size() == kBars) {
      chart_end_ = chart_end_.value_or(now);
      return;
    }
    bar_of_[worker] = bars.size();
    bars.push_back({worker, 1, now, finish, task == kNoTask ? "spot-check" : "ignored"});
  }

  void returned(WorkerId worker, Answer answer) override {
    if (running_[worker] == kNoTask) return;
    ++cell(running_[worker], kResults);
    if (const auto bar = worker < kLanes ? bar_of_[worker] : std::nullopt)
      schedule_.gantt.bars[*bar].label = answer == Answer::right ? "right result" : "wrong result";
  }

  void done(double now, TaskId task, Answer answer) override {
    cell(task, kFinish) = now;
    cell(task, kWrong) = answer == Answer::wrong ? 1 : 0;
  }

  Schedule finish(double makespan) {
    Gantt& gantt = schedule_.gantt;
    std::tie(gantt.from, gantt.to) = wanted_.window.value_or(std::pair(0.0, makespan));
    gantt.to = chart_end_.value_or(gantt.to);
    if (!wanted_.rows) schedule_.cells = {};
    return std::move(schedule_);
  }

 private:
  static constexpr int kLanes = 40;
  static constexpr std::size_t kBars = 2000;
  static constexpr int kStart = 2, kFinish = 3, kCopies = 4, kResults = 5, kWrong = 6;

  double& cell(TaskId task, int column) { return schedule_.cells[task * schedule_.columns.size() + column]; }

  const Pool& pool_;
  const LogRequest& wanted_;
  std::vector<TaskId> running_;
  std::vector<std::optional<std::size_t>> bar_of_;
  std::optional<double> chart_end_;  // When the chart ran out of bars.
  Schedule schedule_;
};

}  // namespace

Schedule log_batch(const System& system, const RunRequest& request, const LogRequest& wanted) {
  const Pool pool = draw_pool(system.workers, request);
  Logger logger(system, pool, wanted);
  return logger.finish(run_batch(system, pool, request, &logger).makespan);
}

}  // namespace gangq::volunteer::sim
