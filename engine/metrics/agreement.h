#pragma once

#include <optional>
#include <vector>

namespace phyto {

struct Estimate {
  double truth = 0;
  double estimate = 0;
};

/// How well estimates match their truths. What too few or too uniform pairs cannot give is unset.
struct Agreement {
  std::optional<double> concordance;  ///< Lin's CCC: correlation times accuracy.
  std::optional<double> correlation;  ///< Pearson's r.
  std::optional<double> accuracy;     ///< Lin's bias correction factor, Cb.
  std::optional<double> mean_absolute_error;
  std::optional<double> root_mean_square_error;
  std::optional<double> bias;  ///< The mean of estimate minus truth.
  /// Bland and Altman's: the bias less and plus 1.96 sample deviations of the errors.
  std::optional<double> lower_limit;
  std::optional<double> upper_limit;

  static Agreement of(const std::vector<Estimate>& pairs);
};

}  // namespace phyto
