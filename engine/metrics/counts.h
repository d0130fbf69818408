#pragma once

#include <optional>
#include <vector>

#include <opencv2/core.hpp>

namespace phyto {

/// Unset when there is nothing to divide by: an absent class scores neither 0 nor 1.
inline std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

/// Hits and misses for one class, of pixels, boxes or photos.
struct Counts {
  double hits = 0;
  double false_alarms = 0;
  double misses = 0;

  Counts& operator+=(const Counts& other);
  std::optional<double> precision() const { return ratio(hits, hits + false_alarms); }
  std::optional<double> recall() const { return ratio(hits, hits + misses); }
  std::optional<double> f1() const { return ratio(2 * hits, (2 * hits) + false_alarms + misses); }
  std::optional<double> iou() const { return ratio(hits, hits + false_alarms + misses); }
};

/// Masks of one size, 0 or 255. Only pixels in `counted` take part, unless it is empty.
Counts count_pixels(const cv::Mat& truth, const cv::Mat& found, const cv::Mat& counted = {});

double box_iou(const cv::Rect2d& a, const cv::Rect2d& b);
/// Pairs boxes one to one, best overlap first; a pair needs an IoU of at least 0.5.
Counts count_boxes(const std::vector<cv::Rect2d>& truth, const std::vector<cv::Rect2d>& found);

/// The mean IoU of the classes that occur.
std::optional<double> mean_iou(const std::vector<Counts>& classes);

}  // namespace phyto
