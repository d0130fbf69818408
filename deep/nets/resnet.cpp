// ResNet-18 and ResNet-50, with the parameter names of timm's ImageNet weights.

#include <array>

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value residual_block(Builder& net, Value x, const std::string& name, const Conv& middle,
                     bool bottleneck) {
  int count = 0;
  const auto layer = [&](Value from, const Conv& conv) {
    const std::string number = std::to_string(++count);
    return net.norm(net.conv(from, name + ".conv" + number, conv), name + ".bn" + number);
  };
  const int channels = middle.channels * (bottleneck ? 4 : 1);
  Value shortcut = x;
  if (middle.stride != 1 || net.channels(x) != channels) {
    shortcut = net.norm(net.conv(x, name + ".downsample.0", {channels, 1, middle.stride}),
                        name + ".downsample.1");
  }
  if (bottleneck) x = net.relu(layer(x, {middle.channels, 1}));
  x = net.relu(layer(x, middle));
  x = layer(
      x, bottleneck ? Conv{channels, 1} : Conv{.channels = channels, .dilation = middle.dilation});
  return net.relu(net.apply(Op::add, {x, shortcut}));
}

Features build(const std::array<int, 4>& blocks, bool bottleneck, Builder& net,
               const EncoderSpec& spec) {
  LevelList levels(net, spec);
  levels.begin(64);
  Value x = levels.end(net.relu(net.norm(
      net.conv(Builder::input, "conv1", {widened(64, spec.width), 7, levels.halve()}), "bn1")));
  for (int layer = 0; layer < 4 && levels.begin((bottleneck ? 256 : 64) << layer); ++layer) {
    const int stride = levels.halve();
    if (layer == 0) x = net.max_pool(x, 3, stride, 1);
    for (int i = 0; i < blocks.at(layer); ++i) {
      const Conv middle{widened(64 << layer, spec.width), 3, layer > 0 && i == 0 ? stride : 1,
                        levels.dilation()};
      x = residual_block(net, x, "layer" + std::to_string(layer + 1) + "." + std::to_string(i),
                         middle, bottleneck);
    }
    x = levels.end(x);
  }
  return levels.finish();
}

}  // namespace

Encoder resnet18() {
  return {std::bind_front(build, std::array{2, 2, 2, 2}, false), "timm/resnet18.a1_in1k"};
}
Encoder resnet50() {
  return {std::bind_front(build, std::array{3, 4, 6, 3}, true), "timm/resnet50.a1_in1k"};
}

}  // namespace phyto::deep
