#include "probe/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/path.h"
#include "base/search_path.h"
#include "base/socket.h"
#include "base/stat_cache.h"
#include "base/text.h"
#include "plan/repository.h"
#include "probe/accounts.h"
#include "probe/resolve.h"
#include "probe/system.h"
#include "store/store.h"

void probe_doubt(struct facts *facts, const char *path, int error)
{
	if (resolve_is_unsure(error))
		facts->doubt = (struct host_path){.path = path, .error = error};
}

text_list probe_list(struct facts *facts, const char *directory, const char *prefix)
{
	text_list names = fd_list_directory(&facts->arena, AT_FDCWD, directory, prefix);

	probe_doubt(facts, directory, errno);
	return names;
}

static void probe_devices(struct facts *facts)
{
	static const char *const paths[] = {"/dev/null",   "/dev/zero",	   "/dev/full",
					    "/dev/random", "/dev/urandom", "/dev/tty"};

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		struct system_path device = {.inside = paths[i],
					     .host = resolve_path(&facts->arena, paths[i])};

		if (S_ISCHR(device.host.mode))
			LIST_ADD(&facts->arena, facts->devices, device);
	}
}

/* What is put at the DEST of a pair covers a link there, rather than what it leads to. */
static const struct host_path *probe_place(struct facts *facts, const char *typed, bool is_dest)
{
	struct arena *arena = &facts->arena;
	const char *path = path_absolute(arena, typed, facts->caller.directory, facts->caller.home);

	if (!path)
		return NULL;
	path = path_clean(arena, path);

	struct host_path place = resolve_path(arena, is_dest ? path_parent(arena, path) : path);

	if (place.links.count == 0 && strchr("/~", typed[0]))
		return NULL;
	if (is_dest)
		place.path = path_join(arena, place.path, path_name(path));
	return memcpy(arena_alloc(arena, sizeof(place)), &place, sizeof(place));
}

static void probe_named_paths(const struct policy *policy, struct facts *facts)
{
	struct arena *arena = &facts->arena;

	facts->home = resolve_path(arena, facts->caller.home);
	facts->home_place = probe_place(facts, facts->caller.home, false);
	for (size_t id = 0; id < OPTION_COUNT; id++) {
		POLICY_EACH(setting, policy, id) {
			const char *dest = setting->second;

			if (option_table[id].names_host_path)
				LIST_ADD(arena, facts->paths[id],
					 resolve_typed(facts,
						       repository_share(arena, facts, setting)));
			if (option_table[id].names_place)
				LIST_ADD(arena, facts->places[id],
					 probe_place(facts, dest ? dest : setting->text, dest));
		}
	}
}

static void probe_default_files(const struct policy *policy, struct facts *facts)
{
	const struct setting *root = policy_get(policy, OPTION_ROOT);

	POLICY_EACH(setting, policy, OPTION_DEFAULT_FILE)
		LIST_ADD(&facts->arena, facts->paths[OPTION_DEFAULT_FILE],
			 resolve_typed(facts, arena_format(&facts->arena, "%s%s",
							   root ? root->text : "", setting->text)));
}

static void probe_network(const struct policy *policy, struct facts *facts, const char *root)
{
	char hostname[HOST_NAME_MAX + 1] = "";
	bool net = policy_get(policy, OPTION_NET);

	if (net)
		facts->resolv_conf = resolve_path(&facts->arena, "/etc/resolv.conf");
	if ((policy_get(policy, OPTION_HOSTNAME) || policy_system(policy)) && (net || root))
		facts->hosts = accounts_read(&facts->arena, net ? "/" : root, "hosts");

	gethostname(hostname, sizeof(hostname));
	facts->hostname = arena_text(&facts->arena, hostname);
}

static void probe_store(struct facts *facts)
{
	struct arena *arena = &facts->arena;
	const char *store = store_path(arena);

	facts->store = path_join(arena, resolve_path(arena, path_parent(arena, store)).path,
				 path_name(store));
}

int probe_landlock(void)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

	/* A container's filter may say EPERM. */
	return abi < 0 && (errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM) ? 0 : (int)abi;
}

struct kernel_facts probe_kernel(void)
{
	struct utsname system = {0};

