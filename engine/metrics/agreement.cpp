#include "engine/metrics/agreement.h"

#include <cmath>
#include <functional>

#include "engine/metrics/counts.h"

namespace phyto {
namespace {

template <class Term>
std::optional<double> mean(const std::vector<Estimate>& pairs, const Term& term) {
  double sum = 0;
  for (const Estimate& pair : pairs) sum += std::invoke(term, pair);
  return ratio(sum, static_cast<double>(pairs.size()));
}

}  // namespace

std::optional<double> concordance(const std::vector<Estimate>& pairs) {
  if (pairs.size() < 2) return std::nullopt;
  const double truth = mean(pairs, &Estimate::truth).value_or(0);
  const double estimate = mean(pairs, &Estimate::estimate).value_or(0);
  double covariance = 0;
  double spread = 0;
  for (const Estimate& pair : pairs) {
    covariance += (pair.truth - truth) * (pair.estimate - estimate);
    spread += std::pow(pair.truth - truth, 2) + std::pow(pair.estimate - estimate, 2) +
              std::pow(truth - estimate, 2);
  }
  return ratio(2 * covariance, spread);
}

std::optional<double> mean_absolute_error(const std::vector<Estimate>& pairs) {
  return mean(pairs, [](const Estimate& pair) { return std::abs(pair.estimate - pair.truth); });
}

std::optional<double> bias(const std::vector<Estimate>& pairs) {
  return mean(pairs, [](const Estimate& pair) { return pair.estimate - pair.truth; });
}

}  // namespace phyto
