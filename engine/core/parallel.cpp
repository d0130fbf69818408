#include "engine/core/parallel.h"

#include <atomic>
#include <exception>

#include <omp.h>
#include <opencv2/core/utility.hpp>

namespace phyto {

void set_thread_budget(int threads) {
  cv::setNumThreads(1);
  omp_set_dynamic(0);  // OpenCV turns it on, which would make sums depend on the machine's load.
  omp_set_num_threads(threads > 0 ? threads : cv::getNumberOfCPUs());
}

int thread_budget() { return omp_get_max_threads(); }

OneThread::OneThread() { omp_set_num_threads(1); }
OneThread::~OneThread() { omp_set_num_threads(before_); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1 || thread_budget() == 1) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel
  {
    omp_set_num_threads(1);
#pragma omp for schedule(dynamic)
    for (std::size_t i = 0; i < count; ++i) {
      try {
        if (!failed) body(i);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace phyto
