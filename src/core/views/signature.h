/* What a frame is called in a result, at each granularity. */
#ifndef PX_SIGNATURE_H
#define PX_SIGNATURE_H

#include "core/base/map.h"
#include "core/profile.h"

typedef enum px_granularity
{
	PX_BY_FUNCTION,
	PX_BY_LINE,
	PX_BY_SITE,	  /* functions, without the class leaf; see also site.h */
	PX_BY_MODULE, /* libraries and packages, without the class leaf */
	PX_BY_FILE,	  /* functions, each with its source file */
} px_granularity;

/* The signature of a frame that the granularity leaves out. */
#define PX_LEFT_OUT (PX_NONE - 1)

/* A user's pattern.  Regular expressions need the server's engine, hence the callback. */
typedef struct px_pattern
{
	bool (*matches)(const struct px_pattern *pattern, px_text name);
	px_host *host;
	px_text source;
} px_pattern;

/* Numbers the signatures of one profile's frames in a dictionary, as they are met. */
typedef struct px_signer
{
	px_dict *signatures;
	px_profile *profile;
	px_granularity granularity;
	uint32_t *by_frame;
	uint32_t *by_name; /* so that a long name is hashed once, however many frames have it */
	px_map by_place;   /* by name, and line or file */
	px_buffer scratch;
} px_signer;

extern void px_signer_init(px_signer *signer, px_dict *signatures, px_profile *profile,
						   px_granularity granularity);
extern void px_leave_out_marker(px_signer *signer, px_text name);
extern uint32_t px_sign(px_signer *signer, uint32_t frame, uint32_t line);

/* For a stack whose frames are all left out, such as the callees of a class by site. */
extern uint32_t px_sign_no_stack(px_signer *signer);

/* For each frame, whether its function or module matches.  Each distinct name is tried once. */
extern bool *px_match_functions(px_profile *profile, const px_pattern *pattern);
extern bool *px_match_modules(px_profile *profile, const px_pattern *pattern);

PX_INLINE uint32_t
px_signature(px_signer *signer, const px_step *step)
{
	uint32_t known = signer->by_frame[step->frame];

	if (known != PX_NONE && (signer->granularity != PX_BY_LINE || step->line == 0))
		return known;
	return px_sign(signer, step->frame, step->line);
}

#endif
