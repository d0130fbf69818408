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
struct Steering {
  double sigma = 0;
  double angle = 0;

  /// The two columns from which the filters in x and in y are made.
  cv::Mat1d gaussian() const;
  cv::Mat1d derivative() const;
  /// From the responses in x and y to those along and across.
  cv::Matx22d turn() const;
};
Responses steerable_gradient(const cv::Mat1b& grey, const Steering& steering);

}  // namespace phyto::classical
