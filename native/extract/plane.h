#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/kernels.h"

namespace flawline {

constexpr int CeilDivide(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int RoundUp(int value, int multiple) { return CeilDivide(value, multiple) * multiple; }

// Float rows that start on cache lines, with the kernels' slack after each row and before the first.
class Plane {
 public:
  void Resize(int width, int height, float fill = 0) {
    stride_ = CeilDivide(width + kRowSlack, kLine) * kLine;
    // An odd number of cache lines keeps successive rows out of each other's cache sets.
    if (stride_ / kLine % 2 == 0) stride_ += kLine;
    storage_.assign(static_cast<size_t>(stride_) * height + kRowSlack + kLine, fill);
    first_ = kRowSlack + kLine - reinterpret_cast<uintptr_t>(storage_.data()) / sizeof(float) % kLine;
  }

  float* Row(int y) { return storage_.data() + first_ + static_cast<ptrdiff_t>(y) * stride_; }
  Rows From(int y, int x = 0) { return {Row(y) + x, stride_}; }

 private:
  static constexpr int kLine = 16;
  std::vector<float> storage_;
  size_t first_ = 0;
  int stride_ = 0;
};

}  // namespace flawline
