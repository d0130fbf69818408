#include "classical/features/steerable.h"

#include <numbers>

#include <opencv2/imgproc.hpp>

namespace phyto::classical {

Responses plain_gradient(const cv::Mat1b& grey) {
  Responses gradient;
  cv::Sobel(grey, gradient.along, CV_32F, 1, 0, 1);
  cv::Sobel(grey, gradient.across, CV_32F, 0, 1, 1);
  return gradient;
}

cv::Mat1d Steering::gaussian() const {
  const double width = std::max(sigma, 0.1);  // Already the limit, to a float's precision.
  return cv::getGaussianKernel((2 * cvCeil(3 * width)) + 1, width);
}

cv::Mat1d Steering::derivative() const {
  cv::Mat1d column = gaussian();
  const int radius = column.rows / 2;
  double ramp_response = 0;
  for (int x = -radius; x <= radius; ++x) {
    column(x + radius) *= x;
    ramp_response += x * column(x + radius);
  }
  column *= 2 / ramp_response;
  return column;
}

cv::Matx22d Steering::turn() const {
  const double cosine = std::cos(angle * std::numbers::pi / 180);
  const double sine = std::sin(angle * std::numbers::pi / 180);
  return {cosine, sine, -sine, cosine};
}

Responses steerable_gradient(const cv::Mat1b& grey, const Steering& steering) {
  cv::Mat1f in_x;
  cv::Mat1f in_y;
  cv::sepFilter2D(grey, in_x, CV_32F, steering.derivative(), steering.gaussian());
  cv::sepFilter2D(grey, in_y, CV_32F, steering.gaussian(), steering.derivative());
  const cv::Matx22d turn = steering.turn();
  return {turn(0, 0) * in_x + turn(0, 1) * in_y, turn(1, 1) * in_y + turn(1, 0) * in_x};
}

}  // namespace phyto::classical
