#include "deep/stages/network_stage.h"

#include "deep/training/pictures.h"
#include "deep/training/pretrained.h"

namespace phyto::deep {

std::vector<Option> NetworkStage::shared_options() {
  return std::vector<Option>{
             {"width",
              1.0,
              "Multiplies the published channel counts. A pretrained encoder keeps its own.",
              {{0.01, 64}}},
             {"max_channels",
              2048,
              "An encoder ends before a level whose published depth is greater.",
              {{64, 2048}}},
             {"pretrained", "auto",
              "The encoder's first weights: `auto` (ImageNet, for the ResNets), `none`, a Hugging "
              "Face name or a .safetensors file."}} +
         Recipe::options() + Augmentation::options();
}

NetworkStage::NetworkStage(const StageSetup& setup, const Encoder* encoder)
    : registry_(setup.registry),
      device_(setup.device),
      pretrained_(setup.options.text("pretrained")),
      recipe_(Recipe::from(setup.options)),
      augmentation_(Augmentation::from(setup.options)) {
  if (pretrained_ == "auto") pretrained_ = encoder ? encoder->imagenet : "";
  if (pretrained_ == "none") pretrained_.clear();
  if (!encoder && !pretrained_.empty())
    throw Error("only an encoder can be pretrained, and this network has none");
  if (pretrained_.empty()) {
    // Random weights must not be frozen or slowed, whatever suits the pretrained ones.
    recipe_.learning.frozen_levels = 0;
    recipe_.learning.encoder_rate = 1;
    encoding_.width = setup.options.number("width");
  }
  encoding_.max_channels = setup.options.integer("max_channels");
}

Tensors NetworkStage::initial_weights(const Graph& graph, const FitContext& context) const {
  Tensors weights = graph.initial_weights(context.seed);
  if (pretrained_.empty()) return weights;
  context.progress(0, "fetching " + pretrained_);
  adopt_encoder(graph, fetch_pretrained(pretrained_), weights);
  return weights;
}

Learned NetworkStage::train(const Graph& graph, const std::function<Tensors()>& start,
                            const Task& task, const FitContext& context,
                            const Stopwatch& watch) const {
  Learned learned = train_network(trainer(), graph, start, recipe_, task, context, watch);
  learned.facts["Pretrained"] =
      pretrained_.empty()
          ? "no"
          : (pretrained_.ends_with(".safetensors") ? fs::path(pretrained_).filename().string()
                                                   : pretrained_);
  return learned;
}

void NetworkStage::open(Graph graph, const Weights& weights) {
  graph.check(weights);
  runner_ = registry_.get<Runtime>(device_).open(graph, weights.tensors);
  graph_ = std::move(graph);
}

std::vector<Tensor> NetworkStage::infer(const cv::Mat& picture, std::vector<Value> taps) const {
  taps.insert(taps.begin(), graph_.output);
  return runner_->run(to_input({picture}), taps);
}

}  // namespace phyto::deep
