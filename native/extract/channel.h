#pragma once

#include "extract/plan.h"
#include "extract/plane.h"
#include "extract/pool.h"

namespace flawline {

constexpr int kBandRows = 32;
// A stored plane has this much NaN on every side.
constexpr int kPlaneBorderPx = 64;

// Rows `first` to `end` of a plane.
struct Band {
  int first, end;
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
  virtual bool FinishReadsPlane() const { return false; }
  // `plane` is whole and has its border, if FinishReadsPlane.
  virtual void Finish(int /*task*/, Rows /*plane*/, int /*thread*/, const Grid& /*out*/) {}
  // For work in several stages, each of which needs all of the last. It shares them out itself.
  virtual void FinishInStages(Rows /*plane*/, Pool& /*pool*/, const Grid& /*out*/) {}
};

}  // namespace flawline
