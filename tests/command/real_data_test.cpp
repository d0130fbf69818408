#include <cstdlib>

#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;

BOOST_FIXTURE_TEST_SUITE(command_real_data, Scratch)

namespace {

fs::path real_data() {
  const char* folder = std::getenv("PHYTO_DATA");
  return folder ? fs::absolute(folder) : fs::path(SOURCE_DIR "/../shared/data");
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_ready_pipelines_keep_their_figures_on_real_photos) {
  if (!fs::exists(real_data())) {
    BOOST_TEST_MESSAGE("skipped: no real data; set PHYTO_DATA");
    return;
  }
  const auto score = [&](const std::string& pipeline, const char* set) {
    return json("eval " + pipeline + " --data '" + (real_data() / set).string() + "'");
  };
  BOOST_TEST(score("otsu", "coffee")["healthy_mean_severity"] < 1.0);
  BOOST_TEST(score("otsu", "severity-bean")["severity_ccc"] >= 0.85);
  BOOST_TEST(score("otsu", "severity-wheat")["severity_ccc"] >= 0.73);
  const Json cucumber = score("cucumber-svm-cnn", "cucumber");
  BOOST_TEST(cucumber["accuracy"] >= 0.6);
  BOOST_TEST(cucumber["box_f1"] > cucumber["whole_frame_box_f1"]);
  BOOST_TEST(cucumber["area_f1"] > cucumber["whole_frame_area_f1"]);
  BOOST_TEST(cucumber["seen_in_training"] == 0);
}

BOOST_AUTO_TEST_SUITE_END()
