/* The module's entry point, its settings, and the hooks that the core calls. */
#include "postgres.h"

#include <limits.h>

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "pg/host.h"

PG_MODULE_MAGIC;

#define KILOBYTES_PER_MB 1024
#define RETAINED_BYTES (8 * 1024 * 1024)

/* In Prometheus's spelling and in OpenTelemetry's. */
#define INSTANCE_LABELS \
	"instance, pod, pod_name, k8s_pod_name, k8s.pod.name, k8s.pod.uid, host, hostname, " \
	"host_name, host.name, container_id, container.id, pid, process_pid, process.pid, " \
	"service_instance_id, service.instance.id, __session_id__"

/* Our own, in the class of data exceptions, so that a caller can tell it from every other. */
#define ERRCODE_TOO_LITTLE_DATA MAKE_SQLSTATE('2', '2', 'X', '0', '1')

extern PGDLLEXPORT void _PG_init(void);

static int max_input_size_kb = 512 * KILOBYTES_PER_MB;
static int max_memory_kb = 2048 * KILOBYTES_PER_MB;
static int max_frames = 65536;
static int max_work_millions = 3000;
static char *instance_labels;
static uint64 hash_seed;

void
_PG_init(void)
{
	/* The readers keep offsets in 32 bits, hence the greatest input size. */
	DefineCustomIntVariable("profilex.max_input_size",
							"Sets the greatest size of a recording, once it is decompressed.", NULL,
							&max_input_size_kb, max_input_size_kb, 1, 4095 * KILOBYTES_PER_MB,
							PGC_SUSET, GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("profilex.max_memory",
							"Sets the most memory that one call or one aggregate group may use.",
							NULL, &max_memory_kb, max_memory_kb, 64, MAX_KILOBYTES, PGC_SUSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("profilex.max_stack_depth",
							"Sets the most frames that a stack in a recording may have.", NULL,
							&max_frames, max_frames, 1, 1 << 22, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"profilex.max_work", "Sets the most work that a megabyte of input may ask of one call.",
		"It is in millions of steps, of about a nanosecond each. "
		"0 turns the limit off.",
		&max_work_millions, max_work_millions, 0, INT_MAX, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomStringVariable("profilex.instance_labels",
							   "Sets the labels that name an instance, which rollups do not keep.",
							   "They are separated by commas.", &instance_labels, INSTANCE_LABELS,
							   PGC_USERSET, 0, NULL, NULL, NULL);
	MarkGUCPrefixReserved("profilex");

	if (!pg_strong_random(&hash_seed, sizeof(hash_seed)))
		elog(ERROR, "could not generate a random hash seed");

	/*
	 * glibc gives freed memory back to the kernel at once, until it has seen one large block freed.
	 * A query over many small profiles would spend most of its time faulting the same pages in.
	 */
	pfree(palloc(RETAINED_BYTES));
}

/* current_setting would not know the default until this library is loaded. */
PX_FUNCTION(profilex_instance_labels)
{
	PG_RETURN_TEXT_P(cstring_to_text(instance_labels));
}

static void *
resize(px_host *host, void *block, size_t size)
{
	if (block)
		return repalloc_huge(block, size);
	return MemoryContextAllocHuge(((px_scope *) host)->context, size);
}

static void
release(px_host *host, void *block)
{
	pfree(block);
}

static void
report(int level, int sqlstate, const px_report *words)
{
	ereport(level, (errcode(sqlstate), errmsg_internal("%s", words->message),
					errdetail_internal("%s", words->detail),
					words->hint ? errhint("%s", words->hint) : 0));
}

static void
fail(px_host *host, px_error_code code, const px_report *words)
{
	static const int sqlstates[] = {
		[PX_MALFORMED] = ERRCODE_INVALID_BINARY_REPRESENTATION,
		[PX_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
		[PX_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
		[PX_OVERFLOW] = ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
		[PX_BAD_ARGUMENT] = ERRCODE_INVALID_PARAMETER_VALUE,
		[PX_DAMAGED] = ERRCODE_DATA_CORRUPTED,
		[PX_TOO_LITTLE_DATA] = ERRCODE_TOO_LITTLE_DATA,
	};

	report(ERROR, sqlstates[code], words);
}

static void
warn(px_host *host, const px_report *words)
{
	report(WARNING, ERRCODE_WARNING, words);
}

static void
interrupt(px_host *host)
{
	CHECK_FOR_INTERRUPTS();
}

MemoryContext
px_aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate function called in non-aggregate context");
	return context;
}

px_scope *
px_scope_in(MemoryContext context)
{
	px_scope *scope = MemoryContextAlloc(context, sizeof(px_scope));

	*scope = (px_scope){
		.host = {.resize = resize,
				 .release = release,
				 .fail = fail,
				 .warn = warn,
				 .interrupt_pending = &InterruptPending,
				 .interrupt = interrupt,
				 .limits = {(size_t) max_input_size_kb * 1024, (size_t) max_memory_kb * 1024,
							max_frames},
				 .hash_seed = hash_seed},
		.arena = {&scope->host},
		.context = context,
	};
	return scope;
}

px_scope *
px_scope_begin(void)
{
	px_scope *scope = px_scope_in(
		AllocSetContextCreate(CurrentMemoryContext, "profilex call", ALLOCSET_DEFAULT_SIZES));

	scope->host.limits.max_work = max_work_millions * UINT64CONST(1000000);
	return scope;
}

void
px_scope_end(px_scope *scope)
{
	MemoryContextDelete(scope->context);
}

void
px_scope_lift_limits(px_scope *scope)
{
	scope->host.limits.max_memory = MaxAllocHugeSize;
	scope->host.limits.max_work = 0;
}
