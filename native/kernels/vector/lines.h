// Sums along slanted lines, and how far each lies below or above its flanks.
#pragma once

#include "kernels/vector/vec.h"

namespace flawline {
namespace {

template <int kRows>
[[gnu::always_inline]] inline void SumRows(const float* const (&rows)[kRows], int first, int end,
                                           float* out) {
  for (int x = first; x < end; x += kLanes) {
    Vec sum = Load(rows[0] + x);
    for (int row = 1; row < kRows; row++) sum += Load(rows[row] + x);
    Store(sum, out + x);
  }
}

// `sums` has a row of line sums for each slope, four times too large from the smoothing.
inline void RaisePeaks(Rows sums, int count, const RidgeLines& lines, bool afresh, Rows peaks) {
  const int flank = lines.flank_px, slopes = lines.slope_count;
  Vec weights[kMaxSlopes][2];
  for (int index = 0; index < slopes; index++) {
    weights[index][0] = Splat(lines.slopes[index].dark_weight / 4);
    weights[index][1] = Splat(lines.slopes[index].bright_weight / -4);
  }
  for (int x = 0; x < count; x += kLanes) {
    Vec dark = afresh ? Vec{} : Load(peaks.data + x),
        bright = afresh ? Vec{} : Load(peaks.data + peaks.stride + x);
    const float* at = sums.data + x;
    for (int index = 0; index < slopes; index++, at += sums.stride) {
      const Vec left = Load(at - flank), right = Load(at + flank);
      // By sums and not by min and max, so that NaN on either flank gives NaN.
      const Vec depth = MulAdd(Splat(-2), Load(at), left + right), tilt = Abs(left - right);
      dark = Max((depth - tilt) * weights[index][0], dark);
      bright = Max((depth + tilt) * weights[index][1], bright);
    }
    Store(dark, peaks.data + x);
    Store(bright, peaks.data + peaks.stride + x);
  }
}

// Work is done a row of segments at a time, for all slopes, so that it stays in the first-level cache.
template <int kSegments>
void RidgesOf(Rows in, int cells, int count, const RidgeLines& lines, Rows peaks) {
  // Each stage reaches as far to the side as the next one reads, in whole vectors of any width.
  constexpr int kLineReach = 8, kSegmentReach = 16, kLength = kMaxRidgeColumns + 2 * kRidgeReachPx;
  alignas(64) float smooth[kSegmentPx][kLength], segments[kMaxSlopes][kSegments][kLength],
      sums[kMaxSlopes][kLength];
  const int flank = lines.flank_px, slopes = lines.slope_count;
  for (int step = 0; step < cells * lines.lines_per_cell + kSegments - 1; step++) {
    for (int y = 0; y < kSegmentPx; y++) {
      const float* row = in.data + (step * kSegmentPx + y) * in.stride;
      for (int x = -kSegmentReach - 4; x < count + kSegmentReach + 2; x += kLanes) {
        Store(MulAdd(Splat(2), Load(row + x), Load(row + x - 1) + Load(row + x + 1)),
              smooth[y] + kRidgeReachPx + x);
      }
    }
    const int line = step - (kSegments - 1);
    for (int index = 0; index < slopes; index++) {
      const RidgeSlope& slope = lines.slopes[index];
      const float *rows[kSegmentPx], *chain[kSegments];
      for (int y = 0; y < kSegmentPx; y++) rows[y] = smooth[y] + slope.row_shifts[y];
      SumRows(rows, kRidgeReachPx - kSegmentReach, kRidgeReachPx + count + kSegmentReach,
              segments[index][step % kSegments]);
      if (line < 0) continue;
      for (int i = 0; i < kSegments; i++)
        chain[i] = segments[index][(line + i) % kSegments] + slope.segment_shifts[i];
      SumRows(chain, kRidgeReachPx - kLineReach, kRidgeReachPx + count + flank, sums[index]);
    }
    if (line >= 0) {
      const Rows cell{peaks.data + line / lines.lines_per_cell * 2 * peaks.stride, peaks.stride};
      RaisePeaks({sums[0] + kRidgeReachPx, kLength}, count, lines, line % lines.lines_per_cell == 0, cell);
    }
  }
}

inline void Ridges(Rows in, int cells, int count, const RidgeLines& lines, Rows peaks) {
  constexpr decltype(&RidgesOf<2>) kBySegments[] = {RidgesOf<2>, RidgesOf<3>, RidgesOf<4>, RidgesOf<5>};
  kBySegments[lines.segments - 2](in, cells, count, lines, peaks);
}

inline void Paths(const float* row, int count, PathCosts costs, Rows before, Rows after, float* peaks) {
  const Vec cap = Splat(costs.cap);
  Vec highest[2] = {};
  for (int x = 0; x < count; x += kLanes) {
    const Vec left = Load(row + x - costs.flank_px), right = Load(row + x + costs.flank_px);
    const Vec depth = MulAdd(Splat(-2), Load(row + x), left + right), tilt = Abs(left - right);
    // An edge does not depend on the pixel between the flanks, but must end where that is NaN.
    const Vec second = costs.edge_weight > 0 ? tilt * costs.edge_weight + depth * 0.0F : -(depth + tilt);
    const Vec gains[2] = {(depth - tilt) * costs.weight, second * costs.weight};
    for (int kind = 0; kind < 2; kind++) {
      const float* from = before.data + kind * before.stride + x;
      const Vec best =
          Max(Max(Max(Load(from - 2), Load(from - 1)), Max(Load(from + 1), Load(from + 2))), Load(from));
      const Vec sum = Max(Min(cap, gains[kind]) - costs.toll + best, Vec{});
      Store(sum, after.data + kind * after.stride + x);
      highest[kind] = Max(sum, highest[kind]);
    }
  }
  for (int kind = 0; kind < 2; kind++) {
    peaks[kind] = 0;
    for (int lane = 0; lane < kLanes; lane++)
      peaks[kind] = highest[kind][lane] > peaks[kind] ? highest[kind][lane] : peaks[kind];
  }
}

inline void Blobs(Rows in, int rows, int count, int radius, Rows peaks) {
  const int diagonal = DiagonalOf(radius), down = in.stride;
  const int ring[] = {radius, radius * down, diagonal * (down + 1), diagonal * (down - 1)};
  for (int x = 0; x < count; x += kLanes) {
    Vec dark{}, bright{};
    for (int y = 0; y < rows; y++) {
      const float* at = in.data + y * down + x;
      Vec low = Splat(__builtin_inff()), high = -low;
      for (const int offset : ring) {
        const Vec one = Load(at + offset), opposite = Load(at - offset);
        low = Min(one, Min(opposite, low));
        high = Max(one, Max(opposite, high));
      }
      const Vec centre = Load(at);
      dark = Max((low - centre) / (centre + kBlobBase), dark);
      bright = Max((centre - high) / (high + kBlobBase), bright);
    }
    Store(dark, peaks.data + x);
    Store(bright, peaks.data + peaks.stride + x);
  }
}

}  // namespace
}  // namespace flawline
