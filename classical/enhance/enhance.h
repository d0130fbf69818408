#pragma once

#include <opencv2/core.hpp>

/// Pictures are 8-bit BGR, and results are new pixels.
namespace phyto::classical {

struct ColourEnhancement {
  double dark_below = 500;   ///< A photo whose channel means sum to S under this is brightened...
  double brightening = 100;  ///< ...by the factor 1 + brightening / S.
  double green_above = 0.3;  ///< The limit of `strengthen_green`.

  double gain(const cv::Scalar& channel_means) const;
};
cv::Mat enhance_colour(const cv::Mat& bgr, const ColourEnhancement& settings);

/// The factor and the offset that stretch levels with these 256 counts to the full range.
std::pair<double, double> stretching(const cv::Mat1i& counts, double clip_pct);
/// Stretches luminance to the full range, letting `clip_pct` of the pixels saturate at each end.
cv::Mat stretch_luminance(const cv::Mat& bgr, double clip_pct);
cv::Mat equalize_luminance(const cv::Mat& bgr);
/// CLAHE on `tiles` x `tiles` parts.
cv::Mat equalize_luminance_locally(const cv::Mat& bgr, double clip_limit, int tiles);

}  // namespace phyto::classical
