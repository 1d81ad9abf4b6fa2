/* The devices of --android-device, and calls to their daemons. */
#ifndef PX_ANDROID_DEVICE_H
#define PX_ANDROID_DEVICE_H

#include "core/base/cursor.h"
#include "gateway/grpc/client.h"

#define PX_MEMORY_SERVICE "/profiler.proto.MemoryService/"
#define PX_GET_BYTES "/profiler.proto.TransportService/GetBytes"

typedef struct px_device
{
	int64_t stream_id;
	const char *service;
	px_channel *channel;
} px_device;

/* As many as px_options.device_count. */
extern px_device px_devices[PX_MAX_REPEATS];

extern void px_open_devices(void);
extern void px_close_devices(void);

/* NULL if there is none. */
extern const px_device *px_find_device(int64_t stream_id);

/* The service that a stream's sessions belong to. */
extern const char *px_service_of_stream(int64_t stream_id);

/* As px_end_outcall, for a call that px_begin_outcall made on the device's channel. */
extern px_cursor px_read_device_answer(px_job *job, const px_device *device, px_outcall **slot);

#endif
