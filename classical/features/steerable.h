#pragma once

#include <opencv2/core.hpp>

namespace phyto::classical {

/// A grey image's responses in two perpendicular directions.
struct Responses {
  cv::Mat1f along;
  cv::Mat1f across;  ///< A quarter turn on from `along`, from the x axis towards the y axis.
};

/// Central differences in x and y: the gradient of the plain HOG.
Responses plain_gradient(const cv::Mat1b& grey);

/// The first derivative of a Gaussian, steered to `angle` degrees. It is scaled like
/// `plain_gradient`, which it becomes as `sigma` goes to 0.
Responses steerable_gradient(const cv::Mat1b& grey, double sigma, double angle);

}  // namespace phyto::classical
