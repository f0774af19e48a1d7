#pragma once

#include <vector>

#include "extract/channel.h"

namespace flawline {

// Thin dark and bright lines. In each orientation the plane is summed along a line, and each sum is compared
// with its neighbours on both flanks, so a step from light to dark is no ridge. Lines nearer the vertical
// are found in the plane, the others in its transpose.
class RidgeChannel : public Channel {
 public:
  RidgeChannel(const ChannelPlan& plan, const Kernels& kernels, int threads);

  Grid Resize(int width, int height) override;
  int FinishingTasks() const override;
  void Finish(int task, TileSource& plane, int thread, const Grid& out) override;

 private:
  // A tile, or its transpose. Lines run along y.
  struct Tile {
    int x, y, width, height;
    bool transposed;
  };

  struct Scratch {
    Plane transposed, peaks, cells;
  };

  void Scan(const Tile& tile, Rows from, Scratch& scratch, const Grid& out) const;
  void Collect(const Tile& tile, int feature, Scratch& scratch, const Grid& out) const;

  const RidgePlan& plan_;
  const Kernels& kernels_;
  const int cell_px_;
  std::vector<RidgeSlope> slopes_;
  int width_ = 0, height_ = 0;
  std::vector<Scratch> scratch_;
};

}  // namespace flawline
