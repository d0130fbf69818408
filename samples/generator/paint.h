#pragma once

#include "samples/generator/generator.h"

namespace phyto::samples {

/// Smooth random values of deviation about 1, with features about `grain` pixels wide.
cv::Mat1f noise(cv::Size size, double grain, cv::RNG& random);
/// Moves each pixel towards `colour` by its `amount`, from 0 to 1.
void blend(cv::Mat3f& picture, const cv::Vec3f& colour, const cv::Mat1f& amount);
void shade(cv::Mat3f& picture, const cv::Mat1f& factor);
/// A 0/255 mask as amounts, blurred by `sigma`.
cv::Mat1f soft(const cv::Mat& mask, double sigma);

cv::Mat3f paint_ground(Ground ground, cv::Size size, cv::RNG& random);

struct PaintedLeaf {
  cv::Mat3f colour;
  cv::Mat1b blade;
  cv::Mat1b lesions;
};
/// A leaf that fits a canvas of `size`, along its longer side.
PaintedLeaf paint_leaf(cv::Size size, cv::RNG& random);
void paint_disease(PaintedLeaf& leaf, Disease disease, cv::RNG& random);

}  // namespace phyto::samples
