#pragma once

#include <array>

#include <opencv2/core.hpp>

namespace phyto::classical {

/// Counts of the 256 levels.
struct Histogram {
  std::array<double, 256> counts{};

  /// Of the pixels in `mask`, or of all if it is empty.
  static Histogram of(const cv::Mat1b& levels, const cv::Mat1b& mask = {});

  /// The pixels from level `first` to `last`.
  double total(int first = 0, int last = 255) const;
  /// Of the levels from `first` on.
  int median(int first = 0) const;
  /// The level that `share` of the pixels do not exceed, interpolated within it.
  double quantile(double share) const;
  /// The highest level of the lower class in Otsu's split; midway if the classes have a gap.
  int otsu() const;
};

/// Hue in degrees, from 0 for purples and reds through 60 for yellow and 120 for green. Blues are
/// capped at 255.
cv::Mat1b hue_degrees(const cv::Mat& bgr);

struct Hsv {
  explicit Hsv(const cv::Mat& bgr);

  cv::Mat1b hue;  ///< As `hue_degrees`.
  cv::Mat1b saturation;
  cv::Mat1b value;
};

}  // namespace phyto::classical
