#include <atomic>

#include "engine/run/stage_check.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;

BOOST_FIXTURE_TEST_SUITE(command_install, Scratch)

namespace {

struct Careless : Stage {
  void run(Scene& scene) const override {
    cv::Mat(scene.image().pixels(cv::Rect(0, 0, 8, 8))).setTo(0);
  }
};

struct Counting : Stage {
  void run(Scene& scene) const override { scene.measurements["calls"] = ++calls * 1.0; }
  mutable std::atomic<int> calls = 0;
};

}  // namespace

BOOST_AUTO_TEST_CASE(every_built_in_stage_keeps_its_contract) {
  write("p.toml",
        "stage = [{use = 'classify', network = 'lenet'}, {use = 'segment', width = 0.125, size = "
        "32, batch = 2}]");
  train("p.toml --steps 1");
  phyto("export model");
  std::map<std::string, std::vector<std::string>> options{
      {"colour-card", {"pitch_mm=8"}},
      {"onnx-segment", {"file=" + (folder / "model/segment.onnx").string()}},
      {"onnx-classify", {"file=" + (folder / "model/classify.onnx").string()}}};
  for (const std::string& name : registry().names<StageType>()) {
    for (const auto& [promise, fault] : check_stage(name, options[name], registry()))
      BOOST_TEST(fault.empty(), name << " " << promise << ": " << fault);
  }
}

BOOST_AUTO_TEST_CASE(a_stage_that_breaks_its_contract_is_found_out) {
  Registry own;
  own.add_stage<Careless>({"careless", "", {Slot::image}, {Slot::lesions}});
  own.add_stage<Counting>({"counting", "", {Slot::image}, {}, {}, {{"calls", ""}}});
  BOOST_CHECK(mentions(check_stage("careless", {}, own).at(0).fault, "own pixels"));
  BOOST_TEST(!check_stage("careless", {}, own).at(1).fault.empty());
  BOOST_CHECK(mentions(check_stage("counting", {}, own).at(2).fault, "differs"));
}

BOOST_AUTO_TEST_CASE(the_tutorial_works_against_an_installed_phyto) {
  write("program/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.28)
    project(program LANGUAGES CXX)
    find_package(Phyto REQUIRED)
    add_executable(program )" SOURCE_DIR R"(/samples/library/analyse_mat.cpp)
    target_link_libraries(program PRIVATE Phyto::engine))");
  write("tutorial.sh", R"(set -ex
    export PATH=$PWD/prefix/bin:)" TOOLS_DIR R"(:$PATH CMAKE_PREFIX_PATH=$PWD/prefix CXX=g++
    cmake --install )" BINARY_DIR R"( --prefix prefix >/dev/null
    LD_DEBUG=files phyto analyze )" SOURCE_DIR
                       R"(/samples/photos/blight_07.jpg -p cucumber -o first 2>loaded.txt
    phyto new-plugin dark-lesions
    for project in dark-lesions program; do cmake -S $project -B $project/build -G Ninja; cmake --build $project/build; done
    program/build/program
    export PHYTO_PLUGIN_PATH=$PWD/dark-lesions/build
    phyto stages --check dark-lesions
    phyto bench dark-lesions/pipeline.toml --data )" SOURCE_DIR R"(/samples -o comparison
    source prefix/share/bash-completion/completions/phyto
    COMP_WORDS=(phyto analyze --no-) COMP_CWORD=2; _phyto; echo "${COMPREPLY[@]}")");
  const Ran ran = phyto("", "bash tutorial.sh");
  BOOST_TEST_REQUIRE(ran.status == 0, ran.out << ran.err);
  for (const char* part : {"1 ok", "severity 1", "ok      copes with odd sizes",
                           "pipeline has the best lesion IoU", "--no-pictures"})
    BOOST_CHECK(mentions(ran.out, part));
  BOOST_TEST(read_file(folder / "loaded.txt").find(BINARY_DIR) == std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
