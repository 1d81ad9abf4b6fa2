/*
 * The lines that "perf script" prints.  Every field is optional, and none is quoted:
 *
 *	COMM PID/TID [CPU] TIME: PERIOD EVENT: WHAT A TRACEPOINT SAYS
 *		ADDRESS SYMBOL+0xOFFSET (LIBRARY)		one for each frame, innermost first
 *	  FILE:LINE									after each frame, with -F +srcline
 *	 ABI:2 AX:0x1 insn: 48 01 c2				registers and the instruction, if asked for
 *	|LINE SOURCE								with -F +srccode
 *
 * Without call chains, the one frame ends the first line.
 */
#ifndef PX_PERF_SYNTAX_H
#define PX_PERF_SYNTAX_H

#include "core/model.h"

#define PERF_MAX_COMMAND_SIZE 15

/* What is absent is empty, or as noted. */
typedef struct perf_heading
{
	px_text command;
	px_text pid;
	px_text cpu;
	int64_t tid;	 /* PX_NO_THREAD */
	bool has_id;	 /* even if it is -1 */
	int64_t time_us; /* PX_NO_TIME */
	int64_t period;	 /* less than 0 */
	px_text event;
	px_text rest;
} perf_heading;

typedef struct perf_frame
{
	px_text address;
	px_text symbol;
	px_text library;
	bool is_inlined;
} perf_frame;

/*
 * Any line is a heading, if only of a command.  Once a file has shown that it "lacks_ids", a number
 * after the command is a part of it, unless it is padded as an id would be.
 */
extern perf_heading px_perf_read_heading(px_text line, bool lacks_ids);

extern bool px_perf_read_frame(px_text line, perf_frame *frame);

/* Finds the frame in the rest of a heading. */
extern bool px_perf_read_only_frame(px_text rest, perf_frame *frame);

/* Whether the line is one of those that follow a sample's frames, and add nothing to them. */
extern bool px_perf_is_trailer(px_text line);

/* Gives the line 0 and no file if perf found none. */
extern void px_perf_read_source(px_text line, px_text *file, uint32_t *number, bool *is_inlined);

#endif