	uname(&system);
	return (struct kernel_facts){
		.counts_processes = strverscmp(system.release, "5.14") >= 0,
		.lacks_tmpfs_id_maps = strverscmp(system.release, "6.3") < 0,
		.lacks_peer_pidfd = strverscmp(system.release, "6.5") < 0,
		.lacks_tmpfs_attributes = strverscmp(system.release, "6.6") < 0,
	};
}

void probe_for_landlock(struct facts *facts, const char *why_not)
{
	const char *asked = facts_variable(facts, "TMPDIR");

	facts->engine = (struct engine_facts){.kind = ENGINE_LANDLOCK, .why_not = why_not};
	facts->engine.temporary_directory =
		resolve_path(&facts->arena, asked && asked[0] == '/' ? asked : "/tmp").path;
	/* Only a user namespace has a count of its own. */
	facts->kernel.counts_processes = false;
}

/* Before any program is looked for. */
static void distrust_writable_shares(const struct policy *policy, struct facts *facts)
{
	const struct setting *arguments = policy_get(policy, OPTION_SHARE_ARGS);

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		LIST_EACH(share, facts->paths[id])
			if (option_writes_host(&option_table[id]))
				search_path_distrust(share->path);
	LIST_EACH(match, facts->share_matches)
		if (option_writes_host(match->setting->option))
			search_path_distrust(match->host.path);
	LIST_EACH(argument, facts->arguments)
		if (arguments->number == ARGUMENTS_WRITE)
			search_path_distrust(argument->host.path);
}

int probe_facts(const struct policy *policy, struct facts *facts, struct error *err)
{
	const struct setting *image = policy_get(policy, OPTION_ROOT);
	const struct setting *engine = policy_get(policy, OPTION_ENGINE);

	facts->landlock_abi = probe_landlock();
	if (facts->landlock_abi < 0)
		return error_errno(err, "cannot ask the kernel about Landlock");
	facts->kernel = probe_kernel();
	probe_caller(policy, facts);
	if (engine && engine->number == ENGINE_LANDLOCK)
		probe_for_landlock(facts, NULL);
	probe_root(facts);
	facts->features = features_of(&facts->arena, policy);
	FEATURES_CALL(facts->features, locate, policy, facts);
	stat_cache_switch(true);
	probe_named_paths(policy, facts);
	probe_default_files(policy, facts);

	/* An image's files cannot be seen from here. */
	const char *root = image		   ? facts_path(facts, policy, image)->path
			   : policy_system(policy) ? NULL
						   : "/";

	if (root)
		probe_system(facts, root);
	probe_devices(facts);
	probe_network(policy, facts, root);
	probe_store(facts);
	stat_cache_switch(false);
	probe_matches(policy, facts);
	if (policy_get(policy, OPTION_SHARE_ARGS))
		probe_arguments(policy, facts);
	distrust_writable_shares(policy, facts);
	probe_literals(policy, facts);

	TRY(probe_identity(policy, facts, err));
	TRY(text_draw_id(&facts->arena, &facts->sandbox_id, err));
	probe_limits(policy, facts);
	probe_machine(facts);
	probe_terminfo(facts);
	FEATURES_TRY(facts->features, probe, policy, facts, err);
	return 0;
}

/* A datagram tells a listening stream socket from a stale file without waking its server. */
struct host_path probe_socket(struct facts *facts, const char *typed)
{
	struct host_path found = resolve_typed(facts, typed);

	if (found.error)
		return found;

	AUTO_CLOSE int fd = socket_connect(found.path, SOCK_DGRAM);

	if (!S_ISSOCK(found.mode))
		found.error = ENOTSOCK;
	else if (fd < 0 && errno != EPROTOTYPE)
		found.error = errno;
	return found;
}

struct host_path probe_data_path(struct facts *facts, const char *name)
{
	const char *data = facts_variable(facts, "XDG_DATA_HOME");

	return resolve_typed(
		facts,
		path_join(&facts->arena, data && data[0] == '/' ? data : "~/.local/share", name));
}

struct host_path probe_config_path(struct facts *facts, const char *name)
{
	const char *config = facts_variable(facts, "XDG_CONFIG_HOME");

	return resolve_typed(
		facts,
		path_join(&facts->arena, config && config[0] == '/' ? config : "~/.config", name));
}
