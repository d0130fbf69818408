// The GPU against the CPU. Without a GPU and a build for it, the suite is reported as skipped.

#include <fmt/format.h>

#include "classical/operations/operations.h"
#include "deep/runtime/cpu_runtime.h"
#include "tests/support/networks.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;
using namespace phyto::deep;
using classical::ImageOperations;

namespace {

const std::string gpu = "cuda";

boost::test_tools::assertion_result has_gpu(boost::unit_test::test_unit_id /*test*/) try {
  registry().get<Device>(gpu).check();
  return true;
} catch (const Error&) {
  return false;
}

boost::test_tools::assertion_result has_image_back_end(boost::unit_test::test_unit_id test) {
  return has_gpu(test) && std::ranges::count(registry().names<ImageOperations>(), gpu) > 0;
}

using Operation =
    std::function<cv::Mat(const ImageOperations&, const cv::Mat& bgr, const cv::Mat1b& grey)>;

// The greatest of the errors, each relative to its result, on light and dark photos of odd sizes.
double disagreement(const Operation& operation) {
  double greatest = 0;
  int seed = 0;
  for (const cv::Size size : {cv::Size(640, 480), {333, 97}, {41, 257}}) {
    const cv::Mat bgr = samples::draw({static_cast<std::uint64_t>(seed), samples::Disease::rust,
                                       static_cast<samples::Ground>(seed + 1), 1, size})
                            .photo;
    cv::Mat1b grey;
    cv::extractChannel(bgr, grey, seed++);
    greatest =
        std::max(greatest, cv::norm(operation(registry().get<ImageOperations>(gpu), bgr, grey),
                                    operation(classical::cpu_operations(), bgr, grey),
                                    cv::NORM_L2 | cv::NORM_RELATIVE));
  }
  return greatest;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gpu_parity, Scratch)

BOOST_AUTO_TEST_CASE(cuda_is_a_known_device_with_or_without_a_gpu) {
  BOOST_TEST(std::ranges::count(registry().names<Device>(), gpu) == 1);
  if (!has_gpu({})) BOOST_TEST_MESSAGE("skipped: no GPU");
}

BOOST_AUTO_TEST_CASE(enhancement_agrees, *boost::unit_test::precondition(has_image_back_end)) {
  // One level in a few pixels, from rounding.
  constexpr double rounding = 0.005;
  BOOST_TEST(disagreement([](auto& on, auto& bgr, auto&) {
               return on.enhance_colour(bgr, {500, 100, 0.1});
             }) < rounding);
  BOOST_TEST(disagreement([](auto& on, auto& bgr, auto&) {
               return on.stretch_luminance(bgr, 0.5);
             }) < rounding);
  BOOST_TEST(disagreement([](auto& on, auto& bgr, auto&) { return on.equalize_luminance(bgr); }) <
             rounding);
  BOOST_TEST(disagreement([](auto& on, auto& bgr, auto&) {
               return on.equalize_luminance_locally(bgr, 2, 8);
             }) < rounding);
}

BOOST_AUTO_TEST_CASE(hog_and_harris_agree, *boost::unit_test::precondition(has_image_back_end)) {
  // The CPU's arctangent is an approximation.
  for (const classical::Steering steering : {classical::Steering{0, 0}, {1, 45}, {9, -20}})
    BOOST_TEST(disagreement([&](auto& on, auto&, auto& grey) {
                 return on.oriented_gradients(grey, steering, {32, 20});
               }) < 0.01);
  BOOST_TEST(disagreement([](auto& on, auto&, auto& grey) { return on.harris_response(grey); }) <
             1e-3);
}

BOOST_AUTO_TEST_CASE(every_named_network_runs_and_learns_alike,
                     *boost::unit_test::precondition(has_gpu)) {
  for (Network& network : named_networks(false)) {
    const Tensors weights = warmed_up(network);
    const Tensor image = leaves_for(network, 1).images;
    const auto logits = [&](const Runtime& runtime) {
      return runtime.open(network.graph, weights, Precision::float32)
          ->run(image, {network.graph.output})[0]
          .values;
    };
    BOOST_TEST(relative_error(logits(registry().get<Runtime>(gpu)), logits(cpu_runtime()),
                              cv::NORM_L2) < 1e-3,
               network.name);

    // The two devices draw other random numbers.
    for (Node& node : network.graph.nodes) node.rate = 0;
    for (const auto optimizer : {Learning::Optimizer::adam, Learning::Optimizer::sgd}) {
      const auto third_loss = [&](const std::string& device, std::optional<bool> bfloat16) {
        Learning learning{.optimizer = optimizer, .dice = 1};
        learning.bfloat16 = bfloat16;
        const auto learner = registry().get<Trainer>(device).open(network.graph, weights, learning);
        double loss = 0;
        for (int step = 0; step < 3; ++step)
          loss = learner->step(leaves_for(network, 3), 1e-3, step, 0);
        return loss;
      };
      const double expected = third_loss("cpu", false);
      BOOST_TEST(std::abs(third_loss(gpu, false) - expected) < 0.02, network.name);
      BOOST_TEST(std::abs(third_loss(gpu, std::nullopt) - expected) < 0.1,
                 network.name << " in the default precision");
    }
  }
}

BOOST_AUTO_TEST_CASE(shipped_and_new_models_give_the_same_figures,
                     *boost::unit_test::precondition(has_gpu)) {
  write("p.toml",
        "stage = [{use = 'segment', max_channels = 128, width = 0.25, size = 96, dropout = 0.1}]");
  BOOST_TEST_REQUIRE(train("p.toml --steps 100 --device " + gpu).status == 0);
  for (const auto& [pipeline, figure] :
       {std::pair<std::string, std::string>{"model --set segment.precision=float32", "miou"},
        {"severity --set segment.precision=float32", "lesion_iou"},
        {"cucumber-svm-cnn", "leaf_iou"}}) {
    const std::string command = fmt::format("eval {} --data data --split all --device ", pipeline);
    BOOST_TEST(json(command + gpu).at(figure).get<double>() ==
                   json(command + "cpu").at(figure).get<double>(),
               tolerance(0.02));
  }
}

BOOST_AUTO_TEST_SUITE_END()
