#include <opencv2/imgproc.hpp>

#include "classical/threshold/histogram.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;
using namespace phyto::classical;

BOOST_FIXTURE_TEST_SUITE(classical_otsu, Scratch)

using samples::Disease;
using samples::Ground;

namespace {

Result otsu(const cv::Mat& photo) {
  static const Pipeline pipeline = open_trained(find_pipeline("otsu"), registry());
  Scene scene{Photo(photo)};
  return pipeline.analyze(scene);
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_split_is_opencvs) {
  for (int seed = 0; seed < 10; ++seed) {
    const cv::Mat levels = cv::min(random_picture({90, 90}, CV_8U, seed), 100 + (15 * seed));
    cv::Mat binary;
    BOOST_TEST(Histogram::of(levels).otsu() ==
               cv::threshold(levels, binary, 0, 255, cv::THRESH_OTSU));
  }
}

BOOST_AUTO_TEST_CASE(drawn_severities_are_recovered_on_every_plain_ground) {
  std::uint64_t seed = 100;
  for (const Ground ground : {Ground::paper, Ground::blue_cloth, Ground::black_cloth}) {
    for (const Disease disease :
         {Disease::healthy, Disease::rust, Disease::leaf_spot, Disease::blight}) {
      const samples::Drawing drawing = samples::draw({++seed, disease, ground, 2, {900, 600}});
      const Result result = otsu(drawing.photo);
      BOOST_TEST(result.leaves.size() == 2);
      BOOST_TEST(result.flags.empty());
      BOOST_TEST(std::abs(result.figures.severity_pct.value() - drawing.severity_pct()) <=
                     (disease == Disease::healthy ? 0 : 2),
                 "seed " << seed << ": " << *result.figures.severity_pct << " for "
                         << drawing.severity_pct());
    }
  }
}

BOOST_AUTO_TEST_CASE(the_photos_size_hardly_matters) {
  const cv::Mat photo = samples::draw({5, Disease::leaf_spot, Ground::paper, 1, {1200, 900}}).photo;
  const Figures small = otsu(photo).figures;
  const Figures large = otsu(resized(photo, {3600, 2700})).figures;
  BOOST_TEST(std::abs(small.severity_pct.value() - large.severity_pct.value()) < 0.2);
  BOOST_TEST(
      static_cast<double>(large.leaf_px.value()) / static_cast<double>(small.leaf_px.value()) ==
          9.0,
      tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(a_hole_is_not_leaf) {
  samples::Drawing drawing = samples::draw({});
  const std::int64_t whole = otsu(drawing.photo).figures.leaf_px.value();
  drawing.photo(cv::Rect(280, 220, 40, 40)) = drawing.photo(5, 5);
  const Figures holed = otsu(drawing.photo).figures;
  BOOST_TEST(static_cast<double>(whole - holed.leaf_px.value()) == 1600.0, tolerance(0.15));
  BOOST_TEST(holed.grade == "L0");
}

BOOST_AUTO_TEST_CASE(a_photo_without_a_plant_has_no_leaf) {
  cv::Mat3b paper =
      cv::Mat3b(200, 300, cv::Vec3b::all(220)) + random_picture({300, 200}, CV_8UC3, 0) / 25;
  BOOST_TEST(otsu(paper).no_leaf());
  cv::circle(paper, {150, 100}, 50, {200, 60, 30}, cv::FILLED);
  BOOST_TEST(otsu(paper).no_leaf());
}

BOOST_AUTO_TEST_CASE(a_ground_that_is_not_plain_is_flagged) {
  BOOST_TEST(otsu(samples::draw({.ground = Ground::soil}).photo).flags.contains("no_plain_ground"));
  const Result close_up = otsu(samples::draw({}).photo(cv::Rect(220, 200, 120, 80)));
  BOOST_TEST(close_up.flags.contains("no_plain_ground"));
  BOOST_TEST(close_up.figures.leaf_px.value() == 120 * 80);
}

BOOST_AUTO_TEST_SUITE_END()
