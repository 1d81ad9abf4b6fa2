/* Android Studio's MemoryService, and the one method of TransportService that goes with it. */
#include "gateway/protocols/android/methods.h"

#include "gateway/protocols/android/device.h"

#define MAX_REQUEST_BYTES (16 * PX_KIB)

#define SMALL .role = PX_USER, .max_message = MAX_REQUEST_BYTES

const Android__Session *
px_session_or_default(const Android__Session *session)
{
	static const Android__Session empty = ANDROID__SESSION__INIT;

	return session ? session : &empty;
}

static const px_method methods[] = {
	{PX_MEMORY_SERVICE "StartMonitoringApp", px_start_monitoring, SMALL},
	/* Or else a client that tires of a slow device would leave its session polled for ever. */
	{PX_MEMORY_SERVICE "StopMonitoringApp", px_stop_monitoring, SMALL, .is_irreplaceable = true},
	{PX_MEMORY_SERVICE "TriggerHeapDump", px_trigger_heap_dump, SMALL},
	{PX_MEMORY_SERVICE "TrackAllocations", px_track_allocations, SMALL},
	{PX_MEMORY_SERVICE "SetAllocationSamplingRate", px_set_sampling_rate, SMALL},
	{PX_MEMORY_SERVICE "ForceGarbageCollection", px_force_collection, SMALL},
	{PX_MEMORY_SERVICE "GetData", px_get_memory_data, SMALL},
	{PX_MEMORY_SERVICE "GetJvmtiData", px_get_jvmti_data, SMALL},
	{PX_MEMORY_SERVICE "ListHeapDumpInfos", px_list_heap_dumps, SMALL},
	{PX_MEMORY_SERVICE "GetAllocationEvents", px_get_allocation_events, SMALL},
	{PX_MEMORY_SERVICE "GetAllocationContexts", px_get_allocation_contexts, SMALL},
	{PX_MEMORY_SERVICE "GetJNIGlobalRefsEvents", px_get_jni_events, SMALL},
	{PX_MEMORY_SERVICE "GetStackFrameInfo", px_get_stack_frame, SMALL},
	{PX_MEMORY_SERVICE "ImportHeapDump", px_import_heap_dump, .role = PX_USER, .takes_dump = true},
	{PX_MEMORY_SERVICE "ImportLegacyAllocations", px_import_allocations, .role = PX_USER,
	 .takes_dump = true},
	{PX_GET_BYTES, px_get_file_bytes, SMALL},
};

const px_rpc_protocol px_android_memory_protocol = {methods, px_lengthof(methods)};
