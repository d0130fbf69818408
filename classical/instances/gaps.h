#pragma once

#include <functional>

#include <opencv2/core.hpp>

namespace phyto::classical {

/// A part of the ground that a mask encloses.
struct Gap {
  cv::Vec3d colour;  ///< The mean.
  double pixels = 0;

  bool shows(const cv::Vec3f& ground) const {
    return cv::norm(colour - cv::Vec3d(ground)) < 12 + (0.15 * cv::norm(ground));
  }
};

void fill_gaps(cv::Mat1b& mask, const cv::Mat3b& image,
               const std::function<bool(const Gap&)>& is_tissue);

/// The pixels along the frame, which are taken to be mostly ground.
cv::Mat3b border_of(const cv::Mat3b& image);
cv::Vec3f median_colour(const cv::Mat3b& pixels);

}  // namespace phyto::classical
