#pragma once

#include <vector>

#include "kernels/kernels.h"
#include "travel/fft.h"

namespace flawline {

struct Shift {
  int x, y;
  float correlation;
};

// Finds the shifts at which the middle of a plane best repeats itself, from its autocorrelation.
class RepeatFinder {
 public:
  static constexpr int kShifts = 8;

  explicit RepeatFinder(int radius_px);

  // The best first. Of a shift and its opposite, only the one that goes down or right is listed.
  const std::vector<Shift>& Find(Rows plane, int width, int height);
  // The root mean square of that middle.
  float amplitude() const { return amplitude_; }

 private:
  static constexpr int kSide = 128;
  using Line = travel::Lanes<kSide>;

  void Correlate();
  void Transpose();

  const int radius_px_;
  const travel::Fft fft_;
  std::vector<Line> lines_;
  std::vector<Shift> shifts_;
  float amplitude_ = 0;
};

}  // namespace flawline
