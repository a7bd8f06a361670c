#include "harness/vendors.h"

#include "harness/internet.h"
#include "harness/shell.h"

#define AUTHORITY "/etc/ssl/certs/ca-certificates.crt"

/* With the hosts of their telemetry, so that a test sees if any arrives. */
#define NAMES                                                                                      \
	"api.anthropic.com claude.ai claude.com platform.claude.com "                              \
	"http-intake.logs.us5.datadoghq.com "                                                      \
	"api.openai.com chatgpt.com auth.openai.com ab.chatgpt.com "                               \
	"generativelanguage.googleapis.com cloudcode-pa.googleapis.com accounts.google.com "       \
	"oauth2.googleapis.com play.googleapis.com registry.npmjs.org api.github.com "             \
	"github.com api.individual.githubcopilot.com telemetry.individual.githubcopilot.com "      \
	"opencode.ai models.opencode.ai"

void vendors_serve(void)
{
	internet_create();
	world_export("MADE_UP_KEY", MADE_UP_KEY);
	world_export("NODE_EXTRA_CA_CERTS", AUTHORITY);
	as_root("names='" NAMES "'; echo 203.0.113.10 $names >>/etc/hosts\n"
		"mkdir -m 700 /run/vendors; cd /run/vendors; install -m 644 /dev/null $T/requests\n"
		"new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'\n"
		"$new -subj /CN=authority -keyout ca.key -out ca.pem\n"
		"$new -subj /CN=vendors -keyout key.pem -out certificate.pem -CA ca.pem -CAkey ca.key "
		"-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:example.org,DNS:${names// /,DNS:}\n"
		"install -m 644 ca.pem " AUTHORITY);
	internet_serve(
		"vendors", 443,
		"python3 -B $SOURCE/tests/vendors/serve.py /run/vendors/{certificate,key}.pem "
		"$T/requests " MADE_UP_KEY " github_pat_" MADE_UP_KEY " " MADE_UP_GITHUB_TOKEN);
}
