/* The types of real recordings, and the constants that most tests need. */
#include "support/jfr.h"

#define STRING "java.lang.String"
#define CLASS "*java.lang.Class"
#define SYMBOL "*jdk.types.Symbol"
#define STACK " stackTrace:*jdk.types.StackTrace"
#define STATE " state:*jdk.types.ThreadState"
#define EVENT "startTime:long eventThread:*java.lang.Thread" STACK
#define SAMPLE "startTime:long sampledThread:*java.lang.Thread" STACK STATE
#define ALLOCATION EVENT " objectClass:" CLASS
#define DATADOG_LABELS \
	" spanId:long localRootSpanId:long _dd.trace.operation:*profiler.types.AttributeValue"

static const char *const primitives[] = {"long",	"int",	 "short",  "char", "byte",
										 "boolean", "float", "double", STRING};

static const struct
{
	const char *name;
	const char *fields;
} usual_types[] = {
	{"jdk.types.Symbol", "string:" STRING},
	{"jdk.types.FrameType", "description:" STRING},
	{"jdk.types.ThreadState", "name:" STRING},
	{"profiler.types.AttributeValue", "value:" STRING},
	{"java.lang.Class", "name:" SYMBOL " modifiers:int"},
	{"jdk.types.Method", "type:" CLASS " name:" SYMBOL " descriptor:" SYMBOL " hidden:boolean"},
	{"jdk.types.StackFrame",
	 "method:*jdk.types.Method lineNumber:int bytecodeIndex:int type:*jdk.types.FrameType"},
	{"jdk.types.StackTrace", "truncated:boolean frames:jdk.types.StackFrame[]"},
	{"java.lang.Thread",
	 "osName:" STRING " osThreadId:long javaName:" STRING " javaThreadId:long virtual:boolean"},

	{"jdk.ExecutionSample", SAMPLE},
	{"jdk.NativeMethodSample", SAMPLE},
	{"profiler.WallClockSample", SAMPLE " samples:int"},
	{"jdk.CPUTimeSample", EVENT " failed:boolean samplingPeriod:long biased:boolean"},
	{"jdk.CPUTimeSamplesLost", "startTime:long lostSamples:int"},
	{"jdk.ObjectAllocationInNewTLAB", ALLOCATION " allocationSize:long tlabSize:long"},
	{"jdk.ObjectAllocationOutsideTLAB", ALLOCATION " allocationSize:long"},
	{"jdk.ObjectAllocationSample", ALLOCATION " weight:long"},
	{"profiler.LiveObject", ALLOCATION " allocationSize:long allocationTime:long"},
	{"jdk.JavaMonitorEnter", EVENT " duration:long monitorClass:" CLASS " address:long"},
	{"jdk.ThreadPark", EVENT " duration:long parkedClass:" CLASS " timeout:long"},
	{"profiler.NativeLock", EVENT " duration:long address:long"},
	{"jdk.MethodTrace", EVENT " duration:long method:*jdk.types.Method"},
	{"profiler.Malloc", EVENT " address:long size:long"},
	{"profiler.Free", EVENT " address:long"},
	{"datadog.ExecutionSample", EVENT STATE " weight:long" DATADOG_LABELS},
	{"datadog.ObjectSample", ALLOCATION " size:long weight:float" DATADOG_LABELS},
	{"jdk.DataLoss", "startTime:long amount:long total:long"},
	{"jdk.ThreadStart", "startTime:long thread:*java.lang.Thread"},
	{"jdk.ThreadAllocationStatistics", "startTime:long allocated:long thread:*java.lang.Thread"},
	{"jdk.ActiveRecording", "startTime:long recordingStart:long"},
	{"jdk.ActiveSetting", "startTime:long id:long name:" STRING " value:" STRING},
	{"jdk.JVMInformation", "jvmName:" STRING " jvmVersion:" STRING " jvmArguments:" STRING},
};

