#include "ns/init.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/kernel.h"
#include "base/process.h"
#include "base/status.h"
#include "ns/descendants.h"
#include "ns/helper_link.h"
#include "ns/mounter.h"
#include "ns/network.h"
#include "ns/state.h"

/* What is needed only until the command starts. */
struct set_up {
	const struct init_request *request;
	struct mounter mounter;
	pid_t opener;
	int agent; /* The socket to the network agent. */
	int proc;  /* The host's: the pivot takes its name away. */
};

int init_arrange_descriptors(const struct init *init, const struct init_request *request,
			     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	LIST(int) keep = {0};

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (init_request_standard(request, fd) != fd)
			dup2(init_request_standard(request, fd), fd);
	LIST_ADD(&arena, keep, init->socket);
	for (size_t i = 0; i < MOST_IMPORTS; i++)
		LIST_ADD(&arena, keep, request->imports.fds[i]);
	LIST_EACH(fd, init->spec->command.kept_fds) {
		fcntl(*fd, F_SETFD, 0);
		LIST_ADD(&arena, keep, *fd);
	}
	if (fd_close_others(keep.items, keep.count) < 0)
		return error_errno(err, "cannot close the caller's descriptors");
	return 0;
}

static int take_ids(const struct init *init, struct set_up *set_up, struct error *err)
{
	const struct spec_ids *ids = &init->spec->ids;

	if (ids->mapping == MAPPING_OWN)
		return ids_map_self((struct id_pair){.uid = ids->uid, .gid = ids->gid},
				    set_up->request->parent_ids, err);
	if (ids->mapping == MAPPING_SUBORDINATE)
		TRY(init_start_opener(init->spec, &set_up->opener, &set_up->mounter.opener, err));
	TRY(message_expect(init->socket, INIT_MAPPED, NULL, err));
	TRY(ids_assume(ids, err));
	return process_die_with_parent(init->socket, err);
}

/* The launcher starts them while the namespaces are being made. */
static int call_helpers(struct init *init, struct set_up *set_up, struct error *err)
{
	if (init->spec->has_network_agent)
		TRY(init_call_helper(init, INIT_NETWORK_AGENT, &set_up->agent, err));
	if (init->spec->has_file_server) {
		TRY(init_call_helper(init, INIT_FILE_SERVER, &set_up->mounter.file_server, err));
		TRY(init_invite_file_server(set_up->mounter.file_server, set_up->proc, err));
	}
	if (!init->spec->guard_origin)
		return 0;
	TRY(init_call_helper(init, INIT_GUARD, &init->guard, err));
	return init_lend_proc(init, set_up->proc, err);
}

static int give_up_privileges(const struct spec *spec, struct error *err)
{
	if (ids_drop_capabilities(&spec->ids) < 0)
		return error_errno(err, "cannot drop capabilities");
	/* Init holds the caller's environment, the set-up socket and the host's fortify binary. */
	if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "cannot protect init");
	/* The one that is loaded for the guard also reports. */
	return spec->watch.refusals ? 0 : filter_load(spec->filter, &spec->calls, err);
}

/* The kernel drops signals to PID 1 that are neither handled nor blocked, which is as wanted. */
int init_watch_children(struct init *init, struct error *err)
{
	sigset_t set;

	for (int number = 1; number < NSIG; number++)
		kernel_reset_signal(number);
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGNAL_OUT_OF_MEMORY);
	init->child_signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	sigdelset(&set, SIGNAL_OUT_OF_MEMORY); /* Only a guest hears it. */
	sigaddset(&set, SIGTTOU);	       /* So that tcsetpgrp() works from the background. */
	if (init->child_signals < 0 || sigprocmask(SIG_SETMASK, &set, NULL) < 0)
		return error_errno(err, "cannot watch for children");
	return 0;
}

/* Until here, an early init has gone by the presumed one. */
static void adopt_spec(struct init *init, struct early_spec *early)
{
	TEMP_FAILURE_RETRY(sem_wait(&early->has_come));
	init->spec = &early->spec;
	init->flags = early->flags;
	init_take_limits(init);
}

