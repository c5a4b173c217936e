// How often a thread is sampled. Samples come in batches with one period each.
// They start dense, so that a short run has enough, and thin out as they add
// up, so that a long run pays little. Each batch draws its period afresh, so
// no work stays in step with it.

#ifndef PPPROFILER_OS_LINUX_SAMPLESCHEDULE_H
#define PPPROFILER_OS_LINUX_SAMPLESCHEDULE_H

#include <stdint.h>

namespace ppprofiler::rt::os {

/// Periods are in nanoseconds, or in page faults.
struct Batch {
  uint64_t Period;
  /// What a sample stands for that comes after just one Period.
  uint64_t Weight;
  uint32_t Samples;
};

/// All zero bytes is the schedule of a thread that has had no sample.
class SampleSchedule {
public:
  static constexpr uint32_t MostTimeSamples = 64;
  static constexpr uint32_t MostFaultSamples = 32;

  /// A thread's first batch is one sample, anywhere in a period that it stands
  /// for in full. So the weights of a thread that lives for less than a period
  /// are right on average.
  enum class Turn { First, Later };

  void seed(uint64_t Entropy) { Random += Entropy; }
  /// Uniform from 1 to Most.
  uint64_t draw(uint64_t Most);

  /// PerSecond is zero unless the user has fixed the rate.
  Batch nextOfTime(Turn Which, uint32_t PerSecond);
  Batch nextOfFaults(Turn Which);

  /// A period that ends in the kernel gives no sample, but costs an interrupt.
  void countPeriods(uint64_t Count) { Periods += Count; }
  /// The time from when a sample was due to its handler. In a virtual machine
  /// it can be ten times what it is on hardware.
  void countDelivery(uint64_t Ns);
  /// Zero until one was counted.
  uint64_t meanDeliveryNs() const {
    return Deliveries ? DeliverySumNs / Deliveries : 0;
  }
  void countFaults(uint64_t Count) { Faults += Count; }

private:
  uint64_t vary(uint64_t Mean);

  uint64_t Random = 0;
  uint64_t Periods = 0;
  uint64_t Faults = 0;
  uint64_t Deliveries = 0;
  uint64_t DeliverySumNs = 0;
};

} // namespace ppprofiler::rt::os

#endif
