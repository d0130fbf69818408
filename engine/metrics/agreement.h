#pragma once

#include <optional>
#include <vector>

namespace phyto {

struct Estimate {
  double truth = 0;
  double estimate = 0;
};

/// Lin's concordance correlation; unset for under two pairs or if nothing varies.
std::optional<double> concordance(const std::vector<Estimate>& pairs);
std::optional<double> mean_absolute_error(const std::vector<Estimate>& pairs);
/// The mean of estimate minus truth.
std::optional<double> bias(const std::vector<Estimate>& pairs);

}  // namespace phyto
