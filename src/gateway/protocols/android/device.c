/* A channel for each device.  It connects when it is used, and again when the device returns. */
#include "gateway/protocols/android/device.h"

#include <stdio.h>

#include "gateway/grpc/method.h"
#include "gateway/metrics.h"

#define DEFAULT_SERVICE "android"

static const px_metric received_metric = {"android_received_bytes_total", "counter",
										  "Bytes in the answers of a device."};

px_device px_devices[PX_MAX_REPEATS];

void
px_open_devices(void)
{
	if (px_options.device_count > 0)
		px_start_client();
	for (int i = 0; i < px_options.device_count; i++)
	{
		const px_device_option *option = &px_options.devices[i];

		px_devices[i] = (px_device){
			option->stream_id, px_service_of_stream(option->stream_id),
			px_open_channel(&option->address, px_options.max_dump_bytes + PX_ENVELOPE_BYTES)};
	}
}

void
px_close_devices(void)
{
	for (int i = 0; i < px_options.device_count; i++)
		px_close_channel(px_devices[i].channel);
	if (px_options.device_count > 0)
		px_stop_client();
}

const px_device *
px_find_device(int64_t stream_id)
{
	for (int i = 0; i < px_options.device_count; i++)
		if (px_devices[i].stream_id == stream_id)
			return &px_devices[i];
	return NULL;
}

const char *
px_service_of_stream(int64_t stream_id)
{
	for (int i = 0; i < px_options.device_count; i++)
		if (px_options.devices[i].stream_id == stream_id && px_options.devices[i].service)
			return px_options.devices[i].service;
	return DEFAULT_SERVICE;
}

px_cursor
px_read_device_answer(px_job *job, const px_device *device, px_outcall **slot)
{
	px_input *answer = px_alloc(&job->arena, 1, sizeof(px_input));
	char labels[48];

	*answer = (px_input){&job->host, "malformed answer of the device", PX_MALFORMED};
	answer->bytes = px_end_outcall(job, slot, "the device");
	snprintf(labels, sizeof(labels), "stream=\"%" PRId64 "\"", device->stream_id);
	px_metric_add(&received_metric, labels, answer->bytes.size);
	return px_cursor_of(answer);
}
