#pragma once

#include <cmath>

// These are compiled for the CPU and for a GPU alike, so they use no library.
#ifdef __CUDACC__
#define PHYTO_ANY_DEVICE __host__ __device__
#else
#define PHYTO_ANY_DEVICE
#endif

namespace phyto::classical {

/// Where d = min(G - B, G - R) / (R + G + B) is over `limit`, G becomes G (1 + d).
PHYTO_ANY_DEVICE inline void strengthen_green(unsigned char* bgr, double limit) {
  const int lead = bgr[1] - (bgr[0] > bgr[2] ? bgr[0] : bgr[2]);
  const double total = bgr[0] + bgr[1] + bgr[2];
  if (lead > limit * total)
    bgr[1] = static_cast<unsigned char>(fmin(255.0, rint(bgr[1] * (1 + (lead / total)))));
}

inline constexpr int orientation_bins = 9;

/// Shares a pixel's magnitude between the two nearest unsigned orientations.
PHYTO_ANY_DEVICE inline void vote(float magnitude, float degrees, float* histogram) {
  // Bin centres lie at 10, 30, ... degrees; a whole turn is added to stay positive.
  const float place = (degrees * orientation_bins / 180) - 0.5F + orientation_bins;
  const int lower = static_cast<int>(place);
  const float upper_vote = magnitude * (place - static_cast<float>(lower));
  histogram[lower % orientation_bins] += magnitude - upper_vote;
  histogram[(lower + 1) % orientation_bins] += upper_vote;
}

}  // namespace phyto::classical
