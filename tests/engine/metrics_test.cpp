#include "engine/metrics/scores.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;

BOOST_FIXTURE_TEST_SUITE(engine_metrics, Scratch)

BOOST_AUTO_TEST_CASE(concordance_matches_a_worked_example) {
  // Means 2 and 4, variances 2/3 and 8/3, covariance 4/3: (8/3) / (10/3 + 4).
  const std::vector<Estimate> pairs{{1, 2}, {2, 4}, {3, 6}};
  BOOST_TEST(concordance(pairs).value() == 4.0 / 11, tolerance(1e-12));
  BOOST_TEST(mean_absolute_error(pairs).value() == 2);
  BOOST_TEST(concordance({{1, 1}, {5, 5}}).value() == 1);
  BOOST_CHECK(!concordance({{0, 0}, {0, 0}}));
}

BOOST_AUTO_TEST_CASE(each_true_box_is_found_at_most_once) {
  const Counts counts =
      count_boxes({{0, 0, 10, 10}, {50, 0, 10, 10}, {80, 0, 10, 10}},
                  {{0, 0, 10, 9}, {0, 0, 10, 10}, {50, 0, 10, 5}, {80, 0, 10, 4.9}});
  BOOST_TEST(counts.precision().value() == 0.5);
  BOOST_TEST(counts.recall().value() == 2.0 / 3);
}

BOOST_AUTO_TEST_CASE(pixels_are_pooled_and_ignored_ones_left_out) {
  const auto row = [](const std::vector<uchar>& values) {
    return Raster{cv::Mat1b(values, true).t(), {0, 0, 6, 1}};
  };
  const Truth truth{.leaf = row({0, 1, 1, 1, 1, 255}), .lesion = row({0, 0, 0, 1, 1, 255})};
  const PhotoScore score = score_photo(truth, {.tissue = row({0, 0, 1, 1, 2, 2})}, {6, 1});
  const Json figures =
      summarize({score}, {.leaves = true, .lesions = true}, GradingScale::open("l0-l5"));
  BOOST_TEST(figures["lesion_iou"].get<double>() == 0.5);
  BOOST_TEST(figures["miou"].get<double>() == (0.5 + (1.0 / 3) + 0.5) / 3, tolerance(1e-12));
  BOOST_TEST(!figures.contains("severity_ccc"));
}

BOOST_AUTO_TEST_CASE(a_failed_photo_counts_against_the_pipeline) {
  const Truth truth{.label = "rust", .severity_pct = 20};
  const std::vector scores{
      score_photo(truth, {}, {4, 4}),
      score_photo(truth, {.figures = {.label = "rust", .severity_pct = 20}}, {4, 4})};
  const Json figures = summarize(scores, {true, true, true}, GradingScale::open("l0-l5"));
  BOOST_TEST(figures["accuracy"].get<double>() == 0.5);
  BOOST_TEST(figures["severity_mae"].get<double>() == 10);
}

BOOST_AUTO_TEST_SUITE_END()
