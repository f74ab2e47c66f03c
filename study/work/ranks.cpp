// Joining a launch, and the life of a worker rank.
#include "gangq/study/work/ranks.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <thread>

#include <dlfcn.h>
#include <fmt/core.h>

#include "gangq/study/work/wire.hpp"

namespace gangq::study {
namespace {

/// The number of ranks that Open MPI, MPICH or srun says it has started.
long launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return 1;
}

/// Sleeps between looks, so that an idle rank leaves its core to the others.
std::string await_order(Transport& transport) {
  for (std::chrono::microseconds pause(10);; pause = std::min(2 * pause, std::chrono::microseconds(1000))) {
    if (std::optional<Transport::Message> message = transport.poll()) return std::move(message->bytes);
    std::this_thread::sleep_for(pause);
  }
}

/// Keeps the last few subjects, since making one may mean reading a trace or planning a schedule.
class Servant {
 public:
  Answer obey(const Order& order) {
    if (order.scenario) {
      subjects_.clear();
      scenario_ = Scenario::follow(*order.scenario);
    }
    auto known = std::ranges::find(subjects_, order.fingerprint, &Subject::fingerprint);
    if (known == subjects_.end()) {
      if (subjects_.size() == kKept) subjects_.pop_front();
      known = subjects_.emplace(subjects_.end(), scenario_.value(), order.point);
    }
    if (known->fingerprint() != order.fingerprint) {
      throw EnvironmentError("its program or input files differ from those of rank 0");
    }
    return perform(*known, order.task);
  }

 private:
  static constexpr std::size_t kKept = 16;
  std::optional<Scenario> scenario_;
  std::list<Subject> subjects_;
};

}  // namespace

void serve(Transport& transport) {
  Servant servant;
  for (std::string order = await_order(transport); !order.empty(); order = await_order(transport)) {
    Reply reply;
    try {
      reply.answer = servant.obey(decode<Order>(order));
    } catch (const std::exception& error) {
      reply.failure = fmt::format("rank {}: {}", transport.rank(), error.what());
    }
    transport.send(0, encode(reply));
  }
}

std::shared_ptr<Workers> mpi_workers() {
  const int ranks = launched_ranks();
  if (ranks < 2) return nullptr;
  void* library = dlopen("libgangq-mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "gangq_mpi_transport");
  if (entry == nullptr) {
    throw EnvironmentError(
        fmt::format("started on {} ranks, but without MPI support ({}): install MPI and build gangq again",
                    ranks, dlerror()));
  }
  std::unique_ptr<Transport> transport(reinterpret_cast<decltype(&gangq_mpi_transport)>(entry)());
  if (transport->size() != ranks) {
    throw EnvironmentError(
        fmt::format("started on {} ranks, but MPI sees {}: use the launcher of the MPI that gangq was "
                    "built with, or srun --mpi=pmix",
                    ranks, transport->size()));
  }
  if (transport->rank() == 0) return coordinate(std::move(transport));
  serve(*transport);
  transport.reset();
  std::exit(0);
}

}  // namespace gangq::study
