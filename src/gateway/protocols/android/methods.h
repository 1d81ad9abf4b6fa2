/* The handlers of MemoryService, which methods.c lists. */
#ifndef PX_ANDROID_METHODS_H
#define PX_ANDROID_METHODS_H

#include "gateway/protocols/android/messages.h"
#include "gateway/grpc/method.h"

#define PX_ANDROID_SUCCESS 1

/* An empty one if the request has none. */
extern const Android__Session *px_session_or_default(const Android__Session *session);

/* relay.c: what the device answers. */
extern void px_start_monitoring(px_rpc *rpc);
extern void px_stop_monitoring(px_rpc *rpc);
extern void px_trigger_heap_dump(px_rpc *rpc);
extern void px_track_allocations(px_rpc *rpc);
extern void px_set_sampling_rate(px_rpc *rpc);
extern void px_force_collection(px_rpc *rpc);

/* reads.c: what the tables answer. */
extern void px_get_memory_data(px_rpc *rpc);
extern void px_get_jvmti_data(px_rpc *rpc);
extern void px_list_heap_dumps(px_rpc *rpc);
extern void px_get_allocation_events(px_rpc *rpc);
extern void px_get_allocation_contexts(px_rpc *rpc);
extern void px_get_jni_events(px_rpc *rpc);
extern void px_get_stack_frame(px_rpc *rpc);

/* transfers.c: files, in and out. */
extern void px_import_heap_dump(px_rpc *rpc);
extern void px_import_allocations(px_rpc *rpc);
extern void px_get_file_bytes(px_rpc *rpc);

#endif
