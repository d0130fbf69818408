#pragma once

#include <functional>
#include <string>

namespace phyto {

/// Told how far a task is, from 0 to 1, with a short status. May be called from any thread.
using Progress =
    std::function<void(const std::string& task, double done, const std::string& status)>;

inline void no_progress(const std::string& /*task*/, double /*done*/,
                        const std::string& /*status*/) {}

}  // namespace phyto
