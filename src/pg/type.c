/* The type profilex.profile: its input and output, and move_to. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "core/recording.h"
#include "formats/parse.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/deferred.h"
#include "pg/type.h"

static void
validate(px_bytes value)
{
	px_source source = px_source_of(value);
	px_scope *scope = px_scope_begin();

	px_scope_lift_limits(scope);
	px_profile_validate(px_profile_open(&scope->arena, &source));
	px_scope_end(scope);
}

Datum
px_written_datum(px_bytes value)
{
#ifdef USE_ASSERT_CHECKING
	validate(value);
#endif
	return px_bytes_datum(value);
}

static Datum
parse(px_bytes data, const px_parse_options *options)
{
	px_scope *scope = px_scope_begin();
	Datum profile = px_written_datum(px_parse(&scope->arena, data, options));

	px_scope_end(scope);
	return profile;
}

Datum
px_accept_profile(px_bytes bytes)
{
	if (!px_has_stored_magic(bytes))
		return parse(bytes, &(px_parse_options){0});
	validate(bytes);
	return px_bytes_datum(bytes);
}

PX_FUNCTION(profilex_in)
{
	return px_accept_profile(px_datum_bytes(DirectFunctionCall1(byteain, PG_GETARG_DATUM(0))));
}

/* Always hex, whatever bytea_output says.  This and send serve stored_profile too. */
PX_FUNCTION(profilex_out)
{
	px_bytes bytes = px_datum_bytes(px_as_profile(PG_GETARG_DATUM(0)));
	char *text = palloc(2 + 2 * bytes.size + 1);

	text[0] = '\\';
	text[1] = 'x';
	text[2 + hex_encode((const char *) bytes.data, bytes.size, text + 2)] = '\0';
	PG_RETURN_CSTRING(text);
}

PX_FUNCTION(profilex_recv)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	px_bytes bytes = {(const uint8_t *) message->data + message->cursor,
					  message->len - message->cursor};

	message->cursor = message->len;
	return px_accept_profile(bytes);
}

PX_FUNCTION(profilex_send)
{
	PG_RETURN_BYTEA_P(DatumGetByteaPCopy(px_as_profile(PG_GETARG_DATUM(0))));
}

PX_FUNCTION(profilex_from_bytea)
{
	return px_accept_profile(px_datum_bytes(PG_GETARG_DATUM(0)));
}

PX_FUNCTION(profilex_move_to)
{
	px_scope *scope = px_scope_begin();
	px_profile *profile = px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS);
	Datum moved = px_bytes_datum(px_write_moved(profile, px_datum_time(PG_GETARG_DATUM(1))));

	px_scope_end(scope);
	return moved;
}
