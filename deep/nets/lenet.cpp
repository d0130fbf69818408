// LeNet-5, on three colour channels.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, double width) {
  Value x = Builder::input;
  const auto squash = [&](Value y) { return net.apply(Op::tanh, {y}); };
  for (const int channels : {6, 16}) {
    const Conv conv{.channels = widened(channels, width),
                    .kernel = 5,
                    .bias = true,
                    .padded = false,
                    .gain = 0.7F};
    x = net.average_pool(squash(net.conv(x, "conv" + std::to_string(channels), conv)), 2, 2);
  }
  for (const int units : {120, 84})
    x = squash(net.dense(x, "dense" + std::to_string(units), widened(units, width), 0.7F));
  return x;
}

}  // namespace

Classifier lenet() { return {build, 32}; }

}  // namespace phyto::deep
