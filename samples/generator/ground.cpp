#include <opencv2/imgproc.hpp>

#include "samples/generator/paint.h"

namespace phyto::samples {
namespace {

// Pebbles, straw and blades of grass.
void scatter(cv::Mat3b& soil, cv::RNG& random) {
  const double unit = std::max(soil.cols, soil.rows) / 640.0;
  for (int i = 0; i < 260; ++i) {
    const cv::Point at{random.uniform(0, soil.cols), random.uniform(0, soil.rows)};
    const double light = random.uniform(0.6, 1.25);
    const int kind = i % 5;
    const cv::Size2d radii = kind < 3
                                 ? cv::Size2d{random.uniform(3.0, 13.0), random.uniform(3.0, 9.0)}
                                 : cv::Size2d{random.uniform(25.0, 80.0), random.uniform(1.0, 3.0)};
    const std::array<cv::Scalar, 3> colours{{{118, 128, 138}, {105, 160, 182}, {52, 122, 78}}};
    const double angle = random.uniform(0.0, 180.0);
    cv::ellipse(soil, at + cv::Point(cv::Point2d(2, 2) * unit), radii * unit, angle, 0, 360,
                {22, 30, 38}, cv::FILLED, cv::LINE_AA);
    cv::ellipse(soil, at, radii * unit, angle, 0, 360, colours.at(std::max(0, kind - 2)) * light,
                cv::FILLED, cv::LINE_AA);
  }
}

}  // namespace

cv::Mat3f paint_ground(Ground ground, cv::Size size, cv::RNG& random) {
  const std::array<cv::Vec3b, 4> colours{
      {{230, 233, 235}, {150, 78, 48}, {20, 19, 19}, {58, 78, 100}}};
  cv::Mat3b plain(size, colours.at(static_cast<std::size_t>(ground)));
  if (ground == Ground::soil) scatter(plain, random);
  cv::Mat3f picture;
  plain.convertTo(picture, CV_32F);
  const double roughness = ground == Ground::soil ? 0.1 : 0.004;
  for (const double grain : {2.0, 9.0}) shade(picture, 1 + roughness * noise(size, grain, random));
  shade(picture, 1 + 0.025 * noise(size, size.width / 1.5, random));
  return picture;
}

}  // namespace phyto::samples
