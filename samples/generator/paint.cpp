#include "samples/generator/paint.h"

#include <opencv2/imgproc.hpp>

namespace phyto::samples {

cv::Mat1f noise(cv::Size size, double grain, cv::RNG& random) {
  cv::Mat1f values(cvCeil(size.height / grain) + 1, cvCeil(size.width / grain) + 1);
  random.fill(values, cv::RNG::NORMAL, 0, 1);
  cv::resize(values, values, size, 0, 0, cv::INTER_CUBIC);
  return values;
}

void blend(cv::Mat3f& picture, const cv::Vec3f& colour, const cv::Mat1f& amount) {
  for (int y = 0; y < picture.rows; ++y) {
    for (int x = 0; x < picture.cols; ++x)
      picture(y, x) += (colour - picture(y, x)) * std::clamp(amount(y, x), 0.0F, 1.0F);
  }
}

void shade(cv::Mat3f& picture, const cv::Mat1f& factor) {
  cv::Mat3f each_channel;
  cv::cvtColor(factor, each_channel, cv::COLOR_GRAY2BGR);
  picture = picture.mul(each_channel);
}

cv::Mat1f soft(const cv::Mat& mask, double sigma) {
  cv::Mat1f amount;
  mask.convertTo(amount, CV_32F, 1 / 255.0);
  cv::GaussianBlur(amount, amount, {}, sigma);
  return amount;
}

}  // namespace phyto::samples
