#include "extract/repeat_channel.h"

#include <algorithm>
#include <cmath>

namespace flawline {
namespace {

enum Feature { kDifference, kRelativeDifference, kCorrelation, kFeatures };
// Smoothing forgives a shift that is off by a part of a pixel.
constexpr float kSmoothing[] = {0.25F, 0.5F, 0.25F};
constexpr int kBorderPx = kMaxRepeatRadiusPx;
constexpr int kSampledCells = 1000;
constexpr float kUsualRank = 0.8F;
// The difference that rounding alone gives.
constexpr float kMinDifference = 1e-3F;
// A pattern that happens to repeat at whole pixels differs by almost nothing, so this share of it is added.
constexpr float kAmplitudeShare = 0.04F;

float* RowOf(Plane& plane, int y) { return plane.Row(kBorderPx + y) + kBorderPx; }

}  // namespace

RepeatChannel::RepeatChannel(const ChannelPlan& plan, const Kernels& kernels, int threads)
    : plan_(plan),
      kernels_(kernels),
      finder_(plan.radius_px),
      mean_taps_(plan.window_px, 1.0F / plan.window_px),
      differences_(RepeatFinder::kShifts),
      scratch_(threads) {}

Grid RepeatChannel::Resize(int width, int height) {
  width_ = width;
  height_ = height;
  smooth_.Resize(width + 2 * kBorderPx, height + 2 * kBorderPx, NAN);
  for (Plane& plane : differences_) plane.Resize(width + 2 * kBorderPx, height + 2 * kBorderPx, NAN);
  for (Plane& plane : scratch_) plane.Resize(width + plan_.step_px, 2 * plan_.window_px + 2, NAN);
  return {CeilDivide(width, plan_.step_px), CeilDivide(height, plan_.step_px), kFeatures, plan_.step_px};
}

void RepeatChannel::Smooth(Rows plane, int band, int thread) {
  float* line = scratch_[thread].Row(0);
  for (int y = band * kBandRows; y < std::min((band + 1) * kBandRows, height_); y++) {
    kernels_.weighted_sum({plane.data + (y - 1) * plane.stride - 1, plane.stride}, kSmoothing, 3, width_ + 2,
                          line);
    float* row = RowOf(smooth_, y);
    kernels_.weighted_sum({line, 1}, kSmoothing, 3, width_, row);
    std::fill_n(row + width_, kBorderPx, NAN);
  }
}

// A window that meets NaN here or there gives NaN.
void RepeatChannel::Compare(Shift shift, Plane& differences, int thread) {
  Plane& scratch = scratch_[thread];
  const int side = plan_.window_px, windows = width_ - side + 1;
  float* sums = scratch.Row(2 * side);
  for (int y = 0; y < height_ && windows > 0; y++) {
    const float* __restrict here = RowOf(smooth_, y), * __restrict there =
                                                          RowOf(smooth_, y + shift.y) + shift.x;
    // Each row is kept twice, so that the last `side` of them always lie one after another.
    float* __restrict squares = scratch.Row(y % side), * __restrict copies = scratch.Row(y % side + side);
    for (int x = 0; x < width_; x++) copies[x] = squares[x] = (here[x] - there[x]) * (here[x] - there[x]);
    if (y < side - 1) continue;
    kernels_.weighted_sum(scratch.From((y + 1) % side), mean_taps_.data(), side, width_, sums);
    float* row = RowOf(differences, y - side / 2) + side / 2;
    kernels_.weighted_sum({sums, 1}, mean_taps_.data(), side, windows, row);
    std::fill_n(row + windows, kBorderPx + side, NAN);
  }
}

void RepeatChannel::KeepLeast(const std::vector<Shift>& shifts, int band, int thread, const Grid& out) {
  Plane& scratch = scratch_[thread];
  const int cell_px = plan_.step_px;
  float* __restrict least = scratch.Row(0), * __restrict highest = scratch.Row(1);
  for (int top = band * kBandRows; top < std::min((band + 1) * kBandRows, height_); top += cell_px) {
    std::fill_n(highest, out.columns * cell_px, 0);
    for (int y = top; y < std::min(top + cell_px, height_); y++) {
      std::fill_n(least, width_, INFINITY);
      for (size_t index = 0; index < shifts.size(); index++) {
        const float* onward = RowOf(differences_[index], y);
        const float* back = RowOf(differences_[index], y - shifts[index].y) - shifts[index].x;
        for (int x = 0; x < width_; x++) least[x] = std::min(std::min(least[x], onward[x]), back[x]);
      }
      for (int x = 0; x < width_; x++) highest[x] = std::max(highest[x], least[x] < INFINITY ? least[x] : 0);
    }
    float* cells = scratch.Row(2);
    kernels_.max_cells(highest, cell_px, out.columns, cells);
    kernels_.square_root(out.columns, cells);
    std::copy_n(cells, out.columns, out.Row(top / cell_px, kDifference));
  }
}

// What most of the frame's cells stay under.
float RepeatChannel::Usual(const Grid& out) {
  sample_.clear();
  const int cells = out.columns * out.rows;
  for (int cell = 0; cell < cells; cell += cells / kSampledCells | 1) {
    const float value = out.Row(cell / out.columns, kDifference)[cell % out.columns];
    if (value > 0) sample_.push_back(value);
  }
  if (sample_.empty()) return kMinDifference;
  const auto usual = sample_.begin() + static_cast<int>(kUsualRank * (sample_.size() - 1));
  std::nth_element(sample_.begin(), usual, sample_.end());
  return *usual + kMinDifference + kAmplitudeShare * finder_.amplitude();
}

void RepeatChannel::FinishInStages(Rows plane, Pool& pool, const Grid& out) {
  const int bands = CeilDivide(height_, kBandRows);
  pool.Run(bands, [&](int band, int thread) { Smooth(plane, band, thread); });
  const std::vector<Shift>& shifts = finder_.Find(smooth_.From(kBorderPx, kBorderPx), width_, height_);
  pool.Run(static_cast<int>(shifts.size()),
           [&](int index, int thread) { Compare(shifts[index], differences_[index], thread); });
  pool.Run(bands, [&](int band, int thread) { KeepLeast(shifts, band, thread, out); });
  const float gain = 1 / Usual(out);
  for (int y = 0; y < out.rows; y++) {
    std::transform(out.Row(y, kDifference), out.Row(y, kDifference) + out.columns,
                   out.Row(y, kRelativeDifference), [=](float value) { return gain * value; });
    std::fill_n(out.Row(y, kCorrelation), out.columns, shifts.empty() ? 0 : shifts.back().correlation);
  }
}

}  // namespace flawline
