#pragma once

#include <exception>

namespace phyto {

/// Thrown by long work that stopped on request, after saving what it can resume from.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override {
    return "interrupted; run the same command to carry on";
  }
};

/// Safe to call from a signal handler.
void request_stop(bool stop = true);
bool stop_requested();
inline void stop_if_requested() {
  if (stop_requested()) throw Interrupted();
}

}  // namespace phyto
