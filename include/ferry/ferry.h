/* Ferry: computing on any OpenCL device. Include this header; it brings in one header per topic. */
#ifndef FERRY_FERRY_H
#define FERRY_FERRY_H

#include <ferry/algebra.h>
#include <ferry/argument.h>
#include <ferry/array.h>
#include <ferry/butterfly.h>
#include <ferry/cache.h>
#include <ferry/copy.h>
#include <ferry/covariance.h>
#include <ferry/device.h>
#include <ferry/digest.h>
#include <ferry/fft.h>
#include <ferry/filter.h>
#include <ferry/histogram.h>
#include <ferry/lock.h>
#include <ferry/map.h>
#include <ferry/memory.h>
#include <ferry/mirror.h>
#include <ferry/op.h>
#include <ferry/program.h>
#include <ferry/queue.h>
#include <ferry/random.h>
#include <ferry/reduce.h>
#include <ferry/run.h>
#include <ferry/scan.h>
#include <ferry/signal.h>
#include <ferry/sort.h>
#include <ferry/status.h>
#include <ferry/stream.h>
#include <ferry/summary.h>
#include <ferry/transpose.h>
#include <ferry/type.h>
#include <ferry/version.h>
#include <ferry/video.h>

#endif
