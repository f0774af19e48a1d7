#include "extract/repeat_finder.h"

#include <algorithm>
#include <cmath>

namespace flawline {
namespace {

// A shorter shift would compare a defect with itself.
constexpr int kMinShiftPx = 5;

}  // namespace

RepeatFinder::RepeatFinder(int radius_px) : radius_px_(radius_px), fft_(kSide), lines_(kSide) {}

void RepeatFinder::Transpose() {
  for (int y = 0; y < kSide; y++) {
    for (int x = 0; x < y; x++) {
      std::swap(lines_[y].real[x], lines_[x].real[y]);
      std::swap(lines_[y].imaginary[x], lines_[x].imaginary[y]);
    }
  }
}

void RepeatFinder::Correlate() {
  fft_.Forward(lines_.data());
  Transpose();
  fft_.Forward(lines_.data());
  for (Line& line : lines_) {
    for (int x = 0; x < kSide; x++) {
      line.real[x] = line.real[x] * line.real[x] + line.imaginary[x] * line.imaginary[x];
      line.imaginary[x] = 0;
    }
  }
  fft_.Inverse(lines_.data());
  Transpose();
  fft_.Inverse(lines_.data());
}

const std::vector<Shift>& RepeatFinder::Find(Rows plane, int width, int height) {
  // The zeros around the patch keep it from meeting itself the other way round.
  const int columns = std::min(width, kSide - radius_px_), rows = std::min(height, kSide - radius_px_);
  const float* patch = plane.data + (height - rows) / 2 * plane.stride + (width - columns) / 2;
  std::fill(lines_.begin(), lines_.end(), Line{});
  for (int y = 0; y < rows; y++) {
    std::transform(patch + y * plane.stride, patch + y * plane.stride + columns, lines_[y].real,
                   [](float value) { return std::isnan(value) ? 0 : value; });
  }
  Correlate();

  const auto covariance = [&](int x, int y) {
    return lines_[y & (kSide - 1)].real[x & (kSide - 1)] / ((columns - std::abs(x)) * (rows - std::abs(y)));
  };
  const auto is_peak = [&](int x, int y, float value) {
    for (int at = 0; at < 9; at++) {
      if (covariance(x + at % 3 - 1, y + at / 3 - 1) > value) return false;
    }
    return true;
  };
  const int reach_x = std::min(radius_px_, columns / 2) - 1, reach_y = std::min(radius_px_, rows / 2) - 1;
  const float variance = covariance(0, 0);
  amplitude_ = std::sqrt(std::max(variance, 0.0F)) / kSide;
  shifts_.clear();
  for (int y = 0; y <= reach_y && variance > 0; y++) {
    for (int x = y == 0 ? 1 : -reach_x; x <= reach_x; x++) {
      const float value = covariance(x, y), correlation = value / variance;
      const bool is_full = shifts_.size() == kShifts;
      if (x * x + y * y < kMinShiftPx * kMinShiftPx ||
          (is_full && correlation <= shifts_.back().correlation) || !is_peak(x, y, value))
        continue;
      if (is_full) shifts_.pop_back();
      shifts_.insert(std::find_if(shifts_.begin(), shifts_.end(),
                                  [&](const Shift& shift) { return shift.correlation < correlation; }),
                     {x, y, correlation});
    }
  }
  return shifts_;
}

}  // namespace flawline
