/* From names to ids and back. */
#include "gateway/protocols/skywalking/ids.h"

#include "wire/base64.h"

/* SkyWalking has ".0" for a service that it only infers from calls to it. */
#define REAL_SERVICE ".1"

static const char *
make_id(px_arena *arena, const char *service, const char *instance)
{
	px_buffer id = {arena};

	px_put_base64(&id, (px_bytes){(const uint8_t *) service, strlen(service)});
	px_put_text(&id, PX_TEXT(REAL_SERVICE));
	if (instance)
	{
		px_put_byte(&id, '_');
		px_put_base64(&id, (px_bytes){(const uint8_t *) instance, strlen(instance)});
	}
	return px_buffer_string(&id);
}

const char *
px_service_id(px_arena *arena, const char *service)
{
	return make_id(arena, service, NULL);
}

const char *
px_instance_id(px_arena *arena, const char *service, const char *instance)
{
	return make_id(arena, service, instance);
}

static const char *
decode_name(px_arena *arena, px_text encoded)
{
	char *name = px_alloc_zeroed(arena, encoded.size + 1, 1);
	size_t size;

	if (px_decode_base64(encoded, (uint8_t *) name, &size) &&
		px_utf8_is_valid((px_text){name, size}))
		return name;
	return "";
}

const char *
px_read_service_id(px_arena *arena, const char *id)
{
	const char *mark = strchr(id, '.');

	if (mark == NULL || strcmp(mark, REAL_SERVICE) != 0)
		return "";
	return decode_name(arena, (px_text){id, mark - id});
}

px_instance_name
px_read_instance_id(px_arena *arena, const char *id)
{
	const char *mark = strstr(id, REAL_SERVICE "_");
	px_instance_name name = {"", ""};

	if (mark)
	{
		name.service = decode_name(arena, (px_text){id, mark - id});
		name.instance = decode_name(arena, px_text_of(mark + strlen(REAL_SERVICE "_")));
	}
	return *name.service && *name.instance ? name : (px_instance_name){"", ""};
}
