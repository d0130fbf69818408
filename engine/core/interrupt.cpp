#include "engine/core/interrupt.h"

#include <atomic>

namespace phyto {
namespace {
std::atomic<bool> stopping = false;
}

void request_stop(bool stop) { stopping = stop; }
bool stop_requested() { return stopping; }

}  // namespace phyto
