#pragma once

#include <vector>

#include "extract/channel.h"
#include "network/network.h"

namespace flawline {

// The first output of a network, interpolated to the channel's cells.
class NetworkChannel : public Channel {
 public:
  NetworkChannel(const ChannelPlan& plan, const Kernels& kernels);

  Grid Resize(int width, int height) override;
  bool FinishReadsPlane() const override { return true; }
  void FinishInStages(Rows plane, Pool& pool, const Grid& out) override;

 private:
  // Where a cell's centre lies between two pixels of the output.
  struct Between {
    int before, after;
    float fraction;
  };

  std::vector<Between> Place(int cells, int output_pixels) const;

  const ChannelPlan& plan_;
  Network network_;
  std::vector<Between> columns_, rows_;
  std::vector<float> line_;
};

}  // namespace flawline
