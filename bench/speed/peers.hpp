#pragma once

#include <filesystem>
#include <string>

#include "command.hpp"
#include "gangq/models/distribution.hpp"
#include "gangq/models/files.hpp"

namespace gangq::bench {

/// gangq beside other simulators. One whose path is empty is left out.
class Peers {
 public:
  const Command& command;
  std::string mjqm;
  std::string cimba;

  void pools() const {
    heading("One pool against mjqm-simulator, and M/M/1 against Cimba");
    const Words wide{"system.clusters=[2048]", "bags.rate=196.384",
                     "bags.tasks={values=[1,64],weights=[9,1]}"};
    for (const bool large : {false, true}) {
      for (const auto& [ours, theirs] : {std::pair{"fcfs", "fifo"},
                                         {"afcfs", "first fit"},
                                         {"lgfs", "most server first"},
                                         {"easy", "back filling"},
                                         {"server-filling", "server filling"}}) {
        Words keys = large ? wide : Words{};
        keys.push_back(std::string("scheduler.policy=") + ours);
        row(fmt::format("{} processors, {}", large ? 2048 : 32, ours),
            command.bags_per_second("pooled.toml", keys, 4e6), mjqm_rate(theirs, large), 5);
      }
    }
    constexpr double kCimbaJobs = 1e6;  // Fixed in its benchmark/MM1_single.c.
    row("M/M/1 at load 0.9",
        command.bags_per_second("pooled.toml", {"system.clusters=[1]", "bags.rate=0.9", "bags.tasks=1"}, 1e7),
        cimba.empty() ? 0 : kCimbaJobs / command.seconds_of({cimba}), 2);
  }

  void study() const {
    heading("The two-cluster study against mjqm-simulator's single pool");
    const double peer = mjqm_rate("fifo", false);
    for (const std::string migration : {"none", "grid"}) {
      for (const std::string policy : {"afcfs", "lgfs"}) {
        for (const std::string rate : {"2.6", "2.9"}) {
          const Words keys{"scheduler.migration=" + migration, "scheduler.policy=" + policy,
                           "bags.rate=" + rate};
          row(fmt::format("{}, migration {}, rate {}", policy, migration, rate),
              kGangsPerStudyBag * command.bags_per_second("study.toml", keys, 2e6), peer, 4);
        }
      }
    }
  }

 private:
  /// Jobs per second at its fastest setting, batches of 10,000 events. A job is two events.
  [[nodiscard]] double mjqm_rate(const std::string& policy, bool large) const {
    if (mjqm.empty()) return 0;
    constexpr int kEvents = 10'000;
    constexpr int kBatches = 100;
    std::string text = fmt::format(
        "identifier = 'peer'\nevents = {}\nrepetitions = {}\ncores = {}\npolicy = '{}'\n"
        "arrival = {{ distribution = 'exponential', rate = {} }}\nservice = {{ distribution = 'exponential', "
        "mean = 1 }}\n",
        kEvents, kBatches, large ? 2048 : 32, policy, large ? 196.384 : 4.977778);
    const Counts sizes = large ? Counts::weighted({1, 64}, {9, 1}) : Counts::uniform(1, 8);
    for (std::size_t at = 0; at < sizes.values.size(); ++at) {
      text += fmt::format("[[class]]\ncores = {}\narrival.prob = {}\n", sizes.values[at],
                          sizes.probabilities[at]);
    }
    std::filesystem::create_directories("Inputs");
    write_file("Inputs/peer.toml", text);
    return kEvents * kBatches / 2.0 / command.seconds_of({mjqm, "peer"});
  }

  static void heading(const char* title) {
    fmt::print("\n{}\n{:<52}{:>8}{:>8}{:>8}{:>8}\n", title, "million gangs per CPU second", "gangq", "peer",
               "ratio", "target");
  }
  static void row(const std::string& name, double ours, double theirs, double target) {
    fmt::print("{:<52}{:>8.2f}", name, ours / 1e6);
    if (theirs > 0) fmt::print("{:>8.2f}{:>8.1f}{:>8}", theirs / 1e6, ours / theirs, target);
    fmt::print("\n");
  }
};

}  // namespace gangq::bench
