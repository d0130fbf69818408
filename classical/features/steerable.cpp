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

Responses steerable_gradient(const cv::Mat1b& grey, double sigma, double angle) {
  sigma = std::max(sigma, 0.1);  // Already the limit, to a float's precision.
  const int radius = cvCeil(3 * sigma);
  const cv::Mat1d gaussian = cv::getGaussianKernel((2 * radius) + 1, sigma);
  cv::Mat1d derivative(gaussian.size());
  double ramp_response = 0;
  for (int x = -radius; x <= radius; ++x) {
    derivative(x + radius) = x * gaussian(x + radius);
    ramp_response += x * derivative(x + radius);
  }
  derivative *= 2 / ramp_response;
  cv::Mat1f in_x;
  cv::Mat1f in_y;
  cv::sepFilter2D(grey, in_x, CV_32F, derivative, gaussian);
  cv::sepFilter2D(grey, in_y, CV_32F, gaussian, derivative);
  const double cosine = std::cos(angle * std::numbers::pi / 180);
  const double sine = std::sin(angle * std::numbers::pi / 180);
  return {cosine * in_x + sine * in_y, cosine * in_y - sine * in_x};
}

}  // namespace phyto::classical