test_jfr *
test_jfr_create(test_host *test, test_random *random)
{
	test_jfr *jfr = px_alloc(&test->arena, 1, sizeof(test_jfr));

	*jfr = (test_jfr){
		.major = 2,
		.start_ns = TEST_JFR_START_NS,
		.duration_ns = 1000000000,
		.ticks_per_second = 1000000000,
		.flags = 1,
		.records = {&test->arena},
		.test = test,
		.random = random,
		.pools = {&test->arena},
		.next_id = random ? test_random_magnitude(random) / 2 + 1000 : 1000,
	};
	for (size_t i = 0; i < px_lengthof(primitives); i++)
		test_jfr_declare(jfr, primitives[i], "");
	for (size_t i = 0; i < px_lengthof(usual_types); i++)
		test_jfr_declare(jfr, usual_types[i].name, usual_types[i].fields);
	test_jfr_constant(jfr, "jdk.types.FrameType", 0, "description=Interpreted");
	test_jfr_constant(jfr, "jdk.types.FrameType", 1, "description='JIT compiled'");
	test_jfr_constant(jfr, "jdk.types.FrameType", TEST_JFR_NATIVE, "description=Native");
	test_jfr_constant(jfr, "jdk.types.ThreadState", TEST_JFR_RUNNABLE, "name=STATE_RUNNABLE");
	test_jfr_constant(jfr, "jdk.types.ThreadState", TEST_JFR_SLEEPING, "name=STATE_SLEEPING");
	return jfr;
}

void
test_jfr_as_async_profiler(test_jfr *jfr)
{
	test_jfr_constant(jfr, "jdk.types.FrameType", TEST_JFR_CPP, "description=C++");
	test_jfr_constant(jfr, "jdk.types.FrameType", TEST_JFR_KERNEL, "description=Kernel");
	test_jfr_constant(jfr, "jdk.types.ThreadState", TEST_JFR_DEFAULT_STATE, "name=STATE_DEFAULT");
}

void
test_jfr_setting(test_jfr *jfr, int64_t ticks, const char *type, const char *name,
				 const char *value)
{
	test_jfr_event(jfr, "jdk.ActiveSetting",
				   "startTime=%" PRId64 " id=%" PRIu64 " name=%s value='%s'", ticks,
				   test_jfr_type_id(jfr, type), name, value);
}

static uint64_t
add_symbol(test_jfr *jfr, const char *text)
{
	uint64_t id = ++jfr->next_id;

	test_jfr_constant(jfr, "jdk.types.Symbol", id, "string='%s'", text);
	return id;
}

void
test_jfr_class(test_jfr *jfr, uint64_t id, const char *name)
{
	test_jfr_constant(jfr, "java.lang.Class", id, "name=%" PRIu64, add_symbol(jfr, name));
}

void
test_jfr_method(test_jfr *jfr, uint64_t id, const char *class, const char *name)
{
	uint64_t class_id = ++jfr->next_id;

	test_jfr_class(jfr, class_id, class);
	test_jfr_constant(jfr, "jdk.types.Method", id, "type=%" PRIu64 " name=%" PRIu64, class_id,
					  add_symbol(jfr, name));
}

/* Cuts the text at the last separator, and returns what followed it. */
static const char *
cut_ending(char *text, char separator)
{
	char *found = strrchr(text, separator);

	if (found == NULL)
		return "";
	*found = '\0';
	return found + 1;
}

void
test_jfr_stack(test_jfr *jfr, uint64_t id, const char *frames)
{
	char *rest = (char *) test_format(jfr->test, "%s", frames);
	const char *leaf_first = "";

	while (rest && *rest)
	{
		char *class = strsep(&rest, ";");
		const char *type = cut_ending(class, '@');
		const char *line = cut_ending(class, ':');
		const char *name = cut_ending(class, '.');
		uint64_t method = ++jfr->next_id;

		test_jfr_method(jfr, method, class, name);
		leaf_first = test_format(jfr->test, "{method=%" PRIu64 " lineNumber=%s type=%s} %s", method,
								 line, type, leaf_first);
	}
	test_jfr_constant(jfr, "jdk.types.StackTrace", id, "frames=[%s]", leaf_first);
}
