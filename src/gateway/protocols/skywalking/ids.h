/*
 * SkyWalking's ids, which swctl makes and reads by itself.  A service's is its name in base64 and
 * ".1".  An instance's is its service's id, "_" and its own name in base64.
 */
#ifndef PX_SKYWALKING_IDS_H
#define PX_SKYWALKING_IDS_H

#include "core/base/arena.h"

typedef struct px_instance_name
{
	const char *service;
	const char *instance;
} px_instance_name;

extern const char *px_service_id(px_arena *arena, const char *service);
extern const char *px_instance_id(px_arena *arena, const char *service, const char *instance);

/* What is no id gives empty names, which no service has, and no instance that can take a task. */
extern const char *px_read_service_id(px_arena *arena, const char *id);
extern px_instance_name px_read_instance_id(px_arena *arena, const char *id);

#endif
