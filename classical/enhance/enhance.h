#pragma once

#include <opencv2/core.hpp>

/// Each takes 8-bit BGR and returns new pixels.
namespace phyto::classical {

struct ColourEnhancement {
  double dark_below = 500;   ///< A photo whose channel means sum to S under this is brightened...
  double brightening = 100;  ///< ...by the factor 1 + brightening / S.
  double green_above =
      0.3;  ///< Where d = min(G - B, G - R) / (R + G + B) is over this, G *= 1 + d.
};
cv::Mat enhance_colour(const cv::Mat& bgr, const ColourEnhancement& settings);

/// Stretches luminance to the full range, letting `clip_pct` of the pixels saturate at each end.
cv::Mat stretch_luminance(const cv::Mat& bgr, double clip_pct);
cv::Mat equalize_luminance(const cv::Mat& bgr);
/// CLAHE on `tiles` x `tiles` parts.
cv::Mat equalize_luminance_locally(const cv::Mat& bgr, double clip_limit, int tiles);

}  // namespace phyto::classical
