// Moments, co-occurrence measures and roughness.
#pragma once

#include "kernels/vector/vec.h"

namespace flawline {
namespace {

template <int kFeatures>
void StoreFeatures(const Vec (&values)[kFeatures], Rows to, int x) {
  for (int feature = 0; feature < kFeatures; feature++)
    Store(values[feature], to.data + feature * to.stride + x);
}

inline void Powers(Rows in, int rows, int count, Rows sums) {
  for (int x = 0; x < count; x += kLanes) {
    Vec sum[4] = {};
    for (int y = 0; y < rows; y++) {
      const Vec pixel = Load(in.data + y * in.stride + x), square = pixel * pixel;
      sum[0] += pixel;
      sum[1] += square;
      sum[2] += square * pixel;
      sum[3] += square * square;
    }
    StoreFeatures(sum, sums, x);
  }
}

inline Vec Variance(Vec mean, Vec mean_square) {
  return Max(Vec{}, mean_square - mean * mean) + kMinVariance;
}

inline void FinishMoments(Rows means, int count) {
  for (int x = 0; x < count; x += kLanes) {
    const auto power = [&](int n) { return Load(means.data + (n - 1) * means.stride + x); };
    const Vec mean = power(1), variance = Variance(mean, power(2));
    const Vec third = power(3) - mean * (3 * power(2) - 2 * mean * mean);
    const Vec fourth = power(4) - mean * (4 * power(3) - mean * (6 * power(2) - 3 * mean * mean));
    StoreFeatures<4>({mean, variance, third / (variance * Sqrt(variance)), fourth / (variance * variance)},
                     means, x);
  }
}

inline void PairSums(Rows in, int rows, int count, Rows sums) {
  for (int x = 0; x < count; x += kLanes) {
    Vec sum[8] = {};
    for (int y = 0; y < rows; y++) {
      const float* at = in.data + y * in.stride + x;
      const Vec pixel = Load(at);
      sum[0] += pixel;
      sum[1] += pixel * pixel;
      for (int down = 0; down < 2; down++) {
        const Vec difference = Load(at + (down ? in.stride : 1)) - pixel, square = difference * difference;
        sum[2 + 3 * down] += square;
        sum[3 + 3 * down] += Abs(difference);
        sum[4 + 3 * down] += 1 / (1 + kHomogeneityScale * square);
      }
    }
    StoreFeatures(sum, sums, x);
  }
}

inline void FinishPairs(Rows means, int count) {
  for (int x = 0; x < count; x += kLanes) {
    const auto feature = [&](int i) { return Load(means.data + i * means.stride + x); };
    const Vec twice_variance = 2 * Variance(feature(0), feature(1));
    StoreFeatures<2>({1 - feature(2) / twice_variance, 1 - feature(5) / twice_variance}, means, x);
  }
}

inline void Roughness(const float* in, int offset, int count, float* sums) {
  // Sixteen partial sums whatever the vector's width, so that all add up in the same order.
  constexpr int kPartials = 16, kGroup = kPartials / kLanes;
  Vec partial[kGroup] = {};
  Bits numbers{};
  for (int x = 0; x + kPartials <= count; x += kPartials) {
    for (int g = 0; g < kGroup; g++) {
      const float* at = in + x + g * kLanes;
      const Vec size = Abs(MulAdd(Splat(-2), Load(at), Load(at - offset) + Load(at + offset)));
      partial[g] += Max(size, Vec{});
      numbers -= size >= 0;
    }
  }
  for (int i = 0; i < kPartials; i++) sums[0] += partial[i / kLanes][i % kLanes];
  for (int lane = 0; lane < kLanes; lane++) sums[1] += numbers[lane];
}

}  // namespace
}  // namespace flawline
