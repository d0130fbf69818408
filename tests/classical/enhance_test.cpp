#include "classical/enhance/enhance.h"

#include <opencv2/imgproc.hpp>

#include "classical/threshold/histogram.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;
using namespace phyto::classical;

BOOST_FIXTURE_TEST_SUITE(classical_enhance, Scratch)

BOOST_AUTO_TEST_CASE(a_dark_photo_follows_the_formula) {
  // The channel means sum to S = 200, so the gain is 1.5. The first pixel becomes (30, 150, 60),
  // with d = 90 / 240 and G = 150 x 1.375. The third becomes (45, 255, 45), whose G stays
  // saturated.
  const cv::Mat3b dark = cv::Mat3b({1, 4}, {cv::Vec3b(20, 100, 40), cv::Vec3b(120, 140, 120),
                                            cv::Vec3b(30, 200, 30), cv::Vec3b(0, 0, 0)});
  const cv::Mat3b expected = cv::Mat3b({1, 4}, {cv::Vec3b(30, 206, 60), cv::Vec3b(180, 210, 180),
                                                cv::Vec3b(45, 255, 45), cv::Vec3b(0, 0, 0)});
  BOOST_TEST(difference(enhance_colour(dark, {}), expected) == 0);
}

BOOST_AUTO_TEST_CASE(a_bright_photo_changes_only_where_d_is_over_the_limit) {
  cv::Mat3b bright(1, 10, cv::Vec3b::all(250));
  bright(0) = {40, 110, 50};  // d = 0.3 exactly.
  bright(1) = {40, 120, 40};  // d = 0.4.
  cv::Mat3b expected = bright.clone();
  expected(1)[1] = 168;
  BOOST_TEST(difference(enhance_colour(bright, {}), expected) == 0);
  BOOST_TEST(cv::norm(enhance_colour(cv::Mat3b::zeros(2, 2), {})) == 0);
}

BOOST_AUTO_TEST_CASE(stretch_and_equalization_fill_the_range) {
  const cv::Mat3b greys = cv::Mat3b(
      {1, 4}, {cv::Vec3b::all(100), cv::Vec3b::all(110), cv::Vec3b::all(120), cv::Vec3b::all(150)});
  BOOST_TEST(cv::Mat3b(stretch_luminance(greys, 0))(1) == cv::Vec3b::all(51));
  BOOST_TEST(cv::Mat3b(equalize_luminance(greys))(1) == cv::Vec3b::all(85));
  const cv::Mat3b flat(3, 3, cv::Vec3b::all(77));
  BOOST_TEST(difference(stretch_luminance(flat, 1), flat) == 0);
}

BOOST_AUTO_TEST_CASE(hue_survives) {
  const samples::Drawing drawing = samples::draw({.ground = samples::Ground::soil});
  const double before = cv::mean(hue_degrees(drawing.photo), drawing.tissue)[0];
  for (const cv::Mat& changed :
       {stretch_luminance(drawing.photo, 0.5), equalize_luminance(drawing.photo),
        equalize_luminance_locally(drawing.photo, 2, 8)}) {
    BOOST_TEST(std::abs(cv::mean(hue_degrees(changed), drawing.tissue)[0] - before) < 3);
  }
}

BOOST_AUTO_TEST_SUITE_END()
