/* To read another kind of sample, add a row. */
#include "formats/jfr/event_types.h"

#define OBJECT_CLASS .leaf_kind = JFR_CLASS_LEAF, .leaf_field = "objectClass"
#define DURATION \
	"nanoseconds", JFR_TICKS, \
	{ \
		"duration" \
	}
#define COUNT \
	"count", JFR_ONE, \
	{ \
		NULL \
	}
#define SIZE(...) \
	"bytes", JFR_FIRST_OR_SECOND, \
	{ \
		__VA_ARGS__ \
	}

/* clang-format off */
static const jfr_event_type event_types[] = {
	{"jdk.ExecutionSample", JFR_TIMED_SAMPLE,
	 "EXECUTION_SAMPLE", "samples", JFR_ONE, .sampler = JFR_EXECUTION_SAMPLER},
	{"jdk.NativeMethodSample", JFR_TIMED_SAMPLE,
	 "NATIVE_METHOD_SAMPLE", "samples", JFR_ONE, .sampler = JFR_NATIVE_METHOD_SAMPLER},
	{"profiler.WallClockSample", JFR_TIMED_SAMPLE,
	 "WALL_CLOCK_SAMPLE", "samples", JFR_BATCH, {"samples"}, .sampler = JFR_WALL_SAMPLER},
	{"jdk.CPUTimeSample", JFR_TIMED_SAMPLE,
	 "CPU_TIME_SAMPLE", "samples", JFR_ONE},
	{"datadog.ExecutionSample", JFR_TIMED_SAMPLE,
	 "DATADOG_EXECUTION_SAMPLE", "samples", JFR_FIRST_OR_SECOND, {"weight"},
	 .sampler = JFR_DATADOG_SAMPLER},

	{"jdk.ObjectAllocationInNewTLAB", JFR_SAMPLE,
	 "OBJECT_ALLOCATION_IN_NEW_TLAB", SIZE("tlabSize", "allocationSize"), OBJECT_CLASS,
	 .counter = JFR_TLAB_COUNTER},
	{"jdk.ObjectAllocationOutsideTLAB", JFR_SAMPLE,
	 "OBJECT_ALLOCATION_OUTSIDE_TLAB", SIZE("allocationSize"), OBJECT_CLASS,
	 .counter = JFR_TLAB_COUNTER},
	{"jdk.ObjectAllocationSample", JFR_ALLOCATION_SAMPLE,
	 "OBJECT_ALLOCATION_SAMPLE", SIZE("weight"), OBJECT_CLASS},
	{"profiler.LiveObject", JFR_SAMPLE,
	 "PROFILER_LIVE_OBJECT", SIZE("allocationSize"), OBJECT_CLASS, .counter = JFR_LIVE_COUNTER},
	{"datadog.ObjectSample", JFR_SAMPLE,
	 "DATADOG_OBJECT_SAMPLE", "bytes", JFR_PRODUCT, {"size", "weight"}, OBJECT_CLASS},
	{"profiler.Malloc", JFR_MALLOC,
	 "MALLOC", SIZE("size"), .counter = JFR_MALLOC_COUNTER},

	{"jdk.JavaMonitorEnter", JFR_MONITOR, "LOCK", DURATION, JFR_CLASS_LEAF, "monitorClass",
	 .counter = JFR_LOCK_COUNTER},
	{"jdk.ThreadPark", JFR_PARK, "LOCK", DURATION, JFR_CLASS_LEAF, "parkedClass",
	 .counter = JFR_LOCK_COUNTER},
	{"profiler.NativeLock", JFR_SAMPLE, "NATIVE_LOCK", DURATION,
	 .counter = JFR_NATIVE_LOCK_COUNTER},
	{"jdk.MethodTrace", JFR_TRACE, "METHOD_TRACE", DURATION, JFR_METHOD_LEAF, "method"},

	{"jdk.JavaMonitorWait", JFR_SAMPLE, "MONITOR_WAIT", DURATION},
	{"jdk.ThreadSleep", JFR_SAMPLE, "THREAD_SLEEP", DURATION},
	{"jdk.VirtualThreadPinned", JFR_SAMPLE, "VIRTUAL_THREAD_PINNED", DURATION},
	{"jdk.SocketRead", JFR_SAMPLE, "SOCKET_READ", DURATION},
	{"jdk.SocketWrite", JFR_SAMPLE, "SOCKET_WRITE", DURATION},
	{"jdk.FileRead", JFR_SAMPLE, "FILE_READ", DURATION},
	{"jdk.FileWrite", JFR_SAMPLE, "FILE_WRITE", DURATION},

	{"jdk.JavaErrorThrow", JFR_ERROR, "EXCEPTION", COUNT, JFR_CLASS_LEAF, "thrownClass"},
	{"jdk.JavaExceptionThrow", JFR_EXCEPTION, "EXCEPTION", COUNT, JFR_CLASS_LEAF, "thrownClass"},
	{"jdk.ExceptionStatistics", JFR_EXCEPTION_STATISTICS, "EXCEPTION"},
	{"jdk.OldObjectSample", JFR_OLD_OBJECT, "OLD_OBJECT", COUNT, JFR_OBJECT_LEAF, "object"},
	{"jdk.GCPhasePause", JFR_PAUSE, "GC_PAUSE"},
	{"jdk.GarbageCollection", JFR_COLLECTION, "GC_PAUSE"},
	{"jdk.CPULoad", JFR_CPU_LOAD, "PROCESS_CPU"},
	{"jdk.CPUInformation", JFR_CPU_INFORMATION},

	{"profiler.Free", JFR_FREE, "MALLOC_LEAK"},
	{"jdk.ActiveSetting", JFR_SETTING},
	{"jdk.CPUTimeSamplesLost", JFR_LOST_SAMPLES},
	{"jdk.DataLoss", JFR_LOST_BYTES},
	{"jdk.JVMInformation", JFR_JVM_INFORMATION},
	{"jdk.ActiveRecording", JFR_RECORDING},
	{"jdk.ThreadStart", JFR_THREAD_START},
	{"jdk.ThreadAllocationStatistics", JFR_THREAD_ALLOCATION},
};
/* clang-format on */

const jfr_event_type *
px_jfr_event_type(const jfr_type *type, bool is_from_profiler)
{
	for (size_t i = 0; type->shape == JFR_STRUCT && i < px_lengthof(event_types); i++)
		if (px_jfr_type_is(type, event_types[i].type_name))
			return is_from_profiler && event_types[i].role == JFR_CPU_LOAD ? NULL : &event_types[i];
	return NULL;
}
