#pragma once

#include "classical/features/steerable.h"
#include "classical/operations/pixel_formulas.h"

namespace phyto::classical {

/// Histograms are `rows` x `cols` matrices of floats with one channel for each bin, holding the
/// mean vote of a cell's pixels.
inline constexpr int pattern_bins = 10;

/// Each pixel's magnitude, shared between the two nearest of nine unsigned orientations.
cv::Mat orientation_histograms(const Responses& responses, cv::Size cells);

/// HOG from orientation histograms: each is divided by the energy of the 3 x 3 block around it.
/// One more channel keeps the logarithm of the cell's own energy, which tells smooth from rough.
cv::Mat normalize_blocks(const cv::Mat& histograms);

/// Each pixel's rotation-invariant local binary pattern: the number of its 8 neighbours that are at
/// least as bright if they form one arc, else 9.
cv::Mat1b local_binary_patterns(const cv::Mat1b& grey);
cv::Mat pattern_histograms(const cv::Mat1b& patterns, cv::Size cells);

/// Any such matrix averaged down to fewer cells.
cv::Mat pooled(const cv::Mat& cells, cv::Size size);

}  // namespace phyto::classical
