#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace phyto::samples {

/// Writes a fungicide trial of four treatments in four blocks on three dates: DATE/PLOT.jpg, each a
/// scan of three leaves and a QR label, three of them cut short, and plots.csv. Returns each
/// treatment's true mean AUDPC.
std::map<std::string, double> write_trial(const std::filesystem::path& folder);

}  // namespace phyto::samples
