/* to_pprof and to_collapsed. */
#include "postgres.h"

#include "formats/export.h"
#include "pg/arguments.h"
#include "pg/datum.h"

PX_FUNCTION(profilex_to_pprof)
{
	px_measure measure = px_measure_argument(fcinfo, 2);
	px_scope *scope;
	Datum result;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	scope = px_scope_begin();
	if (PG_ARGISNULL(1) && (measure == PX_MEASURE_DEFAULT || measure == PX_MEASURE_WEIGHT))
		result = px_bytes_datum(
			px_export_whole_pprof(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS)));
	else
	{
		px_selection selection = px_select_arguments(fcinfo, scope, measure);

		result = px_bytes_datum(px_export_pprof(&selection));
	}
	px_scope_end(scope);
	return result;
}

PX_FUNCTION(profilex_to_collapsed)
{
	px_measure measure = px_measure_argument(fcinfo, 2);
	px_scope *scope;
	px_selection selection;
	Datum result;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	scope = px_scope_begin();
	selection = px_select_arguments(fcinfo, scope, measure);
	result = px_text_datum(px_export_collapsed(&selection));
	px_scope_end(scope);
	return result;
}
