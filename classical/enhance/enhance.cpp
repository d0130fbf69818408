#include "classical/enhance/enhance.h"

#include <array>
#include <numeric>
#include <span>

#include <opencv2/imgproc.hpp>

namespace phyto::classical {
namespace {

template <class Change>
cv::Mat on_luminance(const cv::Mat& bgr, const Change& change) {
  cv::Mat colour;
  cv::Mat1b luminance;
  cv::cvtColor(bgr, colour, cv::COLOR_BGR2YCrCb);
  cv::extractChannel(colour, luminance, 0);
  change(luminance);
  cv::insertChannel(luminance, colour, 0);
  cv::cvtColor(colour, colour, cv::COLOR_YCrCb2BGR);
  return colour;
}

}  // namespace

cv::Mat enhance_colour(const cv::Mat& bgr, const ColourEnhancement& settings) {
  const double sum = cv::sum(cv::mean(bgr))[0];
  cv::Mat3b result;
  bgr.convertTo(result, CV_8U,
                sum > 0 && sum < settings.dark_below ? 1 + (settings.brightening / sum) : 1);
  for (cv::Vec3b& pixel : std::span(result[0], result.total())) {
    const int lead = pixel[1] - std::max(pixel[0], pixel[2]);
    const double total = pixel[0] + pixel[1] + pixel[2];
    if (lead > settings.green_above * total)
      pixel[1] = cv::saturate_cast<uchar>(pixel[1] * (1 + (lead / total)));
  }
  return result;
}

cv::Mat stretch_luminance(const cv::Mat& bgr, double clip_pct) {
  return on_luminance(bgr, [&](cv::Mat1b& luminance) {
    std::array<double, 256> up_to{};
    for (const uchar level : std::span(luminance[0], luminance.total())) ++up_to[level];
    std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
    const double clipped = up_to.back() * clip_pct / 100;
    const auto low = static_cast<double>(std::ranges::upper_bound(up_to, clipped) - up_to.begin());
    const auto high = static_cast<double>(std::ranges::lower_bound(up_to, up_to.back() - clipped) -
                                          up_to.begin());
    if (high > low)
      luminance.convertTo(luminance, CV_8U, 255 / (high - low), -255 * low / (high - low));
  });
}

cv::Mat equalize_luminance(const cv::Mat& bgr) {
  return on_luminance(bgr, [](cv::Mat1b& luminance) { cv::equalizeHist(luminance, luminance); });
}

cv::Mat equalize_luminance_locally(const cv::Mat& bgr, double clip_limit, int tiles) {
  return on_luminance(bgr, [&](cv::Mat1b& luminance) {
    cv::createCLAHE(clip_limit, {tiles, tiles})->apply(luminance, luminance);
  });
}

}  // namespace phyto::classical
