#pragma once

#include <cstddef>
#include <functional>

namespace phyto {

/// Sets the number of threads for the whole process; 0 means every core it may use.
void set_thread_budget(int threads);
/// The threads that the caller may use: the budget, or 1 inside `parallel_for`.
int thread_budget();

/// While one lives, its thread's budget is 1.
class OneThread {
 public:
  OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread();

 private:
  int before_ = thread_budget();
};

/// Calls `body(0)` to `body(count - 1)` in any order, and rethrows the first exception.
/// One pool (OpenMP's) serves Phyto and its libraries, so nested work never oversubscribes.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace phyto
