#pragma once

#include "extract/plan.h"
#include "extract/plane.h"

namespace flawline {

constexpr int kBandRows = 32;
// A tile may reach this far outside its plane.
constexpr int kPlaneBorderPx = 32;

constexpr int kMaxTilePx = kMaxRidgeColumns + 2 * kRidgeReachPx;

// Rows `first` to `end` of a plane.
struct Band {
  int first, end;
};

struct Rectangle {
  int x, y, width, height;
};

// Gives any part of a plane, with NaN where that lies outside it.
class TileSource {
 public:
  virtual ~TileSource() = default;
  // The rows stay valid until this thread's next call. `tile.x` must be a multiple of 8.
  virtual Rows Tile(Rectangle tile, int thread) = 0;
};

// One local operator at one scale. It first sees the plane band by band, while each is in the cache,
// and then finishes in tasks of its own. Calls within a stage may run on different threads.
class Channel {
 public:
  virtual ~Channel() = default;

  // Throws if the plane is too small. Returns the shape of the result, with cells in the plane's pixels.
  virtual Grid Resize(int width, int height) = 0;

  virtual Band RowsRead(Band band) const { return band; }
  // `plane` starts at row 0 but holds only the rows that RowsRead names.
  virtual void ReadBand(Band /*band*/, Rows /*plane*/, int /*thread*/, const Grid& /*out*/) {}

  virtual int FinishingTasks() const { return 0; }
  virtual void Finish(int /*task*/, TileSource& /*plane*/, int /*thread*/, const Grid& /*out*/) {}
};

}  // namespace flawline
