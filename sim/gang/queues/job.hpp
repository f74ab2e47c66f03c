#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "gangq/sim/gang/gang.hpp"

namespace gangq::gang::sim {

using ProcessorList = boost::container::small_vector<int, 8>;

/// Stands for all clusters where one is asked for.
inline constexpr int kAnyCluster = -1;

/// A task's processor, and how many moved tasks that had received when this one joined it.
struct Stamp {
  int processor;
  std::uint32_t received;
};

/// The next gang to migrate, if any, and whether its tasks all find targets in their own clusters.
struct Candidate {
  Gang* gang = nullptr;
  bool local = true;
  int moves = 0;
};

/// A place in a ring of gangs, oldest first, or a ring of its own. See Aging.
struct Youth {
  void link(Youth& ring) {
    older = std::exchange(ring.older, this);
    older->younger = this;
    younger = &ring;
  }
  void unlink() {
    older->younger = younger;
    younger->older = older;
    older = younger = this;
  }

  Youth* older = this;
  Youth* younger = this;
  std::uint64_t born = 0;  ///< The migrations before it first waited.
};

/// A gang whose tasks are in the queues of a `Set` of processors.
template <typename Set>
struct alignas(64) PlacedGang : Gang, Youth {
  Set at;
  double reserved_until = kNever;
  std::int64_t spell = 0;     ///< Names the time that it waits among the queues; 0 while it does not.
  int in_second = 0;          ///< Its tasks in the second cluster.
  bool spread = false;        ///< A task has left its cluster, so they may be in several.
  bool offered = false;       ///< The next pass looks at it.
  std::vector<Stamp> stamps;  ///< Empty until its youth is over.
};

/// Asks for the cache lines of a gang. GCC drops a call that only prefetches, so all
/// such functions must be inlined.
template <typename Set>
[[gnu::always_inline]] inline void prefetch_record(const PlacedGang<Set>* job) {
  constexpr std::size_t kLine = 64;
  for (std::size_t offset = 0; offset < sizeof(*job); offset += kLine) {
    __builtin_prefetch(reinterpret_cast<const char*>(job) + offset);
  }
}

}  // namespace gangq::gang::sim
