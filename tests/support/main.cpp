#include <boost/test/unit_test.hpp>

#include "engine/core/parallel.h"

int main(int argc, char** argv) {
  phyto::set_thread_budget(1);  // CTest runs suites side by side.
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
