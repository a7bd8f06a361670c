/* Finds the buses as libdbus would, and their proxy. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/socket.h"
#include "base/text.h"
#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/send.h"
#include "probe/resolve.h"

static struct host_path find_abstract(struct arena *arena, const char *name)
{
	const char *address = arena_format(arena, "@%s", name);
	AUTO_CLOSE int fd = socket_connect(address, SOCK_STREAM);

	return (struct host_path){.path = address, .error = fd < 0 ? errno : 0};
}

/* KEY is one of those that commas separate after "unix:". */
static struct host_path find_by_key(struct facts *facts, const char *key)
{
	const char *path = text_after(key, "path=");
	const char *abstract = text_after(key, "abstract=");

	if (path)
		return probe_socket(facts, text_percent_decode(&facts->arena, path));
	if (abstract)
		return find_abstract(&facts->arena, text_percent_decode(&facts->arena, abstract));
	if (text_equal(key, "runtime=yes"))
		return probe_socket(facts, probe_runtime_path(facts, "bus"));
	return (struct host_path){0};
}

/* Of the entries that semicolons separate, the first that answers; failing that, the first. */
static struct bus_address find_by_address(struct facts *facts, const char *address)
{
	struct bus_address bus = {.text = address};
	text_list entries = text_split(&facts->arena, bus.text, ";");

	LIST_EACH(entry, entries) {
		text_list keys = text_split(&facts->arena, text_after(*entry, "unix:"), ",");

		LIST_EACH(key, keys) {
			struct host_path found = find_by_key(facts, *key);

			if (found.path && (!bus.socket.path || (bus.socket.error && !found.error)))
				bus.socket = found;
		}
	}
	return bus;
}

static struct bus_address find_bus(struct facts *facts, const char *variable, const char *usual)
{
	const char *address = facts_nonempty_variable(facts, variable);

	if (!address || text_after(address, "autolaunch:"))
		return (struct bus_address){.text = "", .socket = probe_socket(facts, usual)};
	return find_by_address(facts, address);
}

struct bus_address probe_session_bus(struct facts *facts)
{
	return find_bus(facts, "DBUS_SESSION_BUS_ADDRESS", probe_runtime_path(facts, "bus"));
}

/* Toolkits ask the session bus, which starts the accessibility bus if no one has yet. */
static int ask_for_accessibility_bus(struct facts *facts, const char **address, struct error *err)
{
	static const struct dbus_call question = {.destination = "org.a11y.Bus",
						  .object = "/org/a11y/bus",
						  .method = "org.a11y.Bus.GetAddress"};
	const struct host_path session = probe_session_bus(facts).socket;

	/* libdbus would start one. */
	if (!session.path || session.error)
		return error_set(err, ENOENT, "there is no session bus to ask");
	TRY(dbus_send(&facts->arena, &question, address, err));
	*address += strspn(*address, " ");
	return 0;
}

static void find_accessibility_bus(struct facts *facts)
{
	const char *address = facts_nonempty_variable(facts, "AT_SPI_BUS_ADDRESS");
	struct error err;

	if (address || ask_for_accessibility_bus(facts, &address, &err) == 0)
		bus_facts_to_fill(facts)->accessibility = find_by_address(facts, address);
	else
		bus_facts_to_fill(facts)->why_no_accessibility =
			arena_text(&facts->arena, err.text);
}

void probe_buses(const struct policy *policy, struct facts *facts)
{
	struct bus_facts *bus = bus_facts_to_fill(facts);

	if (policy_service(policy, OPTION_DBUS)) {
		bus->session = probe_session_bus(facts);
		bus->runtime_directory = resolve_typed(facts, probe_runtime_path(facts, ""));
	}
	if (policy_get(policy, OPTION_DBUS_SYSTEM))
		bus->system =
			find_bus(facts, "DBUS_SYSTEM_BUS_ADDRESS", "/run/dbus/system_bus_socket");
	if (policy_service(policy, OPTION_A11Y))
		find_accessibility_bus(facts);
	if (bus->session.text || bus->system.text || bus->accessibility.text)
		bus->proxy = resolve_own_program(facts, "xdg-dbus-proxy");
}
