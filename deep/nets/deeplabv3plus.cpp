// DeepLabV3+: atrous spatial pyramid pooling at stride 16, refined with features at stride 4.

#include <algorithm>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, const Features& features, const DecoderSpec& spec) {
  const int channels = widened(256, spec.width);
  const Value deep = features.levels.back().value;
  std::vector<Value> branches{net.conv_block(deep, "aspp.point", {channels, 1})};
  for (const int rate : {6, 12, 18}) {
    branches.push_back(net.separable_block(deep, "aspp.rate" + std::to_string(rate),
                                           {.channels = channels, .dilation = rate}));
  }
  // No batch norm here: it has one value an example, and batches are small.
  const Value whole = net.conv(net.adaptive_pool(deep, 1), "aspp.image",
                               {.channels = channels, .kernel = 1, .bias = true});
  branches.push_back(net.resize_like(net.relu(whole), deep));
  Value x = net.conv_block(net.concat(branches), "aspp.join", {channels, 1});

  const auto fine = std::ranges::min_element(
      features.levels, {}, [](const Level& level) { return std::abs(level.stride - 4); });
  const Value detail = net.conv_block(fine->value, "detail", {widened(48, spec.width), 1});
  x = net.concat({net.resize_like(x, detail), detail});
  return net.separable_block(net.separable_block(x, "refine.0", {channels}), "refine.1",
                             {channels});
}

}  // namespace

Decoder deeplabv3plus() { return {build, 16}; }

}  // namespace phyto::deep
