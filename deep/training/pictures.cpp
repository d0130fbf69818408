#include "deep/training/pictures.h"

#include <array>

namespace phyto::deep {

Tensor to_input(const std::vector<cv::Mat>& pictures) {
  constexpr std::array<float, 3> mean{123.675F, 116.28F, 103.53F};
  constexpr std::array<float, 3> scale{1 / 58.395F, 1 / 57.12F, 1 / 57.375F};
  const cv::Size size = pictures.at(0).size();
  Tensor input = Tensor::filled({std::ssize(pictures), size.height, size.width, 3});
  float* value = input.values.data();
  for (const cv::Mat& picture : pictures) {
    for (int y = 0; y < size.height; ++y) {
      const auto* row = picture.ptr<cv::Vec3b>(y);
      for (int x = 0; x < size.width; ++x) {
        for (int c = 0; c < 3; ++c)
          *value++ = (static_cast<float>(row[x][2 - c]) - mean[c]) * scale[c];
      }
    }
  }
  return input;
}

std::vector<double> softmax(const float* logits, std::size_t count) {
  std::vector<double> probabilities(logits, logits + count);
  const double greatest = std::ranges::max(probabilities);
  double total = 0;
  for (double& p : probabilities) total += p = std::exp(p - greatest);
  for (double& p : probabilities) p /= total;
  return probabilities;
}

}  // namespace phyto::deep
