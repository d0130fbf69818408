#pragma once

#include <array>
#include <vector>

#include <opencv2/core.hpp>

namespace phyto {

/// 8-bit BGR, from the colours of an ICC profile to sRGB. Without an RGB profile they stay.
cv::Mat in_srgb(const cv::Mat& bgr, const std::vector<uchar>& profile);

/// sRGB from inverted inks, as Adobe's programs store them; by the profile if it is for inks.
cv::Mat from_cmyk(const cv::Mat4b& inks, const std::vector<uchar>& profile);

/// An ICC profile with sRGB's curve and these chromaticities of red, green, blue and white.
std::vector<uchar> profile_with(const std::array<cv::Point2d, 4>& primaries);

}  // namespace phyto
