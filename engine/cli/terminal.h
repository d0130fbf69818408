#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "engine/core/progress.h"

namespace phyto::cli {

/// On standard error: a bar with the time left on a terminal, else a line now and then.
Progress terminal_progress();

/// Text from files, with the control characters that could drive a terminal replaced.
std::string printable(std::string text);

/// The figures of an evaluation, as a table on standard output.
void print_figures(const nlohmann::ordered_json& figures);
/// The first few on standard error.
void print_failures(const std::vector<std::string>& failures);

}  // namespace phyto::cli
