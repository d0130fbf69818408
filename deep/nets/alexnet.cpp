// AlexNet in one tower, without local response normalization.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

Value build(Builder& net, double width) {
  Value x = Builder::input;
  int layer = 0;
  for (Conv conv : {Conv{96, 11, 4}, Conv{256, 5}, Conv{384}, Conv{384}, Conv{256}}) {
    conv.channels = widened(conv.channels, width);
    conv.bias = true;
    conv.padded = ++layer > 1;
    x = net.relu(net.conv(x, "conv" + std::to_string(layer), conv));
    if (layer != 3 && layer != 4) x = net.max_pool(x, 3, 2);
  }
  for (const char* name : {"dense6", "dense7"})
    x = net.dropout(net.relu(net.dense(x, name, widened(4096, width))), 0.5);
  return x;
}

}  // namespace

Classifier alexnet() { return {build, 227}; }

}  // namespace phyto::deep