/* All that the main thread does while the other builds the tree. */
static int confine_main_thread(struct init *init, const struct set_up *set_up, struct error *err)
{
	if (!init->spec->host_network) {
		TRY(network_create(err));
		network_allow_low_ports_and_ping(set_up->proc, init->spec->ids.gid);
	}
	if (set_up->mounter.early)
		adopt_spec(init, set_up->mounter.early);

	const struct spec *spec = init->spec;

	if (spec->shows_loopback)
		network_show_loopback(init->socket);
	TRY(network_name_host(spec->hostname, err));
	if (spec->has_network_agent)
		TRY(init_invite_agent(set_up->agent, set_up->proc, err));
	if (spec->lends_network &&
	    message_give_fd(init->socket, INIT_NETWORK, 0,
			    openat(set_up->proc, "self/ns/net", O_RDONLY | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot hand the network namespace to the launcher");
	TRY(give_up_privileges(spec, err));
	TRY(init_watch_children(init, err));
	TRY(init_found_group(init, err));
	return init_skip_pids(init, err);
}

static int build(struct init *init, struct set_up *set_up, struct error *err)
{
	/* First, as our own copy of the launcher's end would keep the lifeline from breaking. */
	TRY(init_arrange_descriptors(init, set_up->request, err));
	TRY(process_die_with_parent(init->socket, err));
	if (setsid() < 0)
		return error_errno(err, "cannot start a session");
	init_take_limits(init);
	TRY(take_ids(init, set_up, err));
	set_up->proc = open("/proc", O_PATH | O_CLOEXEC);
	TRY(call_helpers(init, set_up, err));
	TRY(mounter_start(&set_up->mounter, err));
	TRY(confine_main_thread(init, set_up, err));
	return mounter_finish(&set_up->mounter, err);
}

int init_await_leave(struct init *init, struct error *err)
{
	static const struct message_rule rules[] = {
		{.type = INIT_CGROUP_FILE, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
		{.type = INIT_PROCEED, .phases = PHASE_ONLY},
		{0}};
	struct message message;

	message_send(init->socket, INIT_BUILT, 0);
	for (;;) {
		TRY(message_receive(init->socket, rules, PHASE_ONLY, &message, err));
		if (message.type == INIT_PROCEED)
			return 0;
		init->cgroup_files[(unsigned int)message.value % CGROUP_FILE_COUNT] = message.fd;
	}
}

static int meet_launcher_and_helpers(struct init *init, const struct set_up *set_up,
				     struct error *err)
{
	const struct spec *spec = init->spec;

	if (spec->lends_namespace &&
	    message_give_fd(init->socket, INIT_NAMESPACE, 0,
			    openat(set_up->proc, "self/ns/mnt", O_RDONLY | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot hand the mount namespace to the launcher");
	if (spec->lends_namespace &&
	    message_send_fd(init->socket, INIT_TMPFS, 0, set_up->mounter.tmpfs) < 0)
		return error_errno(err, "cannot hand the sandbox's tmpfs to the launcher");
	if (spec->has_network_agent)
		TRY(message_expect(set_up->agent, LINK_READY, NULL, err));
	if (spec->checks_access)
		init_report_unusable(init);
	/* The launcher may have a proxy to wait for, or warnings that should come before any
	 * output. */
	if (spec->waits)
		TRY(init_await_leave(init, err));
	if (init->flags & COMMAND_TERMINAL_FDS)
		TRY(init_open_terminal(init, err));
	return spec->guard_origin ? init_submit_to_guard(init, set_up->proc, err) : 0;
}

/* Afterwards init has one thread, and nothing of the host's but the socket to the launcher. */
static void leave_set_up_behind(struct set_up *set_up)
{
	if (set_up->opener > 0)
		waitpid(set_up->opener, NULL, 0);
	fd_close(&set_up->mounter.opener);
	fd_close(&set_up->mounter.file_server);
	fd_close(&set_up->mounter.tmpfs);
	fd_close(&set_up->agent);
	fd_close(&set_up->proc);
	mounter_await_exit(&set_up->mounter);
}

static int start(struct init *init, struct set_up *set_up, struct error *err)
{
	TRY(build(init, set_up, err));
	TRY(meet_launcher_and_helpers(init, set_up, err));
	TRY(init_restrict_with_landlock(init->spec, err));
	leave_set_up_behind(set_up);
	return init_start_command(init, err);
}

bool init_serve(struct init *init)
{
	/* A pipe must see its end when the command closes it. */
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	LIST_EACH(fd, init->spec->command.kept_fds)
		close(*fd);
	message_send(init->socket, INIT_STARTED, 0);
	return init_reap(init);
}

/* Inside an entered command, kill(-1) is refused. */
static void signal_namespace(int number)
{
	if (kill(-1, number) < 0 && errno == EPERM)
		descendants_signal(number);
}

void init_give_up(int socket, const struct error *failure)
{
	message_send_failure(socket, failure);
	_exit(STATUS_SETUP);
}

void init_main(const struct init_request *request, int socket)
{
	static const struct init_engine engine = {.signal_all = signal_namespace};
	struct arena arena = {0};
	struct spec spec = {0};
	struct early_spec early = {0};
	struct init init = {.spec = &spec,
			    .flags = request->flags,
			    .socket = socket,
			    .engine = &engine,
			    .guard = -1,
			    .terminal = -1};
	struct set_up set_up = {.request = request,
				.mounter = {.spec = request->is_early ? &early.spec : &spec,
					    .early = request->is_early ? &early : NULL,
					    .launcher = socket,
					    .opener = -1,
					    .file_server = -1,
					    .tmpfs = -1,
					    .imports = request->imports},
				.agent = -1,
				.proc = -1};
	struct error err;

	sem_init(&early.has_come, 0, 0);
	if (codec_decode(&arena, spec_code, request->spec, &spec, &err) < 0 ||
	    start(&init, &set_up, &err) < 0)
		init_give_up(socket, &err);
	/* The launcher can clean up while the kernel takes init apart. */
	if (init_serve(&init))
		shutdown(socket, SHUT_RDWR);
	_exit(0);
}
