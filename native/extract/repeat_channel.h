#pragma once

#include <vector>

#include "extract/channel.h"
#include "extract/repeat_finder.h"

namespace flawline {

// Self-reference: each window against the same frame, at the shifts where the frame repeats best.
class RepeatChannel : public Channel {
 public:
  RepeatChannel(const ChannelPlan& plan, const Kernels& kernels, int threads);

  Grid Resize(int width, int height) override;
  bool FinishReadsPlane() const override { return true; }
  void FinishInStages(Rows plane, Pool& pool, const Grid& out) override;

 private:
  void Smooth(Rows plane, int band, int thread);
  void Compare(Shift shift, Plane& differences, int thread);
  void KeepLeast(const std::vector<Shift>& shifts, int band, int thread, const Grid& out);
  float Usual(const Grid& out);

  const ChannelPlan& plan_;
  const Kernels& kernels_;
  RepeatFinder finder_;
  const std::vector<float> mean_taps_;
  int width_ = 0, height_ = 0;
  // All have a border of NaN. The last holds, for each shift, every window's mean squared difference.
  Plane smooth_;
  std::vector<Plane> differences_;
  std::vector<Plane> scratch_;  // for each thread
  std::vector<float> sample_;
};

}  // namespace flawline
