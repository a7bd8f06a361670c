#include "ns/ids.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/securebits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/capability.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"

#define OVER_FILES "cap_chown,cap_dac_override,cap_fowner,cap_fsetid"

static int write_map(int proc, const char *process, const char *name, id_t inside, id_t outside)
{
	char path[48];
	char line[32];

	snprintf(path, sizeof(path), "%s/%s", process, name);
	snprintf(line, sizeof(line), "%u %u 1", inside, outside);
	return fd_write_file_at(proc, path, line);
}

int ids_write_maps(int proc, const char *process, struct id_pair inside, struct id_pair outside)
{
	if (write_map(proc, process, "uid_map", inside.uid, outside.uid) < 0)
		return -1;
	return write_map(proc, process, "gid_map", inside.gid, outside.gid);
}

int ids_map_self(struct id_pair inside, struct id_pair outside, struct error *err)
{
	if (fd_write_file("/proc/self/setgroups", "deny") == 0 &&
	    ids_write_maps(AT_FDCWD, "/proc/self", inside, outside) == 0)
		return 0;
	error_errno(err, "cannot write the ID maps");
	return error_classify(err, ERROR_NAMESPACES);
}

int ids_gain_access(struct error *err)
{
	const struct id_pair own = {.uid = geteuid(), .gid = getegid()};

	if (own.uid == 0)
		return 0;
	return unshare(CLONE_NEWUSER) < 0 ? process_refuse_namespaces(err)
					  : ids_map_self(own, own, err);
}

int ids_refuse_spare(struct error *err)
{
	error_errno(err, "cannot map an unprivileged UID");
	return err->code == EPERM ? error_classify(err, ERROR_ID_MAPPING) : -err->code;
}

int ids_assume(const struct spec_ids *ids, struct error *err)
{
	if (ids->mapping == MAPPING_OWN || ids->mapping == MAPPING_RANGE ||
	    (setgroups(0, NULL) == 0 && setresgid(ids->gid, ids->gid, ids->gid) == 0 &&
	     setresuid(ids->uid, ids->uid, ids->uid) == 0))
		return 0;
	return ids->mapping == MAPPING_SPARE
		       ? ids_refuse_spare(err)
		       : error_errno(err, "%s: cannot change IDs", ids->origin);
}

/*
 * The four count only for files whose owner and group the namespace has. libcap's CAP_MODE_NOPRIV
 * would also lock PR_SET_KEEPCAPS, without which ping and others give up. A system's root gets its
 * capabilities at each exec, as any root does, and its other users get none.
 */
int ids_drop_capabilities(const struct spec_ids *ids)
{
	cap_t kept = cap_from_text(ids->is_system ? OVER_FILES
					   ",cap_setuid,cap_setgid,cap_kill,cap_sys_chroot=ep"
				   : ids->has_range ? OVER_FILES "=eip"
						    : "=");
	int result = kept && (ids->is_system ||
			      cap_set_secbits(SECBIT_NOROOT | SECBIT_NOROOT_LOCKED) == 0)
			     ? 0
			     : -1;
	cap_flag_value_t is_kept = CAP_CLEAR;

	for (cap_value_t value = 0; result == 0 && value < cap_max_bits(); value++)
		if (cap_get_flag(kept, value, CAP_PERMITTED, &is_kept) < 0 || !is_kept)
			result = cap_drop_bound(value);
	if (result == 0)
		result = cap_set_proc(kept);
	for (cap_value_t value = 0; result == 0 && value < cap_max_bits(); value++)
		if (cap_get_flag(kept, value, CAP_INHERITABLE, &is_kept) == 0 && is_kept)
			result = cap_set_ambient(value, CAP_SET);
	cap_free(kept);
	return result;
}
