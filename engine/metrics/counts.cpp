#include "engine/metrics/counts.h"

#include <set>
#include <tuple>

namespace phyto {

Counts& Counts::operator+=(const Counts& other) {
  hits += other.hits;
  false_alarms += other.false_alarms;
  misses += other.misses;
  return *this;
}

Counts count_pixels(const cv::Mat& truth, const cv::Mat& found, const cv::Mat& counted) {
  const auto count = [&](const cv::Mat& mask) -> double {
    return cv::countNonZero(counted.empty() ? mask : cv::Mat(mask & counted));
  };
  const double hits = count(truth & found);
  return {hits, count(found) - hits, count(truth) - hits};
}

double box_iou(const cv::Rect2d& a, const cv::Rect2d& b) {
  const double shared = (a & b).area();
  return ratio(shared, a.area() + b.area() - shared).value_or(0);
}

Counts count_boxes(const std::vector<cv::Rect2d>& truth, const std::vector<cv::Rect2d>& found) {
  std::set<std::tuple<double, std::size_t, std::size_t>, std::greater<>> pairs;
  for (std::size_t t = 0; t < truth.size(); ++t) {
    for (std::size_t f = 0; f < found.size(); ++f) {
      if (const double iou = box_iou(truth[t], found[f]); iou >= 0.5) pairs.emplace(iou, t, f);
    }
  }
  std::set<std::size_t> matched_truth;
  std::set<std::size_t> matched_found;
  for (const auto& [iou, t, f] : pairs) {
    if (matched_truth.contains(t) || matched_found.contains(f)) continue;
    matched_truth.insert(t);
    matched_found.insert(f);
  }
  const auto hits = static_cast<double>(matched_truth.size());
  return {hits, static_cast<double>(found.size()) - hits, static_cast<double>(truth.size()) - hits};
}

std::optional<double> mean_iou(const std::vector<Counts>& classes) {
  double sum = 0;
  double present = 0;
  for (const Counts& counts : classes) {
    sum += counts.iou().value_or(0);
    present += counts.iou() ? 1 : 0;
  }
  return ratio(sum, present);
}

}  // namespace phyto
