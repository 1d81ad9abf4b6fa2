/* Whose request a job is. */
#include "gateway/caller.h"

void
px_set_tenant(px_job *job, px_text header)
{
	if (!px_utf8_is_valid(header))
		px_refuse(job, PX_BAD_REQUEST, "X-Scope-OrgID is not valid UTF-8");
	if (header.size > 0)
		job->tenant = px_text_copy(&job->kept, header).data;
}
