/* The parameters of a statement, for the two programs. */
#ifndef PX_WIRE_PARAMETERS_H
#define PX_WIRE_PARAMETERS_H

#include <stdlib.h>
#include <string.h>

/* The highest N of its $N that is at most "max_count". */
static inline int
px_count_parameters(const char *sql, int max_count)
{
	long count = 0;

	while ((sql = strchr(sql, '$')) != NULL)
	{
		long number = strtol(++sql, NULL, 10);

		if (number > count && number <= max_count)
			count = number;
	}
	return (int) count;
}

#endif
