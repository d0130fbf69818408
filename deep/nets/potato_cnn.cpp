// Five convolutions, each followed by ReLU and then batch normalization, and one dense layer.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, double width) {
  Value x = Builder::input;
  int layer = 0;
  for (const int channels : {32, 64, 64, 128, 128}) {
    const std::string number = std::to_string(++layer);
    x = net.norm(net.relu(net.conv(x, "conv" + number,
                                   {.channels = widened(channels, width), .bias = true})),
                 "norm" + number);
    if (layer % 2 == 1) x = net.dropout(net.max_pool(x, layer == 1 ? 3 : 2, 2), 0.25);
  }
  return net.dropout(net.norm(net.relu(net.dense(x, "dense", widened(1024, width))), "dense_norm"),
                     0.5);
}

}  // namespace

Classifier potato_cnn() { return {build, 256}; }

}  // namespace phyto::deep
