// The cucumber method's network, and its plain twin. At 64 x 64 the maps are 3 of 32, 3 of 14, 5 of
// 12 and 5 of 6 pixels a side.

#include "deep/nets/built_in.h"

namespace phyto::deep {
namespace {

// The maximum keeps small spots, which an average would wash out.
Value subsample(Builder& net, Value x, const std::string& name, int kernel) {
  return net.apply(Op::tanh, {net.scale(net.max_pool(x, kernel, 2), name)});
}

Value build(bool sparse, Builder& net, double width) {
  Value x = net.conv(
      Builder::input, "c1",
      {.channels = widened(3, width), .kernel = 5, .stride = 2, .bias = true, .gain = 0.5F});
  if (sparse) net.tap(x, sparse_tap);
  x = subsample(net, x, "s2", 5);
  x = net.conv(x, "c3",
               {.channels = widened(5, width), .bias = true, .padded = false, .gain = 0.5F});
  return subsample(net, x, "s4", 2);
}

}  // namespace

Classifier sparse_filter_cnn() { return {std::bind_front(build, true), 64}; }
Classifier plain_cnn() { return {std::bind_front(build, false), 64}; }

}  // namespace phyto::deep
