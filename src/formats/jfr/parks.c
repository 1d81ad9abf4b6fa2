/*
 * The object is a lock or its inner class, such as ReentrantLock$NonfairSync.  Going by the name
 * takes in the locks of libraries too.
 */
#include "formats/jfr/parks.h"

bool
px_jfr_is_lock_class(px_text name)
{
	px_text rest = px_text_after_last(px_text_after_last(name, '/'), '.');
	bool is_lock = false;

	while (rest.size > 0)
	{
		px_text part = px_text_before(rest, '$');

		if (px_text_starts_with(part, PX_TEXT("Condition")) ||
			px_text_ends_with(part, PX_TEXT("Condition")))
			return false;
		is_lock |= px_text_ends_with(part, PX_TEXT("Lock")) ||
				   px_text_ends_with(part, PX_TEXT("Mutex")) ||
				   px_text_ends_with(part, PX_TEXT("Semaphore"));
		rest = px_text_from(rest, part.size + (part.size < rest.size));
	}
	return is_lock;
}

bool
px_jfr_is_recorder_class(px_text name)
{
	return px_text_starts_with(name, PX_TEXT("jdk/jfr/"));
}
