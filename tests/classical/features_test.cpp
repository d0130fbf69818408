#include <numbers>

#include <opencv2/imgproc.hpp>

#include "classical/detect/windows.h"
#include "classical/features/texture.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;
using namespace phyto::classical;

BOOST_FIXTURE_TEST_SUITE(classical_features, Scratch)

namespace {

// Dalal and Triggs's cell histograms, written out pixel by pixel.
cv::Mat textbook_hog(const cv::Mat1b& grey, int cell) {
  const auto at = [&](int y, int x) {
    return grey(cv::borderInterpolate(y, grey.rows, cv::BORDER_REFLECT_101),
                cv::borderInterpolate(x, grey.cols, cv::BORDER_REFLECT_101));
  };
  cv::Mat cells = cv::Mat::zeros(grey.size() / cell, CV_32FC(9));
  for (int y = 0; y < grey.rows; ++y) {
    for (int x = 0; x < grey.cols; ++x) {
      const double dx = at(y, x + 1) - at(y, x - 1);
      const double dy = at(y + 1, x) - at(y - 1, x);
      for (int bin = 0; bin < 9; ++bin) {
        const double apart = std::abs(
            std::remainder((std::atan2(dy, dx) * 180 / std::numbers::pi) - (10 + (20 * bin)), 180));
        cells.ptr<float>(y / cell, x / cell)[bin] +=
            static_cast<float>(std::hypot(dx, dy) * std::max(0.0, 1 - (apart / 20)) / cell / cell);
      }
    }
  }
  return cells;
}

}  // namespace

BOOST_AUTO_TEST_CASE(unsmoothed_axis_aligned_steerable_hog_is_plain_hog) {
  for (int seed = 0; seed < 5; ++seed) {
    const cv::Mat1b grey = random_picture({48, 32}, CV_8U, seed);
    const cv::Mat steerable = orientation_histograms(steerable_gradient(grey, {0, 0}), {6, 4});
    const cv::Mat plain = orientation_histograms(plain_gradient(grey), {6, 4});
    BOOST_TEST(difference(normalize_blocks(steerable), normalize_blocks(plain)) < 1e-5);
    BOOST_TEST(cv::norm(steerable, textbook_hog(grey, 8), cv::NORM_RELATIVE | cv::NORM_L2) < 1e-3);
  }
}

BOOST_AUTO_TEST_CASE(a_quarter_turn_swaps_the_responses_and_negates_one) {
  const cv::Mat1b grey = random_picture({40, 30}, CV_8U, 7);
  for (const double sigma : {0.0, 1.0, 2.5}) {
    for (const double angle : {0.0, 30.0, -100.0}) {
      const Responses before = steerable_gradient(grey, {sigma, angle});
      const Responses after = steerable_gradient(grey, {sigma, angle + 90});
      BOOST_TEST(difference(after.along, before.across) < 1e-3);
      BOOST_TEST(difference(after.across, -before.along) < 1e-3);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_response_to_a_ramp_is_its_slope_in_that_direction) {
  cv::Mat1b ramp(30, 30);
  for (int i = 0; i < 900; ++i) ramp(i) = (3 * (i % 30)) + (4 * (i / 30));
  const Responses responses =
      steerable_gradient(ramp, {2, std::atan2(4, 3) * 180 / std::numbers::pi});
  BOOST_TEST(responses.along(15, 15) == 10.0F, tolerance(1e-4F));
  BOOST_TEST(std::abs(responses.across(15, 15)) < 1e-3);
}

BOOST_AUTO_TEST_CASE(binary_patterns_tell_edges_from_speckle_at_any_turn) {
  BOOST_TEST(local_binary_patterns(cv::Mat1b({3, 3}, {9, 9, 9, 1, 5, 1, 1, 1, 1}))(1, 1) == 3);
  BOOST_TEST(local_binary_patterns(cv::Mat1b({3, 3}, {9, 1, 9, 1, 5, 1, 9, 1, 9}))(1, 1) == 9);
  const cv::Mat1b grey = random_picture({20, 20}, CV_8U, 1);
  BOOST_TEST(difference(local_binary_patterns(grey.t()), local_binary_patterns(grey).t()) == 0);
}

BOOST_AUTO_TEST_CASE(overlapping_and_weak_detections_are_dropped) {
  const auto kept = suppress_overlaps({{{0, 0, 10, 10}, 0.8},
                                       {{1, 1, 10, 10}, 0.9},
                                       {{20, 0, 10, 10}, 0.6},
                                       {{40, 0, 10, 10}, 0.4}},
                                      0.5);
  BOOST_CHECK((kept == std::vector<cv::Rect2d>{{1, 1, 10, 10}, {20, 0, 10, 10}}));
}

BOOST_AUTO_TEST_SUITE_END()
