// libFuzzer's entry point, for the target that PHYTO_FUZZ_TARGET names.

#include <opencv2/core/utils/logger.hpp>

#include "engine/core/error.h"
#include "engine/core/parallel.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t count) try {
  static const auto target = [] {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    phyto::set_thread_budget(1);
    return phyto::test::fuzz_targets().at(std::getenv("PHYTO_FUZZ_TARGET"));
  }();
  target({bytes, count});
  return 0;
} catch (const phyto::Error&) {
  return 0;
}
