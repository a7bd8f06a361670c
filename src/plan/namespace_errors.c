#include "plan/namespace_errors.h"

#include <errno.h>

struct namespace_error namespace_error_cause(struct arena *arena,
					     const struct namespace_facts *facts, int code)
{
	if (code == ENOSPC && facts->zero_limit)
		return (struct namespace_error){
			.cause = arena_format(arena, "namespaces are turned off: %s is 0",
					      facts->zero_limit),
			.remedy = arena_format(arena, "as root: sysctl -w %s=16384",
					       facts->zero_limit)};
	if (code == ENOSPC)
		return (struct namespace_error){
			.cause = "too many namespaces are in use, or they are nested too deeply",
			.remedy =
				"end other sandboxes, or raise the user.max_*_namespaces sysctls"};
	if (code == ENOENT && facts->proc_missing)
		return (struct namespace_error){
			.cause = "ID maps are written through /proc, which is not mounted",
			.remedy = "mount it: mount -t proc proc /proc"};
	if (code == EINVAL)
		return (struct namespace_error){
			.cause = "this kernel was built without one of the namespaces",
			.remedy =
				"use a kernel with CONFIG_USER_NS, CONFIG_PID_NS and CONFIG_NET_NS"};
	if (code != EPERM && code != EACCES && code != ENOSYS)
		return (struct namespace_error){0};
	if (facts->root_without_setfcap)
		return (struct namespace_error){
			.cause =
				"a root without CAP_SETFCAP may not map itself into a user namespace",
			.remedy = "run as another user, or give the container CAP_SETFCAP"};
	if (facts->inside_fortify)
		return (struct namespace_error){
			.cause = "the fortify sandbox around this one forbids nested sandboxes",
			.remedy = "start the outer one with --nest"};
	if (facts->clone_disabled)
		return (struct namespace_error){
			.cause =
				"user namespaces are turned off: kernel.unprivileged_userns_clone is 0",
			.remedy = "as root: sysctl -w kernel.unprivileged_userns_clone=1"};
	if (facts->apparmor_restricted)
		return (struct namespace_error){
			.cause =
				"AppArmor restricts user namespaces: kernel.apparmor_restrict_unprivileged_userns is 1",
			.remedy =
				"load the AppArmor profile that comes with fortify (share/fortify/apparmor), which allows \"userns\", or as root: sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"};
	if (facts->filtered)
		return (struct namespace_error){
			.cause = "a seccomp filter, such as a container's, refuses user namespaces",
			.remedy =
				"start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined"};
	return (struct namespace_error){
		.cause = "the kernel refuses user namespaces here",
		.remedy =
			"leave any chroot, and look in the audit log for a security module's denial"};
}

void namespace_error_explain(const struct namespace_facts *facts, const char *first_remedy,
			     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct namespace_error found = namespace_error_cause(&arena, facts, err->code);

	if (!found.cause)
		return;
	error_set(err, err->code, "%s (%s)", found.cause, arena_text(&arena, err->text));
	error_remedy(err, "%s%s%s", first_remedy ? first_remedy : "", first_remedy ? "; or " : "",
		     found.remedy);
	error_classify(err, ERROR_NAMESPACES);
}
