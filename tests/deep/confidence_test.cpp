#include "deep/stages/confidence.h"

#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;
using namespace phyto::deep;

BOOST_FIXTURE_TEST_SUITE(deep_confidence, Scratch)

BOOST_AUTO_TEST_CASE(an_overconfident_network_is_tempered_and_a_stranger_is_unfamiliar) {
  // Always 98 % sure, and right four times in five.
  std::vector<Reading> readings;
  readings.reserve(200);
  cv::RNG random(0);
  for (std::size_t i = 0; i < 200; ++i)
    readings.push_back({{4, 0},
                        {i % 2 == 0 ? 1.0F : -1.0F, random.uniform(-0.2F, 0.2F), 0},
                        i % 5 == 0 ? 1U : 0U});
  Weights weights;
  Confidence::learn({readings.begin(), readings.begin() + 50}, readings, weights);
  const Confidence confidence(weights);
  BOOST_TEST(confidence.probabilities({4, 0})[0] == 0.8, tolerance(0.02));
  BOOST_TEST(confidence.familiarity({2, 0.1F, 0}) == 1.0, tolerance(0.02));
  BOOST_TEST(confidence.familiarity({0.1F, 0, 1}) < 0.2);
}

BOOST_AUTO_TEST_SUITE_END()
