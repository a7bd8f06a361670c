/* --redact, and the credentials that -p dev and -p agent keep out. */
#include "harness/shell.h"

SUITE(redact);

/* Git and Node are started twice for each file. */
Test(redact, random_files_keep_their_meaning)
{
	static const char *const runs[] = {"gitconfig 200", "npmrc 20", "ini 100",
					   "toml 100",	    "yaml 40",	"xml 100"};

	for (size_t i = 0; i < COUNT_OF(runs); i++)
		succeeds(format("python3 $SOURCE/tests/redact_property.py %s 0", runs[i]));
}
